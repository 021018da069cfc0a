//! Tenants.

use rusqlite::{Row, params};

use crate::{
    domain::{
        error::{Error, Result},
        ids::{EventKey, TenantKey},
        page::{Haul, Page, Paging},
        tenant::{ALERT_TENANT, Tenant, TenantRef},
    },
    signals::Effect,
    store::{
        Db, Tx,
        database::{
            columns::{Json, optional_json},
            db::{first, pair},
        },
    },
};

fn read(row: &Row) -> rusqlite::Result<Tenant> {
    let created_at = row.get("created_at")?;
    Ok(Tenant {
        id: row.get("id")?,
        display_name: row.get("display_name")?,
        external_reference: row.get("external_reference")?,
        uid: row.get("uid")?,
        metadata: optional_json(row, "metadata")?.unwrap_or_default(),
        rate_limit_per_second: row.get("rate_limit_per_second")?,
        created_at,
        updated_at: row.get::<_, Option<_>>("updated_at")?.unwrap_or(created_at),
    })
}

/// The keys of one tenant, or of all.
pub(in crate::store) fn key_range(tenant: Option<TenantKey>) -> (i64, i64) {
    tenant.map_or((0, i64::MAX), |tenant| (tenant.0, tenant.0))
}

pub fn find(db: &Db, id: &str) -> Result<TenantRef> {
    let key = db.optional("SELECT key FROM tenants WHERE id = ?", [id], first)?;
    Ok(TenantRef { key: key.ok_or_else(|| Error::not_found("tenant"))?, id: id.into() })
}

pub fn get(db: &Db, id: &str) -> Result<Option<Tenant>> {
    db.optional("SELECT * FROM tenants WHERE id = ?", [id], read)
}

/// The tenant that has `name` as its id or its uid.
pub fn named(db: &Db, name: &str) -> Result<Option<Tenant>> {
    db.optional("SELECT * FROM tenants WHERE id = ?1 OR uid = ?1", [name], read)
}

/// Newest first.
pub fn all(db: &Db) -> Result<Vec<Tenant>> {
    db.all("SELECT * FROM tenants WHERE id IS NOT NULL ORDER BY key DESC", [], read)
}

/// `only` limits the list to those ids, unless it is empty.
pub fn list(db: &Db, only: &[String], paging: Paging) -> Result<Page<Tenant>> {
    let rows = db.all(
        "SELECT * FROM tenants
         WHERE key < ?1 AND id IS NOT NULL AND (?2 = '[]' OR id IN (SELECT value FROM json_each(?2)))
         ORDER BY key DESC LIMIT ?3",
        params![paging.before.0, Json(only), paging.fetch()],
        |row| Ok(((row.get("key")?, 0), read(row)?)),
    )?;
    Ok(paging.page(rows))
}

/// The same in either direction, without the tenant that gets alerts.
pub fn customers(db: &Db, only: &[String], paging: Paging) -> Result<Haul<Tenant>> {
    let sql = paging.toward.pick(
        "SELECT * FROM tenants
         WHERE key >= ?1 AND key < ?2 AND id <> ?3 AND (?4 = '[]' OR id IN (SELECT value FROM json_each(?4)))
         ORDER BY key DESC LIMIT ?5",
        "SELECT * FROM tenants
         WHERE key >= ?1 AND key < ?2 AND id <> ?3 AND (?4 = '[]' OR id IN (SELECT value FROM json_each(?4)))
         ORDER BY key LIMIT ?5",
    );
    let read = |row: &Row| Ok(((row.get("key")?, 0), read(row)?));
    let rows = db.all(sql, params![paging.from.0, paging.before.0, ALERT_TENANT, Json(only), paging.fetch()], read)?;
    Ok(Haul { rows, stopped_at: None })
}

pub fn put(db: &Db, tenant: &Tenant) -> Result<()> {
    db.run(
        "INSERT INTO tenants (id, display_name, external_reference, created_at, uid, metadata, rate_limit_per_second)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (id) DO UPDATE SET
           display_name = ?2, external_reference = ?3, uid = ?5, metadata = ?6, rate_limit_per_second = ?7, updated_at = ?8",
        params![tenant.id, tenant.display_name, tenant.external_reference, tenant.created_at, tenant.uid, (!tenant.metadata.is_empty()).then_some(Json(&tenant.metadata)), tenant.rate_limit_per_second, tenant.updated_at],
    )
    .map(drop)
}

/// The revisions of a tenant's routing and of the catalog.
pub fn revisions(db: &Db, tenant: TenantKey) -> Result<(i64, i64)> {
    let revisions = db.optional(
        "SELECT routing_revision, catalog_revision FROM tenants, instance
         WHERE tenants.key = ? AND id IS NOT NULL AND instance.key = 1",
        [tenant],
        pair,
    )?;
    revisions.ok_or_else(|| Error::not_found("tenant"))
}

pub fn routing_changed(tx: &mut Tx, tenant: &TenantRef) -> Result<()> {
    tx.after_commit(Effect::RoutingChanged(tenant.id.clone()));
    tx.run("UPDATE tenants SET routing_revision = routing_revision + 1 WHERE key = ?", [tenant.key]).map(drop)
}

pub fn pruned_through(db: &Db, tenant: TenantKey) -> Result<EventKey> {
    db.one("SELECT pruned_through FROM tenants WHERE key = ?", [tenant], first)
}

pub fn note_pruned(tx: &Tx, tenant: TenantKey, event: EventKey) -> Result<()> {
    tx.run("UPDATE tenants SET pruned_through = max(pruned_through, ?2) WHERE key = ?1", params![tenant, event])
        .map(drop)
}

/// Frees the id and ends the tenant's sign-ins at once. `upkeep` removes the rest.
pub fn mark_deleted(tx: &mut Tx, tenant: &TenantRef) -> Result<()> {
    routing_changed(tx, tenant)?;
    tx.after_commit(Effect::ChoresDue);
    tx.after_commit(Effect::UidsChanged);
    tx.run("UPDATE tenants SET id = NULL, uid = NULL, display_name = NULL, external_reference = NULL, metadata = NULL WHERE key = ?", [tenant.key])?;
    tx.run("DELETE FROM sessions WHERE tenant_key = ?", [tenant.key])?;
    tx.run("DELETE FROM links WHERE tenant_key = ?", [tenant.key]).map(drop)
}

pub fn next_deleted(db: &Db) -> Result<Option<TenantKey>> {
    db.optional("SELECT key FROM tenants WHERE id IS NULL LIMIT 1", [], first)
}

/// Its events must be gone already.
pub fn remove(tx: &Tx, tenant: TenantKey) -> Result<()> {
    tx.run("DELETE FROM tenants WHERE key = ?", [tenant]).map(drop)
}
