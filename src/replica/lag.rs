//! Raising `hookwell.replica.lagging`.

use std::{convert::Infallible, time::Duration};

use super::eligibility::BarReason;
use crate::{
    app::App,
    domain::{alert::Alert, stats::ReplicaLag},
    ledger::alert,
};

const INTERVAL: Duration = Duration::from_millis(500);

/// Raises the alert once each time that the replica falls far behind.
pub async fn watch(app: &App) -> Infallible {
    let mut is_raised = false;
    loop {
        tokio::time::sleep(INTERVAL).await;
        let Some(lag) = app.store.replica_lag(app.clock.now()) else { continue };
        if !lag.is_alarming() {
            is_raised = false;
        } else if !is_raised {
            is_raised = raise(app, summary(&lag)).await;
        }
    }
}

fn summary(ReplicaLag { behind, trouble }: &ReplicaLag) -> String {
    let why =
        if trouble.is_some() { "It cannot be written to, and the overview says why." } else { "It is catching up." };
    format!("Hookwell's replica is {} seconds behind. {why}", behind.as_secs())
}

/// Says everywhere that nothing more will be uploaded.
pub async fn report_barred(app: &App, bar: BarReason) {
    if let Some(tracker) = app.store.tracker() {
        tracker.note_behind();
        *tracker.trouble.lock() = Some(format!("Uploads have stopped, because {bar}"));
    }
    while !raise(app, format!("Hookwell has stopped writing to its replica, because {bar}.")).await {
        tokio::time::sleep(INTERVAL).await;
    }
}

/// False if it could not be committed.
async fn raise(app: &App, summary: String) -> bool {
    let shared = app.clone();
    app.store.write(move |tx| alert::about_the_server(tx, &shared.config, Alert::ReplicaLagging, summary)).await.is_ok()
}
