//! More than Hookwell can take, under a memory cap: what it answers, how soon, and what that costs it.
//!
//! One process meets every overload in turn, and whatever it accepts on the way must still arrive.

use anyhow::Result;
use bytes::{Buf, Bytes};

use crate::events::{Events, KIB, MIB};
use crate::folder::Folder;
use crate::load::{self, Published, Publisher, Target};
use crate::options::Options;
use crate::report::{Table, grouped, number, percentile_ms};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

const DATA_LIMIT_BYTES: usize = 512 * MIB;
const HUGE_BYTES: usize = 64 * MIB;

struct Trial {
    server: Server,
    table: Table<3>,
    sinks: Vec<Sink>,
}

pub async fn run(options: &Options) -> Result<()> {
    let launch = Launch { data_limit_bytes: Some(DATA_LIMIT_BYTES), ..Launch::default() };
    let server = Server::start(Folder::new(options)?, launch).await?;
    let target = server.target.clone();
    let title = format!("Overload, under `prlimit --data` {} MiB", DATA_LIMIT_BYTES / MIB);
    let table = Table::new(&title, ["Answers", "p50 / longest wait, ms", "Peak resident so far, MiB"]);
    let mut trial = Trial { server, table, sinks: Vec::new() };
    let length = options.run_length();

    let publishers = options.size(4000, 100);
    let events = trial.subscribe("crowd.small", KIB).await?;
    let published = load::flat_out(&target, &events, publishers, length).await;
    trial.report(&format!("{} publishers of 1 KiB", grouped(publishers)), &published).await?;

    let publishers = options.size(512, 4);
    let events = trial.subscribe("crowd.large", MIB).await?;
    let published = load::flat_out(&target, &events, publishers, length).await;
    trial.report(&format!("{publishers} publishers of 1 MiB"), &published).await?;

    let (publishers, batch) = options.size((32, 1000), (2, 10));
    let events = trial.subscribe("crowd.batch", 16 * KIB).await?;
    let published = batches_at_once(&target, &events, publishers, batch).await;
    trial.report(&format!("{publishers} batches of {} × 16 KiB", grouped(batch)), &published).await?;

    let uploads = options.size(64, 2);
    // Spaces may come before any JSON, so only their number can be the reason for a refusal.
    let spaces = Bytes::from(vec![b' '; HUGE_BYTES]);
    let declared = send_at_once(&target, uploads, target.head("events", Some(HUGE_BYTES)), &spaces).await;
    trial.report(&format!("{uploads} bodies of {} MiB", HUGE_BYTES / MIB), &declared).await?;
    let chunk_head = format!("{}{HUGE_BYTES:x}\r\n", target.head("events/batch", None));
    let chunked = send_at_once(&target, uploads, chunk_head, &spaces).await;
    trial.report("The same as batches, with no length stated", &chunked).await?;

    let uploads = options.size(1000, 10);
    let events = trial.subscribe("ordinary", KIB).await?;
    let nearly_all = spaces.slice(..MIB - 1);
    let (stalled, beside) =
        tokio::join!(send_at_once(&target, uploads, target.head("events", Some(MIB)), &nearly_all), async {
            // Lets the uploads take hold first.
            tokio::time::sleep(length / 2).await;
            load::paced(&target, &events, length).await
        });
    trial.report(&format!("{} uploads of 1 MiB that stall before their last byte", grouped(uploads)), &stalled).await?;
    trial.report("100 events/s beside them", &beside).await?;

    let afterwards = load::paced(&target, &events, length / 2).await;
    trial.report("100 events/s afterwards", &afterwards).await?;
    afterwards.expect_orderly()?;
    trial.server.stop().await?;
    trial.sinks.iter().try_for_each(Sink::expect_no_repeats)
}

impl Trial {
    /// New events with a sink of their own, at which `report` expects them from now on.
    async fn subscribe(&mut self, event_type: &'static str, data_bytes: usize) -> Result<Events> {
        let (sink, events) = (Sink::start(1, Behaviour::Prompt)?, Events::new(event_type, data_bytes));
        self.server.api.subscribe(&self.server.target, &sink.urls(), &events).await?;
        self.sinks.push(sink);
        Ok(events)
    }

    async fn report(&self, overload: &str, published: &Published) -> Result<()> {
        let received = self.sinks.last().expect("every load has a sink").receive(published).await;
        let waits = published.answers.iter().map(|(answer, waits)| {
            format!("{answer}: {} / {}", number(percentile_ms(waits, 50)), number(percentile_ms(waits, 100)))
        });
        // The answers are worth showing even if the server has died of them.
        let peak = self.server.process.peak_resident_mib().map_or_else(|error| error.to_string(), number);
        self.table.row(overload, [&published.summary(), &waits.collect::<Vec<_>>().join(", "), &peak]);
        received.map(drop)
    }
}

async fn batches_at_once(target: &Target, events: &Events, publishers: usize, batch: usize) -> Published {
    let tasks = (0..publishers).map(|_| {
        let (mut publisher, events) = (Publisher::new(target), events.clone());
        async move {
            publisher.publish_batch(&events, batch).await;
            publisher.finish()
        }
    });
    Published::by(tasks.collect()).await
}

/// Sends the same bytes, which hold no event, on many connections.
async fn send_at_once(target: &Target, connections: usize, head: String, body: &Bytes) -> Published {
    let head = Bytes::from(head);
    let tasks = (0..connections).map(|_| {
        let (mut publisher, request) = (Publisher::new(target), head.clone().chain(body.clone()));
        async move {
            publisher.send(request, &[]).await;
            publisher.finish()
        }
    });
    Published::by(tasks.collect()).await
}
