//! The operator's HTTP proxy: connecting through it, and knowing when it is the proxy that is down.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::{Either, select};
use http_body_util::Empty;
use hyper::{
    Method, Request, Response,
    body::Incoming,
    client::conn::http1,
    header::{HOST, HeaderValue, MAX_FORWARDS, PROXY_AUTHORIZATION},
};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use tokio::{
    net::TcpStream,
    time::{Instant, sleep},
};
use url::{Host, Url};

use super::{
    destination::{Destination, Peer, basic_from_userinfo},
    dial,
    dns::Names,
    failure::{Failure, Stage},
};
use crate::{clock::Clock, config::Config, domain::proxy::Bypass};

/// The proxy's own time to accept a connection. It is no part of an attempt's, which a slow name server of the
/// receiver's may have used up.
const PATIENCE: Duration = Duration::from_secs(5);

/// How often a proxy that is down is tried, however many deliveries wait for it.
const PROBE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Proxy {
    host: Host,
    port: u16,
    login: Option<HeaderValue>,
    /// The forms in which an error page might repeat the login.
    secrets: Vec<String>,
    bypasses: Vec<Bypass>,
    /// Unguarded: the operator chose this address.
    names: Arc<Names>,
    outage: Mutex<Option<Outage>>,
    /// Held by the one waiter that is probing.
    probing: tokio::sync::Mutex<()>,
}

struct Outage {
    why: String,
    /// It takes connections and says nothing, as a frozen one does, or a load balancer with none behind it.
    is_silent: bool,
}

impl Proxy {
    pub(super) fn new(config: &Config, clock: &Clock) -> Option<Self> {
        let url = config.proxy.as_ref()?.expose();
        let (login, password) = (basic_from_userinfo(url), url.password().unwrap_or_default());
        let basic = login.as_ref().and_then(|login| login.to_str().ok()?.strip_prefix("Basic ")).unwrap_or_default();
        let decoded = percent_decode_str(password).decode_utf8_lossy();
        Some(Self {
            secrets: [password, &decoded, basic, basic.trim_end_matches('=')].map(str::to_owned).into(),
            host: url.host().expect("an http URL has a host").to_owned(),
            port: url.port_or_known_default().expect("http has a default port"),
            login,
            bypasses: config.no_proxy.clone(),
            names: Arc::new(Names::new(config.name_servers.clone(), None, clock.clone())),
            outage: Mutex::default(),
            probing: tokio::sync::Mutex::default(),
        })
    }

    pub(super) fn serves(&self, host: &Host) -> bool {
        !self.bypasses.iter().any(|bypass| bypass.covers(host))
    }

    /// Why it cannot be reached, if the last try found so.
    pub fn outage(&self) -> Option<String> {
        self.outage.lock().as_ref().map(|outage| outage.why.clone())
    }

    /// Whether it is down, and requests to `url` go through it.
    pub fn holds_up(&self, url: &str) -> bool {
        let host = Url::parse(url).ok().and_then(|url| url.host().map(|host| host.to_owned()));
        self.outage.lock().is_some() && host.is_some_and(|host| self.serves(&host))
    }

    pub async fn until_reachable(&self) {
        let _turn = self.probing.lock().await;
        let is_silent = || self.outage.lock().as_ref().map(|outage| outage.is_silent);
        while let Some(is_silent) = is_silent() {
            sleep(PROBE_INTERVAL).await;
            let probe = if is_silent { self.check_answers().await } else { self.connect().await.map(drop) };
            if probe.is_ok() {
                self.note_reached();
            }
        }
    }

    pub(super) fn note_reached(&self) {
        if self.outage.lock().take().is_some() {
            tracing::info!("the proxy can be reached again");
        }
    }

    fn note_down(&self, failure: Failure, is_silent: bool) -> Failure {
        if failure.is_our_own() {
            return failure;
        }
        let why = match is_silent {
            true => "it accepts connections, and does not answer".to_owned(),
            false => failure.describe(PATIENCE).1,
        };
        if self.outage.lock().replace(Outage { why: why.clone(), is_silent }).is_none() {
            tracing::error!(error = %why, "the proxy cannot be reached. Deliveries wait for it, and use up no attempts");
        }
        Failure::ProxyDown
    }

