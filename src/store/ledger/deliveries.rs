//! Delivery rows. Every change of state passes through here, so the counters cannot miss one.

use rusqlite::{Row, params};

use super::{events, timeline::KeyRange};
use crate::{
    domain::{
        delivery::{Progress, State},
        error::{Error, Result},
        ids::{DeliveryId, DeliveryKey, EndpointKey, EventKey, RevisionKey, TenantKey},
        shaping::envelope::Envelope,
        time::Time,
        version::ApiVersion,
    },
    store::{Db, Tx, database::db::first},
};

#[derive(Clone, Copy, Debug)]
pub struct DeliveryRow {
    pub key: DeliveryKey,
    pub state: State,
    pub progress: Progress,
    pub id_suffix: i64,
    pub envelope: Envelope,
    /// `None` is the event's.
    pub api_version: Option<ApiVersion>,
    /// `None` is when the event was accepted.
    pub created_at: Option<Time>,
    pub redriven_at: Option<Time>,
    pub retry_at: Option<Time>,
    pub line: Option<i64>,
    pub revision: Option<RevisionKey>,
    /// When its schedule wants a retry that a person has brought forward.
    pub scheduled_at: Option<Time>,
    /// The line that it was in when it was dead-lettered.
    pub former_line: Option<i64>,
}

fn read(row: &Row) -> rusqlite::Result<DeliveryRow> {
    Ok(DeliveryRow {
        key: DeliveryKey { event: row.get(0)?, endpoint: row.get(1)? },
        state: row.get(2)?,
        progress: Progress {
            attempt_count: row.get(3)?,
            cycle: row.get(4)?,
            cycle_start: row.get(5)?,
            extra_attempts: row.get(15)?,
        },
        id_suffix: row.get(6)?,
        envelope: row.get(7)?,
        api_version: row.get(8)?,
        created_at: row.get(9)?,
        redriven_at: row.get(10)?,
        retry_at: row.get(11)?,
        line: row.get(12)?,
        revision: row.get(13)?,
        scheduled_at: row.get(14)?,
        former_line: row.get(16)?,
    })
}

pub fn get(db: &Db, key: DeliveryKey) -> Result<Option<DeliveryRow>> {
    db.optional(
        "SELECT * FROM deliveries WHERE event_key = ? AND endpoint_key = ?",
        params![key.event, key.endpoint],
        read,
    )
}

/// Newest endpoint first.
pub fn of_event(db: &Db, event: EventKey) -> Result<Vec<DeliveryRow>> {
    db.all("SELECT * FROM deliveries WHERE event_key = ? ORDER BY endpoint_key DESC", [event], read)
}

pub fn find(db: &Db, tenant: TenantKey, id: DeliveryId) -> Result<DeliveryRow> {
    let event = events::key_of(db, tenant, id.event)?;
    let row =
        db.optional("SELECT * FROM deliveries WHERE event_key = ? AND id_suffix = ?", params![event, id.suffix], read)?;
    row.ok_or_else(|| Error::not_found("delivery"))
}

/// Oldest first.
pub fn in_state(
    db: &Db,
    endpoint: EndpointKey,
    state: State,
    events: &KeyRange,
    limit: usize,
) -> Result<Vec<DeliveryRow>> {
    db.all(
        "SELECT * FROM deliveries INDEXED BY deliveries_by_state
         WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ? ORDER BY event_key LIMIT ?",
        params![endpoint, state, events.start, events.end, limit],
        read,
    )
}

pub fn count_in_state(db: &Db, endpoint: EndpointKey, state: State, events: &KeyRange) -> Result<u64> {
    let sql =
        "SELECT count(*) FROM deliveries WHERE endpoint_key = ? AND state = ? AND event_key >= ? AND event_key < ?";
    db.one(sql, params![endpoint, state, events.start, events.end], |row| row.get(0))
}

pub fn insert(tx: &mut Tx, row: &DeliveryRow) -> Result<()> {
    tx.tally.delivery_moved(row.key.endpoint, None, Some(row.state));
    tx.run(
        "INSERT INTO deliveries (event_key, endpoint_key, state, id_suffix, envelope, api_version, created_at, line, revision_key)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            row.key.event,
            row.key.endpoint,
            row.state,
            row.id_suffix,
            row.envelope,
            row.api_version,
            row.created_at,
            row.line,
            row.revision
        ],
    )
    .map(drop)
}

