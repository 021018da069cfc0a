//! A cache of rows that only this process changes. It never holds a miss: commands add rows beside the server.

use std::{borrow::Borrow, collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::RwLock;
use tokio::sync::OnceCell;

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
    /// Those who miss together share one read. An invalidation drops it from here, so that it is neither joined nor kept.
    loads: HashMap<K, Arc<OnceCell<Arc<V>>>>,
}

/// One caller's part in a load, which is forgotten when its last caller leaves.
struct Load<'a, K: Hash + Eq, V> {
    cache: &'a Cache<K, V>,
    key: K,
    value: Arc<OnceCell<Arc<V>>>,
}

impl<K: Hash + Eq, V> Load<'_, K, V> {
    fn is_current(&self, entries: &Entries<K, V>) -> bool {
        entries.loads.get(&self.key).is_some_and(|load| Arc::ptr_eq(load, &self.value))
    }
}

impl<K: Hash + Eq, V> Drop for Load<'_, K, V> {
    fn drop(&mut self) {
        let mut entries = self.cache.entries.write();
        if self.is_current(&entries) && Arc::strong_count(&self.value) == 2 {
            entries.loads.remove(&self.key);
        }
        // Under the lock, or two who leave together could each count the other.
        self.value = Arc::default();
    }
}

impl<K: Hash + Eq + Clone, V> Cache<K, V> {
    pub fn new(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        let entries = Entries { values: HashMap::new(), weight: 0, loads: HashMap::new() };
        Self { entries: RwLock::new(entries), capacity, weigh }
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.entries.read().values.get(key).cloned()
    }

    /// Runs `read`, which must not have begun yet, or waits for another caller's. The value is kept unless it may be
    /// out of date already.
    pub async fn load(&self, key: K, read: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let value = self.entries.write().loads.entry(key.clone()).or_default().clone();
        let load = Load { cache: self, key, value };
        let value = load.value.get_or_try_init(async || read.await.map(Arc::new)).await?.clone();
        let mut entries = self.entries.write();
        if load.is_current(&entries) {
            entries.loads.remove(&load.key);
            self.insert(&mut entries, load.key.clone(), value.clone());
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
        entries.loads.remove(key);
        entries.weight -= entries.values.remove(key).map_or(0, |old| (self.weigh)(&old));
    }

    pub(super) fn clear(&self) {
        let mut entries = self.entries.write();
        entries.loads.clear();
        entries.values.clear();
        entries.weight = 0;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use proptest::{collection::vec, prelude::*};
    use tokio::sync::oneshot;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    #[test]
    fn those_who_miss_together_share_a_read_until_its_own_key_is_forgotten() {
        let cache = Cache::new(10, |_: &u8| 1);
        let begin = |key| {
            let (finish, read) = oneshot::channel();
            let mut load = Box::pin(cache.load(key, read.map(|value| Ok(value.unwrap()))));
            assert!(load.as_mut().now_or_never().is_none());
            (finish, load)
        };
        let ((finish_a, a), (_unused, joined), (finish_b, b), abandoned) =
            (begin('a'), begin('a'), begin('b'), begin('c'));

        cache.forget(&'b');
        let (finish_later, later) = begin('b');
        for (finish, value) in [(finish_a, 1), (finish_b, 2), (finish_later, 3)] {
            finish.send(value).unwrap();
        }

        assert_eq!([a, joined, later, b].map(|load| *load.now_or_never().unwrap().unwrap()), [1, 1, 3, 2]);
        assert_eq!((cache.get(&'a'), cache.get(&'b')), (Some(Arc::new(1)), Some(Arc::new(3))));
        drop(abandoned);
        assert!(cache.entries.read().loads.is_empty());
    }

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
