//! A burst of events for a receiver that allows a few a second, and answers the rest with a bare 429.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::events::{Events, KIB};
use crate::limiter::{ALLOWED_PER_SECOND, Limit};
use crate::load;
use crate::options::Options;
use crate::report::{Samples, Table, grouped};
use crate::server::Server;
use crate::sink::{Behaviour, Sink};

/// Longer than the profile's whole schedule, so that a sender which never slows down is also seen to its end.
const PATIENCE: Duration = Duration::from_mins(10);

struct Run {
    dead_lettered: usize,
    share_refused: f64,
    took: Duration,
}

pub async fn run(options: &Options) -> Result<()> {
    let count = options.size(1000, 60);
    let (mut buckets, mut windows) = (Vec::new(), Vec::new());
    for _ in 0..options.long_rounds() {
        // Both mostly wait, so they can share the machine.
        let (bucket, window) =
            tokio::try_join!(burst(options, count, Limit::TokenBucket), burst(options, count, Limit::FixedWindow))?;
        buckets.push(bucket);
        windows.push(window);
    }

    let title = format!(
        "{} events, profile `neltava`, to a receiver that allows {ALLOWED_PER_SECOND} a second",
        grouped(count)
    );
    let table = Table::new(&title, ["Token bucket", "Fixed window"]);
    let row = |name, figure: &dyn Fn(&Run) -> f64| {
        table.row(name, [&Samples::of(&buckets, figure), &Samples::of(&windows, figure)]);
    };
    let needed_seconds = count as f64 / ALLOWED_PER_SECOND as f64;
    row("Dead-lettered", &|run| run.dead_lettered as f64);
    row("Share of requests refused", &|run| run.share_refused);
    row("Until none waits, s", &|run| run.took.as_secs_f64());
    row("The same, over what the limit needs", &|run| run.took.as_secs_f64() / needed_seconds);
    Ok(())
}

async fn burst(options: &Options, count: usize, limit: Limit) -> Result<Run> {
    let (sink, events) = (Sink::start(1, Behaviour::Throttling(limit))?, Events::new("order.created", KIB));
    let server = Server::fresh(options).await?;
    let endpoint = json!({"url": sink.urls()[0], "eventFilters": ["*"], "profile": "neltava"});
    server.api.create_endpoint(&server.target, endpoint).await?;

    let start = Instant::now();
    load::in_batches(&server.target, &events, count, 1).await?;
    let left = server.api.drain(PATIENCE).await?;
    let took = start.elapsed();
    server.stop().await?;

    let (arrived, refused, dead_lettered) = (sink.deliveries(), sink.refused(), left.dead_lettered);
    ensure!(
        arrived + dead_lettered == count,
        "of {count} events, {arrived} arrived, {dead_lettered} are dead-lettered and {} still wait",
        left.waiting
    );
    sink.expect_no_repeats()?;
    Ok(Run { dead_lettered, share_refused: refused as f64 / (arrived + refused) as f64, took })
}
