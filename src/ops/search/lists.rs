//! The ledger's lists as a person reads them: in both directions, with a total, and with what each row is asked about.

use std::collections::HashMap;

use crate::{
    domain::{
        delivery::{Delivery, DeliveryQuery, Status},
        error::{Code, Error, Result},
        event::{EventQuery, EventSummary},
        ids::{EventId, EventKey, TenantKey},
        json::needle::{Excerpt, Needle},
        page::{Haul, List, Listing, Paging, Position},
        time::Time,
    },
    ops::{
        TenantPermit,
        permit::{Inspect, Need, ReadEvents, ReadWebhooks},
    },
    store::{
        Db,
        ledger::{
            delivery_lists, events,
            search::{self, event_lists},
        },
        settings::endpoints,
    },
};

/// How many reads one search by content may take. A program follows cursors by itself, but a person would have to
/// click for each. Every read waits for its turn, so others get theirs in between.
const CONTENT_READS: usize = 10;

pub struct ListedEvent {
    pub tenant_id: String,
    pub event: EventSummary,
    /// Of each of its deliveries, now.
    pub statuses: Vec<Status>,
    /// What a search by content found in it.
    pub excerpt: Option<Excerpt>,
}

pub struct EventListing {
    pub listing: Listing<ListedEvent>,
    /// How far a search got that was cut short.
    pub reached: Option<Time>,
}

pub async fn events(permit: &TenantPermit<ReadEvents>, query: EventQuery) -> Result<EventListing> {
    let paging = Paging::either_way(List::Events, query.limit, query.cursor.as_deref())?;
    let (reads, asked) = (if query.contains.is_some() { CONTENT_READS } else { 1 }, query.clone());
    let haul = persist(permit, paging, reads, move |db, permit, paging| {
        let Haul { rows, stopped_at } = event_lists::find(db, permit.tenant.key, &asked, paging)?;
        let rows = rows.into_iter().map(|(position, (event, excerpt))| {
            let statuses = event_lists::statuses(db, EventKey(position.0))?;
            Ok((position, ListedEvent { tenant_id: permit.tenant.id.to_string(), event, statuses, excerpt }))
        });
        Ok(Haul { rows: rows.collect::<Result<_>>()?, stopped_at })
    });
    let haul = haul.await?;
    let finish = permit.read(move |db, permit| {
        let stopped_at = haul.stopped_at;
        let mut listing = paging.listing(haul);
        if listing.total.is_none() {
            listing.total = event_lists::total(db, permit.tenant.key, &query)?;
        }
        Ok(EventListing {
            reached: reached(db, permit.tenant.key, stopped_at.filter(|_| listing.is_cut_short))?,
            listing,
        })
    });
    finish.await
}

/// The time of the tenant's event at which a search stopped.
fn reached(db: &Db, tenant: TenantKey, stopped_at: Option<Position>) -> Result<Option<Time>> {
    let Some((key, _)) = stopped_at else { return Ok(None) };
    events::in_order(db, tenant, &(key..i64::MAX), 1)?.pop().map_or(Ok(None), |event| events::accepted_at(db, event))
}

