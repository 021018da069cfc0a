//! The polling feed. One writer commits events in key order, so a cursor that follows keys skips nothing.

use std::pin::pin;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::{
    TenantPermit,
    permit::ReadEvents,
    polling::{NOW, Wait, expired, mark, without_mark},
};
use crate::{
    domain::{
        error::{Error, Result},
        event_type::{self, Filter},
        ids::EventKey,
        input,
        page::{Cursor, List, Position, page_size},
        shaping::envelope::{Envelope, SnapshotEnvelope},
        tenant::TenantRef,
    },
    store::{
        Db,
        ledger::{events, timeline},
        settings::tenants,
    },
};

/// How many events one read looks at, and after how many bytes a reply ends early.
const SCAN_ROWS: usize = 2000;
const REPLY_BYTES: usize = 4 << 20;

/// After this many full reads without a match, the reply is empty and its cursor has moved on. A client that gave
/// up waiting for a walk through the whole ledger would never get any further.
const FRUITLESS_SCANS: usize = 10;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FeedQuery {
    /// The last reply's `cursor`, or `now`. Without it, the feed starts at the oldest retained event.
    pub after: Option<String>,
    /// Filters, separated by commas: `booking.*,invoice.issued`.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    pub types: Vec<String>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// How long to wait for an event, if there is none yet.
    #[param(maximum = 30, default = 0)]
    pub wait_seconds: Option<u64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Feed {
    /// Live events as `snapshot` envelopes, in accepted order.
    #[schema(value_type = Vec<SnapshotEnvelope>)]
    pub items: Vec<Box<RawValue>>,
    /// Pass it as `after`.
    pub cursor: String,
}

/// `hold` is begun only if there is nothing to tell yet. When it ends, so does the wait.
pub async fn poll(permit: &TenantPermit<ReadEvents>, query: FeedQuery, hold: impl Future<Output = ()>) -> Result<Feed> {
    let limit = page_size(query.limit)?;
    let wait = Wait::new(query.wait_seconds)?;
    let filters: Vec<_> = query.types.iter().flat_map(|list| input::comma_separated(list)).map(str::to_owned).collect();
    input::count("types", filters.len(), 0..=100, "filters")?;
    filters.iter().try_for_each(|filter| Filter::parse(filter).map(drop)).map_err(|error| error.at("types"))?;
    let mut after = match query.after.as_deref().map(str::trim) {
        None => None,
        Some(NOW) => Some(permit.read(|db, permit| end(db, &permit.tenant)).await?),
        Some(text) => Some(read_cursor(&permit.tenant, text).map_err(|error| error.at("after"))?),
    };

    let (mut fruitless, mut hold) = (0, pin!(hold));
    loop {
        // Listen before looking, so that an event which comes in between is not slept through.
        let next_event = permit.app.signals.next_event(permit.tenant.key);
        let filters = filters.clone();
        let scan = permit.read(move |db, permit| scan(db, &permit.tenant, after, &filters, limit)).await?;
        after = Some(scan.position);
        fruitless += usize::from(!scan.reached_end);
        let is_over = !scan.items.is_empty()
            || fruitless == FRUITLESS_SCANS
            || scan.reached_end && !wait.brings(next_event, &mut hold).await;
        if is_over {
            return Ok(Feed { items: scan.items, cursor: write_cursor(&permit.tenant, scan.position) });
        }
    }
}

fn write_cursor(tenant: &TenantRef, position: Position) -> String {
    format!("{}{}", mark(tenant), Cursor(List::Feed, position))
}

fn read_cursor(tenant: &TenantRef, text: &str) -> Result<Position> {
    Cursor::parse(List::Feed, without_mark(tenant, text)?).map(|cursor| cursor.1)
}

fn end(db: &Db, tenant: &TenantRef) -> Result<Position> {
    let newest = timeline::newest(db, tenant.key)?.map(|(key, accepted_at)| (key.0, accepted_at.millis()));
    Ok(newest.unwrap_or_default().max((tenants::pruned_through(db, tenant.key)?.0, 0)))
}

struct Scan {
    items: Vec<Box<RawValue>>,
    /// The last event looked at, and when it was accepted: that tells it from another event which has its key
    /// after a restore.
    position: Position,
    reached_end: bool,
}

fn scan(db: &Db, tenant: &TenantRef, after: Option<Position>, filters: &[String], limit: usize) -> Result<Scan> {
    let pruned_through = tenants::pruned_through(db, tenant.key)?.0;
    after.map_or(Ok(()), |position| check(db, position, pruned_through))?;
    let keys = events::in_order(db, tenant.key, &(after.map_or(0, |(key, _)| key + 1)..i64::MAX), SCAN_ROWS)?;
    let mut scan = Scan { items: Vec::new(), position: after.unwrap_or_default(), reached_end: keys.len() < SCAN_ROWS };
    let mut bytes = 0;
    for key in keys {
        if scan.items.len() == limit || bytes >= REPLY_BYTES {
            return Ok(scan);
        }
        let summary = events::summary(db, key)?;
        scan.position = (key.0, summary.accepted_at.millis());
        if summary.livemode
            && !summary.expunged
            && (filters.is_empty() || event_type::selects(filters, &summary.event_type))
        {
            let event = events::get(db, key)?;
            let envelope = Envelope::Snapshot.wrap(&event, &tenant.id, event.api_version, &event.data);
            bytes += envelope.len();
            scan.items.push(RawValue::from_string(envelope).map_err(Error::internal)?);
        }
    }
    if scan.reached_end {
        scan.position = scan.position.max((pruned_through, 0));
    }
    Ok(scan)
}

fn check(db: &Db, (key, accepted_at): Position, pruned_through: i64) -> Result<()> {
    if key < pruned_through {
        return expired("points at events that retention has removed.");
    }
    let is_another_event = events::accepted_at(db, EventKey(key))?.is_some_and(|time| time.millis() != accepted_at);
    if is_another_event || key > timeline::last_key(db)?.0 {
        return expired("is ahead of the data, as happens after a restore.");
    }
    Ok(())
}
