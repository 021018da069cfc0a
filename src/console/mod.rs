//! The browser console and the customers' portal: HTML from the same operations as the API.
//!
//! [`router`] checks the session, the right and the CSRF token, and hands a [`context::RequestContext`] to a handler in [`pages`].
//! The handler calls `ops` and answers with a template or a redirect. Every page works without JavaScript, and none has
//! an inline script or style, which the Content-Security-Policy would refuse.

mod assets;
mod baseline;
mod context;
mod cookies;
mod entrance;
mod failure;
mod form;
mod frame;
mod pages;
pub mod router;
mod view;

use actix_web::{
    http::{Method, header},
    middleware::DefaultHeaders,
    web::{self, ServiceConfig},
};
pub use pages::routes;

use crate::web::throttle::Throttle;

pub const ROOT: &str = "/console";

const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// `openapi` gives the API's document, from which the reference is drawn. It is not called before someone reads that.
pub fn configure(config: &mut ServiceConfig, throttle: &Throttle, openapi: fn() -> &'static serde_json::Value) {
    let headers = DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
        .add((header::X_FRAME_OPTIONS, "DENY"))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // A single-use link's token is in its address.
        .add((header::REFERRER_POLICY, "no-referrer"))
        // Any page can show a payload, and some a secret.
        .add((header::CACHE_CONTROL, "no-store"));
    let console = web::scope(ROOT)
        .app_data(throttle.clone())
        .app_data(pages::reference::Source(openapi))
        .route(assets::ROUTE, web::to(assets::serve).guard(router::answering(Method::GET)))
        .configure(|config| routes().mount(config));
    config.service(web::redirect("/", ROOT).see_other()).service(console.wrap(headers));
}
