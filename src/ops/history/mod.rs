//! The ledger for callers who name an event by its id or its external id, and who page through it in both directions.

pub mod attempts;

use serde_json::value::RawValue;
use strum::VariantArray;

use super::{
    TenantPermit, named,
    permit::{Need, Publish, ReadEvents, ReadWebhooks},
};
use crate::{
    domain::{
        delivery::{Delivery, DeliveryQuery, State},
        endpoint::Endpoint,
        error::{Error, Result},
        event::{EventQuery, EventSummary, Receipt},
        ids::{DeliveryId, DeliveryKey, EventId, EventKey},
        page::{Haul, Paging, Position},
        time::Time,
    },
    store::{
        Db,
        ledger::{
            deliveries,
            delivery_lists::{self, Describer},
            events,
            search::event_lists,
            timeline,
        },
        settings::endpoints,
    },
};

/// A page ends early once its events' data has come to this.
const PAGE_BYTES: usize = 4 << 20;
/// How many events' deliveries one read counts.
const COUNT_KEYS: i64 = 200_000;

pub struct StoredEvent {
    pub summary: EventSummary,
    /// If it was asked for.
    pub data: Option<Box<RawValue>>,
}

pub(super) fn find<N: Need>(db: &Db, permit: &TenantPermit<N>, name: &str) -> Result<EventKey> {
    let by_id = name.parse().ok().map(|id| events::key_of(db, permit.tenant.key, id)).transpose()?.flatten();
    let key = by_id.map_or_else(|| events::with_external_id(db, permit.tenant.key, name), |key| Ok(Some(key)))?;
    key.ok_or_else(|| Error::not_found("event"))
}

fn load(db: &Db, key: EventKey, with_data: bool) -> Result<StoredEvent> {
    Ok(StoredEvent { summary: events::summary(db, key)?, data: with_data.then(|| events::data(db, key)).transpose()? })
}

/// Gives each row its event, for as long as there is room.
fn with_events<T>(
    db: &Db,
    Haul { rows, stopped_at }: Haul<T>,
    paging: Paging,
    with_data: bool,
    key_of: impl Fn(Position, &T) -> EventKey,
) -> Result<Haul<(T, StoredEvent)>> {
    let (mut haul, mut bytes) = (Haul { rows: Vec::new(), stopped_at }, 0);
    for (position, row) in rows {
        if bytes >= PAGE_BYTES {
            haul.stopped_at = haul.rows.last().map(|(last, _)| paging.toward.past(*last));
            break;
        }
        let event = load(db, key_of(position, &row), with_data)?;
        bytes += event.data.as_ref().map_or(0, |data| data.get().len());
        haul.rows.push((position, (row, event)));
    }
    Ok(haul)
}

pub async fn event(permit: &TenantPermit<ReadEvents>, name: String, with_data: bool) -> Result<StoredEvent> {
    permit.read(move |db, permit| load(db, find(db, permit, &name)?, with_data)).await
}

/// The event that a repeat was answered for. `None` for a caller who may not read events, since another may have
/// published it.
pub async fn repeated(
    permit: &TenantPermit<Publish>,
    receipt: &Receipt,
    with_data: bool,
) -> Result<Option<StoredEvent>> {
    if !permit.was_replayed() || !permit.caller.has(ReadEvents::RIGHT) {
        return Ok(None);
    }
    let id = receipt.id;
    permit.read(move |db, permit| load(db, events::find(db, permit.tenant.key, id)?, with_data)).await.map(Some)
}

/// The event that a delivery carries.
pub async fn carried(permit: &TenantPermit<ReadWebhooks>, id: DeliveryId) -> Result<StoredEvent> {
    permit.read(move |db, permit| load(db, deliveries::find(db, permit.tenant.key, id)?.key.event, true)).await
}

