//! Reading the ledger, redriving one delivery, and sending one event to one endpoint.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    TenantPermit,
    permit::{ManageWebhooks, Need, ReadWebhooks},
};
use crate::{
    domain::{
        attempt::AttemptLine,
        catalog::Catalog,
        delivery::{Delivery, DeliveryDetail, DeliveryQuery, State},
        error::{Code, Error, Result},
        event::Event,
        ids::{DeliveryId, DeliveryKey, EndpointId},
        message::EventLabel,
        page::{List, Page, Paging},
        portal,
        routing::{BodyFormat, Subscription},
    },
    ledger::{
        accept,
        redrive::{Redriver, can_rejoin},
    },
    store::{
        ledger::{
            attempts,
            bodies::{self, Made},
            deliveries,
            delivery_lists::{self, Describer},
            events,
        },
        settings::endpoints,
    },
};

const EXPUNGED: &str = "This event's data has been expunged, so it cannot be sent again.";

pub async fn list(permit: &TenantPermit<ReadWebhooks>, query: DeliveryQuery) -> Result<Page<Delivery>> {
    let (paging, now) = (Paging::new(List::Deliveries, query.limit, query.cursor.as_deref())?, permit.app.clock.now());
    permit.read(move |db, permit| delivery_lists::list(db, permit.tenant.key, &query, paging, now)).await
}

/// A body that no lane has made yet is made for the reply, and not stored.
pub async fn get(permit: &TenantPermit<ReadWebhooks>, id: DeliveryId) -> Result<DeliveryDetail> {
    let read = permit.read(move |db, permit| {
        let row = deliveries::find(db, permit.tenant.key, id)?;
        let event = events::get(db, row.key.event)?;
        let attempts = attempts::of_delivery(db, &row, &EventLabel::new(&event, row.envelope))?;
        let delivery = Describer::new(db, permit.app.clock.now()).describe(&row)?;
        let stored = match events::markers(db, row.key.event)?.expunged {
            true => Some(Err(EXPUNGED.to_owned())),
            false => bodies::of_delivery(db, &row)?,
        };
        Ok((delivery, attempts, stored, bodies::format(db, &row, event.api_version)?, event))
    });
    let (delivery, mut attempts, stored, format, event) = read.await?;
    reword_for(permit, attempts.iter_mut().map(|attempt| &mut attempt.error));
    let payload = match stored {
        Some(stored) => stored,
        None => make(permit, format, event).await?,
    };
    Ok(DeliveryDetail {
        delivery,
        response_body: attempts.last().and_then(|attempt| attempt.response_body.clone()),
        attempts,
        transform_error: payload.as_ref().err().cloned(),
        payload_json: payload.ok(),
    })
}

async fn make<N: Need>(permit: &TenantPermit<N>, format: BodyFormat, event: Event) -> Result<Made> {
    let tenant_id = permit.tenant.id.clone();
    match format.revision {
        Some(_) => permit.app.heavy(permit.party(), event.data.len(), move || format.make(&event, &tenant_id)).await,
        None => Ok(format.make(&event, &tenant_id)),
    }
}

/// Newest first.
pub async fn latest_attempts(permit: &TenantPermit<ReadWebhooks>, limit: usize) -> Result<Vec<AttemptLine>> {
    let mut lines = permit.read(move |db, permit| attempts::latest(db, permit.tenant.key, limit)).await?;
    reword_for(permit, lines.iter_mut().map(|line| &mut line.error));
    Ok(lines)
}

