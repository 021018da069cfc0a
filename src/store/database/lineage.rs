//! Telling a database from an unrelated one, and from an older copy of itself.

use serde::{Deserialize, Serialize};

use super::db::Db;
use crate::domain::{error::Result, time::Time};

/// 2026-01-01, from which [`skip_lost_keys`] counts.
const EPOCH: Time = Time::from_millis(1_767_225_600_000);

/// Far more events than a server can accept in a millisecond, taken over any length of time.
const KEYS_PER_MILLISECOND: i64 = 256;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lineage {
    /// When the database was created, to the millisecond, which serves as its identity.
    pub created_at: Time,
    last_event: i64,
    last_audit_entry: i64,
}

impl Lineage {
    pub fn of(db: &Db) -> Result<Self> {
        db.one(
            "SELECT created_at, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0),
                    coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'audit'), 0)
             FROM tenants WHERE id = 'default'",
            [],
            |row| Ok(Self { created_at: row.get(0)?, last_event: row.get(1)?, last_audit_entry: row.get(2)? }),
        )
    }

    pub fn descends_from(self, earlier: Self) -> bool {
        self.created_at == earlier.created_at
            && self.last_event >= earlier.last_event
            && self.last_audit_entry >= earlier.last_audit_entry
    }
}

/// Moves the next event's key past any that a lost database can have given out, because feed cursors hold those.
/// The new key follows from the time, so two restores of one state do not meet either.
pub(super) fn skip_lost_keys(db: &Db, now: Time) -> Result<()> {
    db.run(
        "INSERT INTO sqlite_sequence SELECT 'events', 0
         WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'events')",
        [],
    )?;
    let floor = now.since(EPOCH).as_millis() as i64 * KEYS_PER_MILLISECOND;
    // The second term is for a clock that is wrong.
    db.run("UPDATE sqlite_sequence SET seq = max(?, seq + (1 << 16)) WHERE name = 'events'", [floor]).map(drop)
}
