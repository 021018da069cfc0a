//! The one search box: any id, or a tag.

use askama::Template;

use super::READER;
use crate::{
    console::{
        context::{RequestContext, redirect, render, tenant_path},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::words,
    },
    ops::search::{self, Found},
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/search", READER, show);
}

#[derive(Template)]
#[template(path = "search.html")]
struct Search<'a> {
    page: Frame,
    form: &'a Form,
    places: Vec<Place>,
    retention_days: u32,
}

struct Place {
    what: &'static str,
    tenant_id: String,
    href: String,
}

fn place(tenant_id: String, found: Found, text: &str) -> Place {
    let within = |rest: &str| tenant_path(&tenant_id, rest);
    let (what, href) = match found {
        Found::Event(id) => ("An event", within(&format!("/events/{id}"))),
        Found::Delivery(id) => ("A delivery", within(&format!("/deliveries/{id}"))),
        Found::Endpoint(id) => ("An endpoint", within(&format!("/endpoints/{id}"))),
        Found::DeletedEndpoint(id) => ("A deleted endpoint", within(&format!("/deliveries?endpointId={id}"))),
        Found::Recovery(endpoint, id) => ("A recovery", within(&format!("/endpoints/{endpoint}/recoveries/{id}"))),
        Found::Tag => {
            let tag: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
            ("Events with this tag", within(&format!("/events?tag={tag}")))
        }
        Found::Tenant => ("A tenant", within("/endpoints")),
        Found::ApiKey => ("An API key", "/console/settings/keys".to_owned()),
        Found::User => ("A user", "/console/settings/users".to_owned()),
    };
    Place { what, tenant_id, href }
}

async fn show(context: &mut RequestContext) -> Response {
    let typed = context.form.text("q").unwrap_or_default();
    let permit = context.tenant().await?;
    let mut places = Vec::new();
    // An id that was copied out of JSON or a log often brings its quotes along.
    for text in [typed.as_str(), typed.trim_matches(['"', '\'', '`', ','])] {
        if places.is_empty() {
            let found = search::find(&permit, text.to_owned()).await?;
            places.extend(found.into_iter().map(|(tenant_id, found)| place(tenant_id, found, text)));
        }
    }
    if let [only] = places.as_slice() {
        return redirect(&only.href);
    }
    let retention_days = context.app.config.retention_days;
    render(&Search { page: Frame::new(context).await?, form: &context.form, places, retention_days })
}
