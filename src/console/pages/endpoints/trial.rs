//! The endpoint form's preview: what its settings, as typed, would do with one event.

use super::picker;
use crate::{
    console::{context::RequestContext, view::words},
    domain::{error::Result, event::EventQuery, event_type, ids::EventId, routing},
    ops::{
        catalog::TenantCatalog,
        events,
        preview::{self, PreviewInput},
    },
};

const RECENT_SPECIMENS: usize = 10;

/// Something to preview with.
pub struct Specimen {
    pub value: String,
    pub label: String,
}

pub struct Trial {
    /// Why the event would not be sent, if it would not.
    pub skipped: Option<String>,
    /// Its body, or why that could not be made.
    pub body: Result<String, String>,
}

/// Recent events, the samples of live types, and the types that the form names.
pub async fn specimens(context: &RequestContext, catalog: &TenantCatalog) -> Result<Vec<Specimen>> {
    let recent = EventQuery { limit: Some(RECENT_SPECIMENS), ..EventQuery::default() };
    let recent = events::list(&context.tenant().await?, recent).await?.items.into_iter().filter(|event| event.livemode);
    let recent = recent.map(|event| Specimen {
        value: event.id.to_string(),
        label: format!("{}, {}", event.event_type, words::relative(event.accepted_at, context.app.clock.now())),
    });
    let samples = catalog.events.iter().filter(|entry| entry.live && entry.sample.is_some());
    let samples = samples.map(|entry| Specimen { value: entry.name.clone(), label: format!("{}, sample", entry.name) });
    let mut specimens: Vec<_> = recent.chain(samples).collect();

    // The one that was chosen stays, though newer events may have pushed it out.
    let named = picker::chosen(&context.form).unwrap_or_default().into_iter().take(RECENT_SPECIMENS);
    for value in named.chain(["example.event".to_owned()]).chain(context.form.text("previewWith")) {
        if event_type::check(&value).is_ok() && specimens.iter().all(|specimen| specimen.value != value) {
            let label = value.parse::<EventId>().map_or_else(|_| format!("{value}, with no data"), words::short_id);
            specimens.push(Specimen { value, label });
        }
    }
    Ok(specimens)
}

pub async fn run(context: &RequestContext) -> Result<Trial> {
    let form = &context.form;
    let (filters, specimen) = (picker::chosen(form)?, form.value("previewWith"));
    for (index, filter) in filters.iter().enumerate() {
        event_type::Filter::parse(filter).map_err(|error| error.at(format_args!("eventFilters[{index}]")))?;
    }
    let input = PreviewInput {
        specimen: specimen.to_owned(),
        condition: form.text("condition"),
        body_template: form.text("bodyTemplate"),
        profile: form.value("profile").to_owned(),
        api_version: form.choice("apiVersion")?,
    };
    let preview = preview::preview(&context.tenant().await?, input).await?;
    let (event_type, shares_a_channel) = match specimen.parse() {
        Ok(id) => {
            let event = events::get(&context.tenant().await?, id).await?.summary;
            (event.event_type, routing::hears(&form.list("channels"), &event.channels))
        }
        // A sample stands for an event on any channel.
        Err(_) => (specimen.to_owned(), true),
    };
    let skipped = if !event_type::selects(&filters, &event_type) {
        Some(format!("{event_type} is not among the events to send"))
    } else if !shares_a_channel {
        Some("The event has none of these channels".to_owned())
    } else {
        (!preview.matches).then(|| "The condition does not match".to_owned())
    };
    Ok(Trial { skipped, body: preview.body })
}
