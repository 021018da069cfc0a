//! Is anything wrong? The whole instance on one page, and the lists that its counts lead to.

use askama::Template;

use super::{
    READER, STAFF,
    endpoints::{DeadLetters, Row},
};
use crate::{
    console::{
        context::{RequestContext, redirect, render, tenant_path},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::{chart::DayChart, snippet, state, words},
    },
    domain::{
        endpoint::PausedReason,
        error::{Code, Result},
        stats::{Counts, Gauges, Ranking, ReplicaLag},
        user::Person,
    },
    ops::{
        endpoints::{self, TenantEndpoint},
        stats,
    },
};

/// How many endpoints a list of all tenants' has, and so how many in trouble the overview can count.
const LONGEST_LIST: usize = 100;
const TROUBLED_SHOWN: usize = 4;
const BUSIEST_SHOWN: usize = 8;

pub fn routes(router: &mut PageRouter) {
    router.get("", READER, overview);
    router.get("/", READER, async |context| redirect(&context.root()));
    router.get("/endpoints", STAFF, ranking);
}

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    page: Frame,
    form: &'a Form,
    /// The most pressing first.
    troubled: Vec<Row>,
    /// Of endpoints that are not shown as troubled.
    dead_letters: Vec<DeadLetters>,
    busiest: Vec<Row>,
    gauges: Gauges,
    total: Counts,
    median_ms: Option<u32>,
    chart: DayChart,
}

impl Overview<'_> {
    fn lagging(&self) -> Option<&ReplicaLag> {
        self.gauges.replica.as_ref().filter(|lag| lag.needs_attention())
    }

    fn proxy_outage(&self) -> Option<&str> {
        self.gauges.proxy_outage.as_ref()?.as_deref()
    }

    fn verdict(&self) -> String {
        // Whoever paused an endpoint by hand knows of it.
        match self.troubled.iter().filter(|row| row.endpoint.paused_reason != Some(PausedReason::Manual)).count() {
            0 if !self.page.warnings.is_empty()
                || self.gauges.clock_jumped_from.is_some()
                || self.proxy_outage().is_some()
                || self.lagging().is_some() =>
            {
                "The server needs attention".to_owned()
            }
            0 if self.busiest.is_empty() => "Welcome to Hookwell".to_owned(),
            0 if self.gauges.dead_lettered > 0 => {
                format!("{} dead-lettered", words::plural(self.gauges.dead_lettered, "delivery is", "deliveries are"))
            }
            0 => "No endpoint needs attention".to_owned(),
            LONGEST_LIST => format!("At least {LONGEST_LIST} endpoints need attention"),
            count => format!("{} attention", words::plural(count, "endpoint needs", "endpoints need")),
        }
    }
}

async fn overview(context: &mut RequestContext) -> Response {
    if let Some(Person::Customer { tenant_id, .. }) = &context.person {
        return redirect(&context.local(&tenant_path(tenant_id, "/endpoints")));
    }
    let activity = stats::instance_activity(&context.permit()?).await?;
    let troubled = endpoints::in_trouble(&context.permit()?, LONGEST_LIST).await?;
    render(&Overview {
        dead_letters: dead_letters(context, &troubled).await?,
        troubled: troubled.into_iter().map(|found| Row::new(found.tenant_id, found.endpoint, &[])).collect(),
        busiest: ranked(context, Ranking::Busiest, BUSIEST_SHOWN).await?,
        gauges: stats::gauges(&context.permit()?).await?,
        total: activity.total,
        median_ms: activity.median_duration_ms,
        chart: DayChart::new(&activity.hours, context.app.clock.now()),
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

/// An endpoint can lose deliveries and still look well: some bodies cannot be made, or some events are rejected.
async fn dead_letters(context: &RequestContext, troubled: &[TenantEndpoint]) -> Result<Vec<DeadLetters>> {
    let is_shown = |row: &Row| troubled.iter().take(TROUBLED_SHOWN).any(|it| it.endpoint.id == row.endpoint.id);
    let most = ranked(context, Ranking::DeadLettered, 2 * TROUBLED_SHOWN).await?;
    let mut found = Vec::new();
    for row in most.into_iter().filter(|row| !is_shown(row)).take(TROUBLED_SHOWN) {
        match context.permit_for(&row.tenant_id).await {
            // The tenant has been deleted since the ranking was read.
            Err(error) if error.code == Code::NotFound => {}
            permit => found.extend(DeadLetters::of(&permit?, &row.endpoint).await?),
        }
    }
    Ok(found)
}

async fn ranked(context: &RequestContext, by: Ranking, limit: usize) -> Result<Vec<Row>> {
    let row = |(found, hours): (TenantEndpoint, Vec<Counts>)| Row::new(found.tenant_id, found.endpoint, &hours);
    Ok(stats::ranking(&context.permit()?, by, limit).await?.into_iter().map(row).collect())
}

#[derive(Template)]
#[template(path = "endpoints/ranking.html")]
struct Ranked<'a> {
    page: Frame,
    form: &'a Form,
    rows: Vec<Row>,
}

async fn ranking(context: &mut RequestContext) -> Response {
    let rows = ranked(context, context.form.choice("by")?.unwrap_or(Ranking::Busiest), LONGEST_LIST).await?;
    render(&Ranked { page: Frame::new(context).await?, form: &context.form, rows })
}
