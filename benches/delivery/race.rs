//! Hookwell and the relay under the same load, taking turns, each run on a fresh process.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::events::{Events, KIB};
use crate::folder::Folder;
use crate::load::{self, PUBLISHERS, Target};
use crate::options::Options;
use crate::process::Process;
use crate::relay;
use crate::report::{Samples, Table, percentile_ms};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

/// The load of a race.
#[derive(Clone, Copy, PartialEq)]
pub struct Course {
    pub endpoints: usize,
    pub data_bytes: usize,
    pub keyed: bool,
    pub receiver: Behaviour,
    /// 100 events a second, rather than as many as will be taken.
    pub paced: bool,
}

impl Course {
    pub const ONE: Self =
        Self { endpoints: 1, data_bytes: KIB, keyed: false, receiver: Behaviour::Prompt, paced: false };
    pub const TEN: Self = Self { endpoints: 10, ..Self::ONE };
    pub const KEYED: Self = Self { keyed: true, ..Self::ONE };
}

/// The figures of one spell of load.
pub struct Run {
    pub events: usize,
    pub refused: usize,
    /// Until the last one arrived.
    pub deliveries_per_second: f64,
    pub cpu_micros_per_delivery: f64,
    pub accept_p99_ms: f64,
    /// From publish to receipt.
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    pub connections: usize,
    pub idle_mib: f64,
    pub idle_data_mib: f64,
    pub peak_mib: f64,
}

/// A server and what surrounds it.
pub struct Track<'a> {
    pub process: &'a Process,
    pub target: &'a Target,
    pub events: &'a Events,
    pub sink: &'a Sink,
}

impl Track<'_> {
    pub async fn flat_out(&self, length: Duration) -> Result<Run> {
        self.measure(load::flat_out(self.target, self.events, PUBLISHERS, length)).await
    }

    /// Runs for longer than asked, so that a p99 rests on several events.
    pub async fn paced(&self, length: Duration) -> Result<Run> {
        self.measure(load::paced(self.target, self.events, length.mul_f64(2.5))).await
    }

    async fn measure(&self, load: impl Future<Output = load::Published>) -> Result<Run> {
        let (idle_mib, idle_data_mib) = (self.process.resident_mib()?, self.process.resident_data_mib()?);
        let (cpu_before, start) = (self.process.cpu()?, Instant::now());
        let published = load.await.expect_orderly()?;
        let deliveries_per_second = self.sink.rate_since(start, &published).await?;
        let cpu = self.process.cpu()? - cpu_before;
        let latencies = self.sink.latencies(&published).await?;
        let events = published.accepted.len();
        Ok(Run {
            events,
            refused: published.refused(),
            deliveries_per_second,
            cpu_micros_per_delivery: cpu.as_micros() as f64 / (events * self.sink.endpoints()) as f64,
            accept_p99_ms: percentile_ms(&published.waits_for_202(), 99),
            p50_ms: percentile_ms(&latencies, 50),
            p99_ms: percentile_ms(&latencies, 99),
            max_ms: percentile_ms(&latencies, 100),
            connections: self.sink.connections(),
            idle_mib,
            idle_data_mib,
            peak_mib: self.process.peak_resident_mib()?,
        })
    }
}

/// Each side's runs, by round.
#[derive(Default)]
pub struct Race {
    pub hookwell: Vec<Run>,
    pub relay: Vec<Run>,
    /// How much Hookwell's database grew.
    pub disk_bytes_per_event: Vec<f64>,
}

impl Race {
    pub async fn run(options: &Options, course: Course) -> Result<Self> {
        let mut race = Self::default();
        for _ in 0..options.rounds() {
            race.run_relay(options, course).await.context("the relay")?;
            race.run_hookwell(options, course).await?;
        }
        Ok(race)
    }

    async fn run_relay(&mut self, options: &Options, course: Course) -> Result<()> {
        let (sink, events) = course.equipment()?;
        let (process, target) = relay::start(&sink).await?;
        let track = Track {
            process: &process,
            target: &Target { keyed: course.keyed, ..target },
            events: &events,
            sink: &sink,
        };
        self.relay.push(course.run(&track, options.run_length()).await?);
        process.stop().await?;
        sink.expect_no_repeats()
    }

    async fn run_hookwell(&mut self, options: &Options, course: Course) -> Result<()> {
        let (sink, events) = course.equipment()?;
        let server =
            Server::start(Folder::new(options)?, Launch { ca_file: sink.ca_file(), ..Launch::default() }).await?;
        server.api.subscribe(&server.target, &sink.urls(), &events).await?;
        let empty_bytes = server.folder.database_bytes()?;
        let target = Target { keyed: course.keyed, ..server.target.clone() };
        let track = Track { process: &server.process, target: &target, events: &events, sink: &sink };
        let run = course.run(&track, options.run_length()).await?;
        let grown_bytes = server.stop().await?.database_bytes()? - empty_bytes;
        self.disk_bytes_per_event.push(grown_bytes as f64 / run.events as f64);
        self.hookwell.push(run);
        sink.expect_no_repeats()
    }

    /// Starts a table for `compare` to fill.
    pub fn table(title: &str) -> Table<3> {
        Table::new(title, ["Hookwell", "Relay", "Hookwell ÷ relay"])
    }

    pub fn compare(&self, table: &Table<3>, name: &str, figure: impl Fn(&Run) -> f64) {
        let (hookwell, relay) = (Samples::of(&self.hookwell, &figure), Samples::of(&self.relay, &figure));
        table.row(name, [&hookwell, &relay, &hookwell.over(&relay)]);
    }
}

impl Course {
    fn equipment(self) -> Result<(Sink, Events)> {
        Ok((Sink::start(self.endpoints, self.receiver)?, Events::new("order.created", self.data_bytes)))
    }

    async fn run(self, track: &Track<'_>, length: Duration) -> Result<Run> {
        if self.paced { track.paced(length).await } else { track.flat_out(length).await }
    }
}
