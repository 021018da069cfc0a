//! Disk space: keeping the WAL short, giving freed pages back, and getting through a full disk.
//!
//! Deleting rows takes room before it gives any back, so a server keeps a reserve file. When a write fails,
//! the reserve goes and intake stops. Intake resumes once the reserve fits again and a trial write succeeds.

use std::{
    fs::File,
    mem::ManuallyDrop,
    path::PathBuf,
    time::{Duration, Instant},
};

use rusqlite::Connection;
use tokio::sync::watch;

use super::{
    connection::{BUSY_TIMEOUT, PAGE_BYTES},
    db::{first, storage_failing},
    folder::Folder,
    scrub,
};
use crate::{
    domain::error::{Code, Error, Result},
    store::Db,
};

const RESERVE_BYTES: u64 = 32 << 20;

/// How long the writer may stand still for readers to leave the WAL.
const READER_PATIENCE: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub(in crate::store) struct Space {
    folder: PathBuf,
    database: PathBuf,
    /// The database, from the first scrub on. Closing it would drop the locks of every SQLite connection in the process.
    file: Option<ManuallyDrop<File>>,
    /// `None` for a command, which leaves the reserve to the server.
    reserve: Option<PathBuf>,
    reserve_bytes: u64,
    /// The length of the WAL, in pages, at which to checkpoint next.
    checkpoint_at: u64,
    wants_empty_wal: bool,
    last_retry: Instant,
    failing: watch::Sender<Option<String>>,
}

impl Space {
    pub fn new(folder: &Folder) -> Self {
        let mut space = Self {
            folder: folder.path().to_owned(),
            database: folder.database(),
            file: None,
            reserve: folder.is_locked().then(|| folder.path().join("reserve")),
            reserve_bytes: fs4::total_space(folder.path()).map_or(0, |total| RESERVE_BYTES.min(total / 4)),
            checkpoint_at: 0,
            wants_empty_wal: false,
            last_retry: Instant::now(),
            failing: watch::Sender::new(None),
        };
        space.checkpoint_at = space.wal_limit();
        if let Err(error) = space.claim_reserve() {
            space.give_up_reserve(&error);
        }
        space
    }

    pub fn failing(&self) -> watch::Receiver<Option<String>> {
        self.failing.subscribe()
    }

    fn is_failing(&self) -> bool {
        self.failing.borrow().is_some()
    }

    /// Half the reserve, so that a checkpoint always fits in what giving up the reserve frees.
    fn wal_limit(&self) -> u64 {
        (self.reserve_bytes / 2 / PAGE_BYTES).max(64)
    }

    pub fn needs_tending(&self) -> bool {
        self.wants_empty_wal || self.is_failing()
    }

    pub fn fail(&mut self, connection: &Connection, error: &Error) {
        if error.code != Code::StorageFailing {
            return tracing::error!(%error, "a commit failed");
        }
        self.give_up_reserve(error);
        self.empty_wal(connection);
    }

    fn give_up_reserve(&mut self, error: &Error) {
        if self.failing.send_replace(Some(error.to_string())).is_none() {
            tracing::error!(%error, "refusing events and sending nothing until storage recovers");
        }
        self.remove_reserve();
        self.last_retry = Instant::now();
    }

    fn remove_reserve(&self) {
        // It is gone already if storage was failing, and nothing better can be done if it will not go.
        self.reserve.as_ref().map(std::fs::remove_file);
    }

    /// Runs after every group.
    pub fn tend(&mut self, connection: &Connection) {
        if self.needs_tending() && self.last_retry.elapsed() >= RETRY_INTERVAL {
            self.empty_wal(connection);
            if self.is_failing() {
                self.try_to_recover(connection);
            }
            self.last_retry = Instant::now();
        }
        if let Err(error) = self.keep_wal_short(connection) {
            self.fail(connection, &error);
        }
    }

    fn keep_wal_short(&mut self, connection: &Connection) -> Result<()> {
        let length: i64 = Db::new(connection).one("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1))?;
        let length = length.max(0) as u64;
        if length < self.wal_limit() {
            self.checkpoint_at = self.wal_limit();
        } else if length >= self.checkpoint_at {
            // RESTART waits for readers, which a passive checkpoint does not: with readers that overlap, it
            // would never finish. One that outlasts the wait is a backup, so try again only much later.
            checkpoint(connection, "PRAGMA wal_checkpoint(RESTART)")?;
            self.checkpoint_at = length + self.wal_limit();
        }
        Ok(())
    }

    pub fn empty_wal(&mut self, connection: &Connection) -> bool {
        let emptied = checkpoint(connection, "PRAGMA wal_checkpoint(TRUNCATE)") == Ok(true);
        self.wants_empty_wal = !emptied;
        self.last_retry = Instant::now();
        emptied
    }

    /// One [`scrub::step`]. `None` if the WAL could not be emptied first.
    pub fn scrub(&mut self, connection: &Connection, end: u64) -> Result<Option<u64>> {
        // While a long read is in the way, `tend` is trying already, and each try holds up the writer.
        if self.wants_empty_wal || !self.empty_wal(connection) {
            return self.failing.borrow().as_ref().map_or(Ok(None), |why| Err(Error::new(Code::StorageFailing, why)));
        }
        let _write_lock = rusqlite::Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
        // A command may have written since the checkpoint.
        if self.folder.join("hookwell.db-wal").metadata().map_err(storage_failing)?.len() > 0 {
            return Ok(None);
        }
        // Or cached pages would bring back what is zeroed here.
        connection.execute_batch("PRAGMA shrink_memory")?;
        let file = match &mut self.file {
            Some(file) => file,
            place => {
                let file = File::options().read(true).write(true).open(&self.database).map_err(storage_failing)?;
                place.insert(ManuallyDrop::new(file))
            }
        };
        scrub::step(file, end).map(Some).map_err(storage_failing)
    }

    fn try_to_recover(&mut self, connection: &Connection) {
        let trial = || {
            self.claim_reserve()?;
            connection.execute("INSERT INTO probe VALUES (randomblob(262144))", [])?;
            connection.execute("DELETE FROM probe", [])?;
            Ok::<_, Error>(())
        };
        match trial() {
            Ok(()) => {
                self.failing.send_replace(None);
                tracing::info!("storage has recovered");
            }
            Err(_) => self.remove_reserve(),
        }
    }

    fn claim_reserve(&self) -> Result<()> {
        let Some(path) = &self.reserve else { return Ok(()) };
        self.remove_reserve();
        // With no margin, intake would open and close again with every few events.
        if fs4::available_space(&self.folder).map_err(storage_failing)? < self.reserve_bytes + self.reserve_bytes / 4 {
            return Err(storage_failing("the disk is full"));
        }
        match File::create(path).and_then(|file| fs4::FileExt::allocate(&file, self.reserve_bytes)) {
            Err(error) if error.kind() != std::io::ErrorKind::Unsupported => Err(storage_failing(error)),
            _ => Ok(()),
        }
    }

    /// Leaves a stopped server's folder with everything in the one file.
    pub fn close(&mut self, connection: &Connection) {
        if self.reserve.is_some() {
            self.remove_reserve();
            self.empty_wal(connection);
        }
    }
}

/// False if readers were in the way.
fn checkpoint(connection: &Connection, pragma: &str) -> Result<bool> {
    connection.busy_timeout(READER_PATIENCE)?;
    let busy = Db::new(connection).one(pragma, [], first::<bool>);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(!busy?)
}
