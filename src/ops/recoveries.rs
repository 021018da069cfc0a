//! Starting and following recoveries. `upkeep` carries them out.

use super::{
    TenantPermit,
    permit::{ManageWebhooks, ReadWebhooks},
};
use crate::{
    domain::{
        error::{Error, Result},
        ids::{EndpointId, RecoveryId},
        recovery::{Recovery, RecoveryInput},
    },
    ledger::{recover, redrive},
    store::{
        ledger::{
            recoveries::{self, RecoveryRow},
            timeline,
        },
        settings::endpoints,
    },
};

pub async fn start(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, input: RecoveryInput) -> Result<Recovery> {
    if input.until.is_some_and(|until| until < input.since) {
        return Err(Error::invalid("until", "is before `since`. Give a later time, or none."));
    }
    if let Some(first) = permit.recall().await? {
        return Ok(first);
    }
    let plan = permit.read(move |db, permit| {
        Ok(RecoveryRow {
            id: RecoveryId(permit.app.clock.uuid()),
            endpoint: endpoints::find(db, permit.tenant.key, id)?.key,
            redrives: true,
            rejoins: false,
            include_missed: input.include_missed == Some(true),
            remaining: timeline::ranges(db, Some(input.since), input.until)?,
            matched: 0,
            queued: 0,
        })
    });
    let plan = plan.await?;
    // Counted in short reads: one long one would keep the WAL from being reused.
    let mut counted = plan.clone();
    while !counted.remaining.is_empty() {
        counted = permit
            .read(move |db, permit| recover::count_step(db, &permit.app.clock, &mut counted).map(|()| counted))
            .await?;
    }
    let start = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        if input.dry_run == Some(true) {
            return recoveries::put(tx, &counted).map(|()| counted.view());
        }
        let mut recovery = RecoveryRow { matched: counted.matched, rejoins: redrive::can_rejoin(&endpoint), ..plan };
        endpoints::end_hold(tx, endpoint.key)?;
        recover::step(tx, &mut recovery)?;
        permit.audit(tx, "endpoint.recover", &endpoint.label())?;
        Ok(recovery.view())
    });
    start.await
}

pub async fn get(permit: &TenantPermit<ReadWebhooks>, endpoint: EndpointId, id: RecoveryId) -> Result<Recovery> {
    let get = permit.read(move |db, permit| {
        Ok(recoveries::find(db, endpoints::find(db, permit.tenant.key, endpoint)?.key, id)?.view())
    });
    get.await
}

/// Those that are under way on an endpoint, oldest first.
pub async fn running(permit: &TenantPermit<ReadWebhooks>, endpoint: EndpointId) -> Result<Vec<Recovery>> {
    let running = permit.read(move |db, permit| {
        let key = endpoints::find(db, permit.tenant.key, endpoint)?.key;
        Ok(recoveries::running(db)?.iter().filter(|row| row.endpoint == key).map(RecoveryRow::view).collect())
    });
    running.await
}
