//! Finishing, in batches, what deleting an endpoint or ending its order began.

use super::order;
use crate::{
    domain::{delivery::State, endpoint::EndpointRecord, error::Result},
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::deliveries::{self, DeliveryRow},
        settings::endpoints,
    },
};

const BATCH_ROWS: usize = 500;

/// Rewrites one batch of a marked endpoint's waiting deliveries, or clears the mark if there is none.
pub fn sweep(tx: &mut Tx, endpoint: &EndpointRecord) -> Result<()> {
    let (from, to): (&[State], _) = match endpoint {
        EndpointRecord { deleted: true, .. } => (&State::UNFINISHED, State::Cancelled),
        // It has been turned on again meanwhile, so what is still blocked may stay so.
        _ if endpoint.settings.ordered => (&[], State::Pending),
        _ => (&[State::Blocked], State::Pending),
    };
    for state in from {
        let rows = deliveries::in_state(tx, endpoint.key, *state, &(0..i64::MAX), BATCH_ROWS)?;
        if rows.is_empty() {
            continue;
        }
        for row in rows {
            let row = match to {
                State::Pending => order::unblocked(row, tx.now),
                _ => DeliveryRow { state: to, retry_at: None, scheduled_at: None, ..row },
            };
            deliveries::update(tx, *state, &DeliveryRow { line: None, ..row })?;
        }
        if to == State::Pending {
            tx.after_commit(Effect::Lane(endpoint.key, LaneSignal::Due));
        }
        return Ok(());
    }
    endpoints::set_needs_sweep(tx, endpoint.key, false)
}
