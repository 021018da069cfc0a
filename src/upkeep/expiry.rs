//! Removing expired sign-ins, links, replies, roll-ups and audit rows.

use super::Pass;
use crate::{
    app::App,
    domain::{error::Result, time::DAY},
    ledger::remove::BATCH_ROWS,
    sharing::Party,
    store::ledger::{erasures, expiry},
};

pub async fn pass(app: &App) -> Result<Pass> {
    let retained_since = app.retained_since(app.clock.now());
    // Expired rows are ignored already, so waiting costs nothing, and a clock that is corrected finds them all there.
    if app.store.clock_jumped_from().is_some() {
        return Ok(Pass::Done);
    }
    let removal = app.store.write_for(Party::Instance, BATCH_ROWS, move |tx| {
        // The reply that points to an erasure lasts for a day from its beginning.
        erasures::forget_finished(tx, tx.now - DAY)?;
        expiry::remove_batch(tx, retained_since)
    });
    removal.await.map(Pass::more_if)
}
