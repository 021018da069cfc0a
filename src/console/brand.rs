//! The brand's logo and colours, as files that any page can use. `parts/brand.html` has the markup.
//!
//! Each address says which version it is, so a browser may keep what it got for ever.

use actix_web::{
    HttpRequest, HttpResponse,
    http::header,
    web::{self, Path, ServiceConfig},
};
use askama::Template;

use super::assets;
use crate::{
    crypto::digest::short_hash,
    domain::{
        branding::{Brand, Color},
        error::{Error, Result},
    },
    ops::branding,
    web::problem,
};

const FOR_EVER: &str = "public, max-age=31536000, immutable";

pub fn configure(config: &mut ServiceConfig) {
    config.route("/brand/accent/{digits}", web::get().to(accent)).route("/brand/logo/{version}", web::get().to(logo));
}

/// A brand that has no logo gets its initial.
pub fn logo_url(brand: &Brand) -> String {
    if brand.is_set() { format!("/console/brand/logo/{}", logo_version(brand)) } else { assets::url("logo.svg") }
}

fn logo_version(brand: &Brand) -> String {
    let color = brand.accent_color.map(Color::digits).unwrap_or_default();
    brand.logo_digest.clone().unwrap_or_else(|| hex::encode(short_hash([brand.name().as_bytes(), color.as_bytes()])))
}

/// A stylesheet for whatever is within an element of the class `branded`.
pub fn accent_url(brand: &Brand) -> Option<String> {
    brand.accent_color.map(|color| format!("/console/brand/accent/{}", color.digits()))
}

async fn accent(digits: Path<String>) -> HttpResponse {
    let Ok(color) = digits.parse::<Color>() else { return HttpResponse::NotFound().finish() };
    let (light, dark, ink, hovered) = (color.on_light(), color.on_dark(), color.ink(), color.hovered());
    // The border shows a button whose colour is the page's own.
    let sheet = format!(
        ":root.branded, .branded {{ --accent: light-dark({light}, {dark}); }}\n\
         .branded .button.primary {{ border-color: var(--accent); background: {color}; color: {ink}; }}\n\
         .branded .button.primary:hover {{ background: {hovered}; }}\n"
    );
    HttpResponse::Ok().content_type("text/css").insert_header((header::CACHE_CONTROL, FOR_EVER)).body(sheet)
}

#[derive(Template)]
#[template(path = "portal/initial.svg")]
struct Initial {
    letter: String,
    color: Color,
}

async fn logo(request: HttpRequest, version: Path<String>) -> HttpResponse {
    let app = crate::web::app(&request);
    let reply: Result<_> = async {
        let brand = branding::brand(app).await?;
        let mut response = HttpResponse::Ok();
        if *version == logo_version(&brand) {
            response.insert_header((header::CACHE_CONTROL, FOR_EVER));
        }
        if let Some(logo) = branding::logo(app).await? {
            return Ok(response.content_type(logo.media_type).body(logo.bytes));
        }
        let letter = brand.name().chars().take(1).flat_map(char::to_uppercase).collect();
        let initial = Initial { letter, color: brand.accent_color.unwrap_or(Color::SLATE) };
        Ok(response.content_type("image/svg+xml").body(initial.render().map_err(Error::internal)?))
    }
    .await;
    reply.unwrap_or_else(|error| problem::respond(&request, &error))
}
