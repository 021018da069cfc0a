//! Writing an event with its deliveries.

use std::sync::Arc;

use super::order;
use crate::{
    domain::{
        delivery::{Body, Parcel, Progress, State},
        error::Result,
        event::{Event, Receipt},
        ids::{DeliveryId, DeliveryKey, EventKey, TenantKey},
        routing::Planned,
        time::Time,
    },
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::{
            deliveries::{self, DeliveryRow},
            events::{self, NewRow, PublishKey},
        },
    },
};

/// An event, and all that is written with it apart from its deliveries.
#[derive(Clone, Debug)]
pub struct Entry {
    pub event: Arc<Event>,
    pub tags: Vec<String>,
    pub ordering_key: Option<String>,
    pub publish_key: Option<PublishKey>,
}

impl Entry {
    pub fn plain(event: Event) -> Self {
        Self { event: Arc::new(event), tags: Vec::new(), ordering_key: None, publish_key: None }
    }
}

pub fn accept(tx: &mut Tx, tenant: TenantKey, entry: &Entry, plan: Vec<Planned>) -> Result<(EventKey, Receipt)> {
    let Entry { event, tags, ordering_key, publish_key } = entry;
    let fan_out = plan.len();
    let key = events::insert(tx, tenant, &NewRow { event, tags, fan_out, publish_key: *publish_key })?;
    for planned in plan {
        let line = planned.ordered.then(|| order::line(ordering_key.as_deref()));
        add_delivery(tx, key, event, planned, line, None)?;
    }
    tx.after_commit(Effect::Published(tenant));
    let receipt = Receipt {
        id: event.id,
        event_type: event.event_type.clone(),
        occurred_at: event.occurred_at,
        deliveries: fan_out,
    };
    Ok((key, receipt))
}

/// `created_at` is for a delivery that is added to its event later.
pub(super) fn add_delivery(
    tx: &mut Tx,
    event_key: EventKey,
    event: &Arc<Event>,
    Planned { endpoint, form, .. }: Planned,
    line: Option<i64>,
    created_at: Option<Time>,
) -> Result<()> {
    let state = match line {
        _ if matches!(form.body, Body::Failed(_)) => State::DeadLettered,
        Some(line) if deliveries::first_in_line(tx, endpoint, line)?.is_some() => State::Blocked,
        _ => State::Pending,
    };
    let row = DeliveryRow {
        key: DeliveryKey { event: event_key, endpoint },
        state,
        progress: Progress::default(),
        id_suffix: DeliveryId::new(event.id).suffix,
        envelope: form.envelope,
        api_version: (form.api_version != event.api_version).then_some(form.api_version),
        created_at,
        redriven_at: None,
        retry_at: None,
        line: line.filter(|_| state.is_unfinished()),
    };
    deliveries::insert(tx, &row)?;
    deliveries::insert_body(tx, row.key, &form.body)?;
    if state == State::Pending {
        let parcel = Parcel { event_key, event: event.clone(), form, progress: row.progress };
        tx.after_commit(Effect::Lane(endpoint, LaneSignal::Fresh(parcel)));
    }
    Ok(())
}
