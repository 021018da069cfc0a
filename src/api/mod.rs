//! The JSON API. A file per resource; each handler takes its input, calls one operation, and names its reply.
//!
//! A handler's signature is the whole truth about its route. The permit's type says who may call it, and the
//! input and reply types make both the parsing and the OpenAPI document, so the two cannot drift apart.

mod catalog;
mod deliveries;
mod endpoints;
mod events;
mod input;
mod instance;
pub mod openapi;
mod reply;
mod router;
mod short;
mod tenants;

use actix_web::web::ServiceConfig;
use router::Router;

/// Routes are tried in this order: publishing first, since it is the busiest, and fixed words before `{id}`.
fn routes() -> Router {
    let mut router = Router::default();
    events::routes(router.tag("Events"));
    deliveries::routes(router.tag("Deliveries"));
    catalog::routes(router.tag("Catalog"));
    endpoints::routes(router.tag("Endpoints"));
    short::routes(router.tag("Short routes"));
    tenants::routes(router.tag("Tenants"));
    instance::routes(router.tag("Instance"));
    router
}

pub fn configure(config: &mut ServiceConfig) {
    routes().mount(config);
}
