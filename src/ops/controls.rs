//! Operating an endpoint: pausing, resuming, rotating its secret and testing it.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{TenantPermit, alerts, permit::ManageWebhooks};
use crate::{
    domain::{
        catalog::Catalog,
        endpoint::{Endpoint, EndpointRecord, PausedReason, Secret},
        error::{Code, Error, Result},
        event::{Event, check_data},
        event_type,
        ids::{DeliveryId, DeliveryKey, EndpointId, EventId, RecoveryId},
        input,
        routing::Subscription,
    },
    ledger::{
        accept::{Entry, accept},
        recover, redrive,
    },
    store::{
        Tx,
        ledger::{deliveries, queue, recoveries::RecoveryRow, timeline},
        settings::endpoints,
    },
};

type Permit = TenantPermit<ManageWebhooks>;

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PauseInput {
    /// Events that are accepted during the pause get no delivery. A recovery with `includeMissed` can still send them.
    pub skip: Option<bool>,
}

/// An endpoint that is paused already keeps its reason, and whether it skips unless that is stated.
pub async fn pause(permit: &Permit, id: EndpointId, input: PauseInput) -> Result<Endpoint> {
    let pause = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        begin_pause(tx, permit, &endpoint, input)?;
        Ok(endpoints::find(tx, permit.tenant.key, id)?.view(tx.now))
    });
    pause.await
}

pub(super) fn begin_pause(tx: &mut Tx, permit: &Permit, endpoint: &EndpointRecord, input: PauseInput) -> Result<()> {
    let has_paused = endpoints::set_paused(tx, endpoint.key, Some(PausedReason::Manual))?;
    if endpoints::set_skipping(tx, endpoint, input.skip.unwrap_or(endpoint.is_skipping))? || has_paused {
        permit.audit(tx, "endpoint.pause", &endpoint.label())?;
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ResumeInput {
    /// Also gives every dead-lettered delivery a fresh schedule.
    pub redrive_dead_lettered: Option<bool>,
}

/// Waiting retries are tried at once. An endpoint that is active already is left as it is, unless there are dead
/// letters to redrive.
pub async fn resume(permit: &Permit, id: EndpointId, input: ResumeInput) -> Result<Endpoint> {
    let resume = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        end_pause(tx, permit, &endpoint, input)?;
        Ok(endpoints::find(tx, permit.tenant.key, id)?.view(tx.now))
    });
    resume.await
}

pub(super) fn end_pause(tx: &mut Tx, permit: &Permit, endpoint: &EndpointRecord, input: ResumeInput) -> Result<()> {
    let (was_paused, redrives) = (endpoint.is_paused(), input.redrive_dead_lettered == Some(true));
    if was_paused {
        endpoints::set_paused(tx, endpoint.key, None)?;
        endpoints::set_skipping(tx, endpoint, false)?;
        permit.audit(tx, "endpoint.resume", &endpoint.label())?;
    }
    if redrives {
        permit.audit(tx, "endpoint.recover", &endpoint.label())?;
    }
    if was_paused || redrives {
        let mut recovery = RecoveryRow {
            id: RecoveryId(tx.clock.uuid()),
            endpoint: endpoint.key,
            redrives,
            include_missed: false,
            rejoins: redrives && redrive::can_rejoin(endpoint),
            remaining: timeline::ranges(tx, None, None)?,
            matched: if redrives { endpoint.health.dead_lettered } else { 0 },
            queued: 0,
        };
        endpoints::end_hold(tx, endpoint.key)?;
        recover::step(tx, &mut recovery)?;
    }
    Ok(())
}

#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RotateInput {
    /// How long deliveries also carry the previous secret's signature. 0, for a leak, ends it now.
    #[schema(maximum = 604800, default = 86400)]
    pub grace_seconds: Option<u32>,
    /// Made for you, if left out. With Ed25519, a `whsk_` key.
    #[schema(min_length = 16, max_length = 256)]
    pub secret: Option<String>,
}

