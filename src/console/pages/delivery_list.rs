//! Which deliveries failed.

use askama::Template;
use indexmap::IndexMap;

use super::READER;
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{snippet, state, words},
    },
    domain::{
        delivery::{Delivery, DeliveryQuery},
        endpoint::Endpoint,
        error::Result,
        ids::EndpointId,
        page,
    },
    ops::{deliveries, endpoints},
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/deliveries", READER, list);
}

#[derive(Template)]
#[template(path = "deliveries/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<Delivery>,
    endpoints: IndexMap<EndpointId, Endpoint>,
}

impl List<'_> {
    fn is_filtered(&self) -> bool {
        self.form.uses(&["status", "endpointId", "eventType", "tag", "since", "until", "cursor"])
    }

    fn chosen(&self) -> Option<&Endpoint> {
        self.endpoints.get(&self.form.value("endpointId").parse::<EndpointId>().ok()?)
    }
}

fn query(form: &Form) -> Result<DeliveryQuery> {
    let waiting = form.has("status", "waiting");
    Ok(DeliveryQuery {
        endpoint_id: form.text("endpointId"),
        event_type: form.text("eventType"),
        tag: form.text("tag"),
        status: if waiting { None } else { form.choice("status")? },
        waiting,
        since: form.time("since")?,
        until: form.time("until")?,
        cursor: form.text("cursor"),
        ..DeliveryQuery::default()
    })
}

async fn list(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    let found = deliveries::list(&permit, query(&context.form)?).await?;
    let endpoints = endpoints::list(&permit).await?.into_iter().map(|endpoint| (endpoint.id, endpoint)).collect();
    render(&List { endpoints, found, page: Frame::new(context).await?, form: &context.form })
}
