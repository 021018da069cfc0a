//! Removing an event's data, and keeping the record that it was published and sent.

use super::order;
use crate::{
    domain::{delivery::State, error::Result, ids::EventKey},
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::{
            bodies,
            deliveries::{self, DeliveryRow},
            events,
        },
    },
};

/// What still waits is cancelled, since it has nothing left to send.
pub fn expunge(tx: &mut Tx, event: EventKey) -> Result<()> {
    for before in deliveries::of_event(tx, event)?.into_iter().filter(|row| row.state.is_unfinished()) {
        let row = DeliveryRow { state: State::Cancelled, retry_at: None, scheduled_at: None, line: None, ..before };
        deliveries::update(tx, before.state, &row)?;
        before.line.map_or(Ok(()), |line| order::advance(tx, row.key.endpoint, line))?;
        tx.after_commit(Effect::Lane(row.key.endpoint, LaneSignal::Changed));
    }
    bodies::delete_all(tx, event)?;
    events::expunge(tx, event)
}
