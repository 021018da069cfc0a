//! The one source of wall time, and of the ids that are made from it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::watch;
use uuid::{ContextV7, Uuid};

use crate::domain::time::Time;

/// Sleeps are monotonic and wall clocks jump, so a sleeper looks at the wall clock again this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Clock {
    /// `None` follows the system.
    manual: Option<watch::Sender<Time>>,
    ids: Arc<Mutex<ContextV7>>,
}

impl Clock {
    pub fn system() -> Self {
        Self { manual: None, ids: Arc::new(Mutex::new(ContextV7::new())) }
    }

    /// A clock that stands still until it is moved: for tests, and for the demo's history.
    pub fn manual(start: Time) -> Self {
        Self { manual: Some(watch::Sender::new(start)), ..Self::system() }
    }

    pub fn now(&self) -> Time {
        match &self.manual {
            Some(time) => *time.borrow(),
            None => Time::from_millis(jiff::Timestamp::now().as_millisecond()),
        }
    }

    /// # Panics
    /// On the system clock.
    pub fn set(&self, time: Time) {
        self.manual.as_ref().expect("only a manual clock can be moved").send_replace(time);
    }

    pub fn advance(&self, duration: Duration) {
        self.set(self.now() + duration);
    }

    /// May return early, so check the time afterwards.
    pub async fn sleep_until(&self, deadline: Time) {
        match &self.manual {
            Some(time) => {
                let mut time = time.subscribe();
                let started = *time.borrow();
                // Only a dropped sender fails the wait, and `self` holds one.
                time.wait_for(|now| *now >= deadline || *now < started).await.ok();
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
