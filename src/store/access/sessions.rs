//! Sign-ins to the console, and portal tokens. Only their tokens' hashes are stored.

use rusqlite::params;

use super::{links::Grant, users};
use crate::{
    domain::{error::Result, ids::TenantKey, tenant::ALERT_TENANT, time::Time, user::Person},
    store::{Db, Tx},
};

/// A grant with a tenant is a customer's session. One without is its user's own.
pub fn insert(tx: &Tx, hash: [u8; 32], grant: &Grant, expires_at: Time) -> Result<()> {
    tx.run(
        "INSERT INTO sessions (hash, user_id, api_key_id, admin_key, tenant_key, read_only, actor, expires_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            hash,
            grant.user,
            grant.api_key,
            grant.admin_key,
            grant.tenant,
            grant.read_only,
            grant.actor,
            expires_at
        ],
    )
    .map(drop)
}

/// `admin_key` is the hash of the one that is set now. A folder can hold links and sessions for the tenant that gets
/// alerts which a key without `admin` gave, and those let nobody in.
pub fn person(db: &Db, hash: [u8; 32], admin_key: Option<[u8; 32]>, now: Time) -> Result<Option<Person>> {
    db.optional(
        "SELECT u.*, t.id AS tenant_id, s.read_only, s.actor, s.expires_at AS until FROM sessions s
         LEFT JOIN users u ON u.id = s.user_id AND s.tenant_key IS NULL
         LEFT JOIN tenants t ON t.key = s.tenant_key
         WHERE s.hash = ?1 AND s.expires_at > ?2 AND (s.admin_key IS NULL OR s.admin_key = ?3)
           AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.id = s.api_key_id
             AND (k.expires_at <= ?2 OR t.id = ?4 AND 'admin' NOT IN (SELECT value FROM json_each(k.scopes))))",
        params![hash, now, admin_key, ALERT_TENANT],
        |row| match row.get("tenant_id")? {
            Some(tenant_id) => Ok(Person::Customer {
                tenant_id,
                read_only: row.get("read_only")?,
                actor: row.get("actor")?,
                until: row.get("until")?,
            }),
            None => users::read(row).map(Person::User),
        },
    )
}

pub fn delete(tx: &Tx, hash: [u8; 32]) -> Result<()> {
    tx.run("DELETE FROM sessions WHERE hash = ?", [hash]).map(drop)
}

pub fn delete_of_tenant(tx: &Tx, tenant: TenantKey) -> Result<()> {
    tx.run("DELETE FROM sessions WHERE tenant_key = ?", [tenant]).map(drop)
}
