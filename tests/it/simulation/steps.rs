//! What people, chores and clocks do. Each step is taken in Hookwell and in the model.

use std::time::Duration;

use hookwell::{
    domain::{
        access::Caller,
        delivery::Status,
        endpoint::{EndpointInput, PausedReason},
        error::Code,
        event::NewEvent,
        ids::{DeliveryId, DeliveryKey, EndpointKey},
        tenant::TenantInput,
        time::{DAY, Time},
    },
    ops::{
        self, Permit, TenantPermit,
        controls::{self, ResumeInput, RotateInput, TestInput},
        deliveries::RedriveInput,
        erasures::ErasureInput,
        permit::ManageWebhooks,
    },
    store::{
        ledger::{deliveries, events},
        settings::endpoints,
    },
    upkeep::{self, Pass},
};
use rand::prelude::*;
use serde_json::value::to_raw_value;

use super::{
    RETENTION_DAYS, World,
    model::{Event, Recovery, Settings},
    receivers::Receiver,
};

/// The second is deleted and created again now and then.
pub const TENANTS: [&str; 2] = ["default", "acme"];
pub const TYPES: [&str; 3] = ["order.paid", "order.line.added", "orders"];
pub const TAGS: [&str; 2] = ["red", "green"];

impl World {
    pub(super) async fn step(&mut self) {
        let Some(endpoint) = self.model.living_endpoints().choose(&mut self.rng) else {
            return self.create_endpoint().await;
        };
        match self.rng.random_range(0..100) {
            0..14 => self.publish(self.model.endpoints[endpoint].tenant).await,
            14..34 => {
                let most = self.pick(&[1, 3, 8, 20, 20]);
                self.run_lanes(most).await;
            }
            34..48 => drop(self.answer(0.7)),
            48..59 => self.move_clock(),
            59..66 => self.redrive().await,
            66..69 => self.create_endpoint().await,
            69..72 => self.edit(endpoint).await,
            72..74 => self.pause(endpoint).await,
            74..79 => {
                let redrive = self.chance(0.3);
                self.resume(endpoint, redrive).await;
            }
            79..81 => self.rotate(endpoint).await,
            81..82 => self.test(endpoint).await,
            82..85 => self.recover(endpoint).await,
            85..87 => self.erase().await,
            87..88 => self.delete_endpoint(endpoint).await,
            88..89 => self.delete_tenant().await,
            89..92 => self.prune().await,
            92..94 => self.sweep().await,
            94..96 => self.carry_recoveries().await,
            96..97 => self.restart().await,
            _ => self.audit().await,
        }
    }

    fn move_clock(&mut self) {
        let millis = self.pick(&[1, 250, 1000, 2000, 60_000, 60_000, 3_600_000, 86_400_000, 172_800_000]);
        let (now, by) = (self.model.now, Duration::from_millis(millis));
        let time = if self.chance(0.25) { now - by } else { now + by };
        self.set_clock(time);
    }

    pub(super) async fn publish(&mut self, tenant: &'static str) {
        let count = self.rng.random_range(1..=3);
        let events = Vec::from_iter((0..count).map(|_| Event {
            tenant,
            event_type: self.pick(&TYPES),
            tag: self.pick(&[None, Some(TAGS[0]), Some(TAGS[1])]),
            ordering_key: self.pick(&[None, Some("a"), Some("a"), Some("b")]),
            number: self.rng.random_range(0..4),
            livemode: true,
            accepted_at: self.model.now,
        }));
        self.accept(tenant, events).await;
    }

    pub(super) async fn accept(&mut self, tenant: &str, events: Vec<Event>) {
        let batch = events.iter().map(|event| NewEvent {
            tags: Vec::from_iter(event.tag.map(str::to_owned)),
            ordering_key: event.ordering_key.map(str::to_owned),
            ..NewEvent::new(event.event_type, to_raw_value(&event.number).unwrap())
        });
        let receipts = ops::publish::publish_batch(&self.permit(tenant).await, batch.collect()).await.unwrap();
        assert_eq!(receipts.len(), events.len());
        for (receipt, event) in receipts.into_iter().zip(events) {
            self.note(format!("publish {:?}: {event:?}", receipt.id));
            assert_eq!(receipt.deliveries, self.model.accept(receipt.id, event), "every subscriber gets a delivery");
        }
    }

