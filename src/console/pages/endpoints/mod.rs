//! Which endpoint is in trouble, and since when. `edit` has the form, and `controls` what can be done to one.

mod controls;
mod edit;
mod picker;

use askama::Template;

use super::READER;
use crate::{
    console::{
        context::{RequestContext, redirect, render, tenant_path},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{
            chart::{DayChart, Sparkline},
            snippet::{self, Verifier},
            state, words,
        },
    },
    domain::{
        delivery::{Delivery, DeliveryQuery},
        endpoint::Endpoint,
        error::Result,
        ids::EndpointId,
        profile::ProfileDefinition,
        recovery::Recovery,
        retry::Policy,
        stats::Counts,
    },
    ops::{
        TenantPermit,
        catalog::TenantCatalog,
        deliveries,
        endpoints::{self, Configured},
        permit::ReadWebhooks,
        recoveries, stats,
    },
};

const LATEST_DELIVERIES: usize = 12;

pub fn routes(router: &mut PageRouter) {
    router.get("T", READER, async |context| {
        redirect(&tenant_path(&context.tenant::<ReadWebhooks>().await?.tenant().id, "/endpoints"))
    });
    router.get("T/endpoints", READER, list);
    edit::routes(router);
    controls::routes(router);
    router.get("T/endpoints/{id}", READER, show);
}

/// An endpoint in a table.
pub struct Row {
    pub tenant_id: String,
    pub endpoint: Endpoint,
    pub sparkline: Sparkline,
}

impl Row {
    pub fn new(tenant_id: String, endpoint: Endpoint, hours: &[Counts]) -> Self {
        Self { tenant_id, endpoint, sparkline: Sparkline::new(hours) }
    }

    pub fn href(&self) -> String {
        tenant_path(&self.tenant_id, &format!("/endpoints/{}", self.endpoint.id))
    }

    pub fn deliveries(&self, status: &str) -> String {
        tenant_path(&self.tenant_id, &format!("/deliveries?endpointId={}&status={status}", self.endpoint.id))
    }
}

/// The types to offer where one is typed.
pub fn live_types(catalog: &TenantCatalog) -> Vec<String> {
    catalog.events.iter().filter(|entry| entry.live).map(|entry| entry.name.clone()).collect()
}

fn href(context: &RequestContext, id: EndpointId) -> String {
    context.at(&format!("/endpoints/{id}"))
}

#[derive(Template)]
#[template(path = "endpoints/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    rows: Vec<Row>,
}

impl List<'_> {
    /// A few: in a wide outage, the table must not be pushed out of sight.
    fn auto_paused(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| state::is_auto_paused(&row.endpoint)).take(3)
    }
}

/// A tenant's endpoints, the most pressing first.
pub async fn rows(permit: &TenantPermit<ReadWebhooks>) -> Result<Vec<Row>> {
    let mut activity = stats::endpoint_activity(permit).await?;
    let row = |endpoint: Endpoint| {
        let hours = activity.remove(&endpoint.id).unwrap_or_default();
        Row::new(permit.tenant().id.to_string(), endpoint, &hours)
    };
    let mut rows: Vec<_> = endpoints::list(permit).await?.into_iter().map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(state::of_endpoint(&row.endpoint).tone));
    Ok(rows)
}

async fn list(context: &mut RequestContext) -> Response {
    let rows = rows(&context.tenant().await?).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, rows })
}

#[derive(Template)]
#[template(path = "endpoints/show.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    profile: ProfileDefinition,
    policy: Policy,
    total: Counts,
    chart: DayChart,
    deliveries: Vec<Delivery>,
    recoveries: Vec<Recovery>,
    verifiers: Vec<Verifier>,
}

async fn show(context: &mut RequestContext) -> Response {
    let (permit, id) = (context.tenant().await?, context.id()?);
    let Configured { endpoint, profile, policy } = endpoints::configured(&permit, id).await?;
    let hours = stats::endpoint_activity(&permit).await?.remove(&id).unwrap_or_default();
    let latest =
        DeliveryQuery { endpoint_id: Some(id.to_string()), limit: Some(LATEST_DELIVERIES), ..DeliveryQuery::default() };
    let chart = DayChart::new(&hours, context.app.clock.now());
    render(&Show {
        deliveries: deliveries::list(&permit, latest).await?.items,
        recoveries: recoveries::running(&permit, id).await?,
        verifiers: snippet::verifiers(&profile),
        total: chart.total,
        chart,
        endpoint,
        profile,
        policy,
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

#[derive(Template)]
#[template(path = "endpoints/secret.html")]
struct Secret<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    verifiers: Vec<Verifier>,
}

/// The reply to the submission itself, since there is no address at which a secret could be fetched again.
async fn show_secret(context: &mut RequestContext, endpoint: Endpoint) -> Response {
    let verifiers = snippet::verifiers(&endpoints::configured(&context.tenant().await?, endpoint.id).await?.profile);
    render(&Secret { page: Frame::new(context).await?, form: &context.form, endpoint, verifiers })
}
