//! A client of Hookwell's own API, for one tenant. Every request is safe to repeat, and is repeated until it is answered.

use std::{cell::Cell, time::Duration};

use anyhow::{Context, anyhow};
use reqwest::{
    Method, RequestBuilder, StatusCode,
    header::{self, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use super::{http, patience::Patience};
use crate::crypto::digest::random_token;

/// Longer than a long poll.
const TIMEOUT: Duration = Duration::from_secs(60);

/// How long to wait for a server that has never answered, whose URL may be wrong,
const FIRST_CONTACT: Duration = Duration::from_secs(8);
/// and for one that has, and is probably restarting.
const OUTAGE: Duration = Duration::from_secs(120);

/// The server's own word on a request.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{detail} ({status} {code})")]
pub struct Refused {
    pub status: u16,
    pub code: String,
    pub detail: String,
}

pub struct Client {
    http: reqwest::Client,
    server: Url,
    authorization: HeaderValue,
    tenant_id: String,
    patience: Cell<Duration>,
}

/// A try that gave no result.
enum Setback {
    Final(anyhow::Error),
    /// With the server's `Retry-After`.
    Passing(anyhow::Error, Option<Duration>),
}

impl Client {
    pub fn new(server: Url, key: &SecretString, tenant_id: String) -> anyhow::Result<Self> {
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", key.expose_secret()))
            .context("the API key holds a line break or another control character")?;
        authorization.set_sensitive(true);
        Ok(Self { http: http::unguarded(TIMEOUT)?, server, authorization, tenant_id, patience: FIRST_CONTACT.into() })
    }

    /// `path` is the segments after the tenant's prefix.
    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> anyhow::Result<T> {
        self.call(self.request(Method::GET, path, &[])).await
    }

    /// For a change that is to be made once, however often it must be sent.
    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> anyhow::Result<T> {
        self.post_with_key(path, Some(&random_token("")), body).await
    }

    /// Without a key, the body itself must make a repeat harmless.
    pub async fn post_with_key<T: DeserializeOwned>(
        &self,
        path: &[&str],
        idempotency_key: Option<&str>,
        body: &impl Serialize,
    ) -> anyhow::Result<T> {
        let mut request = self.request(Method::POST, path, &[]).header(header::CONTENT_TYPE, "application/json");
        if let Some(key) = idempotency_key {
            let key = HeaderValue::try_from(key).context("the idempotency key holds a control character")?;
            request = request.header("idempotency-key", key);
        }
        self.call(request.body(serde_json::to_vec(body)?)).await
    }

    /// Starts to read one of the feeds, from this moment on.
    pub async fn follow<'a>(&'a self, path: &'a [&'a str]) -> anyhow::Result<Follower<'a>> {
        let mut follower = Follower { client: self, path, cursor: "now".to_owned() };
        follower.poll::<serde::de::IgnoredAny>("0").await?;
        // Someone is watching, and can stop it.
        self.patience.set(Duration::MAX);
        Ok(follower)
    }

    fn request(&self, method: Method, path: &[&str], query: &[(&str, &str)]) -> RequestBuilder {
        let mut url = self.server.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(["api", "v1", "tenants", &self.tenant_id]).extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        self.http.request(method, url).header(header::AUTHORIZATION, self.authorization.clone())
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        let (mut patience, mut told) = (Patience::new(self.patience.get()), String::new());
        loop {
            let (error, retry_after) = match self.try_once(request.try_clone().context("a body is not bytes")?).await {
                Ok(reply) => {
                    self.patience.set(self.patience.get().max(OUTAGE));
                    return Ok(reply);
                }
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Passing(error, retry_after)) => (error, retry_after),
            };
            let Some(pause) = patience.pause(retry_after) else { return Err(error) };
            if told != error.to_string() {
                told = error.to_string();
                eprintln!("Trying again: {}", printable(&told));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn try_once<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Setback> {
        let server = &self.server;
        let unanswered = |error: reqwest::Error| {
            let error = anyhow::Error::from(error);
            Setback::Passing(anyhow!("no answer from {server}: {}", error.root_cause()), None)
        };
        let response = request.send().await.map_err(unanswered)?;
        let text = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (status, location) = (response.status(), text(header::LOCATION));
        let retry_after = text(header::RETRY_AFTER).and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let body = response.bytes().await.map_err(unanswered)?;

        let foreign = || anyhow!("{server} answered {status}, and not as Hookwell's API does. Check --server");
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(|_| Setback::Final(foreign()));
        }
        let may_pass =
            status.is_server_error() || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        let error = match (serde_json::from_slice::<Refused>(&body), location) {
            (Ok(refused), _) => Refused { detail: printable(&refused.detail), ..refused }.into(),
            (_, Some(location)) => {
                anyhow!("{server} redirects to {location}, where the key is not sent. Check --server")
            }
            // A proxy's limit, which a smaller batch may meet.
            _ if status == StatusCode::PAYLOAD_TOO_LARGE => {
                let detail = format!("{server} takes no request this large.");
                Refused { status: status.as_u16(), code: "payload_too_large".to_owned(), detail }.into()
            }
            _ if may_pass => anyhow!("{server} answered {status}"),
            _ => foreign(),
        };
        Err(if may_pass { Setback::Passing(error, retry_after) } else { Setback::Final(error) })
    }
}

/// A place in a feed.
pub struct Follower<'a> {
    client: &'a Client,
    path: &'a [&'a str],
    cursor: String,
}

impl Follower<'_> {
    /// Waits until the feed has more.
    pub async fn next<T: DeserializeOwned>(&mut self) -> anyhow::Result<Vec<T>> {
        loop {
            // A server with too many polls waiting answers at once.
            let pace = tokio::time::sleep(Duration::from_secs(1));
            let items = self.poll("25").await?;
            if !items.is_empty() {
                return Ok(items);
            }
            pace.await;
        }
    }

    async fn poll<T: DeserializeOwned>(&mut self, wait_seconds: &str) -> anyhow::Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Reply<T> {
            items: Vec<T>,
            cursor: String,
        }
        let query = [("after", &*self.cursor), ("limit", "250"), ("waitSeconds", wait_seconds)];
        let Reply { items, cursor } = self.client.call(self.client.request(Method::GET, self.path, &query)).await?;
        self.cursor = cursor;
        Ok(items)
    }
}

/// On one line, and without anything that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
