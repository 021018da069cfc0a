//! Finding an event, and seeing at a glance how it fared.

use std::collections::BTreeSet;

use askama::Template;
use strum::VariantArray;

use super::{READER, filters};
use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{
            snippet,
            state::{self, Badge},
            words,
        },
    },
    domain::{delivery::Status, error::Result, event::EventQuery},
    ops::search::lists::{self, EventListing, ListedEvent},
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/events", READER, list);
}

#[derive(Template)]
#[template(path = "events/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    /// `None` if a filter was refused.
    found: Option<EventListing>,
    types: BTreeSet<String>,
    retention_days: u32,
}

impl List<'_> {
    /// By anything but content, whose field a phone always shows.
    fn is_narrowed(&self) -> bool {
        self.form.uses(&["type", "tag", "channel", "externalId"]) || filters::period(self.form) != "any"
    }

    fn is_filtered(&self) -> bool {
        self.is_narrowed() || self.form.uses(&["contains", "cursor"])
    }
}

pub fn href(listed: &ListedEvent) -> String {
    tenant_path(&listed.tenant_id, &format!("/events/{}", listed.event.id))
}

/// A badge for each status among an event's deliveries, the most pressing first.
pub fn outcome(listed: &ListedEvent) -> Vec<(Badge, String)> {
    let badge = |status: &Status| {
        let (shown, count) = (state::of_status(*status), listed.statuses.iter().filter(|it| *it == status).count());
        match (count, listed.statuses.len()) {
            (0, _) => None,
            (_, 1) => Some((shown, shown.label.to_owned())),
            _ => Some((shown, format!("{} {}", words::count(count), shown.label.to_lowercase()))),
        }
    };
    let mut badges: Vec<_> = Status::VARIANTS.iter().filter_map(badge).collect();
    badges.sort_by_key(|(shown, _)| std::cmp::Reverse(shown.tone));
    badges
}

fn query(context: &RequestContext) -> Result<EventQuery> {
    let form = &context.form;
    let (since, until) = filters::bounds(form, context.app.clock.now())?;
    Ok(EventQuery {
        event_type: form.text("type"),
        tag: form.text("tag"),
        channel: form.text("channel"),
        external_id: form.text("externalId"),
        event_types: Vec::new(),
        contains: form.text("contains"),
        since,
        until,
        cursor: form.text("cursor"),
        limit: None,
    })
}

async fn list(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    let found = async { lists::events(&permit, query(context)?).await }.await;
    render(&List {
        found: filters::unless_refused(context, found)?,
        types: filters::types_and_families(context).await?,
        retention_days: context.app.config.retention_days,
        page: Frame::new(context).await?,
        form: &context.form,
    })
}
