//! What publishing through Svix's API costs beside Hookwell's own route. Both sides send an `Idempotency-Key`, as the
//! SDKs always do, and Svix's names the application by its uid.

use anyhow::Result;
use serde_json::json;

use crate::events::{Events, KIB};
use crate::load::Target;
use crate::options::Options;
use crate::race::{Run, Track};
use crate::report::{Samples, Table};
use crate::server::Server;
use crate::sink::{Behaviour, Sink};

pub async fn run(options: &Options) -> Result<()> {
    let (mut native, mut svix) = (Vec::new(), Vec::new());
    for _ in 0..options.rounds() {
        native.push(spell(options, Events::new("order.created", KIB), "acme").await?);
        svix.push(spell(options, Events::new("order.created", KIB).into_messages(), "acme-uid").await?);
    }
    let table = Table::new("Publishing through Svix's API: 1 endpoint, 1 KiB", ["Svix's", "Native", "Svix's ÷ native"]);
    let row = |name, figure: fn(&Run) -> f64| {
        let [svix, native] = [&svix, &native].map(|runs| Samples::of(runs, figure));
        table.row(name, [&svix, &native, &svix.over(&native)]);
    };
    row("Deliveries/s", |run| run.deliveries_per_second);
    row("Server CPU per delivery, µs", |run| run.cpu_micros_per_delivery);
    row("Publish to 202, p99, ms", |run| run.accept_p99_ms);
    Ok(())
}

async fn spell(options: &Options, events: Events, name: &str) -> Result<Run> {
    let (sink, server) = (Sink::start(1, Behaviour::Prompt)?, Server::fresh(options).await?);
    server.api.post("/api/v1/tenants", json!({"id": "acme", "uid": "acme-uid"})).await?;
    server.api.subscribe(&Target { tenant: "acme".into(), ..server.target.clone() }, &sink.urls(), &events).await?;
    let target = Target { tenant: name.into(), keyed: true, ..server.target.clone() };
    let track = Track { process: &server.process, target: &target, events: &events, sink: &sink };
    let run = track.flat_out(options.run_length()).await?;
    server.stop().await?;
    sink.expect_no_repeats().map(|()| run)
}
