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
mod oauth2;
mod pool;
mod proxy;
mod reply;
mod retry_after;
mod tls;

use std::{sync::Arc, time::Duration};

pub use connection::Body;
use connection::Connection;
use destination::Peer;
pub use destination::{Destination, basic_from_userinfo};
use dns::{Lookup, Names};
pub use failure::Unsent;
use failure::{Failure, Stage};
use guard::{Guard, Refusal};
use hyper::{HeaderMap, Response, body::Incoming};
pub use mask::Mask;
use oauth2::Tokens;
pub use oauth2::{Token, TokenClient};
use pool::Pool;
pub use proxy::Proxy;
use reply::KeptBody;
pub use tls::TlsIdentity;
use tls::Trust;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::{
    clock::Clock,
    config::Config,
    domain::{
        attempt::{Cause, Outcome},
        error::{Code, Error, Result},
    },
};

/// A name that takes longer than this to resolve may be saved, like one that does not resolve yet.
const LOOKUP_PATIENCE: Duration = Duration::from_secs(2);

/// The status has decided the attempt, so a slow response body is not worth a send slot for long.
const BODY_PATIENCE: Duration = Duration::from_secs(2);

/// For all hosts together. Enough for what one tenant can have in flight, since its endpoints often share a host.
const MAX_IDLE_CONNECTIONS: usize = 512;

/// The time that one attempt has, for all its requests together.
#[derive(Clone, Copy)]
pub struct Deadline {
    started: Instant,
    at: Instant,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        let started = Instant::now();
        Self { started, at: started + timeout }
    }

    fn timeout(self) -> Duration {
        self.at - self.started
    }

    fn failed(self, cause: Cause, error: String) -> Outcome {
        Outcome { cause: Some(cause), error: Some(error), duration: self.started.elapsed(), ..Outcome::default() }
    }
}

/// Clones share one pool.
#[derive(Clone)]
pub struct Egress {
    guard: Arc<Guard>,
    names: Arc<Names>,
    trust: Trust,
    proxy: Option<Arc<Proxy>>,
    tokens: Arc<Tokens>,
    pool: Arc<Pool<Box<Connection>>>,
    clock: Clock,
}

impl Egress {
    /// Its pool keeps no more idle connections than `descriptors`.
    pub fn new(config: &Config, clock: Clock, descriptors: usize) -> anyhow::Result<Self> {
        let guard = Arc::new(Guard::new(config));
        Ok(Self {
            names: Arc::new(Names::new(config.name_servers.clone(), Some(guard.clone()), clock.clone())),
            guard,
            trust: Trust::new(config.ca_file.as_deref())?,
            proxy: Proxy::new(config, &clock).map(Arc::new),
            tokens: Arc::default(),
            pool: Pool::new(descriptors.min(MAX_IDLE_CONNECTIONS), clock.clone()),
            clock,
        })
    }

    /// The same rules and the same knowledge of names and tokens, with a pool of its own.
    pub fn twin(&self) -> Self {
        Self { pool: Pool::new(self.pool.capacity(), self.clock.clone()), ..self.clone() }
    }

    pub fn proxy(&self) -> Option<&Arc<Proxy>> {
        self.proxy.as_ref()
    }

    fn proxy_to(&self, peer: &Peer) -> Option<&Proxy> {
        self.proxy.as_deref().filter(|proxy| proxy.serves(&peer.host))
    }

    /// The proxy, if it reads this peer's requests and passes them on. TLS goes through a tunnel instead.
    fn relay_to(&self, peer: &Peer) -> Option<&Proxy> {
        self.proxy_to(peer).filter(|_| peer.tls.is_none())
    }

