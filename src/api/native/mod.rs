//! Hookwell's own routes, a file per resource.

mod catalog;
mod deliveries;
mod endpoints;
mod events;
mod instance;
mod tenants;

use super::router::Router;

/// What a tenant sends and receives.
pub fn routes(router: &mut Router) {
    events::routes(router.tag("Events"));
    endpoints::routes(router.tag("Endpoints"));
    deliveries::routes(router.tag("Deliveries"));
    catalog::routes(router.tag("Catalog"));
}

/// What the team that runs Hookwell sets up and watches.
pub fn instance_routes(router: &mut Router) {
    tenants::routes(router.tag("Tenants"));
    instance::routes(router.tag("Instance"));
}
