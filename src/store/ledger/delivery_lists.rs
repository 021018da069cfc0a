//! Finding deliveries for the ledger's lists, and describing them.
//!
//! Deliveries have one index for this, by endpoint and state, because each further one would slow every
//! delivery down. A tenant's list merges its streams, at a cost that grows with endpoints but not with rows.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use indexmap::IndexSet;
use rusqlite::params;
use strum::VariantArray;

use super::{
    attempts,
    deliveries::{self, DeliveryRow},
    events, timeline,
    walk::{
        Selection, Walk,
        seek::{Heads, Stretch},
    },
};
use crate::{
    domain::{
        attempt::Cause,
        delivery::{Delivery, DeliveryQuery, State, Status, WaitingOn},
        endpoint::EndpointRecord,
        error::{Error, Result},
        event_type::Filter,
        ids::{DeliveryId, DeliveryKey, EndpointKey, EventKey, TenantKey},
        page::{BoundedCount, Haul, Page, Paging, Total, Toward},
        time::Time,
    },
    store::{Db, database::db::first, settings::endpoints},
};

pub fn list(db: &Db, tenant: TenantKey, query: &DeliveryQuery, paging: Paging, now: Time) -> Result<Page<Delivery>> {
    find(db, tenant, query, paging, now).map(|haul| paging.listing(haul).into())
}

pub fn find(db: &Db, tenant: TenantKey, query: &DeliveryQuery, paging: Paging, now: Time) -> Result<Haul<Delivery>> {
    let types = Filter::criterion("eventType", query.event_type.as_deref())?;
    let markers = query.markers();
    let selection = Selection { types, exact_types: &query.event_types, markers: &markers, only_routed: true };
    let walk = Walk::new(db, tenant, selection)?;
    let streams = streams(db, tenant, query)?;
    let mut search = Search { db, heads: Heads::new(streams.len()), streams, walk, paging, found: BTreeSet::new() };
    let stretches =
        if search.streams.is_empty() { Vec::new() } else { Stretch::of_page(db, query.since, query.until, paging)? };
    for stretch in stretches {
        if let Some(id) = &query.event_id {
            let key = id.parse().map_or(Ok(None), |id| events::key_of(db, tenant, id))?;
            if let Some(EventKey(key)) = key.filter(|key| stretch.keys.contains(&key.0)) {
                search.follow_events(Stretch { keys: key..key + 1, ..stretch })?;
            }
        } else if query.asks_of_events() || types != Filter::Everything {
            search.follow_events(stretch)?;
        } else {
            search.merge_streams(stretch)?;
        }
    }

    let mut describer = Describer::new(db, now);
    let mut rows = Vec::new();
    for key in search.found {
        let row = deliveries::get(db, key)?.ok_or_else(|| Error::internal("an index names a missing delivery"))?;
        rows.push(((key.event.0, key.endpoint.0), describer.describe(&row)?));
    }
    if paging.toward == Toward::Older {
        rows.reverse();
    }
    Ok(Haul { rows, stopped_at: search.walk.stopped_at })
}

/// `None` unless the deliveries' own index, or the endpoints' counters, have the answer.
pub fn total(db: &Db, tenant: TenantKey, query: &DeliveryQuery) -> Result<Option<Total>> {
    if query.event_id.is_some() || query.event_type.is_some() || query.asks_of_events() {
        return Ok(None);
    }
    let streams = streams(db, tenant, query)?;
    let is_backlog = query.waiting && query.status.is_none();
    if query.since.is_none() && query.until.is_none() && (is_backlog || query.status == Some(Status::DeadLettered)) {
        let endpoints: BTreeSet<_> = streams.iter().map(|(endpoint, _)| endpoint).collect();
        let sql = "SELECT iif(?, backlog, dead_lettered) FROM endpoint_health WHERE endpoint_key = ?";
        let counters = endpoints.into_iter().map(|endpoint| db.one(sql, params![is_backlog, endpoint], first::<u64>));
        return Ok(Some(Total::Exactly(counters.sum::<Result<_>>()?)));
    }
    let sql = "SELECT count(*) FROM
        (SELECT 1 FROM deliveries WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ? LIMIT ?)";
    let mut count = BoundedCount::default();
    for keys in timeline::ranges(db, query.since, query.until)? {
        for (endpoint, state) in &streams {
            count.add(|most| db.one(sql, params![endpoint, state, keys.start, keys.end, most], first))?;
        }
    }
    Ok(Some(count.total()))
}

