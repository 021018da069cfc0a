//! The receiver. Endpoint `n` is the path `/n`, and the sink counts which event has reached which endpoint.

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;

use crate::events::serial_in;
use crate::load::Published;
use crate::wire::Reader;

/// How long nothing may arrive before the missing events count as lost.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Prompt,
    /// As prompt, over TLS.
    Https,
    Slow(Duration),
    /// Reads each request and never answers.
    Hanging,
}

/// Dropping it closes its port and its connections.
pub struct Sink {
    address: SocketAddr,
    certificate: Option<NamedTempFile>,
    tally: Arc<Mutex<Tally>>,
    _listener: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Tally {
    endpoints: usize,
    /// Indexed by `serial * endpoints + endpoint`.
    seen: Vec<bool>,
    /// By serial: how many endpoints the event has reached, and when it reached the latest.
    reached: Vec<(usize, Instant)>,
    deliveries: usize,
    duplicates: usize,
    /// Requests that name no endpoint or hold no serial number.
    strays: usize,
    connections: usize,
}

impl Sink {
    pub fn start(endpoints: usize, behaviour: Behaviour) -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.set_nodelay(true)?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        // A fan-out connects all at once, and a connection that overflows the queue waits a second.
        let listener = socket.listen(4096)?;
        let address = listener.local_addr()?;
        let (acceptor, certificate) = (behaviour == Behaviour::Https).then(self_signed).transpose()?.unzip();
        let tally = Arc::new(Mutex::new(Tally { endpoints, ..Tally::default() }));
        let task = tokio::spawn(accept(listener, acceptor, behaviour, tally.clone()));
        Ok(Self { address, certificate, tally, _listener: AbortOnDropHandle::new(task) })
    }

    /// Each endpoint's URL.
    pub fn urls(&self) -> Vec<String> {
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        (0..self.endpoints()).map(|endpoint| format!("{scheme}://{}/{endpoint}", self.address)).collect()
    }

    /// What a sender must trust, if this sink speaks TLS.
    pub fn ca_file(&self) -> Option<&Path> {
        self.certificate.as_ref().map(NamedTempFile::path)
    }

    pub fn endpoints(&self) -> usize {
        self.tally.lock().endpoints
    }

    /// How many have been opened so far.
    pub fn connections(&self) -> usize {
        self.tally.lock().connections
    }

    /// Waits until each accepted event has reached every endpoint, and gives the times at which they did, in the order
    /// of `published.accepted`.
    pub async fn receive(&self, published: &Published) -> Result<Vec<Instant>> {
        let mut arrivals = Vec::with_capacity(published.accepted.len());
        let (mut deliveries, mut progress_at) = (0, Instant::now());
        loop {
            {
                let tally = self.tally.lock();
                let awaited = &published.accepted[arrivals.len()..];
                arrivals.extend(awaited.iter().map_while(|(serial, _)| tally.completed_at(*serial)));
                if arrivals.len() == published.accepted.len() {
                    return Ok(arrivals);
                }
                if tally.deliveries > deliveries {
                    (deliveries, progress_at) = (tally.deliveries, Instant::now());
                }
                ensure!(
                    progress_at.elapsed() < PATIENCE,
                    "{} of {} accepted events did not reach every endpoint; nothing has arrived for {PATIENCE:?}",
                    awaited.iter().filter(|(serial, _)| tally.completed_at(*serial).is_none()).count(),
                    published.accepted.len()
                );
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Waits as `receive` does, and gives each event's time from publish to receipt.
    pub async fn latencies(&self, published: &Published) -> Result<Vec<Duration>> {
        let arrivals = self.receive(published).await?;
        Ok(arrivals.iter().zip(&published.accepted).map(|(arrived_at, (_, sent_at))| *arrived_at - *sent_at).collect())
    }

    /// Waits as `receive` does, and gives the deliveries a second from `start` until the last one arrived.
    pub async fn rate_since(&self, start: Instant, published: &Published) -> Result<f64> {
        let end = self.receive(published).await?.into_iter().max().unwrap_or(start);
        Ok((published.accepted.len() * self.endpoints()) as f64 / (end - start).as_secs_f64())
    }

    /// The other half of "exactly once". Call it after the sender has stopped, when no repeat can still be coming.
    pub fn expect_no_repeats(&self) -> Result<()> {
        let Tally { duplicates, strays, .. } = *self.tally.lock();
        ensure!(duplicates + strays == 0, "{duplicates} deliveries were repeats, and {strays} were unrecognisable");
        Ok(())
    }
}

impl Tally {
    fn record(&mut self, endpoint: Option<usize>, serial: Option<usize>) {
        let (Some(endpoint), Some(serial)) = (endpoint.filter(|endpoint| *endpoint < self.endpoints), serial) else {
            self.strays += 1;
            return;
        };
        let now = Instant::now();
        if serial >= self.reached.len() {
            self.reached.resize(serial + 1, (0, now));
            self.seen.resize((serial + 1) * self.endpoints, false);
        }
        if std::mem::replace(&mut self.seen[serial * self.endpoints + endpoint], true) {
            self.duplicates += 1;
        } else {
            self.deliveries += 1;
            self.reached[serial] = (self.reached[serial].0 + 1, now);
        }
    }

    fn completed_at(&self, serial: usize) -> Option<Instant> {
        self.reached.get(serial).filter(|(endpoints, _)| *endpoints == self.endpoints).map(|(_, at)| *at)
    }
}

fn self_signed() -> Result<(TlsAcceptor, NamedTempFile)> {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let mut file = NamedTempFile::new()?;
    file.write_all(cert.pem().as_bytes())?;
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![cert.into()], signing_key.into())?;
    Ok((Arc::new(config).into(), file))
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, behaviour: Behaviour, tally: Arc<Mutex<Tally>>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        tally.lock().connections += 1;
        let (tls, tally) = (tls.clone(), tally.clone());
        // Every connection ends in an error, when the sender closes it. One that mattered shows as a missing event.
        connections.spawn(async move {
            match tls {
                Some(tls) => answer(tls.accept(stream).await?, behaviour, &tally).await,
                None => answer(stream, behaviour, &tally).await,
            }
        });
    }
}

async fn answer(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    behaviour: Behaviour,
    tally: &Mutex<Tally>,
) -> Result<()> {
    let mut reader = Reader::default();
    loop {
        let (endpoint, body) = reader.request(&mut stream).await?;
        tally.lock().record(endpoint, serial_in(&body));
        match behaviour {
            Behaviour::Prompt | Behaviour::Https => {}
            Behaviour::Slow(delay) => tokio::time::sleep(delay).await,
            Behaviour::Hanging => continue,
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await?;
        stream.flush().await?;
    }
}
