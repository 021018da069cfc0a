//! What the manual says must happen, kept in plain lists with no index, counter or batch.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use hookwell::domain::{
    attempt::Outcome,
    delivery::Status,
    endpoint::{PausedReason, Secret},
    ids::{EndpointId, EventId, RecoveryId},
    time::Time,
};

/// An event, and its endpoint's place in [`Model::endpoints`].
pub type Pair = (EventId, usize);

/// How much sooner than its rate an attempt may follow one whose timer woke late.
const TIMER_SLACK_MILLIS: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct Settings {
    pub filter: &'static str,
    pub profile: &'static str,
    pub delays: Vec<u32>,
    pub ordered: bool,
    pub rate: Option<f64>,
    /// Whether it has a template that divides by the event's number, and so fails on 0.
    pub divides: bool,
}

pub struct Endpoint {
    pub id: EndpointId,
    pub tenant: &'static str,
    pub settings: Settings,
    pub secret: Secret,
    pub paused: Option<PausedReason>,
    pub deleted: bool,
    pub expired_unsent: u64,
    last_success: Option<Time>,
    last_start: Option<Time>,
    /// All that a restart can know of `last_start`.
    last_recorded_start: Option<Time>,
}

#[derive(Debug)]
pub struct Event {
    pub tenant: &'static str,
    pub event_type: &'static str,
    pub tag: Option<&'static str>,
    pub ordering_key: Option<&'static str>,
    pub number: u32,
    pub livemode: bool,
    pub accepted_at: Time,
}

#[derive(Debug)]
pub struct Delivery {
    pub status: Status,
    pub attempts: u32,
    pub retry_at: Option<Time>,
    /// The starts of the attempts that today's schedule has been charged with.
    used: Vec<Time>,
    /// Whether the clock has reached `retry_at`, even if it has stepped back since.
    has_been_due: bool,
    in_order: bool,
    has_body: bool,
    body_sent: Option<String>,
}

impl Delivery {
    pub fn waits(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Retrying)
    }
}

struct Flight {
    started_at: Time,
    settings: Settings,
    redriven: bool,
}

pub struct Recovery {
    pub endpoint: usize,
    pub include_missed: bool,
    /// Those that it has yet to look at.
    pub events: Vec<EventId>,
}

#[derive(Default)]
pub struct Model {
    pub now: Time,
    pub endpoints: Vec<Endpoint>,
    /// Ids sort in accepted order, whatever the clock does.
    pub events: BTreeMap<EventId, Event>,
    pub deliveries: BTreeMap<Pair, Delivery>,
    pub recoveries: Vec<(RecoveryId, Recovery)>,
    pub seen: BTreeSet<&'static str>,
    flights: BTreeMap<Pair, Flight>,
}

impl Model {
    pub fn new(now: Time) -> Self {
        Self { now, ..Self::default() }
    }

    pub fn add_endpoint(&mut self, id: EndpointId, tenant: &'static str, settings: Settings, secret: Secret) -> usize {
        self.endpoints.push(Endpoint {
            id,
            tenant,
            settings,
            secret,
            paused: None,
            deleted: false,
            expired_unsent: 0,
            last_success: None,
            last_start: None,
            last_recorded_start: None,
        });
        self.endpoints.len() - 1
    }

    pub fn living_endpoints(&self) -> impl Iterator<Item = usize> + use<> {
        Vec::from_iter((0..self.endpoints.len()).filter(|at| !self.endpoints[*at].deleted)).into_iter()
    }

    pub fn deliveries_to(&self, endpoint: usize) -> impl Iterator<Item = (Pair, &Delivery)> {
        self.deliveries.iter().filter(move |(pair, _)| pair.1 == endpoint).map(|(pair, delivery)| (*pair, delivery))
    }

    pub fn unfinished(&self) -> usize {
        self.deliveries.values().filter(|delivery| delivery.waits()).count()
    }

    pub fn events_where(&self, wanted: impl Fn(EventId, &Event) -> bool) -> Vec<EventId> {
        self.events.iter().filter(|(id, event)| wanted(**id, event)).map(|(id, _)| *id).collect()
    }

    fn subscribes(&self, (event, endpoint): Pair) -> bool {
        let (event, endpoint) = (&self.events[&event], &self.endpoints[endpoint]);
        let selects = match endpoint.settings.filter.strip_suffix('*') {
            Some(prefix) => event.event_type.starts_with(prefix),
            None => event.event_type == endpoint.settings.filter,
        };
        selects && event.livemode && event.tenant == endpoint.tenant && !endpoint.deleted
    }

