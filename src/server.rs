//! Builds the parts, starts them, and stops them in order.

use std::{net::SocketAddr, time::Duration};

use actix_web::{HttpServer, dev::ServerHandle, middleware::from_fn};
use anyhow::{Context, bail, ensure};
use tokio::task::JoinSet;

use crate::{
    api,
    app::App,
    clock::Clock,
    config::Config,
    console, dispatch,
    egress::Egress,
    store::{
        database::folder::{Folder, Purpose},
        settings::profiles,
    },
    upkeep,
    web::{body::Budget, correlation, throttle::Throttle},
};

/// Requests in progress get less time to finish than attempts do, so they never make stopping take longer.
const REQUEST_GRACE: Duration = Duration::from_secs(6);

/// One writer is the limit long before this many threads are.
const MAX_WORKERS: usize = 4;

/// The most connections in each direction, where the file descriptor limit allows as many.
const MAX_INBOUND: usize = 1536;
const MAX_OUTBOUND: usize = 4096;

pub struct Server {
    app: App,
    http: ServerHandle,
    /// The HTTP server, the dispatcher and the chores. None ends before it is told to, unless it has died.
    parts: JoinSet<anyhow::Result<()>>,
}

impl Server {
    pub async fn start(mut config: Config, clock: Clock) -> anyhow::Result<Self> {
        // A quarter each for requests and attempts. The rest is for idle connections and files.
        let descriptors = rlimit::increase_nofile_limit(1 << 16).context("cannot read the file descriptor limit")?;
        let share = (descriptors as usize / 4).max(8);

        let per_shard = share / dispatch::shard_count();
        let egress = (!config.hold).then(|| Egress::new(&config, clock.clone(), per_shard)).transpose()?;
        let folder = Folder::prepare(&config.data, config.master_key.as_ref(), Purpose::Serve, clock.now())?;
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

        let http = http_server(&app, listener, share.min(MAX_INBOUND))?;
        let mut server = Self { app: app.clone(), http: http.handle(), parts: JoinSet::new() };
        server.parts.spawn(async { http.await.context("the HTTP server failed") });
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
        tokio::select! {
            () = stop => {}
            () = self.app.store.stopped() => bail!("the database writer died. Accepted events are safe on disk"),
            Some(ended) = self.parts.join_next() => {
                let cause = ended.map_err(anyhow::Error::from).flatten().err();
                bail!("a part of the server died: {:#}", cause.unwrap_or_else(|| anyhow::anyhow!("it ended unasked")));
            }
        }
        self.stop().await
    }

    /// Stops intake, lets requests and attempts in flight finish, records them, and closes the database.
    pub async fn stop(mut self) -> anyhow::Result<()> {
        self.app.stopping.cancel();
        self.http.stop(true).await;
        while let Some(ended) = self.parts.join_next().await {
            ended??;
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

fn http_server(
    app: &App,
    listener: std::net::TcpListener,
    connections: usize,
) -> anyhow::Result<actix_web::dev::Server> {
    let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_WORKERS));
    let (app, throttle) = (app.clone(), Throttle::default());
    let (budget, console_budget) = (Budget::for_api(), Budget::for_console());
    let server = HttpServer::new(move || {
        actix_web::App::new()
            .app_data(app.clone())
            .app_data(budget.clone())
            .wrap(from_fn(correlation::middleware))
            .configure(|config| console::configure(config, &throttle, &console_budget, api::openapi::document))
            .default_service(actix_web::web::to(api::respond))
    });
    let server = server
        .workers(workers)
        .max_connections(connections / workers)
        .tcp_nodelay(true)
        // Longer than the minute for which proxies and clients commonly keep a connection, so that they close first.
        .keep_alive(Duration::from_secs(75))
        .client_disconnect_timeout(Duration::from_secs(1))
        .shutdown_timeout(REQUEST_GRACE.as_secs())
        .disable_signals();
    Ok(server.listen(listener)?.run())
}
