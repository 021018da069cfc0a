//! API keys: listing, creating and revoking them.

use askama::Template;
use strum::VariantArray;

use super::page_query;
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::{Confirm, Frame},
        pages::{ADMIN, STAFF},
        router::{PageRouter, Response},
        view::{snippet, words},
    },
    domain::{
        api_key::{ApiKey, ApiKeyInput, CreatedApiKey, Scope},
        error::Error,
        page,
    },
    ops::{issued, keys},
};

const LIST: &str = "/console/settings/keys";

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/keys", STAFF, list);
    router.form("/settings/keys/new", ADMIN, new_form, create);
    router.form("/settings/keys/{id}/revoke", ADMIN, ask_to_revoke, revoke);
}

#[derive(Template)]
#[template(path = "settings/keys.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<ApiKey>,
}

impl List<'_> {
    fn has_expired(&self, key: &ApiKey) -> bool {
        key.expires_at.is_some_and(|expiry| expiry <= self.page.now)
    }
}

/// A key can list a thousand.
fn grants(key: &ApiKey) -> String {
    match key.tenants.as_slice() {
        [] => "All tenants".to_owned(),
        [only] => only.clone(),
        several => words::plural(several.len(), "tenant", "tenants"),
    }
}

async fn list(context: &mut RequestContext) -> Response {
    let found = keys::list(&context.permit()?, &page_query(&context.form)).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, found })
}

#[derive(Template)]
#[template(path = "settings/key_form.html")]
struct New<'a> {
    page: Frame,
    form: &'a Form,
}

fn allows(scope: &Scope) -> &'static str {
    match scope {
        Scope::EventPublish => "Publish events. It is all that your product needs to send webhooks.",
        Scope::EventRead => "Read events, and poll the feed.",
        Scope::WebhookRead => "Read endpoints and deliveries, with their payloads.",
        Scope::WebhookManage => "Also change endpoints, redrive, and make portal links.",
        Scope::TenantManage => "Add, change and delete tenants, and erase events.",
        Scope::MetricsRead => "Read /metrics.",
        Scope::Admin => "Everything, in every tenant, including other keys.",
    }
}

async fn new_form(context: &mut RequestContext) -> Response {
    if !context.is_submission() {
        context.form.set("scopes", Scope::EventPublish);
    }
    render(&New { page: Frame::new(context).await?, form: &context.form })
}

#[derive(Template)]
#[template(path = "settings/key_created.html")]
struct Created<'a> {
    page: Frame,
    form: &'a Form,
    created: CreatedApiKey,
    /// The address in the API of a tenant that the key can publish to, if there is one.
    publishes_to: Option<String>,
}

/// Answers with the key itself, since there is no address at which it could be fetched again.
async fn create(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let scopes: Vec<_> = Scope::VARIANTS.iter().copied().filter(|it| form.has("scopes", &it.to_string())).collect();
    if scopes.is_empty() {
        return Err(Error::invalid("scopes", "must have something ticked."));
    }
    let can_publish = scopes.iter().any(|scope| matches!(scope, Scope::EventPublish | Scope::Admin));
    let input = ApiKeyInput {
        name: form.value("name").to_owned(),
        scopes,
        tenants: Some(form.list("tenants")),
        expires_at: form.time("expiresAt")?,
    };
    let created = keys::create(&context.permit()?, input).await?;
    if !issued::key_works(&context.permit()?, created.details.id).await? {
        return context.no_longer_works(LIST, "key");
    }
    let page = Frame::new(context).await?;
    let tenant_id = created.details.tenants.first().unwrap_or(&page.tenant.id);
    let publishes_to = can_publish.then(|| context.app.config.link(&format!("/api/v1/tenants/{tenant_id}")));
    render(&Created { page, form: &context.form, created, publishes_to })
}

async fn ask_to_revoke(context: &mut RequestContext) -> Response {
    let key = keys::get(&context.permit()?, context.id()?).await?;
    let usage = match key.last_used_at {
        Some(at) => format!("It was last used {}.", words::relative(at, context.app.clock.now())),
        None => "It has never been used.".to_owned(),
    };
    let confirm = Confirm {
        question: format!("Revoke {}?", key.name),
        consequence: format!(
            "Requests with {}… are refused from now on, and the portal links and sign-ins that it made end. {usage} \
             This cannot be undone.",
            key.prefix
        ),
        verb: "Revoke key",
        back: LIST.to_owned(),
    };
    confirm.ask(context).await
}

async fn revoke(context: &mut RequestContext) -> Response {
    keys::revoke(&context.permit()?, context.id()?).await?;
    context.done(LIST, "The key is revoked.")
}
