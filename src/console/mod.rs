//! The browser console and the customers' portal: HTML from the same operations as the API.
//!
//! [`router`] checks the session, the right and the CSRF token, and hands a [`context::RequestContext`] to a handler in [`pages`].
//! The handler calls `ops` and answers with a template or a redirect. Every page works without JavaScript, and none has
//! an inline script or style, which the Content-Security-Policy would refuse.

mod assets;
mod baseline;
mod brand;
mod context;
mod cookies;
mod entrance;
mod event_docs;
mod failure;
mod form;
mod frame;
mod pages;
mod policy;
mod portal;
pub mod router;
mod view;

use actix_web::{
    http::Method,
    web::{self, ServiceConfig},
};
pub use pages::routes;

use crate::web::throttle::Throttle;

pub const ROOT: &str = "/console";

/// `openapi` gives the API's document, from which the reference is drawn. It is not called before someone reads that.
pub fn configure(
    config: &mut ServiceConfig,
    portal_origins: &[String],
    throttle: &Throttle,
    openapi: fn() -> &'static serde_json::Value,
) {
    let link =
        web::resource(portal::entry::ROUTE).route(web::to(portal::entry::follow).guard(router::answering(Method::GET)));
    let portal = web::scope(portal::address::SCOPE).configure(|config| routes().mount_for_customers(config));
    config.service(link.wrap(policy::headers(portal_origins))).service(portal.wrap(policy::headers(portal_origins)));
    config.service(web::resource("/portal/{rest:.*}").to(portal::closed::astray).wrap(policy::headers(portal_origins)));

    event_docs::configure(config);

    let console = web::scope(ROOT)
        .app_data(throttle.clone())
        .app_data(pages::reference::OpenApiSource(openapi))
        .route(assets::ROUTE, web::to(assets::serve).guard(router::answering(Method::GET)))
        .configure(brand::configure)
        .configure(|config| routes().mount(config))
        .route("/portal/{rest:.*}", web::to(portal::closed::astray));
    config.service(web::redirect("/", ROOT).see_other()).service(console.wrap(policy::headers(&[])));
}
