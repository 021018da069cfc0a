//! The public reference of event types, for those who receive them. It needs no sign-in, and reads no cookie.

mod description;
mod tables;
mod wire;

use std::collections::BTreeMap;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{Method, StatusCode, header},
    web::{self, ServiceConfig},
};
use askama::Template;

use self::tables::Tables;
use super::{
    policy,
    router::answering,
    view::{snippet, words},
};
use crate::{
    domain::{
        catalog::{Catalog, EventType},
        endpoint::Signing,
        error::{Error, Result},
        event_type, json,
        version::ApiVersion,
    },
    ops::catalog::public::{self, PublicCatalog},
    web::problem,
};

pub const ROOT: &str = "/docs/events";

/// While all schemas and samples together are no larger, the first page has every type in full.
const ONE_PAGE_BYTES: usize = 256 * 1024;

/// A type with more fields has only its first table unfolded.
const UNFOLDED_FIELDS: usize = 60;

/// Of the older versions in which a type's sample is shown.
const MAX_OLDER_SAMPLES: usize = 5;

const HTML: &str = "text/html; charset=utf-8";

pub fn configure(config: &mut ServiceConfig) {
    let get = || web::route().guard(answering(Method::GET));
    let pages = web::scope(ROOT)
        .route("", get().to(index))
        .route("/", get().to(index))
        .route("/openapi.json", get().to(openapi))
        .route("/types/{type}", get().to(one_type));
    config.service(pages.wrap(policy::headers(&[])));
}

/// A type, ready to be shown in full.
struct Entry<'a> {
    event: &'a EventType,
    tables: Option<Tables>,
    headers: Vec<wire::Header>,
    body: Option<String>,
    /// The newest version of each earlier shape that it has had, and its sample there.
    older: Vec<(ApiVersion, String)>,
}

impl<'a> Entry<'a> {
    fn new(PublicCatalog { catalog, profile, .. }: &PublicCatalog, event: &'a EventType) -> Self {
        let versions: Vec<_> = catalog.versions().collect();
        let changes = versions.array_windows().rev().filter(|[older, newer]| changes(catalog, event, *older, *newer));
        let older = changes.take(MAX_OLDER_SAMPLES);
        Self {
            event,
            tables: event.schema.as_ref().map(|schema| Tables::of(&json::to_value(schema.get()))),
            headers: wire::headers(profile, &event.name),
            body: wire::sample(catalog, profile, event, catalog.current_version()),
            older: older.filter_map(|[it, _]| Some((*it, wire::sample(catalog, profile, event, *it)?))).collect(),
        }
    }
}

fn changes(catalog: &Catalog, event: &EventType, older: ApiVersion, newer: ApiVersion) -> bool {
    !catalog.downgrades(&event.name, newer, older).is_empty()
}

/// What every page has.
struct Site<'a> {
    public: &'a PublicCatalog,
    /// Types with no dot in their name are under the empty one.
    families: BTreeMap<&'a str, Vec<&'a EventType>>,
    is_one_page: bool,
    data_path: String,
    /// The type that the page is about.
    current: &'a str,
}

impl<'a> Site<'a> {
    fn new(public: &'a PublicCatalog, current: &'a str) -> Self {
        let (mut families, mut bytes) = (BTreeMap::<_, Vec<_>>::new(), 0);
        for event in public.catalog.listed() {
            let family = if event.name.contains('.') { event_type::family(&event.name) } else { "" };
            families.entry(family).or_default().push(event);
            bytes += [&event.schema, &event.sample].into_iter().flatten().map(|it| it.get().len()).sum::<usize>();
        }
        let data_path = wire::data_path(&public.profile);
        Self { public, families, is_one_page: bytes <= ONE_PAGE_BYTES, data_path, current }
    }

    fn href(&self, name: &str) -> String {
        if self.is_one_page { format!("{ROOT}#type-{name}") } else { format!("{ROOT}/types/{name}") }
    }

    fn heading(&self, family: &'a str) -> &'a str {
        match family {
            "" if self.families.len() == 1 => "Events",
            "" => "Without a family",
            _ => family,
        }
    }
}

#[derive(Template)]
#[template(path = "event_docs/index.html")]
struct Index<'a> {
    site: Site<'a>,
    headers: Vec<wire::Header>,
    outline: String,
    verifiers: Vec<snippet::VerifierSnippet>,
    /// Newest first, each with the listed types whose data it changed.
    versions: Vec<(ApiVersion, Vec<&'a str>)>,
}

impl<'a> Index<'a> {
    fn new(public: &'a PublicCatalog) -> Self {
        let PublicCatalog { catalog, profile, .. } = public;
        let (mut versions, mut older) = (Vec::new(), ApiVersion::FIRST);
        for version in catalog.versions() {
            let changed = catalog.listed().filter(|event| changes(catalog, event, older, version));
            versions.insert(0, (version, changed.map(|event| event.name.as_str()).collect()));
            older = version;
        }
        let example = catalog.listed().find(|event| event.live).map_or("order.paid", |event| &event.name);
        Self {
            site: Site::new(public, ""),
            headers: wire::headers(profile, example),
            outline: wire::outline(profile, example, catalog.current_version()),
            verifiers: snippet::verifiers(profile, Signing::Hmac),
            versions,
        }
    }

    fn entry(&self, event: &'a EventType) -> Entry<'a> {
        Entry::new(self.site.public, event)
    }
}

#[derive(Template)]
#[template(path = "event_docs/event_type.html")]
struct OneType<'a> {
    site: Site<'a>,
    found: Option<Entry<'a>>,
}

async fn index(request: HttpRequest) -> HttpResponse {
    respond(&request, HTML, |public| Ok((StatusCode::OK, Index::new(public).render().map_err(Error::internal)?))).await
}

async fn one_type(request: HttpRequest, name: web::Path<String>) -> HttpResponse {
    let draw = move |public: &PublicCatalog| {
        let found = public.catalog.listed().find(|event| event.name == *name).map(|event| Entry::new(public, event));
        let status = if found.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
        Ok((status, OneType { site: Site::new(public, &name), found }.render().map_err(Error::internal)?))
    };
    respond(&request, HTML, draw).await
}

async fn openapi(request: HttpRequest) -> HttpResponse {
    let draw = |public: &PublicCatalog| Ok((StatusCode::OK, description::write(public)?));
    let mut response = respond(&request, "application/json", draw).await;
    // Viewers of OpenAPI fetch it from their own site.
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, header::HeaderValue::from_static("*"));
    response
}

async fn respond(
    request: &HttpRequest,
    media_type: &str,
    draw: impl FnOnce(&PublicCatalog) -> Result<(StatusCode, String)> + Send + 'static,
) -> HttpResponse {
    match public::present(crate::web::app(request), draw).await {
        Ok((status, body)) => HttpResponse::build(status).content_type(media_type).body(body),
        Err(error) => problem::respond(request, &error),
    }
}
