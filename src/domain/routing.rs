//! Which endpoints get an event, and in what format. Pure, so that it can run before the writer.

use std::cell::LazyCell;

use serde_json::Value;

use super::{
    catalog::Catalog,
    endpoint::EndpointRecord,
    event::Event,
    event_type,
    ids::EndpointKey,
    json,
    shaping::{
        condition::Condition,
        envelope::Envelope,
        revision::{Revision, Source},
    },
    tenant::TenantRef,
    version::ApiVersion,
};

/// What decides whether one endpoint gets an event, and how.
#[derive(Debug)]
pub struct Subscription {
    pub endpoint: EndpointKey,
    pub ordered: bool,
    filters: Vec<String>,
    channels: Vec<String>,
    /// With what it parses to, if it still does.
    condition: Option<(Source, Option<Condition>)>,
    envelope: Envelope,
    api_version: ApiVersion,
    template: Option<Source>,
}

/// Why an endpoint does not get an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Filters,
    Channels,
    Condition,
    /// A test goes to the one endpoint that it was sent to.
    Test,
}

/// An endpoint that names no channel hears them all.
pub fn hears(endpoint_channels: &[String], event_channels: &[String]) -> bool {
    endpoint_channels.is_empty() || endpoint_channels.iter().any(|own| event_channels.contains(own))
}

/// How a delivery's bytes come about. Fixed when it is created.
#[derive(Clone, Debug)]
pub struct BodyFormat {
    pub envelope: Envelope,
    pub api_version: ApiVersion,
    /// `None` for the event's own data in the envelope.
    pub revision: Option<Box<Revision>>,
}

impl BodyFormat {
    /// The body, or why it cannot be made. With a revision, this is a heavy job.
    pub fn make(&self, event: &Event, tenant_id: &str) -> Result<String, String> {
        match &self.revision {
            Some(revision) => revision.make(event, tenant_id),
            None => Ok(self.envelope.wrap(event, tenant_id, self.api_version, &event.data)),
        }
    }
}

/// A delivery that is yet to be written.
#[derive(Clone, Debug)]
pub struct Planned {
    pub endpoint: EndpointKey,
    pub ordered: bool,
    pub format: BodyFormat,
}

impl Subscription {
    pub fn new(endpoint: &EndpointRecord) -> Self {
        let settings = &endpoint.settings;
        let (condition, template) = (settings.condition.as_deref(), settings.body_template.as_deref());
        Self {
            endpoint: endpoint.key,
            ordered: settings.ordered,
            filters: settings.event_filters.clone(),
            channels: settings.channels.clone(),
            ..Self::draft(condition, template, endpoint.profile.envelope, settings.api_version)
        }
    }

    /// One that no endpoint has yet, for a preview. It takes every type.
    pub fn draft(condition: Option<&str>, template: Option<&str>, envelope: Envelope, api_version: ApiVersion) -> Self {
        Self {
            endpoint: EndpointKey::default(),
            ordered: false,
            filters: vec!["*".to_owned()],
            channels: Vec::new(),
            condition: condition.map(|text| (Source::new(text), Condition::parse(text).ok())),
            envelope,
            api_version,
            template: template.map(Source::new),
        }
    }

    pub fn skips(&self, event: &Event, channels: &[String]) -> Option<Skip> {
        Self::each_skips(std::slice::from_ref(self), event, channels).find_map(|(_, skip)| skip)
    }

    /// Judges an event for many subscriptions. Its data is parsed once, and only if a condition needs it.
    pub fn each_skips<'a>(
        all: &'a [Self],
        event: &'a Event,
        channels: &'a [String],
    ) -> impl Iterator<Item = (&'a Self, Option<Skip>)> {
        let data = LazyCell::new(|| json::to_value(&event.data));
        all.iter().map(move |subscription| (subscription, subscription.skips_parsed(event, channels, &data)))
    }

    fn skips_parsed(
        &self,
        event: &Event,
        channels: &[String],
        data: &LazyCell<Value, impl FnOnce() -> Value>,
    ) -> Option<Skip> {
        match &self.condition {
            _ if !event.livemode => Some(Skip::Test),
            _ if !event_type::selects(&self.filters, &event.event_type) => Some(Skip::Filters),
            _ if !hears(&self.channels, channels) => Some(Skip::Channels),
            Some((_, Some(condition))) if !condition.matches(data) => Some(Skip::Condition),
            _ => None,
        }
    }

    /// The delivery of an event that this does not skip. A condition that no longer parses can neither let the event
    /// through nor drop it, so it goes with the delivery, which then fails where its owner can see it.
    pub fn plan(&self, event: &Event, catalog: &Catalog) -> Planned {
        let is_unjudged = matches!(self.condition, Some((_, None)));
        let format = self.format(&event.event_type, event.api_version, catalog, is_unjudged);
        Planned { endpoint: self.endpoint, ordered: self.ordered, format }
    }

    /// The delivery of an event that a person sends, whatever the filters and the condition say, and outside any order.
    pub fn plan_by_hand(&self, event_type: &str, version: ApiVersion, catalog: &Catalog) -> Planned {
        Planned { endpoint: self.endpoint, ordered: false, format: self.format(event_type, version, catalog, false) }
    }

    /// For data of this type and version. If it `is_unjudged`, the condition is part of the format.
    pub fn format(&self, event_type: &str, version: ApiVersion, catalog: &Catalog, is_unjudged: bool) -> BodyFormat {
        let api_version = version.min(self.api_version);
        let revision = Revision {
            envelope: if self.template.is_some() { Envelope::Snapshot } else { self.envelope },
            api_version,
            downgrades: catalog.downgrades(event_type, version, api_version),
            template: self.template.clone(),
            condition: self.condition.as_ref().filter(|_| is_unjudged).map(|(source, _)| source.clone()),
        };
        let is_plain = revision.downgrades.is_empty() && revision.template.is_none() && revision.condition.is_none();
        BodyFormat { envelope: revision.envelope, api_version, revision: (!is_plain).then(|| Box::new(revision)) }
    }

    /// About how much memory it takes. A parsed condition is many times the size of its text.
    fn bytes(&self) -> usize {
        let names: usize = self.filters.iter().chain(&self.channels).map(|name| size_of::<String>() + name.len()).sum();
        let condition = self.condition.as_ref().map_or(0, |(source, _)| 24 * source.text().len());
        size_of::<Self>() + names + condition + self.template.as_ref().map_or(0, |source| source.text().len())
    }
}

/// A tenant's subscriptions, as they were after a number of changes. An endpoint whose pause skips events has none.
#[derive(Debug)]
pub struct Routing {
    pub tenant: TenantRef,
    pub changes: i64,
    pub subscriptions: Vec<Subscription>,
}

impl Routing {
    /// The deliveries that an event needs. Lazy, so that a caller can stop at its limits.
    pub fn plan<'a>(
        &'a self,
        event: &'a Event,
        channels: &'a [String],
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = Planned> + 'a {
        let judged = Subscription::each_skips(&self.subscriptions, event, channels);
        judged.filter(|(_, skip)| skip.is_none()).map(|(subscription, _)| subscription.plan(event, catalog))
    }

    pub fn conditions(&self) -> usize {
        self.subscriptions.iter().filter(|subscription| subscription.condition.is_some()).count()
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.tenant.id.len() + self.subscriptions.iter().map(Subscription::bytes).sum::<usize>()
    }
}
