//! Finding deliveries for the ledger's lists, and describing them.
//!
//! Deliveries have one index for this, by endpoint and state, because each further one would slow every
//! delivery down. A tenant's list merges its streams, at a cost that grows with endpoints but not with rows.

use std::collections::{BTreeSet, BinaryHeap, HashMap, hash_map::Entry};

use indexmap::IndexSet;
use rusqlite::params;
use strum::VariantArray;

use super::{
    attempts,
    deliveries::{self, DeliveryRow},
    events,
    timeline::{self, KeyRange},
    walk::{Selection, Walk},
};
use crate::{
    domain::{
        attempt::Cause,
        delivery::{Delivery, DeliveryQuery, State, Status, WaitingOn},
        endpoint::EndpointRecord,
        error::{Error, Result},
        ids::{DeliveryId, DeliveryKey, EndpointKey, EventKey, TenantKey},
        page::{Page, Paging},
        time::Time,
    },
    store::{Db, database::db::first, settings::endpoints},
};

/// Stands for the head of a stream until that is read. It is newer than any event.
const UNREAD: i64 = i64::MAX;

pub fn list(db: &Db, tenant: TenantKey, query: &DeliveryQuery, paging: Paging, now: Time) -> Result<Page<Delivery>> {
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

    let before = DeliveryKey { event: EventKey(paging.before.0), endpoint: EndpointKey(paging.before.1) };
    let selection = Selection { event_type: query.event_type.as_deref(), tag: query.tag.as_deref(), only_routed: true };
    let walk = Walk::new(db, tenant, selection);
    let mut search =
        Search { db, tenant, query, streams, walk, before, wanted: paging.fetch(), found: BTreeSet::new() };
    // The cursor's own event may have more deliveries, unless it is where a walk stopped.
    let end = before.event.0.saturating_add(i64::from(before.endpoint.0 > 0));
    for range in timeline::ranges(db, query.since, query.until)?.into_iter().rev() {
        search.look_in(range.start..range.end.min(end))?;
    }

    let mut describer = Describer::new(db, now);
    let mut rows = Vec::new();
    for key in search.found.into_iter().rev() {
        let row = deliveries::get(db, key)?.ok_or_else(|| Error::internal("an index names a missing delivery"))?;
        rows.push(((key.event.0, key.endpoint.0), describer.describe(&row)?));
    }
    Ok(paging.page_to(rows, search.walk.stopped_at))
}

struct Search<'a> {
    db: &'a Db<'a>,
    tenant: TenantKey,
    query: &'a DeliveryQuery,
    /// The pairs that the query's endpoint and status allow, newest endpoint first.
    streams: IndexSet<(EndpointKey, State)>,
    walk: Walk<'a>,
    before: DeliveryKey,
    wanted: usize,
    /// The newest so far.
    found: BTreeSet<DeliveryKey>,
}

impl Search<'_> {
    fn look_in(&mut self, events: KeyRange) -> Result<()> {
        let DeliveryQuery { event_id, event_type, tag, .. } = self.query;
        if self.streams.is_empty() {
            Ok(())
        } else if let Some(id) = event_id {
            let key = id.parse().map_or(Ok(None), |id| events::key_of(self.db, self.tenant, id))?;
            key.filter(|key| events.contains(&key.0)).map_or(Ok(()), |key| self.follow_events(key.0..key.0 + 1))
        } else if tag.is_some() || event_type.is_some() {
            self.follow_events(events)
        } else {
            self.merge_streams(&events)
        }
    }

    fn offer(&mut self, key: DeliveryKey) {
        if key < self.before && self.found.insert(key) && self.found.len() > self.wanted {
            self.found.pop_first();
        }
    }

    /// Once the page is full, nothing older than this can get in.
    fn floor(&self) -> Option<EventKey> {
        self.found.first().filter(|_| self.found.len() == self.wanted).map(|oldest| oldest.event)
    }

    /// Newest first.
    fn read_stream(&self, stream: usize, events: &KeyRange, limit: usize) -> Result<Vec<EventKey>> {
        let (endpoint, state) = self.streams[stream];
        self.db.all(
            "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ?
             ORDER BY event_key DESC LIMIT ?",
            params![endpoint, state, events.start, events.end, limit],
            first,
        )
    }

    fn merge_streams(&mut self, events: &KeyRange) -> Result<()> {
        for stream in 0..self.streams.len() {
            let start = self.floor().map_or(events.start, |floor| floor.0.max(events.start));
            // One more than wanted, since the first may be on the cursor's own event.
            for event in self.read_stream(stream, &(start..events.end), self.wanted + 1)? {
                self.offer(DeliveryKey { event, endpoint: self.streams[stream].0 });
            }
        }
        Ok(())
    }

    /// Walks the events of the query's type and tag. After one that is in no stream, it leaps to the next that is.
    fn follow_events(&mut self, mut events: KeyRange) -> Result<()> {
        let mut heads = (0..self.streams.len()).map(|stream| (UNREAD, stream)).collect();
        while self.floor().is_none()
            && let Some(event) = self.walk.next(&mut events)?
        {
            let mut rows = deliveries::of_event(self.db, event)?;
            let rows_read = 1 + rows.len();
            rows.retain(|row| self.streams.contains(&(row.key.endpoint, row.state)));
            if rows.is_empty() && !events.is_empty() {
                let passed = self.advance(&mut heads, &events)?;
                let end = heads.peek().map_or(events.start, |(newest, _)| newest + 1);
                self.walk.leap(&mut events, end, rows_read + passed);
            }
            rows.iter().for_each(|row| self.offer(row.key));
        }
        Ok(())
    }

    /// `heads` has the newest event of each stream, as last read. This moves those that `events` has left behind, and
    /// returns how many had been read in vain.
    fn advance(&self, heads: &mut BinaryHeap<(i64, usize)>, events: &KeyRange) -> Result<usize> {
        let mut passed = 0;
        while let Some(&(head, stream)) = heads.peek()
            && head >= events.end
        {
            passed += usize::from(head != UNREAD);
            heads.pop();
            heads.extend(self.read_stream(stream, events, 1)?.iter().map(|event| (event.0, stream)));
        }
        Ok(passed)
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
        let waiting_on = match row.state {
            _ if !waits => None,
            _ if endpoint.is_paused() => Some(WaitingOn::Paused),
            State::Blocked => Some(WaitingOn::Order),
            _ if row.retry_at.is_some_and(|due| due > self.now) => Some(WaitingOn::Backoff),
            _ => endpoint.settings.rate_limit_per_second.map(|_| WaitingOn::RateLimit),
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
            max_attempts: (row.progress.cycle_start + endpoint.policy().attempts()).max(fewest_attempts),
            response_status_code: last.as_ref().and_then(|last| last.status_code),
            cause: if never_sent { Some(Cause::Transform) } else { last.as_ref().and_then(|last| last.cause) },
            duration_ms: last.as_ref().map(|last| last.duration_ms),
            created_at,
            last_attempt_at: last.as_ref().map(|last| last.at),
            next_attempt_at: is_scheduled.then(|| row.retry_at.or(row.redriven_at).unwrap_or(created_at)),
            waiting_on,
            request_url: last.map_or_else(|| endpoint.settings.url.clone(), |last| last.url),
        })
    }
}
