//! Driving the real lanes by hand. Each action is carried out some time after it is asked for, and its result comes
//! later still, so anything else can happen in between.

use std::{
    sync::Arc,
    task::{Context, Waker},
};

use hookwell::{
    dispatch::{
        attempt::Sender,
        lane::{Action, Input, Lane, Loaded},
    },
    domain::{
        attempt::Outcome,
        delivery::State,
        endpoint::Secret,
        ids::{DeliveryKey, EndpointKey, EventId, EventKey},
        report::{Report, Settlement},
        signature::Signatures,
        time::Time,
    },
    ledger::settle::settle,
    sharing::Party,
    signals::Inbox,
    store::{
        ledger::{deliveries, events},
        settings::endpoints,
    },
};
use rand::prelude::*;

use super::World;

/// A way of breaking the lanes, which the simulation must notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    DeafToChanges,
    DeafToNewWork,
    IgnoresRetryAfter,
    IgnoresItsRateLimit,
    Oversleeps,
}

/// An action that is yet to be carried out, or a result that is yet to come.
enum Stage {
    Asked(Action),
    Done(Input),
}

pub struct Driven {
    lane: Lane,
    inbox: Arc<Inbox>,
    sender: Option<(Sender, Secret)>,
    reading: Option<Stage>,
    settling: Option<Stage>,
    /// Without their ends and outcomes.
    in_flight: Vec<Report>,
    /// The event of each delivery that it has sent, and what its receiver said.
    events: Vec<(EventKey, EventId, Option<Outcome>)>,
    pub timer: Option<Time>,
    pub clock_has_stepped_back: bool,
}

impl World {
    /// Lets each lane get up to `most` things done, and checks that none rests while it has work.
    pub(super) async fn run_lanes(&mut self, most: usize) {
        self.note("the lanes run");
        self.open_lanes();
        let mut busy = Vec::new();
        for key in Vec::from_iter(self.lanes.keys().copied()) {
            let mut done = 0;
            while done < most && self.advance_lane(key).await {
                done += 1;
            }
            busy.extend((done == most).then_some(key));
        }
        for at in self.model.living_endpoints() {
            let key = self.key_of(at);
            if !busy.contains(&key) {
                self.model.check_at_rest(at, self.lanes.get(&key).and_then(|lane| lane.timer));
            }
        }
    }

    fn open_lanes(&mut self) {
        while let Ok(inbox) = self.openings.try_recv() {
            let key = inbox.endpoint;
            let driven = Driven {
                lane: Lane::new(self.model.now),
                inbox,
                sender: None,
                reading: None,
                settling: None,
                in_flight: Vec::new(),
                events: Vec::new(),
                timer: None,
                clock_has_stepped_back: false,
            };
            self.lanes.insert(key, driven);
            self.step_lane(key, Input::Changed);
        }
    }

    /// Returns whether the lane had anything to do.
    async fn advance_lane(&mut self, key: EndpointKey) -> bool {
        self.open_mail(key);
        let (now, settles_first) = (self.model.now, self.chance(0.5));
        let Some(driven) = self.lanes.get_mut(&key) else { return false };
        let has_stepped_back = std::mem::take(&mut driven.clock_has_stepped_back);
        if driven.timer.take_if(|time| *time <= now || has_stepped_back).is_some() {
            self.step_lane(key, Input::Timer);
            return true;
        }
        let is_settling = driven.settling.is_some() && (settles_first || driven.reading.is_none());
        match if is_settling { driven.settling.take() } else { driven.reading.take() } {
            None => return false,
            Some(Stage::Done(input)) => self.step_lane(key, input),
            Some(Stage::Asked(action)) => {
                let done = Some(Stage::Done(self.carry_out(key, action).await));
                let driven = self.lanes.get_mut(&key).unwrap();
                *if is_settling { &mut driven.settling } else { &mut driven.reading } = done;
            }
        }
        true
    }

    fn open_mail(&mut self, key: EndpointKey) {
        let mail = self.lanes.get(&key).and_then(|driven| driven.inbox.take(&Context::from_waker(Waker::noop())));
        let Some(mut mail) = mail else { return };
        if mail.has_changed && self.sabotage != Some(Sabotage::DeafToChanges) {
            self.step_lane(key, Input::Changed);
        }
        for fresh in mail.fresh {
            let Some(driven) = self.lanes.get_mut(&key) else { break };
            if !driven.lane.takes_fresh(fresh.event_key, fresh.event.data.len(), self.model.now) {
                mail.is_due = true;
                break;
            }
            let loaded = self.supply.load_fresh(&driven.sender.as_ref().unwrap().0, fresh, true).unwrap();
            self.model.seen.insert("handed over");
            self.step_lane(key, Input::Fresh(loaded));
        }
        if mail.is_due && self.sabotage != Some(Sabotage::DeafToNewWork) {
            self.step_lane(key, Input::Due);
        }
    }

