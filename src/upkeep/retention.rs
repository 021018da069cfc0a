//! Pruning events that are older than `--retention-days`, and giving their space back.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    ledger::remove::{self, BATCH_ROWS, Why},
    store::{events, space, timeline},
};

pub async fn pass(app: &App) -> Result<Pass> {
    let retained_since = app.retained_since(app.clock.now());
    let short_of_room = app.store.check_writable().is_err();
    let batch = app.store.write(move |tx| {
        if let Some(expired) = timeline::ranges(tx, None, Some(retained_since))?.first() {
            let keys = events::oldest(tx, expired, BATCH_ROWS)?;
            return Ok(Pass::more_if(remove::remove(tx, &keys, Why::Expired)? > 0));
        }
        // New events refill a few free pages sooner than moving pages about would pay off.
        let (free, total) = space::pages(tx)?;
        let worth_keeping = if short_of_room { 128 } else { (total / 50).max(128) };
        if free > worth_keeping {
            space::give_back_pages(tx)?;
        }
        Ok(Pass::more_if(free > worth_keeping))
    });
    batch.await
}
