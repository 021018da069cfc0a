//! Counters that a group commit would otherwise update once per row, summed and written once per group.

use std::collections::BTreeMap;

use rusqlite::params;

use super::{Db, catalog, timeline};
use crate::domain::{
    delivery::State,
    error::Result,
    ids::{EndpointKey, EventKey},
    time::Time,
};

#[derive(Default)]
pub(super) struct Tally {
    endpoints: BTreeMap<EndpointKey, Change>,
    published_types: Vec<String>,
    first_event: Option<EventKey>,
}

#[derive(Clone, Copy, Default)]
struct Change {
    created: i64,
    backlog: i64,
    dead_lettered: i64,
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

    pub fn write(mut self, db: &Db, now: Time) -> Result<()> {
        for (endpoint, change) in self.endpoints {
            if (change.backlog, change.dead_lettered) != (0, 0) {
                db.run(
                    "UPDATE endpoint_health SET backlog = backlog + ?2, dead_lettered = dead_lettered + ?3
                     WHERE endpoint_key = ?1",
                    params![endpoint, change.backlog, change.dead_lettered],
                )?;
            }
            if change.created > 0 {
                db.run(
                    "INSERT INTO hourly_counts (tenant_key, hour, endpoint_key, deliveries)
                     SELECT tenant_key, ?2, key, ?3 FROM endpoints WHERE key = ?1
                     ON CONFLICT DO UPDATE SET deliveries = deliveries + excluded.deliveries",
                    params![endpoint, now.hour(), change.created],
                )?;
            }
        }
        self.published_types.sort_unstable();
        self.published_types.dedup();
        self.published_types.iter().try_for_each(|name| catalog::note_published(db, name, now))?;
        self.first_event.map_or(Ok(()), |first| timeline::note_step_back(db, first, now))
    }
}
