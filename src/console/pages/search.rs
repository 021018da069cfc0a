//! The one search box: an id or a tag leads straight to its page, and any other text is looked for in names and data.

use askama::Template;
use indexmap::IndexSet;

use super::{READER, filters};
use crate::{
    console::{
        context::{RequestContext, redirect, render, tenant_path},
        form::Form,
        frame::{Frame, Named},
        router::{PageRouter, Response},
        view::{state, words},
    },
    domain::{
        access::Right,
        endpoint::Endpoint,
        error::{Error, Result},
        event::EventQuery,
        event_type::Filter,
        ids::{DeliveryId, EndpointId, EventId},
        page::Listing,
        tenant::Tenant,
    },
    ops::search::{
        self, Found, Shortened,
        lists::{self, ListedEvent},
    },
};

/// Of each kind of thing.
const SHOWN: usize = 10;

pub fn routes(router: &mut PageRouter) {
    router.get("T/search", READER, show);
}

#[derive(Template)]
#[template(path = "search.html")]
struct Search<'a> {
    page: Frame,
    form: &'a Form,
    places: Vec<Place>,
    near: Near,
    is_shortened: bool,
    is_malformed_id: bool,
    retention_days: u32,
}

/// What the text turns up in when it is no id or tag. A list of events is `None` if it has nothing to say.
#[derive(Default)]
struct Near {
    text: String,
    tenants: Vec<Tenant>,
    endpoints: Vec<(String, Endpoint)>,
    endpoint_count: usize,
    /// The text, if the tenant has events of such a type or family.
    event_type: Option<String>,
    events: Option<Listing<ListedEvent>>,
    elsewhere: Option<Listing<ListedEvent>>,
}

impl Near {
    async fn find(context: &RequestContext, text: &str) -> Result<Self> {
        let events = async |query| lists::events(&context.tenant().await?, query).await.map(|found| found.listing);
        let worth_showing = |listing: Listing<_>| {
            Some(listing).filter(|it| !it.items.is_empty() || it.older.is_some() || it.newer.is_some())
        };
        let mut near = Self { text: text.to_owned(), ..Self::default() };
        let containing = EventQuery { contains: Some(text.to_owned()), limit: Some(SHOWN), ..EventQuery::default() };
        near.events = worth_showing(events(containing).await?);
        (near.endpoints, near.endpoint_count) = search::endpoints(&context.tenant().await?, text, SHOWN).await?;
        if Filter::parse(text).is_ok() {
            let typed = EventQuery { event_type: Some(text.to_owned()), limit: Some(1), ..EventQuery::default() };
            near.event_type = events(typed).await?.items.first().map(|_| text.to_owned());
        }
        if context.caller()?.has(Right::Inspect) {
            near.tenants = search::tenants(&context.permit()?, text).await?;
            let (permit, cursor) = (context.tenant().await?, context.form.text("cursor"));
            near.elsewhere = worth_showing(lists::events_elsewhere(&permit, text, SHOWN, cursor.as_deref()).await?);
        }
        Ok(near)
    }

    fn is_empty(&self) -> bool {
        let has_events = self.event_type.is_some() || self.events.is_some() || self.elsewhere.is_some();
        self.tenants.is_empty() && self.endpoints.is_empty() && !has_events
    }
}

struct Place {
    what: &'static str,
    tenant_id: String,
    href: String,
    /// Whether the text is an id that Hookwell made, and so can mean nothing else.
    is_by_id: bool,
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
    let is_by_id = Shortened::parse(text).is_some() || is_whole_id(text) == Some(true);
    Place { what, tenant_id, href, is_by_id }
}

/// What the first of these texts that is an id or a tag leads to.
async fn first_found(context: &RequestContext, texts: impl IntoIterator<Item = &str>) -> Result<Vec<Place>> {
    let permit = context.tenant().await?;
    for text in texts {
        let found = search::find(&permit, text.to_owned()).await?;
        if !found.is_empty() {
            return Ok(found.into_iter().map(|(tenant_id, found)| place(tenant_id, found, text)).collect());
        }
    }
    Ok(Vec::new())
}

/// `None` unless it starts like the id of an event, a delivery or an endpoint.
fn is_whole_id(text: &str) -> Option<bool> {
    let id = text.to_ascii_lowercase();
    match id.split_once('_')?.0 {
        "evt" => Some(id.parse::<EventId>().is_ok()),
        "dlv" => Some(id.parse::<DeliveryId>().is_ok()),
        "wh" => Some(id.parse::<EndpointId>().is_ok()),
        _ => None,
    }
}

async fn show(context: &mut RequestContext) -> Response {
    let typed = context.form.text("q").unwrap_or_default();
    // An id that was copied out of JSON, a log or a sentence often brings its quotes or a full stop along.
    let bare = typed.trim_matches(['"', '\'', '`', ',', '“', '”']).trim();
    let word = bare.trim_matches(|it: char| !it.is_alphanumeric());
    let mut places = first_found(context, IndexSet::from([typed.as_str(), bare, word])).await?;
    let mut near = None;
    // What another tenant goes by, or calls an event, may be in this one's data as an order number.
    let is_elsewhere = |place: &Place| !place.is_by_id && place.tenant_id != context.param("tenantId");
    if places.iter().all(is_elsewhere) && !bare.is_empty() {
        // A whole member, such as `"status": "paid"`, keeps its quotes.
        let found = Near::find(context, if bare.contains('"') { &typed } else { bare }).await;
        near = filters::unless_refused(context, found.map_err(as_the_box_names_it))?;
    }
    // Last, since an order number looks the same, and each kind of id takes a search of its own.
    if places.is_empty() && near.as_ref().is_some_and(Near::is_empty) && word.len() == 8 {
        let shortened = ["evt", "dlv", "wh"].map(|kind| format!("{kind}_…{word}"));
        let candidates = shortened.iter().map(String::as_str).filter(|text| Shortened::parse(text).is_some());
        places = first_found(context, candidates).await?;
    }
    if let [only] = places.as_slice()
        && near.as_ref().is_none_or(|near| near.events.is_none())
    {
        return redirect(&context.local(&only.href));
    }
    render(&Search {
        places,
        near: near.unwrap_or_default(),
        is_shortened: Shortened::parse(word).is_some(),
        is_malformed_id: is_whole_id(word) == Some(false) && Shortened::parse(word).is_none(),
        retention_days: context.app.config.retention_days,
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

fn as_the_box_names_it(error: Error) -> Error {
    match error.field.as_deref() {
        Some("contains") => Error { field: Some("search".to_owned()), ..error },
        _ => error,
    }
}
