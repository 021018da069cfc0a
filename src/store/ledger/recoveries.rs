//! Recoveries, with how far each has got.

use rusqlite::{Row, params};

use super::timeline::KeyRange;
use crate::{
    domain::{
        error::{Error, Result},
        ids::{EndpointKey, RecoveryId},
        recovery::{Recovery, RecoveryStatus},
    },
    signals::Effect,
    store::{
        Db, Tx,
        database::columns::{Json, json},
    },
};

#[derive(Clone, Debug)]
pub struct RecoveryRow {
    pub id: RecoveryId,
    pub endpoint: EndpointKey,
    /// False for what a plain resume starts, which only brings retries forward.
    pub redrives: bool,
    pub include_missed: bool,
    /// Whether its dead letters go before the rest of their lines. The endpoint is sent nothing until it is done.
    pub rejoins: bool,
    /// The events that are still to be walked, oldest range first.
    pub remaining: Vec<KeyRange>,
    pub matched: u64,
    pub queued: u64,
}

impl RecoveryRow {
    pub fn view(&self) -> Recovery {
        let status = if self.remaining.is_empty() { RecoveryStatus::Done } else { RecoveryStatus::Running };
        Recovery { id: self.id, status, matched: self.matched.max(self.queued), queued: self.queued }
    }
}

fn read(row: &Row) -> rusqlite::Result<RecoveryRow> {
    Ok(RecoveryRow {
        id: row.get("id")?,
        endpoint: row.get("endpoint_key")?,
        redrives: row.get("redrives")?,
        rejoins: row.get("rejoins")?,
        include_missed: row.get("include_missed")?,
        remaining: json(row, "remaining")?,
        matched: row.get("matched")?,
        queued: row.get("queued")?,
    })
}

pub fn find(db: &Db, endpoint: EndpointKey, id: RecoveryId) -> Result<RecoveryRow> {
    let row = db.optional("SELECT * FROM recoveries WHERE id = ? AND endpoint_key = ?", params![id, endpoint], read)?;
    row.ok_or_else(|| Error::not_found("recovery"))
}

/// Oldest first.
pub fn running(db: &Db) -> Result<Vec<RecoveryRow>> {
    db.all("SELECT * FROM recoveries WHERE remaining <> '[]' ORDER BY key", [], read)
}

pub fn put(tx: &mut Tx, row: &RecoveryRow) -> Result<()> {
    if !row.remaining.is_empty() {
        tx.after_commit(Effect::ChoresDue);
    }
    tx.run(
        "INSERT INTO recoveries (id, endpoint_key, created_at, include_missed, remaining, matched, queued, redrives, rejoins)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE SET remaining = ?5, queued = ?7",
        params![row.id, row.endpoint, tx.now, row.include_missed, Json(&row.remaining), row.matched, row.queued, row.redrives, row.rejoins],
    )
    .map(drop)
}
