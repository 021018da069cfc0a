//! Slowing down for a receiver that answers 429, 502, 503 or 504, and speeding up again.
//!
//! Each refusal uses up an attempt of some delivery, so the aim is to find a receiver's limit with few of them. The
//! rate starts from what the receiver has just accepted. A refusal cuts it a little, and a run of them halves it. It
//! comes back quickly to just under where it was refused, then creeps upwards, and grows faster the longer that goes
//! well. Retries never do that probing, since a second refusal costs them a longer delay.

use std::{collections::VecDeque, time::Duration};

use super::pace::Meter;
use crate::domain::{ids::EventKey, report::Report, time::Time};

/// Rates are attempts a second. Slowing begins at no less than `FIRST_RATE`, and ends above `FULL_RATE`.
const SLOWEST_RATE: f64 = 0.2;
const FIRST_RATE: f64 = 5.0;
const FULL_RATE: f64 = 10_000.0;
const CUT: f64 = 0.85;
/// The growth for each success: on the way back to a rate that was safe, and above it.
const QUICK_GROWTH: f64 = 0.25;
const CAREFUL_GROWTH: f64 = 0.002;
/// Refusals for this long were an outage, which says nothing of what the receiver can take when it is up.
const OUTAGE: Duration = Duration::from_secs(5);
/// A rate that has kept nothing waiting for this long is forgotten, since nothing would ever show it to be too low.
const UNNEEDED: Duration = Duration::from_secs(30);
/// How many of the events that were refused last are remembered.
const SUSPECTS: usize = 4;

pub struct Pushback {
    slowdown: Option<Slowdown>,
    accepted: Meter,
    /// A bit for each of the last 32 answers, set for a refusal. The lowest is the newest.
    history: u32,
    /// The events that were refused last, the newest first.
    suspects: VecDeque<EventKey>,
}

struct Slowdown {
    rate: f64,
    /// The rate at which the last run of refusals began.
    refused_at_rate: f64,
    /// A little under that, or infinite while no limit has been seen.
    safe_rate: f64,
    growth: f64,
    /// Answers to attempts that began no later than this say nothing of the present rate.
    cut_at: Time,
    /// When something last waited, or was refused.
    needed_at: Time,
    /// Cuts since an attempt was last let in.
    run: u32,
    /// When the first cut since the last 2xx was. A 500 among refusals does not end an outage.
    down_since: Option<Time>,
    /// Since the last cut.
    successes: u32,
    accepted_retries: u32,
    /// How many of those successes it takes before a refusal is excused again.
    next_excuse: u32,
}

impl Default for Pushback {
    fn default() -> Self {
        Self { slowdown: None, accepted: Meter::new(Duration::from_secs(1)), history: 0, suspects: VecDeque::new() }
    }
}

impl Pushback {
    /// `None` is no limit.
    pub fn rate(&self, is_retry: bool) -> Option<f64> {
        self.slowdown.as_ref().map(|slowdown| match is_retry && slowdown.protects_retries() {
            // The longer gap lets the receiver's allowance fill again after a stretch of probing.
            true if slowdown.rate > slowdown.safe_rate * 1.02 => slowdown.rate / 4.0,
            true => slowdown.rate / 2.0,
            false => slowdown.rate,
        })
    }

    /// `is_needed` if deliveries have been waiting until `now`.
    pub fn age(&mut self, now: Time, is_needed: bool) {
        match &mut self.slowdown {
            Some(slowdown) if is_needed => slowdown.needed_at = now,
            Some(slowdown) if slowdown.run < 2 && now.since(slowdown.needed_at) >= UNNEEDED => {
                (self.slowdown, self.history) = (None, 0);
            }
            _ => {}
        }
    }

    pub fn retry_started(&mut self) {
        if let Some(slowdown) = self.slowdown.as_mut().filter(|slowdown| slowdown.protects_retries()) {
            slowdown.rate = slowdown.rate.min(slowdown.safe_rate);
        }
    }

    /// For when a person wants something sent now. It does not forget a limit, or a script that redrives deliveries
    /// one by one would have them all refused again.
    pub fn relent(&mut self) {
        if let Some(slowdown) = &mut self.slowdown {
            slowdown.rate = slowdown.rate.max(FIRST_RATE);
        }
    }

    pub fn note(&mut self, report: &Report) {
        let refusal = report.outcome.status_code.filter(|status| matches!(status, 429 | 502..=504));
        // An event that is refused again, though others are let in, is a bad event and says nothing of the rate.
        if refusal.is_some() && self.history & 1 == 0 && self.suspects.contains(&report.event_key) {
            return;
        }
        self.history = self.history << 1 | u32::from(refusal.is_some());
        match refusal {
            Some(status) => self.refused(report, status),
            // The receiver let it in, whatever it then made of it.
            None if report.outcome.status_code.is_some() => self.admitted(report),
            None => {}
        }
    }

    fn admitted(&mut self, report: &Report) {
        self.accepted.add(report.ended_at);
        if let Some(slowdown) = self.slowdown.as_mut().filter(|slowdown| slowdown.is_judged_by(report)) {
            slowdown.raise(report);
        }
        self.slowdown.take_if(|slowdown| slowdown.rate > FULL_RATE);
    }

