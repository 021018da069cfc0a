//! Keeping the WAL short, and emptying it after an erasure. The writer never waits for a reader to do either.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use rusqlite::Connection;
use tokio::sync::watch;

use super::{
    connection::{BUSY_TIMEOUT, WalReport, run_checkpoint},
    db::{Db, first},
    lull::Lull,
    tracker::Tracker,
};
use crate::domain::error::Result;

/// How soon to try again to empty a WAL that a long read, such as a backup, is holding.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// How often an idle server with a replica looks for what commands have committed.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

/// How far a snapshot for the replica can put a checkpoint off: to a WAL this many times its limit, or for this long if
/// the WAL is to be emptied.
const SNAPSHOT_WAL_LIMITS: u64 = 4;
const SNAPSHOT_PATIENCE: Duration = Duration::from_secs(1);

const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub(in crate::store) struct Checkpoints {
    /// In pages, as is `next_at`.
    limit: u64,
    /// The length of the WAL at which to checkpoint next.
    next_at: u64,
    /// When to try to empty the WAL, while that is wanted.
    empty_at: Option<Instant>,
    emptied: watch::Sender<()>,
    lull: Arc<Lull>,
    tracker: Option<Arc<Tracker>>,
}

impl Checkpoints {
    pub fn new(limit: u64, lull: Arc<Lull>, tracker: Option<Arc<Tracker>>) -> Self {
        // The last server may have ended between an erasure and the emptying that it wanted.
        Self { limit, next_at: limit, empty_at: Some(Instant::now()), emptied: watch::Sender::new(()), lull, tracker }
    }

    /// The receiver sees a change once the WAL is empty.
    pub fn want_empty(&mut self) -> watch::Receiver<()> {
        self.empty_at.get_or_insert_with(Instant::now);
        self.emptied.subscribe()
    }

    /// How long [`Self::tend`] can be left uncalled while nothing is written.
    pub fn patience(&self) -> Option<Duration> {
        if self.lull.is_called() {
            return Some(POLL_INTERVAL);
        }
        let emptying = self.empty_at.map(|at| at.saturating_duration_since(Instant::now()).max(POLL_INTERVAL));
        emptying.into_iter().chain(self.tracker.as_ref().map(|_| FOLLOW_INTERVAL)).min()
    }

    /// Has the replica's tracker, if there is one, take in what has been committed.
    pub fn follow(&self, connection: &Connection) -> Result<()> {
        self.tracker.as_ref().map_or(Ok(()), |tracker| tracker.follow(connection).map(drop))
    }

    /// A checkpoint that readers get in the way of is tried once more in a lull, and then not until much later.
    pub fn tend(&mut self, connection: &Connection) -> Result<()> {
        let report = run_checkpoint(connection, "PRAGMA wal_checkpoint(NOOP)").inspect_err(|_| self.put_off(0))?;
        let length = report.frames.map_or(0, u64::from);
        if length < self.limit {
            self.next_at = self.limit;
        }
        let is_second_try = self.lull.is_called();
        let is_due = if self.tracker.as_ref().is_some_and(|tracker| tracker.has_snapshot()) {
            length >= self.next_at.max(SNAPSHOT_WAL_LIMITS * self.limit)
                || self.empty_at.is_some_and(|at| at + SNAPSHOT_PATIENCE <= Instant::now())
        } else {
            length >= self.next_at || self.empty_at.is_some_and(|at| at <= Instant::now())
        };
        if self.lull.is_draining() || !(is_due || is_second_try) {
            return Ok(());
        }
        let started_afresh = self.checkpoint(connection);
        if started_afresh == Ok(false) && !is_second_try {
            self.lull.call();
        } else {
            self.put_off(length);
        }
        started_afresh.map(drop)
    }

    fn put_off(&mut self, length: u64) {
        self.lull.end();
        self.next_at = length + self.limit;
        self.empty_at = self.empty_at.map(|_| Instant::now() + RETRY_INTERVAL);
    }

    /// False if readers were in the way.
    fn checkpoint(&mut self, connection: &Connection) -> Result<bool> {
        let wants_empty = self.empty_at.is_some();
        let is_done = match &self.tracker {
            Some(tracker) => tracked_checkpoint(connection, tracker, wants_empty)?,
            None => start_afresh(connection, wants_empty)?,
        };
        if is_done && self.empty_at.take().is_some() {
            self.emptied.send_replace(());
        }
        Ok(is_done)
    }

    /// Leaves everything in the one file, unless a reader is in the way.
    pub fn close(&mut self, connection: &Connection) {
        self.lull.end();
        self.want_empty();
        if let Err(error) = self.checkpoint(connection) {
            tracing::warn!(%error, "cannot empty the WAL. The next start will");
        }
    }
}

/// Copies the WAL into the database file, and has the next commit write from its start. False if it could not at once.
fn start_afresh(connection: &Connection, empties: bool) -> Result<bool> {
    let pragma = if empties { "PRAGMA wal_checkpoint(TRUNCATE)" } else { "PRAGMA wal_checkpoint(RESTART)" };
    connection.busy_timeout(Duration::ZERO)?;
    let report = run_checkpoint(connection, pragma);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(!report?.is_busy)
}

/// The same in two steps, so that the tracker can save what the frames changed after they are copied and before they go.
fn tracked_checkpoint(connection: &Connection, tracker: &Tracker, empties: bool) -> Result<bool> {
    tracker.before_checkpoint(connection)?;
    let WalReport { is_busy, frames, copied } = run_checkpoint(connection, "PRAGMA wal_checkpoint(PASSIVE)")?;
    let Some(copied) = copied.filter(|_| !is_busy) else { return Ok(false) };
    let is_all_copied = tracker.after_checkpoint(connection, copied)? && frames == Some(copied);
    // It changes when another process commits.
    let data_version = || Db::new(connection).one("PRAGMA data_version", [], first::<i64>);
    let version = data_version()?;
    if tracker.follow(connection)? || !is_all_copied {
        return Ok(false);
    }
    let is_done = start_afresh(connection, empties)?;
    // No lock spans the last look and the emptying, so a command may have got a commit in between.
    if is_done && empties && data_version()? != version {
        tracker.lose();
    }
    tracker.follow(connection)?;
    Ok(is_done)
}
