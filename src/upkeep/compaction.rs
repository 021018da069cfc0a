//! Rewriting a small database after an erasure, so that its file holds no stray copy of what was erased.

use std::time::Instant;

use super::Pass;
use crate::{app::App, domain::error::Result, store::database::compaction};

pub async fn pass(app: &App) -> Result<Pass> {
    let owed = app.store.read(compaction::owed).await?;
    if !owed.is_some_and(|owed| owed.is_within_reach(&app.store.folder)) || app.store.check_writable().is_err() {
        return Ok(Pass::Done);
    }
    // Waits for an empty WAL, or each erasure during a backup would add another copy of the database to it.
    app.store.empty_wal().await?.await;
    let started = Instant::now();
    app.store.compact().await?;
    // However many erasures come, this leaves the writer to publishers for most of the time.
    tokio::time::sleep(3 * started.elapsed()).await;
    Ok(Pass::More)
}
