//! One endpoint's lane, as a state machine: [`Lane::step`] takes an input and the time, and says what to do.
//!
//! It does no I/O and reads no clock. `driver` carries its actions out, and so does the simulation.

mod hold;
mod in_hand;
mod io;
mod pace;
mod pushback;
#[cfg(test)]
mod tests;

use std::time::Duration;

use hold::Hold;
use in_hand::InHand;
pub use io::{Action, Fetched, Input, LaneSettings, Loaded, Phase, ReadRequest};
use pace::{Meter, RateLimit, Window};
use pushback::Pushback;

use crate::domain::{
    attempt::Cause,
    ids::EventKey,
    report::{Era, Report, Settlement},
    time::Time,
};

/// A lane reads ahead only what it expects to send within this time, and at most this much.
const MOMENT: Duration = Duration::from_millis(250);
const ROWS_AHEAD: usize = 256;
const BYTES_AHEAD: usize = 2 << 20;
/// After this long without an answer a receiver may be hanging, and after this long without a start, what was read
/// ahead is put back.
const STALLED: Duration = Duration::from_secs(1);
/// An idle lane stays this long, with its window and its keys, in case more work comes.
const LINGER: Duration = Duration::from_secs(30);
/// Results that may wait for the writer before the lane stops sending. It bounds what a crash repeats.
const MAX_UNSETTLED: usize = 512;

pub struct Lane {
    /// `None` while they are being read, and while nothing may be sent.
    settings: Option<LaneSettings>,
    is_reading_settings: bool,
    /// `None` until the first settings have come, and again once the endpoint has been paused.
    era: Option<Era>,
    in_hand: InHand,
    window: Window,
    rate_limit: RateLimit,
    pushback: Pushback,
    hold: Hold,
    answers: Meter,
    /// How long the last attempt that ended took. `None` if there was none, or it timed out.
    answer_time: Option<Duration>,
    is_crowded: bool,
    has_sent: bool,
    in_flight: usize,
    unsettled: Vec<Report>,
    /// The deliveries whose results are with the writer. What ends meanwhile makes up the next batch.
    settling: Option<Vec<EventKey>>,
    /// Whether one of those may have been redriven already. Reads pass over it while it is in hand.
    is_behind_once_settled: bool,
    /// When a delivery was last started, or came to an empty lane.
    moved_at: Time,
    /// Since when it has had attempts in flight and no answer.
    silent_since: Time,
    timer: Option<Time>,
    storage_fails: bool,
    is_stopping: bool,
}

impl Lane {
    pub fn new(now: Time) -> Self {
        Self {
            settings: None,
            is_reading_settings: false,
            era: None,
            in_hand: InHand::default(),
            window: Window::default(),
            rate_limit: RateLimit::default(),
            pushback: Pushback::default(),
            hold: Hold::default(),
            answers: Meter::new(MOMENT),
            answer_time: None,
            is_crowded: false,
            has_sent: false,
            in_flight: 0,
            unsettled: Vec::new(),
            settling: None,
            is_behind_once_settled: false,
            moved_at: now,
            silent_since: now,
            timer: None,
            storage_fails: false,
            is_stopping: false,
        }
    }

    pub fn step(&mut self, input: Input, now: Time, actions: &mut Vec<Action>) {
        // The clock may have stepped back.
        self.moved_at = if self.in_hand.ready().0 == 0 && input.brings_work() { now } else { self.moved_at.min(now) };
        self.pushback.age(now, self.has_work());
        self.take(input, now, actions);
        if let Some(settings) = &self.settings {
            self.in_hand.look_at_clock(now, settings.longest_delay);
            self.hold.cap(now + settings.longest_hold);
        }
        self.settle(actions);
        self.start_attempts(now, actions);
        if now.since(self.moved_at) >= STALLED {
            self.in_hand.put_back_ready();
        }
        self.read(now, actions);
        self.sleep(now, actions);
    }

    /// Whether a new delivery can be taken in as it is. If not, it is only [`Input::Due`], and is read in its turn.
    pub fn takes_fresh(&mut self, key: EventKey, bytes: usize, now: Time) -> bool {
        let ((rows, rows_now), (ready, ready_bytes)) = (self.room(now), self.in_hand.ready());
        self.settings.as_ref().is_some_and(|settings| settings.is_open)
            && self.in_hand.is_next(key)
            && ready < rows
            && (ready < rows_now || ready_bytes + bytes <= BYTES_AHEAD)
    }

