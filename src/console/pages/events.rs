//! Did it go out at all? Events, where each went, publishing one by hand, and erasing.

use std::collections::HashMap;

use askama::Template;
use serde_json::value::RawValue;

use super::{ADMIN, READER, endpoints::live_types};
use crate::{
    console::{
        context::{RequestContext, raw_json, render},
        form::Form,
        frame::{Confirm, Frame},
        router::{PageRouter, Response},
        view::{snippet, state, words},
    },
    domain::{
        delivery::{Delivery, Status},
        endpoint::Endpoint,
        error::Error,
        event::{EventDetail, EventQuery, EventSummary, NewEvent},
        page,
        routing::Skip,
    },
    ops::{
        catalog,
        erasures::{self, ErasureInput},
        events,
        permit::ManageTenants,
        publish,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/events", READER, list);
    router.form("T/events/new", ADMIN, publish_form, publish);
    router.get("T/events/{id}", READER, show);
    router.get("T/events/{id}/data", READER, data);
    router.form("T/erase", ADMIN, ask_to_erase, erase);
}

#[derive(Template)]
#[template(path = "events/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<EventSummary>,
    retention_days: u32,
}

impl List<'_> {
    fn is_filtered(&self) -> bool {
        self.form.uses(&["type", "tag", "since", "until", "cursor"])
    }
}

async fn list(context: &mut RequestContext) -> Response {
    let query = EventQuery {
        event_type: context.form.text("type"),
        tag: context.form.text("tag"),
        since: context.form.time("since")?,
        until: context.form.time("until")?,
        cursor: context.form.text("cursor"),
        limit: None,
    };
    let (found, retention_days) =
        (events::list(&context.tenant().await?, query).await?, context.app.config.retention_days);
    render(&List { page: Frame::new(context).await?, form: &context.form, found, retention_days })
}

#[derive(Template)]
#[template(path = "events/show.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    event: EventSummary,
    data: Box<RawValue>,
    /// With its endpoint, unless that has been deleted.
    sent: Vec<(Delivery, Option<Endpoint>)>,
    skipped: Vec<(Endpoint, &'static str)>,
}

impl Show<'_> {
    fn count(&self, statuses: &[Status]) -> usize {
        self.sent.iter().filter(|(delivery, _)| statuses.contains(&delivery.status)).count()
    }

    fn is_on_its_way(&self) -> bool {
        self.count(&[Status::Pending, Status::Retrying]) > 0
    }

    fn verdict(&self) -> String {
        let endpoints = words::plural(self.sent.len(), "endpoint", "endpoints");
        match self.sent.len() {
            0 => "It was accepted, but sent to no endpoint.".to_owned(),
            _ => format!("Delivered to {} of {endpoints}.", self.count(&[Status::Succeeded])),
        }
    }
}

fn why_skipped(endpoint: &Endpoint, skip: Option<Skip>, event: &EventSummary) -> &'static str {
    match skip {
        Some(Skip::Test) => "A test goes to one endpoint only.",
        Some(Skip::Filters) => "Its filters leave this type out.",
        Some(Skip::Condition) => "Its condition does not match this data.",
        None if endpoint.created_at >= event.accepted_at => "It was added after this event. A recovery can send it.",
        None => "It matches today, but did not at the time. A recovery can send it.",
    }
}

async fn show(context: &mut RequestContext) -> Response {
    let EventDetail { summary: event, data, deliveries } = events::get(&context.tenant().await?, context.id()?).await?;
    let mut deliveries: HashMap<_, _> =
        deliveries.into_iter().map(|delivery| (delivery.endpoint_id, delivery)).collect();
    let (mut sent, mut skipped) = (Vec::new(), Vec::new());
    for (endpoint, skip) in events::skips(&context.tenant().await?, event.id).await? {
        match (deliveries.remove(&endpoint.id), why_skipped(&endpoint, skip, &event)) {
            (Some(delivery), _) => sent.push((delivery, Some(endpoint))),
            (None, why) => skipped.push((endpoint, why)),
        }
    }
    sent.extend(deliveries.into_values().map(|delivery| (delivery, None)));
    sent.sort_by_key(|(delivery, _)| std::cmp::Reverse(delivery.endpoint_id));
    render(&Show { page: Frame::new(context).await?, form: &context.form, event, data, sent, skipped })
}

async fn data(context: &mut RequestContext) -> Response {
    raw_json(events::get(&context.tenant().await?, context.id()?).await?.data.get())
}

#[derive(Template)]
#[template(path = "events/publish.html")]
struct Publish<'a> {
    page: Frame,
    form: &'a Form,
    types: Vec<String>,
    versions: Vec<String>,
}

async fn publish_form(context: &mut RequestContext) -> Response {
    let catalog = catalog::for_tenant(&context.tenant().await?).await?;
    let versions = catalog.versions.iter().rev().map(ToString::to_string).collect();
    render(&Publish { page: Frame::new(context).await?, form: &context.form, types: live_types(&catalog), versions })
}

async fn publish(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let data = form.json("data")?.ok_or_else(|| Error::invalid("data", "is needed. Write {} for none."))?;
    let event = NewEvent {
        occurred_at: form.time("occurredAt")?,
        api_version: form.choice("apiVersion")?,
        tags: form.list("tags"),
        ordering_key: form.text("orderingKey"),
        ..NewEvent::new(form.value("type").trim(), data)
    };
    let receipt = publish::publish(&context.tenant().await?, event).await?;
    let message = format!("Published, with {}.", words::deliveries(receipt.deliveries));
    context.done(&context.at(&format!("/events/{}", receipt.id)), &message)
}

fn erasure(context: &RequestContext) -> ErasureInput {
    ErasureInput { tag: context.query().text("tag"), event_id: context.query().text("eventId") }
}

async fn ask_to_erase(context: &mut RequestContext) -> Response {
    context.tenant::<ManageTenants>().await?;
    let (question, back) = match erasure(context) {
        ErasureInput { tag: Some(tag), event_id: None } => {
            (format!("Erase every event tagged {tag}?"), format!("/events?{}", context.query().to_query()))
        }
        ErasureInput { tag: None, event_id: Some(id) } => {
            let event = events::get(&context.tenant().await?, id.parse()?).await?.summary;
            (format!("Erase this {}?", event.event_type), format!("/events/{}", event.id))
        }
        _ => return Err(Error::invalid("tag", "or `eventId` is needed, and not both.")),
    };
    let consequence = "The data, the deliveries and the receivers’ responses are removed from the database’s files, and \
                       what still waits is never sent. This cannot be undone. Backups keep what they have.";
    Confirm { question, consequence: consequence.to_owned(), verb: "Erase", back: context.at(&back) }.ask(context).await
}

async fn erase(context: &mut RequestContext) -> Response {
    let erased = erasures::erase(&context.tenant().await?, erasure(context)).await?.erased;
    context.done(&context.at("/events"), &format!("Erased {}.", words::plural(erased, "event", "events")))
}
