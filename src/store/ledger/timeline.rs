//! Turns a span of time into ranges of event keys, by which every list is ordered and indexed.
//!
//! Events are accepted in key order, so their times rise with their keys, except where the wall clock
//! stepped back. Those places are recorded, and between them a time is found by bisection.

use std::ops::Range;

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        time::Time,
    },
    store::{
        Db,
        database::db::{first, pair},
    },
};

pub type KeyRange = Range<i64>;

/// The highest key ever given to an event.
pub fn last_key(db: &Db) -> Result<EventKey> {
    Ok(db.optional("SELECT seq FROM sqlite_sequence WHERE name = 'events'", [], first)?.unwrap_or_default())
}

/// A tenant's newest event, and when it was accepted.
pub fn newest(db: &Db, tenant: TenantKey) -> Result<Option<(EventKey, Time)>> {
    db.optional("SELECT key, accepted_at FROM events WHERE tenant_key = ? ORDER BY key DESC LIMIT 1", [tenant], pair)
}

/// Exactly the keys of the events accepted at or after `since` and before `until`, oldest range first.
pub fn ranges(db: &Db, since: Option<Time>, until: Option<Time>) -> Result<Vec<KeyRange>> {
    let mut edges = vec![0];
    if since.is_some() || until.is_some() {
        edges.extend(db.all("SELECT event_key FROM clock_steps ORDER BY event_key", [], first::<i64>)?);
    }
    edges.push(last_key(db)?.0 + 1);
    let mut ranges = Vec::new();
    for &[start, end] in edges.array_windows() {
        let start = since.map_or(Ok(start), |since| first_at_or_after(db, start..end, since))?;
        let end = until.map_or(Ok(end), |until| first_at_or_after(db, start..end, until))?;
        ranges.extend((start < end).then_some(start..end));
    }
    Ok(ranges)
}

fn first_at_or_after(db: &Db, Range { mut start, mut end }: KeyRange, time: Time) -> Result<i64> {
    while start < end {
        let middle = start.midpoint(end);
        let next: Option<(i64, Time)> = db.optional(
            "SELECT key, accepted_at FROM events WHERE key >= ? AND key < ? ORDER BY key LIMIT 1",
            [middle, end],
            pair,
        )?;
        match next {
            Some((key, accepted_at)) if accepted_at < time => start = key + 1,
            _ => end = middle,
        }
    }
    Ok(start)
}

/// Records a step back, if `event`, accepted `now`, comes after one with a later time.
pub(in crate::store) fn note_step_back(db: &Db, event: EventKey, now: Time) -> Result<()> {
    let before: Option<Time> =
        db.optional("SELECT accepted_at FROM events WHERE key < ? ORDER BY key DESC LIMIT 1", [event], first)?;
    if before.is_some_and(|before| before > now) {
        db.run("INSERT INTO clock_steps VALUES (?)", params![event])?;
    }
    Ok(())
}
