//! Erasing events, so that they are gone from the files and not only from queries.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;

use super::{TenantPermit, permit::ManageTenants};
use crate::{
    domain::{
        error::{Code, Error, Result},
        ids::TenantKey,
        input,
    },
    ledger::remove::{BATCH_ROWS, Why, remove},
    store::{
        Tx,
        database::scrub,
        ledger::{events, timeline},
    },
};

const SCRUB_PATIENCE: Duration = Duration::from_secs(5);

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

pub async fn erase(permit: &TenantPermit<ManageTenants>, input: ErasureInput) -> Result<Erased> {
    match (&input.tag, &input.event_id) {
        (Some(tag), None) => input::length("tag", tag.trim(), 1..=128)?,
        (None, Some(_)) => {}
        _ => return Err(Error::invalid("tag", "or `eventId` is needed, and not both.")),
    }
    if let Some(first) = permit.recall().await? {
        return Ok(first);
    }
    // Events that are published while it runs are not its business, or it might never end.
    let end = permit.read(|db, _| timeline::last_key(db)).await?.0 + 1;
    let (tenant, mut erased) = (permit.tenant.key, 0);
    // All but the last batch commit by themselves. The last commits with the reply and the audit entry.
    let batch = || {
        let input = input.clone();
        permit.app.store.write(move |tx| erase_batch(tx, tenant, &input, end, 1))
    };
    while let Some(count) = with_room(batch).await? {
        erased += count;
    }
    let last = move |tx: &mut Tx, permit: &TenantPermit<ManageTenants>| {
        let erased = erased + erase_batch(tx, tenant, &input, end, 0)?.unwrap_or(0);
        if input.event_id.is_some() && erased == 0 {
            return Err(Error::not_found("event").at("eventId"));
        }
        if erased > 0 {
            scrub::request(tx)?;
        }
        // The tag may be personal data itself, so the trail keeps only the count.
        permit.audit(tx, "event.erase", &input.event_id.unwrap_or_else(|| format!("{erased} by tag")))?;
        Ok(Erased { erased })
    };
    let erased = with_room(|| permit.change(last.clone())).await?;
    permit.app.store.empty_wal().await?;
    // A small database is scrubbed by then. If this wait runs out, fails or is cut short, the scrub ends all the same.
    permit.app.stopping.run_until_cancelled(timeout(SCRUB_PATIENCE, scrubbed(permit))).await;
    Ok(erased)
}

/// Ends when `upkeep` has scrubbed the file of all that has been erased so far.
async fn scrubbed(permit: &TenantPermit<ManageTenants>) -> Result<()> {
    let progress = || permit.app.store.read(scrub::progress);
    let wanted = progress().await?.wanted;
    while progress().await?.done < wanted {
        sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}

/// Erasing takes room before it gives any back. A commit that finds none makes the store give up its reserve, so a
/// second try gets through, and the erasure is not left half done.
async fn with_room<T, F: Future<Output = Result<T>>>(commit: impl Fn() -> F) -> Result<T> {
    match commit().await {
        Err(error) if error.code == Code::StorageFailing => commit().await,
        result => result,
    }
}

/// Erases a batch, but not the last `spare` events. `None` if there was nothing to erase.
fn erase_batch(tx: &mut Tx, tenant: TenantKey, input: &ErasureInput, end: i64, spare: usize) -> Result<Option<usize>> {
    let keys = match (&input.tag, input.event_id.as_deref().map(str::parse)) {
        (Some(tag), _) => events::with_tag(tx, tenant, tag, &(0..end), BATCH_ROWS)?,
        (_, Some(Ok(id))) => Vec::from_iter(events::key_of(tx, tenant, id)?),
        _ => Vec::new(),
    };
    let count = remove(tx, &keys[..keys.len().saturating_sub(spare)], Why::Erased)?;
    Ok((count > 0).then_some(count))
}
