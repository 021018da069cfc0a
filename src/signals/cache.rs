//! A cache of rows that only this process changes. It never holds a miss: commands add rows beside the server.

use std::{borrow::Borrow, collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::RwLock;

use crate::domain::error::Result;

pub struct Cache<K, V>(RwLock<Entries<K, V>>);

struct Entries<K, V> {
    values: HashMap<K, Arc<V>>,
    /// Counts invalidations, so that a load which raced with one is not kept.
    generation: u64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::new(Entries { values: HashMap::new(), generation: 0 }))
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.0.read().values.get(key).cloned()
    }

    /// Runs `read`, which must not have begun yet, and keeps its value unless it may be out of date already.
    pub async fn load(&self, key: K, read: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let generation = self.0.read().generation;
        let value = Arc::new(read.await?);
        let mut entries = self.0.write();
        if entries.generation == generation {
            entries.values.insert(key, value.clone());
        }
        Ok(value)
    }

    pub(super) fn forget(&self, key: &K) {
        let mut entries = self.0.write();
        entries.generation += 1;
        entries.values.remove(key);
    }

    pub(super) fn clear(&self) {
        let mut entries = self.0.write();
        entries.generation += 1;
        entries.values.clear();
    }
}
