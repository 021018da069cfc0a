//! A map through which lanes share a value for as long as any of them has it.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

pub struct WeakMap<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K, V> Default for WeakMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> WeakMap<K, V> {
    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.lock().get(key)?.upgrade()
    }

    /// The value that is shared under `key` already, or else this one.
    pub fn share(&self, key: K, value: V) -> Arc<V> {
        let mut values = self.0.lock();
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
            // Or a map that stays nearly full would be swept at every call.
            let living = values.len();
            values.reserve(living);
        }
        let place = values.entry(key).or_default();
        place.upgrade().unwrap_or_else(|| {
            let value = Arc::new(value);
            *place = Arc::downgrade(&value);
            value
        })
    }
}