    fn refused(&mut self, report: &Report, status: u16) {
        let is_another_event = self.suspects.front().is_some_and(|last| *last != report.event_key);
        self.suspects.truncate(SUSPECTS - 1);
        self.suspects.push_front(report.event_key);
        // A gateway does not answer 502 or 504 to enforce a limit. Unless most attempts get one, slowing would not help.
        let accepted = self.accepted.count(report.ended_at);
        let is_mostly_refused = accepted == 0.0 || (self.history as u16).count_ones() > 8;
        if matches!(status, 502 | 504) && !is_mostly_refused {
            return;
        }
        let accepted_rate = accepted.max(FIRST_RATE);
        match &mut self.slowdown {
            Some(slowdown) if !slowdown.is_judged_by(report) => {}
            Some(slowdown) if slowdown.may_excuse() => slowdown.next_excuse = slowdown.successes + u32::BITS,
            Some(slowdown) => slowdown.cut(report.ended_at, accepted_rate, status),
            // One event that is refused, however often, may only be a bad event.
            None if is_another_event && self.history.count_ones() > 1 => {
                self.slowdown = Some(Slowdown::new(report.ended_at, accepted_rate));
            }
            None => {}
        }
    }
}

impl Slowdown {
    fn new(now: Time, accepted_rate: f64) -> Self {
        Self {
            rate: accepted_rate,
            refused_at_rate: accepted_rate,
            safe_rate: if accepted_rate > FIRST_RATE { accepted_rate * CUT } else { f64::INFINITY },
            growth: CAREFUL_GROWTH,
            cut_at: now,
            needed_at: now,
            run: 1,
            down_since: Some(now),
            successes: 0,
            accepted_retries: 0,
            next_excuse: 0,
        }
    }

    /// If the clock has stepped back past the last cut, every answer counts.
    fn is_judged_by(&self, report: &Report) -> bool {
        report.started_at > self.cut_at || report.ended_at < self.cut_at
    }

    /// Until the limit is seen to have risen, or there are so many retries that nothing else is left to probe with.
    fn protects_retries(&self) -> bool {
        self.accepted_retries < 64 && self.rate < self.refused_at_rate * 1.5
    }

    /// While it climbs with no limit in sight, a lone refusal may only be a bad event. A limit gives a second at once.
    fn may_excuse(&self) -> bool {
        self.safe_rate.is_infinite() && self.run == 0 && self.successes >= self.next_excuse
    }

    fn raise(&mut self, report: &Report) {
        let down_since = self.down_since.take_if(|_| report.outcome.cause.is_none());
        if down_since.is_some_and(|since| self.cut_at.since(since) >= OUTAGE) {
            (self.rate, self.safe_rate, self.refused_at_rate) = (self.rate.max(2.0), f64::INFINITY, 0.0);
        }
        (self.run, self.successes) = (0, self.successes + 1);
        self.accepted_retries += u32::from(report.progress.is_retry());
        if self.successes.is_multiple_of(32) && self.rate > self.refused_at_rate * 1.15 {
            self.growth = (self.growth * 2.0).min(QUICK_GROWTH);
        }
        self.rate = match self.rate < self.safe_rate {
            true => (self.rate * (1.0 + QUICK_GROWTH)).min(self.safe_rate),
            false => self.rate * (1.0 + self.growth),
        };
    }

    fn cut(&mut self, now: Time, accepted_rate: f64, status: u16) {
        // Only a 429, or a receiver that takes nothing at all, is reason to go slower than it began.
        let floor = if status == 429 || self.run >= 4 { SLOWEST_RATE } else { self.rate.min(FIRST_RATE) };
        match self.run {
            0 => self.begin_run(accepted_rate, status),
            1 if self.safe_rate.is_finite() => {
                (self.rate, self.safe_rate) = (self.rate * CUT, (self.safe_rate * 0.95).min(accepted_rate * 0.9));
            }
            1 => self.rate *= CUT,
            _ => self.rate /= 2.0,
        }
        (self.rate, self.safe_rate) = (self.rate.max(floor), self.safe_rate.max(floor));
        (self.run, self.successes, self.accepted_retries, self.next_excuse) = (self.run + 1, 0, 0, 0);
        (self.cut_at, self.needed_at, self.down_since) = (now, now, self.down_since.or(Some(now)));
    }

    fn begin_run(&mut self, accepted_rate: f64, status: u16) {
        // A refusal well under the rate of the last one suggests that they come by chance, whatever the rate. Growth
        // then has to outweigh them, or the lane would sink to its slowest for nothing.
        let is_by_chance = self.rate < self.refused_at_rate * 0.93;
        self.growth = match (is_by_chance, status) {
            (true, 429) => (self.growth * 4.0).min(0.03),
            (true, _) => (self.growth * 4.0).min(0.1),
            (false, 429) => (self.growth / 2.0).clamp(CAREFUL_GROWTH, 2.0 * CAREFUL_GROWTH),
            (false, _) => (self.growth / 2.0).clamp(CAREFUL_GROWTH, 0.05),
        };
        self.refused_at_rate = if self.safe_rate.is_finite() { self.rate } else { self.rate.min(accepted_rate) };
        self.rate = self.refused_at_rate * CUT;
        self.safe_rate = self.rate;
    }
}
