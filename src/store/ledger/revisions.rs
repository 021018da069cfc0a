//! Revisions, each stored once for its tenant and kept while an event may point to it.

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{EventKey, RevisionKey, TenantKey},
        shaping::revision::Revision,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
            db::pair,
        },
    },
};

/// A revision's use is noted this many events ahead, so that its row is seldom written.
const KEPT_AHEAD: i64 = 4096;

/// Finds the keys for one event's deliveries, most of which share a revision with the one before.
pub struct RevisionKeys {
    tenant: TenantKey,
    event: EventKey,
    last: Option<([u8; 32], RevisionKey)>,
}

impl RevisionKeys {
    pub fn new(tenant: TenantKey, event: EventKey) -> Self {
        Self { tenant, event, last: None }
    }

    pub fn of(&mut self, tx: &Tx, revision: &Revision) -> Result<RevisionKey> {
        let digest = revision.digest();
        match self.last {
            Some((known, key)) if known == digest => Ok(key),
            _ => Ok(self.last.insert((digest, key_for(tx, self.tenant, self.event, revision, digest)?)).1),
        }
    }
}

/// The key for a delivery of `event` to point to.
fn key_for(tx: &Tx, tenant: TenantKey, event: EventKey, revision: &Revision, digest: [u8; 32]) -> Result<RevisionKey> {
    let kept_through = event.0 + KEPT_AHEAD;
    let sql = "SELECT key, kept_through FROM revisions WHERE tenant_key = ? AND digest = ?";
    match tx.optional(sql, params![tenant, digest], pair::<RevisionKey, EventKey>)? {
        Some((key, kept)) if kept >= event => Ok(key),
        Some((key, _)) => {
            tx.run("UPDATE revisions SET kept_through = ?2 WHERE key = ?1", params![key, kept_through]).map(|_| key)
        }
        None => {
            let sql = "INSERT INTO revisions (tenant_key, digest, kept_through, definition) VALUES (?, ?, ?, ?)";
            tx.insert(sql, params![tenant, digest, kept_through, Json(revision)]).map(RevisionKey)
        }
    }
}

pub fn get(db: &Db, key: RevisionKey) -> Result<Revision> {
    db.one("SELECT definition FROM revisions WHERE key = ?", [key], |row| json(row, 0))
}

/// Removes up to `limit` that are older than every event. Returns how many.
pub(super) fn remove_unused(tx: &Tx, limit: usize) -> Result<usize> {
    tx.run(
        "DELETE FROM revisions WHERE key IN
             (SELECT key FROM revisions WHERE kept_through < coalesce((SELECT min(key) FROM events), ?) LIMIT ?)",
        params![i64::MAX, limit],
    )
}
