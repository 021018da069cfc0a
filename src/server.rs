//! Builds the parts, starts them, and stops them in order.

use std::net::SocketAddr;

use anyhow::{Context, bail, ensure};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::{
    api,
    app::App,
    clock::Clock,
    config::Config,
    console, dispatch,
    egress::Egress,
    replica::{self, Replica},
    store::{
        database::folder::{Folder, Purpose},
        settings::profiles,
    },
    upkeep,
    web::{inbound::Inbound, throttle::Throttle},
};

/// The most connections to receivers, where the file descriptor limit allows as many.
const MAX_OUTBOUND: usize = 4096;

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
        // A quarter each for requests and attempts. The rest is for idle connections and files.
        let descriptors = rlimit::increase_nofile_limit(1 << 16).context("cannot read the file descriptor limit")?;
        let share = (descriptors as usize / 4).max(8);

        let per_shard = share / dispatch::shard_count();
        let egress = (!config.hold).then(|| Egress::new(&config, clock.clone(), per_shard)).transpose()?;
        replica::prepare(&config, &clock).await?;
        let mut folder = Folder::prepare(&config.data, config.master_key.as_ref(), Purpose::Serve, clock.now())?;
        folder.has_replica = config.replica.is_some();
        let listener = bind(config.listen)
            .with_context(|| format!("cannot listen on {}. Give --listen another address", config.listen))?;
        config.listen = listener.local_addr()?;
        let app = App::new(config, clock, folder)?;

        let (profiles, default) = (app.store.read(profiles::names).await?, &app.config.default_profile);
        ensure!(
            profiles.contains(default),
            "--default-profile {default} does not exist. Use one of: {}",
            profiles.join(", ")
        );

        let replica = Replica::start(&app).await?;
        let throttle = Throttle::default();
        let inbound = Inbound::start(&app, listener, move |routes| {
            console::configure(routes, &throttle, api::openapi::document);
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
        server.parts.spawn(upkeep::run(app));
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

/// With a backlog deep enough that a burst of publishers waits rather than being dropped.
fn bind(address: SocketAddr) -> std::io::Result<std::net::TcpListener> {
    let socket = if address.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(2048)?.into_std()
}
