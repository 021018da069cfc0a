//! What can be done to an endpoint: test, pause, resume, rotate, recover and delete.

use askama::Template;

use super::{href, live_types, show_secret, subject};
use crate::{
    console::{
        context::{RequestContext, redirect, render},
        form::Form,
        frame::{Confirm, Frame},
        pages::{MANAGER, READER},
        router::{PageRouter, Response},
        view::{state, words},
    },
    domain::{
        endpoint::Endpoint,
        error::{Error, Result},
        event_type,
        profile::ProfileDefinition,
        recovery::{Recovery, RecoveryInput, RecoveryStatus},
        shaping::envelope::Envelope,
        time::DAY,
    },
    ops::{
        catalog,
        controls::{self, ResumeInput, RotateInput, TestInput},
        endpoints::{self, Configured},
        issued,
        precondition::Subject,
        recoveries,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/endpoints/{id}/test", MANAGER, test_form, test);
    router.post("T/endpoints/{id}/pause", MANAGER, pause);
    router.post("T/endpoints/{id}/resume", MANAGER, resume);
    let secret = |context: &RequestContext| Ok(Subject::SigningSecret(context.param("tenantId").into(), context.id()?));
    router.edit("T/endpoints/{id}/rotate-secret", MANAGER, secret, rotate_form, rotate);
    router.edit("T/endpoints/{id}/expire-previous-secret", MANAGER, secret, ask_to_expire, expire);
    router.form("T/endpoints/{id}/recover", MANAGER, async |context| recover_form(context, None).await, recover);
    router.get("T/endpoints/{id}/recoveries/{recoveryId}", READER, recovery);
    router.edit("T/endpoints/{id}/delete", MANAGER, subject, ask_to_delete, delete);
}

async fn endpoint(context: &RequestContext) -> Result<Endpoint> {
    endpoints::get(&context.tenant().await?, context.id()?).await
}

#[derive(Template)]
#[template(path = "endpoints/test.html")]
struct Test<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    envelope: Envelope,
    types: Vec<String>,
}

impl Test<'_> {
    /// Why the receiver may take a test for a real event, if it may.
    fn disguise(&self) -> Option<&'static str> {
        match self.envelope {
            _ if self.endpoint.body_template.is_some() => {
                Some("Its body comes from a template, so nothing in it says “test” unless the template uses livemode.")
            }
            Envelope::Snapshot => None,
            Envelope::Compact => Some(
                "The compact envelope gains \"livemode\": false, which a receiver that was not written for it ignores.",
            ),
            Envelope::Bare => {
                Some("The bare envelope is the data alone, so nothing in the body says that it is a test.")
            }
        }
    }
}

async fn test_form(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    let Configured { endpoint, profile, .. } = endpoints::configured(&permit, context.id()?).await?;
    let types = live_types(&catalog::for_tenant(&permit).await?);
    if !context.is_submission() {
        // One that the receiver expects, if there is any.
        let filters = &endpoint.event_filters;
        let expected =
            types.iter().chain(filters).find(|name| !name.ends_with('*') && event_type::selects(filters, name));
        context.form.set("eventType", expected.or(types.first()).map_or("example.event", String::as_str));
    }
    render(&Test { page: Frame::new(context).await?, form: &context.form, endpoint, envelope: profile.envelope, types })
}

async fn test(context: &mut RequestContext) -> Response {
    let input = TestInput {
        event_type: context.form.value("eventType").trim().to_owned(),
        data: context.form.json("data")?,
        force: None,
    };
    let sent = controls::test(&context.tenant().await?, context.id()?, input).await?;
    context.done(
        &context.at(&format!("/deliveries/{}", sent.delivery_id)),
        "The test is queued. Its outcome appears below.",
    )
}

async fn pause(context: &mut RequestContext) -> Response {
    let endpoint = controls::pause(&context.tenant().await?, context.id()?).await?;
    context.done(&href(context, endpoint.id), "Paused. Deliveries wait, and go out when you resume.")
}

