//! Alerts: where they go, and "tell us in Slack". They are events of a built-in tenant, so this only adds an endpoint.

use askama::Template;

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
    domain::{alert, endpoint::EndpointInput, error::Error, shaping::template, tenant::ALERT_TENANT},
    ops,
};

/// What Slack's incoming webhooks allow.
const MESSAGES_PER_SECOND: f64 = 1.0;

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/alerts", STAFF, list);
    router.form("/settings/alerts/slack", ADMIN, slack_form, connect_slack);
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
#[template(path = "settings/slack_form.html")]
struct Slack<'a> {
    page: Frame,
    form: &'a Form,
}

async fn slack_form(context: &mut RequestContext) -> Response {
    if !context.is_submission() {
        context.form.set_all("eventFilters", alert::event_types().iter().map(|alert| &alert.name));
    }
    render(&Slack { page: Frame::new(context).await?, form: &context.form })
}

async fn connect_slack(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let ticked: Vec<_> = form.values("eventFilters").map(str::to_owned).collect();
    let event_filters = match ticked.len() {
        0 => return Err(Error::invalid("eventFilters", "must have something ticked.")),
        // Whoever wants them all also wants those of later releases.
        count if count == alert::event_types().len() => vec!["hookwell.*".to_owned()],
        _ => ticked,
    };
    let input = EndpointInput {
        url: form.value("url").to_owned(),
        event_filters,
        description: form.text("description").or_else(|| Some("Slack".to_owned())),
        secret_url: Some(Some(true)),
        body_template: Some(Some(template::starting_points::SLACK_ALERT.to_owned())),
        rate_limit_per_second: Some(Some(MESSAGES_PER_SECOND)),
        ..EndpointInput::default()
    };
    let endpoint = ops::endpoints::create(&context.permit_for(ALERT_TENANT).await?, input).await?;
    let href = tenant_path(ALERT_TENANT, &format!("/endpoints/{}", endpoint.id));
    context.done(&href, "Alerts now go to Slack. Send a test to see one arrive.")
}
