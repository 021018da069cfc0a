//! Downgraded and templated bodies, and the reasons why some could not be made.

use rusqlite::{Row, params};

use super::{deliveries::DeliveryRow, revisions};
use crate::{
    domain::{
        error::Result,
        ids::{DeliveryKey, EventKey, RevisionKey},
        routing::BodyFormat,
        version::ApiVersion,
    },
    store::{Db, Tx, database::db::first},
};

/// A body, or why it could not be made.
pub type Made = Result<String, String>;

fn read(row: &Row) -> rusqlite::Result<Made> {
    let (body, error): (Option<String>, Option<String>) = row.try_into()?;
    Ok(body.ok_or_else(|| error.unwrap_or_default()))
}

pub fn own(db: &Db, key: DeliveryKey) -> Result<Option<Made>> {
    let sql = "SELECT body, error FROM bodies WHERE event_key = ? AND endpoint_key = ?";
    db.optional(sql, params![key.event, key.endpoint], read)
}

pub fn shared(db: &Db, event: EventKey, revision: RevisionKey) -> Result<Option<Made>> {
    let sql = "SELECT body, error FROM shared_bodies WHERE event_key = ? AND revision_key = ?";
    db.optional(sql, params![event, revision], read)
}

/// Without reading the body: `Some(None)` if it has been made, and `Some(Some(why))` if it could not be.
pub fn shared_error(db: &Db, event: EventKey, revision: RevisionKey) -> Result<Option<Option<String>>> {
    db.optional(
        "SELECT error FROM shared_bodies WHERE event_key = ? AND revision_key = ?",
        params![event, revision],
        first,
    )
}

/// A delivery's body that its revision has not made.
pub struct Lacking {
    pub revision: RevisionKey,
    /// Of the event.
    pub data_bytes: usize,
    pub has_failed: bool,
}

/// `None` if it has a body, needs none made, or is gone.
pub fn lacking(db: &Db, key: DeliveryKey) -> Result<Option<Lacking>> {
    db.optional(
        "SELECT d.revision_key, octet_length(data), s.error IS NOT NULL
         FROM deliveries d JOIN events e ON key = d.event_key
         LEFT JOIN shared_bodies s ON s.event_key = key AND s.revision_key = d.revision_key
         WHERE d.event_key = ? AND d.endpoint_key = ? AND d.revision_key IS NOT NULL AND s.body IS NULL",
        params![key.event, key.endpoint],
        |row| Ok(Lacking { revision: row.get(0)?, data_bytes: row.get(1)?, has_failed: row.get(2)? }),
    )
}

/// What is stored of a delivery's body, if anything is.
pub fn of_delivery(db: &Db, row: &DeliveryRow) -> Result<Option<Made>> {
    match (own(db, row.key)?, row.revision) {
        (None, Some(revision)) => shared(db, row.key.event, revision),
        (own, _) => Ok(own),
    }
}

/// What a delivery was given at acceptance. `version` is its event's.
pub fn format(db: &Db, row: &DeliveryRow, version: ApiVersion) -> Result<BodyFormat> {
    let revision = row.revision.map(|key| revisions::get(db, key).map(Box::new)).transpose()?;
    Ok(BodyFormat { envelope: row.envelope, api_version: row.api_version.unwrap_or(version), revision })
}

/// The first to be stored stays. An event that has been removed or expunged meanwhile gets none.
pub fn put_shared(tx: &Tx, event: EventKey, revision: RevisionKey, made: &Made) -> Result<()> {
    tx.run(
        "INSERT OR IGNORE INTO shared_bodies SELECT key, ?2, ?3, ?4 FROM events WHERE key = ?1 AND tags ->> 'expunged' IS NULL",
        params![event, revision, made.as_ref().err(), made.as_ref().ok()],
    )
    .map(drop)
}

/// Whether the delivery was dead-lettered for want of a body.
pub fn has_failed(db: &Db, key: DeliveryKey) -> Result<bool> {
    let sql = "SELECT error IS NOT NULL FROM bodies WHERE event_key = ? AND endpoint_key = ?";
    Ok(db.optional(sql, params![key.event, key.endpoint], first)?.unwrap_or(false))
}

pub fn put_failure(tx: &Tx, key: DeliveryKey, why: &str) -> Result<()> {
    tx.run("INSERT OR REPLACE INTO bodies VALUES (?, ?, ?, NULL)", params![key.event, key.endpoint, why]).map(drop)
}

/// So that the body is tried again, even by a revision that has failed on this event before.
pub fn forget_failure(tx: &Tx, row: &DeliveryRow) -> Result<()> {
    tx.run("DELETE FROM bodies WHERE event_key = ? AND endpoint_key = ?", params![row.key.event, row.key.endpoint])?;
    let sql = "DELETE FROM shared_bodies WHERE event_key = ? AND revision_key = ? AND error IS NOT NULL";
    tx.run(sql, params![row.key.event, row.revision]).map(drop)
}

pub fn delete_all(tx: &Tx, event: EventKey) -> Result<()> {
    tx.run("DELETE FROM bodies WHERE event_key = ?", [event])?;
    tx.run("DELETE FROM shared_bodies WHERE event_key = ?", [event]).map(drop)
}
