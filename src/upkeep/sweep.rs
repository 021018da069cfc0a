//! Finishing what was only marked: deleted tenants, deleted endpoints, and orders that have been turned off.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    ledger::{
        remove::{self, BATCH_ROWS, Why},
        sweep::sweep,
    },
    sharing::Party,
    store::{
        Tx,
        database::compaction,
        ledger::events,
        settings::{endpoints, tenants},
    },
};

pub async fn pass(app: &App) -> Result<Pass> {
    app.store.write_for(Party::Instance, BATCH_ROWS, batch).await
}

fn batch(tx: &mut Tx) -> Result<Pass> {
    if let Some(tenant) = tenants::next_deleted(tx)? {
        let keys = events::in_order(tx, tenant, &(0..i64::MAX), BATCH_ROWS)?;
        if remove::remove(tx, &keys, Why::Erased)?.events == 0 {
            tenants::remove(tx, tenant)?;
            compaction::request(tx)?;
        }
        return Ok(Pass::More);
    }
    match endpoints::next_to_sweep(tx)? {
        Some(endpoint) => sweep(tx, &endpoint).map(|()| Pass::More),
        None => Ok(Pass::Done),
    }
}
