//! Operating an endpoint: pausing, resuming, rotating its secret and testing it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{TenantPermit, permit::ManageWebhooks};
use crate::{
    domain::{
        delivery::Form,
        endpoint::{Endpoint, PausedReason, Secret},
        error::{Code, Error, Result},
        event::{Event, check_data},
        event_type,
        ids::{DeliveryId, DeliveryKey, EndpointId, EventId, RecoveryId},
        input,
        routing::{Planned, Route},
    },
    ledger::{
        accept::{Entry, accept},
        recover,
    },
    store::{
        ledger::{deliveries, recoveries::RecoveryRow, timeline},
        settings::endpoints,
    },
};

type Permit = TenantPermit<ManageWebhooks>;

/// An endpoint that is paused already keeps its reason.
pub async fn pause(permit: &Permit, id: EndpointId) -> Result<Endpoint> {
    let pause = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        if endpoints::set_paused(tx, endpoint.key, Some(PausedReason::Manual))? {
            permit.audit(tx, "endpoint.pause", &endpoint.label())?;
        }
        Ok(endpoints::find(tx, permit.tenant.key, id)?.view(tx.now))
    });
    pause.await
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ResumeInput {
    /// Also gives every dead-lettered delivery a fresh schedule.
    pub redrive_dead_lettered: Option<bool>,
}

pub async fn resume(permit: &Permit, id: EndpointId, input: ResumeInput) -> Result<Endpoint> {
    let resume = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        if endpoints::set_paused(tx, endpoint.key, None)? {
            permit.audit(tx, "endpoint.resume", &endpoint.label())?;
        }
        if input.redrive_dead_lettered == Some(true) {
            let mut recovery = RecoveryRow {
                id: RecoveryId(tx.clock.uuid()),
                endpoint: endpoint.key,
                include_missed: false,
                remaining: timeline::ranges(tx, None, None)?,
                matched: endpoint.health.dead_lettered,
                queued: 0,
            };
            recover::step(tx, &mut recovery)?;
            permit.audit(tx, "endpoint.recover", &endpoint.label())?;
        }
        Ok(endpoints::find(tx, permit.tenant.key, id)?.view(tx.now))
    });
    resume.await
}

#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RotateInput {
    /// How long deliveries also carry the previous secret's signature. 0, for a leak, ends it now.
    #[schema(maximum = 604800, default = 86400)]
    pub grace_seconds: Option<u32>,
    /// Made for you, if left out.
    #[schema(min_length = 16, max_length = 256)]
    pub secret: Option<String>,
}

pub async fn rotate_secret(permit: &Permit, id: EndpointId, input: RotateInput) -> Result<Endpoint> {
    let grace = input::within("graceSeconds", input.grace_seconds.unwrap_or(86_400), 0..=604_800)?;
    let secret = Secret::imported_or_new(input.secret.as_deref())?;
    set_secrets(permit, id, "endpoint.rotate_secret", Some(secret), Duration::from_secs(grace.into())).await
}

pub async fn expire_previous_secret(permit: &Permit, id: EndpointId) -> Result<Endpoint> {
    set_secrets(permit, id, "endpoint.expire_previous_secret", None, Duration::ZERO).await
}

/// Keeps today's secret as the previous one for `grace`, and puts `new` in its place if there is one.
async fn set_secrets(
    permit: &Permit,
    id: EndpointId,
    action: &'static str,
    new: Option<Secret>,
    grace: Duration,
) -> Result<Endpoint> {
    let set = permit.change(move |tx, permit| {
        let master_key = permit.app.master_key();
        let mut endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        let mut credentials = master_key.open_credentials(&endpoint)?;
        credentials.previous_secret = (!grace.is_zero()).then(|| credentials.secret.clone());
        credentials.secret = new.clone().unwrap_or(credentials.secret);
        endpoint.previous_secret_expires_at = (!grace.is_zero()).then(|| tx.now + grace);
        endpoint.sealed_credentials = master_key.seal_credentials(id, &credentials)?;
        endpoints::update(tx, &endpoint)?;
        permit.audit(tx, action, &endpoint.label())?;
        Ok(Endpoint { secret: new, ..endpoint.view(tx.now) })
    });
    set.await
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TestInput {
    #[schema(example = "booking.created")]
    pub event_type: String,
    /// The catalog's sample, or else `{}`, if left out.
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Value)]
    pub data: Option<Box<RawValue>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestSent {
    pub delivery_id: DeliveryId,
}

/// Sends an event with `livemode: false` to this endpoint alone, through the real queue.
pub async fn test(permit: &Permit, id: EndpointId, input: TestInput) -> Result<TestSent> {
    permit.app.store.check_writable()?;
    let prepared = prepare_test(permit, id, input).await;
    let test = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        let (event, form) = prepared?;
        if endpoint.is_paused() {
            return Err(Error::new(Code::EndpointPaused, "This endpoint is paused. Resume it, then send the test."));
        }
        let plan = vec![Planned { endpoint: endpoint.key, ordered: false, form }];
        let (event, receipt) = accept(tx, permit.tenant.key, &Entry::plain(event), plan)?;
        permit.audit(tx, "endpoint.test", &endpoint.label())?;
        let row = deliveries::get(tx, DeliveryKey { event, endpoint: endpoint.key })?;
        let suffix = row.ok_or_else(|| Error::internal("the test has no delivery"))?.id_suffix;
        Ok(TestSent { delivery_id: DeliveryId { event: receipt.id, suffix } })
    });
    test.await
}

async fn prepare_test(permit: &Permit, id: EndpointId, input: TestInput) -> Result<(Event, Form)> {
    let endpoint = permit.read(move |db, permit| endpoints::find(db, permit.tenant.key, id)).await?;
    let (catalog, shared) = (permit.app.catalog().await?, permit.clone());
    let prepare = permit.heavy(move || {
        let TestInput { event_type, data } = input;
        let entry = event_type::check(&event_type).and_then(|()| shared.rules(&catalog).check_type(&event_type));
        let sample = entry.map_err(|error| error.at("eventType"))?.and_then(|entry| entry.sample.as_deref());
        let event = Event {
            id: EventId(shared.app.clock.uuid()),
            occurred_at: shared.app.clock.now(),
            api_version: catalog.current_version(),
            livemode: false,
            data: data.as_deref().or(sample).map_or("{}", RawValue::get).into(),
            event_type,
        };
        if data.is_some() {
            check_data(&event.data, shared.app.config.max_payload_bytes).map_err(|error| error.at("data"))?;
            catalog.check_schema(&event)?;
        }
        let form = Route::new(&endpoint)?.form(&event, &catalog);
        Ok((event, form))
    });
    prepare.await?
}
