//! A large backlog: draining it after a resume, and then pruning it once it has expired.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::events::{Events, KIB};
use crate::folder::Folder;
use crate::load;
use crate::options::Options;
use crate::race::{Run, Track};
use crate::report::{Samples, Table, grouped, number};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

const RETENTION: Duration = Duration::from_hours(30 * 24);

/// Gives the folder, full of delivered events.
pub async fn drain(options: &Options) -> Result<Folder> {
    let count = options.backlog();
    let (sink, events) = (Sink::start(1, Behaviour::Prompt)?, Events::new("order.held", KIB));
    let server = Server::fresh(options).await?;
    let endpoint = server.api.subscribe(&server.target, &sink.urls(), &events).await?.remove(0);
    server.api.act_on_endpoint(&server.target, &endpoint, "pause").await?;
    let start = Instant::now();
    let published = load::in_batches(&server.target, &events, count, 1).await?;

    let table = Table::new(&format!("A backlog of {} events of 1 KiB, after a resume", grouped(count)), ["Hookwell"]);
    table.row("Filling it in batches, events/s", [&number(count as f64 / start.elapsed().as_secs_f64())]);
    table.row("Peak resident memory while filling, MiB", [&number(server.process.peak_resident_mib()?)]);

    // A new process, so that its peak is the drain's own.
    let server = server.restart().await?;
    let (cpu_before, start) = (server.process.cpu()?, Instant::now());
    server.api.act_on_endpoint(&server.target, &endpoint, "resume").await?;
    table.row("Draining it, deliveries/s", [&number(sink.rate_since(start, &published).await?)]);
    let cpu = server.process.cpu()? - cpu_before;
    table.row("Server CPU per delivery, µs", [&number(cpu.as_micros() as f64 / count as f64)]);
    table.row("Peak resident memory while draining, MiB", [&number(server.process.peak_resident_mib()?)]);
    let folder = server.stop().await?;
    sink.expect_no_repeats()?;
    Ok(folder)
}

/// The same loads on the same ledger, before and after its events expire. Hookwell starts pruning when it starts.
pub async fn prune(options: &Options, drained: Option<Folder>) -> Result<()> {
    let folder = match drained {
        Some(folder) => folder,
        None => drain(options).await?,
    };
    let (sink, events) = (Sink::start(1, Behaviour::Prompt)?, Events::new("order.created", KIB));
    let server = Server::start(folder, Launch::default()).await?;
    server.api.subscribe(&server.target, &sink.urls(), &events).await?;
    let before = loads(options, &server, &events, &sink).await?;

    let folder = server.stop().await?;
    folder.age_events(RETENTION + Duration::from_hours(24))?;
    let cutoff = Timestamp::now() - RETENTION;
    let expired = folder.events_before(cutoff)?;
    let server = Server::start(folder, Launch::default()).await?;
    let during = loads(options, &server, &events, &sink).await?;
    let left = server.stop().await?.events_before(cutoff)?;
    sink.expect_no_repeats()?;

    let title = format!("Publishing while {} expired events and their deliveries are pruned", grouped(expired));
    let table = Table::new(&title, ["While pruning", "Before", "While ÷ before"]);
    let row = |name, figure: fn(&Round) -> f64| {
        let [during, before] = [&during, &before].map(|rounds| Samples::of(rounds, figure));
        table.row(name, [&during, &before, &during.over(&before)]);
    };
    row("Deliveries/s", |round| round.flat_out.deliveries_per_second);
    row("Publish to 202, p99, ms", |round| round.flat_out.accept_p99_ms);
    row("Peak resident memory, MiB", |round| round.flat_out.peak_mib);
    row("Publish to receipt at 100 events/s, p99, ms", |round| round.paced.p99_ms);
    let pruned = |name, figure: fn(&Round) -> f64| table.row(name, [&Samples::of(&during, figure), &"", &""]);
    pruned("Events pruned for each accepted, at full load", |round| round.pruned_per_accepted);
    pruned("Events pruned a second, at 100 events/s", |round| round.pruned_per_second);
    if left == 0 {
        println!("\nPruning ended before the load did, so these figures understate its cost. Use a larger --backlog.");
    }
    ensure!(left < expired, "nothing was pruned");
    Ok(())
}

struct Round {
    flat_out: Run,
    pruned_per_accepted: f64,
    paced: Run,
    pruned_per_second: f64,
}

async fn loads(options: &Options, server: &Server, events: &Events, sink: &Sink) -> Result<Vec<Round>> {
    let track = Track { process: &server.process, target: &server.target, events, sink };
    let mut rounds = Vec::new();
    for _ in 0..options.rounds() {
        let oldest = server.folder.oldest_event()?;
        let flat_out = track.flat_out(options.run_length()).await?;
        let (between, start) = (server.folder.oldest_event()?, Instant::now());
        let paced = track.paced(options.run_length()).await?;
        let pruned_per_second = (server.folder.oldest_event()? - between) as f64 / start.elapsed().as_secs_f64();
        let pruned_per_accepted = (between - oldest) as f64 / flat_out.events as f64;
        rounds.push(Round { flat_out, pruned_per_accepted, paced, pruned_per_second });
    }
    Ok(rounds)
}
