//! The one thread that writes, and the queue that feeds it.
//!
//! Nobody hears of a change, by reply or by signal, before it is on disk. A failed group tells everyone in it by
//! dropping their replies.

mod group;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use parking_lot::{Condvar, Mutex};
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::{oneshot, watch};

use super::{connection, folder::Folder, lull::Lull, space::Space, timekeeper::Timekeeper, tracker::Tracker};
use crate::{
    clock::Clock,
    domain::error::{Code, Error, Result},
    sharing::{Lease, Party, Rota},
    signals::Signals,
    store::{Db, Tx},
    telemetry::{self, WriterFigures},
};

/// What a change takes its turn by.
pub struct Turn {
    pub party: Party,
    pub rows: usize,
    /// A publish's share of the queue.
    pub intake: Option<Lease>,
}

/// How a change that is refused is undone. A savepoint copies every page that is written under it, so a change that does
/// not need one goes without. If such a change fails after writing all the same, its whole group fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rollback {
    ToSavepoint,
    /// The change refuses only before it writes, if at all.
    NotNeeded,
}

struct Job {
    turn: Turn,
    rollback: Rollback,
    run: Run,
}

/// Runs a change, and returns its error, if any, with the reply to send after the commit.
type Run = Box<dyn FnOnce(&mut Tx) -> (Option<Error>, Notify) + Send>;
type Notify = Box<dyn FnOnce() + Send>;

/// Work on the files, which cannot be done inside a transaction.
type Errand = Box<dyn FnOnce(&mut Space, &rusqlite::Connection) + Send>;

#[derive(Default)]
struct Waiting {
    jobs: Rota<Job>,
    /// How many of them are publishes.
    publishes: usize,
    /// While the writer gathers, it is woken only once this many publishes wait.
    wake_at: usize,
    errands: Vec<Errand>,
    closed: bool,
}

impl Waiting {
    fn pop(&mut self) -> Option<Job> {
        let job = self.jobs.pop()?;
        self.publishes -= usize::from(job.turn.intake.is_some());
        Some(job)
    }

    fn is_empty(&self) -> bool {
        self.jobs.is_empty() && self.errands.is_empty()
    }
}

struct Shared {
    waiting: Mutex<Waiting>,
    arrival: Condvar,
    commit_seconds: Histogram,
}

pub struct Writer {
    shared: Arc<Shared>,
    /// The thread holds the sender, so this also closes when the thread ends.
    pub failing: watch::Receiver<Option<String>>,
    pub(in crate::store) lull: Arc<Lull>,
    pub(in crate::store) timekeeper: Arc<Mutex<Timekeeper>>,
    pub(in crate::store) tracker: Option<Arc<Tracker>>,
}

impl Writer {
    pub fn start(folder: &Folder, clock: Clock, signals: Arc<Signals>) -> anyhow::Result<Self> {
        let connection = connection::open_writer(&folder.database())?;
        let timekeeper = Arc::new(Mutex::new(Timekeeper::new(&Db::new(&connection), clock.clone())?));
        let lull = Arc::<Lull>::default();
        let tracker = folder.has_replica.then(|| Tracker::open(folder, &connection, clock.clone())).transpose()?;
        let tracker = tracker.map(Arc::new);
        let space = Space::new(folder, lull.clone(), tracker.clone());
        let commit_seconds = telemetry::commit_histogram();
        let shared = Arc::new(Shared { waiting: Mutex::default(), arrival: Condvar::new(), commit_seconds });
        let writer = Self { shared, failing: space.failing(), lull, timekeeper, tracker };
        let thread = Thread {
            connection,
            shared: writer.shared.clone(),
            clock,
            timekeeper: writer.timekeeper.clone(),
            signals,
            gathering: group::Gathering::default(),
            space,
        };
        std::thread::Builder::new().name("writer".to_owned()).spawn(move || thread.run())?;
        Ok(writer)
    }

    pub fn submit<T: Send + 'static, F: FnOnce(&mut Tx) -> Result<T> + Send + 'static>(
        &self,
        turn: Turn,
        rollback: Rollback,
        change: F,
    ) -> impl Future<Output = Result<T>> + Send + use<T, F> {
        let (reply, answer) = oneshot::channel();
        let run: Run = Box::new(move |tx| {
            let result = catch_unwind(AssertUnwindSafe(|| change(tx)));
            let result = result.unwrap_or_else(|_| Err(Error::internal("a change panicked")));
            (result.as_ref().err().cloned(), Box::new(move || drop(reply.send(result))))
        });
        let queued = self.push(Job { turn, rollback, run });
        async move {
            queued?;
            answer.await.unwrap_or_else(|_| Err(outcome_unknown()))
        }
    }

    fn push(&self, job: Job) -> Result<()> {
        let mut waiting = self.shared.waiting.lock();
        if waiting.closed {
            return Err(stopping());
        }
        waiting.publishes += usize::from(job.turn.intake.is_some());
        waiting.jobs.push(job.turn.party, job.turn.rows, job);
        if waiting.publishes >= waiting.wake_at {
            drop(waiting);
            self.shared.arrival.notify_one();
        }
        Ok(())
    }

    pub async fn between_groups<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Space, &rusqlite::Connection) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        if let waiting @ Waiting { closed: false, .. } = &mut *self.shared.waiting.lock() {
            waiting.errands.push(Box::new(|space, connection| drop(reply.send(errand(space, connection)))));
        } else {
            return Err(stopping());
        }
        self.shared.arrival.notify_one();
        answer.await.map_err(|_| stopping())
    }

    pub fn figures(&self) -> WriterFigures {
        let queued = self.shared.waiting.lock().jobs.len();
        WriterFigures { commit_seconds: self.shared.commit_seconds.clone(), queued }
    }

    pub fn close(&self) {
        self.shared.waiting.lock().closed = true;
        self.shared.arrival.notify_one();
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.close();
    }
}

/// A commit whose sync fails is rolled back in memory, but it may have reached the disk and be there after a restart.
fn outcome_unknown() -> Error {
    let detail = "The commit failed, so it is unknown whether the change was kept. Repeat the request with the same \
                  Idempotency-Key.";
    Error::new(Code::StorageFailing, detail)
}

fn stopping() -> Error {
    Error::new(Code::Overloaded, "Hookwell is stopping. Try again shortly.")
}

struct Thread {
    connection: rusqlite::Connection,
    shared: Arc<Shared>,
    clock: Clock,
    timekeeper: Arc<Mutex<Timekeeper>>,
    signals: Arc<Signals>,
    gathering: group::Gathering,
    /// Last, so that `failing` closes only once the connection has.
    space: Space,
}

impl Thread {
    fn run(mut self) {
        while let Some(errands) = self.wait() {
            self.commit_group();
            for errand in errands {
                errand(&mut self.space, &self.connection);
            }
            self.space.tend(&self.connection);
        }
        self.space.close(&self.connection);
    }

    /// Sleeps until there is something to do. `None` once closed and drained.
    fn wait(&self) -> Option<Vec<Errand>> {
        let mut waiting = self.shared.waiting.lock();
        if waiting.is_empty() {
            match self.space.patience() {
                _ if waiting.closed => return None,
                Some(patience) => _ = self.shared.arrival.wait_for(&mut waiting, patience),
                None => self.shared.arrival.wait(&mut waiting),
            }
        }
        Some(std::mem::take(&mut waiting.errands))
    }
}

impl Drop for Thread {
    /// After a panic, this answers everyone who is still waiting.
    fn drop(&mut self) {
        *self.shared.waiting.lock() = Waiting { closed: true, ..Waiting::default() };
    }
}
