//! Single-use links: the setup link, invitations and portal links. Only their tokens' hashes are stored.

use rusqlite::{Row, params};

use crate::{
    domain::{
        access::Role,
        error::Result,
        ids::{ApiKeyId, TenantKey, UserId},
        time::Time,
        user::Invitation,
    },
    store::{Db, Tx},
};

/// What a link or a session gives access to, and who gave it: it ends when that user or key does.
#[derive(Clone, Debug, Default)]
pub struct Grant {
    pub user: Option<UserId>,
    pub api_key: Option<ApiKeyId>,
    /// The hash of `HOOKWELL_ADMIN_KEY`, if that gave it.
    pub admin_key: Option<[u8; 32]>,
    pub tenant: Option<TenantKey>,
    pub read_only: bool,
    pub actor: Option<String>,
}

/// There is one at a time, so that a link in an old log is of no use.
pub fn replace_setup(tx: &Tx, hash: [u8; 32], expires_at: Time) -> Result<()> {
    tx.run("DELETE FROM links WHERE purpose = 'setup'", [])?;
    tx.run("INSERT INTO links (hash, purpose, expires_at) VALUES (?, 'setup', ?)", params![hash, expires_at]).map(drop)
}

/// The setup link is spent by there being a user, however that user was made.
pub fn opens_setup(db: &Db, hash: [u8; 32], now: Time) -> Result<bool> {
    let sql = "SELECT 1 FROM links WHERE hash = ? AND purpose = 'setup' AND expires_at > ? AND NOT EXISTS (SELECT 1 FROM users)";
    Ok(db.optional(sql, params![hash, now], |_| Ok(()))?.is_some())
}

/// Whether a link is neither spent, revoked nor expired.
pub fn is_open(db: &Db, hash: [u8; 32], now: Time) -> Result<bool> {
    Ok(db.optional("SELECT 1 FROM links WHERE hash = ? AND expires_at > ?", params![hash, now], |_| Ok(()))?.is_some())
}

fn read_invitation(row: &Row) -> rusqlite::Result<Invitation> {
    Ok(Invitation { email: row.get("email")?, role: row.get("role")?, expires_at: row.get("expires_at")? })
}

/// Replaces any earlier invitation of the same email.
pub fn put_invitation(tx: &Tx, hash: [u8; 32], invitation: &Invitation, by: Option<UserId>) -> Result<()> {
    tx.run(
        "INSERT OR REPLACE INTO links (hash, purpose, email, role, user_id, expires_at) VALUES (?, 'invitation', ?, ?, ?, ?)",
        params![hash, invitation.email, invitation.role, by, invitation.expires_at],
    )
    .map(drop)
}

pub fn invitation(db: &Db, hash: [u8; 32], now: Time) -> Result<Option<Invitation>> {
    let sql = "SELECT * FROM links WHERE hash = ? AND purpose = 'invitation' AND expires_at > ?";
    db.optional(sql, params![hash, now], read_invitation)
}

pub fn role_invited_to(db: &Db, email: &str, now: Time) -> Result<Option<Role>> {
    db.optional("SELECT role FROM links WHERE email = ? AND expires_at > ?", params![email, now], |row| row.get(0))
}

pub fn invitations(db: &Db, now: Time) -> Result<Vec<Invitation>> {
    db.all("SELECT * FROM links WHERE email IS NOT NULL AND expires_at > ? ORDER BY email", [now], read_invitation)
}

/// False if there was none.
pub fn delete_invitation(tx: &Tx, email: &str) -> Result<bool> {
    Ok(tx.run("DELETE FROM links WHERE email = ?", [email])? > 0)
}

pub fn insert_portal(tx: &Tx, hash: [u8; 32], grant: &Grant, expires_at: Time) -> Result<()> {
    tx.run(
        "INSERT INTO links (hash, purpose, user_id, api_key_id, admin_key, tenant_key, read_only, actor, expires_at)
         VALUES (?, 'portal', ?, ?, ?, ?, ?, ?, ?)",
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

/// Spends a portal link. `admin_key` is the hash of the one that is set now.
pub fn take_portal(tx: &Tx, hash: [u8; 32], admin_key: Option<[u8; 32]>) -> Result<Option<Grant>> {
    tx.optional(
        "DELETE FROM links WHERE hash = ?1 AND purpose = 'portal' AND expires_at > ?2
           AND (admin_key IS NULL OR admin_key = ?3)
           AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.id = api_key_id AND k.expires_at <= ?2)
         RETURNING user_id, api_key_id, admin_key, tenant_key, read_only, actor",
        params![hash, tx.now, admin_key],
        |row| {
            let (user, api_key, admin_key, tenant, read_only, actor) = row.try_into()?;
            Ok(Grant { user, api_key, admin_key, tenant, read_only, actor })
        },
    )
}

pub fn delete_of_tenant(tx: &Tx, tenant: TenantKey) -> Result<()> {
    tx.run("DELETE FROM links WHERE tenant_key = ?", [tenant]).map(drop)
}
