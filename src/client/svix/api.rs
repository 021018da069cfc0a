//! Reading from a Svix server, patiently. Nothing is ever changed there.

use std::{cell::Cell, time::Duration};

use anyhow::{Context, bail};
use reqwest::{Client, Response, StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};
use url::Url;

use crate::client::http;

const TIMEOUT: Duration = Duration::from_secs(60);
const PAGE_SIZE: &str = "250";
/// The wait after a first failure. It doubles, up to `LONGEST_BACKOFF`.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(15);
/// How often one request is tried while it fails, and while it is told to slow down.
const TRIES: u32 = 5;
const THROTTLED_TRIES: u32 = 50;

pub struct SvixApi {
    http: Client,
    base: Url,
    token: SecretString,
    /// A 429 holds back every request, not only the one that got it.
    quiet_until: Cell<Instant>,
}

/// Why one thing cannot be read, while others may be. What stops the whole import is an outer error.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("Svix answered {0}")]
    Status(StatusCode),
    /// Without serde's words, which can quote a secret.
    #[error("the answer is not in the form of Svix's API")]
    Malformed,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Box<RawValue>>,
    iterator: Option<String>,
    done: bool,
}

/// A list that is read a page at a time, oldest first.
pub struct Pages<'a> {
    api: &'a SvixApi,
    url: Url,
    iterator: Option<String>,
    is_done: bool,
}

impl Pages<'_> {
    pub async fn next(&mut self) -> anyhow::Result<Result<Option<Vec<Box<RawValue>>>, Unreadable>> {
        if self.is_done {
            return Ok(Ok(None));
        }
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs(self.iterator.iter().map(|iterator| ("iterator", iterator)));
        Ok(self.api.fetch(url).await?.and_then(|Page { data, iterator, done }| {
            // It would lead round for ever.
            if !done && (iterator.is_none() || iterator == self.iterator) {
                return Err(Unreadable::Malformed);
            }
            (self.iterator, self.is_done) = (iterator, done);
            Ok(Some(data))
        }))
    }
}

impl SvixApi {
    /// `from` is what an SDK is given as its server URL. `/api/v1` at its end is taken to be a slip.
    pub fn new(mut from: Url, token: SecretString) -> anyhow::Result<Self> {
        from.set_path(&format!("{}/api/v1", from.path().trim_end_matches('/').trim_end_matches("/api/v1")));
        Ok(Self { http: http::unguarded(TIMEOUT)?, base: from, token, quiet_until: Cell::new(Instant::now()) })
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").extend(path);
        url
    }

    pub fn list(&self, path: &[&str], query: &[(&str, &str)]) -> Pages<'_> {
        let mut url = self.url(path);
        url.query_pairs_mut().extend_pairs([("limit", PAGE_SIZE), ("order", "ascending")]).extend_pairs(query);
        Pages { api: self, url, iterator: None, is_done: false }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> anyhow::Result<Result<T, Unreadable>> {
        self.fetch(self.url(path)).await
    }

    async fn fetch<T: DeserializeOwned>(&self, url: Url) -> anyhow::Result<Result<T, Unreadable>> {
        let (mut failures, mut throttles) = (0, 0);
        loop {
            while self.quiet_until.get() > Instant::now() {
                sleep_until(self.quiet_until.get()).await;
            }
            let answer = async {
                let response = self.http.get(url.clone()).bearer_auth(self.token.expose_secret()).send().await?;
                Ok::<_, reqwest::Error>((response.status(), retry_after(&response), response.bytes().await?))
            };
            let failure = match answer.await {
                Ok((status, _, body)) if status.is_success() => {
                    return Ok(serde_json::from_slice(&body).map_err(|_| Unreadable::Malformed));
                }
                Ok((StatusCode::UNAUTHORIZED, ..)) => {
                    bail!("Svix refused SVIX_AUTH_TOKEN. Check the token, and that --from is the server of its region")
                }
                Ok((StatusCode::TOO_MANY_REQUESTS, wait, _)) => {
                    anyhow::ensure!(throttles < THROTTLED_TRIES, "Svix keeps answering 429. Run this again later");
                    let end = Instant::now() + wait.unwrap_or_else(|| backoff(throttles));
                    self.quiet_until.set(end.max(self.quiet_until.get()));
                    throttles += 1;
                    continue;
                }
                Ok((status, ..)) if status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED => Ok(status),
                Ok((status, ..)) => return Ok(Err(Unreadable::Status(status))),
                Err(error) => Err(error.without_url()),
            };
            if failures + 1 == TRIES {
                let host = self.base.origin().ascii_serialization();
                return failure
                    .map(|status| Err(Unreadable::Status(status)))
                    .with_context(|| format!("cannot reach {host}"));
            }
            tokio::time::sleep(backoff(failures)).await;
            failures += 1;
        }
    }
}

fn backoff(earlier_tries: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(earlier_tries)).min(LONGEST_BACKOFF)
}

fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse().ok()?;
    Some(Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER))
}
