//! The measured traffic. It has a thread of its own, so that the noise's publishers and receivers cannot delay it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until, timeout_at};

use super::rows::Setting;
use crate::events::Events;
use crate::load::{Answer, Published, Publisher, Target};
use crate::server::Server;
use crate::sink::{Behaviour, Sink};

const PACE: Duration = Duration::from_millis(20);
const ANSWER_TIME: Duration = Duration::from_millis(100);
const HEALTH_CHECK_PACE: Duration = Duration::from_millis(250);

/// How long after the load an answer or an event is still waited for.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Thread {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl Thread {
    pub fn start() -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("probes").enable_all().build()?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }

    /// Asks `/readyz` on a new connection now and then, and gives the longest wait for a 200. Any other answer counts as
    /// a wait that outlasted all patience.
    pub async fn check_health(&self, target: &Target, length: Duration) -> Duration {
        let (start, mut checks) = (Instant::now(), JoinSet::new());
        for turn in 0..length.div_duration_f64(HEALTH_CHECK_PACE).ceil() as u32 {
            let (mut client, request) = (Publisher::new(target), target.get("/readyz"));
            let check = async move {
                sleep_until((start + HEALTH_CHECK_PACE * turn).into()).await;
                let asked_at = Instant::now();
                let answer = timeout_at((start + length + PATIENCE).into(), client.send(request, &[])).await;
                let waits = client.finish().answers.remove(&Answer::Status(200)).filter(|_| answer.is_ok());
                waits.map_or_else(|| asked_at.elapsed().max(PATIENCE), |waits| waits[0])
            };
            checks.spawn_on(check, &self.handle);
        }
        checks.join_all().await.into_iter().max().unwrap_or_default()
    }
}

impl Drop for Thread {
    /// A runtime may not simply be dropped inside another.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// One healthy endpoint that answers in 100 ms, and is sent 50 events a second.
pub struct Probe {
    tenant: String,
    thread: Handle,
    sink: Sink,
    events: Events,
    pub published: Published,
    /// From publish to receipt. For an accepted event that did not arrive, how long it was waited for.
    pub latencies: Vec<Duration>,
    /// Events that were sent, and for whatever reason did not arrive in time.
    pub missing: usize,
}

impl Probe {
    pub async fn new(
        server: &Server,
        tenant: &str,
        thread: &Thread,
        data_bytes: usize,
        setting: Setting,
    ) -> Result<Self> {
        let sink = thread.handle.spawn(async { Sink::start(1, Behaviour::Slow(ANSWER_TIME)) }).await??;
        let events = Events::new("order.created", data_bytes);
        let target = Target { tenant: tenant.to_owned(), ..server.target.clone() };
        server.api.create_endpoint(&target, setting.endpoint(0, &sink.urls()[0], events.event_type())).await?;
        let (published, latencies, missing) = Default::default();
        Ok(Self { tenant: target.tenant, thread: thread.handle.clone(), sink, events, published, latencies, missing })
    }

    /// Each event goes at its time, on a new connection if none is free, so a stall cannot keep events from being sent.
    pub async fn measure(&mut self, server: &Server, length: Duration) {
        let target = Target { tenant: self.tenant.clone(), ..server.target.clone() };
        let (start, count) = (Instant::now(), length.div_duration_f64(PACE) as u32);
        let (deadline, free) = (start + length + PATIENCE, Arc::<Mutex<Vec<Publisher>>>::default());
        let mut publishes = JoinSet::new();
        for turn in 0..count {
            let (target, events, free) = (target.clone(), self.events.clone(), free.clone());
            let publish = async move {
                sleep_until((start + PACE * turn).into()).await;
                let mut publisher = free.lock().pop().unwrap_or_else(|| Publisher::new(&target));
                let sent_at = Instant::now();
                if timeout_at(deadline.into(), publisher.publish(&events)).await.is_err() {
                    return Published {
                        answers: [(Answer::Silence, vec![sent_at.elapsed()])].into(),
                        ..Published::default()
                    };
                }
                let published = publisher.take();
                free.lock().push(publisher);
                published
            };
            publishes.spawn_on(publish, &self.thread);
        }
        let published = Published::by(publishes).await;

        self.missing += count as usize - published.accepted.len();
        self.latencies.extend(published.answers.get(&Answer::Silence).into_iter().flatten());
        for &(serial, sent_at) in &published.accepted {
            while self.sink.arrival(serial).is_none() && Instant::now() < deadline {
                sleep(PACE).await;
            }
            let arrival = self.sink.arrival(serial);
            self.missing += usize::from(arrival.is_none());
            self.latencies.push(arrival.unwrap_or_else(Instant::now) - sent_at);
        }
        self.published.add(published);
    }
}
