//! What the hourly roll-ups count.

use std::{ops::AddAssign, time::Duration};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::time::Time;

/// The hours that "the last 24 hours" means: this one so far, and the 23 before it.
pub fn last_day(now: Time) -> std::ops::RangeInclusive<i64> {
    now.hour() - 23..=now.hour()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Deliveries created.
    pub deliveries: u64,
    /// Attempts, as are the rest.
    pub successes: u64,
    pub failures: u64,
    pub first_attempts: u64,
    pub first_successes: u64,
}

impl Counts {
    pub fn total(hours: &[Self]) -> Self {
        let mut total = Self::default();
        hours.iter().for_each(|hour| total += *hour);
        total
    }

    pub fn first_attempt_success_rate(&self) -> Option<f64> {
        (self.first_attempts > 0).then(|| self.first_successes as f64 / self.first_attempts as f64)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.deliveries += other.deliveries;
        self.successes += other.successes;
        self.failures += other.failures;
        self.first_attempts += other.first_attempts;
        self.first_successes += other.first_successes;
    }
}

/// Rounds to two significant digits, which keeps a histogram small and its median within 5%.
pub fn duration_bucket(millis: u32) -> u32 {
    let unit = 10_u32.pow(millis.max(10).ilog10() - 1);
    (millis + unit / 2) / unit * unit
}

/// Of a histogram of `(value, count)`, sorted by value.
pub fn median(histogram: &[(u32, u64)]) -> Option<u32> {
    let total: u64 = histogram.iter().map(|(_, count)| count).sum();
    let mut seen = 0;
    histogram.iter().find_map(|(value, count)| {
        seen += count;
        (seen * 2 >= total).then_some(*value)
    })
}

/// Over the last 24 hours, by the hour.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    #[serde(rename = "deliveries24H")]
    pub deliveries: u64,
    /// From 0 to 1.
    pub first_attempt_success_rate: Option<f64>,
    pub median_duration_ms: Option<u32>,
    pub active_endpoints: u64,
    pub paused_endpoints: u64,
    pub retention_days: u32,
    pub oldest_retained_event_age_days: Option<u64>,
}

/// What a list of all tenants' endpoints is ordered by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ranking {
    /// Deliveries in the last 24 hours. The only list that has every endpoint.
    Busiest,
    /// Paused or failing.
    Trouble,
    Waiting,
    DeadLettered,
    Expired,
}

/// The state of the whole instance, now.
#[derive(Clone, Debug, Default)]
pub struct Gauges {
    pub backlog: u64,
    pub dead_lettered: u64,
    pub expired_unsent: u64,
    pub paused_endpoints: u64,
    /// Active endpoints whose deliveries wait because their receiver pushed back.
    pub throttled_endpoints: u64,
    /// Since when the longest-waiting delivery of an active endpoint has been due.
    pub oldest_due_at: Option<Time>,
    /// With its WAL.
    pub database_bytes: u64,
    pub wal_bytes: u64,
    pub disk_available_bytes: u64,
    /// Why, if it is.
    pub storage_failing: Option<String>,
    /// Whether an erasure waits for `hookwell compact`.
    pub compaction_owed: bool,
    /// The last time that was believed, while the clock is doubted.
    pub clock_jumped_from: Option<Time>,
    /// `None` unless a replica is being written to.
    pub replica: Option<ReplicaLag>,
    /// `None` unless there is a proxy. Then why it cannot be reached, if it cannot.
    pub proxy_outage: Option<Option<String>>,
}

#[derive(Clone, Debug)]
pub struct ReplicaLag {
    /// The age of the oldest change that a restore would not have. Zero if there is none.
    pub behind: Duration,
    /// Why it cannot be written to, while it cannot.
    pub trouble: Option<String>,
}

impl ReplicaLag {
    pub fn is_alarming(&self) -> bool {
        self.behind >= Duration::from_secs(30)
    }

    pub fn needs_attention(&self) -> bool {
        self.is_alarming() || self.trouble.is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    fn millis() -> impl Strategy<Value = u32> {
        prop_oneof![0..120_u32, 0..1200_u32, 0..100_000_u32]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn buckets_have_two_digits_keep_their_order_and_are_within_five_percent(millis in millis()) {
            let bucket = duration_bucket(millis);
            prop_assert!(bucket.to_string().trim_end_matches('0').len() <= 2);
            prop_assert!(bucket <= duration_bucket(millis + 1));
            prop_assert!(bucket.abs_diff(millis) * 20 <= millis);
        }

        #[test]
        fn the_median_of_a_histogram_is_the_bucket_of_the_middle_duration(mut durations in vec(millis(), 0..40)) {
            durations.sort_unstable();
            let buckets = durations.chunk_by(|a, b| duration_bucket(*a) == duration_bucket(*b));
            let histogram: Vec<_> = buckets.map(|same| (duration_bucket(same[0]), same.len() as u64)).collect();
            let middle = durations.get(durations.len().saturating_sub(1) / 2);
            prop_assert_eq!(median(&histogram), middle.copied().map(duration_bucket));
        }
    }
}
