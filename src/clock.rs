//! The one source of wall time, and of the ids that are made from it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::watch;
use uuid::{ContextV7, Uuid};

use crate::domain::time::Time;

/// Sleeps are monotonic and wall clocks jump, so a sleeper looks at the wall clock again this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// The wall time, and how long the clock had run by then, which no jump of the wall time changes.
#[derive(Clone, Copy, Debug)]
pub struct ClockReading {
    pub now: Time,
    pub uptime: Duration,
}

#[derive(Clone)]
pub struct Clock {
    /// `None` follows the system.
    manual: Option<watch::Sender<ClockReading>>,
    started: Instant,
    ids: Arc<Mutex<ContextV7>>,
}

impl Clock {
    pub fn system() -> Self {
        Self { manual: None, started: Instant::now(), ids: Arc::new(Mutex::new(ContextV7::new())) }
    }

    /// A clock that stands still until it is moved: for tests, and for the demo's history.
    pub fn manual(start: Time) -> Self {
        Self { manual: Some(watch::Sender::new(ClockReading { now: start, uptime: Duration::ZERO })), ..Self::system() }
    }

    pub fn now(&self) -> Time {
        match &self.manual {
            Some(reading) => reading.borrow().now,
            None => Time::from_millis(jiff::Timestamp::now().as_millisecond()),
        }
    }

    pub fn read(&self) -> ClockReading {
        match &self.manual {
            Some(reading) => *reading.borrow(),
            None => ClockReading { now: self.now(), uptime: self.started.elapsed() },
        }
    }

    /// Lets time pass until `time`, or steps back to it.
    pub fn set(&self, time: Time) {
        self.move_to(time, time.since(self.now()));
    }

    /// Changes what the clock says while no time passes, as a wrong time server would.
    pub fn jump(&self, time: Time) {
        self.move_to(time, Duration::ZERO);
    }

    /// # Panics
    /// On the system clock.
    fn move_to(&self, now: Time, passed: Duration) {
        let manual = self.manual.as_ref().expect("only a manual clock can be moved");
        manual.send_modify(|reading| *reading = ClockReading { now, uptime: reading.uptime + passed });
    }

    pub fn advance(&self, duration: Duration) {
        self.set(self.now() + duration);
    }

    /// May return early, so check the time afterwards.
    pub async fn sleep_until(&self, deadline: Time) {
        match &self.manual {
            Some(time) => {
                let mut time = time.subscribe();
                let started = time.borrow().now;
                // Only a dropped sender fails the wait, and `self` holds one.
                time.wait_for(|time| time.now >= deadline || time.now < started).await.ok();
            }
            None => tokio::time::sleep(deadline.since(self.now()).min(LONGEST_SLEEP)).await,
        }
    }

    /// A UUIDv7 that sorts after every earlier one from this clock.
    pub fn uuid(&self) -> Uuid {
        let now = self.now().since(Time::default());
        Uuid::new_v7(uuid::Timestamp::from_unix(&*self.ids.lock(), now.as_secs(), now.subsec_nanos()))
    }
}
