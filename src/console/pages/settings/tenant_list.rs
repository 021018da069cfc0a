//! The list of tenants.

use askama::Template;

use super::page_query;
use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::{Frame, Named},
        pages::STAFF,
        router::{PageRouter, Response},
    },
    domain::{
        page,
        tenant::{BUILT_IN_TENANTS, Tenant},
    },
    ops::tenants,
};

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/tenants", STAFF, list);
}

#[derive(Template)]
#[template(path = "settings/tenants.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<Tenant>,
}

async fn list(context: &mut RequestContext) -> Response {
    let found = tenants::list(&context.permit()?, &page_query(&context.form)).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, found })
}

fn name(tenant: &Tenant) -> String {
    Named::from(tenant.clone()).name
}

fn is_built_in(tenant: &Tenant) -> bool {
    BUILT_IN_TENANTS.contains(&tenant.id.as_str())
}
