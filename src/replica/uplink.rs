//! Trying again for as long as it takes, and saying meanwhile what is wrong.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::store::database::tracker::Tracker;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// A server that is stopping gives up on the replica after this many failures in a row, or this long without an answer.
const LAST_TRIES: u32 = 5;
const LAST_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Uplink {
    tracker: Arc<Tracker>,
    /// Cancelled once the server has made its last commit.
    pub finishing: CancellationToken,
    failures_in_a_row: watch::Sender<u32>,
}

impl Uplink {
    pub fn new(tracker: Arc<Tracker>) -> Self {
        Self { tracker, finishing: CancellationToken::new(), failures_in_a_row: watch::Sender::new(0) }
    }

    pub async fn persist<T, F: Future<Output = anyhow::Result<T>>>(&self, mut step: impl FnMut() -> F) -> T {
        let mut pause = FIRST_PAUSE;
        loop {
            match step().await {
                Ok(done) => {
                    self.failures_in_a_row.send_replace(0);
                    return done;
                }
                Err(error) => self.note_failure(&error),
            }
            sleep(FIRST_PAUSE).await;
            self.finishing.run_until_cancelled(sleep(pause - FIRST_PAUSE)).await;
            pause = (2 * pause).min(LONGEST_PAUSE);
        }
    }

    pub fn note_failure(&self, error: &anyhow::Error) {
        self.failures_in_a_row.send_modify(|failures| *failures += 1);
        let error = format!("{error:#}");
        if self.tracker.trouble.lock().replace(error.clone()).is_none() {
            tracing::warn!(error, "cannot write to the replica. Publishing goes on, and the replica will catch up");
        }
    }

    pub fn note_caught_up(&self) {
        if self.tracker.trouble.lock().take().is_some() {
            tracing::info!("the replica is being written to again");
        }
    }

    /// Ends when the bucket is not worth keeping the next server waiting for.
    pub async fn hopeless(&self) {
        let mut failures = self.failures_in_a_row.subscribe();
        self.failures_in_a_row.send_replace(0);
        while *failures.borrow_and_update() < LAST_TRIES && timeout(LAST_PATIENCE, failures.changed()).await.is_ok() {}
    }
}
