//! What a noisy tenant costs another, and the server's memory. Each row runs on a fresh server.
//!
//! When the load has ended the noisy receivers recover, and the noisy tenant's deliveries are counted. The row fails if
//! the server dies, or if one is neither at its receiver nor in the ledger as failed or waiting.

mod noisy;
mod probe;
mod rows;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;
use noisy::Noisy;
use probe::{Probe, Thread};
use rows::{Load, Row, Setting};

use crate::api::Undelivered;
use crate::events::{KIB, MIB};
use crate::folder::Folder;
use crate::options::{Options, Scenario};
use crate::report::{Samples, Table, millis, percentile_ms};
use crate::server::{Launch, Server};

/// Before the slow receivers' first answers, so that the kill finds as much as possible in flight.
const UNTIL_THE_KILL: Duration = Duration::from_secs(2);

struct Run {
    /// The other tenant's, and then the noisy tenant's own if it has one.
    probes: Vec<Probe>,
    longest_health_check: Duration,
    peak_mib: f64,
    accepted: usize,
    arrived: usize,
    left: Undelivered,
    drained_in: Duration,
}

pub async fn run(options: &Options, scenario: Scenario) -> Result<()> {
    let (row, thread) = (Row::new(scenario, options), Thread::start()?);
    let mut runs = Vec::new();
    for _ in 0..options.long_rounds() {
        runs.push(round(options, &row, &thread).await?);
    }
    report(&row, &runs);
    for Run { accepted, arrived, left, .. } in runs {
        let lost = accepted.saturating_sub(arrived + left.dead_lettered + left.waiting);
        ensure!(lost == 0, "{lost} of the noisy tenants' deliveries are not accounted for");
    }
    Ok(())
}

async fn round(options: &Options, row: &Row, thread: &Thread) -> Result<Run> {
    // Declared before the server, so that on a failure it ends while the receivers still hold their ports.
    let (mut noisy, mut probes) = (Vec::new(), Vec::new());
    let launch = Launch { data_limit_bytes: row.data_limit_bytes, ..Launch::default() };
    let mut server = Server::start(Folder::new(options)?, launch).await?;
    for number in 0..row.tenants {
        noisy.push(Noisy::new(&server, row, number).await?);
    }
    probes.push(Probe::new(&server, &server.target.tenant, thread, row.other_data_bytes, row.other_setting).await?);
    if row.has_healthy_endpoint {
        probes.push(Probe::new(&server, &noisy[0].tenant, thread, KIB, Setting::Plain).await?);
    }
    let mut peak_mib = 0_f64;
    if let Load::Retries(count) = row.load {
        noisy[0].fail_once(&server, count).await?;
        peak_mib = server.process.peak_resident_mib()?;
        let folder = server.stop().await?;
        let retries = folder.reschedule_retries(Timestamp::now() + row.length / 6)?;
        ensure!(retries == count * row.endpoints, "there are {retries} retries");
        server = Server::start(folder, launch).await?;
    }
    noisy[0].hold_connections(&server, row.load).await?;

    let length = if row.data_limit_bytes.is_some() { UNTIL_THE_KILL.min(row.length / 2) } else { row.length };
    let noise = try_join_all(noisy.iter_mut().map(|noisy| noisy.publish(&server, row, length)));
    let (noise, mut longest_health_check) = tokio::join!(noise, measure(&server, thread, &mut probes, length));
    noise?;
    if length < row.length {
        peak_mib = server.process.peak_resident_mib()?;
        server = Server::start(server.kill()?, launch).await?;
        longest_health_check =
            longest_health_check.max(measure(&server, thread, &mut probes, row.length - length).await);
    }

    let calmed_at = Instant::now();
    try_join_all(noisy.iter_mut().map(|noisy| noisy.calm_down(&server, row))).await?;
    let left = server.api.drain(options.drain).await?;
    let drained_in = calmed_at.elapsed();
    peak_mib = peak_mib.max(server.process.peak_resident_mib()?);
    server.stop().await?;
    let accepted = noisy.iter().map(|noisy| noisy.published.accepted.len() * row.endpoints).sum();
    let arrived = noisy.iter().map(|noisy| noisy.sink.deliveries()).sum();
    Ok(Run { probes, longest_health_check, peak_mib, accepted, arrived, left, drained_in })
}

/// Gives the longest wait of a health check.
async fn measure(server: &Server, thread: &Thread, probes: &mut [Probe], length: Duration) -> Duration {
    let probing = join_all(probes.iter_mut().map(|probe| probe.measure(server, length)));
    tokio::join!(probing, thread.check_health(&server.target, length)).1
}

fn report(row: &Row, runs: &[Run]) {
    let limit =
        row.data_limit_bytes.map(|bytes| format!(", under `prlimit --data` {} MiB, with a restart", bytes / MIB));
    let table = Table::new(&format!("Beside {}{}", row.title, limit.unwrap_or_default()), ["Hookwell"]);
    let line = |name: &str, figure: &dyn Fn(&Run) -> f64| table.row(name, [&Samples::of(runs, figure)]);
    for (index, whose) in
        ["Another tenant", "The noisy tenant's healthy endpoint"].iter().enumerate().take(runs[0].probes.len())
    {
        for percent in [50, 99] {
            line(
                &format!("{whose}: publish to receipt, p{percent}, ms"),
                &|run| match &run.probes[index].latencies[..] {
                    [] => f64::NAN,
                    latencies => percentile_ms(latencies, percent),
                },
            );
        }
        line(&format!("{whose}: publishes answered with 503"), &|run| run.probes[index].published.refused() as f64);
        line(&format!("{whose}: events that did not arrive, those included"), &|run| run.probes[index].missing as f64);
    }
    line("`/readyz`, longest wait for a 200, ms", &|run| millis(run.longest_health_check));
    line("Peak resident memory, MiB", &|run| run.peak_mib);
    if row.endpoints > 0 {
        line("Noisy deliveries accepted", &|run| run.accepted as f64);
        line("Of those, arrived", &|run| run.arrived as f64);
        line("Shown as failed", &|run| run.left.dead_lettered as f64);
        line("Still waiting when `--drain` ran out", &|run| run.left.waiting as f64);
        line("From the end of the load until then, s", &|run| run.drained_in.as_secs_f64());
    }
}