pub async fn rotate_secret(permit: &Permit, id: EndpointId, input: RotateInput) -> Result<Endpoint> {
    let grace = input::within("graceSeconds", input.grace_seconds.unwrap_or(86_400), 0..=604_800)?;
    let rotate = permit.change(move |tx, permit| {
        let mut endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        let secret = Secret::imported_or_new(input.secret.as_deref(), endpoint.settings.signing)?;
        replace_secret(tx, permit, &mut endpoint, Some(secret.clone()), Duration::from_secs(grace.into()))?;
        permit.audit(tx, "endpoint.rotate_secret", &endpoint.label())?;
        Ok(endpoint.view(tx.now).revealing(Some(secret)))
    });
    rotate.await
}

pub async fn expire_previous_secret(permit: &Permit, id: EndpointId) -> Result<Endpoint> {
    let expire = permit.change(move |tx, permit| {
        let mut endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        replace_secret(tx, permit, &mut endpoint, None, Duration::ZERO)?;
        permit.audit(tx, "endpoint.expire_previous_secret", &endpoint.label())?;
        Ok(endpoint.view(tx.now))
    });
    expire.await
}

/// Keeps today's secret as the previous one for `grace`, and puts `new` in its place if there is one.
pub(super) fn replace_secret(
    tx: &mut Tx,
    permit: &Permit,
    endpoint: &mut EndpointRecord,
    new: Option<Secret>,
    grace: Duration,
) -> Result<()> {
    let master_key = permit.app.master_key();
    let mut credentials = master_key.open_credentials(endpoint)?;
    credentials.previous_secret = (!grace.is_zero()).then(|| credentials.secret.clone());
    credentials.secret = new.unwrap_or(credentials.secret);
    endpoint.settings.note_secret(&credentials.secret);
    endpoint.previous_secret_expires_at = (!grace.is_zero()).then(|| tx.now + grace);
    endpoint.sealed_credentials = master_key.seal_credentials(endpoint.id, &credentials)?;
    endpoint.updated_at = tx.now;
    endpoints::update(tx, endpoint)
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
    /// Sends it even if the endpoint is paused. It then gets one attempt, and its retries wait like the rest.
    pub force: Option<bool>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestSent {
    pub delivery_id: DeliveryId,
}

/// Sends an event with `livemode: false` to this endpoint alone, through the real queue.
pub async fn test(permit: &Permit, id: EndpointId, input: TestInput) -> Result<TestSent> {
    permit.app.store.check_writable()?;
    let (is_forced, catalog) = (input.force == Some(true), permit.app.catalog().await?);
    let checked = test_event(permit, catalog.clone(), input).await;
    let test = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        let event = checked?;
        if endpoint.is_paused() && !is_forced {
            let detail = r#"This endpoint is paused. Resume it, or send the test with {"force": true}."#;
            return Err(Error::new(Code::EndpointPaused, detail));
        }
        let plan = vec![Subscription::new(&endpoint).plan_by_hand(&event.event_type, event.api_version, &catalog)];
        let (event, receipt) = accept(tx, permit.tenant.key, &Entry::plain(event), plan)?;
        permit.audit(tx, "endpoint.test", &endpoint.label())?;
        let key = DeliveryKey { event, endpoint: endpoint.key };
        if endpoint.is_paused() {
            queue::force_test(tx, key)?;
        }
        endpoints::end_hold(tx, endpoint.key)?;
        let row = deliveries::get(tx, key)?;
        let suffix = row.ok_or_else(|| Error::internal("the test has no delivery"))?.id_suffix;
        Ok(TestSent { delivery_id: DeliveryId { event: receipt.id, suffix } })
    });
    test.await
}

async fn test_event(permit: &Permit, catalog: Arc<Catalog>, input: TestInput) -> Result<Event> {
    let shared = permit.clone();
    let prepare = permit.heavy(move || {
        let TestInput { event_type, data, .. } = input;
        let entry = event_type::check(&event_type).and_then(|()| shared.rules(&catalog).check_type(&event_type));
        let sample = entry.map_err(|error| error.at("eventType"))?.and_then(|entry| alerts::sample(&shared.app, entry));
        let event = Event {
            id: EventId(shared.app.clock.uuid()),
            occurred_at: shared.app.clock.now(),
            api_version: catalog.current_version(),
            livemode: false,
            data: data.as_deref().or(sample.as_deref()).map_or("{}", RawValue::get).into(),
            event_type,
        };
        if data.is_some() {
            check_data(&event.data, shared.app.config.max_payload_bytes).map_err(|error| error.at("data"))?;
            catalog.check_schema(&event)?;
        }
        Ok(event)
    });
    prepare.await?
}
