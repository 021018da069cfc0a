//! What can be done to an endpoint: test, pause, resume, rotate, recover and delete.

use askama::Template;

use super::{href, live_types, show_secret};
use crate::{
    console::{
        form::Form,
        page::{Confirm, Page},
        pages::{MANAGER, READER},
        router::{Reply, Router},
        view::{state, words},
        visit::{Visit, redirect, render},
    },
    domain::{
        endpoint::Endpoint,
        error::{Error, Result},
        event_type,
        recovery::{Recovery, RecoveryInput, RecoveryStatus},
        time::DAY,
    },
    ops::{
        catalog,
        controls::{self, ResumeInput, RotateInput, TestInput},
        endpoints, recoveries,
    },
};

pub fn routes(router: &mut Router) {
    router.form("T/endpoints/{id}/test", MANAGER, test_form, test);
    router.post("T/endpoints/{id}/pause", MANAGER, pause);
    router.post("T/endpoints/{id}/resume", MANAGER, resume);
    router.form("T/endpoints/{id}/rotate-secret", MANAGER, rotate_form, rotate);
    router.form("T/endpoints/{id}/expire-previous-secret", MANAGER, ask_to_expire, expire);
    router.form("T/endpoints/{id}/recover", MANAGER, async |visit| recover_form(visit, None).await, recover);
    router.get("T/endpoints/{id}/recoveries/{recoveryId}", READER, recovery);
    router.form("T/endpoints/{id}/delete", MANAGER, ask_to_delete, delete);
}

async fn endpoint(visit: &Visit) -> Result<Endpoint> {
    endpoints::get(&visit.tenant().await?, visit.id()?).await
}

#[derive(Template)]
#[template(path = "endpoints/test.html")]
struct Test<'a> {
    page: Page,
    form: &'a Form,
    endpoint: Endpoint,
    types: Vec<String>,
}

async fn test_form(visit: &mut Visit) -> Reply {
    let (endpoint, types) = (endpoint(visit).await?, live_types(&catalog::for_tenant(&visit.tenant().await?).await?));
    if !visit.is_submission() {
        // One that the receiver expects, if there is any.
        let filters = &endpoint.event_filters;
        let expected =
            types.iter().chain(filters).find(|name| !name.ends_with('*') && event_type::selects(filters, name));
        visit.form.set("eventType", expected.or(types.first()).map_or("example.event", String::as_str));
    }
    render(&Test { page: Page::new(visit).await?, form: &visit.form, endpoint, types })
}

async fn test(visit: &mut Visit) -> Reply {
    let input =
        TestInput { event_type: visit.form.value("eventType").trim().to_owned(), data: visit.form.json("data")? };
    let sent = controls::test(&visit.tenant().await?, visit.id()?, input).await?;
    visit
        .done(&visit.at(&format!("/deliveries/{}", sent.delivery_id)), "The test is queued. Its outcome appears below.")
}

async fn pause(visit: &mut Visit) -> Reply {
    let endpoint = controls::pause(&visit.tenant().await?, visit.id()?).await?;
    visit.done(&href(visit, endpoint.id), "Paused. Deliveries wait, and go out when you resume.")
}

async fn resume(visit: &mut Visit) -> Reply {
    let redrive = visit.form.is_checked("redriveDeadLettered");
    let input = ResumeInput { redrive_dead_lettered: Some(redrive) };
    let endpoint = controls::resume(&visit.tenant().await?, visit.id()?, input).await?;
    let queued = if redrive { "What was waiting or dead-lettered is queued." } else { "What was waiting is queued." };
    visit.done(&href(visit, endpoint.id), &format!("Resumed. {queued}"))
}

#[derive(Template)]
#[template(path = "endpoints/rotate.html")]
struct Rotate<'a> {
    page: Page,
    form: &'a Form,
    endpoint: Endpoint,
}

async fn rotate_form(visit: &mut Visit) -> Reply {
    render(&Rotate { endpoint: endpoint(visit).await?, page: Page::new(visit).await?, form: &visit.form })
}

async fn rotate(visit: &mut Visit) -> Reply {
    let input = RotateInput { grace_seconds: visit.form.number("graceSeconds")?, secret: visit.form.text("secret") };
    let endpoint = controls::rotate_secret(&visit.tenant().await?, visit.id()?, input).await?;
    show_secret(visit, endpoint).await
}

async fn ask_to_expire(visit: &mut Visit) -> Reply {
    let endpoint = endpoint(visit).await?;
    let confirm = Confirm {
        question: format!("Expire the previous secret of {}?", words::name(&endpoint)),
        consequence: "A receiver that still has only that secret will reject deliveries from now on.".to_owned(),
        verb: "Expire the secret",
        back: href(visit, endpoint.id),
    };
    confirm.ask(visit).await
}

async fn expire(visit: &mut Visit) -> Reply {
    let endpoint = controls::expire_previous_secret(&visit.tenant().await?, visit.id()?).await?;
    visit.done(&href(visit, endpoint.id), "Deliveries are now signed with the current secret alone.")
}

#[derive(Template)]
#[template(path = "endpoints/recover.html")]
struct Recover<'a> {
    page: Page,
    form: &'a Form,
    endpoint: Endpoint,
    /// What a dry run found.
    matched: Option<u64>,
}

async fn recover_form(visit: &mut Visit, matched: Option<u64>) -> Reply {
    let endpoint = endpoint(visit).await?;
    if !visit.is_submission() {
        let trouble_began = endpoint.health.failing_since.unwrap_or_else(|| visit.app.clock.now());
        visit.form.set("since", words::to_the_minute(trouble_began - DAY));
    }
    render(&Recover { page: Page::new(visit).await?, form: &visit.form, endpoint, matched })
}

async fn recover(visit: &mut Visit) -> Reply {
    let (id, dry_run) = (visit.id()?, visit.form.is_checked("dryRun"));
    let input = RecoveryInput {
        since: visit.form.time("since")?.ok_or_else(|| Error::invalid("since", "is needed."))?,
        until: visit.form.time("until")?,
        include_missed: Some(visit.form.is_checked("includeMissed")),
        dry_run: Some(dry_run),
    };
    let recovery = recoveries::start(&visit.tenant().await?, id, input).await?;
    if dry_run {
        return recover_form(visit, Some(recovery.matched)).await;
    }
    redirect(&format!("{}/recoveries/{}", href(visit, id), recovery.id))
}

#[derive(Template)]
#[template(path = "endpoints/recovery.html")]
struct Progress<'a> {
    page: Page,
    form: &'a Form,
    endpoint: Endpoint,
    recovery: Recovery,
}

impl Progress<'_> {
    fn is_running(&self) -> bool {
        self.recovery.status == RecoveryStatus::Running
    }
}

async fn recovery(visit: &mut Visit) -> Reply {
    let recovery = recoveries::get(&visit.tenant().await?, visit.id()?, visit.param("recoveryId").parse()?).await?;
    render(&Progress { endpoint: endpoint(visit).await?, recovery, page: Page::new(visit).await?, form: &visit.form })
}

async fn ask_to_delete(visit: &mut Visit) -> Reply {
    let endpoint = endpoint(visit).await?;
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
        back: href(visit, endpoint.id),
    };
    confirm.ask(visit).await
}

async fn delete(visit: &mut Visit) -> Reply {
    endpoints::delete(&visit.tenant().await?, visit.id()?).await?;
    visit.done(&visit.at("/endpoints"), "The endpoint is deleted.")
}
