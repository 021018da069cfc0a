//! Keys, profiles, branding, the audit trail, and the routes that machines watch.

use crate::{
    api::{
        input::{Body, Path, Query},
        openapi,
        reply::{Created, Json, OpenMetrics},
        router::Router,
    },
    domain::{
        api_key::{ApiKey, ApiKeyInput, CreatedApiKey},
        audit::{AuditEntry, AuditQuery},
        branding::{Branding, BrandingInput},
        error::Result,
        page::{Page, PageQuery},
        profile::{Profile, ProfileInput},
    },
    ops::{
        Permit, audit, branding, keys,
        permit::{Administer, Inspect, ReadMetrics},
        profiles, stats,
    },
    web::health,
};

type Reader = Permit<Inspect>;
type Admin = Permit<Administer>;

pub fn routes(router: &mut Router) {
    router.add("GET /api/v1/keys", "listKeys", "List API keys", list_keys);
    router.add("POST /api/v1/keys", "createKey", "Create an API key. It is shown this once", create_key);
    router.add("DELETE /api/v1/keys/{id}", "revokeKey", "Revoke an API key, from the next request", revoke_key);
    router.add("GET /api/v1/profiles", "listProfiles", "List profiles", list_profiles);
    let put = router.add("PUT /api/v1/profiles/{name}", "putProfile", "Create or update a profile", put_profile);
    put.read_only(&["name", "builtIn"]);
    router.add(
        "DELETE /api/v1/profiles/{name}",
        "deleteProfile",
        "Delete a profile that is not in use",
        delete_profile,
    );
    router.add("GET /api/v1/branding", "getBranding", "Get the name and looks that customers see", get_branding);
    router.add("PUT /api/v1/branding", "putBranding", "Set the name and looks that customers see", put_branding);
    router.add("GET /api/v1/audit", "listAudit", "List changes, newest first", list_audit);
    router.add("GET /metrics", "getMetrics", "Get Prometheus metrics", metrics);
    router.add_public("GET /healthz", "getHealth", "See that the process is alive", health::alive);
    router.add_public("GET /readyz", "getReadiness", "See that events can be accepted and sent", health::ready);
    router.add_public("GET /openapi.json", "getOpenApi", "Get this document", openapi::serve);
}

async fn list_keys(permit: Reader, _: Path, Query(page): Query<PageQuery>) -> Result<Json<Page<ApiKey>>> {
    keys::list(&permit, &page).await.map(Json)
}

async fn create_key(permit: Admin, _: Path, Body(input): Body<ApiKeyInput>) -> Result<Created<CreatedApiKey>> {
    keys::create(&permit, input).await.map(Json)
}

async fn revoke_key(permit: Admin, path: Path, (): ()) -> Result<()> {
    keys::revoke(&permit, path.id()?).await
}

async fn list_profiles(permit: Reader, _: Path, Query(page): Query<PageQuery>) -> Result<Json<Page<Profile>>> {
    profiles::list(&permit, &page).await.map(Json)
}

async fn put_profile(permit: Admin, path: Path, Body(input): Body<ProfileInput>) -> Result<Json<Profile>> {
    profiles::put(&permit, path.text("name"), input).await.map(Json)
}

async fn delete_profile(permit: Admin, path: Path, (): ()) -> Result<()> {
    profiles::delete(&permit, path.text("name")).await
}

async fn get_branding(permit: Reader, _: Path, (): ()) -> Result<Json<Branding>> {
    branding::get(&permit).await.map(Json)
}

async fn put_branding(permit: Admin, _: Path, Body(input): Body<BrandingInput>) -> Result<Json<Branding>> {
    branding::put(&permit, input).await.map(Json)
}

async fn list_audit(permit: Reader, _: Path, Query(query): Query<AuditQuery>) -> Result<Json<Page<AuditEntry>>> {
    audit::list(&permit, query).await.map(Json)
}

async fn metrics(permit: Permit<ReadMetrics>, _: Path, (): ()) -> Result<OpenMetrics> {
    stats::metrics(&permit).await.map(OpenMetrics)
}
