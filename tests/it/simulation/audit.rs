//! Comparing all that Hookwell shows with the model.

use hookwell::{
    domain::{
        delivery::{DeliveryQuery, Status, WaitingOn},
        endpoint::Health,
        event::EventQuery,
        page::Page,
        time::Time,
    },
    ops,
};
use rand::prelude::*;
use strum::VariantArray;

use super::{
    World,
    model::{Event, Pair},
    steps::{TAGS, TENANTS, TYPES, is_within},
};

impl World {
    pub(super) async fn audit(&mut self) {
        for tenant in TENANTS {
            self.compare_endpoints(tenant).await;
            self.compare_events(tenant, EventQuery::default()).await;
            self.compare_deliveries(tenant, DeliveryQuery::default()).await;
        }
        for _ in 0..2 {
            let Some(tenant) = self.model.events.values().map(|event| event.tenant).choose(&mut self.rng) else {
                return;
            };
            let query = self.query();
            let DeliveryQuery { event_type, tag, since, until, limit, .. } = query.clone();
            self.compare_events(tenant, EventQuery { event_type, tag, since, until, limit, ..EventQuery::default() })
                .await;
            self.compare_deliveries(tenant, query).await;
        }
    }

    fn query(&mut self) -> DeliveryQuery {
        let (since, until) = self.span();
        if since.or(until).is_some() && !self.model.events.values().is_sorted_by_key(|event| event.accepted_at) {
            self.model.seen.insert("list across a clock step");
        }
        let endpoint = self.model.endpoints.choose(&mut self.rng).map(|endpoint| endpoint.id.to_string());
        let event = self.model.events.keys().choose(&mut self.rng).map(ToString::to_string);
        DeliveryQuery {
            channel: None,
            event_types: Vec::new(),
            endpoint_id: endpoint.filter(|_| self.chance(0.25)),
            event_id: event.filter(|_| self.chance(0.1)),
            event_type: self.chance(0.3).then(|| self.pick(&TYPES).to_owned()),
            tag: self.chance(0.25).then(|| self.pick(&TAGS).to_owned()),
            status: self.chance(0.35).then(|| self.pick(Status::VARIANTS)),
            waiting: self.chance(0.15),
            since,
            until,
            limit: Some(self.pick(&[1, 2, 5]) + self.model.events.len() / 16),
            cursor: None,
        }
    }

