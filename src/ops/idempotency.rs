//! Idempotency: a key, the request that it came with, and the reply that its first use got.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    crypto::{
        digest::{ShortHash, short_hash},
        seal::MasterKey,
    },
    domain::{
        error::{Code, Error, Result},
        ids::TenantKey,
        input,
        time::Time,
    },
    store::{
        Db, Tx,
        ledger::replies::{self, Lifetime, StoredReply},
    },
};

/// Clones share whether the reply was replayed, so whoever made it can ask afterwards.
#[derive(Clone)]
pub struct IdempotencyKey(Arc<Use>);

struct Use {
    key: String,
    /// `None` if any later use counts as a repeat.
    fingerprint: Option<ShortHash>,
    replayed: AtomicBool,
}

impl IdempotencyKey {
    /// `request` is whatever must be the same for a later use to count as a repeat.
    pub fn new<'a>(key: &str, request: impl IntoIterator<Item = &'a [u8]>) -> Result<Self> {
        input::length("Idempotency-Key", key, 1..=255)?;
        Ok(Self(Arc::new(Use { key: key.to_owned(), fingerprint: Some(short_hash(request)), replayed: false.into() })))
    }

    /// A key that is one route's own, where any later use is a repeat whatever its body.
    pub fn for_route(key: &str, route: &str) -> Result<Self> {
        input::length("Idempotency-Key", key, 1..=255)?;
        let key = hex::encode(short_hash([route.as_bytes(), key.as_bytes()]));
        Ok(Self(Arc::new(Use { key, fingerprint: None, replayed: false.into() })))
    }

    pub(super) fn compares_requests(&self) -> bool {
        self.0.fingerprint.is_some()
    }

    pub fn was_replayed(&self) -> bool {
        self.0.replayed.load(Ordering::Relaxed)
    }

    pub(super) fn key(&self) -> &str {
        &self.0.key
    }

    pub(super) fn mark_replayed(&self) {
        self.0.replayed.store(true, Ordering::Relaxed);
    }

    pub(super) fn recall<T: DeserializeOwned>(
        &self,
        db: &Db,
        master_key: &MasterKey,
        hash: ShortHash,
        now: Time,
    ) -> Result<Option<T>> {
        let Some(first) = replies::get(db, hash, now)? else { return Ok(None) };
        if first.fingerprint != self.0.fingerprint.unwrap_or_default() {
            return Err(reused().at("Idempotency-Key"));
        }
        self.mark_replayed();
        master_key.open(&hash, &first.sealed).map(Some)
    }

    pub(super) fn remember(
        &self,
        tx: &Tx,
        master_key: &MasterKey,
        hash: ShortHash,
        tenant: Option<TenantKey>,
        lifetime: Lifetime,
        reply: &impl Serialize,
    ) -> Result<()> {
        let reply =
            StoredReply { fingerprint: self.0.fingerprint.unwrap_or_default(), sealed: master_key.seal(&hash, reply)? };
        replies::put(tx, hash, tenant, lifetime, &reply)
    }
}

pub(super) fn reused() -> Error {
    Error::new(Code::IdempotencyKeyReused, "was already used with a different request. Use a new key for each.")
}
