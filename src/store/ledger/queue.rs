//! The deliveries table as a queue: what is due, and what a lane needs to know of each before it loads a body.

use std::collections::HashSet;

use rusqlite::params;

use crate::{
    domain::{
        delivery::{Progress, State},
        error::Result,
        event::Event,
        ids::{DeliveryKey, EndpointKey, EventKey},
        message::{BodyKind, EventLabel},
        shaping::envelope::Envelope,
        time::Time,
    },
    store::{
        Db, Tx,
        database::db::{first, pair},
        settings::endpoints,
    },
};

/// Data of up to this size is read along with its delivery. Larger data is worth sharing between lanes.
pub const SMALL_DATA_BYTES: usize = 16 * 1024;

/// What an endpoint may be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Open,
    /// It is paused, and a person wants to test it all the same.
    ForcedTests,
    /// It is paused or deleted, or a recovery is still putting dead letters at the front of its lines.
    Shut,
}

pub fn flow(db: &Db, endpoint: EndpointKey) -> Result<Flow> {
    let is_paused = db.optional(
        "SELECT paused_at IS NOT NULL OR EXISTS
             (SELECT 1 FROM recoveries INDEXED BY recoveries_running WHERE remaining <> '[]' AND rejoins AND endpoint_key = ?1)
         FROM endpoints WHERE key = ?1 AND deleted_at IS NULL",
        [endpoint],
        first,
    )?;
    Ok(match is_paused {
        Some(false) => Flow::Open,
        Some(true) if !forced_tests(db, endpoint, 1)?.is_empty() => Flow::ForcedTests,
        _ => Flow::Shut,
    })
}

fn forced_tests(db: &Db, endpoint: EndpointKey, limit: usize) -> Result<Vec<EventKey>> {
    db.all(
        "SELECT event_key FROM forced_tests f CROSS JOIN deliveries d USING (event_key, endpoint_key)
         WHERE f.endpoint_key = ? AND +state = ? LIMIT ?",
        params![endpoint, State::Pending, limit],
        first,
    )
}

pub fn force_test(tx: &Tx, key: DeliveryKey) -> Result<()> {
    tx.run("INSERT INTO forced_tests VALUES (?, ?)", params![key.endpoint, key.event]).map(drop)
}

pub fn is_forced_test(db: &Db, key: DeliveryKey) -> Result<bool> {
    let sql = "SELECT 1 FROM forced_tests WHERE endpoint_key = ? AND event_key = ?";
    Ok(db.optional(sql, params![key.endpoint, key.event], |_| Ok(()))?.is_some())
}

/// False if it was not a forced test.
pub fn end_forced_test(tx: &Tx, key: DeliveryKey) -> Result<bool> {
    Ok(tx.run("DELETE FROM forced_tests WHERE endpoint_key = ? AND event_key = ?", params![key.endpoint, key.event])?
        > 0)
}

/// What a lane asks for.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub rows: usize,
    /// What it has already.
    pub held: HashSet<EventKey>,
    /// Retries and pending deliveries go turn by turn, so that neither a backlog nor a wave of retries holds up the other.
    pub starts_with_retry: bool,
}

#[derive(Debug, Default)]
pub struct Due {
    /// In the order in which they should go.
    pub keys: Vec<EventKey>,
    /// Whether more was due than was wanted.
    pub more: bool,
    /// When the first and the last of the retries that are not yet due will be.
    pub next_retry_at: Option<Time>,
    pub last_retry_at: Option<Time>,
}

/// Pending deliveries are due whatever the clock says.
pub fn due(db: &Db, endpoint: EndpointKey, now: Time, wanted: &Wanted) -> Result<Due> {
    let limit = wanted.held.len() + wanted.rows + 1;
    let mut due = Due::default();
    // The lane may not have heard yet of a pause that came in the same commit as this work.
    let mut kinds = match flow(db, endpoint)? {
        Flow::Shut => return Ok(due),
        Flow::ForcedTests => [Vec::new(), forced_tests(db, endpoint, limit)?],
        Flow::Open => {
            (due.next_retry_at, due.last_retry_at) = db.one(
                "SELECT (SELECT min(retry_at) FROM deliveries WHERE endpoint_key = ?1 AND retry_at > ?2),
                        (SELECT max(retry_at) FROM deliveries WHERE endpoint_key = ?1 AND retry_at > ?2)",
                params![endpoint, now],
                pair,
            )?;
            let retries =
                "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND retry_at <= ? ORDER BY retry_at LIMIT ?";
            let pending =
                "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND state = ? ORDER BY event_key LIMIT ?";
            [
                db.all(retries, params![endpoint, now, limit], first)?,
                db.all(pending, params![endpoint, State::Pending, limit], first)?,
            ]
        }
    };
    if !wanted.starts_with_retry {
        kinds.reverse();
    }
    let numbered = |keys: Vec<EventKey>| keys.into_iter().filter(|key| !wanted.held.contains(key)).enumerate();
    let mut keys: Vec<_> = kinds.into_iter().flat_map(numbered).collect();
    keys.sort_by_key(|(number, _)| *number);
    due.more = keys.len() > wanted.rows;
    due.keys = keys.into_iter().take(wanted.rows).map(|(_, key)| key).collect();
    Ok(due)
}

