//! Event types and API versions.

use std::collections::BTreeMap;

use rusqlite::{Row, params};

use crate::{
    domain::{
        alert,
        catalog::{Catalog, EventType, Version},
        error::Result,
        time::Time,
    },
    signals::Effect,
    store::{
        Db, Tx,
        database::{
            columns::{Json, json, optional_json},
            db::{first, pair},
        },
    },
};

/// Undeclared types that are remembered, so that a publisher who makes types up cannot grow the table without bound.
pub const MAX_UNDECLARED: usize = 1000;

pub(super) fn read(row: &Row) -> rusqlite::Result<EventType> {
    Ok(EventType {
        name: row.get("type")?,
        object_type: row.get("object_type")?,
        description: row.get("description")?,
        live: row.get("live")?,
        schema: optional_json(row, "schema")?,
        sample: optional_json(row, "sample")?,
        deprecated: row.get("deprecated")?,
        archived: row.get("archived")?,
        enforce_schema: row.get("enforce_schema")?,
    })
}

pub fn load(db: &Db) -> Result<Catalog> {
    Ok(Catalog::new(db.one("SELECT catalog_revision FROM instance", [], first)?, event_types(db)?, &versions(db)?))
}

/// The versions alone, which is all that planning a delivery asks of the catalog. Its schemas can be megabytes, and
/// the writer should not wait for them.
pub fn load_without_types(db: &Db) -> Result<Catalog> {
    Ok(Catalog::new(db.one("SELECT catalog_revision FROM instance", [], first)?, Vec::new(), &versions(db)?))
}

pub fn event_types(db: &Db) -> Result<Vec<EventType>> {
    db.all("SELECT * FROM event_types ORDER BY type", [], read)
}

pub fn event_type(db: &Db, name: &str) -> Result<Option<EventType>> {
    db.optional("SELECT * FROM event_types WHERE type = ?", [name], read)
}

/// Oldest first.
pub fn versions(db: &Db) -> Result<Vec<Version>> {
    db.all("SELECT version, downgrades FROM api_versions ORDER BY version", [], |row| {
        Ok(Version { version: row.get(0)?, downgrades: json(row, 1)? })
    })
}

pub fn put_event_type(tx: &Tx, entry: &EventType) -> Result<()> {
    let (schema, sample) = (entry.schema.as_ref().map(Json), entry.sample.as_ref().map(Json));
    tx.run(
        "INSERT INTO event_types (type, object_type, description, live, schema, sample, deprecated, archived, enforce_schema, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
         ON CONFLICT (type) DO UPDATE SET object_type = ?2, description = ?3, live = ?4, schema = ?5, sample = ?6,
                                          deprecated = ?7, archived = ?8, enforce_schema = ?9, updated_at = ?10",
        params![entry.name, entry.object_type, entry.description, entry.live, schema, sample, entry.deprecated, entry.archived, entry.enforce_schema, tx.now],
    )
    .map(drop)
}

/// False if there was none.
pub fn delete_event_type(tx: &Tx, name: &str) -> Result<bool> {
    Ok(tx.run("DELETE FROM event_types WHERE type = ?", [name])? > 0)
}

pub fn put_version(tx: &Tx, version: &Version) -> Result<()> {
    tx.run("INSERT OR REPLACE INTO api_versions VALUES (?, ?)", params![version.version, Json(&version.downgrades)])
        .map(drop)
}

pub fn changed(tx: &mut Tx) -> Result<()> {
    tx.after_commit(Effect::CatalogChanged);
    tx.run("UPDATE instance SET catalog_revision = catalog_revision + 1", []).map(drop)
}

pub fn last_published(db: &Db) -> Result<BTreeMap<String, Time>> {
    Ok(db.all("SELECT type, last_published_at FROM published_types", [], pair)?.into_iter().collect())
}

pub(in crate::store) fn note_published(db: &Db, name: &str, now: Time) -> Result<()> {
    let sql = "UPDATE published_types SET last_published_at = ?2 WHERE type = ?1";
    if alert::is_reserved(name) || db.run(sql, params![name, now])? > 0 {
        return Ok(());
    }
    db.run(
        "INSERT INTO published_types SELECT ?1, ?2
         WHERE EXISTS (SELECT 1 FROM event_types WHERE type = ?1)
            OR (SELECT count(*) FROM published_types WHERE type NOT IN (SELECT type FROM event_types)) < ?3",
        params![name, now, MAX_UNDECLARED],
    )
    .map(drop)
}
