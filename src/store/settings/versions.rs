//! What uses an API version, and removing one that nothing does.

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{EndpointId, EventId},
        version::ApiVersion,
    },
    store::{Db, Tx, database::db::first, ledger::timeline::KeyRange},
};

/// Of all tenants, oldest first.
pub fn pinned_endpoints(db: &Db, version: ApiVersion) -> Result<Vec<EndpointId>> {
    let sql = "SELECT id FROM endpoints WHERE deleted_at IS NULL AND settings ->> 'api_version' = ? ORDER BY key";
    db.all(sql, [version.to_string()], first)
}

/// The newest among `keys` whose data has this version's shape. No index has versions, so it may read them all.
pub fn event_in(db: &Db, version: ApiVersion, keys: &KeyRange) -> Result<Option<EventId>> {
    db.optional(
        "SELECT e.id FROM events e CROSS JOIN tenants t ON t.key = e.tenant_key
         WHERE e.key >= ? AND e.key < ? AND e.api_version = ? AND t.id IS NOT NULL ORDER BY e.key DESC LIMIT 1",
        params![keys.start, keys.end, version],
        first,
    )
}

pub fn delete(tx: &Tx, version: ApiVersion) -> Result<()> {
    tx.run("DELETE FROM api_versions WHERE version = ?", [version]).map(drop)
}
