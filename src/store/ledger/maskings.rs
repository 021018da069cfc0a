//! Which attempts are still to be masked, and rewriting their replies.

use std::ops::Range;

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{DeliveryKey, EndpointKey, TenantKey},
        time::Time,
    },
    store::{Db, Tx, database::db::first},
};

pub struct Masking {
    key: i64,
    pub endpoint: EndpointKey,
    /// When those attempts began.
    pub remaining: Range<Time>,
}

pub fn insert(tx: &Tx, endpoint: EndpointKey, due_at: Time, remaining: Range<Time>) -> Result<Masking> {
    let sql = "INSERT INTO maskings (endpoint_key, due_at, since, until) VALUES (?, ?, ?, ?)";
    let key = tx.insert(sql, params![endpoint, due_at, remaining.start, remaining.end])?;
    Ok(Masking { key, endpoint, remaining })
}

pub fn next_due(db: &Db, now: Time) -> Result<Option<Masking>> {
    db.optional("SELECT key, endpoint_key, since, until FROM maskings WHERE due_at <= ? LIMIT 1", [now], |row| {
        Ok(Masking { key: row.get(0)?, endpoint: row.get(1)?, remaining: row.get(2)?..row.get(3)? })
    })
}

/// Notes that all from `reached` onwards are done.
pub fn advance(tx: &Tx, masking: &Masking, reached: Time) -> Result<()> {
    match reached > masking.remaining.start {
        true => tx.run("UPDATE maskings SET until = ?2 WHERE key = ?1", params![masking.key, reached]).map(drop),
        false => tx.run("DELETE FROM maskings WHERE key = ?", [masking.key]).map(drop),
    }
}

/// What a receiver said in one attempt.
pub struct StoredResponse {
    delivery: DeliveryKey,
    number: u32,
    pub is_redirect: bool,
    pub error: Option<String>,
    pub body: Vec<u8>,
    pub is_cut: bool,
}

/// The endpoint's among about `rows` of its tenant's latest attempts, which is how they are indexed, and the time that
/// they reach back to.
pub fn latest_replies(
    db: &Db,
    tenant: TenantKey,
    masking: &Masking,
    rows: usize,
) -> Result<(Vec<StoredResponse>, Time)> {
    let Range { start, end } = masking.remaining;
    let sql = "SELECT at FROM attempts WHERE tenant_key = ? AND at >= ? AND at < ? ORDER BY at DESC LIMIT 1 OFFSET ?";
    let reached = db.optional(sql, params![tenant, start, end, rows], first)?.unwrap_or(start);
    let replies = db.all(
        "SELECT event_key, number, cause IS 'redirect', error, response_body, response_truncated FROM attempts
         WHERE tenant_key = ? AND at >= ? AND at < ? AND endpoint_key = ? AND response_body IS NOT NULL",
        params![tenant, reached, end, masking.endpoint],
        |row| {
            Ok(StoredResponse {
                delivery: DeliveryKey { event: row.get(0)?, endpoint: masking.endpoint },
                number: row.get(1)?,
                is_redirect: row.get(2)?,
                error: row.get(3)?,
                body: row.get(4)?,
                is_cut: row.get(5)?,
            })
        },
    )?;
    Ok((replies, reached))
}

pub fn rewrite(tx: &Tx, reply: &StoredResponse, error: Option<&str>, body: &[u8]) -> Result<()> {
    tx.run(
        "UPDATE attempts SET error = ?4, response_body = ?5 WHERE event_key = ?1 AND endpoint_key = ?2 AND number = ?3",
        params![reply.delivery.event, reply.delivery.endpoint, reply.number, error, body],
    )
    .map(drop)
}
