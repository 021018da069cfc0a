//! Recovering from an outage: choosing the period, and following what becomes of it.

use askama::Template;

use super::{endpoint, href};
use crate::{
    console::{
        context::{RequestContext, redirect, render},
        form::Form,
        frame::Frame,
        pages::{MANAGER, READER},
        router::{PageRouter, Response},
        view::{state, words},
    },
    domain::{
        endpoint::Endpoint,
        error::{Error, Result},
        recovery::{Recovery, RecoveryInput, RecoveryStatus},
        time::{DAY, Time},
    },
    ops::recoveries,
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/endpoints/{id}/recover", MANAGER, show_form, recover);
    router.get("T/endpoints/{id}/recoveries/{recoveryId}", READER, follow);
}

#[derive(Template)]
#[template(path = "endpoints/recover.html")]
struct Recover<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    /// When the event of the first delivery that is still failed was accepted.
    first_failure: Option<Time>,
    /// What the form would queue as it stands. `None` if it was refused.
    matched: Option<recoveries::Count>,
}

async fn show_form(context: &mut RequestContext) -> Response {
    let (permit, endpoint) = (context.tenant().await?, endpoint(context).await?);
    let first_failure = recoveries::first_failure(&permit, endpoint.id).await?;
    if !context.is_submission() {
        context.form.set("since", words::to_the_minute(first_failure.unwrap_or(context.app.clock.now() - DAY)));
    }
    let matched = match context.form.error() {
        None => Some(recoveries::count(&permit, endpoint.id, &read(&context.form)?).await?),
        Some(_) => None,
    };
    render(&Recover { page: Frame::new(context).await?, form: &context.form, endpoint, first_failure, matched })
}

fn read(form: &Form) -> Result<RecoveryInput> {
    Ok(RecoveryInput {
        since: form.time("since")?.ok_or_else(|| Error::invalid("since", "is needed."))?,
        until: form.time("until")?,
        include_missed: Some(form.is_checked("includeMissed")),
        dry_run: None,
    })
}

async fn recover(context: &mut RequestContext) -> Response {
    if context.form.is_checked("dryRun") {
        return show_form(context).await;
    }
    let id = context.id()?;
    let recovery = recoveries::start(&context.tenant().await?, id, read(&context.form)?).await?;
    redirect(&format!("{}/recoveries/{}", href(context, id), recovery.id))
}

#[derive(Template)]
#[template(path = "endpoints/recovery.html")]
struct RecoveryPage<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    recovery: Recovery,
}

impl RecoveryPage<'_> {
    fn is_running(&self) -> bool {
        self.recovery.status == RecoveryStatus::Running
    }

    /// Queuing is only the start, so this follows the endpoint until its deliveries have ended.
    fn verdict(&self) -> String {
        let health = &self.endpoint.health;
        match (health.backlog, health.dead_lettered) {
            _ if self.is_running() => "Recovering…".to_owned(),
            _ if self.recovery.queued == 0 => "Nothing was queued".to_owned(),
            (1.., _) if self.endpoint.paused_at.is_some() => "Nothing is sent until the endpoint is resumed".to_owned(),
            (0, 0) => "Nothing is waiting or dead-lettered any more".to_owned(),
            (0, dead) => format!("{} dead-lettered", words::plural(dead, "delivery is", "deliveries are")),
            (waiting, _) => format!("{} still waiting", words::plural(waiting, "delivery is", "deliveries are")),
        }
    }

    fn refresh_seconds(&self) -> u8 {
        let is_sending = self.endpoint.health.backlog > 0 && self.endpoint.paused_at.is_none();
        if self.is_running() || is_sending { 1 } else { 5 }
    }
}

async fn follow(context: &mut RequestContext) -> Response {
    let (permit, id) = (context.tenant().await?, context.param("recoveryId").parse()?);
    let recovery = recoveries::get(&permit, context.id()?, id).await?;
    let endpoint = endpoint(context).await?;
    render(&RecoveryPage { endpoint, recovery, page: Frame::new(context).await?, form: &context.form })
}
