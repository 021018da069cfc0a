//! Which tenant something belongs to, for someone who has only its id or a tag. Each is a lookup in an index.

use rusqlite::params;

use super::events;
use crate::{
    domain::{
        error::Result,
        ids::{ApiKeyId, DeliveryId, EndpointId, EventId, RecoveryId, TenantKey},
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
    let (low, high) = tenants::key_range(only);
    let tenants =
        db.all("SELECT key, id FROM tenants WHERE key BETWEEN ? AND ? AND id IS NOT NULL", [low, high], pair)?;
    let having = tenants.into_iter().filter_map(|(key, id)| {
        events::with_tag(db, key, tag, &(0..i64::MAX), 1).map(|found| found.first().map(|_| id)).transpose()
    });
    having.take(limit).collect()
}