/// An endpoint's deliveries in one state, which the index has in the order of their events.
type Stream = (EndpointKey, State);

/// Those that the query's endpoint and status allow, newest endpoint first.
fn streams(db: &Db, tenant: TenantKey, query: &DeliveryQuery) -> Result<IndexSet<Stream>> {
    let mut streams = IndexSet::new();
    let only_endpoint = match query.endpoint_id.as_deref().map(str::parse) {
        Some(Ok(id)) => Some(endpoints::key_of(db, tenant, id)?),
        Some(Err(_)) => Some(None),
        None => None,
    };
    for (endpoint, deleted) in endpoints::keys_of_tenant(db, tenant)? {
        if only_endpoint.is_none_or(|only| only == Some(endpoint)) {
            let states = State::VARIANTS.iter().filter(|state| query.admits(state.status(deleted)));
            streams.extend(states.map(|state| (endpoint, *state)));
        }
    }
    Ok(streams)
}

fn read_stream(db: &Db, (endpoint, state): Stream, stretch: &Stretch, limit: usize) -> Result<Vec<EventKey>> {
    let sql = stretch.toward.pick(
        "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ?
         ORDER BY event_key DESC LIMIT ?",
        "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ?
         ORDER BY event_key LIMIT ?",
    );
    db.all(sql, params![endpoint, state, stretch.keys.start, stretch.keys.end, limit], first)
}

struct Search<'a> {
    db: &'a Db<'a>,
    streams: IndexSet<Stream>,
    heads: Heads,
    walk: Walk<'a>,
    paging: Paging,
    /// The nearest to the cursor so far.
    found: BTreeSet<DeliveryKey>,
}

impl Search<'_> {
    fn offer(&mut self, key: DeliveryKey) {
        let is_in_reach = (self.paging.from..self.paging.before).contains(&(key.event.0, key.endpoint.0));
        if is_in_reach && self.found.insert(key) && self.found.len() > self.paging.fetch() {
            match self.paging.toward {
                Toward::Older => self.found.pop_first(),
                Toward::Newer => self.found.pop_last(),
            };
        }
    }

    /// Once the page is full, nothing beyond this can get in.
    fn furthest(&self) -> Option<EventKey> {
        let furthest = self.paging.toward.pick(self.found.first(), self.found.last());
        furthest.filter(|_| self.found.len() == self.paging.fetch()).map(|key| key.event)
    }

    fn merge_streams(&mut self, mut stretch: Stretch) -> Result<()> {
        for index in 0..self.streams.len() {
            if let Some(furthest) = self.furthest() {
                stretch.end_at(furthest);
            }
            let stream = self.streams[index];
            // One more than wanted, since the first may be on the cursor's own event.
            for event in read_stream(self.db, stream, &stretch, self.paging.fetch() + 1)? {
                self.offer(DeliveryKey { event, endpoint: stream.0 });
            }
        }
        Ok(())
    }

    /// Walks the events of the query's type and tag. After one that is in no stream, it leaps to the next that is.
    fn follow_events(&mut self, mut stretch: Stretch) -> Result<()> {
        while self.furthest().is_none()
            && let Some(event) = self.walk.next(&mut stretch)?
        {
            let mut rows = deliveries::of_event(self.db, event)?;
            let rows_read = 1 + rows.len();
            rows.retain(|row| self.streams.contains(&(row.key.endpoint, row.state)));
            if rows.is_empty() && !stretch.keys.is_empty() {
                let read = |index, onward: &Stretch| Ok(read_stream(self.db, self.streams[index], onward, 1)?.pop());
                let (Some(next), passed) = self.heads.first_in(&stretch, read)? else { break };
                stretch.skip_to(next);
                self.walk.spend(&stretch, rows_read + passed, 0);
            }
            rows.iter().for_each(|row| self.offer(row.key));
        }
        Ok(())
    }
}

