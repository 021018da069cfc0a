//! Endpoints and their health.

use rusqlite::{Row, params};

use super::tenants;
use crate::{
    domain::{
        endpoint::{EndpointRecord, FAILING_AFTER, Health, PausedReason, Provenance},
        error::{Error, Result},
        ids::{EndpointId, EndpointKey, TenantKey},
        page::{Page, Paging},
        report::Era,
        routing::{Routing, Subscription},
        stats::Ranking,
        tenant::TenantRef,
    },
    signals::{Effect, LaneSignal},
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
            db::{first, pair},
        },
    },
};

/// Reads the fifteen columns of `endpoint_health` after its key, which come first in the row.
fn read_health(row: &Row) -> rusqlite::Result<Health> {
    Ok(Health {
        backlog: row.get(1)?,
        dead_lettered: row.get(2)?,
        expired_unsent: row.get(3)?,
        failures_in_a_row: row.get(4)?,
        failing_since: row.get(5)?,
        last_success_at: row.get(6)?,
        last_attempt_at: row.get(7)?,
        last_state: row.get(8)?,
        last_status_code: row.get(9)?,
        last_cause: row.get(10)?,
        held_until: row.get(11)?,
        // A lane that has run out of work does not say that it has forgotten its rate.
        is_slowed: row.get(12)? && row.get::<_, u64>(1)? > 0,
        era: Era { url_changes: row.get(13)?, holds_ended: row.get(14)? },
        is_alerted: row.get(15)?,
    })
}

/// Deleted ones too.
pub fn get(db: &Db, key: EndpointKey) -> Result<Option<EndpointRecord>> {
    db.optional(
        "SELECT h.*, w.id, w.tenant_key, coalesce(t.id, ''), w.profile, p.definition, w.settings, w.credentials,
                w.previous_secret_expires_at, w.paused_at, w.paused_reason, w.created_at, w.deleted_at IS NOT NULL,
                coalesce(w.updated_at, w.created_at), w.skipping, t.rate_limit_per_second, w.readable, w.imported_id
         FROM endpoints w
         JOIN endpoint_health h ON h.endpoint_key = w.key
         JOIN tenants t ON t.key = w.tenant_key
         JOIN profiles p ON p.name = w.profile
         WHERE w.key = ?",
        [key],
        |row| {
            Ok(EndpointRecord {
                key,
                health: read_health(row)?,
                id: row.get(16)?,
                tenant: TenantRef { key: row.get(17)?, id: row.get(18)? },
                profile_name: row.get(19)?,
                profile: json(row, 20)?,
                settings: json(row, 21)?,
                sealed_credentials: row.get(22)?,
                previous_secret_expires_at: row.get(23)?,
                paused_at: row.get(24)?,
                paused_reason: row.get(25)?,
                created_at: row.get(26)?,
                deleted: row.get(27)?,
                updated_at: row.get(28)?,
                is_skipping: row.get(29)?,
                default_rate_limit: row.get(30)?,
                provenance: Provenance { is_readable: row.get(31)?, imported_id: row.get(32)? },
            })
        },
    )
}

fn get_all(db: &Db, keys: Vec<EndpointKey>) -> Result<Vec<EndpointRecord>> {
    keys.into_iter().filter_map(|key| get(db, key).transpose()).collect()
}

/// Deleted ones too.
pub fn key_of(db: &Db, tenant: TenantKey, id: EndpointId) -> Result<Option<EndpointKey>> {
    db.optional("SELECT key FROM endpoints WHERE id = ? AND tenant_key = ?", params![id, tenant], first)
}

pub fn find(db: &Db, tenant: TenantKey, id: EndpointId) -> Result<EndpointRecord> {
    let endpoint = key_of(db, tenant, id)?.map(|key| get(db, key)).transpose()?.flatten();
    endpoint.filter(|endpoint| !endpoint.deleted).ok_or_else(|| Error::not_found("endpoint"))
}