/// A due delivery, short of its body.
pub struct Queued {
    pub progress: Progress,
    pub event: EventLabel,
    pub kind: BodyKind,
    /// Of the data or the stored body that it carries. `None` if its revision has not made one.
    pub body_bytes: Option<usize>,
    pub small: Option<Small>,
}

/// What a delivery sends, where that is small enough to be read along with it.
pub enum Small {
    Event(Event),
    SharedBody(String),
}

pub fn queued(db: &Db, key: DeliveryKey) -> Result<Queued> {
    db.one(
        "SELECT id, type, livemode, attempt_count, cycle, cycle_start, extra_attempts,
                envelope, coalesce(d.api_version, e.api_version), d.revision_key,
                octet_length(data), octet_length(b.body), octet_length(s.body),
                occurred_at, e.api_version, iif(d.revision_key IS NULL, iif(octet_length(data) <= ?3, data), iif(octet_length(s.body) <= ?3, s.body))
         FROM deliveries d JOIN events e ON key = d.event_key
         LEFT JOIN bodies b ON b.event_key = key AND b.endpoint_key = d.endpoint_key
         LEFT JOIN shared_bodies s ON s.event_key = key AND s.revision_key = d.revision_key
         WHERE d.event_key = ?1 AND d.endpoint_key = ?2",
        params![key.event, key.endpoint, SMALL_DATA_BYTES],
        |row| {
            let is_cloud_event = row.get::<_, Envelope>(7)? == Envelope::CloudEvents;
            let event = EventLabel { id: row.get(0)?, event_type: row.get(1)?, livemode: row.get(2)?, is_cloud_event };
            let progress = Progress {
                attempt_count: row.get(3)?,
                cycle: row.get(4)?,
                cycle_start: row.get(5)?,
                extra_attempts: row.get(6)?,
            };
            let (kind, body_bytes) = match (row.get(11)?, row.get(9)?) {
                (own @ Some(_), _) => (BodyKind::Own(key.endpoint), own),
                (None, Some(revision)) => (BodyKind::Shared(revision), row.get(12)?),
                (None, None) => (BodyKind::Wrapped(row.get(7)?, row.get(8)?), Some(row.get(10)?)),
            };
            let (occurred_at, api_version) = (row.get(13)?, row.get(14)?);
            let small = row.get::<_, Option<String>>(15)?.and_then(|text| match kind {
                BodyKind::Wrapped(..) => {
                    let EventLabel { id, event_type, livemode, .. } = event.clone();
                    Some(Small::Event(Event { id, event_type, occurred_at, api_version, livemode, data: text.into() }))
                }
                BodyKind::Shared(_) => Some(Small::SharedBody(text)),
                BodyKind::Own(_) => None,
            });
            Ok(Queued { progress, event, kind, body_bytes, small })
        },
    )
}

/// Since when the longest-waiting delivery of any active endpoint has been due.
pub fn oldest_due_at(db: &Db, now: Time) -> Result<Option<Time>> {
    let mut oldest = None;
    for (endpoint, _) in endpoints::with_work(db)? {
        if flow(db, endpoint)? != Flow::Open {
            continue;
        }
        let (pending, retry): (Option<Time>, Option<Time>) = db.one(
            "SELECT (SELECT coalesce(redriven_at, created_at, (SELECT accepted_at FROM events WHERE key = event_key))
                     FROM deliveries INDEXED BY deliveries_by_state
                     WHERE endpoint_key = ?1 AND state = ?2 ORDER BY event_key LIMIT 1),
                    (SELECT min(retry_at) FROM deliveries WHERE endpoint_key = ?1 AND retry_at <= ?3)",
            params![endpoint, State::Pending, now],
            pair,
        )?;
        oldest = [oldest, pending, retry].into_iter().flatten().min();
    }
    Ok(oldest)
}
