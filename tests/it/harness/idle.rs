//! Asking a test's servers whether they are idle, which proves that nothing more is on its way.
//!
//! Each test has a thread of its own, so the servers and receivers that it starts are kept by thread.

use std::{
    cell::RefCell,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use anyhow::ensure;
use hookwell::signals::Signals;

use super::{eventually, expect::PATIENCE};

thread_local! {
    static ENGINES: RefCell<Vec<Weak<Signals>>> = RefCell::default();
    static UNANSWERED: Arc<AtomicUsize> = Arc::default();
}

pub(super) fn watch(signals: &Arc<Signals>) {
    ENGINES.with_borrow_mut(|engines| engines.push(Arc::downgrade(signals)));
}

/// Counts the requests that this test's receivers have recorded, and are keeping from an answer.
pub(super) fn unanswered() -> Arc<AtomicUsize> {
    UNANSWERED.with(Arc::clone)
}

/// Waits until the lanes will start nothing more by themselves, and all that they have in flight has arrived.
pub async fn until_idle() {
    let engines = ENGINES.with_borrow(|engines| Vec::from_iter(engines.iter().filter_map(Weak::upgrade)));
    eventually(async || {
        let mut in_flight = 0;
        for engine in &engines {
            in_flight += tokio::time::timeout(PATIENCE, engine.lanes.idle()).await?;
        }
        let unanswered = unanswered().load(SeqCst);
        ensure!(in_flight <= unanswered, "{in_flight} attempts are in flight, and {unanswered} have arrived");
        Ok(())
    })
    .await;
}
