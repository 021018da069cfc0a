//! Dead letters that no alert has told of yet.

use rusqlite::params;

use crate::{
    domain::{attempt::Cause, error::Result, ids::EndpointKey, time::Time},
    store::{Db, Tx, database::db::first},
};

pub struct Untold {
    pub endpoint: EndpointKey,
    pub count: u64,
    pub last_cause: Option<Cause>,
    pub due_at: Time,
}

/// Returns whether they are the first since the endpoint's last alert. Only those can put its next one off.
pub fn add(tx: &Tx, untold: &Untold) -> Result<bool> {
    let sql = "INSERT INTO dead_letter_alerts (endpoint_key, untold, last_cause, due_at) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET untold = untold + ?2, last_cause = ?3, due_at = iif(untold = 0, max(due_at, ?4), due_at)
               RETURNING untold = ?2";
    tx.one(sql, params![untold.endpoint, untold.count, untold.last_cause, untold.due_at], first)
}

/// The soonest first.
pub fn next(db: &Db, limit: usize) -> Result<Vec<Untold>> {
    let sql = "SELECT endpoint_key, untold, last_cause, due_at FROM dead_letter_alerts
               WHERE untold > 0 AND due_at >= 0 ORDER BY due_at LIMIT ?";
    db.all(sql, [limit], |row| {
        let (endpoint, count, last_cause, due_at) = row.try_into()?;
        Ok(Untold { endpoint, count, last_cause, due_at })
    })
}

pub fn mark_told(tx: &Tx, endpoint: EndpointKey, quiet_until: Time) -> Result<()> {
    let sql = "UPDATE dead_letter_alerts SET untold = 0, due_at = ?2 WHERE endpoint_key = ?1";
    tx.run(sql, params![endpoint, quiet_until]).map(drop)
}
