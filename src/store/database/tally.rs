//! Counters that a group commit would otherwise update once per row, summed and written once per group.

use std::collections::BTreeMap;

use crate::domain::{
    delivery::State,
    ids::{EndpointKey, EventKey},
};

#[derive(Default)]
pub(in crate::store) struct Tally {
    pub endpoints: BTreeMap<EndpointKey, Change>,
    pub published_types: Vec<String>,
    pub first_event: Option<EventKey>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::store) struct Change {
    pub created: i64,
    pub backlog: i64,
    pub dead_lettered: i64,
}

impl Tally {
    /// `None` is before a delivery exists, or after it is removed.
    pub fn delivery_moved(&mut self, endpoint: EndpointKey, from: Option<State>, to: Option<State>) {
        let gained =
            |counts: fn(State) -> bool| i64::from(to.is_some_and(counts)) - i64::from(from.is_some_and(counts));
        let change = self.endpoints.entry(endpoint).or_default();
        change.created += i64::from(from.is_none());
        change.backlog += gained(State::is_unfinished);
        change.dead_lettered += gained(|state| state == State::DeadLettered);
    }

    pub fn event_accepted(&mut self, key: EventKey) {
        self.first_event.get_or_insert(key);
    }

    pub fn type_published(&mut self, event_type: &str) {
        if self.published_types.last().is_none_or(|last| last != event_type) {
            self.published_types.push(event_type.to_owned());
        }
    }

    pub fn absorb(&mut self, later: Self) {
        for (endpoint, more) in later.endpoints {
            let change = self.endpoints.entry(endpoint).or_default();
            change.created += more.created;
            change.backlog += more.backlog;
            change.dead_lettered += more.dead_lettered;
        }
        self.published_types.extend(later.published_types);
        self.first_event = self.first_event.or(later.first_event);
    }
}
