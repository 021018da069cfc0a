//! Svix's API, so that its SDKs work with only another URL and token. An application is a tenant, and a message is an
//! event. This folder translates, and has Svix's conventions for input, lists and errors.

mod applications;
mod attempts;
mod auth;
mod endpoints;
mod errors;
mod event_types;
mod hosted;
mod lists;
mod messages;
mod openapi_import;
mod request;
mod sending;

use std::sync::LazyLock;

use actix_web::{HttpRequest, HttpResponse, http::Method};
use serde_json::Value;

use super::{
    openapi,
    request::Idempotency,
    router::{Conventions, Matcher, Router},
};
use crate::{domain::error::Result, web};

const DOCUMENT_PATH: &str = "/api/v1/openapi.json";

fn routes() -> Router {
    let mut router = Router::default();
    applications::routes(router.tag("Applications"));
    endpoints::routes(router.tag("Endpoints"));
    sending::routes(&mut router);
    messages::routes(router.tag("Messages"));
    attempts::routes(router.tag("Attempts"));
    event_types::routes(router.tag("Event types"));
    openapi_import::routes(&mut router);
    auth::routes(router.tag("Authentication"));
    router.tag("Instance");
    router.add_public("GET /api/v1/health", "getHealth", "See that messages can be accepted", ready).has_no_content();
    router.add_public("GET /api/v1/health/ping", "ping", "See that the process is alive", alive).has_no_content();
    router.add_public("GET /api/v1/openapi.json", "getOpenApi", "Get this document", |_| {
        Ok(HttpResponse::Ok().json(document()))
    });
    for route in &mut router.routes {
        route.options.idempotency =
            if route.method == Method::POST { Idempotency::ByRoute } else { Idempotency::NotApplicable };
    }
    router
}

fn ready(request: &HttpRequest) -> Result<HttpResponse> {
    web::health::ready(request).and_then(|_| alive(request))
}

fn alive(_: &HttpRequest) -> Result<HttpResponse> {
    Ok(HttpResponse::NoContent().finish())
}

/// Whether a path is this door's to answer, if only to refuse it.
pub(super) fn owns(path: &str) -> bool {
    let Some(rest) = path.strip_prefix("/api/v1/") else { return path.starts_with("/ingest/api/") };
    let first = rest.split('/').next().unwrap_or_default();
    // One of Hookwell's own routes starts as those of a hosted product do.
    let is_hosted = hosted::PRODUCTS.contains(&first) && rest != "events/batch";
    is_hosted || matches!(first, "app" | "event-type" | "auth" | "health" | "openapi.json")
}

pub(super) fn matcher() -> &'static Matcher {
    const CONVENTIONS: Conventions =
        Conventions { document_path: DOCUMENT_PATH, tolerates_trailing_slash: true, refuse: errors::respond };
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| routes().into_matcher(CONVENTIONS));
    &MATCHER
}

pub fn document() -> &'static Value {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
        let about = openapi::About {
            title: "Hookwell's API for Svix's SDKs",
            description: "The routes that Svix's clients call. An application is a tenant, and a message is an event.",
            refuses_unknown_fields: false,
            errors: errors::describe,
        };
        openapi::write(&routes(), about)
    });
    &DOCUMENT
}
