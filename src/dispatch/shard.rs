//! The threads that lanes run on, and whose turn it is on each.
//!
//! A lane stays on one thread, with that thread's connections: handing tasks and buffers between threads cost more
//! than balancing them gained. A thread's time is shared like anything else, so its lanes are scheduled by a rota and not
//! by tokio, where one tenant's thousand lanes would all run before another's one.

use std::sync::Arc;

use async_task::{Runnable, Task};
use futures_util::future::join;
use parking_lot::Mutex;
use tokio::{sync::Notify, task::coop};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::driver::{Driver, Outlet, Owner};
use crate::{sharing::Rota, signals::Inbox};

const MAX_SHARDS: usize = 8;
/// After this many turns, the thread looks at its sockets and timers.
const TURNS_BETWEEN_LOOKS: usize = 16;

pub fn count() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_SHARDS))
}

#[derive(Default)]
struct RunQueue {
    lanes: Mutex<Rota<Runnable>>,
    arrival: Notify,
}

impl RunQueue {
    async fn run(self: Arc<Self>) {
        loop {
            for _ in 0..TURNS_BETWEEN_LOOKS {
                let next = self.lanes.lock().pop();
                match next {
                    Some(lane) => _ = lane.run(),
                    None => self.arrival.notified().await,
                }
                // Once tokio's allowance for this task is spent, every socket would seem not to be ready.
                if !coop::has_budget_remaining() {
                    break;
                }
            }
            tokio::task::yield_now().await;
        }
    }
}

/// Its thread ends when this is dropped.
pub struct Shard {
    outlet: Arc<Outlet>,
    queue: Arc<RunQueue>,
    _running: DropGuard,
}

impl Shard {
    /// If the system has no thread or descriptors to spare, the lanes run on the caller's runtime.
    pub fn start(outlet: Outlet) -> Self {
        let (queue, running) = (Arc::<RunQueue>::default(), CancellationToken::new());
        let work = || join(queue.clone().run(), outlet.app.signals.reclaim.follow());
        let run = || running.clone().run_until_cancelled_owned(work());
        let (on_thread, (started, has_started)) = (run(), std::sync::mpsc::channel());
        let thread = std::thread::Builder::new().name("lanes".to_owned()).spawn(move || {
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => _ = (started.send(Ok(())), runtime.block_on(on_thread)),
                Err(error) => _ = started.send(Err(error)),
            }
        });
        if let Err(error) = thread.and_then(|_| has_started.recv().map_err(std::io::Error::other).flatten()) {
            tracing::warn!(%error, "cannot start a thread for lanes");
            tokio::spawn(run());
        }
        Self { outlet: Arc::new(outlet), queue, _running: running.drop_guard() }
    }

    /// If the lane panics, so does awaiting its task.
    pub fn open_lane(&self, inbox: Arc<Inbox>) -> Task<()> {
        let (owner, queue) = (Arc::new(Owner::new(inbox)), Arc::downgrade(&self.queue));
        let driver = Driver::new(self.outlet.clone(), owner.clone());
        let schedule = move |lane| {
            if let Some(queue) = queue.upgrade() {
                queue.lanes.lock().push(owner.party(), 1, lane);
                queue.arrival.notify_one();
            }
        };
        let (lane, task) = async_task::Builder::new().propagate_panic(true).spawn(|()| driver.run(), schedule);
        lane.schedule();
        task
    }
}
