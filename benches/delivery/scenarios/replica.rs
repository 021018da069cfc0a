//! What a replica costs, and how long a restore takes. The replica is a folder on the same disk, so these figures have
//! the work of reading, compressing and sealing in them, and none of a network's delay.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::events::{Events, KIB, MIB};
use crate::folder::Folder;
use crate::options::Options;
use crate::race::{Run, Track};
use crate::report::{Samples, Table, number};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

const PATIENCE: Duration = Duration::from_mins(10);

pub async fn run(options: &Options) -> Result<()> {
    under_load(options).await?;
    on_a_large_database(options).await
}

/// One spell of load on one endpoint.
struct Spell {
    run: Run,
    largest_lag_seconds: f64,
    /// From the start until the replica had everything.
    caught_up_after: Duration,
}

async fn under_load(options: &Options) -> Result<()> {
    let (mut without, mut with, mut uploads) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..options.rounds() {
        without.push(spell(options, Folder::with_master_key(options)?, false).await?.0);
        let (spell, folder) = spell(options, Folder::with_master_key(options)?, true).await?;
        let (objects, bytes) = measure_folder(&folder.replica())?;
        uploads.push([objects, bytes].map(|count| count as f64 / spell.run.events as f64));
        with.push(spell);
    }
    let table = compare("A replica: 1 endpoint, 1 KiB events that differ only in a serial number", &with, &without);
    table.row("Largest lag, s", [&Samples::of(&with, |spell| spell.largest_lag_seconds), &"", &""]);
    table.row("Bytes uploaded per event", [&Samples::of(&uploads, |[_, bytes]| *bytes), &"", &""]);
    // At most one listing comes before each upload.
    table.row("Requests per million events, at most", [&Samples::of(&uploads, |[objects, _]| 2e6 * objects), &"", &""]);
    Ok(())
}

async fn on_a_large_database(options: &Options) -> Result<()> {
    let server = Server::start(Folder::with_master_key(options)?, Launch::default()).await?;
    let mut events = 0;
    while server.folder.database_bytes()? < options.size(2_000_000_000, 2_000_000) {
        let event = |_| json!({"type": "order.filed", "data": hex::encode(rand::random::<[u8; KIB / 2]>())});
        let batch = json!({"events": Vec::from_iter((0..1000).map(event))});
        server.api.post("/api/v1/tenants/default/events/batch", batch).await?;
        events += 1000;
    }
    let (without, folder) = spell(options, server.stop().await?, false).await?;
    let (with, folder) = spell(options, folder, true).await?;
    let (database_bytes, (_, replica_bytes)) = (folder.database_bytes()?, measure_folder(&folder.replica())?);
    events += with.run.events + without.run.events;

    let title =
        format!("While the first base of {} MiB of random hex is written", number(database_bytes as f64 / MIB as f64));
    let base_seconds = with.caught_up_after.as_secs_f64();
    let table = compare(&title, &[with], &[without]);
    table.row("Until the base is whole, s", [&number(base_seconds), &"", &""]);
    table.row("Bytes in the replica per event", [&number(replica_bytes as f64 / events as f64), &"", &""]);
    folder.lose_data()?;
    let start = Instant::now();
    let said = folder.run(&["restore", "--replica", &folder.replica_url()], "")?;
    ensure!(said.contains("and verified"), "restore said: {said}");
    table.row("Restoring and verifying it, s", [&number(start.elapsed().as_secs_f64()), &"", &""]);
    Ok(())
}

fn compare(title: &str, with: &[Spell], without: &[Spell]) -> Table<3> {
    let table = Table::new(title, ["With", "Without", "With ÷ without"]);
    let row = |name, figure: fn(&Run) -> f64| {
        let [with, without] = [with, without].map(|spells| Samples::of(spells, |spell| figure(&spell.run)));
        table.row(name, [&with, &without, &with.over(&without)]);
    };
    row("Deliveries/s", |run| run.deliveries_per_second);
    row("Server CPU per delivery, µs", |run| run.cpu_micros_per_delivery);
    row("Publish to 202, p99, ms", |run| run.accept_p99_ms);
    row("Peak resident memory, MiB", |run| run.peak_mib);
    table
}

async fn spell(options: &Options, folder: Folder, has_replica: bool) -> Result<(Spell, Folder)> {
    // A type of its own, so that the endpoint of an earlier spell is sent nothing.
    let events = Events::new(if has_replica { "order.copied" } else { "order.created" }, KIB);
    let (sink, start) = (Sink::start(1, Behaviour::Prompt)?, Instant::now());
    let server = Server::start(folder, Launch { has_replica, ..Launch::default() }).await?;
    server.api.subscribe(&server.target, &sink.urls(), &events).await?;
    let lag_seconds = async || {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let metrics = server.api.get("/metrics").await?;
        let lag = metrics.lines().find_map(|line| line.strip_prefix("hookwell_replica_lag_seconds "));
        lag.or((!has_replica).then_some("0")).context("no metric of the lag")?.parse::<f64>().context("the lag")
    };

    let track = Track { process: &server.process, target: &server.target, events: &events, sink: &sink };
    let mut largest_lag_seconds = 0.0;
    let watch = async {
        loop {
            match lag_seconds().await {
                Ok(lag) => largest_lag_seconds = lag.max(largest_lag_seconds),
                Err(error) => break error,
            }
        }
    };
    // Long enough for several rounds.
    let mut run = tokio::select! {
        run = track.flat_out(options.long_run_length(Duration::from_secs(5))) => run?,
        error = watch => return Err(error),
    };
    while lag_seconds().await? > 0.0 {
        ensure!(start.elapsed() < PATIENCE, "the replica is still behind after {PATIENCE:?}");
    }
    run.peak_mib = server.process.peak_resident_mib()?;
    let spell = Spell { run, largest_lag_seconds, caught_up_after: start.elapsed() };
    let folder = server.stop().await?;
    sink.expect_no_repeats()?;
    Ok((spell, folder))
}

/// How many files there are under `path`, and their bytes.
fn measure_folder(path: &Path) -> Result<(u64, u64)> {
    if path.is_file() {
        return Ok((1, path.metadata()?.len()));
    }
    path.read_dir()?.try_fold((0, 0), |(files, bytes), entry| {
        measure_folder(&entry?.path()).map(|more| (files + more.0, bytes + more.1))
    })
}