/// Turns rows into what people see, reading each endpoint once.
pub struct Describer<'a> {
    db: &'a Db<'a>,
    now: Time,
    endpoints: HashMap<EndpointKey, EndpointRecord>,
}

impl<'a> Describer<'a> {
    pub fn new(db: &'a Db<'a>, now: Time) -> Self {
        Self { db, now, endpoints: HashMap::new() }
    }

    pub fn describe(&mut self, row: &DeliveryRow) -> Result<Delivery> {
        let db = self.db;
        let endpoint = match self.endpoints.entry(row.key.endpoint) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                place.insert(endpoints::get(db, row.key.endpoint)?.ok_or_else(|| Error::not_found("endpoint"))?)
            }
        };
        let event = events::summary(db, row.key.event)?;
        let last = attempts::brief(db, row.key, row.progress.attempt_count)?;
        let status = row.state.status(endpoint.deleted);
        let created_at = row.created_at.unwrap_or(event.accepted_at);
        let waits = matches!(status, Status::Pending | Status::Retrying);
        // A clock that was ahead may have left later times than these, until the lane corrects them.
        let policy = endpoint.policy();
        let retry_at = match last.as_ref().is_some_and(|last| last.at > self.now) {
            true => row.retry_at.min(Some(self.now + policy.longest_delay())),
            false => row.retry_at,
        };
        let held_until =
            endpoint.health.held_until.min(Some(self.now + policy.longest_hold())).filter(|end| *end > self.now);
        let is_paced = held_until.is_some() || endpoint.health.is_slowed || endpoint.rate_limit().is_some();
        let waiting_on = match row.state {
            _ if !waits => None,
            _ if !event.livemode && super::queue::is_forced_test(db, row.key)? => None,
            _ if endpoint.is_paused() => Some(WaitingOn::Paused),
            State::Blocked => Some(WaitingOn::Order),
            _ if retry_at > Some(self.now) && retry_at >= held_until => Some(WaitingOn::Backoff),
            _ => is_paced.then_some(WaitingOn::RateLimit),
        };
        let is_scheduled = waits && !matches!(waiting_on, Some(WaitingOn::Paused | WaitingOn::Order));
        let never_sent = last.is_none() && row.state == State::DeadLettered;
        // A schedule that has been shortened still lets a waiting delivery have its next attempt.
        let fewest_attempts = row.progress.attempt_count + u32::from(waits);
        Ok(Delivery {
            id: DeliveryId { event: event.id, suffix: row.id_suffix },
            endpoint_id: endpoint.id,
            event_id: event.id,
            event_type: event.event_type,
            livemode: event.livemode,
            status,
            attempt_count: row.progress.attempt_count,
            max_attempts: (row.progress.uncounted() + policy.attempts()).max(fewest_attempts),
            response_status_code: last.as_ref().and_then(|last| last.status_code),
            cause: if never_sent { Some(Cause::Transform) } else { last.as_ref().and_then(|last| last.cause) },
            duration_ms: last.as_ref().map(|last| last.duration_ms),
            created_at,
            last_attempt_at: last.as_ref().map(|last| last.at),
            next_attempt_at: retry_at.or(row.redriven_at).or(Some(created_at)).max(held_until).filter(|_| is_scheduled),
            waiting_on,
            successes: if row.progress.cycle > 0 { attempts::successes(db, row.key)? } else { Vec::new() },
            request_url: last.map_or_else(|| endpoint.settings.url.clone(), |last| last.url),
        })
    }
}
