//! The parts that every operation, lane and chore shares.

use std::{collections::HashMap, ops::Deref, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{
    clock::Clock,
    config::Config,
    crypto::seal::MasterKey,
    domain::{
        catalog::Catalog,
        error::{Error, Result},
        ids::TenantKey,
        routing::Routing,
        time::{DAY, Time},
    },
    signals::Signals,
    store::{
        self, Store,
        folder::{Folder, Purpose},
    },
    telemetry::Metrics,
};

/// A megabyte of JSON can take fifty once parsed, so only this many are parsed at a time.
const HEAVY_JOBS: usize = 2;

#[derive(Clone)]
pub struct App(Arc<Parts>);

pub struct Parts {
    pub config: Config,
    pub clock: Clock,
    pub store: Store,
    pub signals: Arc<Signals>,
    pub metrics: Metrics,
    /// Cancelled when the server begins to stop.
    pub stopping: CancellationToken,
    heavy_jobs: Arc<Semaphore>,
    /// One heavy job each, so that a tenant with slow templates leaves room for the others. `None` is the instance.
    heavy_turns: Mutex<HashMap<Option<TenantKey>, Arc<Semaphore>>>,
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    /// For a command, which works beside a server or without one.
    pub fn for_command(config: Config) -> anyhow::Result<Self> {
        let clock = Clock::system();
        let folder = Folder::prepare(&config.data, config.master_key.as_ref(), Purpose::Command, clock.now())?;
        Self::new(config, clock, folder)
    }

    pub fn new(config: Config, clock: Clock, folder: Folder) -> anyhow::Result<Self> {
        let signals = Arc::<Signals>::default();
        Ok(Self(Arc::new(Parts {
            store: Store::open(folder, clock.clone(), signals.clone())?,
            config,
            clock,
            signals,
            metrics: Metrics::default(),
            stopping: CancellationToken::new(),
            heavy_jobs: Arc::new(Semaphore::new(HEAVY_JOBS)),
            heavy_turns: Mutex::default(),
        })))
    }

    pub fn master_key(&self) -> &MasterKey {
        &self.store.folder.master_key
    }

    /// Events accepted before this have had their time.
    pub fn retained_since(&self, now: Time) -> Time {
        now - self.config.retention_days * DAY
    }

    pub async fn routing(&self, tenant_id: &str) -> Result<Arc<Routing>> {
        if let Some(routing) = self.signals.routing.get(tenant_id) {
            return Ok(routing);
        }
        let id: Arc<str> = tenant_id.into();
        self.signals.routing.load(id.clone(), self.store.read(move |db| store::endpoints::routing(db, &id))).await
    }

    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        match self.signals.catalog.get(&()) {
            Some(catalog) => Ok(catalog),
            None => self.signals.catalog.load((), self.store.read(store::catalog::load)).await,
        }
    }

    /// Runs work that may take much time or memory off the async threads, a few jobs at a time.
    pub async fn heavy<T: Send + 'static>(
        &self,
        tenant: Option<TenantKey>,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let own = self.heavy_turns.lock().entry(tenant).or_insert_with(|| Arc::new(Semaphore::new(1))).clone();
        let own = own.acquire_owned().await.map_err(Error::internal)?;
        let shared = self.heavy_jobs.clone().acquire_owned().await.map_err(Error::internal)?;
        let job = tokio::task::spawn_blocking(move || {
            let _turns = (own, shared);
            job()
        });
        job.await.map_err(Error::internal)
    }
}