/// The endpoint that has `name` as its id, its uid or its imported id.
pub fn named(db: &Db, tenant: TenantKey, name: &str) -> Result<Option<EndpointRecord>> {
    let key = db.optional(
        "SELECT key FROM endpoints
         WHERE tenant_key = ? AND deleted_at IS NULL AND (+id = ? OR ? IN (imported_id, settings ->> 'uid'))",
        params![tenant, name.parse::<EndpointId>().ok(), name],
        first,
    )?;
    key.map_or(Ok(None), |key| get(db, key))
}

/// Newest first.
pub fn of_tenant(db: &Db, tenant: TenantKey) -> Result<Vec<EndpointRecord>> {
    let sql = "SELECT key FROM endpoints WHERE tenant_key = ? AND deleted_at IS NULL ORDER BY key DESC";
    get_all(db, db.all(sql, [tenant], first)?)
}

/// About how large the tenant's endpoints are as JSON. Their settings are measured without being read.
pub fn bytes_of_tenant(db: &Db, tenant: TenantKey) -> Result<usize> {
    db.one(
        "SELECT coalesce(sum(octet_length(settings) + 512), 0) FROM endpoints WHERE tenant_key = ? AND deleted_at IS NULL",
        [tenant],
        first,
    )
}

/// Every endpoint that the tenant's ledger may refer to, and whether it is deleted.
pub fn keys_of_tenant(db: &Db, tenant: TenantKey) -> Result<Vec<(EndpointKey, bool)>> {
    db.all("SELECT key, deleted_at IS NOT NULL FROM endpoints WHERE tenant_key = ? ORDER BY key DESC", [tenant], pair)
}

/// `(active, paused)`.
pub fn count(db: &Db, tenant: TenantKey) -> Result<(u64, u64)> {
    db.one(
        "SELECT count(*) - count(paused_at), count(paused_at) FROM endpoints WHERE tenant_key = ? AND deleted_at IS NULL",
        [tenant],
        pair,
    )
}

pub fn of_all_tenants(db: &Db, paused: Option<bool>, paging: Paging) -> Result<Page<EndpointRecord>> {
    let keys = db.all(
        "SELECT key FROM endpoints
         WHERE key < ?1 AND deleted_at IS NULL AND (?2 IS NULL OR (paused_at IS NOT NULL) = ?2)
         ORDER BY key DESC LIMIT ?3",
        params![paging.before.0, paused, paging.fetch()],
        first,
    )?;
    Ok(paging.page(get_all(db, keys)?.into_iter().map(|endpoint| ((endpoint.key.0, 0), endpoint)).collect()))
}

/// Paused and failing endpoints of all tenants, those that Hookwell paused first.
pub fn in_trouble(db: &Db, limit: usize) -> Result<Vec<EndpointRecord>> {
    let keys = db.all(
        "SELECT key FROM endpoints JOIN endpoint_health ON endpoint_key = key
         WHERE deleted_at IS NULL AND (paused_at IS NOT NULL OR failures_in_a_row >= ?)
         ORDER BY CASE WHEN paused_reason IS NULL THEN 1 WHEN paused_reason = 'manual' THEN 2 ELSE 0 END, backlog DESC
         LIMIT ?",
        params![FAILING_AFTER, limit],
        first,
    )?;
    get_all(db, keys)
}