    fn can_make_body(&self, (event, endpoint): Pair) -> bool {
        !self.endpoints[endpoint].settings.divides || self.events[&event].number != 0
    }

    /// Returns how many deliveries it has.
    pub fn accept(&mut self, id: EventId, event: Event) -> usize {
        assert!(self.events.keys().next_back() < Some(&id), "ids sort in accepted order");
        self.events.insert(id, event);
        let subscribers = Vec::from_iter((0..self.endpoints.len()).filter(|at| self.subscribes((id, *at))));
        for &at in &subscribers {
            self.add_delivery((id, at), self.endpoints[at].settings.ordered);
        }
        subscribers.len()
    }

    pub fn add_delivery(&mut self, pair: Pair, ordered: bool) {
        let has_body = self.can_make_body(pair);
        self.seen.extend((!has_body).then_some("body not made"));
        let delivery = Delivery {
            status: if has_body { Status::Pending } else { Status::DeadLettered },
            attempts: 0,
            retry_at: None,
            used: Vec::new(),
            has_been_due: false,
            in_order: ordered && has_body,
            has_body,
            body_sent: None,
        };
        self.deliveries.insert(pair, delivery);
    }

    pub fn is_held_by_order(&self, pair: Pair) -> bool {
        let key = |event| self.events[&event].ordering_key;
        let is_ahead = |(other, delivery): (&Pair, &Delivery)| {
            delivery.in_order && other.1 == pair.1 && key(other.0) == key(pair.0)
        };
        self.deliveries[&pair].in_order && self.deliveries.range(..pair).any(is_ahead)
    }

    /// Lets go of what waits for an order that has been turned off.
    pub fn sweep(&mut self) {
        let is_freed = |pair: &Pair| !self.endpoints[pair.1].settings.ordered && self.is_held_by_order(*pair);
        for pair in Vec::from_iter(self.deliveries.keys().copied().filter(is_freed)) {
            self.deliveries.get_mut(&pair).unwrap().in_order = false;
        }
    }

    pub fn delete_endpoint(&mut self, endpoint: usize) {
        self.endpoints[endpoint].deleted = true;
        for (_, delivery) in self.deliveries.iter_mut().filter(|(pair, found)| pair.1 == endpoint && found.waits()) {
            (delivery.status, delivery.retry_at, delivery.in_order) = (Status::Cancelled, None, false);
        }
    }

    pub fn remove(&mut self, events: &[EventId], expired: bool) {
        self.events.retain(|id, _| !events.contains(id));
        for ((_, endpoint), delivery) in self.deliveries.extract_if(.., |pair, _| !self.events.contains_key(&pair.0)) {
            if expired && delivery.waits() {
                self.endpoints[endpoint].expired_unsent += 1;
                self.seen.insert("expired unsent");
            }
        }
    }

    pub fn redrive(&mut self, pair: Pair) {
        let can_make_body = self.can_make_body(pair);
        let delivery = self.deliveries.get_mut(&pair).unwrap();
        delivery.has_body |= can_make_body;
        if delivery.has_body {
            (delivery.status, delivery.retry_at, delivery.used) = (Status::Pending, None, Vec::new());
            self.flights.entry(pair).and_modify(|flight| flight.redriven = true);
        }
    }

    pub fn is_recoverable(&self, pair: Pair, include_missed: bool) -> bool {
        match self.deliveries.get(&pair) {
            Some(delivery) => delivery.status == Status::DeadLettered && !self.endpoints[pair.1].deleted,
            None => include_missed && self.events.contains_key(&pair.0) && self.subscribes(pair),
        }
    }

    pub fn recover(&mut self, pair: Pair, include_missed: bool) {
        if self.is_recoverable(pair, include_missed) {
            self.seen.insert("recovered");
            if self.deliveries.contains_key(&pair) { self.redrive(pair) } else { self.add_delivery(pair, false) }
        }
    }

    pub fn set_clock(&mut self, now: Time) {
        self.now = now;
        for delivery in self.deliveries.values_mut() {
            delivery.has_been_due |= delivery.retry_at.is_some_and(|due| due <= now);
        }
        // After a step back, the rate counts from the new time.
        for endpoint in &mut self.endpoints {
            endpoint.last_start = endpoint.last_start.min(Some(now));
            endpoint.last_recorded_start = endpoint.last_recorded_start.min(Some(now));
        }
    }

