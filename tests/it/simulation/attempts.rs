//! The model's rules for attempts: when one may start, when one must, and what its end does.

use std::time::Duration;

use hookwell::domain::{
    attempt::Outcome,
    delivery::Status,
    endpoint::{PausedReason, Secret},
    time::Time,
};

use super::model::{Delivery, Flight, Model, Pair};

/// How much sooner than its rate an attempt may follow one whose timer woke late.
const TIMER_SLACK_MILLIS: f64 = 5.0;
/// The longest gap between attempts that pushback makes, which is before a retry.
const SLOWEST_GAP: Duration = Duration::from_secs(20);

fn asked_wait(outcome: &Outcome) -> Duration {
    outcome.retry_after.filter(|_| matches!(outcome.status_code, Some(429 | 503))).unwrap_or_default()
}

impl Model {
    /// Checks a lane that has nothing left to do, and will wake at `timer`. A due delivery may wait only for a slot in
    /// the window, a rate or a hold, and then not for longer than those take.
    pub fn check_at_rest(&mut self, at: usize, timer: Option<Time>) {
        let endpoint = &self.endpoints[at];
        let is_gathering = self.recoveries.iter().any(|(_, recovery)| recovery.endpoint == at && recovery.rejoins);
        let is_due = |(pair, delivery): &(Pair, &Delivery)| {
            let is_due = delivery.waits() && delivery.retry_at.is_none_or(|due| due <= self.now);
            is_due && !self.flights.contains_key(pair) && !self.is_held_by_order(*pair)
        };
        let in_flight = self.flights.keys().filter(|pair| pair.1 == at).count();
        let window = if endpoint.has_timed_out || endpoint.has_pushed_back { 1 } else { 4 };
        let Some((due, _)) = self.deliveries_to(at).find(is_due) else { return };
        if endpoint.paused.is_some() || is_gathering || in_flight >= window {
            return;
        }
        let rate_gap = endpoint.settings.rate.map(|rate| Duration::from_secs_f64(1.001 / rate + 0.001));
        let pushback_gap = endpoint.has_pushed_back.then(|| SLOWEST_GAP.max(endpoint.settings.longest_hold()));
        let latest = rate_gap.max(pushback_gap).map(|gap| self.now + gap);
        assert!(timer.is_some() && timer <= latest, "{due:?} is due, and its lane is at rest until {timer:?}");
        self.seen.insert(match endpoint.held_until {
            Some(_) => "held by Retry-After",
            None if rate_gap.is_some() => "held by rate limit",
            None => "held by pushback",
        });
    }

    /// Checks that an attempt may start now, with these bytes and this secret.
    pub fn start(&mut self, pair: Pair, body: &[u8], secret: &Secret) {
        let endpoint = &self.endpoints[pair.1];
        assert!(!endpoint.deleted && endpoint.paused.is_none(), "{pair:?} started for a paused or deleted endpoint");
        assert!(*secret == endpoint.secret, "{pair:?} was signed with a secret that has been rotated");
        assert!(self.deliveries.contains_key(&pair), "{pair:?} started, though it is removed or never was");
        assert!(!self.is_held_by_order(pair), "{pair:?} started out of order");
        assert!(endpoint.held_until.is_none(), "{pair:?} started during a hold");
        if let (Some(rate), Some(last)) = (endpoint.settings.rate, endpoint.last_start) {
            let gap = self.now.since(last).as_millis() as f64;
            assert!(gap + TIMER_SLACK_MILLIS >= 1000.0 / rate, "{pair:?} started after {gap} ms, at {rate} a second");
        }
        let settings = endpoint.settings.clone();
        let flight = Flight { started_at: self.now, settings, redriven: false, has_old_url: false, may_hold: true };
        assert!(self.flights.insert(pair, flight).is_none(), "{pair:?} is in flight twice");
        self.endpoints[pair.1].last_start = Some(self.now);

        let delivery = self.deliveries.get_mut(&pair).unwrap();
        let is_due = delivery.waits() && (delivery.retry_at <= Some(self.now) || delivery.has_been_due);
        assert!(is_due && delivery.has_body, "{pair:?} started outside its schedule, or without a body: {delivery:?}");
        assert_eq!(delivery.body_sent.get_or_insert_with(|| body.to_owned()), body, "every attempt has the same bytes");
    }

    /// The lane has heard an answer, which is not yet on disk.
    pub fn answered(&mut self, pair: Pair, outcome: &Outcome) {
        let (flight, endpoint) = (&self.flights[&pair], &mut self.endpoints[pair.1]);
        endpoint.has_timed_out |= outcome.status_code.is_none();
        endpoint.has_pushed_back |= matches!(outcome.status_code, Some(429 | 502..=504));
        let wait = asked_wait(outcome).min(flight.settings.longest_hold()).min(endpoint.settings.longest_hold());
        if flight.may_hold && !wait.is_zero() {
            endpoint.held_until = endpoint.held_until.max(Some(self.now + wait));
        }
    }

