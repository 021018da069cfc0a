//! Figures, from the hourly roll-ups and the counters.

use std::collections::{HashMap, HashSet};

use super::{
    Permit, TenantPermit,
    endpoints::{TenantEndpoint, with_tenant},
    permit::{Inspect, Need, Reach, ReadMetrics, ReadWebhooks},
};
use crate::{
    domain::{
        error::Result,
        ids::EndpointId,
        stats::{Counts, Gauges, Ranking, Stats, last_day},
        time::DAY,
    },
    store::{
        database::compaction,
        ledger::{events, rollups},
        settings::endpoints,
    },
};

/// The last 24 hours.
#[derive(Clone, Debug)]
pub struct Activity {
    /// Oldest first. The last is this hour so far.
    pub hours: Vec<Counts>,
    pub total: Counts,
    pub median_duration_ms: Option<u32>,
}

async fn activity<N: Need, R: Reach>(permit: &Permit<N, R>) -> Result<Activity> {
    let activity = permit.read(|db, permit| {
        let (tenant, day) = (permit.tenant.tenant().map(|tenant| tenant.key), last_day(permit.app.clock.now()));
        let hours = rollups::by_hour(db, tenant, &day)?;
        let total = Counts::total(&hours);
        Ok(Activity { hours, total, median_duration_ms: rollups::median_duration_ms(db, tenant, &day)? })
    });
    activity.await
}

pub async fn instance_activity(permit: &Permit<ReadMetrics>) -> Result<Activity> {
    activity(permit).await
}

/// The last 24 hours of each endpoint that had any traffic, oldest hour first.
pub async fn endpoint_activity(permit: &TenantPermit<ReadWebhooks>) -> Result<HashMap<EndpointId, Vec<Counts>>> {
    permit.read(|db, permit| rollups::by_endpoint(db, permit.tenant.key, &last_day(permit.app.clock.now()))).await
}

/// Endpoints of all tenants, each with its last 24 hours as in [`endpoint_activity`].
pub async fn ranking(
    permit: &Permit<Inspect>,
    by: Ranking,
    limit: usize,
) -> Result<Vec<(TenantEndpoint, Vec<Counts>)>> {
    let ranking = permit.read(move |db, permit| {
        let day = last_day(permit.app.clock.now());
        let ranked = endpoints::ranked(db, by, *day.start(), limit)?;
        let mut hours = HashMap::new();
        for tenant in ranked.iter().map(|endpoint| endpoint.tenant.key).collect::<HashSet<_>>() {
            hours.extend(rollups::by_endpoint(db, tenant, &day)?);
        }
        let endpoints = ranked.into_iter().map(|endpoint| (hours.remove(&endpoint.id).unwrap_or_default(), endpoint));
        Ok(endpoints.map(|(hours, endpoint)| (with_tenant(permit, endpoint), hours)).collect())
    });
    ranking.await
}

pub async fn summary(permit: &TenantPermit<ReadWebhooks>) -> Result<Stats> {
    let Activity { total, median_duration_ms, .. } = activity(permit).await?;
    let summary = permit.read(move |db, permit| {
        let TenantPermit { app, tenant, .. } = permit;
        let (active_endpoints, paused_endpoints) = endpoints::count(db, tenant.key)?;
        let oldest = events::in_order(db, tenant.key, &(0..i64::MAX), 1)?.pop();
        let oldest = oldest.map(|key| events::accepted_at(db, key)).transpose()?.flatten();
        Ok(Stats {
            deliveries: total.deliveries,
            first_attempt_success_rate: total.first_attempt_success_rate(),
            median_duration_ms,
            active_endpoints,
            paused_endpoints,
            retention_days: app.config.retention_days,
            oldest_retained_event_age_days: oldest.map(|time| app.clock.now().since(time).as_secs() / DAY.as_secs()),
        })
    });
    summary.await
}

pub async fn gauges(permit: &Permit<ReadMetrics>) -> Result<Gauges> {
    let gauges = permit.read(|db, permit| {
        let store = &permit.app.store;
        Ok(Gauges {
            database_bytes: store.folder.database_bytes(),
            wal_bytes: store.folder.wal_bytes(),
            disk_available_bytes: store.folder.disk_bytes().map_or(0, |(available, _)| available),
            storage_failing: store.check_writable().err().map(|error| error.detail),
            compaction_owed: compaction::owed(db)?.is_some_and(|owed| !owed.is_within_reach(&store.folder)),
            clock_jumped_from: store.clock_jumped_from(),
            replica: store.replica_lag(permit.app.clock.now()).filter(|_| !permit.app.config.hold),
            proxy_outage: permit.app.proxy.get().map(|proxy| proxy.outage()),
            ..rollups::gauges(db, permit.app.clock.now())?
        })
    });
    gauges.await
}

pub async fn metrics(permit: &Permit<ReadMetrics>) -> Result<String> {
    let (app, gauges) = (&permit.app, gauges(permit).await?);
    Ok(app.metrics.render(&gauges, app.store.writer_figures(), &app.budgets.usage(), app.clock.now()))
}
