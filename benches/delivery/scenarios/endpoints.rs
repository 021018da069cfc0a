//! Endpoints out of the ordinary: idle ones, very many, slow or distant ones and ones that hang.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::events::{Events, KIB};
use crate::folder::Folder;
use crate::load::{self, Publisher};
use crate::options::Options;
use crate::race::Track;
use crate::report::{Samples, Table, grouped, number, percentile_ms};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

const TENANTS_FOR_IDLE: usize = 10;
const SLOW_ANSWER: Duration = Duration::from_millis(100);
const AFTER_BURST: Duration = Duration::from_secs(60);
const ROUND_TRIP: Duration = Duration::from_millis(50);
/// An endpoint's, by default.
const MAX_CONCURRENCY: usize = 32;

/// Each endpoint gets a delivery first, so that whatever sending leaves behind is counted.
pub async fn idle(options: &Options) -> Result<()> {
    let per_tenant = options.size(1000, 10);
    let watch = options.run_length() * 2;
    let server = Server::fresh(options).await?;
    let without = idle_cost(&server, watch).await?;

    let mut sinks = Vec::new();
    for tenant in 0..TENANTS_FOR_IDLE {
        let (sink, events) = (Sink::start(per_tenant, Behaviour::Prompt)?, Events::new("order.created", KIB));
        let target = server.api.create_tenant(&server.target, &format!("customer-{tenant}")).await?;
        server.api.subscribe(&target, &sink.urls(), &events).await?;
        sink.receive(&load::in_batches(&target, &events, 1, per_tenant).await?).await?;
        sinks.push(sink);
    }
    let burst_ended = Instant::now();
    let with = idle_cost(&server, watch).await?;
    tokio::time::sleep(options.size(AFTER_BURST, watch).saturating_sub(burst_ended.elapsed())).await;
    let (later_mib, later_data_mib) = (server.process.resident_mib()?, server.process.resident_data_mib()?);
    server.stop().await?;
    sinks.iter().try_for_each(Sink::expect_no_repeats)?;

    let endpoints = format!("{} endpoints", grouped(TENANTS_FOR_IDLE * per_tenant));
    let table = Table::new("Idle endpoints", ["No endpoints", &endpoints]);
    table.row(&format!("CPU in {watch:?}, to the nearest 10 ms"), [&without.0.as_millis(), &with.0.as_millis()]);
    table.row("Resident memory, MiB", [&number(without.1), &number(with.1)]);
    table.row("The same a minute after the burst", [&"", &number(later_mib)]);
    table.row("Of that, not counting pages of the executable", [&"", &number(later_data_mib)]);
    Ok(())
}

/// CPU used while watching, and resident MiB after it.
async fn idle_cost(server: &Server, watch: Duration) -> Result<(Duration, f64)> {
    // Lets start-up chores and the last results finish.
    tokio::time::sleep(watch / 8).await;
    let before = server.process.cpu()?;
    tokio::time::sleep(watch).await;
    Ok((server.process.cpu()? - before, server.process.resident_mib()?))
}

