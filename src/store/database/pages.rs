//! Counting the database's pages, and giving free ones back to the disk.

use super::db::{Db, Tx, first};
use crate::domain::error::Result;

/// `(free, total)`.
pub fn count(db: &Db) -> Result<(u64, u64)> {
    Ok((db.one("PRAGMA freelist_count", [], first)?, db.one("PRAGMA page_count", [], first)?))
}

/// Cuts a small batch of free pages off the end of the file.
pub fn give_back(tx: &Tx) -> Result<()> {
    // Each step frees one page, so the statement must be run to its end.
    tx.all("PRAGMA incremental_vacuum(128)", [], |_| Ok(())).map(drop)
}
