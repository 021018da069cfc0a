//! The files of `static/`, embedded in the binary.
//!
//! Their addresses hold a fingerprint of them all, so a browser may keep them for ever and still gets a new release's.

use std::sync::LazyLock;

use actix_web::{HttpResponse, http::header, web::Path};
use rust_embed::Embed;

use crate::crypto::digest::short_hash;

pub const ROUTE: &str = "/static/{fingerprint}/{file:.+}";

#[derive(Embed)]
#[folder = "static/"]
struct Files;

static FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
    let hashes: Vec<_> =
        Files::iter().filter_map(|name| Files::get(&name)).map(|file| file.metadata.sha256_hash()).collect();
    hex::encode(&short_hash(hashes.iter().map(<[u8; 32]>::as_slice))[..4])
});

pub fn url(file: &str) -> String {
    format!("/console/static/{}/{file}", *FINGERPRINT)
}

pub async fn serve(path: Path<(String, String)>) -> HttpResponse {
    let (fingerprint, name) = path.into_inner();
    let Some(file) = Files::get(&name) else { return HttpResponse::NotFound().finish() };
    // A page that was open during an upgrade still gets files, but must not keep them under the old address.
    let caching = if fingerprint == *FINGERPRINT { "public, max-age=31536000, immutable" } else { "no-store" };
    HttpResponse::Ok()
        .content_type(file.metadata.mimetype())
        .insert_header((header::CACHE_CONTROL, caching))
        .body(file.data)
}