/// Endpoints of all tenants, those with the most of something first.
pub fn ranked(db: &Db, by: Ranking, first_hour: i64, limit: usize) -> Result<Vec<EndpointRecord>> {
    let keys = match by {
        Ranking::Trouble => return in_trouble(db, limit),
        Ranking::Busiest => db.all(
            "SELECT key FROM endpoints LEFT JOIN
               (SELECT endpoint_key, sum(deliveries) AS amount FROM hourly_counts WHERE hour >= ? GROUP BY endpoint_key)
               ON endpoint_key = key
             WHERE deleted_at IS NULL ORDER BY amount DESC, key DESC LIMIT ?",
            params![first_hour, limit],
            first,
        ),
        Ranking::Waiting | Ranking::DeadLettered | Ranking::Expired => db.all(
            "SELECT key, CASE ? WHEN 'waiting' THEN backlog WHEN 'expired' THEN expired_unsent ELSE dead_lettered END AS amount
             FROM endpoints JOIN endpoint_health ON endpoint_key = key
             WHERE deleted_at IS NULL AND amount > 0 ORDER BY amount DESC, key DESC LIMIT ?",
            params![<&str>::from(by), limit],
            first,
        ),
    };
    get_all(db, keys?)
}

/// Those that need a lane.
pub fn with_work(db: &Db) -> Result<Vec<(EndpointKey, TenantKey)>> {
    db.all(
        "SELECT key, tenant_key FROM endpoint_health JOIN endpoints ON key = endpoint_key
         WHERE backlog > 0 AND deleted_at IS NULL
           AND (paused_at IS NULL OR EXISTS (SELECT 1 FROM forced_tests f WHERE f.endpoint_key = key))",
        [],
        pair,
    )
}

pub fn routing(db: &Db, tenant_id: &str) -> Result<Routing> {
    let tenant = tenants::find(db, tenant_id)?;
    let endpoints = of_tenant(db, tenant.key)?;
    let subscriptions = endpoints.iter().rev().filter(|it| !it.is_skipping).map(Subscription::new).collect();
    Ok(Routing { changes: tenants::revisions(db, tenant.key)?.0, tenant, subscriptions })
}

/// Returns its key; the one in the record is not looked at.
pub fn insert(tx: &mut Tx, endpoint: &EndpointRecord) -> Result<EndpointKey> {
    let key = tx.insert(
        "INSERT INTO endpoints (id, tenant_key, profile, settings, credentials, created_at, readable, imported_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            endpoint.id,
            endpoint.tenant.key,
            endpoint.profile_name,
            Json(&endpoint.settings),
            endpoint.sealed_credentials,
            endpoint.created_at,
            endpoint.provenance.is_readable,
            endpoint.provenance.imported_id
        ],
    )?;
    tx.run("INSERT INTO endpoint_health (endpoint_key) VALUES (?)", [key])?;
    Ok(EndpointKey(key))
}

/// Saves its settings and credentials, and tells its lane.
pub fn update(tx: &mut Tx, endpoint: &EndpointRecord) -> Result<()> {
    tx.after_commit(Effect::Lane(endpoint.key, LaneSignal::Changed));
    tx.run(
        "UPDATE endpoints SET profile = ?2, settings = ?3, credentials = ?4, previous_secret_expires_at = ?5, updated_at = ?6
         WHERE key = ?1",
        params![
            endpoint.key,
            endpoint.profile_name,
            Json(&endpoint.settings),
            endpoint.sealed_credentials,
            endpoint.previous_secret_expires_at,
            endpoint.updated_at
        ],
    )
    .map(drop)
}

/// `None` resumes it. False if it was paused, or active, already.
pub fn set_paused(tx: &mut Tx, key: EndpointKey, reason: Option<PausedReason>) -> Result<bool> {
    tx.after_commit(Effect::Lane(key, LaneSignal::Changed));
    let changed = tx.run(
        "UPDATE endpoints SET paused_at = ?2, paused_reason = ?3 WHERE key = ?1 AND (paused_at IS NULL) <> (?2 IS NULL)",
        params![key, reason.map(|_| tx.now), reason],
    )?;
    Ok(changed > 0)
}

/// Whether new events pass a paused endpoint by. False if that was so already.
pub fn set_skipping(tx: &mut Tx, endpoint: &EndpointRecord, skips: bool) -> Result<bool> {
    if skips == endpoint.is_skipping {
        return Ok(false);
    }
    tenants::routing_changed(tx, &endpoint.tenant)?;
    tx.run("UPDATE endpoints SET skipping = ?2 WHERE key = ?1", params![endpoint.key, skips]).map(|_| true)
}

