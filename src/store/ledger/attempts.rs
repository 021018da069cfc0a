//! Attempts, and the request shapes that they share.

use rusqlite::params;

use super::deliveries::DeliveryRow;
use crate::{
    domain::{
        attempt::{Attempt, AttemptLine, Cause, Outcome, Trigger},
        endpoint::url,
        error::Result,
        ids::{AttemptId, DeliveryId, DeliveryKey, EndpointKey, TenantKey},
        message::EventLabel,
        request::{RequestShape, Stamp},
        signature::Signatures,
        time::Time,
    },
    store::{
        Db, Tx,
        database::{
            columns::{Json, json},
            db::pair,
        },
    },
};

/// The key under which `shape` is stored, storing it if it differs from the endpoint's latest.
pub fn shape_key(tx: &Tx, endpoint: EndpointKey, shape_json: &str) -> Result<i64> {
    let latest = tx.optional(
        "SELECT key, shape = ?2 FROM request_shapes WHERE endpoint_key = ?1 ORDER BY key DESC LIMIT 1",
        params![endpoint, shape_json],
        pair,
    )?;
    match latest {
        Some((key, true)) => Ok(key),
        _ => tx.insert("INSERT INTO request_shapes (endpoint_key, shape) VALUES (?, ?)", params![endpoint, shape_json]),
    }
}

/// Masks the path in what earlier attempts recorded, once the URL is known to be a credential.
pub fn mask_urls(tx: &Tx, endpoint: EndpointKey) -> Result<()> {
    let shapes = tx.all(
        "SELECT key, shape FROM request_shapes WHERE endpoint_key = ?",
        [endpoint],
        pair::<i64, Json<RequestShape>>,
    )?;
    for (key, Json(shape)) in shapes {
        let masked = RequestShape { url: url::masked(&shape.url, true), ..shape };
        tx.run("UPDATE request_shapes SET shape = ?2 WHERE key = ?1", params![key, Json(masked)])?;
    }
    Ok(())
}

pub struct NewAttempt<'a> {
    pub delivery: DeliveryKey,
    pub number: u32,
    pub tenant: TenantKey,
    pub at: Time,
    pub trigger: Trigger,
    pub shape_key: i64,
    pub signatures: &'a Signatures,
    pub outcome: &'a Outcome,
}

pub fn insert(tx: &Tx, attempt: &NewAttempt) -> Result<()> {
    let outcome = attempt.outcome;
    tx.run(
        "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            attempt.delivery.event,
            attempt.delivery.endpoint,
            attempt.number,
            attempt.tenant,
            attempt.at,
            attempt.trigger == Trigger::Redrive,
            attempt.shape_key,
            outcome.duration_ms(),
            outcome.status_code,
            outcome.cause,
            outcome.error,
            attempt.signatures.0,
            outcome.response_truncated,
            outcome.status_code.map(|_| &outcome.response_body)
        ],
    )
    .map(drop)
}

pub fn successes(db: &Db, delivery: DeliveryKey) -> Result<Vec<u32>> {
    let sql = "SELECT number FROM attempts WHERE event_key = ? AND endpoint_key = ? AND cause IS NULL";
    db.all(sql, params![delivery.event, delivery.endpoint], |row| row.get(0))
}

/// An attempt that had no response stays as it is.
pub fn expunge_response(tx: &Tx, delivery: DeliveryKey, number: u32) -> Result<()> {
    tx.run(
        "UPDATE attempts SET response_body = CAST('EXPUNGED' AS BLOB), response_truncated = 0
         WHERE event_key = ? AND endpoint_key = ? AND number = ? AND response_body IS NOT NULL",
        params![delivery.event, delivery.endpoint, number],
    )
    .map(drop)
}

/// What a list shows of an attempt.
pub struct Brief {
    pub at: Time,
    pub url: String,
    pub status_code: Option<u16>,
    pub cause: Option<Cause>,
    pub duration_ms: u32,
}

pub fn brief(db: &Db, delivery: DeliveryKey, number: u32) -> Result<Option<Brief>> {
    db.optional(
        "SELECT at, shape ->> 'url', status_code, cause, duration_ms
         FROM attempts a JOIN request_shapes ON key = shape_key
         WHERE event_key = ? AND a.endpoint_key = ? AND number = ?",
        params![delivery.event, delivery.endpoint, number],
        |row| {
            Ok(Brief {
                at: row.get(0)?,
                url: row.get(1)?,
                status_code: row.get(2)?,
                cause: row.get(3)?,
                duration_ms: row.get(4)?,
            })
        },
    )
}

/// Oldest first.
pub fn of_delivery(db: &Db, row: &DeliveryRow, event: &EventLabel) -> Result<Vec<Attempt>> {
    let (delivery, id) = (row.key, DeliveryId { event: event.id, suffix: row.id_suffix });
    db.all(
        "SELECT a.*, shape FROM attempts a JOIN request_shapes ON key = shape_key
         WHERE event_key = ? AND a.endpoint_key = ? ORDER BY number",
        params![delivery.event, delivery.endpoint],
        |row| {
            let (at, shape): (Time, RequestShape) = (row.get("at")?, json(row, "shape")?);
            let signatures = &shape.signatures(row.get("signatures")?);
            let stamp = Stamp { event, timestamp: at.seconds(), signatures };
            let body = row.get_ref("response_body")?.as_blob_or_null()?;
            Ok(Attempt {
                id: AttemptId { delivery: id, number: row.get("number")? },
                at,
                trigger: if row.get("redrive")? { Trigger::Redrive } else { Trigger::Scheduled },
                request_url: shape.url,
                request_headers: shape
                    .headers
                    .into_iter()
                    .filter_map(|(name, slot)| Some((name, stamp.fill(&slot)?)))
                    .collect(),
                status_code: row.get("status_code")?,
                duration_ms: row.get("duration_ms")?,
                cause: row.get("cause")?,
                error: row.get("error")?,
                response_body: body.map(|bytes| encoding_rs::UTF_8.decode(bytes).0.into_owned()),
                response_truncated: row.get("response_truncated")?,
            })
        },
    )
}

/// Newest first.
pub fn latest(db: &Db, tenant: TenantKey, limit: usize) -> Result<Vec<AttemptLine>> {
    db.all(
        "SELECT w.id, e.id, e.type, number, status_code, error, duration_ms, at
         FROM attempts a CROSS JOIN events e ON e.key = event_key CROSS JOIN endpoints w ON w.key = endpoint_key
         WHERE a.tenant_key = ? ORDER BY at DESC, event_key DESC, endpoint_key DESC, number DESC LIMIT ?",
        params![tenant, limit],
        |row| {
            Ok(AttemptLine {
                webhook_id: row.get(0)?,
                event_id: row.get(1)?,
                event_type: row.get(2)?,
                attempt: row.get(3)?,
                status_code: row.get(4)?,
                error: row.get(5)?,
                duration_ms: row.get(6)?,
                created_at: row.get(7)?,
            })
        },
    )
}
