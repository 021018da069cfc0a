//! Did it go out at all? Where an event went, and publishing one by hand.

use std::collections::HashMap;

use askama::Template;
use serde_json::value::RawValue;

use super::{ADMIN, READER, endpoints::live_types};
use crate::{
    console::{
        context::{RequestContext, raw_json, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{state, words},
    },
    domain::{
        delivery::{Delivery, Status},
        endpoint::Endpoint,
        error::Error,
        event::{EventDetail, EventSummary, NewEvent},
        routing::Skip,
    },
    ops::{catalog, events, publish},
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/events/new", ADMIN, publish_form, publish);
    router.get("T/events/{id}", READER, show);
    router.get("T/events/{id}/data", READER, data);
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
            _ => {
                let before = self.sent.iter().filter(|(delivery, _)| delivery.was_delivered_before()).count();
                format!("Delivered to {} of {endpoints}.", self.count(&[Status::Succeeded]) + before)
            }
        }
    }
}

fn why_skipped(endpoint: &Endpoint, skip: Option<Skip>, event: &EventSummary) -> &'static str {
    match skip {
        Some(Skip::Test) => "A test goes to one endpoint only.",
        Some(Skip::Filters) => "Its filters leave this type out.",
        Some(Skip::Channels) => "It shares no channel with this event.",
        Some(Skip::Condition) => "Its condition does not match this data.",
        None if endpoint.created_at >= event.accepted_at => "It was added after this event.",
        None if endpoint.skipping && endpoint.paused_at <= Some(event.accepted_at) => {
            "It is paused, and skips new events."
        }
        None => "It matches today. At the time it did not, or it was paused and skipping new events.",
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
        channels: form.list("channels"),
        external_id: form.text("externalId"),
        ordering_key: form.text("orderingKey"),
        ..NewEvent::new(form.value("type").trim(), data)
    };
    let receipt = publish::publish(&context.tenant().await?, event).await?;
    let message = format!("Published, with {}.", words::deliveries(receipt.deliveries));
    context.done(&context.at(&format!("/events/{}", receipt.id)), &message)
}
