//! Counting how often something is done, by whom.

use std::{
    collections::HashMap,
    hash::Hash,
    time::{Duration, Instant},
};

/// So many at once for each key, and then one in each period. Asking and counting are apart, since whether a try
/// counts is known only afterwards.
pub struct Quota<K> {
    burst: u32,
    period: Duration,
    /// When each key will have its whole burst back. Past that, it need not be remembered.
    whole_at: HashMap<K, Instant>,
}

impl<K: Eq + Hash> Quota<K> {
    pub fn new(burst: u32, period: Duration) -> Self {
        Self { burst, period, whole_at: HashMap::new() }
    }

    pub fn has_room(&self, key: &K, now: Instant) -> bool {
        self.whole_at.get(key).is_none_or(|whole_at| *whole_at <= now + self.period * (self.burst - 1))
    }

    pub fn count(&mut self, key: K, now: Instant) {
        // Tidying only when the map is full, and then leaving room for as many again, costs a constant for each key.
        if self.whole_at.len() == self.whole_at.capacity() {
            self.whole_at.retain(|_, whole_at| *whole_at > now);
            self.whole_at.reserve(self.whole_at.len());
        }
        let whole_at = self.whole_at.entry(key).or_insert(now);
        *whole_at = now.max(*whole_at) + self.period;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_gives_its_burst_and_then_one_in_each_period() {
        let (mut quota, start) = (Quota::new(3, Duration::from_secs(10)), Instant::now());
        let mut taken_at = |second| {
            let (now, mut taken) = (start + Duration::from_secs(second), 0);
            while quota.has_room(&(), now) {
                quota.count((), now);
                taken += 1;
            }
            taken
        };
        assert_eq!([0, 9, 10, 30, 1000].map(&mut taken_at), [3, 0, 1, 2, 3]);
    }

    #[test]
    fn a_quota_forgets_keys_that_have_it_whole_again() {
        let (mut quota, start) = (Quota::new(3, Duration::from_secs(10)), Instant::now());
        for key in 0..10_000 {
            quota.count(key, start + Duration::from_secs(key));
        }
        assert!(quota.whole_at.capacity() < 100, "{}", quota.whole_at.capacity());
    }
}
