//! The tenants whose attempts are followed, and the journal of the order in which those were committed.

use rusqlite::{Row, params};

use crate::{
    domain::{
        attempt::{AttemptSummary, Trigger},
        error::Result,
        ids::{AttemptId, DeliveryId, DeliveryKey, TenantKey},
        time::Time,
    },
    signals::Effect,
    store::{Db, Tx, database::db::first},
};

/// An unbroken time in which a tenant's attempts are entered in the journal.
#[derive(Clone, Copy)]
pub struct Following {
    pub key: i64,
    pub ends_at: Time,
    pub last_position: i64,
}

/// A delivery, and the number of one of its attempts.
pub type AttemptRow = (DeliveryKey, u32);

fn attempt_row(row: &Row) -> rusqlite::Result<AttemptRow> {
    Ok((DeliveryKey { event: row.get("event_key")?, endpoint: row.get("endpoint_key")? }, row.get("number")?))
}

pub fn of_tenant(db: &Db, tenant: TenantKey) -> Result<Option<Following>> {
    db.optional("SELECT key, ends_at, last_position FROM followings WHERE tenant_key = ?", [tenant], |row| {
        Ok(Following { key: row.get(0)?, ends_at: row.get(1)?, last_position: row.get(2)? })
    })
}

/// Begins a following, or makes it last longer.
pub fn keep_until(tx: &Tx, tenant: TenantKey, end: Time) -> Result<()> {
    tx.run(
        "INSERT INTO followings (tenant_key, ends_at) SELECT key, ?2 FROM tenants WHERE key = ?1
         ON CONFLICT DO UPDATE SET ends_at = ?2",
        params![tenant, end],
    )
    .map(drop)
}

/// Enters an attempt that is being written.
pub fn enter(tx: &Tx, following: &mut Following, (delivery, number): AttemptRow) -> Result<()> {
    following.last_position += 1;
    tx.run(
        "INSERT INTO attempt_journal VALUES (?, ?, ?, ?, ?, ?)",
        params![following.key, following.last_position, tx.now, delivery.event, delivery.endpoint, number],
    )
    .map(drop)
}

/// Must follow [`enter`], in the same change.
pub fn save(tx: &mut Tx, tenant: TenantKey, following: Following) -> Result<()> {
    tx.after_commit(Effect::Attempted(tenant));
    tx.run("UPDATE followings SET last_position = ?2 WHERE key = ?1", [following.key, following.last_position])
        .map(drop)
}

/// `None` unless the journal has that entry.
pub fn committed_at(db: &Db, following: i64, position: i64) -> Result<Option<Time>> {
    let sql = "SELECT committed_at FROM attempt_journal WHERE following_key = ? AND position = ?";
    db.optional(sql, [following, position], first)
}

/// The entries after a position, each with its own and its time.
pub fn entries(db: &Db, following: i64, after: i64, limit: usize) -> Result<Vec<(i64, Time, AttemptRow)>> {
    db.all(
        "SELECT * FROM attempt_journal WHERE following_key = ? AND position > ? ORDER BY position LIMIT ?",
        params![following, after, limit],
        |row| Ok((row.get("position")?, row.get("committed_at")?, attempt_row(row)?)),
    )
}

pub fn is_entered_after(db: &Db, following: i64, position: i64, (delivery, number): AttemptRow) -> Result<bool> {
    db.one(
        "SELECT EXISTS (SELECT 1 FROM attempt_journal INDEXED BY attempt_journal_by_attempt
                        WHERE event_key = ? AND endpoint_key = ? AND number = ? AND following_key = ? AND position > ?)",
        params![delivery.event, delivery.endpoint, number, following, position],
        first,
    )
}

/// A tenant's attempts in the order in which they began, from the one after `after`.
pub fn by_start(
    db: &Db,
    tenant: TenantKey,
    after: (Time, AttemptRow),
    limit: usize,
) -> Result<Vec<(Time, AttemptRow)>> {
    let (at, (delivery, number)) = after;
    db.all(
        "SELECT at, event_key, endpoint_key, number FROM attempts
         WHERE tenant_key = ? AND (at, event_key, endpoint_key, number) > (?, ?, ?, ?)
         ORDER BY at, event_key, endpoint_key, number LIMIT ?",
        params![tenant, at, delivery.event, delivery.endpoint, number, limit],
        |row| Ok((row.get("at")?, attempt_row(row)?)),
    )
}

/// `None` if it has been pruned or erased.
pub fn summary(db: &Db, (delivery, number): AttemptRow) -> Result<Option<AttemptSummary>> {
    db.optional(
        "SELECT e.id, d.id_suffix, w.id, e.type, at, redrive, shape ->> 'url', status_code, duration_ms, cause, error
         FROM attempts a JOIN deliveries d USING (event_key, endpoint_key) JOIN events e ON e.key = a.event_key
         JOIN endpoints w ON w.key = a.endpoint_key JOIN request_shapes s ON s.key = shape_key
         WHERE a.event_key = ? AND a.endpoint_key = ? AND number = ?",
        params![delivery.event, delivery.endpoint, number],
        |row| {
            let delivery = DeliveryId { event: row.get(0)?, suffix: row.get(1)? };
            Ok(AttemptSummary {
                id: AttemptId { delivery, number },
                delivery_id: delivery,
                endpoint_id: row.get(2)?,
                event_id: delivery.event,
                event_type: row.get(3)?,
                number,
                at: row.get(4)?,
                trigger: if row.get(5)? { Trigger::Redrive } else { Trigger::Scheduled },
                request_url: row.get(6)?,
                status_code: row.get(7)?,
                duration_ms: row.get(8)?,
                cause: row.get(9)?,
                error: row.get(10)?,
            })
        },
    )
}

/// Ends the followings whose time is up, and removes about `limit` entries that are theirs or from before `kept_since`.
/// Returns whether any may be left.
pub fn expire(tx: &Tx, kept_since: Time, limit: usize) -> Result<bool> {
    tx.run("UPDATE followings SET tenant_key = NULL WHERE ends_at <= ? AND tenant_key IS NOT NULL", [tx.now])?;
    let mut left = limit;
    let followings: Vec<(i64, bool)> =
        tx.all("SELECT key, tenant_key IS NULL FROM followings", [], |row| row.try_into())?;
    for (key, has_ended) in followings {
        // Only from the oldest end, whatever the clock has done, so that what is left has no gaps.
        let is_old = |(_, committed_at, _): &&(i64, Time, AttemptRow)| has_ended || *committed_at < kept_since;
        if entries(tx, key, 0, 1)?.first().is_some_and(|oldest| is_old(&oldest))
            && let Some((through, ..)) = entries(tx, key, 0, left)?.iter().take_while(is_old).last()
        {
            left -= tx.run("DELETE FROM attempt_journal WHERE following_key = ? AND position <= ?", [key, *through])?;
        }
        if left == 0 {
            return Ok(true);
        }
        if has_ended {
            tx.run("DELETE FROM followings WHERE key = ?", [key])?;
        }
    }
    Ok(false)
}
