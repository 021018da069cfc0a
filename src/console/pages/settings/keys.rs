//! API keys: listing, creating and revoking them.

use std::collections::BTreeSet;

use askama::Template;
use strum::VariantArray;

use super::{endings, page_query};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::{Confirm, Frame, Named},
        pages::{ADMIN, STAFF},
        router::{PageRouter, Response},
        view::{snippet, words},
    },
    domain::{
        api_key::{ApiKey, ApiKeyInput, CreatedApiKey, Scope},
        error::{Error, Result},
        page::{self, PageQuery},
    },
    ops::{issued, keys, tenants},
};

const LIST: &str = "/console/settings/keys";

/// The picker offers the newest so many. Any other can be typed.
const TENANTS_IN_PICKER: usize = 1000;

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
    /// The ids that these keys list and no tenant has.
    unknown: keys::UnknownTenants,
}

impl List<'_> {
    fn has_expired(&self, key: &ApiKey) -> bool {
        key.expires_at.is_some_and(|expiry| expiry <= self.page.now)
    }

    fn unknown_to(&self, key: &ApiKey) -> Option<String> {
        let unknown = key.tenants.iter().filter(|id| self.unknown.contains_key(*id));
        Some(endings::in_a_row(unknown)).filter(|ids| !ids.is_empty())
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
    let listed: BTreeSet<_> = found.items.iter().flat_map(|key| &key.tenants).cloned().collect();
    let unknown = keys::unknown_tenants(&context.permit()?, Vec::from_iter(listed)).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, found, unknown })
}

#[derive(Template)]
#[template(path = "settings/key_form.html")]
struct New<'a> {
    page: Frame,
    form: &'a Form,
    offered: Vec<Named>,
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
    render(&New { offered: offered(context).await?, page: Frame::new(context).await?, form: &context.form })
}

/// By name.
async fn offered(context: &RequestContext) -> Result<Vec<Named>> {
    let (mut offered, mut query) = (Vec::new(), PageQuery { limit: Some(250), cursor: None });
    loop {
        let page = tenants::list(&context.permit()?, &query).await?;
        offered.extend(page.items.into_iter().map(Named::from));
        query.cursor = page.next_cursor.map(|cursor| cursor.to_string());
        if query.cursor.is_none() || offered.len() >= TENANTS_IN_PICKER {
            offered.sort_by_cached_key(|tenant| tenant.name.to_lowercase());
            return Ok(offered);
        }
    }
}

/// Those that are ticked and those that are typed. None grants all, which a slip of the hand must not do.
fn chosen_tenants(form: &Form) -> Result<Vec<String>> {
    let chosen: Vec<_> = form.list("tenants").into_iter().chain(form.values("tenant").map(str::to_owned)).collect();
    if chosen.is_empty() && form.uses(&["tenants"]) {
        return Err(Error::invalid("tenants", "holds no id. Type one, or empty the field to grant all tenants."));
    }
    Ok(chosen)
}

#[derive(Template)]
#[template(path = "settings/key_created.html")]
struct Created<'a> {
    page: Frame,
    form: &'a Form,
    created: CreatedApiKey,
    /// The ids that it lists and no tenant has.
    unknown: Vec<String>,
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
        tenants: Some(chosen_tenants(form)?),
        expires_at: form.time("expiresAt")?,
    };
    let created = keys::create(&context.permit()?, input).await?;
    if !issued::key_works(&context.permit()?, created.details.id).await? {
        return context.no_longer_works(LIST, "key");
    }
    let page = Frame::new(context).await?;
    let granted = &created.details.tenants;
    let unknown = Vec::from_iter(keys::unknown_tenants(&context.permit()?, granted.clone()).await?.into_keys());
    let tenant_id =
        if granted.is_empty() { Some(&page.tenant.id) } else { granted.iter().find(|id| !unknown.contains(id)) };
    let publishes_to =
        tenant_id.filter(|_| can_publish).map(|id| context.app.config.link(&format!("/api/v1/tenants/{id}")));
    render(&Created { page, form: &context.form, created, unknown, publishes_to })
}

async fn ask_to_revoke(context: &mut RequestContext) -> Response {
    let key = keys::get(&context.permit()?, context.id()?).await?;
    let usage = match key.last_used_at {
        Some(at) => format!("It was last used {}.", words::relative(at, context.app.clock.now())),
        None => "It has never been used.".to_owned(),
    };
    let endings = endings::of_loans(&keys::loans(&context.permit()?, key.id).await?);
    let endings = endings.map(|endings| format!(" This also ends {endings}.")).unwrap_or_default();
    let confirm = Confirm {
        question: format!("Revoke {}?", key.name),
        consequence: format!(
            "Requests with {}… are refused from now on.{endings} {usage} This cannot be undone.",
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
