//! What the manual says must happen, kept in plain lists with no index, counter or batch.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use hookwell::domain::{
    delivery::Status,
    endpoint::{PausedReason, Secret},
    ids::{EndpointId, EventId, RecoveryId},
    time::Time,
};

/// An event, and its endpoint's place in [`Model::endpoints`].
pub type Pair = (EventId, usize);

#[derive(Clone, Debug)]
pub struct Settings {
    pub path: &'static str,
    pub filter: &'static str,
    pub profile: &'static str,
    pub delays: Vec<u32>,
    pub ordered: bool,
    pub rate: Option<f64>,
    /// Whether it has a template that divides by the event's number, and so fails on 0.
    pub divides: bool,
}

impl Settings {
    pub fn longest_delay(&self) -> Duration {
        Duration::from_secs(self.delays.iter().max().copied().unwrap_or(0).into())
    }

    pub fn longest_hold(&self) -> Duration {
        self.longest_delay().min(Duration::from_mins(10))
    }
}

pub struct Endpoint {
    pub id: EndpointId,
    pub tenant: &'static str,
    pub settings: Settings,
    pub secret: Secret,
    pub paused: Option<PausedReason>,
    pub deleted: bool,
    pub expired_unsent: u64,
    /// While `Retry-After` holds it.
    pub held_until: Option<Time>,
    /// Either lets its lane have as few as one attempt in flight.
    pub has_timed_out: bool,
    pub has_pushed_back: bool,
    pub last_success: Option<Time>,
    pub last_start: Option<Time>,
    /// All that a restart can know of `last_start`.
    pub last_recorded_start: Option<Time>,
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
    pub last_start: Option<Time>,
    pub retry_at: Option<Time>,
    /// The starts of the attempts that today's schedule has been charged with.
    pub used: Vec<Time>,
    /// Whether the clock has reached `retry_at`, even if it has stepped back since.
    pub has_been_due: bool,
    /// When its schedule wants a retry that has been brought forward, or has had a dead letter put before it.
    pub scheduled_at: Option<Time>,
    pub has_arrived: bool,
    in_order: bool,
    /// Whether it has been dead-lettered out of its order, and not arrived since.
    has_left_order: bool,
    pub has_body: bool,
    pub body_sent: Option<Vec<u8>>,
}

impl Delivery {
    pub fn waits(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Retrying)
    }
}

/// An attempt, from its start until its result is committed.
pub struct Flight {
    pub started_at: Time,
    pub settings: Settings,
    pub redriven: bool,
    pub has_old_url: bool,
    /// False once a person has ended a hold.
    pub may_hold: bool,
}

pub struct Recovery {
    pub endpoint: usize,
    pub redrives: bool,
    pub include_missed: bool,
    pub rejoins: bool,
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
    pub flights: BTreeMap<Pair, Flight>,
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
            held_until: None,
            has_timed_out: false,
            has_pushed_back: false,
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

