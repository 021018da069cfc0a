//! Disk space: getting through a full disk.
//!
//! Deleting rows takes room before it gives any back, so a server keeps a reserve file. When a write fails,
//! the reserve goes and intake stops. Intake resumes once the reserve fits again and a trial write succeeds.

use std::{
    fs::File,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use rusqlite::Connection;
use tokio::sync::watch;

use super::{
    checkpoints::Checkpoints, connection::PAGE_BYTES, db::storage_failing, folder::Folder, lull::Lull, tracker::Tracker,
};
use crate::domain::error::{Code, Error, Result};

const RESERVE_BYTES: u64 = 32 << 20;
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub(in crate::store) struct Space {
    folder: PathBuf,
    /// `None` for a command, which leaves the reserve to the server.
    reserve: Option<PathBuf>,
    reserve_bytes: u64,
    /// `None` for a command, likewise.
    checkpoints: Option<Checkpoints>,
    last_retry: Instant,
    failing: watch::Sender<Option<String>>,
}

impl Space {
    pub fn new(folder: &Folder, lull: Arc<Lull>, tracker: Option<Arc<Tracker>>) -> Self {
        let reserve_bytes = fs4::total_space(folder.path()).map_or(0, |total| RESERVE_BYTES.min(total / 4));
        // Half the reserve, so that a checkpoint always fits in what giving up the reserve frees.
        let wal_limit = (reserve_bytes / 2 / PAGE_BYTES).max(64);
        let mut space = Self {
            folder: folder.path().to_owned(),
            reserve: folder.is_locked().then(|| folder.path().join("reserve")),
            reserve_bytes,
            checkpoints: folder.is_locked().then(|| Checkpoints::new(wal_limit, lull, tracker)),
            last_retry: Instant::now(),
            failing: watch::Sender::new(None),
        };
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

    /// How long [`Self::tend`] can be left uncalled while nothing is written.
    pub fn patience(&self) -> Option<Duration> {
        let retry = self.is_failing().then(|| RETRY_INTERVAL.saturating_sub(self.last_retry.elapsed()));
        self.checkpoints.as_ref().and_then(Checkpoints::patience).into_iter().chain(retry).min()
    }

    pub fn fail(&mut self, error: &Error) {
        if error.code != Code::StorageFailing {
            return tracing::error!(%error, "a commit failed");
        }
        self.give_up_reserve(error);
        self.empty_wal();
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

    /// Runs after every group, before its replies: whoever has one must find the replica's lag counting their change.
    pub fn follow(&mut self, connection: &Connection) {
        if let Some(Err(error)) = self.checkpoints.as_ref().map(|checkpoints| checkpoints.follow(connection)) {
            self.fail(&error);
        }
    }

    /// Runs after every group.
    pub fn tend(&mut self, connection: &Connection) {
        if self.is_failing() && self.last_retry.elapsed() >= RETRY_INTERVAL {
            self.try_to_recover(connection);
            self.empty_wal();
            self.last_retry = Instant::now();
        }
        if let Some(Err(error)) = self.checkpoints.as_mut().map(|checkpoints| checkpoints.tend(connection)) {
            self.fail(&error);
        }
    }

    /// Has the WAL emptied as soon as readers allow. The receiver sees a change then.
    pub fn empty_wal(&mut self) -> Option<watch::Receiver<()>> {
        self.checkpoints.as_mut().map(Checkpoints::want_empty)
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
        self.remove_reserve();
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.close(connection);
        }
    }
}
