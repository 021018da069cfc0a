//! A hold on the whole endpoint, which `Retry-After` asks for. When it is over, one attempt probes the receiver.

use crate::domain::{ids::EventKey, report::Report, time::Time};

#[derive(Default)]
pub struct Hold {
    /// It stays, though in the past, until an attempt that began after it has been answered.
    until: Option<Time>,
    probe: Option<EventKey>,
}

impl Hold {
    pub fn new(until: Option<Time>) -> Self {
        Self { until, probe: None }
    }

    pub fn until(&self) -> Option<Time> {
        self.until
    }

    /// A hold that ends after `latest` was set by a clock that was ahead.
    pub fn cap(&mut self, latest: Time) {
        self.until = self.until.min(Some(latest));
    }

    /// How many attempts may start.
    pub fn allows(&self, now: Time) -> usize {
        self.until.map_or(usize::MAX, |until| usize::from(until <= now && self.probe.is_none()))
    }

    pub fn started(&mut self, key: EventKey) {
        self.probe = self.until.and(Some(key));
    }

    /// Returns whether that was the probe.
    pub fn ended(&mut self, key: EventKey) -> bool {
        self.probe.take_if(|probe| *probe == key).is_some()
    }

    pub fn answered(&mut self, report: &Report) {
        let (was_probe, wait) = (self.ended(report.event_key), report.config.policy.hold(&report.outcome));
        if !wait.is_zero() {
            self.until = self.until.max(Some(report.ended_at + wait));
        } else if was_probe {
            self.until.take_if(|until| *until <= report.ended_at);
        }
    }
}
