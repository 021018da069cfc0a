//! The JSON API: a folder for each door onto `ops`. A handler takes its input, calls one operation, and names its reply.
//!
//! A handler's signature is the whole truth about its route. The permit's type says who may call it, and the
//! input and reply types make both the parsing and the OpenAPI document, so the two cannot drift apart.

mod cors;
mod for_generators;
mod input;
mod native;
pub mod openapi;
mod operation;
mod reply;
mod request;
mod router;
mod short;
pub mod svix;

use std::sync::LazyLock;

use actix_web::{HttpRequest, HttpResponse, web::Payload};
use router::{Conventions, Matcher, Router};

fn routes() -> Router {
    let mut router = Router::default();
    native::routes(&mut router);
    short::routes(router.tag("Short routes"));
    native::instance_routes(&mut router);
    router
}

/// Answers every request that is not the console's.
pub async fn respond(request: HttpRequest, payload: Payload) -> HttpResponse {
    const CONVENTIONS: Conventions = Conventions {
        document_path: "/openapi.json",
        tolerates_trailing_slash: false,
        refuse: crate::web::problem::respond,
    };
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| routes().into_matcher(CONVENTIONS));
    let matcher = if svix::owns(request.match_info().as_str()) { svix::matcher() } else { &MATCHER };
    if let Some(answer) = cors::preflight(&request) {
        return answer;
    }
    let mut response = matcher.respond(&request, payload).await;
    cors::share(&request, &mut response);
    response
}
