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
mod request;
mod router;
mod short;
mod tenants;

use std::sync::LazyLock;

use actix_web::{HttpRequest, HttpResponse, web::Payload};
use router::{Matcher, Router};

fn routes() -> Router {
    let mut router = Router::default();
    events::routes(router.tag("Events"));
    endpoints::routes(router.tag("Endpoints"));
    deliveries::routes(router.tag("Deliveries"));
    catalog::routes(router.tag("Catalog"));
    short::routes(router.tag("Short routes"));
    tenants::routes(router.tag("Tenants"));
    instance::routes(router.tag("Instance"));
    router
}

/// Answers every request that is not the console's.
pub async fn respond(request: HttpRequest, payload: Payload) -> HttpResponse {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| routes().into_matcher());
    MATCHER.respond(&request, payload).await
}
