//! How many attempts a lane may have in flight, and how soon it may start the next.

use std::time::Duration;

use crate::domain::{attempt::Cause, time::Time};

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
}

/// Counts what has happened within about the last span of time.
#[derive(Debug)]
pub struct Meter {
    span: Duration,
    started_at: Time,
    /// In the span that began then, and in the one before.
    counts: (u32, u32),
}

impl Meter {
    pub fn new(span: Duration) -> Self {
        Self { span, started_at: Time::default(), counts: (0, 0) }
    }

    pub fn add(&mut self, now: Time) {
        self.roll(now);
        self.counts.0 = self.counts.0.saturating_add(1);
    }

    /// The span before counts for as much of it as is still within reach.
    pub fn count(&mut self, now: Time) -> f64 {
        self.roll(now);
        f64::from(self.counts.0)
            + f64::from(self.counts.1) * (1.0 - now.since(self.started_at).div_duration_f64(self.span))
    }

    fn roll(&mut self, now: Time) {
        if now < self.started_at || now >= self.started_at + 2 * self.span {
            (self.started_at, self.counts) = (now, (0, 0));
        } else if now >= self.started_at + self.span {
            (self.started_at, self.counts) = (self.started_at + self.span, (0, self.counts.0));
        }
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

    /// How many attempts may start from `now` until `span` has passed.
    pub fn starts_within(&mut self, per_second: Option<f64>, now: Time, span: Duration) -> usize {
        let first = self.blocked_until(per_second, now).unwrap_or(now);
        match per_second {
            None => usize::MAX,
            Some(_) if first > now + span => 0,
            Some(rate) => (((now + span).since(first).as_secs_f64() * rate) as usize).saturating_add(1),
        }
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

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::select};
    use strum::VariantArray;

    use super::*;
    use crate::domain::{json::arbitrary::seeded, time::DAY};

    const START: Time = Time::from_millis(1_782_907_200_000);

    /// When a lane with a backlog starts its attempts, in milliseconds, if each sleep overruns as given.
    fn starts(rate: f64, overruns: &[u64]) -> Vec<f64> {
        let (mut limit, mut now) = (RateLimit::default(), START);
        let start_one = |overrun: &u64| {
            if let Some(until) = limit.blocked_until(Some(rate), now) {
                now = until + Duration::from_millis(*overrun);
                assert_eq!(limit.blocked_until(Some(rate), now), None, "one sleep is enough");
            }
            limit.started(Some(rate), now);
            now.since(START).as_millis() as f64
        };
        overruns.iter().map(start_one).collect()
    }

    fn rate() -> impl Strategy<Value = f64> {
        prop_oneof![0.001..1.0, 1.0..1000.0, 1000.0..20_000.0]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_run_of_attempts_is_faster_than_the_rate(rate in rate(), overruns in vec(0..12_u64, 2..40)) {
            let starts = starts(rate, &overruns);
            for (at, first) in starts.iter().enumerate() {
                for (gaps, last) in starts[at..].iter().enumerate() {
                    prop_assert!(last - first + TIMER_SLACK_MILLIS + 0.01 >= gaps as f64 * 1000.0 / rate);
                }
            }
        }

        #[test]
        fn slightly_late_timers_do_not_lower_the_rate(rate in rate(), overruns in vec(0..4_u64, 2..200)) {
            let on_timetable = (overruns.len() - 1) as f64 * 1000.0 / rate;
            prop_assert!(*starts(rate, &overruns).last().unwrap() <= on_timetable + TIMER_SLACK_MILLIS);
        }

        #[test]
        fn after_a_restart_or_a_step_back_the_wait_is_one_interval(seconds in 1..100_u32, days_back in 0..3_u32) {
            let (mut limit, now) = (RateLimit::default(), START - days_back * DAY);
            limit.remember(Some(START));
            let wait = limit.blocked_until(Some(1.0 / f64::from(seconds)), now).unwrap().since(now);
            prop_assert!(wait.abs_diff(Duration::from_secs(seconds.into())) <= Duration::from_millis(1));
            prop_assert_eq!(limit.blocked_until(None, now), None);
        }

        #[test]
        fn a_window_never_closes_and_timeouts_alone_shrink_it(
            causes in vec(option::weighted(0.3, select(Cause::VARIANTS)), 0..400),
            max_concurrency in 1..=256_usize,
        ) {
            let mut window = Window::default();
            for cause in causes {
                let before = window.size(max_concurrency);
                window.note(cause, max_concurrency);
                let after = window.size(max_concurrency);
                prop_assert!((1..=max_concurrency).contains(&after));
                prop_assert_eq!(after < before, cause == Some(Cause::Timeout) && before > 1);
                prop_assert!(cause.is_some() || after > before || after == max_concurrency);
            }
        }
    }
}
