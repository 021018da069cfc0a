//! Finishing erasures whose requests did not live to do so, a batch each in turn.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    ledger::{erase, remove::BATCH_ROWS},
    sharing::Party,
    store::ledger::erasures,
};

pub async fn pass(app: &App) -> Result<Pass> {
    let unfinished = app.store.read(erasures::unfinished).await?;
    let pass = Pass::more_if(!unfinished.is_empty());
    for (key, tenant) in unfinished {
        app.store.write_for(Party::Requests(tenant), BATCH_ROWS, move |tx| erase::carry_on(tx, key)).await?;
    }
    Ok(pass)
}
