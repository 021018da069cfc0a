//! The queue of mail to customers, and its recipients.

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{EndpointKey, TenantKey},
        mail::{Notice, limits::Counted},
        time::Time,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
            db::first,
        },
    },
};

pub struct QueuedMail {
    pub key: i64,
    pub endpoint: EndpointKey,
    pub address: String,
    pub notice: Notice,
    pub released_at: Time,
    pub due_at: Time,
    pub failures: u32,
    /// `None` if the recipient has stopped their mail.
    pub stop_token: Option<String>,
}

pub fn insert(tx: &Tx, tenant: TenantKey, mail: &Counted, notice: &Notice) -> Result<()> {
    tx.run(
        "INSERT INTO mails (tenant_key, endpoint_key, address, notice, released_at, due_at) VALUES (?1, ?2, ?3, ?4, ?5, ?5)",
        params![tenant, mail.endpoint, mail.address, Json(notice), mail.released_at],
    )
    .map(drop)
}

/// Those that were released after `since`, or will be, in that order.
pub fn counted(db: &Db, tenant: TenantKey, since: Time) -> Result<Vec<Counted>> {
    let sql = "SELECT * FROM mails WHERE tenant_key = ? AND released_at > ? ORDER BY released_at, key";
    db.all(sql, params![tenant, since], |row| {
        Ok(Counted {
            endpoint: row.get("endpoint_key")?,
            address: row.get("address")?,
            news: json::<Notice>(row, "notice")?.news,
            released_at: row.get("released_at")?,
        })
    })
}

/// False if none was held.
pub fn delete_held(tx: &Tx, endpoint: EndpointKey, address: &str) -> Result<bool> {
    let sql = "DELETE FROM mails WHERE endpoint_key = ? AND address = ? AND due_at IS NOT NULL AND released_at > ?";
    Ok(tx.run(sql, params![endpoint, address, tx.now])? > 0)
}

/// The one that is due first. None overtakes an earlier one about the same endpoint to the same address.
pub fn next(db: &Db) -> Result<Option<QueuedMail>> {
    db.optional(
        "SELECT m.*, r.token FROM mails m
         LEFT JOIN recipients r ON r.tenant_key = m.tenant_key AND r.address = m.address AND r.expires_at IS NOT NULL
         WHERE m.due_at IS NOT NULL AND NOT EXISTS (SELECT 1 FROM mails e
           WHERE e.endpoint_key = m.endpoint_key AND e.address = m.address AND e.due_at IS NOT NULL AND e.key < m.key)
         ORDER BY m.due_at LIMIT 1",
        [],
        |row| {
            Ok(QueuedMail {
                key: row.get("key")?,
                endpoint: row.get("endpoint_key")?,
                address: row.get("address")?,
                notice: json(row, "notice")?,
                released_at: row.get("released_at")?,
                due_at: row.get("due_at")?,
                failures: row.get("failures")?,
                stop_token: row.get("token")?,
            })
        },
    )
}

pub fn put_off(tx: &Tx, key: i64, until: Time) -> Result<()> {
    tx.run("UPDATE mails SET due_at = ?2, failures = failures + 1 WHERE key = ?1", params![key, until]).map(drop)
}

pub fn finish(tx: &Tx, key: i64) -> Result<()> {
    tx.run("UPDATE mails SET due_at = NULL WHERE key = ?", [key]).map(drop)
}

/// Those that have been tried, and are not sent yet.
pub fn count_retrying(db: &Db) -> Result<u64> {
    db.one("SELECT count(*) FROM mails WHERE due_at IS NOT NULL AND failures > 0", [], first)
}

/// A new recipient gets `token`. False if they have stopped their mail.
pub fn keep_recipient(tx: &Tx, tenant: TenantKey, address: &str, token: &str, until: Time) -> Result<bool> {
    let sql = "INSERT INTO recipients (tenant_key, address, token, expires_at) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (tenant_key, address) DO UPDATE SET expires_at = ?4 WHERE expires_at IS NOT NULL";
    Ok(tx.run(sql, params![tenant, address, token, until])? > 0)
}

pub fn has_stopped(db: &Db, tenant: TenantKey, address: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM recipients WHERE tenant_key = ? AND address = ? AND expires_at IS NULL";
    Ok(db.optional(sql, params![tenant, address], |_| Ok(()))?.is_some())
}

pub struct Recipient {
    pub address: String,
    pub has_stopped: bool,
}

pub fn recipient(db: &Db, token: &str) -> Result<Option<Recipient>> {
    db.optional("SELECT address, expires_at IS NULL FROM recipients WHERE token = ?", [token], |row| {
        Ok(Recipient { address: row.get(0)?, has_stopped: row.get(1)? })
    })
}

/// With no expiry, their mail is stopped.
pub fn set_recipients_expiry(tx: &Tx, token: &str, expires_at: Option<Time>) -> Result<()> {
    tx.run("UPDATE recipients SET expires_at = ?2 WHERE token = ?1", params![token, expires_at]).map(drop)
}