pub async fn events(
    permit: &TenantPermit<ReadEvents>,
    query: EventQuery,
    paging: Paging,
    with_data: bool,
) -> Result<Haul<StoredEvent>> {
    let list = permit.read(move |db, permit| {
        let found = event_lists::find(db, permit.tenant.key, &query, paging)?;
        Ok(with_events(db, found, paging, with_data, |(key, _), _| EventKey(key))?.map(|(_, event)| event))
    });
    list.await
}

pub async fn deliveries_to(
    permit: &TenantPermit<ReadWebhooks>,
    endpoint: String,
    query: DeliveryQuery,
    paging: Paging,
    with_data: bool,
) -> Result<Haul<(Delivery, StoredEvent)>> {
    let list = permit.read(move |db, permit| {
        let endpoint_id = Some(named::endpoints::find(db, permit, &endpoint)?.id.to_string());
        let query = DeliveryQuery { endpoint_id, ..query };
        let found = delivery_lists::find(db, permit.tenant.key, &query, paging, permit.app.clock.now())?;
        with_events(db, found, paging, with_data, |(key, _), _| EventKey(key))
    });
    list.await
}

/// Those to endpoints that have been deleted are left out.
pub async fn deliveries_of(
    permit: &TenantPermit<ReadWebhooks>,
    event: String,
    paging: Paging,
) -> Result<Haul<(Delivery, Endpoint)>> {
    let list = permit.read(move |db, permit| {
        let (now, known) = (permit.app.clock.now(), endpoints::keys_of_tenant(db, permit.tenant.key)?);
        let mut all = deliveries::of_event(db, find(db, permit, &event)?)?;
        all.retain(|row| known.contains(&(row.key.endpoint, false)));
        let (mut rows, mut describer) = (Vec::new(), Describer::new(db, now));
        for (position, row) in paging.select(all.into_iter().map(|row| ((row.key.endpoint.0, 0), row))) {
            let endpoint = endpoints::get(db, row.key.endpoint)?.ok_or_else(|| Error::not_found("endpoint"))?;
            rows.push((position, (describer.describe(&row)?, endpoint.view(now))));
        }
        Ok(Haul { rows, stopped_at: None })
    });
    list.await
}

/// An event's id, and its delivery to an endpoint if it has one.
pub async fn delivery(
    permit: &TenantPermit<ReadWebhooks>,
    event: String,
    endpoint: String,
) -> Result<(EventId, Option<Delivery>)> {
    let read = permit.read(move |db, permit| {
        let (event, endpoint) = (find(db, permit, &event)?, named::endpoints::find(db, permit, &endpoint)?.key);
        let row = deliveries::get(db, DeliveryKey { event, endpoint })?;
        let delivery = row.map(|row| Describer::new(db, permit.app.clock.now()).describe(&row)).transpose()?;
        Ok((events::summary(db, event)?.id, delivery))
    });
    read.await
}

/// How many of an endpoint's deliveries are in each state, of the events accepted in a span of time.
pub async fn count_deliveries(
    permit: &TenantPermit<ReadWebhooks>,
    endpoint: String,
    since: Option<Time>,
    until: Option<Time>,
) -> Result<Vec<(State, u64)>> {
    let plan = permit.read(move |db, permit| {
        let oldest = events::oldest(db, &(0..i64::MAX), 1)?.pop().map_or(i64::MAX, |key| key.0);
        Ok((named::endpoints::find(db, permit, &endpoint)?.key, oldest, timeline::ranges(db, since, until)?))
    });
    let (endpoint, oldest, ranges) = plan.await?;
    let mut counts = Vec::from_iter(State::VARIANTS.iter().map(|state| (*state, 0)));
    // In short reads: one long one would keep the WAL from being reused.
    for range in ranges {
        for start in (range.start.max(oldest)..range.end).step_by(COUNT_KEYS as usize) {
            let keys = start..range.end.min(start + COUNT_KEYS);
            let step = permit.read(move |db, _| {
                let add = |(state, count)| Ok((state, count + deliveries::count_in_state(db, endpoint, state, &keys)?));
                counts.into_iter().map(add).collect()
            });
            counts = step.await?;
        }
    }
    Ok(counts)
}
