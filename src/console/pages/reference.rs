//! The API reference, drawn from the OpenAPI document that the server hands to the console.

use askama::Template;
use indexmap::IndexMap;

use super::STAFF;
use crate::console::{
    form::Form,
    page::Page,
    router::{Reply, Router},
    view::openapi::{Document, Field, Operation},
    visit::{Visit, render},
};

/// Gives the document.
pub struct Source(pub fn() -> &'static serde_json::Value);

pub fn routes(router: &mut Router) {
    router.get("/reference", STAFF, show);
}

#[derive(Template)]
#[template(path = "reference.html")]
struct Reference<'a> {
    page: Page,
    form: &'a Form,
    base_url: String,
    groups: IndexMap<&'static str, Vec<Operation>>,
    problem: Vec<Field>,
}

async fn show(visit: &mut Visit) -> Reply {
    let Source(source) = visit.request.app_data().expect("the console registers the source");
    let document = Document(source());
    let (page, base_url) = (Page::new(visit).await?, visit.app.config.link(""));
    let groups = document.operations(&base_url, &page.tenant.id);
    render(&Reference { page, form: &visit.form, base_url, groups, problem: document.fields_of("Problem") })
}
