//! All outbound HTTP to addresses that customers choose, behind the address guard.
//!
//! An attempt is one future, which resolves, connects and drives its own connection. So whoever polls attempts decides
//! whose work runs, and dropping one frees all that it held.

mod connection;
mod destination;
mod dial;
mod dns;
mod failure;
pub mod guard;
mod mask;
mod pool;
mod reply;
mod retry_after;
mod tls;
mod unguarded;

use std::{sync::Arc, time::Duration};

pub use connection::Body;
use connection::Connection;
pub use destination::Destination;
use destination::Peer;
use dns::{Lookup, Names};
use failure::{Failure, Stage};
use guard::{Guard, Refusal};
use hyper::{HeaderMap, Response, body::Incoming};
use pool::Pool;
use reply::Excerpt;
use tls::Trust;
use tokio::time::{Instant, timeout, timeout_at};
pub use unguarded::unguarded;
use url::{Host, Url};

use crate::{
    clock::Clock,
    config::Config,
    domain::{
        attempt::Outcome,
        error::{Code, Error, Result},
    },
};

/// A name that takes longer than this to resolve may be saved, like one that does not resolve yet.
const LOOKUP_PATIENCE: Duration = Duration::from_secs(2);

/// The status has decided the attempt, so a slow response body is not worth a send slot for long.
const BODY_PATIENCE: Duration = Duration::from_secs(2);

/// For all hosts together. Enough for what one tenant can have in flight, since its endpoints often share a host.
const MAX_IDLE_CONNECTIONS: usize = 512;

/// Clones share one pool.
#[derive(Clone)]
pub struct Egress {
    guard: Arc<Guard>,
    names: Arc<Names>,
    trust: Trust,
    pool: Arc<Pool<Box<Connection>>>,
    clock: Clock,
}

impl Egress {
    /// Its pool keeps no more idle connections than `descriptors`.
    pub fn new(config: &Config, clock: Clock, descriptors: usize) -> anyhow::Result<Self> {
        let guard = Arc::new(Guard::new(config));
        Ok(Self {
            names: Arc::new(Names::new(config.name_servers.clone(), guard.clone(), clock.clone())),
            guard,
            trust: Trust::new(config.ca_file.as_deref())?,
            pool: Pool::new(descriptors.min(MAX_IDLE_CONNECTIONS), clock.clone()),
            clock,
        })
    }

    /// The same rules and the same knowledge of names, with a pool of its own.
    pub fn twin(&self) -> Self {
        Self { pool: Pool::new(self.pool.capacity(), self.clock.clone()), ..self.clone() }
    }

    /// Makes one attempt. Whatever the receiver does is an `Outcome`; an `Err` is Hookwell's own failure, and
    /// uses up no attempt. `headers` is called again if the request has to be resent.
    pub async fn send(
        &self,
        to: &Destination,
        headers: impl Fn() -> HeaderMap,
        body: &Body,
        timeout: Duration,
    ) -> Result<Outcome> {
        let started = Instant::now();
        let deadline = started + timeout;
        let (mut connection, mut response) = match self.ask(to, headers, body, deadline).await {
            Ok(answered) => answered,
            Err(failure) if failure.is_our_own() => return Err(Error::internal("out of file descriptors")),
            Err(failure) => {
                let (cause, error) = failure.describe(timeout);
                let error = Some(to.mask.error(&error));
                return Ok(Outcome { cause: Some(cause), error, duration: started.elapsed(), ..Outcome::default() });
            }
        };
        let answered = Instant::now();
        let mut outcome = reply::judge(&response, to, answered - started, &self.clock);

        let mut excerpt = Excerpt::new(response.headers());
        let reading = connection.read(response.body_mut(), |chunk| excerpt.push(chunk));
        let is_whole = timeout_at(deadline.min(answered + BODY_PATIENCE), reading).await == Ok(true);
        (outcome.response_body, outcome.response_truncated) = excerpt.finish(is_whole, &to.mask);
        drop(response);

        // Some receivers answer 200 first and read the event afterwards. It counts as delivered, so they must get it all.
        if outcome.cause.is_none() {
            timeout_at(deadline, connection.finish_request()).await.ok();
        }
        if is_whole && connection.rest() {
            self.pool.put(to.peer.clone(), connection.opened_at, connection);
        }
        Ok(outcome)
    }

