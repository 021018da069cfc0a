//! Events and their markers.

use rusqlite::{Row, params};
use serde_json::value::RawValue;

use super::timeline::KeyRange;
use crate::{
    crypto::digest::{ShortHash, marker_hash},
    domain::{
        delivery::State,
        error::{Error, Result},
        event::{Event, EventSummary, Receipt},
        ids::{EventId, EventKey, TenantKey},
        markers::{Marker, Markers},
        time::Time,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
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
    pub markers: &'a Markers,
    pub fan_out: usize,
    pub publish_key: Option<PublishKey>,
}

/// The `tags` column. Most events have tags at most, and get the shorter form.
#[derive(serde::Serialize)]
#[serde(untagged)]
enum StoredMarkers<'a> {
    Tags(&'a [String]),
    All(&'a Markers),
}

fn write_markers(markers: &Markers) -> Option<Json<StoredMarkers<'_>>> {
    match markers.has_only_tags() {
        true => (!markers.tags.is_empty()).then_some(Json(StoredMarkers::Tags(&markers.tags))),
        false => Some(Json(StoredMarkers::All(markers))),
    }
}

fn read_markers(row: &Row, column: usize) -> rusqlite::Result<Markers> {
    match row.get_ref(column)?.as_str_or_null()? {
        None => Ok(Markers::default()),
        Some(text) if text.starts_with('[') => Ok(Markers { tags: json(row, column)?, ..Markers::default() }),
        Some(_) => json(row, column),
    }
}

pub fn insert(tx: &mut Tx, tenant: TenantKey, row: &NewRow) -> Result<EventKey> {
    let NewRow { event, markers, fan_out, publish_key } = *row;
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
            write_markers(markers),
            event.data
        ],
    )?);
    for marker in markers.each() {
        tx.run("INSERT OR IGNORE INTO event_tags VALUES (?, ?)", params![marker_hash(tenant, marker), key])?;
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
        "SELECT key, fingerprint, id, type, occurred_at, fan_out, accepted_at FROM events WHERE idempotency_hash = ?",
        [hash],
        |row| {
            let receipt = Receipt {
                id: row.get(2)?,
                event_type: row.get(3)?,
                occurred_at: row.get(4)?,
                deliveries: row.get(5)?,
                accepted_at: row.get(6)?,
            };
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
            let Markers { tags, channels, external_id, expunged } = read_markers(row, 4)?;
            Ok(EventSummary {
                id: row.get(0)?,
                event_type: row.get(1)?,
                occurred_at: row.get(2)?,
                api_version: row.get(3)?,
                tags,
                channels,
                external_id,
                expunged,
                livemode: row.get(5)?,
                accepted_at: row.get(6)?,
                fan_out: row.get(7)?,
            })
        },
    )
}

pub fn markers(db: &Db, key: EventKey) -> Result<Markers> {
    db.one("SELECT tags FROM events WHERE key = ?", [key], |row| read_markers(row, 0))
}

pub fn with_external_id(db: &Db, tenant: TenantKey, id: &str) -> Result<Option<EventKey>> {
    db.optional(
        "SELECT event_key FROM event_tags WHERE tag_hash = ?",
        [marker_hash(tenant, Marker::ExternalId(id))],
        first,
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
        params![marker_hash(tenant, Marker::Tag(tag)), keys.start, keys.end, limit],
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

/// Leaves in its place what Svix's clients know as a payload that is gone.
pub fn expunge(tx: &Tx, key: EventKey) -> Result<()> {
    let markers = Markers { expunged: true, ..markers(tx, key)? };
    let sql = "UPDATE events SET data = ?2, tags = ?3 WHERE key = ?1";
    tx.run(sql, params![key, r#"{"expired":true}"#, write_markers(&markers)]).map(drop)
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

/// Takes their tags, deliveries, bodies and attempts with them. A statement that cascades copies each page that it
/// changes, in case it fails, so many events at once cost much less than each by itself.
pub fn delete(tx: &mut Tx, keys: &[EventKey]) -> Result<()> {
    let keys = Json(Vec::from_iter(keys.iter().map(|key| key.0)));
    let counted =
        "SELECT endpoint_key, state FROM json_each(?) CROSS JOIN deliveries ON event_key = value WHERE state <> ?";
    for (endpoint, state) in tx.all(counted, params![keys, State::Succeeded], pair)? {
        tx.tally.delivery_moved(endpoint, Some(state), None);
    }
    tx.run("DELETE FROM events WHERE key IN (SELECT value FROM json_each(?))", [keys]).map(drop)
}
