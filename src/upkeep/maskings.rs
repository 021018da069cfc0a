//! Carrying on with masking a URL in the attempts that were made before it was declared a credential.

use super::Pass;
use crate::{app::App, domain::error::Result, ledger::mask, sharing::Party, store::ledger::maskings};

pub async fn pass(app: &App) -> Result<Pass> {
    let (now, shared) = (app.clock.now(), app.clone());
    let Some(masking) = app.store.read(move |db| maskings::next_due(db, now)).await? else { return Ok(Pass::Done) };
    let step =
        app.store.write_for(Party::Instance, mask::BATCH_ROWS, move |tx| mask::step(tx, shared.master_key(), &masking));
    step.await.map(|()| Pass::More)
}
