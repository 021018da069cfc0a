//! Finding something for someone who does not know its tenant.
//!
//! An id or a tag is a lookup in an index. The end of an id and an event's content have none, because every publish
//! would pay for it, so those searches read a bounded number of the newest rows.

pub mod event_lists;

use rusqlite::params;

use super::{events, walk::Effort};
use crate::{
    domain::{
        error::Result,
        ids::{ApiKeyId, DeliveryId, EndpointId, EndpointKey, EventId, EventKey, RecoveryId, TenantKey},
        json::needle::{Excerpt, Needle},
        page::{Haul, Paging},
    },
    store::{
        Db,
        database::db::{first, pair},
        settings::tenants,
    },
};

pub fn event(db: &Db, id: EventId) -> Result<Option<String>> {
    let sql = "SELECT t.id FROM events e JOIN tenants t ON t.key = e.tenant_key WHERE e.id = ? AND t.id IS NOT NULL";
    db.optional(sql, [id], first)
}

pub fn delivery(db: &Db, id: DeliveryId) -> Result<Option<String>> {
    db.optional(
        "SELECT t.id FROM events e JOIN deliveries d ON d.event_key = e.key JOIN tenants t ON t.key = e.tenant_key
         WHERE e.id = ? AND d.id_suffix = ? AND t.id IS NOT NULL",
        params![id.event, id.suffix],
        first,
    )
}

/// Its tenant, and whether it is deleted.
pub fn endpoint(db: &Db, id: EndpointId) -> Result<Option<(String, bool)>> {
    db.optional(
        "SELECT t.id, w.deleted_at IS NOT NULL FROM endpoints w JOIN tenants t ON t.key = w.tenant_key
         WHERE w.id = ? AND t.id IS NOT NULL",
        [id],
        pair,
    )
}

/// Its tenant and its endpoint.
pub fn recovery(db: &Db, id: RecoveryId) -> Result<Option<(String, EndpointId)>> {
    db.optional(
        "SELECT t.id, w.id FROM recoveries r JOIN endpoints w ON w.key = r.endpoint_key JOIN tenants t ON t.key = w.tenant_key
         WHERE r.id = ? AND w.deleted_at IS NULL",
        [id],
        pair,
    )
}

pub fn has_key(db: &Db, id: ApiKeyId) -> Result<bool> {
    db.one("SELECT EXISTS (SELECT 1 FROM api_keys WHERE id = ?)", [id], first)
}

/// The tenants that have an event with this tag. A tag is hashed with its tenant, so this is a lookup for each.
pub fn tag(db: &Db, tag: &str, only: Option<TenantKey>, limit: usize) -> Result<Vec<String>> {
    let having = searched(db, only)?.into_iter().filter_map(|(key, id)| {
        events::with_tag(db, key, tag, &(0..i64::MAX), 1).map(|found| found.first().map(|_| id)).transpose()
    });
    having.take(limit).collect()
}

/// The events that have this external id, each with its tenant's id.
pub fn external_id(db: &Db, name: &str, only: Option<TenantKey>, limit: usize) -> Result<Vec<(String, EventId)>> {
    let having = searched(db, only)?.into_iter().filter_map(|(key, id)| {
        let event = events::with_external_id(db, key, name).transpose()?;
        Some(event.and_then(|event| events::summary(db, event)).map(|event| (id, event.id)))
    });
    having.take(limit).collect()
}

fn searched(db: &Db, only: Option<TenantKey>) -> Result<Vec<(TenantKey, String)>> {
    let (low, high) = tenants::key_range(only);
    db.all("SELECT key, id FROM tenants WHERE key BETWEEN ? AND ? AND id IS NOT NULL", [low, high], pair)
}

/// How many rows are searched for the end of an id: a tenant's, which are looked up one by one, and everyone's, which
/// are read straight from an index.
const NEWEST_OF_TENANT: usize = 100_000;
const NEWEST_OF_ALL: usize = 1_000_000;

/// The newest event whose id ends so, of one tenant or of any.
pub fn event_ending(db: &Db, tenant: Option<TenantKey>, end: u32) -> Result<Option<EventId>> {
    match tenant {
        Some(tenant) => db.optional(
            "SELECT id FROM (SELECT id FROM events WHERE tenant_key = ? ORDER BY key DESC LIMIT ?)
             WHERE substr(id, -4) = ?",
            params![tenant, NEWEST_OF_TENANT, end.to_be_bytes()],
            first,
        ),
        None => db.optional(
            "SELECT id FROM (SELECT id FROM events WHERE id > x'' ORDER BY id DESC LIMIT ?) WHERE substr(id, -4) = ?",
            params![NEWEST_OF_ALL, end.to_be_bytes()],
            first,
        ),
    }
}

