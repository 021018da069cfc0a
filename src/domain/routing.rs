//! Which endpoints get an event, and in what form. Pure, so that it can run before the writer.

use std::{cell::LazyCell, sync::Arc};

use serde_json::Value;

use super::{
    catalog::Catalog,
    delivery::{Body, Form},
    endpoint::EndpointRecord,
    error::Result,
    event::Event,
    event_type,
    ids::EndpointKey,
    json,
    shaping::{condition::Condition, envelope::Envelope, patch, template::Template},
    tenant::TenantRef,
    version::ApiVersion,
};

const FEW_CONDITIONS: usize = 8;

/// What decides whether one endpoint gets an event, and how.
#[derive(Debug)]
pub struct Route {
    pub endpoint: EndpointKey,
    pub ordered: bool,
    tenant_id: Arc<str>,
    filters: Vec<String>,
    condition: Option<Condition>,
    envelope: Envelope,
    api_version: ApiVersion,
    template: Option<Template>,
}

/// Why an endpoint does not get an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Filters,
    Condition,
    /// A test goes to the one endpoint that it was sent to.
    Test,
}

impl Route {
    pub fn new(endpoint: &EndpointRecord) -> Result<Self> {
        let settings = &endpoint.settings;
        Ok(Self {
            endpoint: endpoint.key,
            ordered: settings.ordered,
            tenant_id: endpoint.tenant.id.clone(),
            filters: settings.event_filters.clone(),
            condition: settings.parsed_condition()?,
            envelope: endpoint.profile.envelope,
            api_version: settings.api_version,
            template: settings.parsed_template()?,
        })
    }

    /// A route that no endpoint has yet, for a preview. It takes every type.
    pub fn draft(
        tenant: &TenantRef,
        condition: Option<Condition>,
        template: Option<Template>,
        envelope: Envelope,
        api_version: ApiVersion,
    ) -> Self {
        let (endpoint, tenant_id, filters) = (EndpointKey::default(), tenant.id.clone(), vec!["*".to_owned()]);
        Self { endpoint, ordered: false, tenant_id, filters, condition, envelope, api_version, template }
    }

    pub fn skips(&self, event: &Event) -> Option<Skip> {
        Self::each_skips(std::slice::from_ref(self), event).find_map(|(_, skip)| skip)
    }

    /// Judges an event for many routes. Its data is parsed once, and only if a condition needs it.
    pub fn each_skips<'a>(routes: &'a [Self], event: &'a Event) -> impl Iterator<Item = (&'a Self, Option<Skip>)> {
        let data = LazyCell::new(|| json::to_value(&event.data));
        routes.iter().map(move |route| (route, route.skips_parsed(event, &data)))
    }

    fn skips_parsed(&self, event: &Event, data: &LazyCell<Value, impl FnOnce() -> Value>) -> Option<Skip> {
        if !event.livemode {
            Some(Skip::Test)
        } else if !event_type::selects(&self.filters, &event.event_type) {
            Some(Skip::Filters)
        } else {
            self.condition.as_ref().filter(|condition| !condition.matches(data)).map(|_| Skip::Condition)
        }
    }

    pub fn form(&self, event: &Event, catalog: &Catalog) -> Form {
        let api_version = event.api_version.min(self.api_version);
        let body = self.body(event, catalog, api_version).unwrap_or_else(Body::Failed);
        Form { envelope: self.envelope, api_version, body }
    }

    fn body(&self, event: &Event, catalog: &Catalog, version: ApiVersion) -> Result<Body, String> {
        let patches = catalog.downgrades(&event.event_type, event.api_version, version);
        let downgraded = (!patches.is_empty()).then(|| patch::apply(&event.data, patches));
        let downgraded = downgraded.transpose().map_err(|why| format!("The downgrade to {version} failed: {why}"))?;
        let body = match (&self.template, &downgraded) {
            (None, None) => return Ok(Body::Wrapped),
            (None, Some(data)) => self.envelope.wrap(event, &self.tenant_id, version, data),
            (Some(template), data) => {
                let data = data.as_deref().unwrap_or(&event.data);
                let snapshot = Envelope::Snapshot.wrap(event, &self.tenant_id, version, data);
                template.render(&snapshot).map_err(|why| format!("The body template failed: {why}"))?
            }
        };
        Ok(Body::Made(body.into()))
    }
}

/// A tenant's routes at one revision.
#[derive(Debug)]
pub struct Routing {
    pub tenant: TenantRef,
    pub revision: i64,
    pub routes: Vec<Route>,
}

/// A delivery that is yet to be written.
#[derive(Clone, Debug)]
pub struct Planned {
    pub endpoint: EndpointKey,
    pub ordered: bool,
    pub form: Form,
}

impl Routing {
    /// The deliveries that an event needs. Lazy, so that a caller can stop at its limits.
    pub fn plan<'a>(&'a self, event: &'a Event, catalog: &'a Catalog) -> impl Iterator<Item = Planned> + 'a {
        Route::each_skips(&self.routes, event).filter(|(_, skip)| skip.is_none()).map(|(route, _)| Planned {
            endpoint: route.endpoint,
            ordered: route.ordered,
            form: route.form(event, catalog),
        })
    }

    /// Whether planning can take long even for a small event. Customers write templates and conditions.
    pub fn is_costly(&self) -> bool {
        self.routes.iter().any(|route| route.template.is_some())
            || self.routes.iter().filter(|route| route.condition.is_some()).count() > FEW_CONDITIONS
    }
}
