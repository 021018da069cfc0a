//! The connections and memory that lanes share.
//!
//! A lane's first attempt and first parcel are exempt from the shares, so however much hanging receivers
//! hold, a healthy one keeps moving.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::domain::ids::TenantKey;

/// Attempts in flight beyond each lane's first. One tenant may have half.
const FURTHER_ATTEMPTS: usize = 1024;

/// Payloads that lanes hold, read ahead or in flight.
const PARCEL_BYTES: usize = 16 << 20;

pub struct Allowances {
    /// Every attempt takes one, which keeps the process inside its file descriptor limit.
    connections: Arc<Semaphore>,
    further: Arc<Semaphore>,
    tenant_share: usize,
    tenants: Mutex<HashMap<TenantKey, Weak<Semaphore>>>,
    bytes: Arc<Semaphore>,
}

/// Given back when dropped.
pub type Held = Option<OwnedSemaphorePermit>;

impl Allowances {
    pub fn new(max_connections: usize) -> Self {
        let further = FURTHER_ATTEMPTS.min(max_connections / 2);
        Self {
            connections: Arc::new(Semaphore::new(max_connections)),
            further: Arc::new(Semaphore::new(further)),
            tenant_share: further / 2,
            tenants: Mutex::default(),
            bytes: Arc::new(Semaphore::new(PARCEL_BYTES)),
        }
    }

    /// The share that all of a tenant's lanes draw on.
    pub fn tenant_share(&self, tenant: TenantKey) -> Arc<Semaphore> {
        let mut tenants = self.tenants.lock();
        tenants.get(&tenant).and_then(Weak::upgrade).unwrap_or_else(|| {
            let share = Arc::new(Semaphore::new(self.tenant_share));
            tenants.retain(|_, share| share.strong_count() > 0);
            tenants.insert(tenant, Arc::downgrade(&share));
            share
        })
    }

    pub fn send_slot(&self, tenant_share: &Arc<Semaphore>, is_first: bool) -> Option<[Held; 3]> {
        let take = |from: &Arc<Semaphore>| from.clone().try_acquire_owned().ok();
        let (tenant, further) =
            if is_first { (None, None) } else { (Some(take(tenant_share)?), Some(take(&self.further)?)) };
        Some([tenant, further, Some(take(&self.connections)?)])
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes.available_permits()
    }

    pub fn hold_bytes(&self, bytes: usize) -> Held {
        self.bytes.clone().try_acquire_many_owned(bytes.try_into().ok()?).ok()
    }
}
