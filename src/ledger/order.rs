//! Ordered delivery. The deliveries of one endpoint and ordering key stand in a line, and all but the first
//! are blocked: they have no due time, so a lane never sees them.

use crate::{
    crypto::digest::short_hash,
    domain::{delivery::State, error::Result, ids::EndpointKey, time::Time},
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::deliveries::{self, DeliveryRow},
    },
};

/// Events without a key share one line. So would two keys whose hashes collide, which only slows them.
pub fn line(ordering_key: Option<&str>) -> i64 {
    let hash = short_hash(ordering_key.map(str::as_bytes));
    u128::from_be_bytes(hash) as i64
}

/// Lets the next one go, after a delivery has left the line.
pub fn advance(tx: &mut Tx, endpoint: EndpointKey, line: i64) -> Result<()> {
    if let Some(next @ DeliveryRow { state: State::Blocked, .. }) = deliveries::first_in_line(tx, endpoint, line)? {
        deliveries::update(tx, State::Blocked, &unblocked(next, tx.now))?;
        tx.after_commit(Effect::Lane(endpoint, LaneSignal::Due));
    }
    Ok(())
}

/// Saves a delivery whose attempt has ended, or whose body could not be made, and moves its line on if it leaves it.
pub fn save(tx: &mut Tx, before: &DeliveryRow, mut row: DeliveryRow) -> Result<DeliveryRow> {
    // A dead letter that has rejoined its line holds it up for one attempt only.
    if !row.state.is_unfinished() || row.former_line.is_some() {
        row.former_line = row.former_line.or(row.line).filter(|_| row.state != State::Succeeded);
        row.line = None;
    } else if before.state == State::Blocked {
        row = blocked(row);
    }
    deliveries::update(tx, before.state, &row)?;
    if let (Some(line), None) = (before.line, row.line) {
        advance(tx, row.key.endpoint, line)?;
    }
    Ok(row)
}

/// Puts a redriven dead letter back in the line that it left, before the later events there. The caller saves it.
pub fn rejoin(tx: &mut Tx, row: DeliveryRow) -> Result<DeliveryRow> {
    let Some(line) = row.former_line else { return Ok(row) };
    let row = DeliveryRow { line: Some(line), ..row };
    match deliveries::first_in_line(tx, row.key.endpoint, line)? {
        Some(first) if first.key < row.key => Ok(blocked(row)),
        Some(first) => deliveries::update(tx, first.state, &blocked(first)).map(|()| row),
        None => Ok(row),
    }
}

/// A retry is blocked only when a dead letter rejoins before it. It keeps the time that its schedule gave it.
fn blocked(row: DeliveryRow) -> DeliveryRow {
    DeliveryRow { state: State::Blocked, retry_at: None, scheduled_at: row.scheduled_at.or(row.retry_at), ..row }
}

/// A retry that was blocked is brought forward, as the resume would have done had it been free to.
pub fn unblocked(row: DeliveryRow, now: Time) -> DeliveryRow {
    match row.scheduled_at {
        Some(scheduled) => DeliveryRow { state: State::Retrying, retry_at: Some(scheduled.min(now)), ..row },
        None => DeliveryRow { state: State::Pending, ..row },
    }
}
