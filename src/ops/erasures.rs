//! Erasing events, so that they are gone from the files and not only from queries.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;

use super::{TenantPermit, history, permit::ManageTenants};
use crate::{
    app::App,
    crypto::digest::tenant_hash,
    domain::{
        error::{Code, Error, Result},
        ids::AttemptId,
        input,
    },
    ledger::{
        erase,
        expunge::expunge,
        remove::{BATCH_ROWS, Why, remove},
    },
    signals::Effect,
    store::{
        Tx,
        database::compaction,
        ledger::{
            attempts,
            erasures::{self, Erasure, Tagged},
            events, timeline,
        },
    },
};

/// How long the reply waits for the files to be rid of what was erased.
const FILES_PATIENCE: Duration = Duration::from_secs(5);

/// Give one of the two.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ErasureInput {
    pub tag: Option<String>,
    pub event_id: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Erased {
    /// How many events.
    pub erased: usize,
}

/// What an erasure's first commit did. This, and not the reply, is what its idempotency key remembers.
#[derive(Serialize, Deserialize)]
struct Begun {
    erased: usize,
    /// The stored erasure that does the rest, if any was left.
    rest: Option<i64>,
}

pub async fn erase(permit: &TenantPermit<ManageTenants>, input: ErasureInput) -> Result<Erased> {
    match (&input.tag, &input.event_id) {
        (Some(tag), None) => input::length("tag", tag.trim(), 1..=128)?,
        (None, Some(_)) => {}
        _ => return Err(Error::invalid("tag", "or `eventId` is needed, and not both.")),
    }
    let first = move |tx: &mut Tx, permit: &TenantPermit<ManageTenants>| match &input.tag {
        Some(tag) => begin_by_tag(tx, permit, tag),
        None => erase_one(tx, permit, input.event_id.as_deref().unwrap_or_default()),
    };
    let Begun { mut erased, rest } = with_room(|| permit.change(first.clone())).await?;
    if let Some(key) = rest {
        erased = finish(permit, key).await?;
    }
    wait_for_the_files(&permit.app).await;
    Ok(Erased { erased })
}

/// Removes an event's data, and keeps its record. `event` is its id or its external id.
pub async fn expunge_data(permit: &TenantPermit<ManageTenants>, event: String) -> Result<()> {
    let change = move |tx: &mut Tx, permit: &TenantPermit<ManageTenants>| {
        let key = history::find(tx, permit, &event)?;
        expunge(tx, key)?;
        compaction::request(tx)?;
        permit.audit(tx, "event.expunge", &events::summary(tx, key)?.id.to_string())
    };
    with_room(|| permit.change(change.clone())).await?;
    wait_for_the_files(&permit.app).await;
    Ok(())
}

/// The same for what a receiver answered.
pub async fn expunge_response(permit: &TenantPermit<ManageTenants>, event: String, id: AttemptId) -> Result<()> {
    let change = move |tx: &mut Tx, permit: &TenantPermit<ManageTenants>| {
        let (key, _) = history::attempts::find_attempt(tx, permit, &event, id)?;
        attempts::expunge_response(tx, key.delivery, key.number)?;
        compaction::request(tx)?;
        permit.audit(tx, "attempt.expunge", &id.to_string())
    };
    with_room(|| permit.change(change.clone())).await?;
    wait_for_the_files(&permit.app).await;
    Ok(())
}

/// If this wait runs out, fails or is cut short, the writer and `upkeep` see to the files all the same.
async fn wait_for_the_files(app: &App) {
    drop(app.store.empty_wal().await);
    app.stopping.run_until_cancelled(timeout(FILES_PATIENCE, gone_from_the_files(app))).await;
}

fn erase_one(tx: &mut Tx, permit: &TenantPermit<ManageTenants>, id: &str) -> Result<Begun> {
    let key = id.parse().ok().map(|id| events::key_of(tx, permit.tenant.key, id)).transpose()?.flatten();
    remove(tx, &[key.ok_or_else(|| Error::not_found("event").at("eventId"))?], Why::Erased)?;
    compaction::request(tx)?;
    permit.audit(tx, "event.erase", id)?;
    Ok(Begun { erased: 1, rest: None })
}

/// Once this has committed, the erasure is in the audit trail and will finish, whatever becomes of the request.
fn begin_by_tag(tx: &mut Tx, permit: &TenantPermit<ManageTenants>, tag: &str) -> Result<Begun> {
    let tenant = permit.tenant.key;
    let tagged = Tagged { tag_hash: tenant_hash(tenant, tag.trim()), end_key: timeline::last_key(tx)?.0 + 1 };
    let Erasure { left, erased } = erase::batch(tx, tagged, 0)?;
    permit.audit(tx, "event.erase", &erase::audit_target(erased))?;
    let Some(left) = left else { return Ok(Begun { erased, rest: None }) };
    tx.after_commit(Effect::ChoresDue);
    Ok(Begun { erased, rest: Some(erasures::insert(tx, tenant, left, erased)?) })
}

/// Works on a stored erasure, as `upkeep` does too, until it has finished. Returns how many it erased in all.
async fn finish(permit: &TenantPermit<ManageTenants>, key: i64) -> Result<usize> {
    let batch = || permit.app.store.write_for(permit.party(), BATCH_ROWS, move |tx| erase::carry_on(tx, key));
    loop {
        let erasure = with_room(batch).await?.ok_or_else(|| Error::not_found("tenant"))?;
        if erasure.left.is_none() {
            return Ok(erasure.erased);
        }
    }
}

/// Ends when `upkeep` has rewritten the database, if it is going to, and the WAL is empty.
async fn gone_from_the_files(app: &App) -> Result<()> {
    if let Some(wanted) = app.store.read(compaction::owed).await? {
        let is_coming = |owed: compaction::Owed| owed.done < wanted.erasures && owed.is_within_reach(&app.store.folder);
        while app.store.read(compaction::owed).await?.is_some_and(is_coming) {
            sleep(Duration::from_millis(10)).await;
        }
    }
    app.store.empty_wal().await?.await;
    Ok(())
}

/// Erasing takes room before it gives any back. A commit that finds none makes the store give up its reserve, so a
/// second try gets through.
async fn with_room<T, F: Future<Output = Result<T>>>(commit: impl Fn() -> F) -> Result<T> {
    match commit().await {
        Err(error) if error.code == Code::StorageFailing => commit().await,
        result => result,
    }
}
