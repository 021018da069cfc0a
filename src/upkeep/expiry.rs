//! Removing expired sign-ins, links, replies, roll-ups and audit rows.

use super::Pass;
use crate::{app::App, domain::error::Result, store::ledger::expiry};

pub async fn pass(app: &App) -> Result<Pass> {
    let retained_since = app.retained_since(app.clock.now());
    app.store.write(move |tx| expiry::remove_batch(tx, retained_since)).await.map(Pass::more_if)
}
