//! Listing the attempts of one event or of one endpoint, by time.
//!
//! No index has an endpoint's attempts by time, because every delivery would pay for it. A quiet endpoint's are all
//! read and sorted. A busy one's are picked out from among its tenant's, until the page has cost enough.

use std::cmp::Ordering;

use rusqlite::params;

use super::{events, walk::Effort};
use crate::{
    domain::{
        attempt::Trigger,
        delivery::Status,
        error::Result,
        event::EventSummary,
        ids::{AttemptId, DeliveryId, DeliveryKey, EndpointId, EndpointKey, EventKey, TenantKey},
        page::{Haul, Paging, Position, Toward},
        time::Time,
    },
    store::{Db, database::db::first},
};

/// An endpoint with no more deliveries than this is quiet.
const QUIET_DELIVERIES: usize = 2000;
/// How many of the tenant's index entries are read at a time, and how often for one page.
const CHUNK_ROWS: usize = 2000;
const CHUNKS: usize = 100;
/// A position is the attempt's time, and then a key with the attempt's number in these low bits.
const NUMBER_BITS: u32 = 20;

pub struct AttemptQuery {
    /// Succeeded or dead-lettered stand for an attempt's success or failure. No attempt has any other.
    pub status: Option<Status>,
    /// The hundreds of its status code, or 0 for having none.
    pub status_code_class: Option<u16>,
    /// Any of these, unless there are none.
    pub event_types: Vec<String>,
    pub channel: Option<String>,
    pub tag: Option<String>,
    /// It started at or after this time.
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl AttemptQuery {
    fn admits_outcome(&self, succeeded: bool, status_code: Option<u16>) -> bool {
        self.status.is_none_or(|only| only == if succeeded { Status::Succeeded } else { Status::DeadLettered })
            && self.status_code_class.is_none_or(|class| class == status_code.unwrap_or(0) / 100 * 100)
    }

    fn admits_event(&self, event: &EventSummary) -> bool {
        (self.event_types.is_empty() || self.event_types.contains(&event.event_type))
            && self.channel.as_ref().is_none_or(|channel| event.channels.contains(channel))
            && self.tag.as_ref().is_none_or(|tag| event.tags.contains(tag))
    }
}

#[derive(Clone, Copy)]
pub struct AttemptKey {
    pub delivery: DeliveryKey,
    pub number: u32,
}

pub struct ListedAttempt {
    pub id: AttemptId,
    pub event_key: EventKey,
    pub endpoint_id: EndpointId,
    pub imported_endpoint_id: Option<String>,
    pub at: Time,
    pub trigger: Trigger,
    pub url: String,
    pub succeeded: bool,
    pub status_code: Option<u16>,
    pub duration_ms: u32,
    /// The response's body or, if there was none, why.
    pub response: String,
}

pub fn get(db: &Db, AttemptKey { delivery, number }: AttemptKey) -> Result<Option<ListedAttempt>> {
    db.optional(
        "SELECT e.id, d.id_suffix, w.id, w.imported_id, at, redrive, shape ->> 'url', cause IS NULL, status_code,
                duration_ms, response_body, error
         FROM attempts a JOIN deliveries d USING (event_key, endpoint_key) JOIN events e ON e.key = a.event_key
         JOIN endpoints w ON w.key = a.endpoint_key JOIN request_shapes s ON s.key = shape_key
         WHERE a.event_key = ? AND a.endpoint_key = ? AND number = ?",
        params![delivery.event, delivery.endpoint, number],
        |row| {
            let body = row.get_ref(10)?.as_blob_or_null()?.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            Ok(ListedAttempt {
                id: AttemptId { delivery: DeliveryId { event: row.get(0)?, suffix: row.get(1)? }, number },
                event_key: delivery.event,
                endpoint_id: row.get(2)?,
                imported_endpoint_id: row.get(3)?,
                at: row.get(4)?,
                trigger: if row.get(5)? { Trigger::Redrive } else { Trigger::Scheduled },
                url: row.get(6)?,
                succeeded: row.get(7)?,
                status_code: row.get(8)?,
                duration_ms: row.get(9)?,
                response: body.or(row.get(11)?).unwrap_or_default(),
            })
        },
    )
}

/// An entry of the index by time.
#[derive(Clone, Copy)]
struct Entry {
    at: i64,
    key: AttemptKey,
}

impl Entry {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let (at, event, endpoint, number) = row.try_into()?;
        Ok(Self { at, key: AttemptKey { delivery: DeliveryKey { event, endpoint }, number } })
    }

    /// `key` is that of its event or of its endpoint, whichever the list has many of.
    fn position(self, key: i64) -> Position {
        (self.at, key << NUMBER_BITS | i64::from(self.key.number))
    }
}

pub fn of_event(
    db: &Db,
    event: EventKey,
    endpoint: Option<EndpointKey>,
    query: &AttemptQuery,
    paging: Paging,
) -> Result<Haul<ListedAttempt>> {
    let sql = "SELECT at, event_key, endpoint_key, number FROM attempts WHERE event_key = ?";
    let mut entries = db.all(sql, [event], Entry::read)?;
    entries.retain(|entry| endpoint.is_none_or(|only| only == entry.key.delivery.endpoint));
    let placed = entries.into_iter().map(|entry| (entry.position(entry.key.delivery.endpoint.0), entry.key));
    Search::new(db, query, paging).among(placed.collect())
}

