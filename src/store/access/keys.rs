//! API keys. Only their hashes are stored.

use rusqlite::{Row, params};

use crate::{
    domain::{
        api_key::ApiKey,
        error::Result,
        ids::ApiKeyId,
        page::{Page, Paging},
    },
    signals::Effect,
    store::{
        Db, Tx,
        database::columns::{Json, json},
    },
};

fn read(row: &Row) -> rusqlite::Result<ApiKey> {
    Ok(ApiKey {
        id: row.get("id")?,
        name: row.get("name")?,
        prefix: row.get("prefix")?,
        scopes: json(row, "scopes")?,
        tenants: json(row, "tenants")?,
        expires_at: row.get("expires_at")?,
        created_at: row.get("created_at")?,
        last_used_at: row.get("last_used_at")?,
    })
}

pub fn with_hash(db: &Db, hash: [u8; 32]) -> Result<Option<ApiKey>> {
    db.optional("SELECT * FROM api_keys WHERE hash = ?", [hash], read)
}

pub fn get(db: &Db, id: ApiKeyId) -> Result<Option<ApiKey>> {
    db.optional("SELECT * FROM api_keys WHERE id = ?", [id], read)
}

pub fn list(db: &Db, paging: Paging) -> Result<Page<ApiKey>> {
    let rows = db.all(
        "SELECT * FROM api_keys WHERE key < ? ORDER BY key DESC LIMIT ?",
        params![paging.before.0, paging.fetch()],
        |row| Ok(((row.get("key")?, 0), read(row)?)),
    )?;
    Ok(paging.page(rows))
}

/// Those that list this tenant, oldest first.
pub fn granted(db: &Db, tenant_id: &str) -> Result<Vec<ApiKey>> {
    db.all("SELECT * FROM api_keys WHERE ? IN (SELECT value FROM json_each(tenants)) ORDER BY key", [tenant_id], read)
}

pub fn insert(tx: &Tx, key: &ApiKey, hash: [u8; 32]) -> Result<()> {
    tx.run(
        "INSERT INTO api_keys (id, hash, prefix, name, scopes, tenants, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        params![key.id, hash, key.prefix, key.name, Json(&key.scopes), Json(&key.tenants), key.created_at, key.expires_at],
    )
    .map(drop)
}

pub fn note_used(tx: &Tx, id: ApiKeyId) -> Result<()> {
    tx.run("UPDATE api_keys SET last_used_at = ?2 WHERE id = ?1", params![id, tx.now]).map(drop)
}

/// Takes its portal links and sign-ins with it. Returns it, if there was one.
pub fn delete(tx: &mut Tx, id: ApiKeyId) -> Result<Option<ApiKey>> {
    tx.after_commit(Effect::KeysChanged);
    tx.optional("DELETE FROM api_keys WHERE id = ? RETURNING *", [id], read)
}

/// So that a later tenant with the same id is not open to the old one's keys. A key that is left with no
/// tenant is deleted, since an empty list would grant all. Returns those.
pub fn withdraw_grant(tx: &mut Tx, tenant_id: &str) -> Result<Vec<ApiKey>> {
    tx.after_commit(Effect::KeysChanged);
    let deleted = tx.all("DELETE FROM api_keys WHERE tenants = json_array(?) RETURNING *", [tenant_id], read)?;
    tx.run(
        "UPDATE api_keys SET tenants = (SELECT json_group_array(value) FROM json_each(tenants) WHERE value <> ?1)
         WHERE ?1 IN (SELECT value FROM json_each(tenants))",
        [tenant_id],
    )?;
    Ok(deleted)
}
