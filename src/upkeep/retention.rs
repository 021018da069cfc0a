//! Pruning events that are older than `--retention-days`, and giving their space back.

use super::Pass;
use crate::{
    app::App,
    domain::{error::Result, time::Time},
    ledger::remove::{self, BATCH_ROWS, Why},
    store::{
        Tx,
        database::pages,
        ledger::{events, timeline},
    },
};

enum Pruned {
    Nothing,
    Batch,
    LastOfFreePages,
}

pub async fn pass(app: &App) -> Result<Pass> {
    let retained_since = app.retained_since(app.clock.now());
    let short_of_room = app.store.check_writable().is_err();
    match app.store.write(move |tx| batch(tx, retained_since, short_of_room)).await? {
        Pruned::Nothing => Ok(Pass::Done),
        Pruned::Batch => Ok(Pass::More),
        // The file shrinks only at a checkpoint, which a quiet server might not reach for days.
        Pruned::LastOfFreePages => app.store.empty_wal().await.map(|_| Pass::More),
    }
}

fn batch(tx: &mut Tx, retained_since: Time, short_of_room: bool) -> Result<Pruned> {
    if let Some(expired) = timeline::ranges(tx, None, Some(retained_since))?.first() {
        let keys = events::oldest(tx, expired, BATCH_ROWS)?;
        return Ok(if remove::remove(tx, &keys, Why::Expired)? > 0 { Pruned::Batch } else { Pruned::Nothing });
    }
    // New events refill a few free pages sooner than moving pages about would pay off.
    let has_pages_to_give =
        |tx: &Tx| pages::count(tx).map(|(free, total)| free > if short_of_room { 128 } else { (total / 50).max(128) });
    if !has_pages_to_give(tx)? {
        return Ok(Pruned::Nothing);
    }
    pages::give_back(tx)?;
    Ok(if has_pages_to_give(tx)? { Pruned::Batch } else { Pruned::LastOfFreePages })
}
