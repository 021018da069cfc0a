//! Reading the ledger, and redriving one delivery.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    TenantPermit,
    permit::{ManageWebhooks, ReadWebhooks},
};
use crate::{
    domain::{
        attempt::AttemptLine,
        delivery::{Delivery, DeliveryDetail, DeliveryQuery, State},
        error::{Code, Error, Result},
        event_type,
        ids::DeliveryId,
        page::{List, Page, Paging},
        routing::Route,
    },
    ledger,
    signals::{Effect, LaneSignal},
    store::{
        ledger::{
            attempts, deliveries,
            delivery_lists::{self, Describer},
            events,
        },
        settings::endpoints,
    },
};

pub async fn list(permit: &TenantPermit<ReadWebhooks>, query: DeliveryQuery) -> Result<Page<Delivery>> {
    event_type::check_criterion("eventType", query.event_type.as_deref())?;
    let (paging, now) = (Paging::new(List::Deliveries, query.limit, query.cursor.as_deref())?, permit.app.clock.now());
    permit.read(move |db, permit| delivery_lists::list(db, permit.tenant.key, &query, paging, now)).await
}

pub async fn get(permit: &TenantPermit<ReadWebhooks>, id: DeliveryId) -> Result<DeliveryDetail> {
    let get = permit.read(move |db, permit| {
        let row = deliveries::find(db, permit.tenant.key, id)?;
        let event = events::get(db, row.key.event)?;
        let attempts = attempts::of_delivery(db, row.key, &event)?;
        let payload = deliveries::form(db, &row, &event)?.render(&event, &permit.tenant.id).map_err(str::to_owned);
        Ok(DeliveryDetail {
            delivery: Describer::new(db, permit.app.clock.now()).describe(&row)?,
            response_body: attempts.last().and_then(|attempt| attempt.response_body.clone()),
            attempts,
            transform_error: payload.as_ref().err().cloned(),
            payload_json: payload.ok(),
        })
    });
    get.await
}

/// Newest first.
pub async fn latest_attempts(permit: &TenantPermit<ReadWebhooks>, limit: usize) -> Result<Vec<AttemptLine>> {
    permit.read(move |db, permit| attempts::latest(db, permit.tenant.key, limit)).await
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RedriveInput {
    /// Also redrives a delivery that has succeeded.
    pub force: Option<bool>,
}

pub async fn redrive(permit: &TenantPermit<ManageWebhooks>, id: DeliveryId, input: RedriveInput) -> Result<Delivery> {
    let catalog = permit.app.catalog().await?;
    let redrive = permit.change(move |tx, permit| {
        let refuse = |why| Err(Error::new(Code::NotRedrivable, why));
        let row = deliveries::find(tx, permit.tenant.key, id)?;
        let Some(endpoint) = endpoints::get(tx, row.key.endpoint)?.filter(|endpoint| !endpoint.deleted) else {
            return refuse(
                "This delivery's endpoint has been deleted. Create another, and recover missed events to it.",
            );
        };
        match row.state {
            State::Retrying | State::DeadLettered => {}
            State::Succeeded if input.force == Some(true) => {}
            State::Succeeded => {
                return refuse(r#"This delivery has succeeded. To send it again, pass {"force": true}."#);
            }
            _ => return refuse("This delivery is pending. It can be redriven once it is retrying or dead-lettered."),
        }
        let row = ledger::redrive::redrive(tx, row, &Route::new(&endpoint)?, &catalog)?;
        tx.after_commit(Effect::Lane(endpoint.key, LaneSignal::Changed));
        permit.audit(tx, "delivery.redrive", &id.to_string())?;
        Describer::new(tx, tx.now).describe(&row)
    });
    redrive.await
}
