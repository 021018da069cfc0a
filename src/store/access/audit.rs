//! The audit trail.

use rusqlite::params;

use crate::{
    domain::{
        audit::{AuditEntry, AuditQuery},
        error::Result,
        page::{Page, Paging},
        time::Time,
    },
    store::{Db, Tx},
};

pub fn insert(tx: &Tx, actor: &str, action: &str, tenant_id: Option<&str>, target: &str) -> Result<()> {
    tx.run(
        "INSERT INTO audit (at, actor, action, tenant_id, target) VALUES (?, ?, ?, ?, ?)",
        params![tx.now, actor, action, tenant_id, target],
    )
    .map(drop)
}

pub fn list(db: &Db, query: &AuditQuery, paging: Paging) -> Result<Page<AuditEntry>> {
    // One statement for each index. All take the same parameters.
    let sql = match (&query.tenant_id, &query.actor) {
        (Some(_), Some(_)) => {
            "SELECT * FROM audit WHERE tenant_id = ?1 AND actor = ?2 AND at >= ?3 AND (at, key) < (?4, ?5)
             ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (Some(_), None) => {
            "SELECT * FROM audit WHERE tenant_id = ?1 AND at >= ?3 AND (at, key) < (?4, ?5)
             ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (None, Some(_)) => {
            "SELECT * FROM audit WHERE actor = ?2 AND at >= ?3 AND (at, key) < (?4, ?5) ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (None, None) => {
            "SELECT * FROM audit WHERE at >= ?3 AND (at, key) < (?4, ?5) ORDER BY at DESC, key DESC LIMIT ?6"
        }
    };
    let since = query.since.map_or(i64::MIN, Time::millis);
    let (before_at, before_key) = paging.before;
    let rows =
        db.all(sql, params![query.tenant_id, query.actor, since, before_at, before_key, paging.fetch()], |row| {
            let entry = AuditEntry {
                at: row.get("at")?,
                actor: row.get("actor")?,
                action: row.get("action")?,
                tenant_id: row.get("tenant_id")?,
                target: row.get("target")?,
            };
            Ok(((entry.at.millis(), row.get("key")?), entry))
        })?;
    Ok(paging.page(rows))
}