async fn resume(context: &mut RequestContext) -> Response {
    let redrive = context.form.is_checked("redriveDeadLettered");
    let input = ResumeInput { redrive_dead_lettered: Some(redrive) };
    let endpoint = controls::resume(&context.tenant().await?, context.id()?, input).await?;
    let queued = if redrive { "What was waiting or dead-lettered is queued." } else { "What was waiting is queued." };
    context.done(&href(context, endpoint.id), &format!("Resumed. {queued}"))
}

#[derive(Template)]
#[template(path = "endpoints/rotate.html")]
struct Rotate<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    profile: ProfileDefinition,
}

async fn rotate_form(context: &mut RequestContext) -> Response {
    let Configured { endpoint, profile, .. } = endpoints::configured(&context.tenant().await?, context.id()?).await?;
    render(&Rotate { endpoint, profile, page: Frame::new(context).await?, form: &context.form })
}

async fn rotate(context: &mut RequestContext) -> Response {
    let input =
        RotateInput { grace_seconds: context.form.number("graceSeconds")?, secret: context.form.text("secret") };
    let endpoint = issued::rotate_to_another(&context.tenant().await?, context.id()?, input).await?;
    show_secret(context, endpoint).await
}

async fn ask_to_expire(context: &mut RequestContext) -> Response {
    let endpoint = endpoint(context).await?;
    let confirm = Confirm {
        question: format!("Expire the previous secret of {}?", words::name(&endpoint)),
        consequence: "A receiver that still has only that secret will reject deliveries from now on.".to_owned(),
        verb: "Expire the secret",
        back: href(context, endpoint.id),
    };
    confirm.ask(context).await
}

async fn expire(context: &mut RequestContext) -> Response {
    let endpoint = controls::expire_previous_secret(&context.tenant().await?, context.id()?).await?;
    context.done(&href(context, endpoint.id), "Deliveries are now signed with the current secret alone.")
}

#[derive(Template)]
#[template(path = "endpoints/recover.html")]
struct Recover<'a> {
    page: Frame,
    form: &'a Form,
    endpoint: Endpoint,
    /// What a dry run found.
    matched: Option<u64>,
}

async fn recover_form(context: &mut RequestContext, matched: Option<u64>) -> Response {
    let endpoint = endpoint(context).await?;
    if !context.is_submission() {
        let trouble_began = endpoint.health.failing_since.unwrap_or_else(|| context.app.clock.now());
        context.form.set("since", words::to_the_minute(trouble_began - DAY));
    }
    render(&Recover { page: Frame::new(context).await?, form: &context.form, endpoint, matched })
}

async fn recover(context: &mut RequestContext) -> Response {
    let (id, dry_run) = (context.id()?, context.form.is_checked("dryRun"));
    let input = RecoveryInput {
        since: context.form.time("since")?.ok_or_else(|| Error::invalid("since", "is needed."))?,
        until: context.form.time("until")?,
        include_missed: Some(context.form.is_checked("includeMissed")),
        dry_run: Some(dry_run),
    };
    let recovery = recoveries::start(&context.tenant().await?, id, input).await?;
    if dry_run {
        return recover_form(context, Some(recovery.matched)).await;
    }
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
}

async fn recovery(context: &mut RequestContext) -> Response {
    let recovery =
        recoveries::get(&context.tenant().await?, context.id()?, context.param("recoveryId").parse()?).await?;
    render(&RecoveryPage {
        endpoint: endpoint(context).await?,
        recovery,
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

async fn ask_to_delete(context: &mut RequestContext) -> Response {
    let endpoint = endpoint(context).await?;
    let waiting = match endpoint.health.backlog {
        0 => String::new(),
        backlog => format!(" {} still waiting will be cancelled.", words::deliveries(backlog)),
    };
    let confirm = Confirm {
        question: format!("Delete {}?", words::name(&endpoint)),
        consequence: format!(
            "Nothing more is sent to {}, and its secret is destroyed.{waiting} Its past deliveries stay. This cannot be undone.",
            endpoint.url
        ),
        verb: "Delete endpoint",
        back: href(context, endpoint.id),
    };
    confirm.ask(context).await
}

async fn delete(context: &mut RequestContext) -> Response {
    endpoints::delete(&context.tenant().await?, context.id()?).await?;
    context.done(&context.at("/endpoints"), "The endpoint is deleted.")
}
