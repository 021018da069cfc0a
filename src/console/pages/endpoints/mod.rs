//! An endpoint's state, and since when. `list` finds one, `edit` has the form, and `controls` what can be done to it.

mod client;
mod controls;
mod dead_letters;
mod edit;
mod list;
mod picker;
mod recover;
mod trial;

use askama::Template;

pub use self::{
    dead_letters::DeadLetters,
    list::{Row, rows},
};
use super::READER;
use crate::{
    console::{
        context::{RequestContext, redirect, render, tenant_path},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{
            chart::DayChart,
            snippet::{self, VerifierSnippet},
            state, words,
        },
    },
    domain::{
        delivery::{Delivery, DeliveryQuery},
        endpoint::Endpoint,
        error::{Error, Result},
        ids::EndpointId,
        profile::ProfileDefinition,
        recovery::Recovery,
        retry::Policy,
        stats::Counts,
    },
    ops::{
        catalog::{self, TenantCatalog},
        deliveries,
        endpoints::{self, Configured},
        issued,
        mail::{self, Recipient},
        permit::ReadWebhooks,
        precondition::Subject,
        recoveries, stats,
    },
};

const LATEST_DELIVERIES: usize = 12;

pub fn routes(router: &mut PageRouter) {
    router.get("T", READER, async |context| {
        redirect(&context.local(&tenant_path(&context.tenant::<ReadWebhooks>().await?.tenant().id, "/endpoints")))
    });
    list::routes(router);
    edit::routes(router);
    controls::routes(router);
    recover::routes(router);
    router.get("T/endpoints/{id}", READER, show);
}

/// The types to offer where one is typed.
pub fn live_types(catalog: &TenantCatalog) -> Vec<String> {
    catalog.events.iter().filter(|entry| entry.live).map(|entry| entry.name.clone()).collect()
}

/// The path's.
async fn endpoint(context: &RequestContext) -> Result<Endpoint> {
    endpoints::get(&context.tenant().await?, context.id()?).await
}

fn subject(context: &RequestContext) -> Result<Subject> {
    Ok(Subject::Endpoint(context.param("tenantId").to_owned(), context.id()?))
}

fn href(context: &RequestContext, id: EndpointId) -> String {
    context.at(&format!("/endpoints/{id}"))
}

#[derive(Template)]
#[template(path = "endpoints/show.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    profile: ProfileDefinition,
    policy: Policy,
    mistakes_key: bool,
    lacks_proxy: bool,
    total: Counts,
    chart: DayChart,
    deliveries: Vec<Delivery>,
    dead_letters: Option<DeadLetters>,
    recoveries: Vec<Recovery>,
    recipients: Vec<Recipient>,
    verifiers: Vec<VerifierSnippet>,
    dormant: Vec<String>,
}

async fn show(context: &mut RequestContext) -> Response {
    let (permit, id) = (context.tenant().await?, context.id()?);
    let Configured { endpoint, profile, policy, mistakes_key } = endpoints::configured(&permit, id).await?;
    let hours = stats::endpoint_activity(&permit).await?.remove(&id).unwrap_or_default();
    let latest =
        DeliveryQuery { endpoint_id: Some(id.to_string()), limit: Some(LATEST_DELIVERIES), ..DeliveryQuery::default() };
    let chart = DayChart::new(&hours, context.app.clock.now());
    let addresses = if context.app.config.smtp_url.is_some() { endpoint.notify_emails.clone() } else { Vec::new() };
    render(&Show {
        recipients: mail::recipients(&permit, addresses).await?,
        deliveries: deliveries::list(&permit, latest).await?.items,
        dead_letters: DeadLetters::of(&permit, &endpoint).await?,
        recoveries: recoveries::running(&permit, id).await?,
        verifiers: snippet::verifiers(&profile, endpoint.signing),
        dormant: picker::dormant(&endpoint.event_filters, &catalog::for_tenant(&permit).await?.events),
        lacks_proxy: context.app.proxy.get().is_some_and(|proxy| proxy.holds_up(&endpoint.url)),
        total: chart.total,
        chart,
        endpoint,
        profile,
        policy,
        mistakes_key,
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
    profile: ProfileDefinition,
    mistakes_key: bool,
    verifiers: Vec<VerifierSnippet>,
    dormant: Vec<String>,
}

/// The reply to the submission itself, since there is no address at which a secret could be fetched again.
async fn show_secret(context: &mut RequestContext, endpoint: Endpoint) -> Response {
    let secret = endpoint.secret.ok_or_else(|| Error::internal("the reply has no secret"))?;
    if !issued::secret_is_current(&context.tenant().await?, endpoint.id, secret.clone()).await? {
        return context.no_longer_works(&context.at("/endpoints"), "signing secret");
    }
    // Read anew, because a repeated submission gets the endpoint as it was at the first.
    let Configured { endpoint, profile, mistakes_key, .. } =
        endpoints::configured(&context.tenant().await?, endpoint.id).await?;
    let (verifiers, endpoint) = (snippet::verifiers(&profile, endpoint.signing), endpoint.revealing(Some(secret)));
    let dormant =
        picker::dormant(&endpoint.event_filters, &catalog::for_tenant(&context.tenant().await?).await?.events);
    render(&Secret {
        page: Frame::new(context).await?,
        form: &context.form,
        endpoint,
        profile,
        mistakes_key,
        verifiers,
        dormant,
    })
}
