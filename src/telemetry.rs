//! Logs and Prometheus metrics. Every label has a fixed set of values.

use std::{io::IsTerminal, sync::atomic::AtomicU64, time::Duration};

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use strum::VariantArray;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    domain::{attempt::Cause, error::Code, stats::Gauges, time::Time},
    sharing::Usage,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Logs to stderr. Libraries are heard only from warnings up: below that they print URLs.
pub fn start_logging(format: LogFormat, level: Level) {
    let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let output = match format {
        LogFormat::Text => output.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => output.json().flatten_event(true).boxed(),
    };
    let heard = Targets::new().with_default(level.min(Level::WARN)).with_target("hookwell", level);
    tracing_subscriber::registry().with(output).with(heard).init();
}

/// A name and its value.
type Label = [(&'static str, &'static str); 1];

/// What a publish can be refused with.
const REFUSALS: [Code; 15] = [
    Code::InvalidJson,
    Code::InvalidRequest,
    Code::EventTypeNotLive,
    Code::UnknownEventType,
    Code::SchemaViolation,
    Code::Unauthorized,
    Code::Forbidden,
    Code::NotFound,
    Code::RequestTimeout,
    Code::Conflict,
    Code::IdempotencyKeyReused,
    Code::PayloadTooLarge,
    Code::Internal,
    Code::Overloaded,
    Code::StorageFailing,
];

pub struct Metrics {
    accepted: Counter,
    refused: Family<Label, Counter>,
    delivery_seconds: Histogram,
    attempts: Family<Label, Counter>,
    attempt_seconds: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        let metrics = Self {
            accepted: Counter::default(),
            refused: Family::default(),
            // From a millisecond to three days, since a delivery may wait for its retries.
            delivery_seconds: Histogram::new(exponential_buckets(0.001, 4.0, 15)),
            attempts: Family::default(),
            attempt_seconds: Histogram::new(exponential_buckets(0.001, 2.0, 17)),
        };
        // A series that exists from the start shows its first failure as an increase.
        let causes = Cause::VARIANTS.iter().filter(|cause| **cause != Cause::Transform);
        for cause in causes.copied().map(Some).chain([None]) {
            metrics.attempts_with(cause);
        }
        for code in REFUSALS {
            metrics.refused_with(code);
        }
        metrics
    }
}

/// What the writer measures.
pub struct WriterFigures {
    pub commit_seconds: Histogram,
    /// Changes that wait for it.
    pub queued: usize,
}

pub fn commit_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.00025, 2.0, 16))
}

impl Metrics {
    pub fn events_accepted(&self, count: usize) {
        self.accepted.inc_by(count as u64);
    }

    pub fn publish_refused(&self, code: Code) {
        self.refused_with(code).inc();
    }

    fn refused_with(&self, code: Code) -> Counter {
        self.refused.get_or_create_owned(&[("reason", code.into())])
    }

    pub fn delivered(&self, since_acceptance: Duration) {
        self.delivery_seconds.observe(since_acceptance.as_secs_f64());
    }

    pub fn attempt_ended(&self, cause: Option<Cause>, duration: Duration) {
        self.attempts_with(cause).inc();
        self.attempt_seconds.observe(duration.as_secs_f64());
    }

    fn attempts_with(&self, cause: Option<Cause>) -> Counter {
        self.attempts.get_or_create_owned(&[("cause", cause.map_or("none", Into::into))])
    }

    /// The OpenMetrics text for one scrape.
    pub fn render(&self, gauges: &Gauges, writer: WriterFigures, budgets: &[Usage], now: Time) -> String {
        let mut registry = Registry::with_prefix("hookwell");
        registry.register("events_accepted", "Events accepted from publishers", self.accepted.clone());
        registry.register("publishes_refused", "Requests to publish that were refused, by code", self.refused.clone());
        let help = "Time from an event's acceptance until a receiver took it";
        registry.register("delivery_latency_seconds", help, self.delivery_seconds.clone());
        registry.register("commit_duration_seconds", "Time that a commit took, with its sync", writer.commit_seconds);
        registry.register("attempts", "Attempts by cause of failure; none is success", self.attempts.clone());
        registry.register("attempt_duration_seconds", "Time until a receiver answered", self.attempt_seconds.clone());
        let oldest_due = gauges.oldest_due_at.map_or(0, |due| now.since(due).as_secs());
        for (name, help, value) in [
            ("backlog_deliveries", "Deliveries that are pending or retrying", gauges.backlog),
            ("dead_lettered_deliveries", "Retained deliveries that are dead-lettered", gauges.dead_lettered),
            ("expired_unsent_deliveries", "Deliveries that retention removed unsent", gauges.expired_unsent),
            ("oldest_due_delivery_age_seconds", "How long an active endpoint's delivery has been due", oldest_due),
            ("paused_endpoints", "Endpoints that are paused", gauges.paused_endpoints),
            ("throttled_endpoints", "Endpoints with work that pushback slows or holds", gauges.throttled_endpoints),
            ("writer_queue_changes", "Changes that wait for the writer", writer.queued as u64),
            ("wal_size_bytes", "The WAL alone", gauges.wal_bytes),
            ("database_size_bytes", "The database and its WAL", gauges.database_bytes),
            ("disk_available_bytes", "Room left for the data folder", gauges.disk_available_bytes),
            ("storage_failing", "1 while writes fail", gauges.storage_failing.is_some().into()),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        if let Some(lag) = &gauges.replica {
            let help = "The age of the oldest change that the replica lacks";
            registry.register("replica_lag_seconds", help, ConstGauge::new(lag.behind.as_secs_f64()));
        }
        if let Some(outage) = &gauges.proxy_outage {
            let help = "1 while deliveries wait because the proxy cannot be reached";
            registry.register("proxy_unreachable", help, ConstGauge::new(i64::from(outage.is_some())));
        }
        register_budgets(&mut registry, budgets);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("writing to a string cannot fail");
        text
    }
}

fn register_budgets(registry: &mut Registry, budgets: &[Usage]) {
    let (used, waiting) = (Family::<Label, Gauge<f64, AtomicU64>>::default(), Family::<Label, Gauge>::default());
    let shortages = Family::<Label, Counter>::default();
    for usage in budgets {
        let label = [("budget", usage.name)];
        used.get_or_create(&label).set(usage.held as f64 / usage.total as f64);
        waiting.get_or_create(&label).set(usage.waiting as i64);
        shortages.get_or_create(&label).inc_by(usage.shortages);
    }
    registry.register("budget_used_ratio", "How much of a budget is in use, from 0 to 1", used);
    registry.register("budget_waiting", "Work that waits for its turn at a budget", waiting);
    registry.register("budget_shortages", "Times that a budget made work wait, or refused it", shortages);
}
