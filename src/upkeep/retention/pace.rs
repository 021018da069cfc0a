//! How fast to prune. Pruning and publishing share the one writer, so pruning takes all of it only when nobody publishes.

use std::time::{Duration, Instant};

use crate::{domain::ids::EventKey, ledger::remove::BATCH_ROWS};

/// While events are coming, a batch removes an eighth more than were accepted since the last one, as far as a batch's
/// own limits allow. Where that is less than this many, it removes this many and then rests.
///
/// A heavy load gets no rests, because small batches fit in while the writer waits for the next publishes.
const LEAST_EVENTS: usize = 16;
const REST: Duration = Duration::from_millis(10);
/// After this long without an event, nobody is publishing.
const QUIET: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub struct Pace {
    /// The newest event at the last batch.
    newest: Option<EventKey>,
    /// When a batch last found a newer one, unless that is long ago.
    busy_at: Option<Instant>,
    /// How many events it is behind by.
    owed: usize,
    rests: bool,
}

impl Pace {
    /// How many events a batch may remove that finds `newest` to be the newest.
    pub fn begin_batch(&mut self, newest: EventKey, now: Instant) -> usize {
        // The first cannot tell yet whether anybody is publishing.
        let Some(before) = self.newest.replace(newest) else { return LEAST_EVENTS };
        let accepted = (newest.0 - before.0) as usize;
        self.busy_at = if accepted > 0 { Some(now) } else { self.busy_at.filter(|at| now - *at < QUIET) };
        self.owed += accepted + accepted.div_ceil(8);
        self.rests = self.busy_at.is_some() && self.owed < LEAST_EVENTS;
        self.busy_at.map_or(BATCH_ROWS, |_| self.owed.clamp(LEAST_EVENTS, BATCH_ROWS))
    }

    /// A batch stops short where its events are large, or have many deliveries.
    pub fn removed(&mut self, events: usize) {
        self.owed = self.owed.saturating_sub(events).min(BATCH_ROWS);
    }

    /// How long to leave the writer to others.
    pub fn rest(&self) -> Option<Duration> {
        self.rests.then_some(REST)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_gains_on_publishers_in_small_steps_and_then_takes_the_idle_writer(gaps in vec(0..300_usize, 1..100)) {
            let (mut pace, mut newest, mut now) = (Pace::default(), 1000, Instant::now());
            prop_assert_eq!([(); 2].map(|()| pace.begin_batch(EventKey(newest), now)), [LEAST_EVENTS, BATCH_ROWS]);
            prop_assert_eq!(pace.rest(), None);
            for accepted in [1].into_iter().chain(gaps) {
                (newest, now) = (newest + accepted as i64, now + REST);
                let events = pace.begin_batch(EventKey(newest), now);
                prop_assert!(events > accepted && events <= LEAST_EVENTS.max(2 * accepted));
                pace.removed(events);
                prop_assert!(events == LEAST_EVENTS || pace.rest().is_none());
                prop_assert!(accepted > LEAST_EVENTS / 2 || pace.rest() == Some(REST));
            }
            prop_assert_eq!(pace.begin_batch(EventKey(newest), now + QUIET), BATCH_ROWS);
            prop_assert_eq!(pace.rest(), None);
        }
    }

    #[test]
    fn a_batch_that_stopped_short_is_made_up_for_at_once() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        pace.begin_batch(EventKey(0), now);
        let asked = pace.begin_batch(EventKey(200), now);
        pace.removed(40);
        assert_eq!(pace.rest(), None);
        assert!(pace.begin_batch(EventKey(200), now) >= asked - 40);
    }
}
