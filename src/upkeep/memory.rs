//! Having every thread give back what lanes have freed, once they have closed.

use std::time::Duration;

use crate::{app::App, signals::Reclaim};

/// A burst's lanes and connections close within this time of one another.
const SETTLING: Duration = Duration::from_secs(5);

pub async fn run(app: &App) {
    loop {
        app.signals.lanes.one_closed().await;
        tokio::time::sleep(SETTLING).await;
        app.signals.reclaim.call();
        app.store.reclaim().await;
        Reclaim::this_thread();
    }
}
