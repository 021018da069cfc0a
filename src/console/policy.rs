//! The headers that every page has, which say what a browser may do with it.

use actix_web::{http::header, middleware::DefaultHeaders};

/// `framers` are the origins that may show the page in a frame.
pub fn headers(framers: &[String]) -> DefaultHeaders {
    let headers = DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, content_security(framers)))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // A single-use link's token is in its address.
        .add((header::REFERRER_POLICY, "no-referrer"))
        // Any page can show a payload, and some a secret.
        .add((header::CACHE_CONTROL, "no-store"));
    if framers.is_empty() { headers.add((header::X_FRAME_OPTIONS, "DENY")) } else { headers }
}

pub fn content_security(framers: &[String]) -> String {
    let framers = if framers.is_empty() { "'none'".to_owned() } else { framers.join(" ") };
    format!("default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors {framers}")
}
