//! The audit trail: who changed what.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        pages::STAFF,
        router::{PageRouter, Response},
    },
    domain::{
        audit::{AuditEntry, AuditQuery},
        error::Result,
        page::{self, PageQuery},
    },
    ops::{audit, keys},
};

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/audit", STAFF, list);
}

#[derive(Template)]
#[template(path = "settings/audit.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<AuditEntry>,
}

impl List<'_> {
    fn is_filtered(&self) -> bool {
        self.form.uses(&["actor", "tenantId", "since", "cursor"])
    }
}

/// Who was asked for, as the trail spells it.
async fn actor(context: &RequestContext) -> Result<Option<String>> {
    let Some(typed) = context.form.text("actor") else { return Ok(None) };
    // Emails are stored in lower case, and ids are. Only a portal's tenant can have capitals.
    let actor = if typed.starts_with("portal:") { typed } else { typed.to_lowercase() };
    // A key's name cannot be made to stand for somebody else.
    if actor.contains(['@', ':']) || actor.starts_with("key_") || ["cli", "admin-key"].contains(&actor.as_str()) {
        return Ok(Some(actor));
    }
    let newest = keys::list(&context.permit()?, &PageQuery { limit: Some(250), cursor: None }).await?.items;
    let named = newest.into_iter().find(|key| key.name.to_lowercase() == actor);
    Ok(Some(named.map_or(actor, |key| key.id.to_string())))
}

/// What the entry is about: a key's target repeats its name, which is shown already.
fn subject(entry: &AuditEntry) -> &str {
    match entry.target.split_once(' ') {
        Some((id, _)) if entry.action == "key.create" => id,
        _ => &entry.target,
    }
}

async fn list(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let query = AuditQuery {
        actor: actor(context).await?,
        tenant_id: None,
        concerning: form.text("tenantId"),
        since: form.time("since")?,
        cursor: form.text("cursor"),
        limit: None,
    };
    let found = audit::list(&context.permit()?, query).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, found })
}