    async fn compare_endpoints(&self, tenant: &str) {
        let shown = ops::endpoints::list(&self.permit(tenant).await).await.unwrap();
        let shown = shown.iter().rev().map(|endpoint| {
            let counters = [endpoint.health.backlog, endpoint.health.dead_lettered, endpoint.expired_unsent];
            (endpoint.id, endpoint.paused_reason, counters)
        });
        let expected =
            self.model.living_endpoints().filter(|at| self.model.endpoints[*at].tenant == tenant).map(|at| {
                let count =
                    |status| self.model.deliveries_to(at).filter(|(_, found)| found.status == status).count() as u64;
                let endpoint = &self.model.endpoints[at];
                let backlog = count(Status::Pending) + count(Status::Retrying);
                (endpoint.id, endpoint.paused, [backlog, count(Status::DeadLettered), endpoint.expired_unsent])
            });
        let what = "each endpoint's pause, and its counts of waiting, dead-lettered and expired deliveries";
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(expected), "{what}");
    }

    async fn compare_events(&self, tenant: &str, query: EventQuery) {
        let permit = self.permit(tenant).await;
        let shown = every_page(async |cursor| {
            ops::events::list(&permit, EventQuery { cursor, ..query.clone() }).await.unwrap().map(|event| event.id)
        });
        let mut expected = self.model.events_where(|_, event| {
            is_selected(event, tenant, &query.event_type, &query.tag) && is_within(event, query.since, query.until)
        });
        expected.reverse();
        assert_eq!(shown.await, expected, "the events of {tenant}, with {query:?}");
    }

    async fn compare_deliveries(&mut self, tenant: &str, query: DeliveryQuery) {
        let permit = self.permit(tenant).await;
        let shown = every_page(async |cursor| {
            ops::deliveries::list(&permit, DeliveryQuery { cursor, ..query.clone() }).await.unwrap()
        });
        let shown = Vec::from_iter(shown.await.into_iter().map(|found| {
            let retry_at = found.next_attempt_at.filter(|_| found.status == Status::Retrying);
            (found.event_id, found.endpoint_id, found.status, found.attempt_count, retry_at, found.waiting_on)
        }));
        // How far pushback has gone is the lane's choice.
        let endpoints = ops::endpoints::list(&permit).await.unwrap();
        let expected = self.model.deliveries.iter().rev().filter_map(|(&pair, delivery)| {
            let (event, endpoint) = (&self.model.events[&pair.0], &self.model.endpoints[pair.1]);
            let is_listed = is_selected(event, tenant, &query.event_type, &query.tag)
                && is_within(event, query.since, query.until)
                && (!query.waiting || delivery.waits())
                && query.status.is_none_or(|status| status == delivery.status)
                && query.event_id.as_ref().is_none_or(|id| *id == pair.0.to_string())
                && query.endpoint_id.as_ref().is_none_or(|id| *id == endpoint.id.to_string());
            let health = endpoints.iter().find(|shown| shown.id == endpoint.id).map(|shown| shown.health.clone());
            let (retry_at, waiting_on) = self.wait_of(pair, &health.unwrap_or_default());
            is_listed.then_some((pair.0, endpoint.id, delivery.status, delivery.attempts, retry_at, waiting_on))
        });
        let expected = Vec::from_iter(expected);
        for row in 0..shown.len().max(expected.len()) {
            assert_eq!(shown.get(row), expected.get(row), "row {row} of the deliveries of {tenant}, with {query:?}");
        }
        self.model.seen.extend(shown.iter().any(|row| row.5 == Some(WaitingOn::Order)).then_some("held by order"));
    }

    /// When a retry will be made, and what the delivery waits on.
    fn wait_of(&self, pair: Pair, health: &Health) -> (Option<Time>, Option<WaitingOn>) {
        let (delivery, endpoint) = (&self.model.deliveries[&pair], &self.model.endpoints[pair.1]);
        let now = self.model.now;
        let retry_at = match delivery.last_start > Some(now) {
            true => delivery.retry_at.min(Some(now + endpoint.settings.longest_delay())),
            false => delivery.retry_at,
        };
        let held_until = health.held_until.min(Some(now + endpoint.settings.longest_hold())).filter(|end| *end > now);
        let reasons = [
            (endpoint.paused.is_some(), WaitingOn::Paused),
            (self.model.is_held_by_order(pair), WaitingOn::Order),
            (retry_at > Some(now) && retry_at >= held_until, WaitingOn::Backoff),
            (endpoint.settings.rate.is_some() || held_until.is_some() || health.is_slowed, WaitingOn::RateLimit),
        ];
        let reason = reasons.into_iter().find_map(|(holds, reason)| (holds && delivery.waits()).then_some(reason));
        (retry_at.and(retry_at.max(held_until)).filter(|_| endpoint.paused.is_none()), reason)
    }
}

fn is_selected(event: &Event, tenant: &str, event_type: &Option<String>, tag: &Option<String>) -> bool {
    event.tenant == tenant
        && event_type.as_deref().is_none_or(|only| only == event.event_type)
        && tag.as_deref().is_none_or(|only| Some(only) == event.tag)
}

async fn every_page<T>(read: impl AsyncFn(Option<String>) -> Page<T>) -> Vec<T> {
    let Page { mut items, mut next_cursor } = read(None).await;
    while next_cursor.is_some() {
        let page = read(next_cursor).await;
        assert!(!page.items.is_empty(), "the last page has no cursor, even when it is full");
        items.extend(page.items);
        next_cursor = page.next_cursor;
    }
    items
}
