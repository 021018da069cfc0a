//! How a commit reaches the parts of the process that keep something in memory.
//!
//! A transaction collects [`Effect`]s as data. The writer applies them after the commit and before any reply,
//! so whoever has been told that a change is made can rely on every lane and cache having been told too.

mod cache;
mod lanes;
mod reclaim;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64},
    },
    time::Instant,
};

pub use cache::Cache;
pub use lanes::{HandOver, Inbox, LaneSignal, Lanes, Mail};
use parking_lot::Mutex;
pub use reclaim::Reclaim;
use tokio::sync::watch;

use crate::domain::{
    access::Caller,
    catalog::Catalog,
    ids::{ApiKeyId, EndpointKey, TenantKey},
    routing::Routing,
    time::Time,
};

#[derive(Debug)]
pub enum Effect {
    Lane(EndpointKey, LaneSignal),
    /// A pending delivery has been accepted.
    Accepted(HandOver),
    /// Any tenant's routing and any lane's request may differ now.
    ProfileChanged,
    RoutingChanged(Arc<str>),
    CatalogChanged,
    KeysChanged,
    /// A tenant has given up its uid.
    UidsChanged,
    Published(TenantKey),
    /// Only for a tenant whose attempts are followed.
    Attempted(TenantKey),
    /// Something was marked for `upkeep` to finish.
    ChoresDue,
}

/// A key that has been presented and found.
pub struct KnownKey {
    pub id: ApiKeyId,
    pub caller: Arc<Caller>,
    pub expires_at: Option<Time>,
    /// The minute, since 1970, in which its use was last written down.
    pub noted_minute: AtomicI64,
    pub read_at: Instant,
    pub is_being_read_again: AtomicBool,
}

/// Enough for tens of thousands of ordinary endpoints.
const ROUTING_BYTES: usize = 16 << 20;
const KNOWN_KEYS: usize = 10_000;
const KNOWN_UIDS: usize = 50_000;

pub struct Signals {
    pub lanes: Lanes,
    /// By the key's hash.
    pub keys: Cache<[u8; 32], KnownKey>,
    /// By tenant id.
    pub routing: Cache<Arc<str>, Routing>,
    /// Tenants' ids, by their uids.
    pub uids: Cache<Arc<str>, String>,
    pub catalog: Cache<(), Catalog>,
    pub reclaim: Reclaim,
    events: Waiters,
    attempts: Waiters,
    chores: watch::Sender<()>,
}

impl Default for Signals {
    fn default() -> Self {
        Self {
            lanes: Lanes::default(),
            keys: Cache::new(KNOWN_KEYS, |_| 1),
            routing: Cache::new(ROUTING_BYTES, Routing::bytes),
            uids: Cache::new(KNOWN_UIDS, |_| 1),
            catalog: Cache::new(1, |_| 1),
            reclaim: Reclaim::default(),
            events: Waiters::default(),
            attempts: Waiters::default(),
            chores: watch::Sender::default(),
        }
    }
}

impl Signals {
    pub fn apply(&self, effect: Effect) {
        match effect {
            Effect::Lane(endpoint, signal) => self.lanes.send(endpoint, signal),
            Effect::Accepted(work) => self.lanes.hand_over(work),
            Effect::ProfileChanged => {
                self.routing.clear();
                self.lanes.tell_all_changed();
            }
            Effect::RoutingChanged(tenant_id) => self.routing.forget(&tenant_id),
            Effect::CatalogChanged => self.catalog.clear(),
            Effect::KeysChanged => self.keys.clear(),
            Effect::UidsChanged => self.uids.clear(),
            Effect::Published(tenant) => self.events.wake(tenant),
            Effect::Attempted(tenant) => self.attempts.wake(tenant),
            Effect::ChoresDue => self.chores.send_replace(()),
        }
    }

    /// Ends when the tenant next accepts an event, counted from this call rather than from the first poll.
    pub fn next_event(&self, tenant: TenantKey) -> impl Future<Output = ()> + use<> {
        self.events.wait(tenant)
    }

    /// The same for when it next records an attempt.
    pub fn next_attempt(&self, tenant: TenantKey) -> impl Future<Output = ()> + use<> {
        self.attempts.wait(tenant)
    }

    pub fn chores(&self) -> watch::Receiver<()> {
        self.chores.subscribe()
    }
}

/// The long polls of one kind.
#[derive(Default)]
struct Waiters(Mutex<HashMap<TenantKey, watch::Sender<()>>>);

impl Waiters {
    fn wait(&self, tenant: TenantKey) -> impl Future<Output = ()> + use<> {
        let mut news = self.0.lock().entry(tenant).or_default().subscribe();
        async move { while news.changed().await.is_ok() {} }
    }

    /// Dropping the sender wakes every reader.
    fn wake(&self, tenant: TenantKey) {
        self.0.lock().remove(&tenant);
    }
}
