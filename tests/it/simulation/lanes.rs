//! Stand-ins for the lanes and their receivers.
//!
//! Like a real lane, each reads ahead, and looks at the database again only when a signal or a due time tells it
//! to. So a commit that forgets its signal shows as an attempt that should not start, or as one that never does.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use hookwell::{
    app::App,
    dispatch::RateLimit,
    domain::{
        attempt::{Cause, Outcome},
        delivery::Parcel,
        endpoint::{EndpointRecord, Secret},
        ids::{EndpointKey, EventId, EventKey},
        request::RequestShape,
        time::Time,
    },
    ledger::settle::{Report, Terms, settle},
    signals::{Inbox, LaneSignal},
    store::{
        ledger::queue::{self, Room, Turn},
        settings::endpoints,
    },
};
use rand::prelude::*;

use super::{World, model::Model};

pub struct Lane {
    key: EndpointKey,
    inbox: Inbox,
    is_stale: bool,
    /// `None` while paused or deleted.
    target: Option<(EndpointRecord, Secret, Arc<Terms>)>,
    rate_limit: RateLimit,
    ready: VecDeque<Parcel>,
    /// Without their ends and outcomes.
    in_flight: Vec<(EventId, Report)>,
    behind: bool,
    next_retry_at: Option<Time>,
    blocked_until: Option<Time>,
}

impl Lane {
    fn new(key: EndpointKey, inbox: Inbox) -> Self {
        Self {
            key,
            inbox,
            is_stale: true,
            target: None,
            rate_limit: RateLimit::default(),
            ready: VecDeque::new(),
            in_flight: Vec::new(),
            behind: true,
            next_retry_at: None,
            blocked_until: None,
        }
    }

    pub fn wakes_at(&self) -> Option<Time> {
        self.blocked_until.into_iter().chain(self.next_retry_at).min()
    }

    /// Starts up to `most` attempts. Returns whether it then has nothing left to do.
    async fn run(&mut self, app: &App, model: &mut Model, place: usize, room: Room, most: usize) -> bool {
        let now = app.clock.now();
        self.drain_inbox();
        self.behind |= self.next_retry_at.take_if(|due| *due <= now).is_some();
        self.blocked_until = None;
        if std::mem::take(&mut self.is_stale) {
            self.read_settings(app).await;
        }
        let Some((endpoint, secret, terms)) = &self.target else { return true };
        let rate = endpoint.settings.rate_limit_per_second;
        for _ in 0..most {
            if self.ready.is_empty() && self.behind {
                let held: HashSet<EventKey> = self.in_flight.iter().map(|(_, report)| report.event_key).collect();
                let key = self.key;
                let due =
                    app.store.read(move |db| queue::due(db, key, now, &held, room, Turn::default())).await.unwrap();
                (self.ready, self.behind, self.next_retry_at) = (due.parcels.into(), due.more, due.next_retry_at);
            }
            if self.ready.is_empty() {
                return true;
            }
            self.blocked_until = self.rate_limit.blocked_until(rate, now);
            if self.blocked_until.is_some() {
                model.seen.insert("held by rate limit");
                break;
            }
            self.rate_limit.started(rate, now);
            let Parcel { event_key, event, form, progress } = self.ready.pop_front().unwrap();
            model.start((event.id, place), &form.render(&event, &endpoint.tenant.id).unwrap(), secret);
            let report = Report {
                event_key,
                livemode: event.livemode,
                progress,
                terms: terms.clone(),
                started_at: now,
                ended_at: now,
                signatures: Vec::new(),
                outcome: Outcome::default(),
            };
            self.in_flight.push((event.id, report));
        }
        false
    }

    fn drain_inbox(&mut self) {
        while let Ok(signal) = self.inbox.try_recv() {
            match signal {
                LaneSignal::Fresh(parcel) if !self.behind => self.ready.push_back(parcel),
                LaneSignal::Fresh(_) | LaneSignal::Due => self.behind = true,
                LaneSignal::Changed => {
                    self.ready.clear();
                    (self.is_stale, self.behind, self.next_retry_at) = (true, true, None);
                }
            }
        }
    }

