//! Reading the audit trail, and auditing edits. Each operation writes its own entry, in the commit of its change.

use serde::Serialize;

use super::{
    Permit,
    permit::{Inspect, Need, Reach},
    precondition::Observation,
};
use crate::{
    domain::{
        audit::{AuditEntry, AuditQuery},
        error::{Error, Result},
        page::{List, Page, Paging},
    },
    store::{
        Db, Tx,
        access::{audit, keys},
        settings::{endpoints, tenants},
    },
};

impl<N: Need, R: Reach> Permit<N, R> {
    /// Audits an edit, with the names of the fields that it changed.
    pub(super) fn audit_edit(&self, tx: &Tx, action: &str, target: &str, fields: &[String]) -> Result<()> {
        let tenant_id = self.tenant.tenant().map(|tenant| &*tenant.id);
        audit::write(tx, &self.caller.actor, action, tenant_id, target)?.changed(fields)
    }

    /// Audits a save that creates or updates, according to whether anything was stored `before`.
    pub(super) fn audit_put<T: Serialize>(
        &self,
        tx: &Tx,
        action: &str,
        target: &str,
        before: Option<&T>,
        after: &T,
    ) -> Result<()> {
        let Some(before) = before else { return self.audit(tx, action, target) };
        self.audit_edit(tx, action, target, &Observation::of(before)?.changed_fields(&Observation::of(after)?))
    }
}

pub async fn list(permit: &Permit<Inspect>, query: AuditQuery) -> Result<Page<AuditEntry>> {
    if query.tenant_id.is_some() && query.concerning.is_some() {
        return Err(Error::invalid("concerning", "cannot be used with `tenantId`. Keep one of them."));
    }
    let paging = Paging::new(List::Audit, query.limit, query.cursor.as_deref())?;
    let list = permit.read(move |db, _| {
        let mut page = audit::list(db, &query, paging)?;
        page.items.iter_mut().try_for_each(|entry| add_names(db, entry))?;
        Ok(page)
    });
    list.await
}

/// What a tenant and its endpoints are called is looked up and not stored, so that it goes when they do.
fn add_names(db: &Db, entry: &mut AuditEntry) -> Result<()> {
    if let Ok(id) = entry.actor.parse() {
        entry.actor_name = match keys::get(db, id)? {
            Some(key) => Some(key.name),
            None => audit::key_name(db, &entry.actor)?,
        };
    }
    let tenant = entry.tenant_id.as_deref().map(|id| tenants::get(db, id)).transpose()?.flatten();
    // One that is younger than the entry has only taken over the id.
    let Some(tenant) = tenant.filter(|tenant| tenant.created_at <= entry.at) else { return Ok(()) };
    if entry.action.starts_with("tenant.") {
        entry.target_name.clone_from(&tenant.display_name);
    } else if let Some(Ok(id)) = entry.target.split(' ').next().map(str::parse)
        && let Some(key) = endpoints::key_of(db, tenants::find(db, &tenant.id)?.key, id)?
    {
        let endpoint = endpoints::get(db, key)?.filter(|endpoint| !endpoint.deleted);
        entry.target_name = endpoint.and_then(|endpoint| endpoint.settings.description);
    }
    entry.tenant_name = tenant.display_name;
    Ok(())
}
