//! Letting the pages of `--portal-origin` call the API with a portal token. No page can read a reply to an API key,
//! which has no place in a browser.

use actix_web::{
    HttpRequest, HttpResponse,
    http::{
        Method,
        header::{self, HeaderValue},
    },
};

use super::request::presented_key;
use crate::{domain::portal::TOKEN_PREFIX, web};

fn portal_origin(request: &HttpRequest) -> Option<HeaderValue> {
    let mut allowed = web::app(request).config.portal_origins.iter();
    allowed.find_map(|allowed| request.headers().get(header::ORIGIN).filter(|origin| *origin == allowed)).cloned()
}

/// The answer, if this is a browser's question from a portal origin. It comes without the credential.
pub fn preflight(request: &HttpRequest) -> Option<HttpResponse> {
    let origin = (request.method() == Method::OPTIONS).then(|| portal_origin(request))??;
    let mut response = HttpResponse::NoContent();
    response
        .insert_header((header::ACCESS_CONTROL_ALLOW_ORIGIN, origin))
        .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"))
        .insert_header((header::ACCESS_CONTROL_MAX_AGE, "3600"))
        .insert_header((header::VARY, "Origin, Access-Control-Request-Headers"));
    // SDKs add headers of their own.
    if let Some(asked) = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        response.insert_header((header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone()));
    }
    Some(response.finish())
}

/// Also when the token has expired, so that the page can tell and ask for another.
pub fn share(request: &HttpRequest, response: &mut HttpResponse) {
    let Some(origin) = portal_origin(request) else { return };
    if presented_key(request).is_ok_and(|key| key.starts_with(TOKEN_PREFIX)) {
        let exposed = HeaderValue::from_static("Idempotent-Replayed, Retry-After, X-Correlation-Id");
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        response.headers_mut().insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        response.headers_mut().append(header::VARY, HeaderValue::from_static("Origin"));
    }
}
