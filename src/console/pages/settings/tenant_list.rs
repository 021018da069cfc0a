//! The list of tenants.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::{Frame, Named},
        pages::{STAFF, filters::Slice},
        router::{PageRouter, Response},
        view::words,
    },
    domain::tenant::{BUILT_IN_TENANTS, Tenant},
    ops::search,
};

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/tenants", STAFF, list);
}

#[derive(Template)]
#[template(path = "settings/tenants.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: Slice<Tenant>,
}

async fn list(context: &mut RequestContext) -> Response {
    let found = Slice::new(search::tenants(&context.permit()?, context.form.value("q")).await?, &context.form);
    render(&List { page: Frame::new(context).await?, form: &context.form, found })
}

pub fn name(tenant: &Tenant) -> String {
    Named::from(tenant.clone()).name
}

fn is_built_in(tenant: &Tenant) -> bool {
    BUILT_IN_TENANTS.contains(&tenant.id.as_str())
}
