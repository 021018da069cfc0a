//! The audit trail: who changed what.

use askama::Template;

use crate::{
    console::{
        form::Form,
        page::Page,
        pages::STAFF,
        router::{Reply, Router},
        visit::{Visit, render},
    },
    domain::{
        audit::{AuditEntry, AuditQuery},
        page,
    },
    ops::audit,
};

pub fn routes(router: &mut Router) {
    router.get("/settings/audit", STAFF, list);
}

#[derive(Template)]
#[template(path = "settings/audit.html")]
struct List<'a> {
    page: Page,
    form: &'a Form,
    found: page::Page<AuditEntry>,
}

impl List<'_> {
    fn is_filtered(&self) -> bool {
        self.form.uses(&["actor", "tenantId", "since", "cursor"])
    }
}

async fn list(visit: &mut Visit) -> Reply {
    let form = &visit.form;
    // Emails are stored in lower case, and ids are. Only a portal's tenant can have capitals.
    let actor = form.text("actor").map(|actor| if actor.starts_with("portal:") { actor } else { actor.to_lowercase() });
    let query = AuditQuery {
        actor,
        tenant_id: form.text("tenantId"),
        since: form.time("since")?,
        cursor: form.text("cursor"),
        limit: None,
    };
    let found = audit::list(&visit.permit()?, query).await?;
    render(&List { page: Page::new(visit).await?, form: &visit.form, found })
}
