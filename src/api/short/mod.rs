//! The short routes, which are Neltava's: the same endpoints in fewer words, for the key's own tenant.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    input::{Body, Path},
    reply::{Created, Json},
    router::Router,
};
use crate::{
    domain::{
        attempt::AttemptLine,
        endpoint::{EndpointInput, Secret},
        error::{Error, Result},
        ids::EndpointId,
        input,
        time::Time,
    },
    ops::{TenantPermit, catalog, deliveries, endpoints, permit::ManageWebhooks},
};

type Manager = TenantPermit<ManageWebhooks>;

const PROFILE: &str = "neltava";
const EVERYTHING: &str = "*";

pub fn routes(router: &mut Router) {
    router.add("POST /v1/webhooks", "createWebhook", "Create an endpoint with the neltava profile", create);
    router.add("GET /v1/webhooks", "listWebhooks", "List endpoints", list);
    router.add("GET /v1/webhooks/deliveries", "listWebhookAttempts", "List the latest 100 attempts", attempts);
    router.add("DELETE /v1/webhooks/{id}", "deleteWebhook", "Delete an endpoint", delete);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct WebhookInput {
    #[schema(max_length = 2048, example = "https://example.com/webhooks")]
    url: String,
    /// Left out, it means everything, future types too.
    #[schema(min_items = 1, max_items = 10)]
    events: Option<Vec<String>>,
}

#[derive(Serialize, ToSchema)]
struct CreatedWebhook {
    id: EndpointId,
    url: String,
    events: Vec<String>,
    #[schema(value_type = String)]
    secret: Option<Secret>,
}

#[derive(Serialize, ToSchema)]
struct Webhook {
    id: EndpointId,
    url: String,
    events: Vec<String>,
    created_at: Time,
}

#[derive(Serialize, ToSchema)]
struct Webhooks {
    data: Vec<Webhook>,
}

#[derive(Serialize, ToSchema)]
struct AttemptLines {
    data: Vec<AttemptLine>,
}

async fn create(permit: Manager, _: Path, Body(input): Body<WebhookInput>) -> Result<Created<CreatedWebhook>> {
    let event_filters = input.events.unwrap_or_else(|| vec![EVERYTHING.to_owned()]);
    input::count("events", event_filters.len(), 1..=10, "types")?;
    let profile = Some(Some(PROFILE.to_owned()));
    let created =
        endpoints::create(&permit, EndpointInput { url: input.url, event_filters, profile, ..Default::default() });
    let renamed =
        |error: Error| Error { field: error.field.map(|field| field.replace("eventFilters", "events")), ..error };
    let endpoint = created.await.map_err(renamed)?;
    let events = shown_events(endpoint.event_filters, &live_types(&permit).await?);
    Ok(Json(CreatedWebhook { id: endpoint.id, url: endpoint.url, events, secret: endpoint.secret }))
}

async fn list(permit: Manager, _: Path, (): ()) -> Result<Json<Webhooks>> {
    let live = live_types(&permit).await?;
    let data = endpoints::list(&permit.to()?).await?.into_iter().map(|endpoint| Webhook {
        id: endpoint.id,
        url: endpoint.url,
        events: shown_events(endpoint.event_filters, &live),
        created_at: endpoint.created_at,
    });
    Ok(Json(Webhooks { data: data.collect() }))
}

async fn live_types(permit: &Manager) -> Result<Vec<String>> {
    let types = catalog::for_tenant(&permit.to()?).await?.events;
    Ok(types.into_iter().filter(|entry| entry.live).map(|entry| entry.name).collect())
}

/// Neltava's clients know no wildcard, so everything is spelled out while there is something to spell.
fn shown_events(filters: Vec<String>, live: &[String]) -> Vec<String> {
    if filters == [EVERYTHING] && !live.is_empty() { live.to_vec() } else { filters }
}

async fn attempts(permit: Manager, _: Path, (): ()) -> Result<Json<AttemptLines>> {
    Ok(Json(AttemptLines { data: deliveries::latest_attempts(&permit.to()?, 100).await? }))
}

async fn delete(permit: Manager, path: Path, (): ()) -> Result<()> {
    endpoints::delete(&permit, path.id()?).await
}
