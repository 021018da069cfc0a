//! When to warn that an endpoint's certificate is about to expire.

use rusqlite::params;

use crate::{
    domain::{
        endpoint::{EXPIRY_NOTICE, Tls},
        error::Result,
        ids::EndpointKey,
        time::Time,
    },
    signals::Effect,
    store::{Db, Tx, database::db::first},
};

/// For an endpoint that is being saved. An edit that keeps its certificates does not warn of them again.
pub fn schedule(tx: &mut Tx, endpoint: EndpointKey, before: Option<&Tls>, after: Option<&Tls>) -> Result<()> {
    let [before, after] = [before, after].map(|tls| Vec::from_iter(tls.into_iter().flat_map(Tls::expiries)));
    if before == after {
        return Ok(());
    }
    tx.after_commit(Effect::ChoresDue);
    tx.run("DELETE FROM certificate_warnings WHERE endpoint_key = ?", [endpoint])?;
    for (_, expiry) in after {
        tx.run("INSERT OR IGNORE INTO certificate_warnings VALUES (?, ?)", params![endpoint, expiry - EXPIRY_NOTICE])?;
    }
    Ok(())
}

pub fn next_due(db: &Db, now: Time) -> Result<Option<EndpointKey>> {
    db.optional("SELECT endpoint_key FROM certificate_warnings WHERE due_at <= ? LIMIT 1", [now], first)
}

pub fn remove_due(tx: &Tx, endpoint: EndpointKey) -> Result<()> {
    tx.run("DELETE FROM certificate_warnings WHERE endpoint_key = ? AND due_at <= ?", params![endpoint, tx.now])
        .map(drop)
}
