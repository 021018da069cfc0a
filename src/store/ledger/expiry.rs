//! Removing the small things that have had their time. Events are `ledger::remove`'s.

use rusqlite::params;

use super::{followings, revisions};
use crate::{
    domain::{
        attempt::FOLLOWED_FOR,
        error::Result,
        mail::limits::PATIENCE,
        time::{DAY, Time},
    },
    store::Tx,
};

const BATCH: usize = 500;

/// Removes a batch of each kind. Returns whether any is left.
pub fn remove_batch(tx: &Tx, retained_since: Time) -> Result<bool> {
    let now = tx.now.millis();
    // Pages show the last 24 hours.
    let oldest_hour = (tx.now - 2 * DAY).hour();
    let statements = [
        ("DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions WHERE expires_at <= ? LIMIT ?)", now),
        ("DELETE FROM links WHERE rowid IN (SELECT rowid FROM links WHERE expires_at <= ? LIMIT ?)", now),
        ("DELETE FROM presentations WHERE rowid IN (SELECT rowid FROM presentations WHERE expires_at <= ? LIMIT ?)", now),
        ("DELETE FROM recipients WHERE rowid IN (SELECT rowid FROM recipients WHERE expires_at <= ? LIMIT ?)", now),
        (
            "DELETE FROM mails WHERE key IN (SELECT key FROM mails WHERE released_at < ? LIMIT ?)",
            (tx.now - PATIENCE - DAY).millis(),
        ),
        ("DELETE FROM replies WHERE rowid IN (SELECT rowid FROM replies WHERE expires_at <= ? LIMIT ?)", now),
        ("DELETE FROM audit WHERE key IN (SELECT key FROM audit WHERE at < ? LIMIT ?)", (tx.now - 365 * DAY).millis()),
        (
            "DELETE FROM recoveries WHERE key IN (SELECT key FROM recoveries WHERE created_at < ? AND remaining = '[]' LIMIT ?)",
            retained_since.millis(),
        ),
        (
            "DELETE FROM hourly_counts WHERE (tenant_key, hour, endpoint_key) IN
               (SELECT tenant_key, hour, endpoint_key FROM tenants CROSS JOIN hourly_counts ON tenant_key = key WHERE hour < ? LIMIT ?)",
            oldest_hour,
        ),
        (
            "DELETE FROM hourly_durations WHERE (tenant_key, hour, duration_ms) IN
               (SELECT tenant_key, hour, duration_ms FROM tenants CROSS JOIN hourly_durations ON tenant_key = key WHERE hour < ? LIMIT ?)",
            oldest_hour,
        ),
        (
            "DELETE FROM endpoints WHERE key IN
               (SELECT key FROM endpoints INDEXED BY endpoints_deleted
                WHERE deleted_at <= ? AND NOT EXISTS (SELECT 1 FROM deliveries WHERE endpoint_key = key) LIMIT ?)",
            now,
        ),
    ];
    let mut more = revisions::remove_unused(tx, BATCH)? == BATCH;
    more |= followings::expire(tx, tx.now - FOLLOWED_FOR, BATCH)?;
    for (sql, before) in statements {
        more |= tx.run(sql, params![before, BATCH])? == BATCH;
    }
    tx.run("DELETE FROM clock_steps WHERE event_key <= (SELECT min(key) FROM events)", [])?;
    Ok(more)
}
