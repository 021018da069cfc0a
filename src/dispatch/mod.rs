//! Sending: a lane for each endpoint that has work, and none for the rest.
//!
//! The database is the queue. What is in flight is known only in memory, so after a crash it is due again.

pub mod attempt;
mod driver;
pub mod lane;
mod shard;
pub mod supply;
mod transform;
mod weak_map;

use std::sync::Arc;

pub use driver::GRACE;
use driver::Outlet;
use futures_util::{StreamExt, stream::FuturesUnordered};
use shard::Shard;
pub use shard::count as shard_count;
use supply::Supply;

use crate::{app::App, egress::Egress, signals::HandOver, store::settings::endpoints};

/// Runs until the server stops and its lanes have ended. It panics if one of them does.
pub async fn run(app: App, egress: Egress, max_connections: usize) -> anyhow::Result<()> {
    egress.proxy().into_iter().for_each(|proxy| _ = app.proxy.set(proxy.clone()));
    let lanes = &app.signals.lanes;
    let mut openings = lanes.openings();
    for (endpoint, tenant) in app.store.read(endpoints::with_work).await? {
        lanes.hand_over(HandOver::at_start(tenant, endpoint));
    }
    lanes.note_started();
    let supply = Arc::new(Supply::new(app.clone(), max_connections));
    let outlet = || Outlet { app: app.clone(), supply: supply.clone(), egress: egress.twin() };
    // One for each core, started when its first lane opens.
    let mut shards = Vec::from_iter((0..shard::count()).map(|_| None));
    let mut running = FuturesUnordered::new();
    loop {
        tokio::select! {
            Some(inbox) = openings.recv() => {
                let place = inbox.endpoint.0 as usize % shards.len();
                running.push(shards[place].get_or_insert_with(|| Shard::start(outlet())).open_lane(inbox));
            }
            Some(()) = running.next() => {}
            () = app.stopping.cancelled() => break,
        }
    }
    lanes.stop();
    while running.next().await.is_some() {}
    Ok(())
}
