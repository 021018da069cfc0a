//! What can be done to an endpoint: test, pause, resume, rotate and delete.

use askama::Template;

use super::{endpoint, href, live_types, show_secret, subject};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::{Confirm, Frame},
        pages::MANAGER,
        router::{PageRouter, Response},
        view::words,
    },
    domain::{endpoint::Endpoint, event_type, profile::ProfileDefinition, shaping::envelope::Envelope},
    ops::{
        catalog,
        controls::{self, PauseInput, ResumeInput, RotateInput, TestInput},
        endpoints::{self, Configured},
        issued,
        precondition::Subject,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/endpoints/{id}/test", MANAGER, test_form, test);
    router.post("T/endpoints/{id}/pause", MANAGER, pause);
    router.post("T/endpoints/{id}/resume", MANAGER, resume);
    let secret = |context: &RequestContext| Ok(Subject::SigningSecret(context.param("tenantId").into(), context.id()?));
    router.edit("T/endpoints/{id}/rotate-secret", MANAGER, secret, rotate_form, rotate);
    router.edit("T/endpoints/{id}/expire-previous-secret", MANAGER, secret, ask_to_expire, expire);
    router.edit("T/endpoints/{id}/delete", MANAGER, subject, ask_to_delete, delete);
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
            Envelope::CloudEvents => Some(
                "The CloudEvent has \"livemode\": false, an extension that a receiver ignores unless it was written for it.",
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
        force: Some(true),
    };
    let sent = controls::test(&context.tenant().await?, context.id()?, input).await?;
    context.done(&context.at(&format!("/deliveries/{}", sent.delivery_id)), "The test’s outcome appears below.")
}

async fn pause(context: &mut RequestContext) -> Response {
    let input = PauseInput { skip: context.form.is_checked("skip").then_some(true) };
    let endpoint = controls::pause(&context.tenant().await?, context.id()?, input).await?;
    let message = match endpoint.skipping {
        true => "Paused. New events get no delivery. To send them later, recover missed events.",
        false => "Paused. Deliveries wait, and go out when you resume.",
    };
    context.done(&href(context, endpoint.id), message)
}

async fn resume(context: &mut RequestContext) -> Response {
    let (before, redrive) = (endpoint(context).await?, context.form.is_checked("redriveDeadLettered"));
    let input = ResumeInput { redrive_dead_lettered: Some(redrive) };
    controls::resume(&context.tenant().await?, before.id, input).await?;
    context.done(&href(context, before.id), &resumed(&before, redrive, context.app.config.hold))
}

/// What resuming an endpoint that stood as `before` has set going.
fn resumed(before: &Endpoint, redrive: bool, held: bool) -> String {
    let was_paused = before.paused_at.is_some();
    let waiting = if was_paused || redrive { before.health.backlog } else { 0 };
    let dead = if redrive { before.health.dead_lettered } else { 0 };
    let tried = format!("{} tried now", words::plural(waiting, "waiting delivery is", "waiting deliveries are"));
    let redriven = format!("{} redriven", words::plural(dead, "dead letter is", "dead letters are"));
    let extra = "For a retry that was not due yet, that attempt is an extra one.";
    let outcome = match (waiting, dead) {
        (0, 0) => "Nothing was waiting.".to_owned(),
        _ if held => "Nothing is sent while the server is on hold.".to_owned(),
        (0, _) => format!("{redriven}."),
        (_, 0) => format!("{tried}. {extra}"),
        _ => format!("{tried}, and {redriven}. {extra}"),
    };
    let left = before.health.dead_lettered - dead;
    match (was_paused, redrive) {
        (true, _) if left > 0 => {
            format!("Resumed. {outcome} {} not redriven.", words::plural(left, "dead letter was", "dead letters were"))
        }
        (true, _) => format!("Resumed. {outcome}"),
        (false, true) => format!("It was not paused. {outcome}"),
        (false, false) => "It was not paused, so nothing has changed.".to_owned(),
    }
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
