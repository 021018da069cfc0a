//! Which deliveries failed.

use std::collections::{BTreeSet, HashMap};

use askama::Template;
use indexmap::IndexMap;

use super::{READER, filters};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{snippet, state, words},
    },
    domain::{delivery::DeliveryQuery, endpoint::Endpoint, error::Result, ids::EndpointId},
    ops::{
        endpoints,
        search::{
            self,
            lists::{self, DeliveryListing},
        },
    },
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/deliveries", READER, list);
}

#[derive(Template)]
#[template(path = "deliveries/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    /// `None` if a filter was refused.
    found: Option<DeliveryListing>,
    /// The whole of the id that the filter names, if it names one.
    event_id: String,
    types: BTreeSet<String>,
    endpoints: IndexMap<EndpointId, Endpoint>,
}

impl List<'_> {
    /// By anything but the endpoint, whose field a phone always shows.
    fn is_narrowed(&self) -> bool {
        self.form.uses(&["eventType", "eventId", "tag", "channel"]) || filters::period(self.form) != "any"
    }

    fn is_filtered(&self) -> bool {
        self.is_narrowed() || self.form.uses(&["status", "endpointId", "cursor"])
    }

    /// Each endpoint's label and id, in the order in which typing a name finds it. Namesakes are told apart.
    fn choices(&self) -> Vec<(String, String)> {
        let mut named = HashMap::<_, Vec<_>>::new();
        for endpoint in self.endpoints.values() {
            named.entry(words::name(endpoint)).or_default().push(endpoint.id);
        }
        let mut choices = Vec::new();
        for (name, ids) in &named {
            let label = |id| if ids.len() > 1 { format!("{name} ({})", words::short_id(id)) } else { name.clone() };
            choices.extend(ids.iter().map(|id| (label(id), id.to_string())));
        }
        choices.sort_by_cached_key(|(label, _)| label.to_lowercase());
        choices
    }

    fn chosen(&self) -> Option<&Endpoint> {
        self.endpoints.get(&self.form.value("endpointId").parse::<EndpointId>().ok()?)
    }
}

fn query(context: &RequestContext, event_id: Option<String>) -> Result<DeliveryQuery> {
    let form = &context.form;
    let (since, until) = filters::bounds(form, context.app.clock.now())?;
    let waiting = form.has("status", "waiting");
    Ok(DeliveryQuery {
        channel: form.text("channel"),
        event_types: Vec::new(),
        endpoint_id: form.text("endpointId"),
        event_id,
        event_type: form.text("eventType"),
        tag: form.text("tag"),
        status: if waiting { None } else { form.choice("status")? },
        waiting,
        since,
        until,
        cursor: form.text("cursor"),
        limit: None,
    })
}

async fn list(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    let found = async {
        let event_id = match context.form.text("eventId") {
            Some(typed) => Some(search::whole_event_id(&permit, typed).await?),
            None => None,
        };
        Ok((lists::deliveries(&permit, query(context, event_id.clone())?).await?, event_id))
    };
    let found = found.await;
    let (found, event_id) = filters::unless_refused(context, found)?.unzip();
    render(&List {
        found,
        event_id: event_id.flatten().unwrap_or_default(),
        endpoints: endpoints::list(&permit).await?.into_iter().map(|endpoint| (endpoint.id, endpoint)).collect(),
        types: filters::types_and_families(context).await?,
        page: Frame::new(context).await?,
        form: &context.form,
    })
}
