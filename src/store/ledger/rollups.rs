//! Hourly roll-ups, which dashboards read instead of the ledger.

use std::{
    collections::{BTreeMap, HashMap},
    ops::RangeInclusive,
};

use rusqlite::{Row, params};

use super::queue;
use crate::{
    domain::{
        attempt::Outcome,
        error::Result,
        ids::{EndpointId, EndpointKey, TenantKey},
        stats::{self, Counts, Gauges},
        time::Time,
    },
    store::{Db, Tx, database::db::pair, settings::tenants},
};

/// One endpoint's attempts, summed before they are written.
#[derive(Default)]
pub struct AttemptSums {
    counts: BTreeMap<i64, Counts>,
    durations: BTreeMap<(i64, u32), u64>,
}

impl AttemptSums {
    pub fn add(&mut self, at: Time, is_first: bool, outcome: &Outcome) {
        let succeeded = outcome.cause.is_none();
        *self.counts.entry(at.hour()).or_default() += Counts {
            deliveries: 0,
            successes: succeeded.into(),
            failures: (!succeeded).into(),
            first_attempts: is_first.into(),
            first_successes: (is_first && succeeded).into(),
        };
        *self.durations.entry((at.hour(), stats::duration_bucket(outcome.duration_ms()))).or_default() += 1;
    }

    pub fn write(self, tx: &Tx, tenant: TenantKey, endpoint: EndpointKey) -> Result<()> {
        for (hour, counts) in self.counts {
            tx.run(
                "INSERT INTO hourly_counts VALUES (?1, ?2, ?3, 0, ?4, ?5, ?6, ?7)
                 ON CONFLICT DO UPDATE SET successes = successes + ?4, failures = failures + ?5,
                   first_attempts = first_attempts + ?6, first_successes = first_successes + ?7",
                params![
                    tenant,
                    hour,
                    endpoint,
                    counts.successes,
                    counts.failures,
                    counts.first_attempts,
                    counts.first_successes
                ],
            )?;
        }
        for ((hour, duration_ms), attempts) in self.durations {
            tx.run(
                "INSERT INTO hourly_durations VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET attempts = attempts + ?4",
                params![tenant, hour, duration_ms, attempts],
            )?;
        }
        Ok(())
    }
}

/// Reads an hour and its five counts from the start of a row.
fn read(row: &Row) -> rusqlite::Result<(i64, Counts)> {
    let (deliveries, successes, failures) = (row.get(1)?, row.get(2)?, row.get(3)?);
    Ok((
        row.get(0)?,
        Counts { deliveries, successes, failures, first_attempts: row.get(4)?, first_successes: row.get(5)? },
    ))
}

/// One entry for each of `hours`, oldest first. `None` sums all tenants.
pub fn by_hour(db: &Db, tenant: Option<TenantKey>, hours: &RangeInclusive<i64>) -> Result<Vec<Counts>> {
    let (low, high) = tenants::key_range(tenant);
    let rows = db.all(
        "SELECT hour, sum(deliveries), sum(successes), sum(failures), sum(first_attempts), sum(first_successes)
         FROM tenants CROSS JOIN hourly_counts ON tenant_key = key
         WHERE key BETWEEN ? AND ? AND hour BETWEEN ? AND ? GROUP BY key, hour",
        params![low, high, hours.start(), hours.end()],
        read,
    )?;
    let mut series = vec![Counts::default(); hours.clone().count()];
    for (hour, counts) in rows {
        series[(hour - hours.start()) as usize] += counts;
    }
    Ok(series)
}

/// As [`by_hour`], for each of a tenant's endpoints that had any traffic.
pub fn by_endpoint(
    db: &Db,
    tenant: TenantKey,
    hours: &RangeInclusive<i64>,
) -> Result<HashMap<EndpointId, Vec<Counts>>> {
    let rows = db.all(
        "SELECT hour, deliveries, successes, failures, first_attempts, first_successes, id
         FROM hourly_counts h CROSS JOIN endpoints ON key = endpoint_key WHERE h.tenant_key = ? AND hour BETWEEN ? AND ?",
        params![tenant, hours.start(), hours.end()],
        |row| Ok((row.get(6)?, read(row)?)),
    )?;
    let mut series = HashMap::new();
    for (endpoint, (hour, counts)) in rows {
        let blank = || vec![Counts::default(); hours.clone().count()];
        series.entry(endpoint).or_insert_with(blank)[(hour - hours.start()) as usize] = counts;
    }
    Ok(series)
}

pub fn median_duration_ms(db: &Db, tenant: Option<TenantKey>, hours: &RangeInclusive<i64>) -> Result<Option<u32>> {
    let (low, high) = tenants::key_range(tenant);
    let histogram = db.all(
        "SELECT duration_ms, sum(attempts) FROM tenants CROSS JOIN hourly_durations ON tenant_key = key
         WHERE key BETWEEN ? AND ? AND hour BETWEEN ? AND ? GROUP BY duration_ms ORDER BY duration_ms",
        params![low, high, hours.start(), hours.end()],
        pair,
    )?;
    Ok(stats::median(&histogram))
}

/// The gauges that the database knows.
pub fn gauges(db: &Db, now: Time) -> Result<Gauges> {
    let oldest_due_at = queue::oldest_due_at(db, now)?;
    db.one(
        "SELECT coalesce(sum(backlog), 0), coalesce(sum(dead_lettered), 0), coalesce(sum(expired_unsent), 0), count(paused_at),
                count(*) FILTER (WHERE paused_at IS NULL AND backlog > 0 AND (slowed OR held_until > ?))
         FROM endpoints JOIN endpoint_health ON endpoint_key = key WHERE deleted_at IS NULL",
        [now],
        |row| {
            let (backlog, dead_lettered, expired_unsent, paused_endpoints, throttled_endpoints) = row.try_into()?;
            Ok(Gauges { backlog, dead_lettered, expired_unsent, paused_endpoints, throttled_endpoints, oldest_due_at, ..Gauges::default() })
        },
    )
}
