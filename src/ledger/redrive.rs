//! What a person can do for a delivery that failed: give it a fresh schedule, or bring its retry forward.

use super::order;
use crate::{
    domain::{
        catalog::Catalog,
        delivery::{Progress, State},
        endpoint::EndpointRecord,
        error::Result,
        ids::TenantKey,
        routing::{BodyFormat, Subscription},
    },
    store::{
        Db, Tx,
        ledger::{
            bodies,
            deliveries::{self, DeliveryRow},
            events,
            revisions::{self, RevisionKeys},
        },
    },
};

/// Redrives deliveries of one endpoint. The caller tells its lane.
pub struct Redriver<'a> {
    pub subscription: Subscription,
    tenant: TenantKey,
    catalog: &'a Catalog,
    rejoins: bool,
}

/// Whether a dead letter that is redriven now can still go before the events that waited behind it. Once the endpoint
/// is active they have overtaken it, and it stands outside the order.
pub fn can_rejoin(endpoint: &EndpointRecord) -> bool {
    endpoint.settings.ordered && endpoint.is_paused()
}

impl<'a> Redriver<'a> {
    pub fn new(endpoint: &EndpointRecord, catalog: &'a Catalog, rejoins: bool) -> Self {
        let rejoins = rejoins && endpoint.settings.ordered;
        Self { subscription: Subscription::new(endpoint), tenant: endpoint.tenant.key, catalog, rejoins }
    }

    /// The format that today's settings give a delivery whose body could not be made. Any other keeps its own.
    pub fn new_format(&self, db: &Db, row: &DeliveryRow) -> Result<Option<BodyFormat>> {
        if !bodies::has_failed(db, row.key)? {
            return Ok(None);
        }
        let old = row.revision.map(|key| revisions::get(db, key)).transpose()?;
        let (event, is_unjudged) =
            (events::summary(db, row.key.event)?, old.is_some_and(|old| old.condition.is_some()));
        Ok(Some(self.subscription.format(&event.event_type, event.api_version, self.catalog, is_unjudged)))
    }

    /// Starts a new cycle, and keeps the history.
    pub fn redrive(&self, tx: &mut Tx, mut before: DeliveryRow) -> Result<DeliveryRow> {
        if let Some(BodyFormat { envelope, api_version, revision }) = self.new_format(tx, &before)? {
            let revision = revision.map(|revision| RevisionKeys::new(self.tenant, before.key.event).of(tx, &revision));
            before =
                DeliveryRow { envelope, api_version: Some(api_version), revision: revision.transpose()?, ..before };
            deliveries::set_format(tx, &before)?;
            bodies::forget_failure(tx, &before)?;
        }
        let Progress { attempt_count, cycle, .. } = before.progress;
        let mut row = DeliveryRow {
            state: State::Pending,
            progress: Progress { attempt_count, cycle: cycle + 1, cycle_start: attempt_count, extra_attempts: 0 },
            redriven_at: Some(tx.now),
            retry_at: None,
            scheduled_at: None,
            // One that is retrying keeps its place in its line.
            ..before
        };
        if self.rejoins && before.state == State::DeadLettered {
            row = order::rejoin(tx, row)?;
        }
        deliveries::update(tx, before.state, &row).map(|()| row)
    }
}

/// Makes a retry due now. If that attempt fails, the delivery gets its due time back. The caller tells the lane.
pub fn bring_forward(tx: &mut Tx, row: DeliveryRow) -> Result<()> {
    if row.retry_at <= Some(tx.now) {
        return Ok(());
    }
    let row = DeliveryRow { retry_at: Some(tx.now), scheduled_at: row.scheduled_at.or(row.retry_at), ..row };
    deliveries::update(tx, row.state, &row)
}
