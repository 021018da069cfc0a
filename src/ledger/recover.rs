//! Walking an endpoint's history in small steps, to count or to queue what it should get again.

use std::time::Duration;

use super::{
    accept::add_later,
    redrive::{Redriver, bring_forward},
};
use crate::{
    clock::Clock,
    domain::{
        delivery::State,
        endpoint::EndpointRecord,
        error::Result,
        event::Event,
        ids::{DeliveryKey, EventKey},
        routing::Subscription,
        time::Time,
    },
    signals::{Effect, LaneSignal},
    store::{
        Db, Tx,
        ledger::{
            attempts,
            deliveries::{self, DeliveryRow},
            events,
            recoveries::{self, RecoveryRow},
        },
        settings::{catalog, endpoints},
    },
};

const STEP_ROWS: usize = 250;
/// Conditions can make rows slow, and a step holds up the writer.
const STEP_TIME: Duration = Duration::from_millis(10);

enum Find {
    DeadLettered(DeliveryRow),
    Retrying(DeliveryRow),
    Missed(EventKey, Event),
}

/// Counts one step's worth into `matched`, and changes nothing. Returns how many of those were delivered before.
pub fn count_step(db: &Db, clock: &Clock, recovery: &mut RecoveryRow) -> Result<u64> {
    let Some((endpoint, mut step_events)) = StepEvents::next(db, recovery)? else { return Ok(0) };
    let (subscription, mut repeats) = (Subscription::new(&endpoint), 0);
    while let Some(find) = step_events.find(db, clock, &subscription, recovery)? {
        recovery.matched += 1;
        if let Find::DeadLettered(row) | Find::Retrying(row) = find {
            repeats += u64::from(row.progress.cycle > 0 && !attempts::successes(db, row.key)?.is_empty());
        }
    }
    Ok(repeats)
}

/// Queues one step's worth, and saves how far it got in the same commit.
pub fn step(tx: &mut Tx, recovery: &mut RecoveryRow) -> Result<()> {
    if let Some((endpoint, mut step_events)) = StepEvents::next(tx, recovery)? {
        let catalog = catalog::load_without_types(tx)?;
        let redriver = Redriver::new(&endpoint, &catalog, recovery.rejoins);
        while let Some(find) = step_events.find(tx, tx.clock, &redriver.subscription, recovery)? {
            match find {
                Find::DeadLettered(row) => drop(redriver.redrive(tx, row)?),
                Find::Retrying(row) => bring_forward(tx, row)?,
                Find::Missed(key, event) => {
                    add_later(tx, endpoint.tenant.key, (key, &event), &redriver.subscription.plan(&event, &catalog))?;
                }
            }
            recovery.queued += 1;
        }
    }
    // While dead letters rejoin their lines the lane is shut, and it has to look again to learn that they are done.
    tx.after_commit(Effect::Lane(
        recovery.endpoint,
        if recovery.rejoins { LaneSignal::Changed } else { LaneSignal::Due },
    ));
    recoveries::put(tx, recovery)
}

/// The events that one step looks at, from the first of a recovery's remaining ranges.
struct StepEvents {
    keys: std::vec::IntoIter<EventKey>,
    reaches_end: bool,
    /// Set by the first row, so that every step gets somewhere.
    deadline: Option<Time>,
}

impl StepEvents {
    fn next(db: &Db, recovery: &mut RecoveryRow) -> Result<Option<(EndpointRecord, Self)>> {
        let endpoint = endpoints::get(db, recovery.endpoint)?.filter(|endpoint| !endpoint.deleted);
        let (Some(endpoint), Some(range)) = (endpoint, recovery.remaining.first()) else {
            recovery.remaining.clear();
            return Ok(None);
        };
        let mut keys = Vec::new();
        if recovery.include_missed {
            keys = events::in_order(db, endpoint.tenant.key, range, STEP_ROWS)?;
        } else {
            for state in [State::Retrying].into_iter().chain(recovery.redrives.then_some(State::DeadLettered)) {
                keys.extend(
                    deliveries::in_state(db, endpoint.key, state, range, STEP_ROWS)?.iter().map(|row| row.key.event),
                );
            }
            keys.sort_unstable();
            keys.truncate(STEP_ROWS);
        }
        Ok(Some((endpoint, Self { reaches_end: keys.len() < STEP_ROWS, keys: keys.into_iter(), deadline: None })))
    }

    /// The next find of this step, with the recovery moved past it.
    fn find(
        &mut self,
        db: &Db,
        clock: &Clock,
        wanted: &Subscription,
        recovery: &mut RecoveryRow,
    ) -> Result<Option<Find>> {
        while self.deadline.is_none_or(|deadline| clock.now() < deadline) {
            self.deadline.get_or_insert_with(|| clock.now() + STEP_TIME);
            let Some(key) = self.keys.next() else {
                if self.reaches_end {
                    recovery.remaining.remove(0);
                }
                break;
            };
            recovery.remaining[0].start = key.0 + 1;
            match deliveries::get(db, DeliveryKey { event: key, endpoint: recovery.endpoint })? {
                Some(_) if recovery.include_missed && !recovery.redrives => {}
                Some(row) if row.state == State::DeadLettered => {
                    if !events::markers(db, key)?.expunged {
                        return Ok(Some(Find::DeadLettered(row)));
                    }
                }
                // One that a dead letter has just blocked is brought forward when its turn comes.
                Some(row) if row.state == State::Retrying || row.scheduled_at.is_some() => {
                    return Ok(Some(Find::Retrying(row)));
                }
                Some(_) => {}
                None => {
                    let (event, markers) = (events::get(db, key)?, events::markers(db, key)?);
                    if !markers.expunged && wanted.skips(&event, &markers.channels).is_none() {
                        return Ok(Some(Find::Missed(key, event)));
                    }
                }
            }
        }
        Ok(None)
    }
}
