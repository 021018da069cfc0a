//! The first reply to each request that carried an idempotency key.

use rusqlite::params;

use super::{Db, Tx, db::pair};
use crate::{
    crypto::digest::ShortHash,
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        time::Time,
    },
};

#[derive(Clone, Copy)]
pub enum Lifetime {
    Until(Time),
    AsLongAs(EventKey),
}

pub struct StoredReply {
    /// Of the request.
    pub fingerprint: ShortHash,
    pub sealed: Vec<u8>,
}

pub fn get(db: &Db, hash: ShortHash, now: Time) -> Result<Option<StoredReply>> {
    let reply = db.optional(
        "SELECT fingerprint, reply FROM replies WHERE hash = ? AND (expires_at IS NULL OR expires_at > ?)",
        params![hash, now],
        pair,
    )?;
    Ok(reply.map(|(fingerprint, sealed)| StoredReply { fingerprint, sealed }))
}

/// Replaces one that has expired but is not yet pruned.
pub fn put(tx: &Tx, hash: ShortHash, tenant: Option<TenantKey>, lifetime: Lifetime, reply: &StoredReply) -> Result<()> {
    let (event, expires_at) = match lifetime {
        Lifetime::Until(time) => (None, Some(time)),
        Lifetime::AsLongAs(event) => (Some(event), None),
    };
    tx.run(
        "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?, ?)",
        params![hash, reply.fingerprint, tenant, event, expires_at, reply.sealed],
    )
    .map(drop)
}
