//! Endpoints, and what can be done to one.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        input::{Body, Path, Query},
        reply::{Accepted, Created, Json},
        router::Router,
    },
    domain::{
        delivery::Delivery,
        endpoint::{Endpoint, EndpointInput, EndpointStatus},
        error::Result,
        page::{Page, PageQuery},
        recovery::{Recovery, RecoveryInput},
    },
    ops::{
        Permit, TenantPermit,
        controls::{self, PauseInput, ResumeInput, RotateInput, TestInput, TestSent},
        deliveries::{self, SendInput},
        endpoints::{self, TenantEndpoint},
        permit::{Inspect, ManageWebhooks, ReadWebhooks},
        recoveries,
    },
};

type Reader = TenantPermit<ReadWebhooks>;
type Manager = TenantPermit<ManageWebhooks>;

const READ_ONLY: &[&str] = &[
    "id",
    "tenantId",
    "status",
    "mode",
    "previousSecretExpiresAt",
    "pausedAt",
    "pausedReason",
    "createdAt",
    "updatedAt",
    "skipping",
    "importedId",
    "lastDelivery",
    "expiredUnsent",
    "publicKey",
    "standardSecret",
];

pub fn routes(router: &mut Router) {
    router
        .add("POST T/webhooks", "createEndpoint", "Create an endpoint. Its secret is shown this once", create)
        .needs_idempotency_key();
    router.add("GET T/webhooks", "listEndpoints", "List a tenant's endpoints, newest first", list);
    router.add("GET T/webhooks/{id}", "getEndpoint", "Get an endpoint", get);
    router
        .add("PUT T/webhooks/{id}", "updateEndpoint", "Update an endpoint", update)
        .read_only(READ_ONLY)
        .needs_idempotency_key();
    router
        .add("DELETE T/webhooks/{id}", "deleteEndpoint", "Delete an endpoint, and cancel what waits for it", delete)
        .needs_idempotency_key();
    router
        .add("POST T/webhooks/{id}/pause", "pauseEndpoint", "Hold an endpoint's deliveries, or skip new events", pause)
        .needs_idempotency_key();
    router.add("POST T/webhooks/{id}/resume", "resumeEndpoint", "Send what was held", resume).needs_idempotency_key();
    router
        .add(
            "POST T/webhooks/{id}/rotate-secret",
            "rotateSecret",
            "Change the secret, signing with both for a time",
            rotate,
        )
        .needs_idempotency_key();
    router
        .add("POST T/webhooks/{id}/expire-previous-secret", "expirePreviousSecret", "End a rotation's window", expire)
        .needs_idempotency_key();
    router.add("POST T/webhooks/{id}/test", "testEndpoint", "Send a test delivery", test).needs_idempotency_key();
    router
        .add("POST T/webhooks/{id}/send", "sendEvent", "Send one event, whatever the filters and condition say", send)
        .needs_idempotency_key();
    router
        .add("POST T/webhooks/{id}/recover", "startRecovery", "Send again what failed in a span of time", recover)
        .needs_idempotency_key();
    router.add("GET T/webhooks/{id}/recoveries/{recoveryId}", "getRecovery", "Follow a recovery", recovery);
    router.add("GET /api/v1/endpoints", "listAllEndpoints", "List every tenant's endpoints", list_all);
}

async fn create(permit: Manager, _: Path, Body(input): Body<EndpointInput>) -> Result<Created<Endpoint>> {
    endpoints::create(&permit, input).await.map(Json)
}

async fn list(permit: Reader, _: Path, (): ()) -> Result<Json<Vec<Endpoint>>> {
    endpoints::list(&permit).await.map(Json)
}

async fn get(permit: Reader, path: Path, (): ()) -> Result<Json<Endpoint>> {
    endpoints::get(&permit, path.id()?).await.map(Json)
}

async fn update(permit: Manager, path: Path, Body(input): Body<EndpointInput>) -> Result<Json<Endpoint>> {
    endpoints::update(&permit, path.id()?, input).await.map(Json)
}

async fn delete(permit: Manager, path: Path, (): ()) -> Result<()> {
    endpoints::delete(&permit, path.id()?).await
}

async fn pause(permit: Manager, path: Path, Body(input): Body<PauseInput>) -> Result<Json<Endpoint>> {
    controls::pause(&permit, path.id()?, input).await.map(Json)
}

async fn resume(permit: Manager, path: Path, Body(input): Body<ResumeInput>) -> Result<Json<Endpoint>> {
    controls::resume(&permit, path.id()?, input).await.map(Json)
}

async fn rotate(permit: Manager, path: Path, Body(input): Body<RotateInput>) -> Result<Json<Endpoint>> {
    controls::rotate_secret(&permit, path.id()?, input).await.map(Json)
}

async fn expire(permit: Manager, path: Path, (): ()) -> Result<Json<Endpoint>> {
    controls::expire_previous_secret(&permit, path.id()?).await.map(Json)
}

async fn test(permit: Manager, path: Path, Body(input): Body<TestInput>) -> Result<Accepted<TestSent>> {
    controls::test(&permit, path.id()?, input).await.map(Json)
}

async fn send(permit: Manager, path: Path, Body(input): Body<SendInput>) -> Result<Accepted<Delivery>> {
    deliveries::send(&permit, path.id()?, input).await.map(Json)
}

async fn recover(permit: Manager, path: Path, Body(input): Body<RecoveryInput>) -> Result<Accepted<Recovery>> {
    recoveries::start(&permit, path.id()?, input).await.map(Json)
}

async fn recovery(permit: Reader, path: Path, (): ()) -> Result<Json<Recovery>> {
    recoveries::get(&permit, path.id()?, path.text("recoveryId").parse()?).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct EndpointQuery {
    status: Option<EndpointStatus>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    limit: Option<usize>,
    /// The previous page's `nextCursor`.
    cursor: Option<String>,
}

async fn list_all(
    permit: Permit<Inspect>,
    _: Path,
    Query(query): Query<EndpointQuery>,
) -> Result<Json<Page<TenantEndpoint>>> {
    let EndpointQuery { status, limit, cursor } = query;
    endpoints::list_all(&permit, status, &PageQuery { limit, cursor }).await.map(Json)
}