    fn settings(&mut self) -> (Settings, EndpointInput) {
        let settings = Settings {
            path: self.pick(&["a", "b"]),
            filter: self.pick(&["*", "*", "order.*", "order.paid"]),
            profile: self.pick(&["hookwell", "neltava", "neltava", "standard"]),
            delays: self.pick(&[&[][..], &[1], &[1, 60], &[60, 2, 86_400]]).to_vec(),
            ordered: self.chance(0.4),
            rate: self.pick(&[None, None, None, Some(0.5), Some(3.0)]),
            divides: self.chance(0.15),
        };
        let input = EndpointInput {
            // Nothing is sent: there is no dispatcher.
            url: format!("http://127.0.0.1/{}", settings.path),
            event_filters: vec![settings.filter.to_owned()],
            profile: Some(Some(settings.profile.to_owned())),
            retry_delays_seconds: Some(Some(settings.delays.clone())),
            ordered: Some(Some(settings.ordered)),
            rate_limit_per_second: Some(settings.rate),
            body_template: Some(settings.divides.then(|| "{{ 12 // data.object }}".to_owned())),
            ..EndpointInput::default()
        };
        (settings, input)
    }

    pub(super) async fn create_endpoint(&mut self) {
        let (tenant, (settings, input)) = (self.pick(&[TENANTS[0], TENANTS[0], TENANTS[1]]), self.settings());
        self.note(format!("create endpoint {} in {tenant}: {settings:?}", self.model.endpoints.len()));
        let permit = self.permit(tenant).await;
        let created = ops::endpoints::create(&permit, input).await.unwrap();
        let (tenant_key, id) = (permit.tenant().key, created.id);
        let key = self.app.store.read(move |db| endpoints::key_of(db, tenant_key, id)).await.unwrap().unwrap();
        self.receivers.push(Receiver::any(&mut self.rng));
        self.places.insert(key, self.model.add_endpoint(id, tenant, settings, created.secret.unwrap()));
    }

    /// Notes what is about to be done to an endpoint, and returns the permit for it.
    pub(super) async fn manage(&mut self, endpoint: usize, what: &str) -> TenantPermit<ManageWebhooks> {
        self.note(format!("endpoint {endpoint}: {what}"));
        self.permit(self.model.endpoints[endpoint].tenant).await
    }

    pub(super) fn key_of(&self, endpoint: usize) -> EndpointKey {
        *self.places.iter().find(|(_, place)| **place == endpoint).unwrap().0
    }

    async fn edit(&mut self, at: usize) {
        let (settings, input) = self.settings();
        let permit = self.manage(at, &format!("edit to {settings:?}")).await;
        ops::endpoints::update(&permit, self.model.endpoints[at].id, input).await.unwrap();
        self.model.edit(at, settings);
    }

    async fn pause(&mut self, at: usize) {
        controls::pause(&self.manage(at, "pause").await, self.model.endpoints[at].id, Default::default())
            .await
            .unwrap();
        self.model.endpoints[at].paused.get_or_insert(PausedReason::Manual);
    }

    pub(super) async fn resume(&mut self, at: usize, redrive: bool) {
        let permit = self.manage(at, if redrive { "resume and redrive" } else { "resume" }).await;
        let input = ResumeInput { redrive_dead_lettered: Some(redrive) };
        controls::resume(&permit, self.model.endpoints[at].id, input).await.unwrap();
        let (rejoins, events) = (redrive && self.model.can_rejoin(at), self.model.events_where(|_, _| true));
        if self.model.endpoints[at].paused.take().is_some() || redrive {
            self.begin_recovery(Recovery { endpoint: at, redrives: redrive, include_missed: false, rejoins, events })
                .await;
        }
    }

    async fn rotate(&mut self, at: usize) {
        let permit = self.manage(at, "rotate").await;
        let rotated = controls::rotate_secret(&permit, self.model.endpoints[at].id, RotateInput::default()).await;
        self.model.endpoints[at].secret = rotated.unwrap().secret.unwrap();
    }

    async fn test(&mut self, at: usize) {
        let input = TestInput { event_type: TYPES[0].to_owned(), data: to_raw_value(&1).ok(), force: None };
        let sent = controls::test(&self.manage(at, "test").await, self.model.endpoints[at].id, input).await;
        if self.model.endpoints[at].paused.is_some() {
            return assert_eq!(sent.unwrap_err().code, Code::EndpointPaused);
        }
        let id = sent.unwrap().delivery_id.event;
        self.model.accept(id, Event { livemode: false, ..self.plain_event(at, TYPES[0]) });
        self.model.add_delivery((id, at), false);
        self.model.end_hold(at);
    }

    pub(super) fn plain_event(&self, endpoint: usize, event_type: &'static str) -> Event {
        let (tenant, accepted_at) = (self.model.endpoints[endpoint].tenant, self.model.now);
        Event { tenant, event_type, tag: None, ordering_key: None, number: 1, livemode: true, accepted_at }
    }

    async fn delete_endpoint(&mut self, at: usize) {
        ops::endpoints::delete(&self.manage(at, "delete").await, self.model.endpoints[at].id).await.unwrap();
        self.model.delete_endpoint(at);
    }

    pub(super) async fn create_tenant(&mut self) {
        let permit = Permit::for_instance(&self.app, Caller::operator().into()).unwrap();
        ops::tenants::put(&permit, TENANTS[1].to_owned(), TenantInput::default()).await.unwrap();
    }

