//! Giving a burst's memory back to the system.
//!
//! The allocator does that only in the course of later allocations, which an idle thread does not make. Having it give
//! back each page as soon as it is free instead costs an eighth of throughput.

use tokio::sync::watch;

/// Each thread has a heap of its own, so each is told.
#[derive(Default)]
pub struct Reclaim(watch::Sender<()>);

impl Reclaim {
    pub fn call(&self) {
        self.0.send_replace(());
    }

    /// Answers every call for the thread that polls it.
    pub fn follow(&self) -> impl Future<Output = ()> + use<> {
        let mut calls = self.0.subscribe();
        async move {
            while calls.changed().await.is_ok() {
                Self::this_thread();
            }
        }
    }

    pub fn this_thread() {
        mimalloc::collect(true);
    }
}