/// The newest delivery whose id ends so, of one tenant or of any.
pub fn delivery_ending(db: &Db, tenant: Option<TenantKey>, end: u32) -> Result<Option<DeliveryId>> {
    let found: Option<(EventKey, i64)> = match tenant {
        // The join is an outer one so that events without a delivery count toward the limit too.
        Some(tenant) => db.optional(
            "SELECT key, id_suffix FROM
               (SELECT e.key, d.id_suffix FROM events e LEFT JOIN deliveries d ON d.event_key = e.key
                WHERE e.tenant_key = ? ORDER BY e.key DESC LIMIT ?)
             WHERE id_suffix & 0xffffffff = ?",
            params![tenant, NEWEST_OF_TENANT, end],
            pair,
        ),
        None => db.optional(
            "SELECT event_key, id_suffix FROM
               (SELECT event_key, id_suffix FROM deliveries WHERE event_key > 0 ORDER BY event_key DESC LIMIT ?)
             WHERE id_suffix & 0xffffffff = ?",
            params![NEWEST_OF_ALL, end],
            pair,
        ),
    }?;
    found.map(|(event, suffix)| Ok(DeliveryId { event: events::summary(db, event)?.id, suffix })).transpose()
}

/// The newest endpoint whose id ends so, of one tenant or of any. Deleted ones too.
pub fn endpoint_ending(db: &Db, tenant: Option<TenantKey>, end: u32) -> Result<Option<EndpointId>> {
    let (low, high) = tenants::key_range(tenant);
    let sql = "SELECT id FROM endpoints WHERE tenant_key BETWEEN ? AND ? AND substr(id, -4) = ? ORDER BY key DESC";
    db.optional(sql, params![low, high, end.to_be_bytes()], first)
}

/// The endpoints that have this uid or imported id, each with its tenant's id.
pub fn named_endpoints(
    db: &Db,
    name: &str,
    only: Option<TenantKey>,
    limit: usize,
) -> Result<Vec<(String, EndpointId)>> {
    let (low, high) = tenants::key_range(only);
    db.all(
        "SELECT t.id, w.id FROM endpoints w CROSS JOIN tenants t ON t.key = w.tenant_key
         WHERE w.tenant_key BETWEEN ? AND ? AND w.deleted_at IS NULL AND ? IN (w.imported_id, w.settings ->> 'uid') LIMIT ?",
        params![low, high, name, limit],
        pair,
    )
}

/// The endpoints, of one tenant or of all, whose id, masked URL and description are `wanted`. Newest first.
pub fn endpoints(
    db: &Db,
    tenant: Option<TenantKey>,
    wanted: impl Fn(EndpointId, &str, Option<&str>) -> bool,
) -> Result<Vec<EndpointKey>> {
    let (low, high) = tenants::key_range(tenant);
    let judged = db.all(
        "SELECT key, id, settings ->> 'url', settings ->> 'description' FROM endpoints
         WHERE tenant_key BETWEEN ? AND ? AND deleted_at IS NULL ORDER BY key DESC",
        [low, high],
        |row| {
            let (key, id, url, description): (EndpointKey, EndpointId, String, Option<String>) = row.try_into()?;
            Ok(wanted(id, &url, description.as_deref()).then_some(key))
        },
    )?;
    Ok(judged.into_iter().flatten().collect())
}

/// The events of all tenants but one whose data has the needle, each with its tenant's id. Newest first.
pub fn content(db: &Db, needle: &Needle, except: TenantKey, paging: Paging) -> Result<Haul<(String, Excerpt)>> {
    let sql = "SELECT e.key, iif(t.key = ?, NULL, t.id) FROM events e CROSS JOIN tenants t ON t.key = e.tenant_key
               WHERE e.key < ? ORDER BY e.key DESC LIMIT 1";
    let (mut haul, mut effort) = (Haul { rows: Vec::new(), stopped_at: None }, Effort::default());
    let mut before = paging.before.0;
    while haul.rows.len() < paging.fetch()
        && haul.stopped_at.is_none()
        && let Some((key, tenant_id)) = db.optional(sql, params![except, before], pair::<EventKey, Option<String>>)?
    {
        before = key.0;
        let data = if tenant_id.is_some() { events::get(db, key)?.data } else { Box::default() };
        let found = tenant_id.zip(needle.find(&data));
        haul.stopped_at = effort.spend(usize::from(found.is_none()), data.len()).then_some((before, 0));
        haul.rows.extend(found.map(|found| ((before, 0), found)));
    }
    Ok(haul)
}