pub async fn fanout(options: &Options) -> Result<()> {
    let endpoints = options.size(1000, 50);
    let (sink, events) = (Sink::start(endpoints, Behaviour::Prompt)?, Events::new("order.created", KIB));
    let server = Server::fresh(options).await?;
    server.api.subscribe(&server.target, &sink.urls(), &events).await?;

    let (mut to_202, mut to_last) = (Samples::default(), Samples::default());
    for _ in 0..options.rounds() {
        let mut publisher = Publisher::new(&server.target);
        publisher.publish(&events).await;
        let published = publisher.finish().expect_orderly()?;
        to_202.push(percentile_ms(&published.waits_for_202(), 100));
        to_last.push(percentile_ms(&sink.latencies(&published).await?, 100));
        // The next event should not queue behind this one's results.
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    let peak_mib = server.process.peak_resident_mib()?;
    server.stop().await?;
    sink.expect_no_repeats()?;

    let table = Table::new(&format!("One event to {} endpoints", grouped(endpoints)), ["Hookwell"]);
    table.row("Publish to 202, ms", [&to_202]);
    table.row("Publish to the last receipt, ms", [&to_last]);
    table.row("Peak resident memory, MiB", [&number(peak_mib)]);
    Ok(())
}

pub async fn slow(options: &Options) -> Result<()> {
    let server = Server::fresh(options).await?;
    let table = Table::new(
        &format!("A receiver that takes {SLOW_ANSWER:?}"),
        ["Deliveries/s allowed", "Share reached", "Share, counting the ramp"],
    );
    let mut sinks = Vec::new();
    for concurrency in options.size([32, 256], [2, 8]) {
        let (sink, events) = (Sink::start(1, Behaviour::Slow(SLOW_ANSWER))?, Events::new("order.created", KIB));
        let target = server.api.create_tenant(&server.target, &format!("customer-{concurrency}")).await?;
        let endpoint = json!({"url": sink.urls()[0], "eventFilters": ["*"], "maxConcurrency": concurrency});
        server.api.create_endpoint(&target, endpoint).await?;

        // Requests come in waves of `concurrency`, so the rate is taken over a whole number of them: the later half.
        let half = concurrency * options.run_length().div_duration_f64(SLOW_ANSWER).ceil() as usize;
        let published = load::in_batches(&target, &events, 2 * half, 1).await?;
        let mut arrivals = sink.receive(&published).await?;
        arrivals.sort_unstable();
        let (first, middle, last) = (arrivals[0], arrivals[half - 1], arrivals[2 * half - 1]);
        let allowed = concurrency as f64 / SLOW_ANSWER.as_secs_f64();
        let share =
            |count: usize, from: Instant, to: Instant| number(count as f64 / (to - from).as_secs_f64() / allowed);
        table.row(
            &format!("`maxConcurrency` {concurrency}"),
            [&number(allowed), &share(half, middle, last), &share(2 * half, first, last + SLOW_ANSWER)],
        );
        sinks.push(sink);
    }
    server.stop().await?;
    sinks.iter().try_for_each(Sink::expect_no_repeats)
}

/// Ten endpoints with the default settings, each round on a fresh process. The relay is no measure here, since its own
/// limit on sends in flight would decide its rate.
pub async fn distant(options: &Options) -> Result<()> {
    const ENDPOINTS: usize = 10;
    let allowed = (ENDPOINTS * MAX_CONCURRENCY) as f64 / ROUND_TRIP.as_secs_f64();
    let count = (allowed * 2.0 * options.run_length().as_secs_f64()) as usize / ENDPOINTS;
    let (mut shares, mut cpu, mut connections, mut paced) = <(Samples, Samples, Samples, Vec<_>)>::default();
    for _ in 0..options.rounds() {
        let (sink, events) =
            (Sink::start(ENDPOINTS, Behaviour::Distant(ROUND_TRIP))?, Events::new("order.created", KIB));
        let launch = Launch { ca_file: sink.ca_file(), ..Launch::default() };
        let server = Server::start(Folder::new(options)?, launch).await?;
        server.api.subscribe(&server.target, &sink.urls(), &events).await?;
        let (cpu_before, start) = (server.process.cpu()?, Instant::now());
        let published = load::in_batches(&server.target, &events, count, ENDPOINTS).await?;
        shares.push(sink.rate_since(start, &published).await? / allowed);
        cpu.push((server.process.cpu()? - cpu_before).as_micros() as f64 / (count * ENDPOINTS) as f64);
        let track = Track { process: &server.process, target: &server.target, events: &events, sink: &sink };
        paced.push(track.paced(options.run_length()).await?);
        connections.push(sink.connections() as f64);
        server.stop().await?;
        sink.expect_no_repeats()?;
    }
    let table = Table::new(&format!("{ENDPOINTS} receivers {ROUND_TRIP:?} away, over TLS"), ["Hookwell"]);
    table.row(&format!("Share of the {} deliveries/s allowed, counting the ramp", number(allowed)), [&shares]);
    table.row("Server CPU per delivery, µs", [&cpu]);
    table.row("Connections opened", [&connections]);
    table.row(
        "Publish to the last request's arrival at 100 events/s, p99, ms",
        [&Samples::of(&paced, |run| run.p99_ms)],
    );
    table.row("Peak resident memory, MiB", [&Samples::of(&paced, |run| run.peak_mib)]);
    Ok(())
}

/// The healthy endpoint is in the same tenant as those that hang, where no per-tenant share can help it. By default the
/// rounds together outlast the 10-second timeout, so they include the moment when every hung attempt ends.
pub async fn fairness(options: &Options) -> Result<()> {
    let (endpoints, backlog) = options.size((200, 200), (20, 10));
    let (hanging, stuck) = (Sink::start(endpoints, Behaviour::Hanging)?, Events::new("order.stuck", KIB));
    let (sink, events) = (Sink::start(1, Behaviour::Prompt)?, Events::new("order.created", KIB));
    let server = Server::fresh(options).await?;
    server.api.subscribe(&server.target, &hanging.urls(), &stuck).await?;
    server.api.subscribe(&server.target, &sink.urls(), &events).await?;
    let start = Instant::now();
    load::in_batches(&server.target, &stuck, backlog, endpoints).await?;

    let track = Track { process: &server.process, target: &server.target, events: &events, sink: &sink };
    let mut runs = Vec::new();
    for _ in 0..options.rounds() {
        runs.push(track.paced(options.run_length()).await?);
    }
    let (hung, elapsed, peak_mib) = (hanging.connections(), start.elapsed(), server.process.peak_resident_mib()?);
    ensure!(hung >= endpoints, "only {hung} requests reached the {endpoints} hanging endpoints");
    // Otherwise the server would spend its grace period waiting for them.
    drop(hanging);
    server.stop().await?;
    sink.expect_no_repeats()?;

    let title = format!("A healthy endpoint at 100 events/s, beside {endpoints} that hang with {backlog} waiting each");
    let table = Table::new(&title, ["Hookwell"]);
    table.row("Publish to receipt, p50, ms", [&Samples::of(&runs, |run| run.p50_ms)]);
    table.row("Publish to receipt, p99, ms", [&Samples::of(&runs, |run| run.p99_ms)]);
    table.row("Publish to receipt, longest, ms", [&Samples::of(&runs, |run| run.max_ms)]);
    table.row(&format!("Requests left hanging in {} s", number(elapsed.as_secs_f64())), [&grouped(hung)]);
    table.row("Peak resident memory, MiB", [&number(peak_mib)]);
    Ok(())
}