/// Saves where a delivery stands, which was in the state `from`.
pub fn update(tx: &mut Tx, from: State, row: &DeliveryRow) -> Result<()> {
    tx.tally.delivery_moved(row.key.endpoint, Some(from), Some(row.state));
    let Progress { attempt_count, cycle, cycle_start, extra_attempts } = row.progress;
    tx.run(
        "UPDATE deliveries
         SET state = ?3, attempt_count = ?4, cycle = ?5, cycle_start = ?6, redriven_at = ?7, retry_at = ?8, line = ?9,
             scheduled_at = ?10, extra_attempts = ?11, former_line = ?12
         WHERE event_key = ?1 AND endpoint_key = ?2",
        params![
            row.key.event,
            row.key.endpoint,
            row.state,
            attempt_count,
            cycle,
            cycle_start,
            row.redriven_at,
            row.retry_at,
            row.line,
            row.scheduled_at,
            extra_attempts,
            row.former_line
        ],
    )
    .map(drop)
}

/// The commonest change, without reading the row first. False, with nothing changed, unless the delivery is
/// pending, in no line, and exactly as far as `progress` says.
pub fn succeed_if_untouched(tx: &mut Tx, key: DeliveryKey, progress: Progress) -> Result<bool> {
    let changed = tx.run(
        "UPDATE deliveries SET state = ?, attempt_count = attempt_count + 1
         WHERE event_key = ? AND endpoint_key = ? AND +state = ? AND attempt_count = ? AND cycle = ? AND line IS NULL",
        params![State::Succeeded, key.event, key.endpoint, State::Pending, progress.attempt_count, progress.cycle],
    )? > 0;
    if changed {
        tx.tally.delivery_moved(key.endpoint, Some(State::Pending), Some(State::Succeeded));
    }
    Ok(changed)
}

pub fn first_in_line(db: &Db, endpoint: EndpointKey, line: i64) -> Result<Option<DeliveryRow>> {
    db.optional(
        "SELECT * FROM deliveries INDEXED BY deliveries_in_line WHERE endpoint_key = ? AND line = ? ORDER BY event_key LIMIT 1",
        params![endpoint, line],
        read,
    )
}

/// For a delivery whose body could not be made before. One that has been made never changes.
pub fn set_format(tx: &Tx, row: &DeliveryRow) -> Result<()> {
    tx.run(
        "UPDATE deliveries SET envelope = ?3, api_version = ?4, revision_key = ?5 WHERE event_key = ?1 AND endpoint_key = ?2",
        params![row.key.event, row.key.endpoint, row.envelope, row.api_version, row.revision],
    )
    .map(drop)
}

/// Whether the endpoint's furthest retry follows an attempt that is still in the future. One that is far off only
/// because its schedule has since been shortened does not, and keeps its time.
pub fn clock_was_ahead(db: &Db, endpoint: EndpointKey, now: Time) -> Result<bool> {
    let attempted_at: Option<Option<Time>> = db.optional(
        "SELECT (SELECT at FROM attempts a
                 WHERE (a.event_key, a.endpoint_key, number) = (d.event_key, d.endpoint_key, attempt_count))
         FROM deliveries d WHERE endpoint_key = ?1 AND retry_at > ?2 ORDER BY retry_at DESC, event_key DESC LIMIT 1",
        params![endpoint, now],
        first,
    )?;
    Ok(attempted_at.flatten() > Some(now))
}

/// Of the endpoint's retries that a clock which was ahead made due after `latest`, moves a batch to that time.
pub fn cap_retries(tx: &Tx, endpoint: EndpointKey, latest: Time) -> Result<()> {
    tx.run(
        "UPDATE deliveries SET retry_at = ?2 WHERE endpoint_key = ?1 AND event_key IN
             (SELECT event_key FROM deliveries d CROSS JOIN attempts a USING (event_key, endpoint_key)
              WHERE d.endpoint_key = ?1 AND retry_at > ?2 AND number = attempt_count AND +at > ?3
              ORDER BY retry_at DESC LIMIT 500)",
        params![endpoint, latest, tx.now],
    )
    .map(drop)
}
