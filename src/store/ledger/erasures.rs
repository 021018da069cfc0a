//! Erasures by tag that take more than one commit.

use rusqlite::params;

use crate::{
    crypto::digest::ShortHash,
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        time::Time,
    },
    store::{
        Db, Tx,
        database::db::{first, pair},
    },
};

/// The events that an erasure is to remove. It holds no tag's text, which may be personal data itself.
#[derive(Clone, Copy)]
pub struct Tagged {
    pub tag_hash: ShortHash,
    /// Events from this key on were published after it began. They are not its business, or it might never end.
    pub end_key: i64,
}

pub struct Erasure {
    /// `None` once it has finished.
    pub left: Option<Tagged>,
    pub erased: usize,
}

/// Newest first.
pub fn events(db: &Db, Tagged { tag_hash, end_key }: Tagged, limit: usize) -> Result<Vec<EventKey>> {
    db.all(
        "SELECT event_key FROM event_tags WHERE tag_hash = ? AND event_key < ? ORDER BY event_key DESC LIMIT ?",
        params![tag_hash, end_key, limit],
        first,
    )
}

/// Its audit entry must be the one that was written last. Returns its key.
pub fn insert(tx: &Tx, tenant: TenantKey, left: Tagged, erased: usize) -> Result<i64> {
    tx.insert(
        "INSERT INTO erasures (tenant_key, tag_hash, end_key, audit_key, erased)
         VALUES (?, ?, ?, (SELECT max(key) FROM audit), ?)",
        params![tenant, left.tag_hash, left.end_key, erased],
    )
}

pub fn get(db: &Db, key: i64) -> Result<Option<Erasure>> {
    db.optional("SELECT tag_hash, end_key, erased FROM erasures WHERE key = ?", [key], |row| {
        let (tag_hash, end_key): (Option<ShortHash>, _) = (row.get(0)?, row.get(1)?);
        Ok(Erasure { left: tag_hash.map(|tag_hash| Tagged { tag_hash, end_key }), erased: row.get(2)? })
    })
}

pub fn unfinished(db: &Db) -> Result<Vec<(i64, TenantKey)>> {
    db.all("SELECT key, tenant_key FROM erasures WHERE finished_at IS NULL", [], pair)
}

/// Saves how far it has come, in its own row and as the `target` of its audit entry.
pub fn update(tx: &Tx, key: i64, erasure: &Erasure, target: &str) -> Result<()> {
    tx.run(
        "UPDATE erasures SET erased = ?2, tag_hash = ?3, finished_at = iif(?3 IS NULL, ?4, NULL) WHERE key = ?1",
        params![key, erasure.erased, erasure.left.map(|left| left.tag_hash), tx.now],
    )?;
    tx.run(
        "UPDATE audit SET target = ?2 WHERE key = (SELECT audit_key FROM erasures WHERE key = ?1)",
        params![key, target],
    )
    .map(drop)
}

pub fn forget_finished(tx: &Tx, before: Time) -> Result<()> {
    tx.run("DELETE FROM erasures WHERE finished_at < ?", [before]).map(drop)
}