/// For when a person acts on the endpoint, and so says that it should be tried now whatever its receiver asked for.
pub fn end_hold(tx: &mut Tx, key: EndpointKey) -> Result<()> {
    tx.after_commit(Effect::Lane(key, LaneSignal::Changed));
    let sql = "UPDATE endpoint_health SET held_until = NULL, slowed = 0, holds_ended = holds_ended + 1 WHERE endpoint_key = ?";
    tx.run(sql, [key]).map(drop)
}

/// From now on, what the old URL said or has yet to say is not held against the endpoint.
pub fn note_new_url(tx: &mut Tx, key: EndpointKey) -> Result<()> {
    tx.run("UPDATE endpoint_health SET url_changes = url_changes + 1 WHERE endpoint_key = ?", [key])?;
    end_hold(tx, key)
}

/// Drops its credentials at once. `upkeep` cancels what waits.
pub fn mark_deleted(tx: &mut Tx, key: EndpointKey) -> Result<()> {
    tx.after_commit(Effect::Lane(key, LaneSignal::Changed));
    tx.run("UPDATE endpoints SET deleted_at = ?2, credentials = x'' WHERE key = ?1", params![key, tx.now])?;
    set_needs_sweep(tx, key, true)
}

pub fn set_needs_sweep(tx: &mut Tx, key: EndpointKey, needed: bool) -> Result<()> {
    if needed {
        tx.after_commit(Effect::ChoresDue);
    }
    tx.run("UPDATE endpoints SET needs_sweep = ?2 WHERE key = ?1", params![key, needed]).map(drop)
}

pub fn next_to_sweep(db: &Db) -> Result<Option<EndpointRecord>> {
    Ok(get_all(db, db.all("SELECT key FROM endpoints WHERE needs_sweep LIMIT 1", [], first)?)?.pop())
}

/// What settling an attempt needs to know, without the cost of [`get`].
pub struct Standing {
    pub tenant: TenantKey,
    pub deleted: bool,
    pub is_paused: bool,
    pub health: Health,
}

pub fn standing(db: &Db, key: EndpointKey) -> Result<Option<Standing>> {
    db.optional(
        "SELECT h.*, tenant_key, deleted_at IS NOT NULL, paused_at IS NOT NULL
         FROM endpoint_health h JOIN endpoints ON key = endpoint_key WHERE endpoint_key = ?",
        [key],
        |row| {
            Ok(Standing {
                health: read_health(row)?,
                tenant: row.get(16)?,
                deleted: row.get(17)?,
                is_paused: row.get(18)?,
            })
        },
    )
}

/// Saves what attempts have shown. The counters are the tally's.
pub fn save_health(tx: &Tx, key: EndpointKey, health: &Health) -> Result<()> {
    tx.run(
        "UPDATE endpoint_health SET failures_in_a_row = ?2, failing_since = ?3, last_success_at = ?4,
                last_attempt_at = ?5, last_state = ?6, last_status_code = ?7, last_cause = ?8,
             held_until = ?9, slowed = ?10, alerted = ?11
         WHERE endpoint_key = ?1",
        params![
            key,
            health.failures_in_a_row,
            health.failing_since,
            health.last_success_at,
            health.last_attempt_at,
            health.last_state,
            health.last_status_code,
            health.last_cause,
            health.held_until,
            health.is_slowed,
            health.is_alerted
        ],
    )
    .map(drop)
}

pub fn count_expired_unsent(tx: &Tx, key: EndpointKey, count: usize) -> Result<()> {
    tx.run(
        "UPDATE endpoint_health SET expired_unsent = expired_unsent + ?2 WHERE endpoint_key = ?1",
        params![key, count],
    )
    .map(drop)
}
