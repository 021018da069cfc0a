//! A short pause in this process's reads, in which the WAL can start afresh.
//!
//! SQLite starts the WAL again only at a moment when nobody reads from it, and where reads overlap there is no such
//! moment. Left to itself it would stop the writer until they end. Here new reads wait instead, and commits go on.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// A read that outlasts this is not worth keeping the others waiting for.
const LONGEST_LULL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(in crate::store) struct Lull {
    state: Mutex<LullState>,
    over: Condvar,
}

#[derive(Default)]
struct LullState {
    reads: usize,
    until: Option<Instant>,
}

/// A read that is under way.
pub(in crate::store) struct ReadGuard<'a>(&'a Lull);

impl Lull {
    /// Blocks while there is a lull.
    pub fn begin_read(&self) -> ReadGuard<'_> {
        let mut state = self.state.lock();
        if let Some(until) = state.until {
            self.over.wait_until(&mut state, until);
        }
        state.reads += 1;
        ReadGuard(self)
    }

    pub fn call(&self) {
        self.state.lock().until = Some(Instant::now() + LONGEST_LULL);
    }

    pub fn is_called(&self) -> bool {
        self.state.lock().until.is_some()
    }

    /// Whether reads from before the call are still under way, and there is time left to wait for them.
    pub fn is_draining(&self) -> bool {
        let state = self.state.lock();
        state.reads > 0 && state.until.is_some_and(|until| Instant::now() < until)
    }

    pub fn end(&self) {
        self.state.lock().until = None;
        self.over.notify_all();
    }
}

impl Drop for ReadGuard<'_> {
    fn drop(&mut self) {
        self.0.state.lock().reads -= 1;
    }
}