/// A customer can do nothing about the server's flags.
fn reword_for<'a>(permit: &TenantPermit<ReadWebhooks>, errors: impl Iterator<Item = &'a mut Option<String>>) {
    for error in errors.flatten().filter(|_| permit.caller.is_customer()) {
        *error = portal::before_flag(error);
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RedriveInput {
    /// Also redrives a delivery that has succeeded.
    pub force: Option<bool>,
}

/// A body that could not be made is tried again with today's settings. If it still cannot be, the delivery is returned
/// as it stands: dead-lettered.
pub async fn redrive(permit: &TenantPermit<ManageWebhooks>, id: DeliveryId, input: RedriveInput) -> Result<Delivery> {
    let catalog = permit.app.catalog().await?;
    let failure = failure_today(permit, id, catalog.clone()).await;
    let redrive = permit.change(move |tx, permit| {
        let refuse = |why| Err(Error::new(Code::NotRedrivable, why));
        let row = deliveries::find(tx, permit.tenant.key, id)?;
        let Some(endpoint) = endpoints::get(tx, row.key.endpoint)?.filter(|endpoint| !endpoint.deleted) else {
            return refuse(
                "This delivery's endpoint has been deleted. Create another, and recover missed events to it.",
            );
        };
        if events::markers(tx, row.key.event)?.expunged {
            return refuse(EXPUNGED);
        }
        match row.state {
            State::Retrying | State::DeadLettered => {}
            State::Succeeded if input.force == Some(true) => {}
            State::Succeeded => {
                return refuse(r#"This delivery has succeeded. To send it again, pass {"force": true}."#);
            }
            _ => return refuse("This delivery is pending. It can be redriven once it is retrying or dead-lettered."),
        }
        let row = match failure? {
            Some(why) if bodies::has_failed(tx, row.key)? => bodies::put_failure(tx, row.key, &why).map(|()| row)?,
            _ => {
                endpoints::end_hold(tx, endpoint.key)?;
                Redriver::new(&endpoint, &catalog, can_rejoin(&endpoint)).redrive(tx, row)?
            }
        };
        permit.audit(tx, "delivery.redrive", &id.to_string())?;
        Describer::new(tx, tx.now).describe(&row)
    });
    redrive.await
}

/// For a delivery whose body could not be made, why today's settings cannot make it either, if they cannot.
async fn failure_today(
    permit: &TenantPermit<ManageWebhooks>,
    id: DeliveryId,
    catalog: Arc<Catalog>,
) -> Result<Option<String>> {
    let read = permit.read(move |db, permit| {
        let row = deliveries::find(db, permit.tenant.key, id)?;
        let Some(endpoint) = endpoints::get(db, row.key.endpoint)? else { return Ok(None) };
        let format = Redriver::new(&endpoint, &catalog, false).new_format(db, &row)?;
        format.map(|format| Ok((format, events::get(db, row.key.event)?))).transpose()
    });
    match read.await? {
        Some((format, event)) => Ok(make(permit, format, event).await?.err()),
        None => Ok(None),
    }
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SendInput {
    #[schema(example = "evt_019f1d8c6a007c3e9b41d27f5e08a6c4")]
    pub event_id: String,
}

/// Gives an event a delivery to an endpoint that has none for it, whatever its filters and its condition say.
pub async fn send(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, input: SendInput) -> Result<Delivery> {
    permit.app.store.check_writable()?;
    let catalog = permit.app.catalog().await?;
    let send = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        let key = input.event_id.parse().and_then(|id| events::find(tx, permit.tenant.key, id));
        let key = key.map_err(|error| error.at("eventId"))?;
        if deliveries::get(tx, DeliveryKey { event: key, endpoint: endpoint.key })?.is_some() {
            let detail = "has a delivery to this endpoint already. To send it again, redrive that one.";
            return Err(Error::new(Code::Conflict, detail).at("eventId"));
        }
        if events::markers(tx, key)?.expunged {
            return Err(Error::new(Code::NotRedrivable, EXPUNGED));
        }
        let event = events::get(tx, key)?;
        let planned = Subscription::new(&endpoint).plan_by_hand(&event.event_type, event.api_version, &catalog);
        let row = accept::add_later(tx, permit.tenant.key, (key, &event), &planned)?;
        endpoints::end_hold(tx, endpoint.key)?;
        let delivery = Describer::new(tx, tx.now).describe(&row)?;
        permit.audit(tx, "delivery.send", &delivery.id.to_string()).map(|()| delivery)
    });
    send.await
}
