//! Connections from clients: taking them in, making room for more, and letting them go when the server stops.
//!
//! actix speaks HTTP on them, but its own server does not accept them. That one can only stop accepting when it is
//! full, and when it stops it drops connections that are about to carry a request.

mod connection;
mod exchange;
pub mod listener;
mod roster;
mod socket;
mod worker;

use std::{io::ErrorKind, net::TcpStream, pin::pin, sync::Arc, time::Duration};

use actix_web::web::ServiceConfig;
use anyhow::Context;
pub use connection::Connection;
use futures_util::FutureExt;
use roster::{Activity, Posture, Roster};
use tokio::{
    net::TcpListener,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use worker::Worker;

use crate::{
    app::App,
    sharing::{Claim, Lease, Party},
};

/// One writer is the limit long before this many threads are.
const MAX_WORKERS: usize = 4;

/// How often the roster is looked through while there is no room, and while the server stops.
const GLANCE: Duration = Duration::from_millis(10);

const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(500);

/// Requests get less time to finish than attempts do, so they seldom make stopping take longer.
const REQUEST_GRACE: Duration = Duration::from_secs(6);

/// Closing a connection fails a request that is being written to it. So a server that stops tells each client to
/// close with its next reply, and closes only those that are silent for this long.
const QUIET: Duration = Duration::from_millis(500);

pub struct Inbound {
    app: App,
    listener: TcpListener,
    roster: Arc<Roster>,
    workers: Vec<Worker>,
}

impl Inbound {
    /// Starts the threads that serve. Each calls `routes` once.
    pub fn start(
        app: &App,
        listener: std::net::TcpListener,
        routes: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
    ) -> anyhow::Result<Self> {
        listener.set_nonblocking(true)?;
        let count = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_WORKERS));
        let workers = (0..count).map(|_| Worker::start(app.clone(), routes.clone())).collect::<Result<_, _>>();
        Ok(Self {
            app: app.clone(),
            listener: TcpListener::from_std(listener)?,
            roster: Arc::default(),
            workers: workers.context("cannot start the threads that serve HTTP")?,
        })
    }

    /// Accepts connections until the server is stopping and `others_have_stopped`, and then sees them all out.
    ///
    /// What is slow to finish is waited for while new connections are still taken. From the last of those until the
    /// next server starts, clients wait in the listener's queue, so that part is short.
    pub async fn run(self, others_have_stopped: CancellationToken) -> anyhow::Result<()> {
        let wind_down = async {
            self.app.stopping.cancelled().await;
            let last = self.roster.last_number();
            timeout(REQUEST_GRACE, see_out(&self.roster, last, Instant::now() + REQUEST_GRACE)).await.ok();
            others_have_stopped.cancelled().await;
        };
        let mut turns = self.workers.iter().cycle();
        let mut hand_over = |stream, lease| {
            let worker = turns.next().expect("there is a worker");
            worker.serve(stream, self.roster.seat(lease))
        };
        {
            let mut wind_down = pin!(wind_down);
            loop {
                // Once accepted, a connection is served: only the wait for one is given up.
                let stream = tokio::select! {
                    biased;
                    () = &mut wind_down => break,
                    stream = self.accept() => stream,
                };
                hand_over(stream, self.room().await)?;
            }
        }
        // Unless the listener is shared with the next server, those that are queued on it would be reset.
        let listener = self.listener.into_std()?;
        while let Some(lease) = self.app.budgets.connections_in.try_take(Claim::new(Party::Anonymous, 1))
            && let Ok((stream, _)) = listener.accept()
        {
            hand_over(stream, lease)?;
        }
        drop(listener);
        self.roster.closing.cancel();
        timeout(REQUEST_GRACE, see_out(&self.roster, u64::MAX, Instant::now() + QUIET)).await.ok();
        Ok(())
    }

    async fn accept(&self) -> TcpStream {
        loop {
            match self.listener.accept().await.and_then(|(stream, _)| stream.into_std()) {
                Ok(stream) => return stream,
                Err(error) if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
                Err(error) => {
                    tracing::error!(%error, "cannot accept a connection");
                    sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }

    /// A share of the budget for connections. If there is none, another connection gives up its own.
    async fn room(&self) -> Lease {
        let mut lease = pin!(self.app.budgets.connections_in.take(Claim::new(Party::Anonymous, 1)));
        if let Some(lease) = lease.as_mut().now_or_never() {
            return lease;
        }
        loop {
            self.roster.set_crowded(!self.roster.dismiss_least_active());
            if let Ok(lease) = timeout(GLANCE, &mut lease).await {
                self.roster.set_crowded(false);
                return lease;
            }
        }
    }
}

/// Waits until the connections up to number `last` have ended. It closes those that fall quiet and, after `deadline`,
/// any that waits for its client.
async fn see_out(roster: &Roster, last: u64, deadline: Instant) {
    loop {
        let now = Instant::now();
        let is_due = |posture: &Posture| {
            let is_quiet = posture.activity == Activity::Idle && now - posture.since >= QUIET;
            is_quiet || now >= deadline && posture.waits_for_client()
        };
        if !roster.dismiss_up_to(last, is_due) {
            return;
        }
        sleep(GLANCE).await;
    }
}
