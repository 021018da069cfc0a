//! How a server learns that a command, working beside it, has changed what it keeps in memory.

use super::endpoints;
use crate::{
    domain::error::Result,
    signals::{Effect, LaneSignal},
    store::{Db, Tx, database::db::first},
};

pub fn leave_note(tx: &Tx) -> Result<()> {
    tx.run("UPDATE instance SET changed_by_command = 1", []).map(drop)
}

pub fn has_note(db: &Db) -> Result<bool> {
    db.one("SELECT changed_by_command FROM instance", [], first)
}

/// If there is a note, tells every cache and lane, since the command's own effects went no further than its process.
pub fn take_note(tx: &mut Tx) -> Result<()> {
    if tx.run("UPDATE instance SET changed_by_command = 0 WHERE changed_by_command", [])? == 0 {
        return Ok(());
    }
    for effect in [Effect::ProfileChanged, Effect::CatalogChanged, Effect::UidsChanged, Effect::ChoresDue] {
        tx.after_commit(effect);
    }
    for (endpoint, _) in endpoints::with_work(tx)? {
        tx.after_commit(Effect::Lane(endpoint, LaneSignal::Due));
    }
    Ok(())
}
