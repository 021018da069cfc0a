//! Carrying running recoveries forward, a step each in turn.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    ledger::{recover, remove::BATCH_ROWS},
    sharing::Party,
    store::ledger::recoveries,
};

pub async fn pass(app: &App) -> Result<Pass> {
    // Recoveries add rows, so they wait for room like any publisher.
    if app.store.check_writable().is_err() {
        return Ok(Pass::Done);
    }
    let running = app.store.read(recoveries::running).await?;
    let pass = Pass::more_if(!running.is_empty());
    for mut recovery in running {
        app.store.write_for(Party::Instance, BATCH_ROWS, move |tx| recover::step(tx, &mut recovery)).await?;
    }
    Ok(pass)
}
