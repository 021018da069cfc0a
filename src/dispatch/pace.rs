//! How many attempts a lane may have in flight, and how soon it may start the next.

use crate::{
    domain::{attempt::Cause, time::Time},
    store::queue::Room,
};

/// Grows with each answer and halves with each timeout, so a receiver that hangs holds few connections.
#[derive(Debug)]
pub struct Window(usize);

impl Default for Window {
    fn default() -> Self {
        Self(4)
    }
}

impl Window {
    pub fn size(&self, max_concurrency: usize) -> usize {
        self.0.min(max_concurrency)
    }

    pub fn note(&mut self, cause: Option<Cause>, max_concurrency: usize) {
        self.0 = match cause {
            Some(Cause::Timeout) => (self.size(max_concurrency) / 2).max(1),
            None | Some(Cause::HttpStatus | Cause::Redirect) => (self.0 + 1).min(256),
            Some(_) => self.0,
        };
    }

    /// How far to read ahead: a lane earns memory as it earns connections.
    pub fn read_ahead(&self) -> Room {
        Room { rows: (self.0 * self.0).clamp(4, 1024), bytes: (self.0 * self.0 * 2048).min(2 << 20) }
    }
}

/// Timers wake a little late. A lane that is no later than this keeps to its timetable, and so to its rate.
const TIMER_SLACK_MILLIS: f64 = 5.0;

/// Spreads attempts evenly. It follows the injected clock and survives a restart, by the last attempt's time.
#[derive(Debug, Default)]
pub struct RateLimit {
    /// In milliseconds, with the fraction that a rate above 1,000 a second needs.
    last_start: Option<f64>,
}

impl RateLimit {
    pub fn remember(&mut self, last_attempt_at: Option<Time>) {
        self.last_start = self.last_start.or(last_attempt_at.map(|at| at.millis() as f64));
    }

    /// When the next attempt may start, if that is not now.
    pub fn blocked_until(&mut self, per_second: Option<f64>, now: Time) -> Option<Time> {
        // If the clock has stepped back, count from now rather than wait for it to catch up.
        self.last_start = self.last_start.map(|last| last.min(now.millis() as f64));
        let next = self.next_start(per_second)?.ceil();
        (next > now.millis() as f64).then(|| Time::from_millis(next as i64))
    }

    pub fn started(&mut self, per_second: Option<f64>, now: Time) {
        let now = now.millis() as f64;
        let on_time = self.next_start(per_second).filter(|next| now - next <= TIMER_SLACK_MILLIS);
        self.last_start = Some(on_time.unwrap_or(now));
    }

    fn next_start(&self, per_second: Option<f64>) -> Option<f64> {
        Some(self.last_start? + 1000.0 / per_second?)
    }
}
