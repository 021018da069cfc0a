//! Tenants: listing, adding, renaming and deleting them.

use askama::Template;

use super::page_query;
use crate::{
    console::{
        form::Form,
        page::{Confirm, Named, Page},
        pages::{ADMIN, STAFF},
        router::{Reply, Router},
        visit::{Visit, render, tenant_path},
    },
    domain::{
        error::Result,
        page,
        tenant::{BUILT_IN_TENANTS, Tenant, TenantInput},
    },
    ops::tenants,
};

pub const LIST: &str = "/console/settings/tenants";

pub fn routes(router: &mut Router) {
    router.get("/settings/tenants", STAFF, list);
    router.form("/settings/tenants/new", ADMIN, async |visit| show_form(visit, None).await, create);
    router.form("/settings/tenants/{id}/edit", ADMIN, edit_form, update);
    router.form("/settings/tenants/{id}/delete", ADMIN, ask_to_delete, delete);
}

#[derive(Template)]
#[template(path = "settings/tenants.html")]
struct List<'a> {
    page: Page,
    form: &'a Form,
    found: page::Page<Tenant>,
}

async fn list(visit: &mut Visit) -> Reply {
    let found = tenants::list(&visit.permit()?, &page_query(&visit.form)).await?;
    render(&List { page: Page::new(visit).await?, form: &visit.form, found })
}

fn name(tenant: &Tenant) -> String {
    Named::from(tenant.clone()).name
}

fn is_built_in(tenant: &Tenant) -> bool {
    BUILT_IN_TENANTS.contains(&tenant.id.as_str())
}

async fn stored(visit: &Visit) -> Result<Tenant> {
    tenants::get(&visit.permit()?, visit.param("id").to_owned()).await
}

#[derive(Template)]
#[template(path = "settings/tenant_form.html")]
struct Editor<'a> {
    page: Page,
    form: &'a Form,
    /// `None` while adding one.
    tenant: Option<Tenant>,
}

async fn show_form(visit: &mut Visit, tenant: Option<Tenant>) -> Reply {
    render(&Editor { page: Page::new(visit).await?, form: &visit.form, tenant })
}

async fn edit_form(visit: &mut Visit) -> Reply {
    let tenant = stored(visit).await?;
    if !visit.is_submission() {
        visit.form.set_all("displayName", &tenant.display_name);
        visit.form.set_all("externalReference", &tenant.external_reference);
    }
    show_form(visit, Some(tenant)).await
}

fn read(form: &Form) -> TenantInput {
    TenantInput {
        id: form.text("id"),
        display_name: Some(form.text("displayName")),
        external_reference: Some(form.text("externalReference")),
    }
}

async fn create(visit: &mut Visit) -> Reply {
    let tenant = tenants::create(&visit.permit()?, read(&visit.form)).await?;
    visit.done(&tenant_path(&tenant.id, "/endpoints"), &format!("The tenant {} is ready.", tenant.id))
}

async fn update(visit: &mut Visit) -> Reply {
    // Looked up first, or a form left open would bring a deleted tenant back.
    tenants::put(&visit.permit()?, stored(visit).await?.id, read(&visit.form)).await?;
    visit.done(LIST, "The tenant is saved.")
}

async fn ask_to_delete(visit: &mut Visit) -> Reply {
    let tenant = stored(visit).await?;
    let confirm = Confirm {
        question: format!("Delete {}?", name(&tenant)),
        consequence: format!(
            "All endpoints, events and deliveries of {} are erased, and what still waits is never sent. Its portal \
             sign-ins end, and keys lose their grant of it. This cannot be undone.",
            tenant.id
        ),
        verb: "Delete tenant",
        back: LIST.to_owned(),
    };
    confirm.ask(visit).await
}

async fn delete(visit: &mut Visit) -> Reply {
    tenants::delete(&visit.permit()?, visit.param("id").to_owned()).await?;
    visit.done(LIST, "The tenant is deleted.")
}
