//! Erasing the events that have a tag, a batch in each commit.

use super::remove::{BATCH_ROWS, Why, remove};
use crate::{
    domain::error::Result,
    store::{
        Tx,
        database::compaction,
        ledger::erasures::{self, Erasure, Tagged},
    },
};

/// Takes an erasure that has erased so many already one batch further.
pub fn batch(tx: &mut Tx, tagged: Tagged, erased: usize) -> Result<Erasure> {
    let keys = erasures::events(tx, tagged, BATCH_ROWS)?;
    let erased = erased + remove(tx, &keys, Why::Erased)?.events;
    let is_finished = erasures::events(tx, tagged, 1)?.is_empty();
    if is_finished && erased > 0 {
        compaction::request(tx)?;
    }
    Ok(Erasure { left: (!is_finished).then_some(tagged), erased })
}

/// The same for a stored erasure, unless it has finished. `None` if it has gone with its tenant.
pub fn carry_on(tx: &mut Tx, key: i64) -> Result<Option<Erasure>> {
    match erasures::get(tx, key)? {
        Some(Erasure { left: Some(tagged), erased }) => {
            let erasure = batch(tx, tagged, erased)?;
            erasures::update(tx, key, &erasure, &audit_target(erasure.erased))?;
            Ok(Some(erasure))
        }
        over => Ok(over),
    }
}

/// The tag may be personal data itself, so the trail keeps only the count.
pub fn audit_target(erased: usize) -> String {
    format!("{erased} by tag")
}
