//! A client on one bare connection, for tests that need to stall, stay silent, pipeline or keep it open.

use std::time::Duration;

use anyhow::ensure;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
    time::timeout,
};

use crate::harness::*;

pub struct Wire {
    api: Api,
    stream: BufReader<TcpStream>,
}

pub struct Heard {
    pub status: u16,
    /// Whether the server said that it will close the connection.
    pub closes: bool,
    pub body: String,
}

impl Wire {
    pub async fn open(api: &Api) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        // Or the kernel would take a large reply that the test means to leave unread.
        socket.set_recv_buffer_size(64 * 1024).unwrap();
        let stream = socket.connect(api.base.trim_start_matches("http://").parse().unwrap()).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self { api: api.clone(), stream: BufReader::new(stream) }
    }

    /// A request's head. `line` is a method and a path, in which `T/` is the client's tenant.
    pub fn head(&self, line: &str, headers: &[&str]) -> String {
        let line = line.replace(" T/", &format!(" /api/v1/tenants/{}/", self.api.tenant));
        let key = self.api.key.iter().map(|key| format!("x-api-key: {key}\r\n"));
        let headers: String = key.chain(headers.iter().map(|header| format!("{header}\r\n"))).collect();
        format!("{line} HTTP/1.1\r\nhost: localhost\r\n{headers}\r\n")
    }

    /// False if the server has closed the connection.
    pub async fn write(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.stream.write_all(bytes.as_ref()).await.is_ok()
    }

    /// Opens a connection and sends a request that has no body.
    pub async fn asking(api: &Api, line: &str) -> Self {
        let mut wire = Self::open(api).await;
        wire.write(wire.head(line, &[])).await;
        wire
    }

    /// Opens a connection and sends the start of a body that is said to have `length` bytes.
    pub async fn stalling(api: &Api, line: &str, length: usize) -> Self {
        let mut wire = Self::open(api).await;
        wire.write(wire.head(line, &[&format!("content-length: {length}")]) + &" ".repeat(6000)).await;
        wire
    }

    pub async fn post(&mut self, path: &str, body: &str) -> Option<Heard> {
        self.write(self.head(&format!("POST {path}"), &[&format!("content-length: {}", body.len())]) + body).await;
        self.reply().await
    }

    /// Reads and drops `count` bytes of a reply.
    pub async fn sip(&mut self, count: usize) {
        self.stream.get_mut().read_exact(&mut vec![0; count]).await.ok();
    }

    /// `None` if the connection ends first.
    pub async fn reply(&mut self) -> Option<Heard> {
        let read = async {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                self.stream.read_line(&mut head).await.ok().filter(|count| *count > 0)?;
            }
            let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
            let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
            self.stream.read_exact(&mut body).await.ok()?;
            let (status, closes) = (head[9..12].parse().unwrap(), header("connection") == Some("close"));
            Some(Heard { status, closes, body: String::from_utf8(body).unwrap() })
        };
        timeout(Duration::from_mins(1), read).await.expect("the server neither answers nor closes")
    }
}

/// One of a budget's metrics, such as `used_ratio`.
pub async fn budget(api: &Api, name: &str, figure: &str) -> f64 {
    let series = format!("hookwell_budget_{figure}{{budget=\"{name}\"}} ");
    api.get("/metrics").await.text.lines().find_map(|line| line.strip_prefix(&series)).unwrap().parse().unwrap()
}

pub async fn until_budget(api: &Api, name: &str, figure: &str, holds: impl Fn(f64) -> bool) {
    eventually(async || {
        let value = budget(api, name, figure).await;
        ensure!(holds(value), "the {figure} of {name} is {value}");
        Ok(())
    })
    .await;
}

pub fn peak_memory_mib(server: &Process) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<usize>().unwrap() / 1024
}