    pub fn can_make_body(&self, (event, endpoint): Pair) -> bool {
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
        let delivery = Delivery {
            status: Status::Pending,
            attempts: 0,
            last_start: None,
            retry_at: None,
            used: Vec::new(),
            has_been_due: false,
            scheduled_at: None,
            has_arrived: false,
            in_order: ordered,
            has_left_order: false,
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

    /// After an attempt, or a body that failed. A dead letter that has come back holds its order up only once.
    pub fn leave_line(&mut self, pair: Pair) {
        let delivery = self.deliveries.get_mut(&pair).unwrap();
        if !delivery.waits() || delivery.has_left_order {
            delivery.has_left_order =
                (delivery.has_left_order || delivery.in_order) && delivery.status != Status::Succeeded;
            delivery.in_order = false;
        }
        self.settle_lines();
    }

    /// A retry that something has come before is pending until its turn, and is then brought forward.
    fn settle_lines(&mut self) {
        let is_retry = |delivery: &Delivery| delivery.retry_at.or(delivery.scheduled_at).is_some();
        for pair in Vec::from_iter(self.deliveries.iter().filter(|(_, found)| is_retry(found)).map(|(pair, _)| *pair)) {
            let is_held = self.is_held_by_order(pair);
            let delivery = self.deliveries.get_mut(&pair).unwrap();
            if is_held {
                (delivery.status, delivery.scheduled_at) =
                    (Status::Pending, delivery.scheduled_at.or(delivery.retry_at));
                delivery.retry_at = None;
            } else if delivery.status == Status::Pending {
                (delivery.status, delivery.has_been_due) = (Status::Retrying, true);
                delivery.retry_at = delivery.scheduled_at.min(Some(self.now));
            }
        }
    }

    /// Lets go of what waits for an order that has been turned off.
    pub fn sweep(&mut self) {
        let is_freed = |pair: &Pair| !self.endpoints[pair.1].settings.ordered && self.is_held_by_order(*pair);
        for pair in Vec::from_iter(self.deliveries.keys().copied().filter(is_freed)) {
            self.deliveries.get_mut(&pair).unwrap().in_order = false;
        }
        self.settle_lines();
    }

    pub fn delete_endpoint(&mut self, endpoint: usize) {
        self.endpoints[endpoint].deleted = true;
        for (_, delivery) in self.deliveries.iter_mut().filter(|(pair, found)| pair.1 == endpoint && found.waits()) {
            (delivery.status, delivery.retry_at, delivery.in_order) = (Status::Cancelled, None, false);
            delivery.scheduled_at = None;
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
        self.settle_lines();
    }

    pub fn can_rejoin(&self, at: usize) -> bool {
        self.endpoints[at].settings.ordered && self.endpoints[at].paused.is_some()
    }

    pub fn redrive(&mut self, pair: Pair, rejoins: bool) {
        let (can_make_body, is_ordered) = (self.can_make_body(pair), self.endpoints[pair.1].settings.ordered);
        let delivery = self.deliveries.get_mut(&pair).unwrap();
        delivery.has_body |= can_make_body;
        if rejoins && is_ordered && delivery.status == Status::DeadLettered && delivery.has_left_order {
            delivery.in_order = true;
            self.seen.insert("dead letter rejoins its order");
        }
        (delivery.status, delivery.retry_at, delivery.scheduled_at) = (Status::Pending, None, None);
        delivery.used.clear();
        self.flights.entry(pair).and_modify(|flight| flight.redriven = true);
        self.settle_lines();
    }

    pub fn is_recoverable(&self, pair: Pair, recovery: &Recovery) -> bool {
        match self.deliveries.get(&pair) {
            _ if self.endpoints[pair.1].deleted => false,
            Some(Delivery { status: Status::DeadLettered, .. }) => recovery.redrives,
            Some(Delivery { status: Status::Retrying, .. }) => true,
            Some(delivery) => recovery.include_missed && delivery.scheduled_at.is_some(),
            None => recovery.include_missed && self.events.contains_key(&pair.0) && self.subscribes(pair),
        }
    }

    pub fn recover(&mut self, pair: Pair, recovery: &Recovery) {
        if !self.is_recoverable(pair, recovery) {
            return;
        }
        self.seen.insert("recovered");
        match self.deliveries.get_mut(&pair) {
            None => self.add_delivery(pair, false),
            Some(Delivery { status: Status::DeadLettered, .. }) => self.redrive(pair, recovery.rejoins),
            Some(delivery) if delivery.retry_at > Some(self.now) => {
                delivery.scheduled_at = delivery.scheduled_at.or(delivery.retry_at);
                (delivery.retry_at, delivery.has_been_due) = (Some(self.now), true);
            }
            Some(_) => {}
        }
    }

    pub fn set_clock(&mut self, now: Time) {
        self.now = now;
        for delivery in self.deliveries.values_mut() {
            delivery.has_been_due |= delivery.retry_at.is_some_and(|due| due <= now);
        }
        // After a step back, the rate counts from the new time.
        for endpoint in &mut self.endpoints {
            endpoint.held_until =
                endpoint.held_until.min(Some(now + endpoint.settings.longest_hold())).filter(|end| *end > now);
            endpoint.last_start = endpoint.last_start.min(Some(now));
            endpoint.last_recorded_start = endpoint.last_recorded_start.min(Some(now));
        }
    }

    pub fn restart(&mut self) {
        self.seen.extend((!self.flights.is_empty()).then_some("attempt lost in a restart"));
        // A hold survives, unless the answer that asked for it may be among those that are lost.
        for (_, at) in std::mem::take(&mut self.flights).into_keys() {
            self.endpoints[at].held_until = None;
        }
        (0..self.endpoints.len()).for_each(|at| self.forget_lane(at));
    }

    pub fn forget_lane(&mut self, at: usize) {
        self.endpoints[at].last_start = self.endpoints[at].last_recorded_start;
    }

    pub fn edit(&mut self, at: usize, settings: Settings) {
        if std::mem::replace(&mut self.endpoints[at].settings, settings).path != self.endpoints[at].settings.path {
            self.flights.iter_mut().filter(|(pair, _)| pair.1 == at).for_each(|(_, flight)| flight.has_old_url = true);
            self.end_hold(at);
        }
        // A shorter schedule shortens a hold.
        self.set_clock(self.now);
    }

    pub fn end_hold(&mut self, at: usize) {
        self.endpoints[at].held_until = None;
        self.flights.iter_mut().filter(|(pair, _)| pair.1 == at).for_each(|(_, flight)| flight.may_hold = false);
    }
}
