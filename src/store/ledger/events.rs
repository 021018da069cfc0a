//! Events and their tags.

use rusqlite::{Row, params};
use serde_json::value::RawValue;

use super::timeline::KeyRange;
use crate::{
    crypto::digest::{ShortHash, tenant_hash},
    domain::{
        error::{Error, Result},
        event::{Event, EventSummary, Receipt},
        ids::{EventId, EventKey, TenantKey},
        time::Time,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, optional_json},
            db::{first, pair},
        },
    },
};

/// A publisher's idempotency key, and the request that it came with.
#[derive(Clone, Copy, Debug)]
pub struct PublishKey {
    pub hash: ShortHash,
    pub fingerprint: ShortHash,
}

pub struct NewRow<'a> {
    pub event: &'a Event,
    pub tags: &'a [String],
    pub fan_out: usize,
    pub publish_key: Option<PublishKey>,
}

pub fn insert(tx: &mut Tx, tenant: TenantKey, row: &NewRow) -> Result<EventKey> {
    let NewRow { event, tags, fan_out, publish_key } = *row;
    let key = EventKey(tx.insert(
        "INSERT INTO events (id, tenant_key, type, accepted_at, occurred_at, api_version, livemode, fan_out, routed,
                             idempotency_hash, fingerprint, tags, data)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8 > 0, ?9, ?10, ?11, ?12)",
        params![
            event.id,
            tenant,
            event.event_type,
            tx.now,
            event.occurred_at,
            event.api_version,
            event.livemode,
            fan_out,
            publish_key.map(|key| key.hash),
            publish_key.map(|key| key.fingerprint),
            (!tags.is_empty()).then_some(Json(tags)),
            event.data
        ],
    )?);
    for tag in tags {
        tx.run("INSERT OR IGNORE INTO event_tags VALUES (?, ?)", params![tenant_hash(tenant, tag), key])?;
    }
    tx.tally.event_accepted(key);
    if event.livemode {
        tx.tally.type_published(&event.event_type);
    }
    Ok(key)
}

/// The event that spent a publish key, with the fingerprint of its request and the reply that it got.
pub fn published_with(db: &Db, hash: ShortHash) -> Result<Option<(EventKey, ShortHash, Receipt)>> {
    db.optional(
        "SELECT key, fingerprint, id, type, occurred_at, fan_out FROM events WHERE idempotency_hash = ?",
        [hash],
        |row| {
            let receipt =
                Receipt { id: row.get(2)?, event_type: row.get(3)?, occurred_at: row.get(4)?, deliveries: row.get(5)? };
            Ok((row.get(0)?, row.get(1)?, receipt))
        },
    )
}

pub fn key_of(db: &Db, tenant: TenantKey, id: EventId) -> Result<Option<EventKey>> {
    db.optional("SELECT key FROM events WHERE id = ? AND tenant_key = ?", params![id, tenant], first)
}

pub fn find(db: &Db, tenant: TenantKey, id: EventId) -> Result<EventKey> {
    key_of(db, tenant, id)?.ok_or_else(|| Error::not_found("event"))
}

/// Reads the six columns that [`get`] selects, from the start of a row.
pub(in crate::store) fn read(row: &Row) -> rusqlite::Result<Event> {
    Ok(Event {
        id: row.get(0)?,
        event_type: row.get(1)?,
        occurred_at: row.get(2)?,
        api_version: row.get(3)?,
        livemode: row.get(4)?,
        data: row.get(5)?,
    })
}

pub fn get(db: &Db, key: EventKey) -> Result<Event> {
    db.one("SELECT id, type, occurred_at, api_version, livemode, data FROM events WHERE key = ?", [key], read)
}

pub fn data(db: &Db, key: EventKey) -> Result<Box<RawValue>> {
    RawValue::from_string(get(db, key)?.data.into()).map_err(Error::internal)
}

pub fn summary(db: &Db, key: EventKey) -> Result<EventSummary> {
    db.one(
        "SELECT id, type, occurred_at, api_version, tags, livemode, accepted_at, fan_out FROM events WHERE key = ?",
        [key],
        |row| {
            Ok(EventSummary {
                id: row.get(0)?,
                event_type: row.get(1)?,
                occurred_at: row.get(2)?,
                api_version: row.get(3)?,
                tags: optional_json(row, 4)?.unwrap_or_default(),
                livemode: row.get(5)?,
                accepted_at: row.get(6)?,
                fan_out: row.get(7)?,
            })
        },
    )
}

pub fn accepted_at(db: &Db, key: EventKey) -> Result<Option<Time>> {
    db.optional("SELECT accepted_at FROM events WHERE key = ?", [key], first)
}

/// Newest first. The tag is trimmed, as it was when it was published.
pub fn with_tag(db: &Db, tenant: TenantKey, tag: &str, keys: &KeyRange, limit: usize) -> Result<Vec<EventKey>> {
    db.all(
        "SELECT event_key FROM event_tags WHERE tag_hash = ? AND event_key >= ? AND event_key < ?
         ORDER BY event_key DESC LIMIT ?",
        params![tenant_hash(tenant, tag.trim()), keys.start, keys.end, limit],
        first,
    )
}

/// Oldest first.
pub fn in_order(db: &Db, tenant: TenantKey, keys: &KeyRange, limit: usize) -> Result<Vec<EventKey>> {
    db.all(
        "SELECT key FROM events WHERE tenant_key = ? AND key >= ? AND key < ? ORDER BY key LIMIT ?",
        params![tenant, keys.start, keys.end, limit],
        first,
    )
}

/// Of all tenants, oldest first.
pub fn oldest(db: &Db, keys: &KeyRange, limit: usize) -> Result<Vec<EventKey>> {
    db.all(
        "SELECT key FROM events WHERE key >= ? AND key < ? ORDER BY key LIMIT ?",
        params![keys.start, keys.end, limit],
        first,
    )
}

pub fn mark_routed(tx: &Tx, key: EventKey) -> Result<()> {
    tx.run("UPDATE events SET routed = 1 WHERE key = ? AND routed = 0", [key]).map(drop)
}

/// What removing an event needs to know.
pub struct Footprint {
    pub tenant: TenantKey,
    pub livemode: bool,
    pub bytes: usize,
}

pub fn footprint(db: &Db, key: EventKey) -> Result<Footprint> {
    db.one("SELECT tenant_key, livemode, octet_length(data) FROM events WHERE key = ?", [key], |row| {
        Ok(Footprint { tenant: row.get(0)?, livemode: row.get(1)?, bytes: row.get(2)? })
    })
}

/// Takes its tags, deliveries, bodies and attempts with it.
pub fn delete(tx: &mut Tx, key: EventKey) -> Result<()> {
    for (endpoint, state) in tx.all("SELECT endpoint_key, state FROM deliveries WHERE event_key = ?", [key], pair)? {
        tx.tally.delivery_moved(endpoint, Some(state), None);
    }
    tx.run("DELETE FROM events WHERE key = ?", [key]).map(drop)
}
