//! The catalog: event types and API versions.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    api::{
        input::{Body, File, Path},
        reply::Json,
        router::Router,
    },
    domain::{
        catalog::{Downgrades, EventType, EventTypeInput, Version, file::CatalogImport},
        error::{Error, Result},
    },
    ops::{
        Permit, TenantPermit,
        catalog::{
            self, CatalogExport, TenantCatalog,
            import::{self, ImportQuery, ImportReport},
            withdrawal,
        },
        permit::{Administer, Inspect, ReadWebhooks},
    },
};

type Admin = Permit<Administer>;

pub fn routes(router: &mut Router) {
    router.add("GET T/webhooks/catalog", "getCatalog", "List the event types that a tenant can receive", for_tenant);
    router.add("GET /api/v1/catalog", "exportCatalog", "Export the catalog, with what has been published", export);
    let put = router.add("PUT /api/v1/catalog", "importCatalog", "Add and update types and versions", put);
    put.read_only(CatalogImport::READ_ONLY).bulk();
    let line = "POST /api/v1/catalog/import";
    router.add(line, "importCatalogFile", "Import an OpenAPI description or an export", import_file).bulk();
    router.add("PUT /api/v1/catalog/events/{type}", "putEventType", "Declare or update an event type", put_type);
    router.add("DELETE /api/v1/catalog/events/{type}", "deleteEventType", "Remove an event type's entry", delete_type);
    let line = "PUT /api/v1/catalog/versions/{version}";
    router.add(line, "putVersion", "Add the next API version, or correct one", put_version).read_only(&["version"]);
    let line = "DELETE /api/v1/catalog/versions/{version}";
    router.add(line, "deleteVersion", "Delete the newest API version, while nothing uses it", delete_version);
}

async fn for_tenant(permit: TenantPermit<ReadWebhooks>, _: Path, (): ()) -> Result<Json<TenantCatalog>> {
    catalog::for_tenant(&permit).await.map(Json)
}

async fn export(permit: Permit<Inspect>, _: Path, (): ()) -> Result<Json<CatalogExport>> {
    catalog::export(&permit).await.map(Json)
}

async fn put(permit: Admin, _: Path, Body(import): Body<CatalogImport>) -> Result<Json<CatalogExport>> {
    import::put(&permit, import).await.map(Json)
}

async fn import_file(permit: Admin, _: Path, File { query, text }: File<ImportQuery>) -> Result<Json<ImportReport>> {
    import::import(&permit, import::read(&permit, text, query).await?, query).await.map(Json)
}

async fn put_type(permit: Admin, path: Path, Body(input): Body<EventTypeInput>) -> Result<Json<EventType>> {
    catalog::put_event_type(&permit, path.text("type"), input).await.map(Json)
}

async fn delete_type(permit: Admin, path: Path, (): ()) -> Result<()> {
    catalog::delete_event_type(&permit, path.text("type")).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct VersionInput {
    /// For each type, the JSON Patch that turns this version's data into that of the version before.
    #[schema(value_type = crate::domain::shaping::patch::openapi::PatchesByType)]
    downgrades: Downgrades,
}

async fn put_version(permit: Admin, path: Path, Body(input): Body<VersionInput>) -> Result<Json<Version>> {
    let version = path.text("version").parse().map_err(|why| Error::invalid("version", why))?;
    catalog::put_version(&permit, Version { version, downgrades: input.downgrades }).await.map(Json)
}

async fn delete_version(permit: Admin, path: Path, (): ()) -> Result<()> {
    let version = path.text("version").parse().map_err(|why| Error::invalid("version", why))?;
    withdrawal::delete_version(&permit, version).await
}
