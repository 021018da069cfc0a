//! Keeping the WAL short, and emptying it after an erasure. The writer never waits for a reader to do either.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use rusqlite::Connection;
use tokio::sync::watch;

use super::{connection::BUSY_TIMEOUT, db::Db, lull::Lull};
use crate::domain::error::Result;

/// How soon to try again to empty a WAL that a long read, such as a backup, is holding.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub(in crate::store) struct Checkpoints {
    /// In pages, as is `next_at`.
    limit: u64,
    /// The length of the WAL at which to checkpoint next.
    next_at: u64,
    /// When to try to empty the WAL, while that is wanted.
    empty_at: Option<Instant>,
    emptied: watch::Sender<()>,
    lull: Arc<Lull>,
}

impl Checkpoints {
    pub fn new(limit: u64, lull: Arc<Lull>) -> Self {
        // The last server may have ended between an erasure and the emptying that it wanted.
        Self { limit, next_at: limit, empty_at: Some(Instant::now()), emptied: watch::Sender::new(()), lull }
    }

    /// The receiver sees a change once the WAL is empty.
    pub fn want_empty(&mut self) -> watch::Receiver<()> {
        self.empty_at.get_or_insert_with(Instant::now);
        self.emptied.subscribe()
    }

    /// How long [`Self::tend`] can be left uncalled while nothing is written.
    pub fn patience(&self) -> Option<Duration> {
        if self.lull.is_called() {
            return Some(Duration::from_millis(1));
        }
        self.empty_at.map(|at| at.saturating_duration_since(Instant::now()))
    }

    /// A checkpoint that readers get in the way of is tried once more in a lull, and then not until much later.
    pub fn tend(&mut self, connection: &Connection) -> Result<()> {
        let length = run(connection, "PRAGMA wal_checkpoint(NOOP)").inspect_err(|_| self.put_off(0))?.frames;
        if length < self.limit {
            self.next_at = self.limit;
        }
        let is_second_try = self.lull.is_called();
        let is_due = length >= self.next_at || self.empty_at.is_some_and(|at| at <= Instant::now());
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
        let pragma = if wants_empty { "PRAGMA wal_checkpoint(TRUNCATE)" } else { "PRAGMA wal_checkpoint(RESTART)" };
        connection.busy_timeout(Duration::ZERO)?;
        let outcome = run(connection, pragma);
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let is_done = !outcome?.is_busy;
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

struct WalReport {
    is_busy: bool,
    /// How many are committed.
    frames: u64,
}

fn run(connection: &Connection, pragma: &str) -> Result<WalReport> {
    Db::new(connection)
        .one(pragma, [], |row| Ok(WalReport { is_busy: row.get(0)?, frames: row.get::<_, i64>(1)?.max(0) as u64 }))
}
