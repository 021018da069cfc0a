//! Hookwell beside itself: a setup that users will have, against the plain one that it differs from in one way.

use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::events::{Events, KIB};
use crate::folder::Folder;
use crate::load::{Target, Tenants};
use crate::options::Options;
use crate::race::{Run, Track};
use crate::report::{Samples, Table};
use crate::server::{Launch, Server};
use crate::sink::{Behaviour, Sink};

/// It keeps the order's lines, so that the body is about as long as a plain one.
const TEMPLATE: &str = r#"{"serial":{{ data.object.serial }},"kind":{{ type }},"items":{{ data.object.lines }}}"#;
const FIRST_VERSION: &str = "2026-07-01";
const SLOW_SYNC: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    One,
    Ten,
    SharedTemplate,
    SharedDowngrade,
    ManyTenants,
    SlowDisk,
    /// Every SDK sends an `Idempotency-Key`.
    Keyed,
    /// The same through Svix's API, which names the application by its uid.
    Svix,
}

pub async fn compare(options: &Options, title: &str, setup: Setup, plain: Setup) -> Result<()> {
    let (mut these, mut plain_ones) = (Vec::new(), Vec::new());
    for _ in 0..options.rounds() {
        plain_ones.push(plain.run(options, setup).await?);
        these.push(setup.run(options, setup).await?);
    }
    let table = Table::new(title, ["This", "Plain", "This ÷ plain"]);
    let row = |name, figure: fn(&Runs) -> Option<f64>| {
        let [these, plain] = [&these, &plain_ones].map(|runs| Samples::from_iter(runs.iter().filter_map(figure)));
        if !these.is_empty() {
            table.row(name, [&these, &plain, &these.over(&plain)]);
        }
    };
    row("Deliveries/s", |runs| Some(runs.flat_out.deliveries_per_second));
    row("Server CPU per delivery, µs", |runs| Some(runs.flat_out.cpu_micros_per_delivery));
    row("Publish to 202, p99, ms", |runs| Some(runs.flat_out.accept_p99_ms));
    row("Peak resident memory, MiB", |runs| Some(runs.flat_out.peak_mib));
    row("Publish to receipt at 100 events/s, p99, ms", |runs| Some(runs.paced.as_ref()?.p99_ms));
    Ok(())
}

struct Runs {
    flat_out: Run,
    paced: Option<Run>,
}

impl Setup {
    /// On a fresh process, with the loads that suit the setup that is being `studied`.
    async fn run(self, options: &Options, studied: Self) -> Result<Runs> {
        let endpoints = if matches!(self, Self::Ten | Self::SharedTemplate | Self::SharedDowngrade) { 10 } else { 1 };
        let (sink, events) = (Sink::start(endpoints, Behaviour::Prompt)?, Events::new("order.created", KIB));
        let events = if self == Self::Svix { events.into_messages() } else { events };
        let launch = Launch { sync_delay: (self == Self::SlowDisk).then_some(SLOW_SYNC), ..Launch::default() };
        let server = Server::start(Folder::new(options)?, launch).await?;
        let target = self.lay_out(options, &server, &sink, &events).await?;

        let track = Track { process: &server.process, target: &target, events: &events, sink: &sink };
        if studied == Self::ManyTenants {
            // On a server that has just started, no tenant's settings are in memory.
            track.flat_out(options.run_length()).await?;
        }
        let flat_out = track.flat_out(options.run_length()).await?;
        let paced = if studied == Self::SlowDisk { Some(track.paced(options.run_length()).await?) } else { None };
        server.stop().await?;
        sink.expect_no_repeats().map(|()| Runs { flat_out, paced })
    }

    /// Creates the endpoints, and gives where to publish.
    async fn lay_out(self, options: &Options, server: &Server, sink: &Sink, events: &Events) -> Result<Target> {
        let (Server { api, target, .. }, urls) = (server, sink.urls());
        let subscribe_with = async |field: &str, value: Value| {
            for url in &urls {
                api.create_endpoint(target, json!({"url": url, "eventFilters": ["*"], field: value})).await?;
            }
            Ok(target.clone())
        };
        match self {
            Self::One | Self::Ten | Self::SlowDisk => {
                api.subscribe(target, &urls, events).await.map(|_| target.clone())
            }
            Self::SharedTemplate => subscribe_with("bodyTemplate", TEMPLATE.into()).await,
            Self::SharedDowngrade => {
                let patch = json!([{"op": "move", "from": "/lines", "path": "/items"}]);
                api.put("/api/v1/catalog/versions/2026-08-01", json!({"downgrades": {events.event_type(): patch}}))
                    .await?;
                subscribe_with("apiVersion", FIRST_VERSION.into()).await
            }
            Self::ManyTenants => {
                let (count, urls) = (options.size(5000, 20), &urls);
                let create = |rank| async move {
                    api.subscribe(&api.create_tenant(target, &Tenants::id(rank)).await?, urls, events).await.map(drop)
                };
                stream::iter(1..=count).map(create).buffer_unordered(32).try_collect::<()>().await?;
                Ok(Target { tenants: Some(Tenants(count)), ..target.clone() })
            }
            Self::Keyed | Self::Svix => {
                api.post("/api/v1/tenants", json!({"id": "acme", "uid": "acme-uid"})).await?;
                api.subscribe(&Target { tenant: "acme".into(), ..target.clone() }, &urls, events).await?;
                let name = if self == Self::Svix { "acme-uid" } else { "acme" };
                Ok(Target { tenant: name.into(), keyed: true, ..target.clone() })
            }
        }
    }
}
