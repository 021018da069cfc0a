//! Noticing that the wall clock has jumped far ahead, so that nothing is thrown away on its word alone.
//!
//! Commits record the time. A clock that is more than a day past that, beyond what the server has run for since, is
//! doubted until the server has run for an hour. Nothing is recorded meanwhile, so a restart begins the hour again.

use std::time::Duration;

use super::db::{Db, first};
use crate::{
    clock::{Clock, ClockReading},
    domain::{
        error::Result,
        time::{DAY, HOUR, Time},
    },
};

/// The recorded time may be this stale, which spares nearly every commit a page.
const RECORDING_INTERVAL: Duration = Duration::from_secs(60);

pub(in crate::store) struct Timekeeper {
    clock: Clock,
    recorded: Option<Time>,
    /// The last reading that was believed.
    believed: ClockReading,
    /// The first reading after a jump, while that is doubted.
    doubted: Option<ClockReading>,
}

impl Timekeeper {
    pub fn new(db: &Db, clock: Clock) -> Result<Self> {
        let (recorded, start): (Option<Time>, _) =
            (db.one("SELECT recorded_at FROM instance", [], first)?, clock.read());
        let believed = ClockReading { now: recorded.unwrap_or(start.now), ..start };
        let mut timekeeper = Self { clock, recorded, believed, doubted: None };
        timekeeper.jumped_from();
        Ok(timekeeper)
    }

    /// The last time that was believed, if the clock is doubted now.
    pub fn jumped_from(&mut self) -> Option<Time> {
        let reading = self.clock.read();
        let has_jumped_since =
            |earlier: ClockReading| reading.now > earlier.now + (reading.uptime - earlier.uptime) + DAY;
        if has_jumped_since(self.believed) {
            let jump = self.doubted.filter(|jump| !has_jumped_since(*jump)).unwrap_or(reading);
            if reading.uptime - jump.uptime < HOUR {
                self.doubted = Some(jump);
                return Some(self.believed.now);
            }
        }
        (self.believed, self.doubted) = (reading, None);
        None
    }

    /// The time for a commit to record, if one is due. It counts as recorded: if the commit fails, the next is soon due.
    pub fn take_due(&mut self) -> Option<Time> {
        let now = self.jumped_from().is_none().then_some(self.believed.now)?;
        let is_fresh = |recorded: Time| now.since(recorded).max(recorded.since(now)) < RECORDING_INTERVAL;
        if self.recorded.is_some_and(is_fresh) {
            return None;
        }
        self.recorded = Some(now);
        Some(now)
    }
}

pub(in crate::store) fn record(db: &Db, now: Time) -> Result<()> {
    db.run("UPDATE instance SET recorded_at = ?", [now]).map(drop)
}