    /// Whether what it takes of a budget is likely to come back soon.
    pub fn is_prompt(&self, now: Time) -> bool {
        !self.is_silent(now) && self.answer_time < Some(STALLED)
    }

    /// Whether its receiver may be hanging. While the budget is crowded such a lane makes one attempt at a time, so
    /// that a tenant's sick endpoints leave room for the first attempt of one that has never been tried.
    pub fn is_silent(&self, now: Time) -> bool {
        let patience = |answer_time: Duration| STALLED + 2 * answer_time;
        self.answer_time.is_none_or(|time| self.in_flight > 0 && now.since(self.silent_since) >= patience(time))
    }

    pub fn phase(&self) -> Phase {
        match (self.in_hand.is_backlogged(), self.has_sent) {
            (true, _) => Phase::Backlogged,
            (false, true) => Phase::KeepingUp,
            (false, false) => Phase::Opening,
        }
    }

    fn take(&mut self, input: Input, now: Time, actions: &mut Vec<Action>) {
        self.is_behind_once_settled |= self.settling.is_some() && matches!(input, Input::Changed | Input::Due);
        match input {
            Input::Changed => {
                self.in_hand.start_over();
                (self.settings, self.is_reading_settings) = (None, !self.is_stopping);
                actions.extend(self.is_reading_settings.then_some(Action::ReadSettings));
            }
            Input::Due => self.in_hand.fall_behind(),
            Input::Fresh(loaded) => self.in_hand.take_in(loaded),
            Input::Settings(settings) => self.take_settings(settings),
            Input::Read(fetched) => self.in_hand.end_read(fetched, now),
            Input::Answered(report) => self.take_answer(report, now),
            Input::NotSent(key) => {
                self.in_flight -= 1;
                self.hold.ended(key);
                self.in_hand.let_go(key);
                self.in_hand.fall_behind();
            }
            Input::Settled(due_again) => {
                self.settling.take().into_iter().flatten().for_each(|key| self.in_hand.let_go(key));
                self.in_hand.expect_retry(due_again);
                if std::mem::take(&mut self.is_behind_once_settled) {
                    self.in_hand.fall_behind();
                }
            }
            Input::Timer => self.timer = None,
            Input::StorageFails(fails) => self.storage_fails = fails,
            Input::Crowded(is_crowded) => self.is_crowded = is_crowded,
            Input::Stop => self.is_stopping = true,
        }
    }

    fn take_settings(&mut self, settings: Option<LaneSettings>) {
        match (self.era, &settings) {
            (Some(old), Some(new)) if old == new.era => {}
            (Some(old), Some(new)) if old.url_changes == new.era.url_changes => {
                self.hold = Hold::default();
                self.pushback.relent();
            }
            (_, Some(new)) => {
                (self.hold, self.pushback) = (Hold::new(new.held_until), Pushback::default());
                self.answer_time = new.was_working.then_some(Duration::ZERO);
                self.rate_limit.remember(new.last_attempt_at);
            }
            (_, None) => {}
        }
        self.era = settings.as_ref().map(|settings| settings.era);
        (self.settings, self.is_reading_settings) = (settings, false);
    }

    fn take_answer(&mut self, report: Report, now: Time) {
        self.in_flight -= 1;
        let took = report.ended_at.since(report.started_at);
        // A lookup, a proxy or a token server that hangs holds a place just as a receiver does.
        let cause = match report.outcome.cause {
            Some(Cause::Dns | Cause::Proxy | Cause::TokenServer) if took >= STALLED => Some(Cause::Timeout),
            cause => cause,
        };
        let is_answer = cause != Some(Cause::Timeout);
        (self.answer_time, self.silent_since) = (is_answer.then_some(took), now);
        if is_answer {
            self.answers.add(now);
        }
        if let Some(settings) = &self.settings {
            self.window.note(cause, settings.max_concurrency);
        }
        if self.era == Some(report.config.era) {
            self.hold.answered(&report);
            self.pushback.note(&report);
        }
        self.unsettled.push(report);
    }

    fn settle(&mut self, actions: &mut Vec<Action>) {
        if self.settling.is_some() || self.unsettled.is_empty() {
            return;
        }
        let reports = std::mem::take(&mut self.unsettled);
        self.settling = Some(reports.iter().map(|report| report.event_key).collect());
        let (held_until, is_slowed) = (self.hold.until(), self.pushback.rate(false).is_some());
        actions.push(Action::Settle(Settlement { reports, era: self.era, held_until, is_slowed }));
    }

