//! The API reference, drawn from the OpenAPI document that the server hands to the console.

use askama::Template;
use indexmap::IndexMap;

use super::STAFF;
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::openapi::{Document, Field, Filler, Operation},
    },
    domain::{
        json,
        tenant::{ALERT_TENANT, DEFAULT_TENANT},
    },
    ops::catalog::review,
};

/// Gives the document.
pub struct OpenApiSource(pub fn() -> &'static serde_json::Value);

pub fn routes(router: &mut PageRouter) {
    router.get("/reference", STAFF, show);
}

#[derive(Template)]
#[template(path = "reference.html")]
struct Reference<'a> {
    page: Frame,
    form: &'a Form,
    base_url: String,
    groups: IndexMap<&'static str, Vec<Operation>>,
    problem: Vec<Field>,
}

async fn show(context: &mut RequestContext) -> Response {
    let OpenApiSource(source) = context.request.app_data().expect("the console registers the source");
    let document = Document(source());
    let (page, base_url) = (Frame::new(context).await?, context.app.config.link(""));
    let entry = review::publishable(&context.permit()?).await?;
    let (event_type, sample) = entry.map_or(("booking.created".to_owned(), None), |entry| (entry.name, entry.sample));
    let groups = document.operations(&Filler {
        base_url: base_url.clone(),
        // A sample event does not belong among the alerts.
        tenant_id: if page.tenant.id == ALERT_TENANT { DEFAULT_TENANT.to_owned() } else { page.tenant.id.clone() },
        event_type,
        data: json::to_value(sample.as_ref().map_or("{}", |sample| sample.get())),
    });
    render(&Reference { page, form: &context.form, base_url, groups, problem: document.fields_of("Problem") })
}
