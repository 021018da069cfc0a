//! Starting and following recoveries. `upkeep` carries them out.

use super::{
    TenantPermit,
    permit::{ManageWebhooks, ReadWebhooks},
};
use crate::{
    domain::{
        delivery::State,
        error::{Error, Result},
        ids::{EndpointId, RecoveryId},
        recovery::{Recovery, RecoveryInput},
        time::Time,
    },
    ledger::{recover, redrive},
    store::{
        ledger::{
            deliveries, events,
            recoveries::{self, RecoveryRow},
            timeline,
        },
        settings::endpoints,
    },
};

pub async fn start(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, input: RecoveryInput) -> Result<Recovery> {
    begin(permit, id, input, true).await
}

/// Sends only what the endpoint has no delivery for, and leaves its failures alone.
pub async fn send_missed(
    permit: &TenantPermit<ManageWebhooks>,
    id: EndpointId,
    input: RecoveryInput,
) -> Result<Recovery> {
    begin(permit, id, RecoveryInput { include_missed: Some(true), ..input }, false).await
}

async fn begin(
    permit: &TenantPermit<ManageWebhooks>,
    id: EndpointId,
    input: RecoveryInput,
    redrives: bool,
) -> Result<Recovery> {
    if let Some(first) = permit.recall().await? {
        return Ok(first);
    }
    let (plan, counted, _) = plan(permit, id, &input, redrives).await?;
    let start = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        if input.dry_run == Some(true) {
            return recoveries::put(tx, &counted).map(|()| counted.view());
        }
        let mut recovery =
            RecoveryRow { matched: counted.matched, rejoins: redrives && redrive::can_rejoin(&endpoint), ..plan };
        endpoints::end_hold(tx, endpoint.key)?;
        recover::step(tx, &mut recovery)?;
        permit.audit(tx, "endpoint.recover", &endpoint.label())?;
        Ok(recovery.view())
    });
    start.await
}

pub struct Count {
    pub deliveries: u64,
    /// Those of them that were delivered before, and have failed only on being sent again.
    pub repeats: u64,
}

/// What a recovery would queue. Unlike a dry run, it writes nothing.
pub async fn count(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, input: &RecoveryInput) -> Result<Count> {
    let (_, counted, repeats) = plan(permit, id, input, true).await?;
    Ok(Count { deliveries: counted.matched, repeats })
}

/// A recovery that has not begun, the same once it has been walked to its end and counted, and the repeats in it.
async fn plan(
    permit: &TenantPermit<ManageWebhooks>,
    id: EndpointId,
    input: &RecoveryInput,
    redrives: bool,
) -> Result<(RecoveryRow, RecoveryRow, u64)> {
    let RecoveryInput { since, until, include_missed, .. } = *input;
    if until.is_some_and(|until| until < since) {
        return Err(Error::invalid("until", "is before `since`. Give a later time, or none."));
    }
    let plan = permit.read(move |db, permit| {
        Ok(RecoveryRow {
            id: RecoveryId(permit.app.clock.uuid()),
            endpoint: endpoints::find(db, permit.tenant.key, id)?.key,
            redrives,
            rejoins: false,
            include_missed: include_missed == Some(true),
            remaining: timeline::ranges(db, Some(since), until)?,
            matched: 0,
            queued: 0,
        })
    });
    let plan = plan.await?;
    // Counted in short reads: one long one would keep the WAL from being reused.
    let (mut counted, mut repeats) = (plan.clone(), 0);
    while !counted.remaining.is_empty() {
        let step = permit.read(move |db, permit| {
            let found = recover::count_step(db, &permit.app.clock, &mut counted)?;
            Ok((counted, repeats + found))
        });
        (counted, repeats) = step.await?;
    }
    Ok((plan, counted, repeats))
}

/// Where a recovery must start to miss nothing: at the first event whose delivery is retrying or dead-lettered.
pub async fn first_failure(permit: &TenantPermit<ManageWebhooks>, id: EndpointId) -> Result<Option<Time>> {
    let read = permit.read(move |db, permit| {
        let (endpoint, mut times) = (endpoints::find(db, permit.tenant.key, id)?.key, Vec::new());
        // Times rise with keys only within a range, and giving a bound makes one for each step back of the clock.
        for keys in timeline::ranges(db, Some(Time::from_millis(0)), None)? {
            for state in [State::Retrying, State::DeadLettered] {
                for first in deliveries::in_state(db, endpoint, state, &keys, 1)? {
                    times.extend(events::accepted_at(db, first.key.event)?);
                }
            }
        }
        Ok(times.into_iter().min())
    });
    read.await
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
