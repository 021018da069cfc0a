//! Publishing for many tenants in one commit, as an outbox does. Each tenant's events are a submission of their own.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{
    Permit, TenantPermit,
    permit::Publish,
    publish::{Plan, REPLANS, Submission, Written, check_size},
};
use crate::{
    domain::{
        error::{Error, Result},
        event::Receipt,
        mixed_batch::NewTenantEvent,
    },
    store::{Rollback, Tx},
};

/// All or none. The permit's idempotency key belongs to its caller, and each event's own to its tenant.
pub async fn publish(permit: &Permit<Publish>, events: Vec<NewTenantEvent>) -> Result<Vec<Receipt>> {
    check_size(events.len())?;
    // A repeat gets its first reply even if one of its tenants has been deleted since.
    if let Some(first) = permit.recall().await? {
        return Ok(first);
    }
    let (app, submissions) = (&permit.app, Arc::new(by_tenant(permit, events).await?));
    let party = if let [only] = &submissions[..] { only.party() } else { permit.party() };

    for replans_left in (0..=REPLANS).rev() {
        let (catalog, mut plans) = (app.catalog().await?, Vec::new());
        for submission in submissions.iter() {
            let earlier = plans.last().map_or(0, Plan::deliveries_so_far);
            plans.push(submission.prepare(&catalog, earlier).await?);
            // One tenant's plan may be light enough for this thread, but a thousand in a row are not.
            tokio::task::yield_now().await;
        }
        let rows = plans.iter().map(Plan::rows).sum();
        let (permit, submissions) = (permit.clone(), submissions.clone());
        let write = move |tx: &mut Tx| {
            let confirmed = submissions.iter().zip(plans).map(|(it, plan)| it.confirm(tx, plan, replans_left));
            let plans: Option<Vec<_>> = confirmed.collect::<Result<_>>()?;
            plans.map(|plans| write(tx, &permit, &submissions, plans)).transpose()
        };
        if let Some((receipts, accepted)) = app.store.take_in(party, rows, Rollback::ToSavepoint, write).await? {
            app.metrics.events_accepted(accepted);
            return Ok(receipts);
        }
    }
    Err(Error::internal("the last plan was not written"))
}

async fn by_tenant(permit: &Permit<Publish>, events: Vec<NewTenantEvent>) -> Result<Vec<Arc<Submission>>> {
    let mut shares = IndexMap::<_, Vec<_>>::new();
    for (index, NewTenantEvent { tenant_id, event }) in events.into_iter().enumerate() {
        shares.entry(tenant_id).or_default().push((index, event));
    }
    let (catalog, mut submissions) = (permit.app.catalog().await?, Vec::new());
    for (tenant_id, events) in shares {
        let permit = TenantPermit::for_tenant(&permit.app, permit.caller.clone(), &tenant_id).await;
        let permit = permit.map_err(|error| error.at(format_args!("events[{}].tenantId", events[0].0)))?;
        submissions.push(Arc::new(Submission::new(permit, events, true, &catalog)?));
    }
    Ok(submissions)
}

/// Returns the receipts, and how many of them are for new events.
fn write(
    tx: &mut Tx,
    permit: &Permit<Publish>,
    submissions: &[Arc<Submission>],
    plans: Vec<Plan>,
) -> Result<(Vec<Receipt>, usize)> {
    let (master_key, key) = (permit.app.master_key(), permit.idempotency_key.as_ref());
    let key = key.map(|key| (key, permit.key_hash(key)));
    if let Some((key, hash)) = key
        && let Some(first) = key.recall(tx, master_key, hash, tx.now)?
    {
        return Ok((first, 0));
    }
    let mut written = Written::new();
    for (submission, plan) in submissions.iter().zip(plans) {
        submission.write_events(tx, plan, &mut written)?;
    }
    let (lifetime, accepted) = (written.lifetime(), written.accepted);
    let receipts = written.into_receipts();
    key.map(|(key, hash)| key.remember(tx, master_key, hash, None, lifetime, &receipts)).transpose()?;
    Ok((receipts, accepted))
}
