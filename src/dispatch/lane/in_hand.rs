//! The deliveries that a lane has in hand, and what it knows of those that it does not.
//!
//! A delivery is *in hand* from when the lane takes it in until its result is committed. Reads pass over what is in hand,
//! so nothing is sent twice at once. While a read is under way the lane takes in nothing else, so that read cannot bring
//! back a delivery that was sent and let go meanwhile.

use std::{
    collections::{HashSet, VecDeque},
    time::Duration,
};

use super::io::{Fetched, Loaded};
use crate::{
    domain::{ids::EventKey, time::Time},
    store::ledger::queue::Wanted,
};

#[derive(Default)]
pub struct InHand {
    keys: HashSet<EventKey>,
    /// In hand, and not yet started.
    ready: VecDeque<Loaded>,
    ready_bytes: usize,
    last_was_retry: bool,
    /// The newest event that a read has brought. A hand-over that is no newer may have been overtaken by that read.
    read_through: EventKey,
    is_reading: bool,
    /// Whether the database may have due deliveries that are not in hand.
    is_behind: bool,
    /// Whether the last read had to leave some there.
    is_backlogged: bool,
    next_retry_at: Option<Time>,
    /// How far off the last read found the next retry. It may be further than a schedule that was shortened allows.
    wait_found: Duration,
}

impl InHand {
    pub fn ready(&self) -> (usize, usize) {
        (self.ready.len(), self.ready_bytes)
    }

    pub fn next_is_retry(&self) -> Option<bool> {
        self.ready.front().map(|loaded| loaded.delivery.progress.is_retry())
    }

    pub fn needs_read(&self) -> bool {
        self.is_behind && !self.is_reading
    }

    pub fn is_backlogged(&self) -> bool {
        self.is_backlogged
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && !self.is_reading
    }

    pub fn next_retry_at(&self) -> Option<Time> {
        self.next_retry_at
    }

    /// A new delivery must not overtake older ones that are still in the database.
    pub fn is_next(&self, fresh: EventKey) -> bool {
        !self.is_behind && !self.is_reading && fresh > self.read_through
    }

    pub fn fall_behind(&mut self) {
        self.is_behind = true;
    }

    pub fn expect_retry(&mut self, due: Option<Time>) {
        self.next_retry_at = self.next_retry_at.into_iter().chain(due).min();
    }

    /// A retry that is too far off may have been scheduled by a clock that was ahead, which a read corrects.
    pub fn look_at_clock(&mut self, now: Time, longest_delay: Duration) {
        let latest = now + longest_delay.max(self.wait_found);
        self.is_behind |= self.next_retry_at.take_if(|due| *due <= now || *due > latest).is_some();
    }

    pub fn take_in(&mut self, loaded: Loaded) {
        self.keys.insert(loaded.delivery.event_key);
        self.ready_bytes += loaded.delivery.message.data_bytes();
        self.last_was_retry = loaded.delivery.progress.is_retry();
        self.ready.push_back(loaded);
    }

    /// What is learned while the read runs is kept beside what it finds.
    pub fn begin_read(&mut self, rows: usize) -> Wanted {
        (self.is_reading, self.is_behind, self.next_retry_at) = (true, false, None);
        Wanted { rows, held: self.keys.clone(), starts_with_retry: !self.last_was_retry }
    }

    pub fn end_read(&mut self, Fetched { deliveries, more, next_retry_at }: Fetched, now: Time) {
        self.wait_found = next_retry_at.map_or(Duration::ZERO, |due| due.since(now));
        (self.is_reading, self.is_backlogged) = (false, more);
        self.is_behind |= more;
        self.expect_retry(next_retry_at);
        for loaded in deliveries {
            self.read_through = self.read_through.max(loaded.delivery.event_key);
            self.take_in(loaded);
        }
    }

    pub fn start_next(&mut self) -> Option<Loaded> {
        let loaded = self.ready.pop_front()?;
        self.ready_bytes -= loaded.delivery.message.data_bytes();
        Some(loaded)
    }

    pub fn let_go(&mut self, key: EventKey) {
        self.keys.remove(&key);
    }

    /// Leaves what has not been started to be read again, and so gives its share of the budget back.
    pub fn put_back_ready(&mut self) {
        if let Some(is_retry) = self.next_is_retry() {
            (self.last_was_retry, self.is_behind) = (!is_retry, true);
        }
        while let Some(loaded) = self.start_next() {
            self.let_go(loaded.delivery.event_key);
        }
    }

    /// Gives up all that it has read or is reading.
    pub fn start_over(&mut self) {
        self.put_back_ready();
        (self.is_reading, self.is_behind, self.next_retry_at) = (false, true, None);
    }
}
