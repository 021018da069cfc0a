//! The deliveries table as a queue: what a lane reads ahead.

use std::{collections::HashSet, sync::Arc};

use rusqlite::params;

use super::events;
use crate::{
    domain::{
        delivery::{Body, Form, Parcel, Progress, State},
        error::Result,
        ids::{EndpointKey, EventKey},
        time::Time,
    },
    store::{
        Db,
        database::db::{first, pair},
        settings::endpoints,
    },
};

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub rows: usize,
    /// The row that reaches this is the last.
    pub bytes: usize,
}

/// Retries and pending deliveries go turn by turn, so that neither a backlog nor a wave of retries holds up the other.
#[derive(Clone, Copy, Debug, Default)]
pub enum Turn {
    #[default]
    Retry,
    Pending,
}

impl Turn {
    pub fn after(parcel: &Parcel) -> Self {
        if parcel.progress.attempt_count > parcel.progress.cycle_start { Self::Pending } else { Self::Retry }
    }
}

#[derive(Debug, Default)]
pub struct Due {
    pub parcels: Vec<Parcel>,
    /// Whether more was due than there was room for.
    pub more: bool,
    /// When the next retry that is not yet due will be.
    pub next_retry_at: Option<Time>,
}

/// What is due and not `held` by the lane already. Pending deliveries are due whatever the clock says.
pub fn due(db: &Db, endpoint: EndpointKey, now: Time, held: &HashSet<EventKey>, room: Room, turn: Turn) -> Result<Due> {
    // The lane may not have heard yet of a pause that came in the same commit as this work.
    let is_active =
        "SELECT EXISTS (SELECT 1 FROM endpoints WHERE key = ? AND paused_at IS NULL AND deleted_at IS NULL)";
    if !db.one::<bool>(is_active, [endpoint], first)? {
        return Ok(Due::default());
    }
    let limit = held.len() + room.rows + 1;
    let retries = db.all(
        "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND retry_at <= ? ORDER BY retry_at LIMIT ?",
        params![endpoint, now, limit],
        first,
    )?;
    let pending = db.all(
        "SELECT event_key FROM deliveries WHERE endpoint_key = ? AND state = ? ORDER BY event_key LIMIT ?",
        params![endpoint, State::Pending, limit],
        first,
    )?;
    let next_retry_at = db.one(
        "SELECT min(retry_at) FROM deliveries WHERE endpoint_key = ? AND retry_at > ?",
        params![endpoint, now],
        first,
    )?;

    let kinds = match turn {
        Turn::Retry => [retries, pending],
        Turn::Pending => [pending, retries],
    };
    let numbered = |keys: Vec<EventKey>| keys.into_iter().filter(|key| !held.contains(key)).enumerate();
    let mut keys: Vec<_> = kinds.into_iter().flat_map(numbered).collect();
    keys.sort_by_key(|(number, _)| *number);

    let (mut parcels, mut bytes) = (Vec::new(), 0);
    for (_, event_key) in keys {
        if parcels.len() == room.rows || bytes >= room.bytes {
            return Ok(Due { parcels, more: true, next_retry_at });
        }
        bytes += parcels.push_mut(parcel(db, endpoint, event_key)?).bytes();
    }
    Ok(Due { parcels, more: false, next_retry_at })
}

fn parcel(db: &Db, endpoint: EndpointKey, event_key: EventKey) -> Result<Parcel> {
    db.one(
        "SELECT id, type, occurred_at, e.api_version, livemode, data,
                envelope, coalesce(d.api_version, e.api_version), body, attempt_count, cycle, cycle_start
         FROM deliveries d JOIN events e ON key = d.event_key LEFT JOIN bodies USING (event_key, endpoint_key)
         WHERE d.event_key = ? AND d.endpoint_key = ?",
        params![event_key, endpoint],
        |row| {
            // A delivery whose body could not be made is never due.
            let body = row.get::<_, Option<_>>(8)?.map_or(Body::Wrapped, Body::Made);
            Ok(Parcel {
                event_key,
                event: Arc::new(events::read(row)?),
                form: Form { envelope: row.get(6)?, api_version: row.get(7)?, body },
                progress: Progress { attempt_count: row.get(9)?, cycle: row.get(10)?, cycle_start: row.get(11)? },
            })
        },
    )
}

/// Since when the longest-waiting delivery of any active endpoint has been due.
pub fn oldest_due_at(db: &Db, now: Time) -> Result<Option<Time>> {
    let mut oldest = None;
    for endpoint in endpoints::with_work(db)? {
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