    /// A connection to the proxy itself.
    pub(super) async fn connect(&self) -> Result<TcpStream, Failure> {
        let deadline = Instant::now() + PATIENCE;
        let connecting = async {
            let addresses = Stage::Lookup.until(deadline, self.names.resolve(&self.host)).await?.permitted;
            Stage::Connect.until(deadline, dial::any(&addresses, self.port)).await
        };
        connecting.await.map_err(|failure| self.note_down(failure, false))
    }

    /// A connection through it to `peer`.
    pub(super) async fn tunnel(&self, peer: &Peer, deadline: Instant) -> Result<TcpStream, Failure> {
        let target = format!("{}:{}", peer.host, peer.port);
        let request = Request::connect(&target).header(HOST, &target).body(Empty::new());
        let request = self.logged_in(request.map_err(|_| Failure::UnfitForProxy)?);
        let socket = self.connect().await?;
        let opening = async {
            let response = exchange(socket, request).await?;
            self.note_reached();
            if !response.status().is_success() {
                return Err(Failure::ProxyRefused(response.status()));
            }
            let upgraded = hyper::upgrade::on(response).await.map_err(Failure::ProxyLost)?;
            // Nothing has been read beyond the head, since in TLS the client speaks first.
            Ok(upgraded.downcast::<TokioIo<TcpStream>>().expect("it was made from this type").io.into_inner())
        };
        Stage::Tunnel.until(deadline, opening).await
    }

    /// For a request that it relays. Tenants read the replies, and the login is the operator's.
    pub(super) fn masking_login(&self, to: &Destination) -> Destination {
        self.secrets.iter().fold(to.clone(), |to, secret| to.masking(secret))
    }

    pub(super) fn logged_in<B>(&self, mut request: Request<B>) -> Request<B> {
        request.headers_mut().extend(self.login.clone().map(|login| (PROXY_AUTHORIZATION, login)));
        request
    }

    /// Silence, or a connection that ends, is the target's doing only if the proxy still answers.
    pub(super) async fn attribute(&self, failure: Failure) -> Failure {
        if failure.is_unanswered() { self.check_answers().await.err().unwrap_or(failure) } else { failure }
    }

    /// Asks something that leads nowhere, not even back to the proxy by its own name. Any status will do.
    async fn check_answers(&self) -> Result<(), Failure> {
        let request = Request::options("*").header(HOST, "").header(MAX_FORWARDS, 0).body(Empty::new());
        let asking = exchange(self.connect().await?, self.logged_in(request.expect("its parts are constants")));
        let answer = Stage::Response.until(Instant::now() + PATIENCE, asking).await;
        answer.map(drop).map_err(|failure| self.note_down(failure, true))
    }
}

/// Sends one request, and waits for the head of its response.
async fn exchange(socket: TcpStream, request: Request<Empty<Bytes>>) -> Result<Response<Incoming>, Failure> {
    let handshake = http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(socket));
    let (mut sender, driver) = handshake.await.map_err(Failure::ProxyLost)?;
    let asks_for_tunnel = request.method() == Method::CONNECT;
    let responding = pin!(sender.send_request(request));
    let response = match select(driver.with_upgrades(), responding).await {
        // The driver hands its errors to the response as well.
        Either::Left((_, responding)) => responding.await,
        // It ends by handing the tunnel to the response.
        Either::Right((Ok(response), driver)) if asks_for_tunnel && response.status().is_success() => {
            driver.await.map(|()| response)
        }
        Either::Right((response, _)) => response,
    };
    response.map_err(Failure::ProxyLost)
}

/// Whether a proxy answers a plain HTTP request with this status by itself. Nothing tells that from the receiver's own.
pub fn may_be_its_own(status: u16) -> bool {
    matches!(status, 401 | 403 | 500 | 502..=504)
}
