//! The deliveries table as a queue: what a lane reads ahead.

use std::{collections::HashSet, sync::Arc};

use rusqlite::params;

use super::{
    Db,
    db::{first, pair},
    deliveries, endpoints, events,
};
use crate::domain::{
    delivery::{Parcel, State},
    error::Result,
    ids::{DeliveryKey, EndpointKey, EventKey},
    time::Time,
};

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub rows: usize,
    /// The row that reaches this is the last.
    pub bytes: usize,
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
pub fn due(db: &Db, endpoint: EndpointKey, now: Time, held: &HashSet<EventKey>, room: Room) -> Result<Due> {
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

    // Turn by turn, so that neither a backlog nor a wave of retries holds up the other.
    let in_turn = |keys: Vec<EventKey>| keys.into_iter().filter(|key| !held.contains(key)).enumerate();
    let mut keys: Vec<_> = in_turn(retries).chain(in_turn(pending)).collect();
    keys.sort_unstable();

    let (mut parcels, mut bytes) = (Vec::new(), 0);
    for (_, event_key) in &keys {
        if parcels.len() == room.rows || bytes >= room.bytes {
            return Ok(Due { parcels, more: true, next_retry_at });
        }
        if let Some(row) = deliveries::get(db, DeliveryKey { event: *event_key, endpoint })? {
            let event = events::get(db, *event_key)?;
            let form = deliveries::form(db, &row, &event)?;
            let parcel = Parcel { event_key: *event_key, event: Arc::new(event), form, progress: row.progress };
            bytes += parcel.bytes();
            parcels.push(parcel);
        }
    }
    Ok(Due { parcels, more: false, next_retry_at })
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