    pub fn restart(&mut self) {
        self.seen.extend((!self.flights.is_empty()).then_some("attempt lost in a restart"));
        self.flights.clear();
        self.endpoints.iter_mut().for_each(|endpoint| endpoint.last_start = endpoint.last_recorded_start);
    }

    /// A delivery that nothing but a rate limit should keep from being sent now.
    pub fn overdue(&self, at: usize) -> Option<Pair> {
        let is_overdue = |(pair, delivery): &(Pair, &Delivery)| {
            let is_due = delivery.waits() && delivery.retry_at.is_none_or(|due| due <= self.now);
            is_due && !self.flights.contains_key(pair) && !self.is_held_by_order(*pair)
        };
        let overdue = self.deliveries_to(at).find(is_overdue);
        overdue.map(|(pair, _)| pair).filter(|_| self.endpoints[at].paused.is_none())
    }

    /// Checks that an attempt may start now, with these bytes and this secret.
    pub fn start(&mut self, pair: Pair, body: &str, secret: &Secret) {
        let endpoint = &self.endpoints[pair.1];
        assert!(!endpoint.deleted && endpoint.paused.is_none(), "{pair:?} started for a paused or deleted endpoint");
        assert!(*secret == endpoint.secret, "{pair:?} was signed with a secret that has been rotated");
        assert!(self.deliveries.contains_key(&pair), "{pair:?} started, though it is removed or never was");
        assert!(!self.is_held_by_order(pair), "{pair:?} started out of order");
        if let (Some(rate), Some(last)) = (endpoint.settings.rate, endpoint.last_start) {
            let gap = self.now.since(last).as_millis() as f64;
            assert!(gap + TIMER_SLACK_MILLIS >= 1000.0 / rate, "{pair:?} started after {gap} ms, at {rate} a second");
        }
        let flight = Flight { started_at: self.now, settings: endpoint.settings.clone(), redriven: false };
        assert!(self.flights.insert(pair, flight).is_none(), "{pair:?} is in flight twice");
        self.endpoints[pair.1].last_start = Some(self.now);

        let delivery = self.deliveries.get_mut(&pair).unwrap();
        let is_due = delivery.waits() && (delivery.retry_at.is_none() || delivery.has_been_due);
        assert!(is_due, "{pair:?} started outside its schedule: {delivery:?}");
        assert_eq!(delivery.body_sent.get_or_insert_with(|| body.to_owned()), body, "every attempt has the same bytes");
    }

    pub fn end(&mut self, pair: Pair, outcome: &Outcome) {
        let Flight { started_at, settings, redriven } = self.flights.remove(&pair).unwrap();
        let endpoint = &mut self.endpoints[pair.1];
        let Some(delivery) = self.deliveries.get_mut(&pair) else {
            self.seen.insert("result after removal");
            return;
        };
        delivery.attempts += 1;
        endpoint.last_recorded_start = endpoint.last_start.min(Some(started_at));
        if outcome.cause.is_none() {
            endpoint.last_success = Some(self.now);
        }
        if redriven || endpoint.deleted {
            self.seen.insert(if redriven { "result after a redrive" } else { "result after deletion" });
            return;
        }

        let delay = settings.delays.get(delivery.used.len()).filter(|_| outcome.cause.is_some()).map(|scheduled| {
            let asked = outcome.retry_after.filter(|_| outcome.status_code == Some(429)).unwrap_or_default();
            let longest = *settings.delays.iter().max().unwrap();
            Duration::from_secs(asked.as_secs().min(longest.into()).max((*scheduled).into()))
        });
        delivery.used.push(started_at);
        (delivery.retry_at, delivery.has_been_due) = (delay.map(|delay| self.now + delay), false);
        delivery.status = match (outcome.cause, delay) {
            (None, _) => Status::Succeeded,
            (_, Some(_)) => Status::Retrying,
            (_, None) => Status::DeadLettered,
        };
        delivery.in_order &= delivery.waits();

        let is_exhausted = delivery.status == Status::DeadLettered;
        let pause = match settings.profile {
            _ if !self.events[&pair.0].livemode => None,
            "standard" if outcome.status_code == Some(410) => Some(PausedReason::Gone),
            "standard" if endpoint.last_success > Some(delivery.used[0]) => None,
            "standard" | "hookwell" if is_exhausted => Some(PausedReason::RetriesExhausted),
            _ => None,
        };
        endpoint.paused = endpoint.paused.or(pause);
        self.seen.extend(is_exhausted.then_some("dead letter").into_iter().chain(pause.map(|_| "paused by a result")));
    }
}
