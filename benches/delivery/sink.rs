//! The receiver. Endpoint `n` is the path `/n`, and the sink counts which event has reached which endpoint.

use std::io::Write;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::events::{KIB, serial_in};
use crate::limiter::{Limit, Limiter};
use crate::load::Published;
use crate::wire::Reader;

/// How long nothing may arrive before the missing events count as lost.
const PATIENCE: Duration = Duration::from_secs(20);

/// A fan-out connects all at once, and a connection that overflows the queue waits a second.
const BACKLOG: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Prompt,
    /// As prompt, over TLS.
    Https,
    Slow(Duration),
    /// Over TLS, with this round trip: once for each request, and twice to connect.
    Distant(Duration),
    /// Reads each request and never answers.
    Hanging,
    /// Accepts connections and never reads.
    Deaf,
    /// Its backlog is full, so connects hang.
    Unreachable,
    /// Answers 500.
    Failing,
    /// Answers 429 to what is over its limit.
    Throttling(Limit),
}

/// Dropping it closes its port and its connections.
pub struct Sink {
    address: SocketAddr,
    certificate: Option<NamedTempFile>,
    tally: Arc<Mutex<Tally>>,
    recovered: CancellationToken,
    _listener: AbortOnDropHandle<Result<()>>,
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
    /// Requests that were answered with an error.
    refused: usize,
    limiter: Limiter,
}

impl Sink {
    pub fn start(endpoints: usize, behaviour: Behaviour) -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.set_nodelay(true)?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(if behaviour == Behaviour::Unreachable { 0 } else { BACKLOG })?;
        let address = listener.local_addr()?;
        let (acceptor, certificate) =
            matches!(behaviour, Behaviour::Https | Behaviour::Distant(_)).then(self_signed).transpose()?.unzip();
        let tally = Arc::new(Mutex::new(Tally { endpoints, ..Tally::default() }));
        let recovered = CancellationToken::new();
        let script = Script { behaviour, tally: tally.clone(), recovered: recovered.clone() };
        let task = tokio::spawn(accept(listener, acceptor, script));
        Ok(Self { address, certificate, tally, recovered, _listener: AbortOnDropHandle::new(task) })
    }

    /// A sink that hangs or fails closes what it holds, and is prompt from now on.
    pub fn recover(&self) {
        self.recovered.cancel();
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

    /// How many have arrived so far, not counting repeats.
    pub fn deliveries(&self) -> usize {
        self.tally.lock().deliveries
    }

    /// How many requests it has answered with an error.
    pub fn refused(&self) -> usize {
        self.tally.lock().refused
    }

    /// When the event had reached every endpoint, if it has.
    pub fn arrival(&self, serial: usize) -> Option<Instant> {
        self.tally.lock().completed_at(serial)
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

/// What a sink's connections share.
#[derive(Clone)]
struct Script {
    behaviour: Behaviour,
    tally: Arc<Mutex<Tally>>,
    recovered: CancellationToken,
}

async fn accept(mut listener: TcpListener, tls: Option<TlsAcceptor>, script: Script) -> Result<()> {
    if script.behaviour == Behaviour::Unreachable {
        // Linux lets one connection into a backlog of 0, and ignores the rest.
        let _only_place = TcpStream::connect(listener.local_addr()?).await?;
        script.recovered.cancelled().await;
        // Listening again on the same socket widens its backlog, and never lets go of its port.
        listener = TcpSocket::from_std_stream(OwnedFd::from(listener.into_std()?).into()).listen(BACKLOG)?;
    }
    let mut connections = JoinSet::new();
    loop {
        let (stream, _) = listener.accept().await?;
        script.tally.lock().connections += 1;
        let (tls, script) = (tls.clone(), script.clone());
        // Every connection ends in an error, when the sender closes it. One that mattered shows as a missing event.
        connections.spawn(async move {
            if let Behaviour::Distant(round_trip) = script.behaviour {
                tokio::time::sleep(2 * round_trip).await;
            }
            match tls {
                Some(tls) => answer(tls.accept(stream).await?, &script).await,
                None => answer(stream, &script).await,
            }
        });
    }
}

async fn answer(mut stream: impl AsyncRead + AsyncWrite + Unpin, script: &Script) -> Result<()> {
    let Script { behaviour, tally, recovered } = script;
    if *behaviour == Behaviour::Deaf && !recovered.is_cancelled() {
        recovered.cancelled().await;
        return Ok(());
    }
    // A slow sink has a thousand requests open at once, and must not hold a megabyte for each.
    let kept_bytes = if matches!(behaviour, Behaviour::Slow(_)) { KIB } else { usize::MAX };
    let mut reader = Reader::default();
    loop {
        let (endpoint, body) = reader.request(&mut stream, kept_bytes).await?;
        let refusal: Option<&[u8]> = match *behaviour {
            Behaviour::Hanging if !recovered.is_cancelled() => {
                // The read ends when the sender gives up.
                recovered.run_until_cancelled(stream.read_u8()).await;
                return Ok(());
            }
            Behaviour::Failing if !recovered.is_cancelled() => Some(b"HTTP/1.1 500 No\r\ncontent-length: 0\r\n\r\n"),
            Behaviour::Throttling(limit) if !tally.lock().limiter.admits(limit) => {
                Some(b"HTTP/1.1 429 Slow down\r\ncontent-length: 0\r\n\r\n")
            }
            _ => None,
        };
        match refusal {
            Some(_) => tally.lock().refused += 1,
            None => tally.lock().record(endpoint, serial_in(&body)),
        }
        if let Behaviour::Slow(delay) | Behaviour::Distant(delay) = *behaviour {
            tokio::time::sleep(delay).await;
        }
        stream.write_all(refusal.unwrap_or(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")).await?;
        stream.flush().await?;
    }
}
