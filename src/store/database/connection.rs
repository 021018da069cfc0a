//! The settings of each kind of connection.

use std::{path::Path, time::Duration};

use rusqlite::{Connection, OpenFlags, Result, config::DbConfig};

use super::trail;

/// How long to wait for a command that is writing beside the server, or the other way round.
pub(in crate::store) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(in crate::store) const PAGE_BYTES: u64 = 4096;

pub(in crate::store) fn prepare_reader(connection: &Connection) -> Result<()> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Without this, SQLite plans a statement again whenever a bound LIMIT is set.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024;")
}

/// Opens a database without changing a byte of it.
pub fn open_reader(database: &Path) -> Result<Connection> {
    let connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    prepare_reader(&connection)?;
    Ok(connection)
}

pub(in crate::store) fn open_writer(database: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(database, flags)?;
    prepare_reader(&connection)?;
    // A checkpoint would take frames from the WAL that the server has yet to see for its replica.
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, database.with_file_name(trail::FILE).exists())?;
    // These two take effect only before anything else has touched a new file.
    if connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0))? == 0 {
        connection.pragma_update(None, "page_size", PAGE_BYTES)?;
        connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
    }
    connection.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = FULL;     -- A commit returns only once the WAL is synced.
         PRAGMA fullfsync = ON;         -- On macOS, a plain fsync stops at the drive's cache.
         PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON;     -- Erased data is overwritten, not only unlinked.
         PRAGMA wal_autocheckpoint = 0; -- `checkpoints` does it, after the replies have gone out.
         PRAGMA journal_size_limit = 33554432;
         PRAGMA cache_size = -4096;",
    )?;
    Ok(connection)
}

pub(super) struct WalReport {
    pub is_busy: bool,
    /// How many frames are committed, and how many of those the database file has. `None` if SQLite could not look.
    pub frames: Option<u32>,
    pub copied: Option<u32>,
}

pub(super) fn run_checkpoint(connection: &Connection, pragma: &str) -> Result<WalReport> {
    connection.prepare_cached(pragma)?.query_row([], |row| {
        let count = |column| row.get::<_, i64>(column).map(|count| u32::try_from(count).ok());
        Ok(WalReport { is_busy: row.get(0)?, frames: count(1)?, copied: count(2)? })
    })
}
