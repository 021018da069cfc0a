//! A noisy tenant: its endpoints, its receiver and its load.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use super::rows::{Load, Row, Setting};
use crate::events::{Events, KIB};
use crate::load::{self, ACCEPTED, Published, Publisher, Target};
use crate::server::Server;
use crate::sink::Sink;
use crate::wire::Reader;

const SECOND: Duration = Duration::from_secs(1);

/// How long a failure may take to reach every delivery, before the retries that are to be measured.
const FAILING_PATIENCE: Duration = Duration::from_mins(2);

pub struct Noisy {
    pub tenant: String,
    pub sink: Sink,
    pub published: Published,
    events: Events,
    endpoint_ids: Vec<String>,
    /// The tasks that keep connections open.
    holders: JoinSet<()>,
}

impl Noisy {
    pub async fn new(server: &Server, row: &Row, number: usize) -> Result<Self> {
        let target = server.api.create_tenant(&server.target, &format!("noisy-{number}")).await?;
        let (sink, events) = (Sink::start(row.endpoints, row.receiver)?, Events::new("order.noisy", row.data_bytes));
        let create = |(number, url): (usize, String)| {
            let mut endpoint = row.setting.endpoint(number, &url, events.event_type());
            // This profile never pauses. Retries are soon, so that what failed arrives once the receiver recovers,
            // unless it is their coming due that is measured.
            endpoint["profile"] = json!("neltava");
            endpoint["retryDelaysSeconds"] =
                json!([if matches!(row.load, Load::Retries(_)) { 3600 } else { 1 }, 1, 1, 1]);
            server.api.create_endpoint(&target, endpoint)
        };
        let endpoint_ids = stream::iter(sink.urls()).enumerate().map(create).buffered(16).try_collect().await?;
        let (published, holders) = Default::default();
        Ok(Self { tenant: target.tenant, sink, published, events, endpoint_ids, holders })
    }

    pub fn target(&self, server: &Server) -> Target {
        Target { tenant: self.tenant.clone(), ..server.target.clone() }
    }

    /// Publishes, waits until the receiver has refused every delivery once, and has it recover.
    pub async fn fail_once(&mut self, server: &Server, count: usize) -> Result<()> {
        let (endpoints, start) = (self.sink.endpoints(), Instant::now());
        self.published.add(load::in_batches(&self.target(server), &self.events, count, endpoints).await?);
        while self.sink.refused() < count * endpoints {
            ensure!(start.elapsed() < FAILING_PATIENCE, "only {} first attempts were made", self.sink.refused());
            tokio::time::sleep(SECOND / 10).await;
        }
        self.sink.recover();
        Ok(())
    }

    /// Opens the connections that the load is to hold, if any. They stay until `calm_down`.
    pub async fn hold_connections(&mut self, server: &Server, load: Load) -> Result<()> {
        let (count, path, stays_idle) = match load {
            Load::IdleConnections(count) => (count, format!("/api/v1/tenants/{}/webhooks", self.tenant), true),
            Load::LongPolls(count) => (count, format!("/api/v1/tenants/{}/feed?waitSeconds=30", self.tenant), false),
            _ => return Ok(()),
        };
        let (address, request) = (server.target.address, server.target.get(&path));
        for _ in 0..count {
            let (mut stream, request) = (Ok(TcpStream::connect(address).await?), request.clone());
            self.holders.spawn(async move {
                // A client that is turned away comes back, for as long as the server listens.
                while let Ok(open) = stream {
                    _ = hold(open, &request, stays_idle).await;
                    tokio::time::sleep(SECOND).await;
                    stream = TcpStream::connect(address).await;
                }
            });
        }
        // Lets the server take them up before anything is measured.
        tokio::time::sleep(SECOND).await;
        Ok(())
    }

    /// Publishes as the row says, for `length` at most unless it is a burst.
    pub async fn publish(&mut self, server: &Server, row: &Row, length: Duration) -> Result<()> {
        let (target, events, end) = (self.target(server), &self.events, Instant::now() + length);
        let published = match row.load {
            Load::Burst(count) if row.data_bytes <= 4 * KIB => {
                load::in_batches(&target, events, count, row.endpoints).await?
            }
            Load::Burst(count) => one_by_one(&target, events, count, Duration::ZERO).await,
            Load::EventEachSecond => one_by_one(&target, events, length.as_secs_f64().ceil() as usize, SECOND).await,
            Load::Publishers(publishers) => load::flat_out(&target, events, publishers, length).await,
            Load::Batches { publishers, events: count } => {
                let tasks = (0..publishers).map(|_| {
                    let (mut publisher, events) = (Publisher::new(&target), events.clone());
                    async move {
                        while Instant::now() < end {
                            publisher.publish_batch(&events, count).await;
                        }
                        publisher.finish()
                    }
                });
                Published::by(tasks.collect()).await
            }
            Load::Retries(_) | Load::IdleConnections(_) | Load::LongPolls(_) => return Ok(()),
        };
        ensure!(published.answers.contains_key(&ACCEPTED), "the noise was answered with {}", published.summary());
        self.published.add(published);
        Ok(())
    }

    /// Takes away whatever keeps its events from arriving.
    pub async fn calm_down(&mut self, server: &Server, row: &Row) -> Result<()> {
        self.holders.shutdown().await;
        self.sink.recover();
        if let Setting::PerSecond(_) = row.setting {
            for (id, url) in self.endpoint_ids.iter().zip(self.sink.urls()) {
                let unlimited = Setting::Plain.endpoint(0, &url, self.events.event_type());
                server.api.put(&format!("/api/v1/tenants/{}/webhooks/{id}", self.tenant), unlimited).await?;
            }
        }
        Ok(())
    }
}

/// Asks, and then waits for the server to close the connection if `stays_idle`, or else asks again until it is refused.
async fn hold(mut stream: TcpStream, request: &Bytes, stays_idle: bool) -> Result<()> {
    let mut reader = Reader::default();
    loop {
        stream.write_all(request).await?;
        let asked_at = Instant::now();
        ensure!(reader.response(&mut stream).await?.status == 200);
        if stays_idle {
            reader.response(&mut stream).await?;
        }
        // A poll that is cut short must not make this a busy loop.
        tokio::time::sleep_until((asked_at + SECOND).into()).await;
    }
}

/// Starts a publish every `interval`, or when the one before is answered if that is later.
async fn one_by_one(target: &Target, events: &Events, count: usize, interval: Duration) -> Published {
    let (mut publisher, start) = (Publisher::new(target), Instant::now());
    for turn in 0..count as u32 {
        tokio::time::sleep_until((start + interval * turn).into()).await;
        publisher.publish(events).await;
    }
    publisher.finish()
}
