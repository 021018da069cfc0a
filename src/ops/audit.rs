//! Reading the audit trail. Each operation writes its own entry, in the commit of its change.

use super::{Permit, permit::Inspect};
use crate::{
    domain::{
        audit::{AuditEntry, AuditQuery},
        error::Result,
        page::{List, Page, Paging},
    },
    store::access::audit,
};

pub async fn list(permit: &Permit<Inspect>, query: AuditQuery) -> Result<Page<AuditEntry>> {
    let paging = Paging::new(List::Audit, query.limit, query.cursor.as_deref())?;
    permit.read(move |db, _| audit::list(db, &query, paging)).await
}
