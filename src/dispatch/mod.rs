//! Sending: a lane for each endpoint that has work, and none for the rest.
//!
//! The database is the queue. What is in flight is known only in memory, so after a crash it is due again.

mod allowance;
mod lane;
mod pace;
mod shard;
mod target;

use std::{sync::Arc, time::Duration};

use allowance::Allowances;
use anyhow::Context;
use lane::Lane;
pub use pace::RateLimit;
pub use shard::count as shard_count;
use shard::{Shard, Shards};
use tokio::task::JoinSet;

use crate::{app::App, egress::Egress, signals::LaneSignal, store::settings::endpoints};

/// How long attempts in flight get to finish when the server stops.
pub const GRACE: Duration = Duration::from_secs(8);

/// Runs until the server stops and its lanes have ended. An `Err` means that a lane died.
pub async fn run(app: App, egress: Egress, max_connections: usize) -> anyhow::Result<()> {
    let mut openings = app.signals.lanes.openings();
    for endpoint in app.store.read(endpoints::with_work).await? {
        app.signals.lanes.send(endpoint, LaneSignal::Due);
    }
    let allowances = Arc::new(Allowances::new(max_connections));
    let mut shards = Shards::new(Shard { app: app.clone(), egress, allowances });
    let mut lanes = JoinSet::new();
    loop {
        tokio::select! {
            Some((endpoint, inbox)) = openings.recv() => {
                let (shard, thread) = shards.of(endpoint);
                lanes.spawn_on(Lane::new(shard, endpoint, inbox).run(), &thread);
            }
            Some(ended) = lanes.join_next() => ended.context("a lane died")?,
            () = app.stopping.cancelled() => break,
        }
    }
    while let Some(ended) = lanes.join_next().await {
        ended.context("a lane died")?;
    }
    Ok(())
}