    /// Makes one request. Whatever the receiver does is an `Outcome`. `headers` is called again if it has to be resent.
    pub async fn send(
        &self,
        to: &Destination,
        headers: impl Fn() -> HeaderMap,
        body: &Body,
        deadline: Deadline,
    ) -> Result<Outcome, Unsent> {
        let (mut connection, mut response) = match self.ask(to, headers, body, deadline.at).await {
            Ok(answered) => answered,
            Err(failure) => return Box::pin(self.explain(failure, to, deadline)).await,
        };
        let (answered, relay) = (Instant::now(), self.relay_to(&to.peer).inspect(|proxy| proxy.note_reached()));
        let relayed = relay.map(|proxy| Box::new(proxy.masking_login(to)));
        let to = relayed.as_deref().unwrap_or(to);
        let mut outcome = reply::judge(&response, to, relay.is_some(), answered - deadline.started, &self.clock);

        let mut kept = KeptBody::new(response.headers(), to.kept_bytes);
        let reading = connection.read(response.body_mut(), |chunk| kept.push(chunk));
        let is_whole = timeout_at(deadline.at.min(answered + BODY_PATIENCE), reading).await == Ok(true);
        (outcome.response_body, outcome.response_truncated) = kept.finish(is_whole, &to.mask);
        drop(response);

        // Some receivers answer 200 first and read the event afterwards. It counts as delivered, so they must get it all.
        if outcome.cause.is_none() {
            timeout_at(deadline.at, connection.finish_request()).await.ok();
        }
        if is_whole && connection.rest() {
            self.pool.put(to.peer.clone(), connection.opened_at, connection);
        }
        Ok(outcome)
    }

    async fn explain(&self, mut failure: Failure, to: &Destination, deadline: Deadline) -> Result<Outcome, Unsent> {
        if let Some(proxy) = self.proxy_to(&to.peer) {
            failure = proxy.attribute(failure).await;
        }
        let (cause, error) = failure.describe(deadline.timeout());
        failure.unsent().map_or_else(|| Ok(deadline.failed(cause, to.mask.error(&error))), Err)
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
            let responding = connection.send(match self.relay_to(&to.peer) {
                Some(proxy) => proxy.logged_in(to.absolute_request(headers(), connection::payload(body))?),
                None => to.request(headers(), connection::payload(body)),
            });
            match Stage::Response.until(deadline, responding).await {
                Ok(response) => return Ok((connection, response)),
                // The peer closed a kept connection just as we wrote to it. That says nothing about the receiver,
                // and should not cost it a whole retry delay.
                Err(failure) if was_kept && failure.is_silent_close() => {}
                Err(failure) => return Err(failure),
            }
        }
    }

    /// Every connection is made here, and only for a host that the guard has passed.
    async fn connect(&self, peer: &Peer, deadline: Instant) -> Result<Box<Connection>, Failure> {
        self.guard.check_origin(peer.tls.is_some(), &peer.host)?;
        let addresses = Stage::Lookup.until(deadline, self.names.resolve(&peer.host)).await?;
        let opened_at = self.clock.now();
        let socket = match (self.proxy_to(peer), addresses.left_out) {
            (None, _) => Stage::Connect.until(deadline, dial::any(&addresses.permitted, peer.port)).await?,
            // The proxy chooses among the name's addresses.
            (Some(_), Some(refusal)) => return Err(refusal.into()),
            (Some(proxy), None) if peer.tls.is_some() => Box::pin(proxy.tunnel(peer, deadline)).await?,
            (Some(proxy), None) => Box::pin(proxy.connect()).await?,
        };
        match &peer.tls {
            None => Connection::new(socket, peer.header_case, opened_at).await,
            Some(identity) => {
                // Boxed as well, since thousands of attempts may hang before they get this far.
                let securing = async {
                    let stream = Stage::Handshake.until(deadline, self.trust.secure(identity, &peer.host, socket));
                    Connection::new(stream.await?, peer.header_case, opened_at).await
                };
                Box::pin(securing).await
            }
        }
    }
}

/// Checks a URL that is about to be saved in `field`, as far as can be known now. Every connection is checked again.
pub async fn admit(config: &Config, url: &Url, field: &str) -> Result<()> {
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
        Error::new(code, format_args!("{refusal}.")).at(field)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::header::HeaderCase;

    /// Neither future is polled, so nothing is sent.
    #[test]
    fn an_attempt_that_hangs_while_connecting_is_a_small_future() {
        let egress = Egress::new(&Config::new("unused".into()), Clock::system(), 1).unwrap();
        let url = Url::parse("https://127.0.0.1/").unwrap();
        let to = Destination::new(&url, TlsIdentity::Anonymous, HeaderCase::Lower, Mask::default()).unwrap();
        let body = Body::default();

        fn size(future: &(impl Future + Send)) -> usize {
            size_of_val(future)
        }
        let sending = size(&egress.send(&to, HeaderMap::new, &body, Deadline::after(Duration::ZERO)));
        let connecting = size(&egress.connect(&to.peer, Instant::now()));
        assert!(sending + connecting <= 3072, "{sending} and {connecting} bytes");
    }
}
