//! The socket that the server listens on: the one that its supervisor passes, or else its own.

use std::net::{SocketAddr, TcpListener};

use anyhow::{Context, ensure};
use listenfd::ListenFd;
use tokio::net::TcpSocket;

/// Deep enough that a burst of publishers waits rather than being dropped.
const BACKLOG: u32 = 2048;

/// The socket in `LISTEN_FDS`, if there is one. It stays open between servers, so a restart refuses no connection.
pub fn inherited() -> anyhow::Result<Option<TcpListener>> {
    let mut passed = ListenFd::from_env();
    let count = passed.len();
    ensure!(count <= 1, "LISTEN_FDS passes {count} sockets, and Hookwell listens on one. Keep one ListenStream");
    passed.take_tcp_listener(0).context("cannot listen on the socket in LISTEN_FDS. Give ListenStream a TCP address")
}

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    bind().with_context(|| format!("cannot listen on {address}. Give --listen another address"))
}