    async fn delete_tenant(&mut self) {
        let tenant = TENANTS[1];
        self.note(format!("delete {tenant}, and create it again"));
        let permit = Permit::for_instance(&self.app, Caller::operator().into()).unwrap();
        ops::tenants::delete(&permit, tenant.to_owned()).await.unwrap();
        for at in self.model.living_endpoints() {
            if self.model.endpoints[at].tenant == tenant {
                self.model.delete_endpoint(at);
            }
        }
        self.model.remove(&self.model.events_where(|_, event| event.tenant == tenant), false);
        self.create_tenant().await;
    }

    /// Mostly of one that is retrying, since its next attempt may be in flight.
    async fn redrive(&mut self) {
        let retrying = self.model.deliveries.iter().filter(|(_, delivery)| delivery.status == Status::Retrying);
        let chosen = retrying.chain(self.model.deliveries.iter().choose(&mut self.rng)).choose(&mut self.rng);
        let Some((&pair, status)) = chosen.map(|(pair, delivery)| (pair, delivery.status)) else { return };
        let force = self.chance(0.5);
        let permit = self.manage(pair.1, &format!("redrive {:?}, force {force}", pair.0)).await;
        let (tenant, endpoint) = (permit.tenant().key, self.key_of(pair.1));
        let row = self
            .app
            .store
            .read(move |db| deliveries::get(db, DeliveryKey { event: events::find(db, tenant, pair.0)?, endpoint }));
        let id = DeliveryId { event: pair.0, suffix: row.await.unwrap().unwrap().id_suffix };
        let redriven = ops::deliveries::redrive(&permit, id, RedriveInput { force: Some(force) }).await;
        let may = matches!((status, force), (Status::Retrying | Status::DeadLettered, _) | (Status::Succeeded, true));
        if may && !self.model.endpoints[pair.1].deleted {
            if self.model.deliveries[&pair].has_body || self.model.can_make_body(pair) {
                self.model.redrive(pair, self.model.can_rejoin(pair.1));
                self.model.end_hold(pair.1);
            }
            assert_eq!(redriven.unwrap().status, self.model.deliveries[&pair].status);
        } else {
            assert_eq!(redriven.unwrap_err().code, Code::NotRedrivable);
        }
    }

    async fn erase(&mut self) {
        let Some((&id, tenant)) = self.model.events.iter().map(|(id, event)| (id, event.tenant)).choose(&mut self.rng)
        else {
            return;
        };
        let tag = self.pick(&[None, Some(TAGS[0])]);
        let input = ErasureInput { tag: tag.map(str::to_owned), event_id: tag.is_none().then(|| id.to_string()) };
        self.note(format!("erase in {tenant}: {input:?}"));
        let permit = self.permit(tenant).await;
        // An erasure waits for the compaction, which is a chore, and no chore runs here unless a step runs it.
        let compacting = async {
            loop {
                upkeep::compaction::pass(&self.app).await.unwrap();
            }
        };
        let erased = tokio::select! {
            reply = ops::erasures::erase(&permit, input) => reply.unwrap().erased,
            never = compacting => never,
        };
        let events = self.model.events_where(|other, event| match tag {
            Some(_) => (event.tenant, event.tag) == (tenant, tag),
            None => other == id,
        });
        assert_eq!(erased, events.len());
        self.model.remove(&events, false);
        self.model.seen.insert("erased");
    }

    async fn prune(&mut self) {
        self.note("retention and expiry run");
        while upkeep::retention::pass(&self.app).await.unwrap() == Pass::More {}
        while upkeep::expiry::pass(&self.app).await.unwrap() == Pass::More {}
        let now = self.model.now;
        self.model.remove(&self.model.events_where(|_, event| event.accepted_at + RETENTION_DAYS * DAY < now), true);
    }

    async fn sweep(&mut self) {
        self.note("the sweep runs");
        while upkeep::sweep::pass(&self.app).await.unwrap() == Pass::More {}
        self.model.sweep();
    }

    /// A `since` and an `until`, each on or just after an event's own time, or left out.
    pub(super) fn span(&mut self) -> (Option<Time>, Option<Time>) {
        let [since, until] = [(); 2].map(|()| {
            let time = self.model.events.values().map(|event| event.accepted_at).choose(&mut self.rng);
            time.filter(|_| self.chance(0.5)).map(|time| time + Duration::from_millis(self.pick(&[0, 1])))
        });
        if until.is_some() && until < since { (until, since) } else { (since, until) }
    }
}

pub fn is_within(event: &Event, since: Option<Time>, until: Option<Time>) -> bool {
    since.is_none_or(|since| since <= event.accepted_at) && until.is_none_or(|until| event.accepted_at < until)
}
