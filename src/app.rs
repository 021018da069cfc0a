//! The parts that every operation, lane and chore shares.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    clock::Clock,
    config::Config,
    crypto::seal::MasterKey,
    domain::{
        catalog::Catalog,
        error::{Error, Result},
        ids::TenantKey,
        portal,
        quota::Quota,
        routing::Routing,
        time::{DAY, Time},
    },
    egress::Proxy,
    identity_provider::IdentityProvider,
    sharing::{Budgets, Claim, Lease, Party},
    signals::Signals,
    store::{
        Store,
        database::folder::{Folder, Purpose},
        settings::{catalog, commands, endpoints},
    },
    telemetry::Metrics,
};

/// A megabyte of JSON can take fifty once parsed.
const PARSED_BYTES_PER_BYTE: usize = 50;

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
    pub budgets: Budgets,
    /// Set once a server with `--proxy` begins to send.
    pub proxy: OnceLock<Arc<Proxy>>,
    pub identity_provider: Option<IdentityProvider>,
    /// The changes that each tenant's customers have asked for lately.
    pub portal_changes: Mutex<Quota<TenantKey>>,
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
        let (signals, budgets) = (Arc::<Signals>::default(), Budgets::default());
        let identity_provider = config.oidc.as_ref().map(|oidc| {
            IdentityProvider::new(oidc, config.link("/console/sign-on/callback"), config.ca_file.as_deref())
        });
        Ok(Self(Arc::new(Parts {
            identity_provider: identity_provider.transpose()?,
            store: Store::open(folder, clock.clone(), signals.clone(), &budgets)?,
            config,
            clock,
            signals,
            metrics: Metrics::default(),
            stopping: CancellationToken::new(),
            budgets,
            proxy: OnceLock::new(),
            portal_changes: Mutex::new(portal::allowance()),
        })))
    }

    pub fn master_key(&self) -> &MasterKey {
        &self.store.folder.master_key
    }

    /// Events accepted before this have had their time.
    pub fn retained_since(&self, now: Time) -> Time {
        now - self.config.retention_days * DAY
    }

    pub async fn routing(&self, tenant_id: &str, party: Party) -> Result<Arc<Routing>> {
        if let Some(routing) = self.signals.routing.get(tenant_id) {
            return Ok(routing);
        }
        let id: Arc<str> = tenant_id.into();
        self.signals.routing.load(id.clone(), self.store.read_for(party, move |db| endpoints::routing(db, &id))).await
    }

    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        match self.signals.catalog.get(&()) {
            Some(catalog) => Ok(catalog),
            None => self.signals.catalog.load((), self.store.read(catalog::load)).await,
        }
    }

    /// Drops what is in memory, if a command has changed it. A publish finds that out for itself, in the writer.
    pub async fn heed_commands(&self) -> Result<()> {
        if self.store.read(commands::has_note).await? {
            self.store.write(commands::take_note).await?;
        }
        Ok(())
    }

    /// Runs work that may take much time or memory off the async threads, in `party`'s turn. `json_bytes` is the most
    /// JSON that it has parsed at one time.
    pub async fn heavy<T: Send + 'static>(
        &self,
        party: Party,
        json_bytes: usize,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let lease = self.heavy_turn(party, json_bytes).await;
        let job = tokio::task::spawn_blocking(move || {
            let _lease = lease;
            job()
        });
        job.await.map_err(Error::internal)
    }

    pub async fn heavy_turn(&self, party: Party, json_bytes: usize) -> Lease {
        self.budgets.heavy_jobs.take(Claim::new(party, json_bytes * PARSED_BYTES_PER_BYTE)).await
    }
}