    /// The settings, if anything may be started. While results cannot be recorded, sending more would only mean
    /// sending it twice.
    fn sending(&self) -> Option<&LaneSettings> {
        let may_send = !self.storage_fails && !self.is_stopping && self.unsettled.len() < MAX_UNSETTLED;
        self.settings.as_ref().filter(|_| may_send)
    }

    fn free_slots(&self, now: Time) -> usize {
        let Some(settings) = self.sending() else { return 0 };
        let most = if self.is_crowded && self.is_silent(now) { 1 } else { settings.max_concurrency };
        self.window.size(most).saturating_sub(self.in_flight)
    }

    /// Whether something is due that it has not started.
    fn has_work(&self) -> bool {
        self.settings.is_some() && (self.in_hand.next_is_retry().is_some() || self.in_hand.needs_read())
    }

    /// The lower of the endpoint's own limit and pushback's.
    fn rate(&self, is_retry: bool) -> Option<f64> {
        let limit = self.settings.as_ref().and_then(|settings| settings.rate_limit_per_second);
        limit.into_iter().chain(self.pushback.rate(is_retry)).reduce(f64::min)
    }

    fn start_attempts(&mut self, now: Time, actions: &mut Vec<Action>) {
        while let Some(is_retry) = self.in_hand.next_is_retry()
            && self.free_slots(now).min(self.hold.allows(now)) > 0
            && self.rate_limit.blocked_until(self.rate(is_retry), now).is_none()
            && let Some(loaded) = self.in_hand.start_next()
        {
            self.rate_limit.started(self.rate(is_retry), now);
            self.hold.started(loaded.delivery.event_key);
            if is_retry {
                self.pushback.retry_started();
            }
            if self.in_flight == 0 {
                self.silent_since = now;
            }
            (self.has_sent, self.in_flight, self.moved_at) = (true, self.in_flight + 1, now);
            actions.push(Action::Send(loaded));
        }
    }

    /// How many deliveries it can start within a moment, and how many of those need no attempt to end first.
    fn room(&mut self, now: Time) -> (usize, usize) {
        if self.sending().is_none() {
            return (0, 0);
        }
        let allowed = self.rate_limit.starts_within(self.rate(false), now, MOMENT).min(self.hold.allows(now));
        let ahead = (self.answers.count(now) as usize).min(ROWS_AHEAD);
        let free_slots = self.free_slots(now);
        ((free_slots + ahead).min(allowed), free_slots)
    }

    /// In big gulps, since each read costs a thread switch.
    fn read(&mut self, now: Time, actions: &mut Vec<Action>) {
        if !self.in_hand.needs_read() {
            return;
        }
        let ((rows, rows_now), (ready, ready_bytes)) = (self.room(now), self.in_hand.ready());
        let is_half_empty = rows > 0 && ready * 2 <= rows && ready_bytes * 2 <= BYTES_AHEAD;
        if let Some(settings) = self.settings.as_ref().filter(|_| is_half_empty) {
            actions.push(Action::Read(ReadRequest {
                rows_now: rows_now.saturating_sub(ready),
                bytes_ahead: BYTES_AHEAD - ready_bytes,
                longest_delay: settings.longest_delay,
                is_prompt: self.is_prompt(now),
                is_silent: self.is_silent(now),
                wanted: self.in_hand.begin_read(rows - ready),
            }));
        }
    }

    /// A timer is moved only to an earlier time. One that fires for nothing costs less than setting one at each step.
    fn sleep(&mut self, now: Time, actions: &mut Vec<Action>) {
        let (next, has_work) = (self.in_hand.next_is_retry(), self.has_work());
        let retry_at = self.in_hand.next_retry_at().filter(|_| self.settings.is_some());
        let is_idle = self.in_hand.is_empty() && !self.is_reading_settings && !has_work && retry_at.is_none();
        if is_idle && now.since(self.moved_at) >= LINGER {
            actions.push(Action::Close);
            self.moved_at = now;
        }
        let mut times = [retry_at, None, None, is_idle.then(|| self.moved_at + LINGER)];
        if has_work {
            let paced = self.rate_limit.blocked_until(self.rate(next == Some(true)), now);
            times[1] = paced.max(self.hold.until().filter(|until| *until > now));
            times[2] = next.map(|_| self.moved_at + STALLED);
        }
        if let Some(time) = times.into_iter().flatten().min().filter(|time| self.timer.is_none_or(|set| *time < set)) {
            self.timer = Some(time);
            actions.push(Action::SleepUntil(time));
        }
    }
}