    /// Sends the request, and waits for the head of its response.
    async fn ask(
        &self,
        to: &Destination,
        headers: impl Fn() -> HeaderMap,
        body: &Body,
        deadline: Instant,
    ) -> Result<(Box<Connection>, Response<Incoming>), Failure> {
        let mut kept = self.pool.take(&to.peer);
        loop {
            let was_kept = kept.is_some();
            let mut connection = match kept.take() {
                Some(connection) => connection,
                // Boxed, so that the many attempts that find a connection do not carry room for making one.
                None => Box::pin(self.connect(&to.peer, deadline)).await?,
            };
            let responding = connection.send(to.request(headers(), connection::payload(body)));
            match Stage::Response.until(deadline, responding).await {
                Ok(response) => return Ok((connection, response)),
                // The peer closed a kept connection just as we wrote to it. That says nothing about the receiver,
                // and should not cost it a whole retry delay.
                Err(failure) if was_kept && failure.is_silent_close() => {}
                Err(failure) => return Err(failure),
            }
        }
    }

    /// Every connection is made here, and only to an address that the guard has passed.
    async fn connect(&self, peer: &Peer, deadline: Instant) -> Result<Box<Connection>, Failure> {
        self.guard.check_origin(peer.tls.is_some(), &peer.host)?;
        let addresses = match &peer.host {
            Host::Domain(name) => Stage::Lookup.until(deadline, self.names.resolve(name)).await?,
            Host::Ipv4(address) => [(*address).into()].into(),
            Host::Ipv6(address) => [(*address).into()].into(),
        };
        let opened_at = self.clock.now();
        let socket = Stage::Connect.until(deadline, dial::any(&addresses, peer.port)).await?;
        match peer.tls {
            None => Connection::new(socket, opened_at).await,
            Some(identity) => {
                // Boxed as well, since thousands of attempts may hang before they get this far.
                let securing = async {
                    let handshake = self.trust.secure(identity, &peer.host, socket);
                    Connection::new(Stage::Handshake.until(deadline, handshake).await?, opened_at).await
                };
                Box::pin(securing).await
            }
        }
    }
}

/// Checks a URL that is about to be saved, as far as can be known now. Every connection is checked again.
pub async fn admit(config: &Config, url: &Url) -> Result<()> {
    let guard = Guard::new(config);
    let mut verdict = guard.check_url(url);
    if let (Ok(()), Some(name)) = (verdict, url.domain())
        && let Ok(lookup) = Lookup::new(config.name_servers.as_deref())
        && let Ok(Ok(found)) = timeout(LOOKUP_PATIENCE, Box::pin(lookup.addresses(name))).await
    {
        verdict = guard.sift(found.addresses).map(drop);
    }
    verdict.map_err(|refusal| {
        let code = if refusal == Refusal::PlainHttp { Code::HttpsRequired } else { Code::AddressNotAllowed };
        Error::new(code, format_args!("{refusal}.")).at("url")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::endpoint::Credentials;

    /// Neither future is polled, so nothing is sent.
    #[test]
    fn an_attempt_that_hangs_while_connecting_is_a_small_future() {
        let egress = Egress::new(&Config::new("unused".into()), Clock::system(), 1).unwrap();
        let secret = serde_json::json!("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
        let credentials = serde_json::json!({"url": "https://127.0.0.1/", "headers": {}, "secret": secret});
        let to = Destination::new(&serde_json::from_value::<Credentials>(credentials).unwrap(), false).unwrap();
        let body = Body::default();

        fn size(future: &(impl Future + Send)) -> usize {
            size_of_val(future)
        }
        let sending = size(&egress.send(&to, HeaderMap::new, &body, Duration::ZERO));
        let connecting = size(&egress.connect(&to.peer, Instant::now()));
        assert!(sending + connecting <= 3072, "{sending} and {connecting} bytes");
    }
}
