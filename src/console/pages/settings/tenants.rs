//! Tenants: adding, renaming and deleting them.

use askama::Template;

use super::{endings, tenant_list::name};
use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::{Confirm, Frame},
        pages::{ADMIN, metadata},
        router::{PageRouter, Response},
    },
    domain::{
        error::Result,
        tenant::{Tenant, TenantInput},
    },
    ops::{keys, precondition::Subject, tenants},
};

pub const LIST: &str = "/console/settings/tenants";

pub fn routes(router: &mut PageRouter) {
    router.form("/settings/tenants/new", ADMIN, async |context| show_form(context, None).await, create);
    let tenant = |context: &RequestContext| Ok(Subject::Tenant(context.param("id").to_owned()));
    router.edit("/settings/tenants/{id}/edit", ADMIN, tenant, edit_form, update);
    router.edit("/settings/tenants/{id}/delete", ADMIN, tenant, ask_to_delete, delete);
}

async fn stored(context: &RequestContext) -> Result<Tenant> {
    tenants::get(&context.permit()?, context.param("id").to_owned()).await
}

#[derive(Template)]
#[template(path = "settings/tenant_form.html")]
struct Editor<'a> {
    page: Frame,
    form: &'a Form,
    /// `None` while adding one.
    tenant: Option<Tenant>,
}

async fn show_form(context: &mut RequestContext, tenant: Option<Tenant>) -> Response {
    render(&Editor { page: Frame::new(context).await?, form: &context.form, tenant })
}

async fn edit_form(context: &mut RequestContext) -> Response {
    let tenant = stored(context).await?;
    if !context.is_submission() {
        context.form.set_all("displayName", &tenant.display_name);
        context.form.set_all("externalReference", &tenant.external_reference);
        context.form.set_all("uid", &tenant.uid);
        context.form.set_all("rateLimitPerSecond", tenant.rate_limit_per_second);
        metadata::fill(&mut context.form, &tenant.metadata);
    }
    show_form(context, Some(tenant)).await
}

fn read(form: &Form) -> Result<TenantInput> {
    Ok(TenantInput {
        id: form.text("id"),
        display_name: Some(form.text("displayName")),
        external_reference: Some(form.text("externalReference")),
        uid: Some(form.text("uid")),
        metadata: Some(metadata::read(form)?),
        rate_limit_per_second: Some(form.parsed("rateLimitPerSecond", "a number, such as 10 or 0.5")?),
    })
}

async fn create(context: &mut RequestContext) -> Response {
    let tenant = tenants::create(&context.permit()?, read(&context.form)?).await?;
    context.done(&tenant_path(&tenant.id, "/endpoints"), &format!("The tenant {} is ready.", tenant.id))
}

async fn update(context: &mut RequestContext) -> Response {
    tenants::put(&context.permit()?, stored(context).await?.id, read(&context.form)?).await?;
    context.done(LIST, "The tenant is saved.")
}

async fn ask_to_delete(context: &mut RequestContext) -> Response {
    let tenant = stored(context).await?;
    let keys = endings::of_keys(&keys::granted(&context.permit()?, tenant.id.clone()).await?);
    let confirm = Confirm {
        question: format!("Delete {}?", name(&tenant)),
        consequence: format!(
            "All endpoints, events and deliveries of {} are erased, and what still waits is never sent. Its portal \
             sign-ins end. {keys} This cannot be undone.",
            tenant.id
        ),
        verb: "Delete tenant",
        back: LIST.to_owned(),
    };
    confirm.ask(context).await
}

async fn delete(context: &mut RequestContext) -> Response {
    tenants::delete(&context.permit()?, context.param("id").to_owned()).await?;
    context.done(LIST, "The tenant is deleted.")
}