pub fn of_endpoint(
    db: &Db,
    tenant: TenantKey,
    endpoint: EndpointKey,
    query: &AttemptQuery,
    paging: Paging,
) -> Result<Haul<ListedAttempt>> {
    let search = Search::new(db, query, paging);
    let sql = "SELECT event_key FROM deliveries WHERE endpoint_key = ? LIMIT ?";
    let events: Vec<EventKey> = db.all(sql, params![endpoint, QUIET_DELIVERIES + 1], first)?;
    if events.len() > QUIET_DELIVERIES {
        return search.along_time(tenant, endpoint);
    }
    let mut placed = Vec::new();
    for event in events {
        let sql = "SELECT at, event_key, endpoint_key, number FROM attempts WHERE event_key = ? AND endpoint_key = ?";
        let entries = db.all(sql, params![event, endpoint], Entry::read)?;
        placed.extend(entries.into_iter().map(|entry| (entry.position(event.0), entry.key)));
    }
    search.among(placed)
}

struct Search<'a> {
    db: &'a Db<'a>,
    query: &'a AttemptQuery,
    /// Narrowed to the query's span of time.
    paging: Paging,
    effort: Effort,
    haul: Haul<ListedAttempt>,
}

impl<'a> Search<'a> {
    fn new(db: &'a Db<'a>, query: &'a AttemptQuery, mut paging: Paging) -> Self {
        paging.from = query.since.map_or(paging.from, |since| paging.from.max((since.millis(), 0)));
        paging.before = query.until.map_or(paging.before, |until| paging.before.min((until.millis(), 0)));
        Self { db, query, paging, effort: Effort::default(), haul: Haul { rows: Vec::new(), stopped_at: None } }
    }

    /// Takes the attempt if the query selects it. Returns whether the page has ended.
    fn offer(&mut self, position: Position, key: AttemptKey) -> Result<bool> {
        if !(self.paging.from..self.paging.before).contains(&position) {
            return Ok(false);
        }
        let attempt = get(self.db, key)?.filter(|it| self.query.admits_outcome(it.succeeded, it.status_code));
        match attempt {
            Some(attempt) if self.query.admits_event(&events::summary(self.db, attempt.event_key)?) => {
                self.haul.rows.push((position, attempt));
            }
            _ => self.haul.stopped_at = self.effort.spend(1, 0).then(|| self.paging.toward.past(position)),
        }
        Ok(self.haul.rows.len() == self.paging.fetch() || self.haul.stopped_at.is_some())
    }

    fn among(mut self, mut placed: Vec<(Position, AttemptKey)>) -> Result<Haul<ListedAttempt>> {
        placed.sort_unstable_by_key(|(position, _)| *position);
        if self.paging.toward == Toward::Older {
            placed.reverse();
        }
        for (position, key) in placed {
            if self.offer(position, key)? {
                break;
            }
        }
        Ok(self.haul)
    }

    fn along_time(mut self, tenant: TenantKey, endpoint: EndpointKey) -> Result<Haul<ListedAttempt>> {
        let Paging { toward, from, before, .. } = self.paging;
        let sql = toward.pick(
            "SELECT at, event_key, endpoint_key, number FROM attempts
             WHERE tenant_key = ? AND (at, event_key, endpoint_key, number) < (?, ?, ?, ?) AND at >= ?
             ORDER BY at DESC, event_key DESC, endpoint_key DESC, number DESC LIMIT ?",
            "SELECT at, event_key, endpoint_key, number FROM attempts
             WHERE tenant_key = ? AND (at, event_key, endpoint_key, number) > (?, ?, ?, ?) AND at <= ?
             ORDER BY at, event_key, endpoint_key, number LIMIT ?",
        );
        let ((at, packed), (end, _)) = toward.pick((before, from), (from, before));
        let number = (packed & ((1 << NUMBER_BITS) - 1)) - toward.pick(0, 1);
        let mut last = (at, packed >> NUMBER_BITS, endpoint, number);
        for _ in 0..CHUNKS {
            let chunk =
                self.db.all(sql, params![tenant, last.0, last.1, last.2, last.3, end, CHUNK_ROWS], Entry::read)?;
            for entry in &chunk {
                let DeliveryKey { event, endpoint: its_endpoint } = entry.key.delivery;
                if its_endpoint == endpoint && self.offer(entry.position(event.0), entry.key)? {
                    return Ok(self.haul);
                }
                last = (entry.at, event.0, its_endpoint, entry.key.number.into());
            }
            if chunk.len() < CHUNK_ROWS {
                return Ok(self.haul);
            }
        }
        // Another endpoint's attempt lies to one side of all that this one made for the same event at the same time.
        let (at, event, its_endpoint, number) = last;
        self.haul.stopped_at = Some(match its_endpoint.cmp(&endpoint) {
            Ordering::Less => (at, event << NUMBER_BITS),
            Ordering::Equal => toward.past((at, event << NUMBER_BITS | number)),
            Ordering::Greater => (at, (event + 1) << NUMBER_BITS),
        });
        Ok(self.haul)
    }
}
