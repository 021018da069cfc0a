//! A cache of rows that only this process changes. It never holds a miss: commands add rows beside the server.

use std::{borrow::Borrow, collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::RwLock;

use crate::domain::error::Result;

pub struct Cache<K, V> {
    entries: RwLock<Entries<K, V>>,
    /// The most that the values may weigh together, unless one alone weighs more.
    capacity: usize,
    weigh: fn(&V) -> usize,
}

struct Entries<K, V> {
    values: HashMap<K, Arc<V>>,
    weight: usize,
    /// Counts invalidations, so that a load which raced with one is not kept.
    generation: u64,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn new(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        Self { entries: RwLock::new(Entries { values: HashMap::new(), weight: 0, generation: 0 }), capacity, weigh }
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.entries.read().values.get(key).cloned()
    }

    /// Runs `read`, which must not have begun yet, and keeps its value unless it may be out of date already.
    pub async fn load(&self, key: K, read: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let generation = self.entries.read().generation;
        let value = Arc::new(read.await?);
        let mut entries = self.entries.write();
        if entries.generation == generation {
            self.insert(&mut entries, key, value.clone());
        }
        Ok(value)
    }

    /// For a value that can never be out of date.
    pub fn put(&self, key: K, value: Arc<V>) {
        self.insert(&mut self.entries.write(), key, value);
    }

    /// Makes room by dropping whichever values come first. One that is still wanted costs a read to get back.
    fn insert(&self, Entries { values, weight, .. }: &mut Entries<K, V>, key: K, value: Arc<V>) {
        *weight += (self.weigh)(&value);
        let mut others = values.extract_if(|_, _| true);
        while *weight > self.capacity
            && let Some((_, dropped)) = others.next()
        {
            *weight -= (self.weigh)(&dropped);
        }
        drop(others);
        *weight -= values.insert(key, value).map_or(0, |old| (self.weigh)(&old));
    }

    pub(super) fn forget(&self, key: &K) {
        let mut entries = self.entries.write();
        entries.generation += 1;
        entries.weight -= entries.values.remove(key).map_or(0, |old| (self.weigh)(&old));
    }

    pub(super) fn clear(&self) {
        let mut entries = self.entries.write();
        entries.generation += 1;
        entries.values.clear();
        entries.weight = 0;
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_keeps_the_newest_value_and_no_more_than_fits(puts in vec((0..20_u8, 0..150_usize), 1..60)) {
            let cache = Cache::new(100, |weight: &usize| *weight);
            for (key, weight) in puts {
                cache.put(key, Arc::new(weight));
                let kept: usize = cache.entries.read().values.values().map(|weight| **weight).sum();
                prop_assert!(kept == cache.entries.read().weight && kept <= weight.max(100));
                prop_assert_eq!(cache.get(&key), Some(Arc::new(weight)));
                cache.forget(&(key + 1));
            }
        }
    }
}
