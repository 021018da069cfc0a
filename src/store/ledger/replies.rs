//! The first reply to each request that carried an idempotency key.

use rusqlite::params;

use crate::{
    crypto::digest::ShortHash,
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        time::Time,
    },
    store::{Db, Tx, database::db::pair},
};

#[derive(Clone, Copy)]
pub enum Lifetime {
    Until(Time),
    /// For as long as any event whose key is from `first` to `last` is kept.
    Events {
        first: EventKey,
        last: EventKey,
    },
}

pub struct StoredReply {
    /// The hash of the request, by which a repeat is told from another request with the same key.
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
    let (first, last, expires_at) = match lifetime {
        Lifetime::Until(time) => (None, None, Some(time)),
        Lifetime::Events { first, last } => (Some(first), Some(last), None),
    };
    tx.run(
        "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![hash, reply.fingerprint, tenant, last, first, expires_at, reply.sealed],
    )
    .map(drop)
}

/// A batch's reply is deleted along with the event that it is attached to, which is the batch's newest. Before that
/// event is erased, this attaches the reply to the next older one of the batch, if any is left.
pub fn hand_down(tx: &Tx, event: EventKey) -> Result<()> {
    tx.run(
        "UPDATE replies SET event_key = (SELECT max(key) FROM events WHERE key < ?1)
         WHERE event_key = ?1 AND first_key <= (SELECT max(key) FROM events WHERE key < ?1)",
        [event],
    )
    .map(drop)
}
