//! Where alerts go. They are events of a built-in tenant, so these only give one of its endpoints the right settings.

use serde_json::value::RawValue;

use super::{TenantPermit, endpoints, permit::ManageWebhooks};
use crate::{
    app::App,
    domain::{
        alert::{Alert, RETRY_DELAYS_SECONDS},
        catalog::EventType,
        chat::{ChatService, confirming_url},
        endpoint::{Endpoint, EndpointInput},
        error::Result,
        ids::EndpointId,
    },
    store::settings,
};

/// A type's sample. An alert's is made for this server, so that the link in a test leads to its console.
pub(super) fn sample(app: &App, entry: &EventType) -> Option<Box<RawValue>> {
    match entry.name.parse::<Alert>() {
        Ok(alert) => Some(alert.sample(app.config.link("/console"), app.clock.now())),
        Err(_) => entry.sample.clone(),
    }
}

pub struct ChatInput {
    pub service: ChatService,
    pub url: String,
    pub description: Option<String>,
    pub event_filters: Vec<String>,
}

/// In order, or the end of an outage could overtake its start while the chat service is down.
pub async fn connect(permit: &TenantPermit<ManageWebhooks>, chat: ChatInput) -> Result<Endpoint> {
    let ChatInput { service, url, description, event_filters } = chat;
    let input = EndpointInput {
        url: confirming_url(&url, Some(service.alert_template())),
        event_filters,
        description: description.or_else(|| Some(service.to_string())),
        secret_url: Some(Some(true)),
        body_template: Some(Some(service.alert_template().to_owned())),
        rate_limit_per_second: Some(Some(service.messages_per_second())),
        ordered: Some(Some(true)),
        retry_delays_seconds: Some(Some(RETRY_DELAYS_SECONDS.to_vec())),
        ..EndpointInput::default()
    };
    endpoints::create(permit, input).await
}

/// What an endpoint that was connected in some other way lacks, of what [`connect`] would have given it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortfall {
    pub order: bool,
    pub early_retries: bool,
    /// Its template is an unchanged starting point, but not today's for alerts.
    pub template: Option<&'static str>,
}

impl Shortfall {
    /// Delays or a template of its owner's own are a choice, and no shortfall.
    pub fn of(endpoint: &Endpoint) -> Option<Self> {
        let has = endpoint.body_template.as_deref();
        let template = has.and_then(ChatService::of_template).map(ChatService::alert_template);
        let shortfall = Self {
            order: !endpoint.ordered,
            early_retries: endpoint.retry_delays_seconds.is_none(),
            template: template.filter(|template| has != Some(template)),
        };
        (shortfall != Self::default()).then_some(shortfall)
    }
}

/// Makes up an endpoint's [`Shortfall`], and leaves the rest of it alone.
pub async fn bring_up_to_date(permit: &TenantPermit<ManageWebhooks>, id: EndpointId) -> Result<Endpoint> {
    let stored = permit.read(move |db, permit| {
        let record = settings::endpoints::find(db, permit.tenant.key, id)?;
        Ok((permit.app.master_key().open_credentials(&record)?.url, record.view(permit.app.clock.now())))
    });
    let (url, endpoint) = stored.await?;
    let Some(shortfall) = Shortfall::of(&endpoint) else { return Ok(endpoint) };
    let input = EndpointInput {
        url: confirming_url(&url, endpoint.body_template.as_deref()),
        event_filters: endpoint.event_filters,
        description: endpoint.description,
        ordered: Some(Some(true)),
        retry_delays_seconds: shortfall.early_retries.then(|| Some(RETRY_DELAYS_SECONDS.to_vec())),
        body_template: shortfall.template.map(|template| Some(template.to_owned())),
        ..EndpointInput::default()
    };
    endpoints::update(permit, id, input).await
}
