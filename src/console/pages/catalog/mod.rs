//! What can I receive? The catalog as one tenant sees it. `edit`, `import` and `versions` change it, for all tenants.
//!
//! What has been published, and the downgrades, tell of the whole instance. Only users are shown them.

mod edit;
mod import;
mod typed;
mod versions;

use std::collections::{BTreeMap, HashMap};

use actix_web::http::header::{self, ContentDisposition, TryIntoHeaderValue};
use askama::Template;

use self::typed::indented;
use super::{READER, STAFF};
use crate::{
    console::{
        context::{RequestContext, raw_json, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{snippet, words},
    },
    domain::{
        access::Right,
        alert,
        catalog::{EventType, file},
        error::{Error, Result},
        event_type, json,
        time::Time,
    },
    ops::catalog::{
        self, CatalogExport, TenantCatalog, UndeclaredType,
        review::{self, Review},
    },
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/catalog", READER, list);
    router.get("T/catalog/events/{type}", READER, show);
    router.get("T/catalog/export", STAFF, export);
    edit::routes(router);
    import::routes(router);
    versions::routes(router);
}

/// Empty for a customer.
#[derive(Default)]
struct Usage {
    last_published: HashMap<String, Time>,
    undeclared: Vec<UndeclaredType>,
    review: Review,
}

/// `only` is the one type that the page is about, if it is about one.
async fn usage(context: &RequestContext, only: Option<String>) -> Result<Usage> {
    if !context.caller()?.has(Right::Inspect) {
        return Ok(Usage::default());
    }
    let CatalogExport { events, undeclared, .. } = catalog::export(&context.permit()?).await?;
    let last_published = events.into_iter().filter_map(|entry| Some((entry.name, entry.last_published_at?))).collect();
    Ok(Usage { last_published, undeclared, review: review::review(&context.permit()?, only).await? })
}

#[derive(Template)]
#[template(path = "catalog/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    catalog: TenantCatalog,
    usage: Usage,
    /// The catalog's address in the API.
    api: String,
    is_public: bool,
}

impl List<'_> {
    fn families(&self) -> BTreeMap<&str, Vec<&EventType>> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for entry in &self.catalog.events {
            families.entry(event_type::family(&entry.name)).or_default().push(entry);
        }
        families
    }
}

/// Users also see the archived types, after the others.
async fn visible(context: &RequestContext) -> Result<TenantCatalog> {
    let mut catalog = catalog::for_tenant(&context.tenant().await?).await?;
    if context.caller()?.has(Right::Inspect) {
        catalog.events.append(&mut catalog.archived);
    }
    Ok(catalog)
}

async fn list(context: &mut RequestContext) -> Response {
    let (catalog, usage) = (visible(context).await?, usage(context, None).await?);
    let api = context.app.config.link("/api/v1/catalog");
    let is_public = context.app.config.public_catalog;
    render(&List { is_public, page: Frame::new(context).await?, form: &context.form, catalog, usage, api })
}

/// The path's event type.
async fn entry(context: &RequestContext) -> Result<EventType> {
    let mut entries = visible(context).await?.events.into_iter();
    entries.find(|entry| entry.name == context.param("type")).ok_or_else(|| Error::not_found("event type"))
}

#[derive(Template)]
#[template(path = "catalog/event_type.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    entry: EventType,
    last_published: Option<Time>,
    sample_fault: Option<String>,
}

async fn show(context: &mut RequestContext) -> Response {
    let entry = entry(context).await?;
    let mut usage = usage(context, Some(entry.name.clone())).await?;
    let last_published = usage.last_published.remove(&entry.name);
    let sample_fault = usage.review.broken_samples.remove(&entry.name);
    render(&Show { page: Frame::new(context).await?, form: &context.form, entry, last_published, sample_fault })
}

async fn export(context: &mut RequestContext) -> Response {
    let json = indented(&catalog::export(&context.permit()?).await?)?;
    // Indentation must not make it too large to import.
    let mut response = raw_json(if json.len() > file::MAX_BYTES { json::compact(&json) } else { json })?;
    let download = ContentDisposition::attachment("catalog.json").try_into_value().map_err(Error::internal)?;
    response.headers_mut().insert(header::CONTENT_DISPOSITION, download);
    Ok(response)
}
