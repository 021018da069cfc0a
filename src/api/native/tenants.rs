//! Tenants.

use crate::{
    api::{
        input::{Body, Path, Query},
        reply::{Created, Json},
        router::Router,
    },
    domain::{
        error::Result,
        page::{Page, PageQuery},
        portal::{PortalLink, PortalLinkInput},
        tenant::{Tenant, TenantInput},
    },
    ops::{
        Permit, TenantPermit,
        permit::{ManageTenants, ManageWebhooks, ReadTenants},
        portal, tenants,
    },
};

pub fn routes(router: &mut Router) {
    router.add("GET /api/v1/tenants", "listTenants", "List tenants, newest first", list);
    router.add("POST /api/v1/tenants", "createTenant", "Create a tenant", create);
    router.add("GET T", "getTenant", "Get a tenant", get);
    router.add("PUT T", "putTenant", "Create or update a tenant", put).read_only(&["createdAt", "updatedAt"]);
    router.add("DELETE T", "deleteTenant", "Delete a tenant, and erase all that it owns", delete);
    router.add("POST T/portal-links", "createPortalLink", "Make a single-use link to a tenant's portal", portal_link);
}

async fn list(permit: Permit<ReadTenants>, _: Path, Query(page): Query<PageQuery>) -> Result<Json<Page<Tenant>>> {
    tenants::list(&permit, &page).await.map(Json)
}

async fn create(permit: Permit<ManageTenants>, _: Path, Body(input): Body<TenantInput>) -> Result<Created<Tenant>> {
    tenants::create(&permit, input).await.map(Json)
}

async fn get(permit: Permit<ReadTenants>, path: Path, (): ()) -> Result<Json<Tenant>> {
    tenants::get(&permit, path.text("tenantId")).await.map(Json)
}

async fn put(permit: Permit<ManageTenants>, path: Path, Body(input): Body<TenantInput>) -> Result<Json<Tenant>> {
    tenants::put(&permit, path.text("tenantId"), input).await.map(Json)
}

async fn delete(permit: Permit<ManageTenants>, path: Path, (): ()) -> Result<()> {
    tenants::delete(&permit, path.text("tenantId")).await
}

async fn portal_link(
    permit: TenantPermit<ManageWebhooks>,
    _: Path,
    Body(input): Body<PortalLinkInput>,
) -> Result<Created<PortalLink>> {
    portal::create_link(&permit, input).await.map(Json)
}
