//! Cost that stays flat: one ledger is grown through each size, and the same things are measured at each.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::reads::{self, Landmarks, Read, TENANT};
use crate::api::{Api, id_of};
use crate::events::{Events, KIB, MIB};
use crate::load::{self, Target};
use crate::options::Options;
use crate::race::{Run, Track};
use crate::report::{Samples, Table, grouped, millis, number};
use crate::server::Server;
use crate::sink::{Behaviour, Sink};

const ENDPOINTS: usize = 10;
/// Small, since it is rows that the ledger is to have many of.
const FILLER_BYTES: usize = 64;
const EMAIL: &str = "owner@example.com";
const PASSWORD: &str = "only for a benchmark";

pub async fn run(options: &Options) -> Result<()> {
    let active = usize::from(options.ledger_active);
    let (filler_sink, filler) =
        (Sink::start(active, Behaviour::Prompt)?, Events::new("order.filed", FILLER_BYTES).labelled());
    let (sink, events) = (Sink::start(1, Behaviour::Prompt)?, Events::new("order.created", KIB));
    let mut server = Server::fresh(options).await?;
    server.api.subscribe(&server.target, &sink.urls(), &events).await?;
    server.folder.run(&["user", "create", "--email", EMAIL, "--role", "owner", "--password-stdin"], PASSWORD)?;
    let landmarks = lay_out(&server, &filler_sink, &filler).await?;

    let mut comparison = Comparison::default();
    let mut filled = 0;
    for size in options.ledgers() {
        let start = Instant::now();
        let count = size.div_ceil(ENDPOINTS) - filled;
        filler_sink.receive(&load::in_batches(&server.target, &filler, count, ENDPOINTS).await?).await?;
        filled += count;
        let title = format!(
            "A ledger of {} deliveries, {active} in {ENDPOINTS} sent and the rest waiting: {} MiB, grown in {:.0} s",
            grouped(filled * ENDPOINTS),
            grouped(server.folder.database_bytes()? as usize / MIB),
            start.elapsed().as_secs_f64()
        );
        let table = Table::new(&title, ["Hookwell", "÷ the first ledger's"]);

        let mut start_up = Samples::default();
        for _ in 0..options.rounds() {
            server = server.restart().await?;
            start_up.push(millis(server.start_up));
        }
        comparison.row(&table, "Start-up until ready, ms", Ok(start_up));
        let requests = options.rounds() + 2;
        comparison.time(&table, &server.api, reads::of_the_api(&landmarks), requests).await;
        match server.api.sign_in(EMAIL, PASSWORD).await {
            Ok(browser) => comparison.time(&table, &browser, reads::of_the_console(&landmarks), requests).await,
            Err(error) => comparison.row(&table, "Console", Err(error)),
        }

        // Last, because it adds to the ledger; and in a new process, whose peak does not include a password hash.
        server = server.restart().await?;
        for (load, keyed) in [("1 endpoint", false), ("with idempotency keys", true)] {
            let target = Target { keyed, ..server.target.clone() };
            let track = Track { process: &server.process, target: &target, events: &events, sink: &sink };
            let mut runs = Vec::new();
            for _ in 0..options.rounds() {
                runs.push(track.flat_out(options.run_length()).await?);
            }
            let mut row = |name, figure: fn(&Run) -> f64| {
                comparison.row(&table, &format!("{name} ({load})"), Ok(Samples::of(&runs, figure)));
            };
            row("Deliveries/s", |run| run.deliveries_per_second);
            row("Server CPU per delivery, µs", |run| run.cpu_micros_per_delivery);
            row("Peak resident memory, MiB", |run| run.peak_mib);
        }
    }
    server.stop().await?;
    ensure!(comparison.failures == 0, "{} reads failed", comparison.failures);
    [sink, filler_sink].iter().try_for_each(Sink::expect_no_repeats)
}

/// Creates the ledger's endpoints, and its oldest rows: those that a scan from the newest would find last.
async fn lay_out(server: &Server, sink: &Sink, filler: &Events) -> Result<Landmarks> {
    let Server { api, target, .. } = server;
    let urls = sink.urls();
    let active_endpoint = api.subscribe(target, &urls, filler).await?.remove(0);
    let paused = api.subscribe(target, &vec![urls[0].clone(); ENDPOINTS - urls.len()], filler).await?;
    let quiet_endpoint = api.create_endpoint(target, json!({"url": urls[0], "eventFilters": ["order.never"]})).await?;
    let rare_endpoint = api.create_endpoint(target, json!({"url": urls[0], "eventFilters": ["order.rare"]})).await?;
    for endpoint in paused.iter().chain([&rare_endpoint]) {
        api.act_on_endpoint(target, endpoint, "pause").await?;
    }
    api.create_tenant(target, "empty").await?;

    let start = Timestamp::now();
    let publish = async |event_type| {
        id_of(&api.post(&format!("{TENANT}/events"), json!({"type": event_type, "data": {}, "tags": ["rare"]})).await?)
    };
    let (rare_event, unsent_event) = (publish("order.rare").await?, publish("order.unwanted").await?);
    let deliveries: Value = serde_json::from_str(&api.get(&format!("{TENANT}/webhooks/deliveries")).await?)?;
    let rare_delivery = id_of(&deliveries["items"][0]).context("the first delivery")?;
    // Times are kept to the millisecond, and `until` is exclusive.
    let after_rare = Timestamp::now() + jiff::SignedDuration::from_millis(1);
    let even_endpoint = alternate(server, &urls[0]).await?;
    Ok(Landmarks {
        start,
        after_rare,
        active_endpoint,
        quiet_endpoint,
        even_endpoint,
        rare_event,
        unsent_event,
        rare_delivery,
    })
}

/// The worst case for two filters: two types that take turns, each with its own tag and endpoint, for more events than
/// one page will look at. Gives the endpoint of `turn.even`.
async fn alternate(Server { api, target, .. }: &Server, url: &str) -> Result<String> {
    const TURNS: [&str; 2] = ["turn.even", "turn.odd"];
    let mut endpoints = Vec::new();
    for turn in TURNS {
        let endpoint = api.create_endpoint(target, json!({"url": url, "eventFilters": [turn]})).await?;
        api.act_on_endpoint(target, &endpoint, "pause").await?;
        endpoints.push(endpoint);
    }
    let events = TURNS.iter().cycle().take(1000).map(|turn| json!({"type": turn, "data": {}, "tags": [turn]}));
    let batch = json!({"events": events.collect::<Vec<_>>()});
    for _ in 0..12 {
        api.post(&format!("{TENANT}/events/batch"), batch.clone()).await?;
    }
    Ok(endpoints.remove(0))
}

/// Prints each figure beside its ratio to the first time that it was measured.
#[derive(Default)]
struct Comparison {
    first_medians: HashMap<String, f64>,
    failures: usize,
}

impl Comparison {
    async fn time(&mut self, table: &Table<2>, client: &Api, reads: Vec<Read>, requests: usize) {
        for read in reads {
            self.row(table, &format!("{}, ms", read.name), read.time(client, requests).await);
        }
    }

    fn row(&mut self, table: &Table<2>, name: &str, samples: Result<Samples>) {
        match samples {
            Ok(samples) => {
                let ratio = self.first_medians.get(name).map(|first| number(samples.median() / first));
                self.first_medians.entry(name.to_owned()).or_insert(samples.median());
                table.row(name, [&samples, &ratio.unwrap_or_default()]);
            }
            Err(error) => {
                self.failures += 1;
                table.row(name, [&format!("failed: {error:#}").replace('\n', " "), &""]);
            }
        }
    }
}