/// The events of every tenant but the permit's whose data contains `text`.
pub async fn events_elsewhere(
    permit: &TenantPermit<Inspect>,
    text: &str,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Listing<ListedEvent>> {
    let (needle, paging) = (Needle::new(text)?, Paging::new(List::Events, Some(limit), cursor)?);
    let haul = persist(permit, paging, CONTENT_READS, move |db, permit, paging| {
        let Haul { rows, stopped_at } = search::content(db, &needle, permit.tenant.key, paging)?;
        let rows = rows.into_iter().map(|(position, (tenant_id, excerpt))| {
            let key = EventKey(position.0);
            let (event, statuses) = (events::summary(db, key)?, event_lists::statuses(db, key)?);
            Ok((position, ListedEvent { tenant_id, event, statuses, excerpt: Some(excerpt) }))
        });
        Ok(Haul { rows: rows.collect::<Result<_>>()?, stopped_at })
    });
    Ok(paging.listing(haul.await?))
}

/// Takes a search up again where it stopped, until its page is full or it has had so many `reads`.
async fn persist<N: Need, T: Send + 'static>(
    permit: &TenantPermit<N>,
    mut paging: Paging,
    reads: usize,
    find: impl Fn(&Db, &TenantPermit<N>, Paging) -> Result<Haul<T>> + Clone + Send + 'static,
) -> Result<Haul<T>> {
    let mut haul = Haul { rows: Vec::new(), stopped_at: None };
    for _ in 0..reads {
        let find = find.clone();
        let Haul { rows, stopped_at } = permit.read(move |db, permit| find(db, permit, paging)).await?;
        haul.rows.extend(rows);
        haul.stopped_at = stopped_at;
        match stopped_at {
            Some(position) if haul.rows.len() < paging.fetch() => paging = paging.resumed(position),
            _ => break,
        }
    }
    Ok(haul)
}

pub async fn count_tagged(permit: &TenantPermit<ReadEvents>, tag: String) -> Result<u64> {
    permit.read(move |db, permit| event_lists::count_tagged(db, permit.tenant.key, &tag)).await
}

pub struct DeliveryListing {
    pub listing: Listing<Delivery>,
    pub tags: HashMap<EventId, Vec<String>>,
    /// How far a search got that was cut short.
    pub reached: Option<Time>,
}

/// Unlike the API's list, this refuses an id that names nothing: an empty list would read as "nothing was sent".
pub async fn deliveries(permit: &TenantPermit<ReadWebhooks>, query: DeliveryQuery) -> Result<DeliveryListing> {
    let paging = Paging::either_way(List::Deliveries, query.limit, query.cursor.as_deref())?;
    let list = permit.read(move |db, permit| {
        let tenant = permit.tenant.key;
        check_id("endpointId", query.endpoint_id.as_deref(), ENDPOINT, |id| endpoints::key_of(db, tenant, id))?;
        check_id("eventId", query.event_id.as_deref(), EVENT, |id| events::key_of(db, tenant, id))?;
        let haul = delivery_lists::find(db, tenant, &query, paging, permit.app.clock.now())?;
        let tags = haul.rows.iter().map(|((key, _), it)| Ok((it.event_id, events::summary(db, EventKey(*key))?.tags)));
        let (tags, stopped_at) = (tags.collect::<Result<_>>()?, haul.stopped_at);
        let mut listing = paging.listing(haul);
        if listing.total.is_none() {
            listing.total = delivery_lists::total(db, tenant, &query)?;
        }
        Ok(DeliveryListing {
            reached: reached(db, tenant, stopped_at.filter(|_| listing.is_cut_short))?,
            listing,
            tags,
        })
    });
    list.await
}

/// What to say of an id that is malformed, and of one that is unknown.
type Reasons = (&'static str, &'static str);

const ENDPOINT: Reasons = (
    "is not an endpoint’s id, which is wh_ and 32 more characters. Choose the endpoint from the list.",
    "is not the id of any endpoint here. Choose the endpoint from the list.",
);
const EVENT: Reasons = (
    "is not an event’s id, which is evt_ and 32 more characters. Copy it again.",
    "is not the id of any event here. It may be mistyped, or the event may have expired or been erased.",
);

fn check_id<Id: std::str::FromStr, Key>(
    field: &str,
    text: Option<&str>,
    (malformed, unknown): Reasons,
    look_up: impl FnOnce(Id) -> Result<Option<Key>>,
) -> Result<()> {
    let Some(text) = text else { return Ok(()) };
    let id = text.parse().map_err(|_| Error::invalid(field, malformed))?;
    look_up(id)?.map(drop).ok_or_else(|| Error::new(Code::NotFound, unknown).at(field))
}