    fn step_lane(&mut self, key: EndpointKey, input: Input) {
        let (now, at, mut actions) = (self.model.now, self.places[&key], Vec::new());
        let driven = self.lanes.get_mut(&key).unwrap();
        driven.lane.step(input, now, &mut actions);
        for action in actions {
            match action {
                Action::ReadSettings | Action::Read(_) => driven.reading = Some(Stage::Asked(action)),
                Action::Settle(_) => driven.settling = Some(Stage::Asked(action)),
                Action::SleepUntil(_) if self.sabotage == Some(Sabotage::Oversleeps) => {}
                Action::SleepUntil(time) => driven.timer = Some(time),
                Action::Send(Loaded { delivery, .. }) => {
                    let ((sender, secret), event) = (driven.sender.as_ref().unwrap(), &delivery.message.event);
                    self.history.push(format!("{:?} starts", (event.id, at)));
                    self.model.start((event.id, at), &delivery.message.body.concat(), secret);
                    driven.events.push((delivery.event_key, event.id, None));
                    driven.in_flight.push(Report {
                        event_key: delivery.event_key,
                        livemode: event.livemode,
                        progress: delivery.progress,
                        config: sender.config.clone(),
                        started_at: now,
                        ended_at: now,
                        signatures: Signatures::default(),
                        outcome: Outcome::default(),
                    });
                }
                Action::Close if self.app.signals.lanes.close(&driven.inbox) => {
                    self.model.forget_lane(at);
                    self.model.seen.insert("lane closed");
                    self.lanes.remove(&key);
                    return;
                }
                Action::Close => {}
            }
        }
    }

    async fn carry_out(&mut self, key: EndpointKey, action: Action) -> Input {
        match action {
            Action::ReadSettings => {
                let (mut settings, sender) = self.supply.settings(key, Party::Instance).await.unwrap().unzip();
                if let (Some(settings), Some(Sabotage::IgnoresItsRateLimit)) = (&mut settings, self.sabotage) {
                    settings.rate_limit_per_second = None;
                }
                let record = self.app.store.read(move |db| endpoints::get(db, key)).await.unwrap();
                let secret = || self.app.master_key().open_credentials(&record.unwrap()).unwrap().secret;
                let sender = sender.map(|sender| (sender, secret()));
                self.lanes.get_mut(&key).unwrap().sender = sender;
                Input::Settings(settings)
            }
            Action::Read(request) => {
                let sender = &self.lanes[&key].sender.as_ref().unwrap().0;
                let fetched = self.supply.fetch(sender, Party::Deliveries(sender.tenant.key), &request).await.unwrap();
                self.model.cap_retries(self.places[&key]);
                self.follow_failed_bodies(key).await;
                Input::Read(fetched)
            }
            Action::Settle(settlement) => Input::Settled(self.settle(key, settlement).await),
            _ => unreachable!("the others are carried out at once"),
        }
    }

    /// When a body is tried is Hookwell's choice. That it fails is the model's.
    async fn follow_failed_bodies(&mut self, endpoint: EndpointKey) {
        let at = self.places[&endpoint];
        let tenant = self.lanes[&endpoint].sender.as_ref().unwrap().0.tenant.key;
        for pair in self.model.without_bodies(at) {
            let read = self.app.store.read(move |db| {
                deliveries::get(db, DeliveryKey { event: events::find(db, tenant, pair.0)?, endpoint })
            });
            if read.await.unwrap().unwrap().state == State::DeadLettered {
                self.model.fail_body(pair);
            }
        }
    }

    async fn settle(&mut self, key: EndpointKey, mut settlement: Settlement) -> Option<Time> {
        for report in &mut settlement.reports {
            let events = &mut self.lanes.get_mut(&key).unwrap().events;
            let (_, event, outcome) = events.remove(events.iter().position(|sent| sent.0 == report.event_key).unwrap());
            report.outcome = outcome.unwrap();
            let pair = (event, self.places[&key]);
            self.note(format!("{pair:?} is settled"));
            self.model.end(pair, &report.outcome, report.ended_at);
        }
        let (settlement, mut due_again) = (Arc::new(settlement), None);
        // A commit that was said to have failed may be on disk all the same, and is written again.
        for _ in 0..if self.chance(0.1) { 2 } else { 1 } {
            let (app, settlement) = (self.app.clone(), settlement.clone());
            due_again = self.app.store.write(move |tx| settle(tx, &app.config, key, &settlement)).await.unwrap();
        }
        due_again
    }

    /// Ends each attempt in flight with this probability, in any order. The rest will be late. Returns how many.
    pub(super) fn answer(&mut self, probability: f64) -> usize {
        let mut count = 0;
        for key in Vec::from_iter(self.lanes.keys().copied()) {
            let at = self.places[&key];
            let in_flight = &mut self.lanes.get_mut(&key).unwrap().in_flight;
            in_flight.shuffle(&mut self.rng);
            let probability = self.receivers[at].readiness(probability);
            for report in Vec::from_iter(in_flight.extract_if(.., |_| self.rng.random_bool(probability))) {
                self.open_mail(key);
                let mut outcome = self.receivers[at].answer(self.model.now, &mut self.rng, &mut self.model.seen);
                let events = &mut self.lanes.get_mut(&key).unwrap().events;
                let (_, event, said) = events.iter_mut().find(|sent| sent.0 == report.event_key).unwrap();
                let pair = (*event, at);
                *said = Some(outcome.clone());
                self.note(format!("{pair:?} gets {:?}, Retry-After {:?}", outcome.status_code, outcome.retry_after));
                self.model.answered(pair, &outcome);
                outcome.retry_after.take_if(|_| self.sabotage == Some(Sabotage::IgnoresRetryAfter));
                self.step_lane(key, Input::Answered(Report { ended_at: self.model.now, outcome, ..report }));
                count += 1;
            }
        }
        count
    }
}
