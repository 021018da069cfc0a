//! Trying a condition and a body template on an event, before either is saved. Nothing is written or sent.

use serde_json::value::RawValue;

use super::{TenantPermit, alerts, permit::ManageWebhooks};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        event_type,
        ids::EventId,
        routing::Subscription,
        shaping::{condition::Condition, template::Template},
        version::ApiVersion,
    },
    store::{ledger::events, settings::profiles},
};

pub struct PreviewInput {
    /// A live event's id, or a type whose sample is meant.
    pub specimen: String,
    pub condition: Option<String>,
    pub body_template: Option<String>,
    pub profile: String,
    pub api_version: Option<ApiVersion>,
}

pub struct Preview {
    /// Whether the condition lets the event through.
    pub matches: bool,
    /// What would be sent, or why it could not be made.
    pub body: Result<String, String>,
}

pub async fn preview(permit: &TenantPermit<ManageWebhooks>, input: PreviewInput) -> Result<Preview> {
    permit.spend_allowance()?;
    let PreviewInput { specimen, condition, body_template, profile, api_version } = input;
    let id = specimen.parse::<EventId>().ok();
    let read = permit.read(move |db, permit| {
        let event = id.map(|id| events::get(db, events::find(db, permit.tenant.key, id)?)).transpose();
        let profile = profiles::get(db, &profile)?.ok_or_else(|| Error::invalid("profile", "does not exist."))?;
        Ok((event.map_err(|error| error.at("previewWith"))?, profile.definition.envelope))
    });
    let ((stored, envelope), catalog, shared) = (read.await?, permit.app.catalog().await?, permit.clone());
    let preview = permit.heavy(move || {
        let (condition, template) = (condition.as_deref(), body_template.as_deref());
        condition.map(Condition::parse).transpose().map_err(|why| Error::invalid("condition", why))?;
        template.map(Template::parse).transpose().map_err(|why| Error::invalid("bodyTemplate", why))?;
        let draft = Subscription::draft(condition, template, envelope, catalog.version_or_current(api_version)?);
        event_type::check(&specimen).map_err(|error| error.at("previewWith"))?;
        let entry = shared.rules(&catalog).types().find(|entry| entry.name == specimen);
        let event = stored.unwrap_or_else(|| Event {
            id: EventId(shared.app.clock.uuid()),
            occurred_at: shared.app.clock.now(),
            api_version: catalog.current_version(),
            livemode: true,
            data: entry
                .and_then(|entry| alerts::sample(&shared.app, entry))
                .as_deref()
                .map_or("{}", RawValue::get)
                .into(),
            event_type: specimen,
        });
        let body = draft.plan(&event, &catalog).format.make(&event, &shared.tenant.id);
        Ok(Preview { matches: draft.skips(&event, &[]).is_none(), body })
    });
    preview.await?
}
