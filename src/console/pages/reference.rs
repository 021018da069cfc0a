//! The API reference, drawn from the OpenAPI document that the server hands to the console.

use askama::Template;
use indexmap::IndexMap;

use super::STAFF;
use crate::console::{
    context::{RequestContext, render},
    form::Form,
    frame::Frame,
    router::{PageRouter, Response},
    view::openapi::{Document, Field, Operation},
};

/// Gives the document.
pub struct Source(pub fn() -> &'static serde_json::Value);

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
    let Source(source) = context.request.app_data().expect("the console registers the source");
    let document = Document(source());
    let (page, base_url) = (Frame::new(context).await?, context.app.config.link(""));
    let groups = document.operations(&base_url, &page.tenant.id);
    render(&Reference { page, form: &context.form, base_url, groups, problem: document.fields_of("Problem") })
}
