//! Writing an event with its deliveries. Acceptance only records: no body is made here.

use std::sync::Arc;

use super::order;
use crate::{
    domain::{
        delivery::{Progress, State},
        error::Result,
        event::{Event, Receipt},
        ids::{DeliveryId, DeliveryKey, EventKey, TenantKey},
        markers::Markers,
        message::FreshDelivery,
        routing::{BodyFormat, Planned},
        time::Time,
    },
    signals::{Effect, HandOver},
    store::{
        Tx,
        ledger::{
            deliveries::{self, DeliveryRow},
            events::{self, NewRow, PublishKey},
            revisions::RevisionKeys,
        },
    },
};

/// The lanes that an event for more endpoints than this opens take their turns apart from the tenant's others.
const FEW_ENDPOINTS: usize = 16;

/// An event, and all that is written with it apart from its deliveries.
#[derive(Clone, Debug)]
pub struct Entry {
    pub event: Arc<Event>,
    pub markers: Markers,
    pub ordering_key: Option<String>,
    pub publish_key: Option<PublishKey>,
}

impl Entry {
    pub fn plain(event: Event) -> Self {
        Self { event: Arc::new(event), markers: Markers::default(), ordering_key: None, publish_key: None }
    }
}

pub fn accept(tx: &mut Tx, tenant: TenantKey, entry: &Entry, plan: Vec<Planned>) -> Result<(EventKey, Receipt)> {
    let Entry { event, markers, ordering_key, publish_key } = entry;
    let fan_out = plan.len();
    let key = events::insert(tx, tenant, &NewRow { event, markers, fan_out, publish_key: *publish_key })?;
    let mut revisions = RevisionKeys::new(tenant, key);
    for planned in plan {
        let line = planned.ordered.then(|| order::line(ordering_key.as_deref()));
        let row = add_delivery(tx, &mut revisions, (key, event), &planned, line, None)?;
        if row.state == State::Pending {
            let BodyFormat { envelope, api_version, revision } = planned.format;
            let fresh = revision.is_none().then(|| FreshDelivery {
                event_key: key,
                event: event.clone(),
                envelope,
                api_version,
            });
            let is_one_of_many = fan_out > FEW_ENDPOINTS;
            tx.after_commit(Effect::Accepted(HandOver { tenant, endpoint: planned.endpoint, fresh, is_one_of_many }));
        }
    }
    tx.after_commit(Effect::Published(tenant));
    let receipt = Receipt {
        id: event.id,
        event_type: event.event_type.clone(),
        occurred_at: event.occurred_at,
        deliveries: fan_out,
        accepted_at: tx.now,
    };
    Ok((key, receipt))
}

/// Gives an event that was accepted earlier one more delivery. The caller tells the lane.
pub fn add_later(tx: &mut Tx, tenant: TenantKey, event: (EventKey, &Event), planned: &Planned) -> Result<DeliveryRow> {
    events::mark_routed(tx, event.0)?;
    add_delivery(tx, &mut RevisionKeys::new(tenant, event.0), event, planned, None, Some(tx.now))
}

fn add_delivery(
    tx: &mut Tx,
    revisions: &mut RevisionKeys,
    (event_key, event): (EventKey, &Event),
    Planned { endpoint, format, .. }: &Planned,
    line: Option<i64>,
    created_at: Option<Time>,
) -> Result<DeliveryRow> {
    let state = match line {
        Some(line) if deliveries::first_in_line(tx, *endpoint, line)?.is_some() => State::Blocked,
        _ => State::Pending,
    };
    let revision = format.revision.as_ref().map(|revision| revisions.of(tx, revision));
    let row = DeliveryRow {
        key: DeliveryKey { event: event_key, endpoint: *endpoint },
        state,
        progress: Progress::default(),
        id_suffix: DeliveryId::new(event.id).suffix,
        envelope: format.envelope,
        api_version: (format.api_version != event.api_version).then_some(format.api_version),
        revision: revision.transpose()?,
        created_at,
        redriven_at: None,
        retry_at: None,
        scheduled_at: None,
        line,
        former_line: None,
    };
    deliveries::insert(tx, &row).map(|()| row)
}
