//! The audit trail.

use std::cmp::Reverse;

use rusqlite::params;

use crate::{
    domain::{
        api_key::ApiKey,
        audit::{AuditEntry, AuditQuery},
        error::Result,
        page::{Page, Paging, Position},
        time::Time,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, optional_json},
            db::{first, pair},
        },
    },
};

/// An entry that has just been written, to which details can be added.
pub struct NewEntry<'a>(&'a Db<'a>, Position);

pub fn insert(tx: &Tx, actor: &str, action: &str, tenant_id: Option<&str>, target: &str) -> Result<()> {
    write(tx, actor, action, tenant_id, target).map(drop)
}

pub fn write<'a>(tx: &'a Tx, actor: &str, action: &str, tenant_id: Option<&str>, target: &str) -> Result<NewEntry<'a>> {
    let key = tx.insert(
        "INSERT INTO audit (at, actor, action, tenant_id, target) VALUES (?, ?, ?, ?, ?)",
        params![tx.now, actor, action, tenant_id, target],
    )?;
    Ok(NewEntry(tx, (tx.now.millis(), key)))
}

impl NewEntry<'_> {
    pub fn changed(self, fields: &[String]) -> Result<()> {
        let Self(db, (_, entry)) = self;
        db.run("INSERT INTO audit_details (audit_key, changed_fields) VALUES (?, ?)", params![entry, Json(fields)])
            .map(drop)
    }

    pub fn about_key(self, key: &ApiKey) -> Result<()> {
        let Self(db, (at, entry)) = self;
        db.run(
            "INSERT INTO audit_details (audit_key, api_key_id, api_key_name) VALUES (?, ?, ?)",
            params![entry, key.id.to_string(), key.name],
        )?;
        db.run(
            "INSERT INTO audit_grants (tenant_id, at, audit_key) SELECT value, ?, ? FROM json_each(?)",
            params![at, entry, Json(&key.tenants)],
        )
        .map(drop)
    }
}

/// Of an API key that has been revoked, or was made within the time that the trail covers.
pub fn key_name(db: &Db, id: &str) -> Result<Option<String>> {
    db.optional("SELECT api_key_name FROM audit_details WHERE api_key_id = ? AND api_key_name NOT NULL", [id], first)
}

/// Of the names in an entry, this fills in only the one that is stored with it.
pub fn list(db: &Db, query: &AuditQuery, paging: Paging) -> Result<Page<AuditEntry>> {
    let tenant_id = query.tenant_id.as_ref().or(query.concerning.as_ref());
    // One statement for each index. All take the same parameters.
    let own = match (tenant_id, &query.actor) {
        (Some(_), Some(_)) => {
            "SELECT at, key FROM audit WHERE tenant_id = ?1 AND actor = ?2 AND at >= ?3 AND (at, key) < (?4, ?5)
             ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (Some(_), None) => {
            "SELECT at, key FROM audit WHERE tenant_id = ?1 AND at >= ?3 AND (at, key) < (?4, ?5)
             ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (None, Some(_)) => {
            "SELECT at, key FROM audit WHERE actor = ?2 AND at >= ?3 AND (at, key) < (?4, ?5)
             ORDER BY at DESC, key DESC LIMIT ?6"
        }
        (None, None) => {
            "SELECT at, key FROM audit WHERE at >= ?3 AND (at, key) < (?4, ?5) ORDER BY at DESC, key DESC LIMIT ?6"
        }
    };
    let of_its_keys = "SELECT g.at, g.audit_key FROM audit_grants g CROSS JOIN audit a ON a.key = g.audit_key
        WHERE g.tenant_id = ?1 AND (?2 IS NULL OR a.actor = ?2) AND g.at >= ?3 AND (g.at, g.audit_key) < (?4, ?5)
        ORDER BY g.at DESC, g.audit_key DESC LIMIT ?6";

    let since = query.since.map_or(i64::MIN, Time::millis);
    let (before_at, before_key) = paging.before;
    let find = |sql| db.all(sql, params![tenant_id, query.actor, since, before_at, before_key, paging.fetch()], pair);
    let mut found: Vec<Position> = find(own)?;
    if query.concerning.is_some() {
        found.extend(find(of_its_keys)?);
        found.sort_by_key(|position| Reverse(*position));
        found.dedup();
        found.truncate(paging.fetch());
    }
    let rows = found.into_iter().map(|position| Ok((position, entry(db, position.1)?))).collect::<Result<_>>()?;
    Ok(paging.page(rows))
}

fn entry(db: &Db, key: i64) -> Result<AuditEntry> {
    let key_tenants = db.all("SELECT tenant_id FROM audit_grants WHERE audit_key = ?", [key], first)?;
    db.one("SELECT * FROM audit LEFT JOIN audit_details ON audit_key = key WHERE key = ?", [key], |row| {
        Ok(AuditEntry {
            at: row.get("at")?,
            actor: row.get("actor")?,
            action: row.get("action")?,
            tenant_id: row.get("tenant_id")?,
            target: row.get("target")?,
            actor_name: None,
            tenant_name: None,
            target_name: row.get("api_key_name")?,
            changed_fields: optional_json(row, "changed_fields")?,
            key_tenants,
        })
    })
}
