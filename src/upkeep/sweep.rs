//! Finishing what was only marked: deleted tenants, deleted endpoints, and orders that have been turned off.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    ledger::{
        remove::{self, BATCH_ROWS, Why},
        sweep::sweep,
    },
    store::{Tx, endpoints, events, tenants},
};

enum Swept {
    Nothing,
    Batch,
    LastOfTenant,
}

pub async fn pass(app: &App) -> Result<Pass> {
    match app.store.write(batch).await? {
        Swept::Nothing => Ok(Pass::Done),
        Swept::Batch => Ok(Pass::More),
        Swept::LastOfTenant => app.store.empty_wal().await.map(|_| Pass::More),
    }
}

fn batch(tx: &mut Tx) -> Result<Swept> {
    if let Some(tenant) = tenants::next_deleted(tx)? {
        let keys = events::in_order(tx, tenant, &(0..i64::MAX), BATCH_ROWS)?;
        if remove::remove(tx, &keys, Why::Erased)? > 0 {
            return Ok(Swept::Batch);
        }
        return tenants::remove(tx, tenant).map(|()| Swept::LastOfTenant);
    }
    match endpoints::next_to_sweep(tx)? {
        Some(endpoint) => sweep(tx, &endpoint).map(|()| Swept::Batch),
        None => Ok(Swept::Nothing),
    }
}
