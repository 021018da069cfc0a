//! The publishers: keep-alive connections that send events and note every answer.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::{Buf, Bytes};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::events::Events;
use crate::report::grouped;
use crate::wire::Reader;

pub const PUBLISHERS: usize = 64;
const PACE: Duration = Duration::from_millis(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(45);
/// Keeps a refused publisher from spinning, while still asking far sooner than `Retry-After` says.
const REFUSAL_PAUSE: Duration = Duration::from_millis(50);
const BATCH_PUBLISHERS: usize = 2;

/// Where to publish, and as whom.
#[derive(Clone)]
pub struct Target {
    pub address: SocketAddr,
    pub key: String,
    pub tenant: String,
    /// Whether each request carries a random `Idempotency-Key`.
    pub keyed: bool,
    /// In place of `tenant`.
    pub tenants: Option<Tenants>,
}

/// So many tenants, of which each gets events in about inverse proportion to its rank. Of 5,000, the first gets 8% and
/// the first 70 get half.
#[derive(Clone, Copy)]
pub struct Tenants(pub usize);

impl Tenants {
    /// Ranks count from 1.
    pub fn id(rank: usize) -> String {
        format!("customer-{rank}")
    }

    fn draw(self) -> String {
        Self::id((self.0 as f64 + 1.0).powf(rand::random()) as usize)
    }
}

impl Target {
    pub fn new(address: SocketAddr, key: String) -> Self {
        Self { address, key, tenant: "default".into(), keyed: false, tenants: None }
    }

    /// The head of a POST to one of the tenant's routes. Without a length, the body is chunked.
    pub fn head(&self, route: &str, body_bytes: Option<usize>) -> String {
        let drawn = self.tenants.map(Tenants::draw);
        self.head_at(format_args!("tenants/{}/{route}", drawn.as_ref().unwrap_or(&self.tenant)), body_bytes)
    }

    fn head_at(&self, path: std::fmt::Arguments, body_bytes: Option<usize>) -> String {
        let Self { address, key, keyed, .. } = self;
        let framing =
            body_bytes.map_or("transfer-encoding: chunked".into(), |bytes| format!("content-length: {bytes}"));
        let idempotency =
            if *keyed { format!("idempotency-key: {:032x}\r\n", rand::random::<u128>()) } else { "".into() };
        format!(
            "POST /api/v1/{path} HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer {key}\r\n\
             content-type: application/json\r\n{idempotency}{framing}\r\n\r\n"
        )
    }

    /// A whole GET request.
    pub fn get(&self, path: &str) -> Bytes {
        format!("GET {path} HTTP/1.1\r\nhost: {}\r\nauthorization: Bearer {}\r\n\r\n", self.address, self.key).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Answer {
    #[strum(to_string = "{0}")]
    Status(u16),
    #[strum(to_string = "connection lost")]
    Lost,
    #[strum(to_string = "no answer")]
    Silence,
}

pub const ACCEPTED: Answer = Answer::Status(202);
const OVERLOADED: Answer = Answer::Status(503);

/// What came of some publishing.
#[derive(Default)]
pub struct Published {
    /// The serial number of each event that got a 202, and when it was sent.
    pub accepted: Vec<(usize, Instant)>,
    /// How long each answer took.
    pub answers: BTreeMap<Answer, Vec<Duration>>,
}

impl Published {
    /// Waits for publishers and adds up what they saw.
    pub async fn by(publishers: JoinSet<Self>) -> Self {
        let mut all = Self::default();
        publishers.join_all().await.into_iter().for_each(|one| all.add(one));
        all
    }

    pub fn add(&mut self, other: Self) {
        self.accepted.extend(other.accepted);
        for (answer, waits) in other.answers {
            self.answers.entry(answer).or_default().extend(waits);
        }
    }

    /// Fails unless events were accepted, and the rest, if any, were told to come back later.
    pub fn expect_orderly(self) -> Result<Self> {
        let orderly = self.answers.keys().all(|answer| [ACCEPTED, OVERLOADED].contains(answer));
        ensure!(orderly && !self.accepted.is_empty(), "publishing was answered with {}", self.summary());
        Ok(self)
    }

    pub fn waits_for_202(&self) -> Vec<Duration> {
        self.answers.get(&ACCEPTED).cloned().unwrap_or_default()
    }

    pub fn refused(&self) -> usize {
        self.answers.get(&OVERLOADED).map_or(0, Vec::len)
    }

    /// Such as `202 × 1,200, 503 × 7`.
    pub fn summary(&self) -> String {
        let counts = self.answers.iter().map(|(answer, waits)| format!("{answer} × {}", grouped(waits.len())));
        counts.collect::<Vec<_>>().join(", ")
    }
}

/// Sends one request at a time, and connects again when it has to.
pub struct Publisher {
    target: Target,
    connection: Option<(TcpStream, Reader)>,
    published: Published,
}

impl Publisher {
    pub fn new(target: &Target) -> Self {
        Self { target: target.clone(), connection: None, published: Published::default() }
    }

    pub fn finish(self) -> Published {
        self.published
    }

    /// What it has seen since the last call.
    pub fn take(&mut self) -> Published {
        std::mem::take(&mut self.published)
    }

    pub async fn publish(&mut self, events: &Events) -> Answer {
        let event = events.next();
        let bytes = Some(event.head.len() + event.tail.len());
        let head = match events.are_messages {
            // With the payload echoed in the reply, which is the costlier way.
            true => self.target.head_at(format_args!("app/{}/msg", self.target.tenant), bytes),
            false => self.target.head("events", bytes),
        } + &event.head;
        self.send(Bytes::from(head).chain(event.tail), &[event.serial]).await
    }

    pub async fn publish_batch(&mut self, events: &Events, count: usize) -> Answer {
        let (serials, body) = events.batch(count);
        let head = self.target.head("events/batch", Some(body.len()));
        self.send(Bytes::from(head).chain(body), &serials).await
    }

    /// Sends a request, whole or not, that holds the events with these serial numbers.
    pub async fn send(&mut self, request: impl Buf, serials: &[usize]) -> Answer {
        let sent_at = Instant::now();
        let answer = match tokio::time::timeout(ANSWER_TIMEOUT, self.exchange(request)).await {
            Ok(Ok(status)) => Answer::Status(status),
            Ok(Err(_)) => Answer::Lost,
            Err(_) => Answer::Silence,
        };
        self.published.answers.entry(answer).or_default().push(sent_at.elapsed());
        if answer == ACCEPTED {
            self.published.accepted.extend(serials.iter().map(|serial| (*serial, sent_at)));
        } else {
            tokio::time::sleep(REFUSAL_PAUSE).await;
        }
        answer
    }

    async fn exchange(&mut self, mut request: impl Buf) -> Result<u16> {
        let (mut stream, mut reader) = match self.connection.take() {
            Some(connection) => connection,
            None => connect(self.target.address).await?,
        };
        // A refusal can come while the body is still being written, and can break the pipe: the answer is what counts.
        let (mut incoming, mut outgoing) = stream.split();
        let write = async {
            _ = outgoing.write_all_buf(&mut request).await;
            std::future::pending().await
        };
        let response = tokio::select! {
            biased;
            never = write => never,
            response = reader.response(&mut incoming) => response?,
        };
        if !response.closes && !request.has_remaining() {
            self.connection = Some((stream, reader));
        }
        Ok(response.status)
    }
}

async fn connect(address: SocketAddr) -> Result<(TcpStream, Reader)> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok((stream, Reader::default()))
}

/// Each publisher sends its next event as soon as the last is answered.
pub async fn flat_out(target: &Target, events: &Events, publishers: usize, length: Duration) -> Published {
    let end = Instant::now() + length;
    let tasks = (0..publishers).map(|_| {
        let (mut publisher, events) = (Publisher::new(target), events.clone());
        async move {
            while Instant::now() < end {
                publisher.publish(&events).await;
            }
            publisher.finish()
        }
    });
    Published::by(tasks.collect()).await
}

/// 100 events a second. The publishers take turns, so a stall of the server delays the events that fall in it rather
/// than keeping them from being sent.
pub async fn paced(target: &Target, events: &Events, length: Duration) -> Published {
    let start = Instant::now() + PACE;
    let count = length.div_duration_f64(PACE) as u32;
    let tasks = (0..PUBLISHERS as u32).map(|first_turn| {
        let (mut publisher, events) = (Publisher::new(target), events.clone());
        async move {
            // Ahead of its turn, so that connecting is not counted as latency. A failure shows when it publishes.
            publisher.connection = connect(publisher.target.address).await.ok();
            for turn in (first_turn..count).step_by(PUBLISHERS) {
                tokio::time::sleep_until((start + PACE * turn).into()).await;
                publisher.publish(&events).await;
            }
            publisher.finish()
        }
    });
    Published::by(tasks.collect()).await
}

/// Gets exactly `count` events accepted, in batches as large as the API allows for this many `endpoints`.
pub async fn in_batches(target: &Target, events: &Events, count: usize, endpoints: usize) -> Result<Published> {
    const MAX_REFUSALS: usize = 200;
    let batch = (10_000 / endpoints).min(1000);
    let tasks = (0..BATCH_PUBLISHERS).map(|index| {
        let (mut publisher, events) = (Publisher::new(target), events.clone());
        async move {
            for first in (index * batch..count).step_by(batch * BATCH_PUBLISHERS) {
                let (mut answer, mut refusals) = (OVERLOADED, 0);
                while answer == OVERLOADED && refusals < MAX_REFUSALS {
                    answer = publisher.publish_batch(&events, batch.min(count - first)).await;
                    refusals += 1;
                }
                if answer != ACCEPTED {
                    break;
                }
            }
            publisher.finish()
        }
    });
    let published = Published::by(tasks.collect()).await;
    ensure!(published.accepted.len() == count, "batches were answered with {}", published.summary());
    Ok(published)
}
