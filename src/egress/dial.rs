//! Connects to whichever of a host's addresses accepts first, in the manner of RFC 8305.

use std::{io, net::IpAddr, time::Duration};

use futures_util::future::select_all;
use tokio::{net::TcpStream, time::sleep};

use super::failure::Failure;

/// How long an address is tried alone.
const HEAD_START: Duration = Duration::from_millis(250);

/// How long a later address is tried beside it, while others wait.
const TURN: Duration = Duration::from_secs(1);

/// Holds two sockets at most. The earliest address that has not failed keeps one, since it may only be far away, and
/// the rest take turns with the other.
pub async fn any(addresses: &[IpAddr], port: u16) -> Result<TcpStream, Failure> {
    let (mut waiting, mut racing) = (addresses.iter(), Vec::new());
    let mut failure = io::Error::from(io::ErrorKind::AddrNotAvailable);
    loop {
        if let Some(&address) = waiting.next() {
            racing.truncate(1);
            racing.push(Box::pin(TcpStream::connect((address, port))));
        }
        let patience = match racing.len() {
            0 => return Err(Failure::Connect(failure)),
            1 => HEAD_START,
            _ => TURN,
        };
        let (ended, index) = tokio::select! {
            biased;
            (ended, index, _) = select_all(&mut racing) => (ended, index),
            () = sleep(patience), if waiting.len() > 0 => continue,
        };
        drop(racing.remove(index));
        match ended.and_then(|socket| socket.set_nodelay(true).map(|()| socket)) {
            Ok(socket) => return Ok(socket),
            Err(error) if has_no_route(&failure) => failure = error,
            Err(_) => {}
        }
    }
}

/// As for any IPv6 address on a machine without IPv6. Any other failure says more about the receiver.
fn has_no_route(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::AddrNotAvailable | io::ErrorKind::NetworkUnreachable)
}
