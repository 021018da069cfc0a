//! Giving a delivery a fresh schedule.

use crate::{
    domain::{
        catalog::Catalog,
        delivery::{Body, Progress, State},
        error::Result,
        routing::Route,
    },
    store::{
        Tx,
        ledger::{
            deliveries::{self, DeliveryRow},
            events,
        },
    },
};

/// Starts a new cycle, and keeps the history. A body that could not be made is tried again with today's
/// settings; if it still cannot, the delivery stays dead-lettered. The caller tells the lane.
pub fn redrive(tx: &mut Tx, before: DeliveryRow, route: &Route, catalog: &Catalog) -> Result<DeliveryRow> {
    if deliveries::body_failed(tx, before.key)? {
        let form = route.form(&events::get(tx, before.key.event)?, catalog);
        deliveries::replace_form(tx, before.key, &form)?;
        if let Body::Failed(_) = form.body {
            return Ok(before);
        }
    }
    let Progress { attempt_count, cycle, .. } = before.progress;
    let row = DeliveryRow {
        state: State::Pending,
        progress: Progress { attempt_count, cycle: cycle + 1, cycle_start: attempt_count },
        redriven_at: Some(tx.now),
        retry_at: None,
        // A finished delivery has left its line and does not rejoin it. A retrying one keeps its place.
        ..before
    };
    deliveries::update(tx, before.state, &row)?;
    Ok(row)
}
