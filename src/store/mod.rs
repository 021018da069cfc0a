//! All SQL: one writer with group commit, a pool of readers, and a file of queries per entity.
//!
//! Every statement is one whole string literal, so that a test can find it and pin its query plan.

pub mod attempts;
pub mod audit;
pub mod catalog;
mod columns;
pub mod connection;
mod db;
pub mod deliveries;
pub mod delivery_lists;
pub mod endpoints;
pub mod events;
pub mod expiry;
pub mod folder;
pub mod integrity;
pub mod keys;
pub mod links;
pub mod profiles;
pub mod queue;
pub mod recoveries;
pub mod replies;
pub mod rollups;
pub mod schema;
pub mod scrub;
pub mod search;
pub mod sessions;
pub mod space;
mod tally;
pub mod tenants;
pub mod timeline;
pub mod users;
pub mod walk;
mod writer;

use std::{sync::Arc, time::Duration};

pub use db::{Db, Tx};
use folder::Folder;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::OpenFlags;
use tokio::sync::{Semaphore, oneshot, watch};
pub use writer::Refusal;
use writer::{Queue, Writer};

use crate::{
    clock::Clock,
    domain::error::{Code, Error, Result},
    signals::Signals,
};

const READERS: usize = 6;

pub struct Store {
    readers: r2d2::Pool<SqliteConnectionManager>,
    /// Waiting here rather than in the pool keeps a crowd of readers from holding a thread each.
    turns: Arc<Semaphore>,
    writer: Writer,
    pub folder: Folder,
}

impl Store {
    pub fn open(folder: Folder, clock: Clock, signals: Arc<Signals>) -> anyhow::Result<Self> {
        let writer = Writer::start(&folder, clock, signals)?;
        let manager = SqliteConnectionManager::file(folder.database())
            .with_flags(OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .with_init(|reader| connection::prepare_reader(reader));
        let readers = r2d2::Pool::builder()
            .max_size(READERS as u32)
            .min_idle(Some(0))
            .test_on_check_out(false)
            .connection_timeout(Duration::from_secs(5))
            .build(manager)?;
        Ok(Self { readers, turns: Arc::new(Semaphore::new(READERS)), writer, folder })
    }

    /// Runs `query` on one snapshot, off the async threads.
    pub async fn read<T: Send + 'static>(&self, query: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.on_a_reader(Box::new(|db| drop(reply.send(query(db))))).await?;
        answer.await.map_err(Error::internal)?
    }

    /// Not generic, or the binary would hold a copy of tokio's task code for each query.
    async fn on_a_reader(&self, query: Box<dyn FnOnce(&Db) + Send>) -> Result<()> {
        let turn = self.turns.clone().acquire_owned().await.map_err(Error::internal)?;
        let readers = self.readers.clone();
        let read = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let mut reader = readers.get().map_err(db::storage_failing)?;
            let snapshot = reader.transaction()?;
            query(&Db::new(&snapshot));
            Ok(())
        });
        read.await.map_err(Error::internal)?
    }

    /// Runs `change` in the next commit, and answers once that is on disk. On `Err`, none of it is kept.
    /// The change is queued by this call, and is made even if the future is dropped.
    pub fn write<T: Send + 'static, F: FnOnce(&mut Tx) -> Result<T> + Send + 'static>(
        &self,
        change: F,
    ) -> impl Future<Output = Result<T>> + Send + use<T, F> {
        self.writer.submit(Queue::Inner, Refusal::AtAnyPoint, change)
    }

    /// As [`Self::write`], for new events. These are what is refused under overload and while storage is
    /// failing, so that results, pruning and people's repairs still get through.
    pub async fn take_in<T: Send + 'static>(
        &self,
        refusal: Refusal,
        change: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.check_writable()?;
        self.writer.submit(Queue::Intake, refusal, change).await
    }

    pub fn check_writable(&self) -> Result<()> {
        self.writer.failing.borrow().as_ref().map_or(Ok(()), |why| Err(Error::new(Code::StorageFailing, why)))
    }

    /// Why storage is failing, while it is.
    pub fn failing(&self) -> watch::Receiver<Option<String>> {
        self.writer.failing.clone()
    }

    /// Empties the WAL, so that what has been deleted is in no file. False if a long read, such as a backup,
    /// is in the way: the writer then keeps trying by itself.
    pub async fn empty_wal(&self) -> Result<bool> {
        self.writer.between_groups(space::Space::empty_wal).await
    }

    /// Empties the WAL and zeroes the copies of deleted rows that pages still hold. It reads the whole file, a step
    /// at a time between commits, and waits for a long read that is in the way.
    pub async fn scrub(&self) -> Result<()> {
        let mut end = u64::MAX;
        loop {
            match self.writer.between_groups(move |space, connection| space.scrub(connection, end)).await?? {
                Some(0) => break,
                Some(next) => end = next,
                None => tokio::time::sleep(Duration::from_millis(500)).await,
            }
            // Leaves the writer to publishers for most of the time.
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        Ok(())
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