    /// The answer has been committed.
    pub fn end(&mut self, pair: Pair, outcome: &Outcome, ended_at: Time) {
        let Flight { started_at, settings, redriven, has_old_url, .. } = self.flights.remove(&pair).unwrap();
        let endpoint = &mut self.endpoints[pair.1];
        let Some(delivery) = self.deliveries.get_mut(&pair) else {
            self.seen.insert("result after removal");
            return;
        };
        let was_scheduled_ahead = delivery.last_start > Some(ended_at);
        (delivery.attempts, delivery.last_start) = (delivery.attempts + 1, Some(started_at));
        let has_arrived_before = delivery.has_arrived;
        delivery.has_arrived |= outcome.cause.is_none();
        if !has_old_url {
            endpoint.last_recorded_start = endpoint.last_start.min(Some(started_at));
            endpoint.last_success = outcome.cause.map_or(Some(ended_at), |_| endpoint.last_success);
        }
        if redriven || endpoint.deleted {
            self.seen.insert(if redriven { "result after a redrive" } else { "result after deletion" });
            return;
        }
        let is_misdirected = has_old_url && outcome.cause.is_some() && self.events[&pair.0].livemode;
        let capped =
            |time: Time| if was_scheduled_ahead { time.min(ended_at + settings.longest_delay()) } else { time };
        let retry_at = match delivery.scheduled_at.take().filter(|scheduled| started_at < *scheduled).map(capped) {
            scheduled_at if is_misdirected => {
                delivery.scheduled_at = scheduled_at;
                Some(ended_at)
            }
            Some(scheduled) => {
                self.seen.insert("extra attempt");
                Some(scheduled)
            }
            None => {
                let scheduled =
                    settings.delays.get(delivery.used.len()).map(|delay| Duration::from_secs((*delay).into()));
                delivery.used.push(started_at);
                scheduled.map(|scheduled| ended_at + asked_wait(outcome).min(settings.longest_delay()).max(scheduled))
            }
        };
        delivery.retry_at = outcome.cause.and(retry_at);
        delivery.has_been_due = delivery.retry_at <= Some(self.now);
        delivery.status = match (outcome.cause, retry_at) {
            (None, _) => Status::Succeeded,
            (_, Some(_)) => Status::Retrying,
            (_, None) => Status::DeadLettered,
        };
        let is_exhausted = delivery.status == Status::DeadLettered;
        let pause = match settings.profile {
            _ if !self.events[&pair.0].livemode || has_old_url || has_arrived_before => None,
            "standard" if outcome.status_code == Some(410) => Some(PausedReason::Gone),
            "standard" if endpoint.last_success > delivery.used.first().copied() => None,
            "standard" | "hookwell" if is_exhausted => Some(PausedReason::RetriesExhausted),
            _ => None,
        };
        endpoint.paused = endpoint.paused.or(pause);
        self.seen.extend(is_exhausted.then_some("dead letter").into_iter().chain(pause.map(|_| "paused by a result")));
        self.seen.extend(has_old_url.then_some("result from an old URL"));
        self.leave_line(pair);
    }

    /// Pending deliveries whose bodies cannot be made, oldest first.
    pub fn without_bodies(&self, at: usize) -> Vec<Pair> {
        let lacks_body = |(_, delivery): &(Pair, &Delivery)| delivery.waits() && !delivery.has_body;
        self.deliveries_to(at).filter(lacks_body).map(|(pair, _)| pair).collect()
    }

    pub fn fail_body(&mut self, pair: Pair) {
        assert!(!self.is_held_by_order(pair), "{pair:?} was dead-lettered out of order");
        self.deliveries.get_mut(&pair).unwrap().status = Status::DeadLettered;
        let endpoint = &mut self.endpoints[pair.1];
        endpoint.last_recorded_start = endpoint.last_start.min(Some(self.now));
        self.seen.insert("body not made");
        self.leave_line(pair);
    }

    /// A lane does this as it reads.
    pub fn cap_retries(&mut self, at: usize) {
        let latest = Some(self.now + self.endpoints[at].settings.longest_delay());
        let is_wrong = |delivery: &Delivery| delivery.retry_at > latest && delivery.last_start > Some(self.now);
        let furthest = self.deliveries_to(at).max_by_key(|(_, delivery)| delivery.retry_at);
        if !furthest.is_some_and(|(_, delivery)| is_wrong(delivery)) {
            return;
        }
        for (_, delivery) in self.deliveries.iter_mut().filter(|(pair, found)| pair.1 == at && is_wrong(found)) {
            (delivery.retry_at, delivery.has_been_due) = (latest, delivery.has_been_due || latest <= Some(self.now));
            self.seen.insert("retry capped");
        }
    }
}
