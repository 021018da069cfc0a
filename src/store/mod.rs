//! All SQL: one writer with group commit, a pool of readers, and a file of queries per entity.
//!
//! Every statement is one whole string literal, so that a test can find it and pin its query plan.

pub mod access;
pub mod database;
pub mod ledger;
pub mod notices;
pub mod settings;

use std::{sync::Arc, time::Duration};

use database::{
    compaction, connection, db,
    folder::Folder,
    lineage::Lineage,
    snapshot::Snapshot,
    tracker::Tracker,
    writer::{Turn, Writer},
};
pub use database::{
    db::{Db, Tx},
    writer::Rollback,
};
use r2d2_sqlite::SqliteConnectionManager;
use roaring::RoaringBitmap;
use rusqlite::OpenFlags;
use tokio::sync::{oneshot, watch};

use crate::{
    clock::Clock,
    domain::{
        error::{Code, Error, Result},
        stats::ReplicaLag,
        time::Time,
    },
    sharing::{Budget, Budgets, Claim, Party},
    signals::{Reclaim, Signals},
    telemetry::WriterFigures,
};

pub struct Store {
    readers: r2d2::Pool<SqliteConnectionManager>,
    /// Waiting here rather than in the pool keeps a crowd of readers from holding a thread each.
    turns: Budget,
    intake: Budget,
    writer: Writer,
    pub folder: Folder,
}

/// The database at one commit, and the pages of it that the replica lacks.
pub struct Cut {
    pub snapshot: Snapshot,
    pub pages: RoaringBitmap,
    pub lineage: Lineage,
}

impl Store {
    pub fn open(folder: Folder, clock: Clock, signals: Arc<Signals>, budgets: &Budgets) -> anyhow::Result<Self> {
        let writer = Writer::start(&folder, clock, signals)?;
        let manager = SqliteConnectionManager::file(folder.database())
            .with_flags(OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .with_init(|reader| connection::prepare_reader(reader));
        let readers = r2d2::Pool::builder()
            .max_size(budgets.readers.usage().total as u32)
            .min_idle(Some(0))
            .test_on_check_out(false)
            .connection_timeout(Duration::from_secs(5))
            .build(manager)?;
        Ok(Self { readers, turns: budgets.readers.clone(), intake: budgets.writer_queue.clone(), writer, folder })
    }

    /// Runs `query` on one snapshot, off the async threads.
    pub async fn read<T: Send + 'static>(&self, query: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        self.read_for(Party::Instance, query).await
    }