    async fn read_settings(&mut self, app: &App) {
        let key = self.key;
        let endpoint = app.store.read(move |db| endpoints::get(db, key)).await.unwrap();
        self.target = endpoint.filter(|endpoint| !endpoint.deleted && !endpoint.is_paused()).map(|endpoint| {
            self.rate_limit.remember(endpoint.health.last_attempt_at);
            let secret = app.master_key().open_credentials(&endpoint).unwrap().secret;
            let shape = RequestShape { url: endpoint.settings.url.clone(), headers: Vec::new() };
            let terms = Terms { policy: endpoint.policy(), shape_json: serde_json::to_string(&shape).unwrap() };
            (endpoint, secret, Arc::new(terms))
        });
    }
}

impl World {
    /// Lets each lane start up to `most` attempts, and checks that none rests while it has work.
    pub(super) async fn run_lanes(&mut self, most: usize) {
        self.note("the lanes run");
        while let Ok((key, inbox)) = self.openings.try_recv() {
            self.lanes.insert(key, Lane::new(key, inbox));
        }
        let room = Room { rows: self.pick(&[1, 3, 100]), bytes: self.pick(&[1, 1 << 20, 1 << 20]) };
        let mut busy = Vec::new();
        for (key, lane) in &mut self.lanes {
            let place = self.places[key];
            if !lane.run(&self.app, &mut self.model, place, room, most).await {
                busy.push(place);
            }
        }
        for place in self.model.living_endpoints().filter(|place| !busy.contains(place)) {
            assert_eq!(self.model.overdue(place), None, "a delivery is due, and its lane is at rest");
        }
    }

    /// Ends each attempt in flight with this probability, in any order. The rest will be late. Returns how many.
    pub(super) async fn answer(&mut self, probability: f64) -> usize {
        let mut count = 0;
        for key in Vec::from_iter(self.lanes.keys().copied()) {
            let in_flight = &mut self.lanes.get_mut(&key).unwrap().in_flight;
            in_flight.shuffle(&mut self.rng);
            let ended = Vec::from_iter(in_flight.extract_if(.., |_| self.rng.random_bool(probability)));
            if !ended.is_empty() {
                count += ended.len();
                self.settle(key, ended).await;
            }
        }
        count
    }

    async fn settle(&mut self, key: EndpointKey, ended: Vec<(EventId, Report)>) {
        let mut reports = Vec::new();
        for (event, report) in ended {
            let (pair, outcome) = ((event, self.places[&key]), self.outcome());
            self.note(format!("{pair:?} gets {:?}, Retry-After {:?}", outcome.status_code, outcome.retry_after));
            self.model.end(pair, &outcome);
            reports.push(Report { ended_at: self.model.now, outcome, ..report });
        }
        let reports = Arc::new(reports);
        // A commit that was said to have failed may be on disk all the same, and is written again.
        for _ in 0..if self.chance(0.1) { 2 } else { 1 } {
            let (app, reports) = (self.app.clone(), reports.clone());
            let due_again = self.app.store.write(move |tx| settle(tx, &app.config, key, &reports)).await.unwrap();
            let lane = self.lanes.get_mut(&key).unwrap();
            lane.next_retry_at = lane.next_retry_at.into_iter().chain(due_again).min();
        }
    }

    fn outcome(&mut self) -> Outcome {
        let status_code = self.pick(&[Some(200), Some(200), Some(204), Some(410), Some(429), Some(500), None]);
        let cause = match status_code {
            Some(200..300) => None,
            Some(_) => Some(Cause::HttpStatus),
            None => Some(Cause::Timeout),
        };
        let retry_after = status_code.and(self.pick(&[None, Some(0), Some(30), Some(u64::MAX)]));
        Outcome { cause, status_code, retry_after: retry_after.map(Duration::from_secs), ..Outcome::default() }
    }
}
