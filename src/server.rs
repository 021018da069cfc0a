//! Builds the parts, starts them, and stops them in order.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, bail, ensure};
use tokio::{
    task::JoinSet,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;

use crate::{
    api,
    app::App,
    clock::Clock,
    config::Config,
    console, dispatch,
    egress::Egress,
    replica::{self, Replica},
    smtp::Smtp,
    store::{
        database::{
            folder::{self, Folder, InUse},
            rekey,
        },
        settings::profiles,
    },
    upkeep,
    web::{
        inbound::{Inbound, listener},
        throttle::Throttle,
    },
};

/// The most connections to receivers, where the file descriptor limit allows as many.
const MAX_OUTBOUND: usize = 4096;

/// How often a server that waits for the data folder looks whether it is free.
const LOCK_GLANCE: Duration = Duration::from_millis(10);

pub struct Server {
    app: App,
    /// Takes requests until all the other parts have stopped.
    inbound: JoinSet<anyhow::Result<()>>,
    parts_have_stopped: CancellationToken,
    /// The dispatcher and the chores. None ends before it is told to, unless it has died.
    parts: JoinSet<anyhow::Result<()>>,
    /// Outlasts them all, so that it has their last commits.
    replica: Option<Replica>,
}

impl Server {
    pub async fn start(mut config: Config, clock: Clock) -> anyhow::Result<Self> {
        let inherited = listener::inherited()?;
        // A quarter each for requests and attempts. The rest is for idle connections and files.
        let descriptors = rlimit::increase_nofile_limit(1 << 16).context("cannot read the file descriptor limit")?;
        let share = (descriptors as usize / 4).max(8);

        let per_shard = share / dispatch::shard_count();
        let egress = (!config.hold).then(|| Egress::new(&config, clock.clone(), per_shard)).transpose()?;
        let smtp = Smtp::new(&config)?;
        let mut folder = take_folder(&config, &clock).await?;
        folder.has_replica = config.replica.is_some();
        // Only now, since a server that had the folder may have had the port too.
        let listener = inherited.map_or_else(|| listener::bind(config.listen), Ok)?;
        config.listen = listener.local_addr()?;
        let app = App::new(config, clock, folder)?;

        let (profiles, default) = (app.store.read(profiles::names).await?, &app.config.default_profile);
        ensure!(
            profiles.contains(default),
            "--default-profile {default} does not exist. Use one of: {}",
            profiles.join(", ")
        );

        let replica = Replica::start(&app).await?;
        let (throttle, portal_origins) = (Throttle::default(), app.config.portal_origins.clone());
        let inbound = Inbound::start(&app, listener, move |routes| {
            // First, so that a publish is not tried against the console's patterns.
            routes.service(actix_web::web::scope("/api/v1").default_service(actix_web::web::to(api::respond)));
            console::configure(routes, &portal_origins, &throttle, api::openapi::document);
            routes.default_service(actix_web::web::to(api::respond));
        })?;
        let mut server = Self {
            app: app.clone(),
            inbound: JoinSet::new(),
            parts_have_stopped: CancellationToken::new(),
            parts: JoinSet::new(),
            replica,
        };
        server.inbound.spawn(inbound.run(server.parts_have_stopped.clone()));
        if let Some(egress) = egress {
            server.parts.spawn(dispatch::run(app.clone(), egress, share.min(MAX_OUTBOUND)));
        }
        server.parts.spawn(upkeep::run(app, smtp));
        Ok(server)
    }

    pub fn address(&self) -> SocketAddr {
        self.app.config.listen
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// Serves until `stop`. If a part dies first, that is the error: better no process than one that
    /// accepts events and does not send them.
    pub async fn serve_until(mut self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let ended = tokio::select! {
            () = stop => return self.stop().await,
            () = self.app.store.stopped() => bail!("the database writer died. Accepted events are safe on disk"),
            Some(ended) = self.inbound.join_next() => ended,
            Some(ended) = self.parts.join_next() => ended,
            Some(ended) = async { Some(self.replica.as_mut()?.died().await) } => Ok(ended),
        };
        let cause = ended.map_err(anyhow::Error::from).flatten().err();
        bail!("a part of the server died: {:#}", cause.unwrap_or_else(|| anyhow::anyhow!("it ended unasked")));
    }

    /// Lets attempts in flight finish and records them, while events are still accepted. Only then does it stop
    /// taking requests, answer those that it has, and close the database.
    pub async fn stop(mut self) -> anyhow::Result<()> {
        self.app.stopping.cancel();
        while let Some(ended) = self.parts.join_next().await {
            ended??;
        }
        if let Some(replica) = &mut self.replica {
            replica.catch_up().await;
        }
        self.parts_have_stopped.cancel();
        while let Some(ended) = self.inbound.join_next().await {
            ended??;
        }
        if let Some(replica) = self.replica {
            replica.finish().await;
        }
        self.app.store.close().await;
        Ok(())
    }
}

/// Waits for another server to leave the data folder, if that was asked for. Then restores it, migrates it and changes
/// its key, as far as each is needed.
async fn take_folder(config: &Config, clock: &Clock) -> anyhow::Result<Folder> {
    let deadline = Instant::now() + config.wait_for_lock;
    let has_time = || Instant::now() < deadline;
    if has_time() && folder::is_in_use(&config.data) {
        tracing::info!(seconds = config.wait_for_lock.as_secs(), "waiting for another server to leave the data folder");
    }
    loop {
        while has_time() && folder::is_in_use(&config.data) {
            sleep(LOCK_GLANCE).await;
        }
        let taken = replica::prepare(config, clock).await;
        match taken.and_then(|()| rekey::prepare(&config.data, config, clock.now())) {
            // Another that waited was quicker.
            Err(error) if error.is::<InUse>() && has_time() => {}
            taken => return taken,
        }
    }
}
