//! Alerts: where they go, and connecting Slack or Discord.

use askama::Template;
use strum::VariantArray;

use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::Frame,
        pages::{
            ADMIN, STAFF,
            endpoints::{self, Row},
        },
        router::{PageRouter, Response},
        view::{state, words},
    },
    domain::{
        alert::{Alert, RETRY_DELAYS_SECONDS},
        chat::ChatService::{self, Discord, Slack},
        error::{Error, Result},
        tenant::ALERT_TENANT,
    },
    ops::alerts::{self, ChatInput, Shortfall},
};

const LIST: &str = "/console/settings/alerts";

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/alerts", STAFF, list);
    router.form("/settings/alerts/slack", ADMIN, async |it| show(it, Slack).await, async |it| connect(it, Slack).await);
    router.form(
        "/settings/alerts/discord",
        ADMIN,
        async |it| show(it, Discord).await,
        async |it| connect(it, Discord).await,
    );
    router.post("/settings/alerts/update", ADMIN, update);
}

#[derive(Template)]
#[template(path = "settings/alerts.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    rows: Vec<Row>,
}

async fn list(context: &mut RequestContext) -> Response {
    let rows = endpoints::rows(&context.permit_for(ALERT_TENANT).await?).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, rows })
}

#[derive(Template)]
#[template(path = "settings/chat_form.html")]
struct Connect<'a> {
    page: Frame,
    form: &'a Form,
    service: ChatService,
}

async fn show(context: &mut RequestContext, service: ChatService) -> Response {
    if !context.is_submission() {
        context.form.set_all("eventFilters", Alert::VARIANTS);
    }
    render(&Connect { page: Frame::new(context).await?, form: &context.form, service })
}

fn event_filters(form: &Form) -> Result<Vec<String>> {
    let ticked: Vec<_> = form.values("eventFilters").map(str::to_owned).collect();
    match ticked.len() {
        0 => Err(Error::invalid("eventFilters", "must have something ticked.")),
        // Whoever wants them all also wants those of later releases.
        count if count == Alert::VARIANTS.len() => Ok(vec!["hookwell.*".to_owned()]),
        _ => Ok(ticked),
    }
}

async fn connect(context: &mut RequestContext, service: ChatService) -> Response {
    let form = &context.form;
    let chat = ChatInput {
        service,
        url: form.value("url").to_owned(),
        description: form.text("description"),
        event_filters: event_filters(form)?,
    };
    alerts::connect(&context.permit_for(ALERT_TENANT).await?, chat).await?;
    context.done(
        LIST,
        &format!("The {service} address is saved. Nothing has gone to it yet: send a test to see one arrive."),
    )
}

async fn update(context: &mut RequestContext) -> Response {
    let id = context.form.parsed("endpoint", "an endpoint’s id")?;
    let id = id.ok_or_else(|| Error::invalid("endpoint", "must be chosen."))?;
    let endpoint = alerts::bring_up_to_date(&context.permit_for(ALERT_TENANT).await?, id).await?;
    context.done(LIST, &format!("{} is up to date, from the next alert on.", words::name(&endpoint)))
}
