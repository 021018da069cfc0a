//! The demo's receivers, on loopback.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::net::TcpSocket;

use crate::{
    cli::say,
    clock::Clock,
    crypto::signature::Verifier,
    domain::endpoint::Secret,
    receiver::{self, Seen},
};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Temper {
    Healthy,
    /// Turns away the first attempt of some deliveries, and of all once the demo is live.
    Flaky,
    /// Healthy until [`Receivers::deploy_a_bug`].
    Buggy,
    /// Nothing listens on its port.
    Down,
}

pub struct Receivers {
    pub secret: Secret,
    address: SocketAddr,
    /// Bound, so that no other program can take the port, but never listening.
    dead_port: TcpSocket,
    state: Arc<Mutex<State>>,
}

struct State {
    verifier: Verifier,
    clock: Clock,
    is_live: bool,
    has_bug: bool,
    turned_away: Seen,
}

impl Receivers {
    pub fn start(clock: Clock) -> std::io::Result<Self> {
        let (secret, listener) = (Secret::generate(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let state = State {
            verifier: Verifier::new(&secret),
            clock,
            is_live: false,
            has_bug: false,
            turned_away: Seen::default(),
        };
        let receivers = Self {
            secret,
            address: listener.local_addr()?,
            dead_port: TcpSocket::new_v4()?,
            state: Arc::new(state.into()),
        };
        receivers.dead_port.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let state = receivers.state.clone();
        let handler = move |request: HttpRequest, body: Bytes| {
            let (response, is_live) = {
                let mut state = state.lock();
                (state.answer(&request, &body), state.is_live)
            };
            async move {
                // As if it did some work.
                tokio::time::sleep(Duration::from_millis(if is_live { rand::random_range(20..90) } else { 4 })).await;
                response
            }
        };
        tokio::spawn(receiver::serve(listener, handler)?);
        Ok(receivers)
    }

    pub fn url(&self, temper: Temper) -> std::io::Result<String> {
        let address = if temper == Temper::Down { self.dead_port.local_addr()? } else { self.address };
        Ok(format!("http://{address}/webhooks/{temper}"))
    }

    pub fn deploy_a_bug(&self) {
        self.state.lock().has_bug = true;
    }

    /// From now on they print what they get.
    pub fn go_live(&self, clock: Clock) {
        let mut state = self.state.lock();
        (state.clock, state.is_live) = (clock, true);
    }
}

impl State {
    fn answer(&mut self, request: &HttpRequest, body: &[u8]) -> HttpResponse {
        let verified = match receiver::verify(&self.verifier, request.headers(), body, self.clock.now()) {
            Ok(verified) => verified,
            Err(why) => return HttpResponse::Unauthorized().body(why.to_string()),
        };
        let temper = request.path().rsplit('/').next().and_then(|name| name.parse().ok()).unwrap_or(Temper::Healthy);
        let (id, event_type) = (verified.event_id.unwrap_or_default(), verified.event_type.unwrap_or_default());
        let is_retry = self.turned_away.contains(&id);
        let (news, response) = match temper {
            Temper::Flaky if !is_retry && (self.is_live || rand::random_ratio(1, 3)) => {
                self.turned_away.insert(id.clone());
                ("answered 500, to be retried", HttpResponse::InternalServerError().body("deadlock detected"))
            }
            Temper::Flaky if is_retry => ("verified, succeeded on retry", HttpResponse::Ok().body("ok")),
            Temper::Buggy if self.has_bug => {
                let body = serde_json::json!({"error": "column \"tenant_ref\" does not exist"});
                ("answered 500", HttpResponse::InternalServerError().json(body))
            }
            _ => ("verified", HttpResponse::Ok().body("ok")),
        };
        if self.is_live {
            say(format_args!("{temper:<8} {id}  {event_type:<26} {news}"));
        }
        response
    }
}
