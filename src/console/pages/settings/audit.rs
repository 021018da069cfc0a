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
        page,
    },
    ops::audit,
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

async fn list(context: &mut RequestContext) -> Response {
    let form = &context.form;
    // Emails are stored in lower case, and ids are. Only a portal's tenant can have capitals.
    let actor = form.text("actor").map(|actor| if actor.starts_with("portal:") { actor } else { actor.to_lowercase() });
    let query = AuditQuery {
        actor,
        tenant_id: form.text("tenantId"),
        since: form.time("since")?,
        cursor: form.text("cursor"),
        limit: None,
    };
    let found = audit::list(&context.permit()?, query).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, found })
}
