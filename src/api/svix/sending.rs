//! Having an endpoint sent something by hand: an example, one message again, or all that it missed.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{
    messages::MessageOut,
    request::{Application, Body, NoInput, name},
};
use crate::{
    api::{
        input::Path,
        reply::{Accepted, Json},
        router::Router,
    },
    domain::{
        delivery::Status,
        error::{Code, Error, Result},
        ids::RecoveryId,
        recovery::{Recovery, RecoveryInput},
        time::Time,
    },
    ops::{
        TenantPermit, catalog,
        controls::{self, TestInput},
        deliveries::{self, RedriveInput, SendInput},
        history,
        named::endpoints,
        permit::ManageWebhooks,
        recoveries,
    },
};

type Manager = Application<ManageWebhooks>;

pub fn routes(router: &mut Router) {
    router.add("POST A/endpoint/{endpoint_id}/send-example", "sendExample", "Send a test delivery", send_example);
    router.add("POST A/endpoint/{endpoint_id}/recover", "recover", "Send again what failed in a span of time", recover);
    router.add("POST A/endpoint/{endpoint_id}/replay-missing", "replayMissing", "Send what it was never sent", replay);
    router.add(
        "POST A/msg/{msg_id}/endpoint/{endpoint_id}/resend",
        "resend",
        "Send one message to one endpoint",
        resend,
    );
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EventExampleIn {
    event_type: String,
    /// Which of its schema's `examples` to send.
    example_index: Option<usize>,
    /// Sent in place of any example.
    #[schema(value_type = Option<Object>)]
    payload: Option<Box<RawValue>>,
}

/// `None` leaves it to the catalog's sample.
async fn example(
    permit: &TenantPermit<ManageWebhooks>,
    name: &str,
    index: Option<usize>,
) -> Result<Option<Box<RawValue>>> {
    let types = catalog::for_tenant(&permit.to()?).await?.events;
    let schema = types.iter().find(|entry| entry.name == name).and_then(|entry| entry.schema.as_ref());
    let keywords = schema.and_then(|schema| serde_json::from_str::<IndexMap<String, &RawValue>>(schema.get()).ok());
    let examples =
        keywords.and_then(|keywords| serde_json::from_str::<Vec<Box<RawValue>>>(keywords.get("examples")?.get()).ok());
    match examples.into_iter().flatten().nth(index.unwrap_or(0)) {
        None if index > Some(0) => Err(Error::invalid("exampleIndex", "is past the last of the schema's `examples`.")),
        example => Ok(example),
    }
}

async fn send_example(
    Application(permit): Manager,
    path: Path,
    Body(input): Body<EventExampleIn>,
) -> Result<Json<MessageOut>> {
    let id = endpoints::id(&permit, name(&path, "endpoint_id")).await?;
    let data = match input.payload {
        None => example(&permit, &input.event_type, input.example_index).await?,
        payload => payload,
    };
    let sent = controls::test(&permit, id, TestInput { event_type: input.event_type, data, force: None }).await;
    let sent = sent.map_err(|error| match error.code {
        Code::EndpointPaused => Error::new(error.code, "This endpoint is disabled. Enable it first."),
        _ => error,
    })?;
    Ok(Json(history::carried(&permit.to()?, sent.delivery_id).await?.into()))
}

#[derive(Deserialize, ToSchema)]
struct RecoverIn {
    since: Time,
    until: Option<Time>,
}

impl From<RecoverIn> for RecoveryInput {
    fn from(RecoverIn { since, until }: RecoverIn) -> Self {
        Self { since, until, include_missed: None, dry_run: None }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RecoverOut {
    /// Hookwell's own API can follow it.
    id: RecoveryId,
    /// Always `running`.
    status: &'static str,
    task: &'static str,
    updated_at: Time,
}

fn begun(Recovery { id, .. }: &Recovery, task: &'static str) -> Accepted<RecoverOut> {
    let (seconds, nanos) = id.0.get_timestamp().map(|made| made.to_unix()).unwrap_or_default();
    let updated_at = Time::from_millis(seconds as i64 * 1000 + i64::from(nanos / 1_000_000));
    Json(RecoverOut { id: *id, status: "running", task, updated_at })
}

async fn recover(
    Application(permit): Manager,
    path: Path,
    Body(span): Body<RecoverIn>,
) -> Result<Accepted<RecoverOut>> {
    let id = endpoints::id(&permit, name(&path, "endpoint_id")).await?;
    Ok(begun(&recoveries::start(&permit, id, span.into()).await?, "endpoint.recover"))
}

async fn replay(Application(permit): Manager, path: Path, Body(span): Body<RecoverIn>) -> Result<Accepted<RecoverOut>> {
    let id = endpoints::id(&permit, name(&path, "endpoint_id")).await?;
    Ok(begun(&recoveries::send_missed(&permit, id, span.into()).await?, "endpoint.replay"))
}

#[derive(Serialize, ToSchema)]
struct EmptyResponse {}

async fn resend(Application(permit): Manager, path: Path, _: NoInput) -> Result<Accepted<EmptyResponse>> {
    let endpoint = name(&path, "endpoint_id");
    match history::delivery(&permit.to()?, name(&path, "msg_id"), endpoint.clone()).await? {
        // It is about to be sent as it is.
        (_, Some(delivery)) if delivery.status == Status::Pending => {}
        (_, Some(delivery)) => {
            deliveries::redrive(&permit, delivery.id, RedriveInput { force: Some(true) }).await?;
        }
        (event, None) => {
            let id = endpoints::id(&permit, endpoint).await?;
            deliveries::send(&permit, id, SendInput { event_id: event.to_string() }).await?;
        }
    }
    Ok(Json(EmptyResponse {}))
}
