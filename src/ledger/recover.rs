//! Walking an endpoint's history in small steps, to count or to queue what it should get again.

use std::{sync::Arc, time::Duration};

use super::{accept::add_delivery, redrive::redrive};
use crate::{
    clock::Clock,
    domain::{
        delivery::State,
        endpoint::EndpointRecord,
        error::Result,
        event::Event,
        ids::{DeliveryKey, EventKey},
        routing::{Planned, Route},
        time::Time,
    },
    signals::{Effect, LaneSignal},
    store::{
        Db, Tx,
        ledger::{
            deliveries::{self, DeliveryRow},
            events,
            recoveries::{self, RecoveryRow},
        },
        settings::{catalog, endpoints},
    },
};

const STEP_ROWS: usize = 250;

/// Conditions and templates can make rows slow, and a step holds up the writer.
const STEP_TIME: Duration = Duration::from_millis(10);

enum Find {
    DeadLettered(DeliveryRow),
    Missed(Event),
}

/// Counts one step's worth into `matched`, and changes nothing.
pub fn count_step(db: &Db, clock: &Clock, recovery: &mut RecoveryRow) -> Result<()> {
    let Some(mut walk) = Walk::resume(db, recovery)? else { return Ok(()) };
    while walk.next(db, clock, recovery)?.is_some() {
        recovery.matched += 1;
    }
    Ok(())
}

/// Queues one step's worth, and saves how far it got in the same commit.
pub fn step(tx: &mut Tx, recovery: &mut RecoveryRow) -> Result<()> {
    if let Some(mut walk) = Walk::resume(tx, recovery)? {
        let catalog = catalog::load(tx)?;
        while let Some((key, find)) = walk.next(tx, tx.clock, recovery)? {
            match find {
                Find::DeadLettered(row) => {
                    recovery.queued += u64::from(redrive(tx, row, &walk.route, &catalog)?.state == State::Pending);
                }
                Find::Missed(event) => {
                    let form = walk.route.form(&event, &catalog);
                    let planned = Planned { endpoint: recovery.endpoint, ordered: false, form };
                    add_delivery(tx, key, &Arc::new(event), planned, None, Some(tx.now))?;
                    events::mark_routed(tx, key)?;
                    recovery.queued += 1;
                }
            }
        }
        tx.after_commit(Effect::Lane(recovery.endpoint, LaneSignal::Due));
    }
    recoveries::put(tx, recovery)
}

/// One step through the first of a recovery's remaining ranges.
struct Walk {
    route: Route,
    keys: std::vec::IntoIter<EventKey>,
    reaches_end: bool,
    /// Set by the first row, so that every step gets somewhere.
    deadline: Option<Time>,
}

impl Walk {
    fn resume(db: &Db, recovery: &mut RecoveryRow) -> Result<Option<Self>> {
        let endpoint = endpoints::get(db, recovery.endpoint)?.filter(|endpoint| !endpoint.deleted);
        let (Some(endpoint), Some(range)) = (endpoint, recovery.remaining.first()) else {
            recovery.remaining.clear();
            return Ok(None);
        };
        let EndpointRecord { key, tenant, .. } = &endpoint;
        let keys = match recovery.include_missed {
            true => events::in_order(db, tenant.key, range, STEP_ROWS)?,
            false => {
                let rows = deliveries::in_state(db, *key, State::DeadLettered, range, STEP_ROWS)?;
                rows.iter().map(|row| row.key.event).collect()
            }
        };
        let reaches_end = keys.len() < STEP_ROWS;
        Ok(Some(Self { route: Route::new(&endpoint)?, keys: keys.into_iter(), reaches_end, deadline: None }))
    }

    /// The next find of this step, with the recovery moved past it.
    fn next(&mut self, db: &Db, clock: &Clock, recovery: &mut RecoveryRow) -> Result<Option<(EventKey, Find)>> {
        while self.deadline.is_none_or(|deadline| clock.now() < deadline) {
            self.deadline.get_or_insert_with(|| clock.now() + STEP_TIME);
            let Some(event) = self.keys.next() else {
                if self.reaches_end {
                    recovery.remaining.remove(0);
                }
                break;
            };
            recovery.remaining[0].start = event.0 + 1;
            let find = match deliveries::get(db, DeliveryKey { event, endpoint: recovery.endpoint })? {
                Some(row) => (row.state == State::DeadLettered).then_some(Find::DeadLettered(row)),
                None => {
                    Some(events::get(db, event)?).filter(|event| self.route.skips(event).is_none()).map(Find::Missed)
                }
            };
            if let Some(find) = find {
                return Ok(Some((event, find)));
            }
        }
        Ok(None)
    }
}
