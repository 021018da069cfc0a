//! Removing events with all that hangs on them, a small batch at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::order;
use crate::{
    domain::{
        error::Result,
        ids::{EndpointKey, EventKey},
    },
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::{deliveries, events, replies},
        settings::{endpoints, tenants},
    },
};

/// How many keys to offer [`remove`], and the rows and bytes after which it stops.
pub const BATCH_ROWS: usize = 500;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    /// Deliveries that go unsent are counted, and feed readers who have not got this far are told.
    Expired,
    Erased,
}

#[derive(Default)]
pub struct Removed {
    pub events: usize,
    /// How many unfinished deliveries went with them, by endpoint.
    pub unsent: BTreeMap<EndpointKey, usize>,
}

/// Removes as many of `keys`, from the first, as fit in one batch.
pub fn remove(tx: &mut Tx, keys: &[EventKey], why: Why) -> Result<Removed> {
    let (mut removed, mut rows, mut bytes) = (0, 0, 0);
    let mut unsent = BTreeMap::<EndpointKey, usize>::new();
    let mut lines = BTreeSet::new();
    let mut pruned_through = BTreeMap::new();
    for key in keys {
        if rows >= BATCH_ROWS || bytes >= BATCH_BYTES {
            break;
        }
        let (event, deliveries) = (events::footprint(tx, *key)?, deliveries::of_event(tx, *key)?);
        for row in deliveries.iter().filter(|row| row.state.is_unfinished()) {
            *unsent.entry(row.key.endpoint).or_default() += 1;
            lines.extend(row.line.map(|line| (row.key.endpoint, line)));
        }
        match why {
            Why::Expired => pruned_through.extend(event.livemode.then_some((event.tenant, *key))),
            // One at a time, so that no reply is handed down to an event that is about to go.
            Why::Erased => replies::hand_down(tx, *key).and_then(|()| events::delete(tx, &[*key]))?,
        }
        (removed, rows, bytes) = (removed + 1, rows + 1 + deliveries.len(), bytes + event.bytes);
    }
    if why == Why::Expired {
        events::delete(tx, &keys[..removed])?;
    }
    for (&endpoint, &count) in &unsent {
        tx.after_commit(Effect::Lane(endpoint, LaneSignal::Changed));
        if why == Why::Expired {
            endpoints::count_expired_unsent(tx, endpoint, count)?;
        }
    }
    lines.into_iter().try_for_each(|(endpoint, line)| order::advance(tx, endpoint, line))?;
    pruned_through.into_iter().try_for_each(|(tenant, key)| tenants::note_pruned(tx, tenant, key))?;
    Ok(Removed { events: removed, unsent })
}
