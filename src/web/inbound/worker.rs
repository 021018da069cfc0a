//! A thread that serves HTTP. A connection stays on the one that it was given to.

use std::{future::poll_fn, io, net::SocketAddr, pin::pin, rc::Rc, time::Duration};

use actix_http::HttpService;
use actix_service::{Service, ServiceFactory, map_config};
use actix_web::{dev::AppConfig, middleware::from_fn, web::ServiceConfig};
use anyhow::anyhow;
use tokio::{
    net::TcpStream,
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::{LocalSet, spawn_local},
};

use super::{
    connection::Connection,
    exchange,
    roster::Seat,
    socket::{Socket, Valve},
};
use crate::{app::App, web::correlation};

/// Longer than the minute for which proxies and clients commonly keep a connection, so that they close first.
const KEEP_ALIVE: Duration = Duration::from_secs(75);

const HEAD_PATIENCE: Duration = Duration::from_secs(5);

/// After refusing an upload, the rest of it is read and dropped for this long, so that the client hears why.
const LINGER: Duration = Duration::from_secs(1);

/// A reply's body is copied to the connection's buffer only if it is shorter than this.
const WRITE_BUFFER_BYTES: usize = 4 * 1024;

type Arrival = (std::net::TcpStream, Seat);

/// Dropping it ends the thread, and closes its connections.
pub struct Worker(UnboundedSender<Arrival>);

impl Worker {
    pub fn start(app: App, routes: impl FnOnce(&mut ServiceConfig) + Send + 'static) -> io::Result<Self> {
        let (sender, arrivals) = unbounded_channel();
        let (started, outcome) = std::sync::mpsc::channel();
        std::thread::Builder::new().name("http".to_owned()).spawn(move || {
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => {
                    started.send(Ok(())).ok();
                    LocalSet::new().block_on(&runtime, work(app, routes, arrivals));
                    // Dropping it would wait for any read that is slow.
                    runtime.shutdown_background();
                }
                Err(error) => _ = started.send(Err(error)),
            }
        })?;
        outcome.recv().map_err(io::Error::other)?.map(|()| Self(sender))
    }

    pub fn serve(&self, stream: std::net::TcpStream, seat: Seat) -> anyhow::Result<()> {
        self.0.send((stream, seat)).map_err(|_| anyhow!("a thread that serves HTTP has ended"))
    }
}

async fn work(app: App, routes: impl FnOnce(&mut ServiceConfig), mut arrivals: UnboundedReceiver<Arrival>) {
    spawn_local(app.signals.reclaim.follow());
    let routes = actix_web::App::new()
        .app_data(app.clone())
        .wrap(from_fn(exchange::middleware))
        .wrap(from_fn(correlation::middleware))
        .configure(routes);
    let http = HttpService::build()
        .keep_alive(KEEP_ALIVE)
        .client_request_timeout(HEAD_PATIENCE)
        .client_disconnect_timeout(LINGER)
        .h1_write_buffer_size(WRITE_BUFFER_BYTES)
        .on_connect_ext(|socket: &Socket, data| _ = data.insert(socket.connection.clone()))
        .h1(map_config(routes, |()| AppConfig::default()));
    let http = ServiceFactory::<(Socket, Option<SocketAddr>)>::new_service(&http, ());
    let http = http.await.expect("no route needs anything that can fail");

    while let Some((stream, seat)) = arrivals.recv().await {
        // These fail only for a client that has already left, or a system that can take no more.
        let prepared = stream.set_nonblocking(true).and_then(|()| stream.set_nodelay(true));
        let Ok(stream) = prepared.and_then(|()| TcpStream::from_std(stream)) else { continue };
        let peer = stream.peer_addr().ok();
        let (connection, valve) = (Rc::new(Connection::new(app.clone(), stream, seat)), Rc::<Valve>::default());
        let exchanges = http.call((Socket::new(connection.clone(), valve.clone()), peer));
        spawn_local(converse(connection, valve, Box::pin(exchanges)));
    }
}

async fn converse(connection: Rc<Connection>, valve: Rc<Valve>, exchanges: impl Future) {
    let mut exchanges = pin!(exchanges);
    let served = poll_fn(|context| {
        let ended = exchanges.as_mut().poll(context);
        valve.adjust(&connection, context);
        ended
    });
    tokio::select! {
        // A request that has just arrived overturns a dismissal.
        biased;
        _ = served => {}
        () = connection.seat.dismissed() => {}
    }
}