    /// As [`Self::read`], in `party`'s turn.
    pub async fn read_for<T: Send + 'static>(
        &self,
        party: Party,
        query: impl FnOnce(&Db) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.on_a_reader(party, Box::new(|db| drop(reply.send(query(db))))).await?;
        answer.await.map_err(Error::internal)?
    }

    /// Not generic, or the binary would hold a copy of tokio's task code for each query.
    async fn on_a_reader(&self, party: Party, query: Box<dyn FnOnce(&Db) + Send>) -> Result<()> {
        let turn = self.turns.take(Claim::new(party, 1)).await;
        let (readers, lull) = (self.readers.clone(), self.writer.lull.clone());
        let read = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let mut reader = readers.get().map_err(db::storage_failing)?;
            let _reading = lull.begin_read();
            let snapshot = reader.transaction()?;
            query(&Db::new(&snapshot));
            Ok(())
        });
        read.await.map_err(Error::internal)?
    }

    /// Runs `change` in the next commit, and answers once that is on disk. A change is kept whole or not at all:
    /// not if it returns `Err` itself, and perhaps if the commit fails.
    /// The change is queued by this call, and is made even if the future is dropped.
    pub fn write<T: Send + 'static, F: FnOnce(&mut Tx) -> Result<T> + Send + 'static>(
        &self,
        change: F,
    ) -> impl Future<Output = Result<T>> + Send + use<T, F> {
        self.write_for(Party::Instance, 1, change)
    }

    /// As [`Self::write`], in `party`'s turn. `rows` is about how many it writes, which is what its turn costs.
    ///
    /// These are bounded by those who make them: each lane, chore and connection has one waiting at most.
    pub fn write_for<T: Send + 'static, F: FnOnce(&mut Tx) -> Result<T> + Send + 'static>(
        &self,
        party: Party,
        rows: usize,
        change: F,
    ) -> impl Future<Output = Result<T>> + Send + use<T, F> {
        self.write_with(party, rows, Rollback::ToSavepoint, change)
    }

    /// As [`Self::write_for`], for a change that is so frequent that a savepoint is worth sparing.
    pub fn write_with<T: Send + 'static, F: FnOnce(&mut Tx) -> Result<T> + Send + 'static>(
        &self,
        party: Party,
        rows: usize,
        rollback: Rollback,
        change: F,
    ) -> impl Future<Output = Result<T>> + Send + use<T, F> {
        self.writer.submit(Turn { party, rows, intake: None }, rollback, change)
    }

    /// As [`Self::write_for`], for new events. These are what is refused under overload and while storage is
    /// failing, so that results, pruning and people's repairs still get through.
    pub async fn take_in<T: Send + 'static>(
        &self,
        party: Party,
        rows: usize,
        rollback: Rollback,
        change: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.check_writable()?;
        let full = || Error::new(Code::Overloaded, "Too many events are waiting. Retry, or publish in batches.");
        let place = self.intake.try_take(Claim::new(party, 1)).ok_or_else(full)?;
        self.writer.submit(Turn { party, rows, intake: Some(place) }, rollback, change).await
    }

    pub fn check_writable(&self) -> Result<()> {
        self.writer.failing.borrow().as_ref().map_or(Ok(()), |why| Err(Error::new(Code::StorageFailing, why)))
    }

    pub fn writer_figures(&self) -> WriterFigures {
        self.writer.figures()
    }

    /// Why storage is failing, while it is.
    pub fn failing(&self) -> watch::Receiver<Option<String>> {
        self.writer.failing.clone()
    }

    /// Has the WAL emptied, so that what has been deleted is in no file. The future that this gives ends when it is
    /// empty, which a long read such as a backup can put off. Dropping the future changes nothing.
    pub async fn empty_wal(&self) -> Result<impl Future<Output = ()> + use<>> {
        let emptied = self.writer.between_groups(|space, _| space.empty_wal()).await?;
        Ok(async {
            if let Some(mut emptied) = emptied {
                // A writer that ends has tried once more.
                emptied.changed().await.ok();
            }
        })
    }

    /// Has the writer's thread give back the memory that it no longer uses, unless it has stopped.
    pub async fn reclaim(&self) {
        self.writer.between_groups(|_, _| Reclaim::this_thread()).await.ok();
    }

    /// Has SQLite rewrite the database, between commits.
    pub async fn compact(&self) -> Result<()> {
        let rewritten = self.writer.between_groups(|space, connection| {
            space.empty_wal();
            compaction::rewrite(connection)
        });
        rewritten.await?
    }

    /// The last time that was believed, while the clock is doubted for having jumped far ahead of it.
    pub fn clock_jumped_from(&self) -> Option<Time> {
        self.writer.timekeeper.lock().jumped_from()
    }

    /// What knows the pages that the replica lacks, if there is one.
    pub fn tracker(&self) -> Option<&Arc<Tracker>> {
        self.writer.tracker.as_ref()
    }

    pub fn replica_lag(&self, now: Time) -> Option<ReplicaLag> {
        let tracker = self.tracker()?;
        // Zero means that it has everything, and nothing less.
        let behind = tracker.behind_since().map(|since| now.since(since).max(Duration::from_millis(1)));
        Some(ReplicaLag { behind: behind.unwrap_or_default(), trouble: tracker.trouble.lock().clone() })
    }

    /// The database as of the last commit. `None` unless there is a tracker, and it is not lost.
    pub async fn snapshot(&self) -> Result<Option<Snapshot>> {
        let Some(tracker) = self.tracker().cloned() else { return Ok(None) };
        self.writer.between_groups(move |_, connection| tracker.snapshot(connection)).await?
    }

    /// The same, with what has changed.
    pub async fn cut(&self) -> Result<Option<Cut>> {
        let Some(tracker) = self.tracker().cloned() else { return Ok(None) };
        let cut = self.writer.between_groups(move |_, connection| {
            let (lineage, snapshot) = (Lineage::of(&Db::new(connection))?, tracker.snapshot(connection)?);
            Ok(snapshot.map(|snapshot| Cut { pages: tracker.cut(&snapshot), snapshot, lineage }))
        });
        cut.await?
    }

    /// Ends when the writer has, for whatever reason.
    pub async fn stopped(&self) {
        let mut failing = self.failing();
        while failing.changed().await.is_ok() {}
    }

    /// Commits what is queued, refuses anything later, and lets go of the folder.
    pub async fn close(&self) {
        self.writer.close();
        self.stopped().await;
        self.folder.unlock();
    }
}
