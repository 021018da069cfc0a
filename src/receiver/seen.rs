//! The event ids that a receiver has handled lately. Delivery is at least once, so they come again.

use std::collections::HashSet;

const GENERATION: usize = 50_000;

/// Two generations, of which the older is forgotten when the newer is full.
#[derive(Default)]
pub struct Seen {
    newer: HashSet<String>,
    older: HashSet<String>,
}

impl Seen {
    pub fn contains(&self, event_id: &str) -> bool {
        self.newer.contains(event_id) || self.older.contains(event_id)
    }

    pub fn insert(&mut self, event_id: String) {
        if self.newer.len() == GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(event_id);
    }
}
