//! Having SQLite rewrite the database, which is the only way to be rid of stray copies of erased rows.
//!
//! `secure_delete` overwrites a row where it lies. But when SQLite splits or merges a page, it leaves the old bytes of
//! the rows that it moved in the page's unused middle, and no statement short of `VACUUM` reaches them.

use anyhow::{Context, ensure};
use rusqlite::Connection;

use super::{
    connection,
    db::{Db, Tx, first, pair},
    folder::Folder,
    pages,
};
use crate::{domain::error::Result, signals::Effect};

/// The most that a server rewrites by itself. Nothing else is committed meanwhile, and the copy is made in memory.
const SMALL_BYTES: u64 = 16 << 20;

/// A compaction that erasures have made necessary.
#[derive(Clone, Copy)]
pub struct Owed {
    /// How many erasures there have been. One compaction serves all that came before it began.
    pub erasures: i64,
    /// How many of them have been served.
    pub done: i64,
    used_bytes: u64,
}

impl Owed {
    /// Whether the server can do it, or must leave it to `hookwell compact`.
    pub fn is_within_reach(self, folder: &Folder) -> bool {
        self.used_bytes <= SMALL_BYTES && has_room(folder, self.used_bytes)
    }
}

pub fn owed(db: &Db) -> Result<Option<Owed>> {
    let (erasures, done) = db.one("SELECT compactions_wanted, compactions_done FROM instance", [], pair)?;
    if erasures <= done {
        return Ok(None);
    }
    Ok(Some(Owed { erasures, done, used_bytes: used_bytes(db)? }))
}

/// Commits with the erasure, so that a crash cannot lose it.
pub fn request(tx: &mut Tx) -> Result<()> {
    tx.after_commit(Effect::ChoresDue);
    tx.run("UPDATE instance SET compactions_wanted = compactions_wanted + 1", []).map(drop)
}

fn used_bytes(db: &Db) -> Result<u64> {
    let (free, total) = pages::count(db)?;
    Ok((total - free) * db.one("PRAGMA page_size", [], first::<u64>)?)
}

/// SQLite writes a copy, and then passes that through the WAL.
fn has_room(folder: &Folder, used_bytes: u64) -> bool {
    folder.disk_bytes().is_ok_and(|(available, _)| available >= 2 * used_bytes)
}

/// The old pages stay in the files until the WAL is next emptied.
pub(in crate::store) fn rewrite(connection: &Connection) -> Result<()> {
    connection.execute_batch("VACUUM")?;
    Db::new(connection).run("UPDATE instance SET compactions_done = compactions_wanted", []).map(drop)
}

/// Rewrites a database of any size. The caller holds the folder's lock.
pub fn compact(folder: &Folder) -> anyhow::Result<()> {
    let connection = connection::open_writer(&folder.database())?;
    let used_bytes = used_bytes(&Db::new(&connection))?;
    ensure!(
        has_room(folder, used_bytes),
        "it needs {} MiB free on the data folder's disk, twice what the database uses",
        (2 * used_bytes).div_ceil(1 << 20)
    );
    // The copy goes beside the database: not into memory, and not onto a disk that may be smaller or less private.
    connection.pragma_update(None, "temp_store", "FILE")?;
    connection.pragma_update(None, "temp_store_directory", folder.path().to_str().context("the path is not UTF-8")?)?;
    rewrite(&connection)?;
    let is_busy: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], first)?;
    ensure!(!is_busy, "another program is reading the database. Run this again when it has finished");
    Ok(())
}
