//! A receiver on raw TCP or TLS. It speaks HTTP by hand so that it can also speak it badly.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::ensure;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use super::{BACKGROUND, Request, eventually, idle};

/// What a receiver does once it has read a request.
#[derive(Clone, Debug)]
pub enum Answer {
    /// Writes these bytes and waits for the next request.
    Send(Vec<u8>),
    /// Writes these bytes and closes the connection.
    SendAndClose(Vec<u8>),
    /// Writes these bytes, then one more every 50 ms for as long as the peer stays.
    Drip(Vec<u8>),
    /// Writes these bytes, then more as fast as the peer reads.
    Flood(Vec<u8>),
    Hang,
    Reset,
}

impl Answer {
    pub fn status(status: u16) -> Self {
        Self::response(status, &[], "")
    }

    pub fn response(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Self {
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} Status\r\n{headers}content-length: {}\r\n\r\n", body.as_ref().len());
        Self::Send([head.as_bytes(), body.as_ref()].concat())
    }
}

type Script = Box<dyn FnMut(&Request) -> Answer + Send>;

struct State {
    script: Mutex<Script>,
    requests: Mutex<Vec<Request>>,
    holding: watch::Sender<bool>,
    /// Shared by all of a test's receivers.
    unanswered: Arc<AtomicUsize>,
}

/// Records every request and answers 200 until it is told otherwise. Dropping it closes its connections.
pub struct Receiver {
    pub address: SocketAddr,
    scheme: &'static str,
    state: Arc<State>,
    task: JoinHandle<()>,
}

impl Receiver {
    pub fn start() -> Self {
        Self::listen(None)
    }

    pub fn answering(status: u16) -> Self {
        Self::scripted(move |_| Answer::status(status))
    }

    pub fn scripted(script: impl FnMut(&Request) -> Answer + Send + 'static) -> Self {
        let receiver = Self::start();
        receiver.script(script);
        receiver
    }

    pub(super) fn listen(tls: Option<TlsAcceptor>) -> Self {
        let _runtime = BACKGROUND.enter();
        let listener = loopback_socket().listen(1024).unwrap();
        let state = Arc::new(State {
            script: Mutex::new(Box::new(|_| Answer::status(200))),
            requests: Mutex::default(),
            holding: watch::Sender::new(false),
            unanswered: idle::unanswered(),
        });
        let (address, scheme) = (listener.local_addr().unwrap(), if tls.is_some() { "https" } else { "http" });
        Self { address, scheme, task: BACKGROUND.spawn(accept(listener, tls, state.clone())), state }
    }

    pub fn url(&self) -> String {
        format!("{}://{}/hook", self.scheme, self.address)
    }

    pub fn answer(&self, status: u16) {
        self.script(move |_| Answer::status(status));
    }

    pub fn script(&self, script: impl FnMut(&Request) -> Answer + Send + 'static) {
        *self.state.script.lock() = Box::new(script);
    }

    /// Keeps requests in flight: they are recorded, but not answered until `release`.
    pub fn hold(&self) {
        self.state.holding.send_replace(true);
    }

    pub fn release(&self) {
        self.state.holding.send_replace(false);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().clone()
    }

    pub fn event_ids(&self) -> Vec<String> {
        self.state.requests.lock().iter().map(Request::event_id).collect()
    }

    pub fn count(&self) -> usize {
        self.state.requests.lock().len()
    }

    /// Waits for the request with this number, counted from 1.
    pub async fn request(&self, number: usize) -> Request {
        eventually(async || {
            ensure!(self.count() >= number, "the receiver has {} of {number} requests", self.count());
            Ok(self.state.requests.lock()[number - 1].clone())
        })
        .await
    }

    /// Waits for `count` requests, then until the servers in this process are idle, and asserts that no more came.
    pub async fn stays_at(&self, count: usize) {
        if count > 0 {
            self.request(count).await;
        }
        idle::until_idle().await;
        assert_eq!(self.count(), count, "the receiver got too many requests: {:?}", self.event_ids());
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A port that refuses connections, and that nothing else can take while this lives.
pub struct ClosedPort(TcpSocket);

impl ClosedPort {
    pub fn new() -> Self {
        Self(loopback_socket())
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }
}

fn loopback_socket() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, state: Arc<State>) {
    let mut connections = JoinSet::new();
    loop {
        let (stream, _) = listener.accept().await.unwrap();
        connections.spawn(serve(stream, tls.clone(), state.clone()));
    }
}

async fn serve(mut stream: TcpStream, tls: Option<TlsAcceptor>, state: Arc<State>) -> io::Result<()> {
    let last = match tls {
        Some(tls) => converse(tls.accept(&mut stream).await?, &state).await?,
        None => converse(&mut stream, &state).await?,
    };
    if let Some(Answer::Reset) = last {
        stream.set_zero_linger()?;
    }
    Ok(())
}

/// Counts a request for as long as it is kept from its answer.
struct Unanswered<'a>(&'a AtomicUsize);

impl<'a> Unanswered<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, SeqCst);
        Self(count)
    }
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// Answers requests until the peer leaves, or until an answer ends the connection: then it returns that answer.
async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, state: &State) -> io::Result<Option<Answer>> {
    let (mut stream, mut reused) = (BufReader::new(stream), false);
    while let Some(request) = Request::read(&mut stream, reused).await {
        reused = true;
        let answer = state.script.lock()(&request);
        state.requests.lock().push(request);
        if *state.holding.borrow() || matches!(answer, Answer::Hang) {
            let _unanswered = Unanswered::new(&state.unanswered);
            state.holding.subscribe().wait_for(|holding| !holding && !matches!(answer, Answer::Hang)).await.unwrap();
        }
        if let Answer::Send(bytes) | Answer::SendAndClose(bytes) | Answer::Drip(bytes) | Answer::Flood(bytes) = &answer
        {
            stream.write_all(bytes).await?;
            stream.flush().await?;
        }
        match answer {
            Answer::Send(_) => {}
            Answer::SendAndClose(_) | Answer::Reset | Answer::Hang => return Ok(Some(answer)),
            Answer::Drip(_) => loop {
                tokio::time::sleep(Duration::from_millis(50)).await;
                stream.write_all(b"x").await?;
            },
            Answer::Flood(_) => loop {
                stream.write_all(&[b'x'; 4096]).await?;
            },
        }
    }
    Ok(None)
}
