//! Profiles.

use rusqlite::{Row, params};

use crate::{
    domain::{
        error::Result,
        ids::EndpointKey,
        page::{Page, Paging},
        profile::Profile,
    },
    signals::Effect,
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
            db::first,
        },
    },
};

fn read(row: &Row) -> rusqlite::Result<Profile> {
    Ok(Profile {
        name: row.get("name")?,
        built_in: row.get("built_in")?,
        portal: row.get("portal")?,
        definition: json(row, "definition")?,
    })
}

pub fn get(db: &Db, name: &str) -> Result<Option<Profile>> {
    db.optional("SELECT * FROM profiles WHERE name = ?", [name], read)
}

pub fn names(db: &Db) -> Result<Vec<String>> {
    db.all("SELECT name FROM profiles ORDER BY key", [], first)
}

/// Oldest first.
pub fn all(db: &Db) -> Result<Vec<Profile>> {
    db.all("SELECT * FROM profiles ORDER BY key", [], read)
}

pub fn list(db: &Db, paging: Paging) -> Result<Page<Profile>> {
    let rows = db.all(
        "SELECT * FROM profiles WHERE key < ? ORDER BY key DESC LIMIT ?",
        params![paging.before.0, paging.fetch()],
        |row| Ok(((row.get("key")?, 0), read(row)?)),
    )?;
    Ok(paging.page(rows))
}

pub fn put(tx: &mut Tx, profile: &Profile) -> Result<()> {
    tx.after_commit(Effect::ProfileChanged);
    tx.run(
        "INSERT INTO profiles (name, definition, portal) VALUES (?1, ?2, ?3)
         ON CONFLICT (name) DO UPDATE SET definition = ?2, portal = ?3",
        params![profile.name, Json(&profile.definition), profile.portal],
    )?;
    tx.run(
        "UPDATE tenants SET routing_revision = routing_revision + 1
         WHERE key IN (SELECT tenant_key FROM endpoints WHERE profile = ?)",
        [&profile.name],
    )
    .map(drop)
}

/// Those that use it, oldest first.
pub fn endpoints(db: &Db, name: &str) -> Result<Vec<EndpointKey>> {
    db.all("SELECT key FROM endpoints WHERE profile = ? AND deleted_at IS NULL ORDER BY key", [name], first)
}

pub fn count_endpoints(db: &Db, name: &str) -> Result<u64> {
    db.one("SELECT count(*) FROM endpoints WHERE profile = ? AND deleted_at IS NULL", [name], first)
}

pub fn count_ed25519_endpoints(db: &Db, name: &str) -> Result<u64> {
    let sql = "SELECT count(*) FROM endpoints WHERE profile = ? AND deleted_at IS NULL AND settings ->> 'signing' = 'ed25519'";
    db.one(sql, [name], first)
}

/// Deleted endpoints, which send nothing more, move to `heir`.
pub fn delete(tx: &Tx, name: &str, heir: &str) -> Result<()> {
    tx.run("UPDATE endpoints SET profile = ?2 WHERE profile = ?1 AND deleted_at IS NOT NULL", [name, heir])?;
    tx.run("DELETE FROM profiles WHERE name = ?", [name]).map(drop)
}
