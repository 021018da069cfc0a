//! Ordered delivery. The deliveries of one endpoint and ordering key stand in a line, and all but the first
//! are blocked: they have no due time, so a lane never sees them.

use crate::{
    crypto::digest::short_hash,
    domain::{delivery::State, error::Result, ids::EndpointKey},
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
        deliveries::update(tx, State::Blocked, &DeliveryRow { state: State::Pending, ..next })?;
        tx.after_commit(Effect::Lane(endpoint, LaneSignal::Due));
    }
    Ok(())
}
