//! All outbound HTTP, behind the address guard.

mod client;
mod failure;
pub mod guard;
mod tls;

use std::{cell::Cell, sync::Arc, time::Duration};

use bytes::Bytes;
pub use client::unguarded;
use guard::{Guard, Refusal};
use reqwest::{Client, Method, Response, header::HeaderMap};
use rustls::ClientConfig;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::{
    clock::Clock,
    config::Config,
    domain::{
        attempt::{Cause, MAX_RESPONSE_BYTES, Outcome},
        endpoint::Credentials,
        error::{Code, Error, Result},
        retry,
    },
};

/// A name that takes longer than this to resolve may be saved, like one that does not resolve yet.
const LOOKUP_PATIENCE: Duration = Duration::from_secs(2);

/// The status has decided the attempt, so a slow response body is not worth a send slot for long.
const BODY_PATIENCE: Duration = Duration::from_secs(2);

/// Enough for all that one tenant can have in flight, since its endpoints often share a host.
const IDLE_CONNECTIONS_PER_HOST: usize = 512;

/// Where an endpoint's requests go, worked out once for all its attempts.
pub struct Destination {
    /// Without userinfo.
    url: Url,
}

impl Destination {
    pub fn new(credentials: &Credentials, _secret_url: bool) -> Result<Self> {
        let mut url = Url::parse(&credentials.url).map_err(Error::internal)?;
        url.set_username("").and(url.set_password(None)).map_err(|()| Error::internal("the URL has no host"))?;
        Ok(Self { url })
    }
}

/// A body in pieces, so that an event's data is sent inside its envelope without being copied.
pub type Body = [Bytes; 3];

struct Request {
    url: Url,
    headers: HeaderMap,
    body: Bytes,
}

#[derive(Clone)]
pub struct Egress {
    guard: Arc<Guard>,
    tls: ClientConfig,
    idle_per_host: usize,
    pooled: Client,
    /// Always connects anew.
    fresh: Client,
    clock: Clock,
}

impl Egress {
    /// Its pool keeps no more idle connections to one host than `descriptors`.
    pub fn new(config: &Config, clock: Clock, descriptors: usize) -> anyhow::Result<Self> {
        let (guard, tls) = (guard(config), tls::config(config.ca_file.as_deref())?);
        let idle_per_host = descriptors.min(IDLE_CONNECTIONS_PER_HOST);
        let (pooled, fresh) = (client::guarded(&guard, &tls, idle_per_host), client::guarded(&guard, &tls, 0));
        Ok(Self { guard, tls, idle_per_host, pooled, fresh, clock })
    }

    /// The same rules, with a pool of its own.
    pub fn twin(&self) -> Self {
        Self { pooled: client::guarded(&self.guard, &self.tls, self.idle_per_host), ..self.clone() }
    }

    /// Makes one attempt. Whatever the receiver does is an `Outcome`; an `Err` is Hookwell's own failure, and
    /// uses up no attempt. `headers` is called again if the request has to be resent.
    pub async fn send(
        &self,
        to: &Destination,
        headers: impl Fn() -> HeaderMap,
        body: &Body,
        patience: Duration,
    ) -> Result<Outcome> {
        let request = || Request { url: to.url.clone(), headers: headers(), body: body.concat().into() };
        let started = Instant::now();
        let deadline = started + patience;
        let failed = |cause, error| Outcome {
            cause: Some(cause),
            error: Some(error),
            duration: started.elapsed(),
            ..Outcome::default()
        };
        let first = request();
        if let Err(refusal) = self.guard.check_url(&first.url) {
            return Ok(failed(Cause::BlockedAddress, refusal.to_string()));
        }
        let exchange = async {
            match execute(&self.pooled, first).await {
                // The peer closed a kept-alive connection just as we wrote to it. That says nothing about the
                // receiver, and should not cost it a whole retry delay.
                Err(error) if !client::CONNECTED.with(Cell::get) && failure::is_silent_close(&error) => {
                    Box::pin(execute(&self.fresh, request())).await
                }
                result => result,
            }
        };
        match timeout_at(deadline, client::CONNECTED.scope(Cell::new(false), exchange)).await {
            Ok(Ok(response)) => Ok(self.read(response, started, deadline).await),
            Ok(Err(error)) if failure::is_our_own(&error) => Err(Error::internal("out of file descriptors")),
            Ok(Err(error)) => {
                let (cause, description) = failure::classify(&error);
                Ok(failed(cause, description))
            }
            Err(_) => Ok(failed(Cause::Timeout, format!("no response within {} s", patience.as_secs()))),
        }
    }

    async fn read(&self, mut response: Response, started: Instant, deadline: Instant) -> Outcome {
        let answered = Instant::now();
        let status = response.status();
        let cause = match status.as_u16() {
            200..300 => None,
            300..400 => Some(Cause::Redirect),
            _ => Some(Cause::HttpStatus),
        };
        let retry_after = response.headers().get(reqwest::header::RETRY_AFTER);
        let retry_after =
            retry_after.and_then(|value| retry::parse_retry_after(value.to_str().ok()?, self.clock.now()));

        let mut body = Vec::new();
        let read_to_end = async {
            while let Some(chunk) = response.chunk().await.ok()? {
                let room = MAX_RESPONSE_BYTES - body.len();
                body.extend_from_slice(&chunk[..chunk.len().min(room)]);
                if chunk.len() > room {
                    return None;
                }
            }
            Some(())
        };
        let whole = timeout_at(deadline.min(answered + BODY_PATIENCE), read_to_end).await == Ok(Some(()));
        Outcome {
            cause,
            status_code: Some(status.as_u16()),
            error: cause.map(|_| format!("HTTP {}", status.as_u16())),
            retry_after,
            duration: answered - started,
            response_body: body,
            response_truncated: !whole,
        }
    }
}

/// Checks a URL that is about to be saved, as far as can be known now. Every connection is checked again.
pub async fn admit(config: &Config, url: &Url) -> Result<()> {
    let guard = guard(config);
    let mut verdict = guard.check_url(url);
    if let (Ok(()), Some(name)) = (verdict, url.domain())
        && let Ok(Ok(answers)) = timeout(LOOKUP_PATIENCE, tokio::net::lookup_host((name, 0))).await
    {
        verdict = guard.sift(answers.map(|answer| answer.ip())).map(drop);
    }
    verdict.map_err(|refusal| {
        let code = if refusal == Refusal::PlainHttp { Code::HttpsRequired } else { Code::AddressNotAllowed };
        Error::new(code, format_args!("{refusal}.")).at("url")
    })
}

fn guard(config: &Config) -> Arc<Guard> {
    Arc::new(Guard { allow_http: config.allow_http, allow_network: config.allow_network.clone() })
}

async fn execute(client: &Client, request: Request) -> reqwest::Result<Response> {
    let mut post = reqwest::Request::new(Method::POST, request.url);
    *post.headers_mut() = request.headers;
    *post.body_mut() = Some(request.body.into());
    client.execute(post).await
}
