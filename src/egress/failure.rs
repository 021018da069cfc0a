//! Why a request got no response: its cause, and words that say what to change.

use std::{error::Error, io, time::Duration};

use futures_util::FutureExt;
use hickory_resolver::net::NetError;
use hyper::StatusCode;
use rustls::{AlertDescription, CertificateError};
use tokio::time::{Instant, timeout_at};

use super::guard::Refusal;
use crate::domain::attempt::Cause;

/// EMFILE and ENFILE, which have these numbers on Linux, macOS and the BSDs, and no `ErrorKind`.
const OUT_OF_DESCRIPTORS: [i32; 2] = [24, 23];

const ENABLE_HTTP1: &str = "the receiver speaks only HTTP/2. It must also enable HTTP/1.1";
const ENABLE_TLS: &str = "enable TLS 1.3, or TLS 1.2 with ECDHE and AES-GCM or ChaCha20";

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Blocked(#[from] Refusal),
    #[error("{}", lookup_words(.0))]
    Lookup(NetError),
    #[error("{0}")]
    Connect(#[source] io::Error),
    #[error("{0}")]
    Handshake(#[source] io::Error),
    #[error("{0}")]
    Exchange(#[source] hyper::Error),
    #[error("{ENABLE_HTTP1}")]
    OnlyHttp2,
    #[error("{0}")]
    TimedOut(Stage),
    #[error("{}", refusal_words(*.0))]
    ProxyRefused(StatusCode),
    #[error("the proxy closed the connection, or did not answer in HTTP, when asked for a tunnel")]
    ProxyLost(#[source] hyper::Error),
    #[error("the host has a character that cannot be named to the proxy")]
    UnfitForProxy,
    #[error("the proxy cannot be reached")]
    ProxyDown,
}

/// Why there was no attempt. Neither is the receiver's doing, so none is used up.
#[derive(Debug, thiserror::Error)]
pub enum Unsent {
    #[error("the proxy cannot be reached")]
    ProxyDown,
    #[error("out of file descriptors")]
    OutOfDescriptors,
}

/// What an attempt can be waiting for, in the words for its not coming.
#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Stage {
    #[strum(to_string = "no answer from the name server")]
    Lookup,
    #[strum(to_string = "no connection")]
    Connect,
    #[strum(to_string = "no tunnel from the proxy")]
    Tunnel,
    #[strum(to_string = "no TLS handshake")]
    Handshake,
    #[strum(to_string = "no response")]
    Response,
}

impl Stage {
    /// Not an `async fn`, whose future would hold `work` twice.
    pub fn until<T>(
        self,
        deadline: Instant,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> impl Future<Output = Result<T, Failure>> {
        timeout_at(deadline, work).map(move |ended| ended.unwrap_or(Err(Failure::TimedOut(self))))
    }
}

type Link<'a> = &'a (dyn Error + 'static);

impl Failure {
    /// The attempt's cause and error. `timeout` is the time that it had.
    pub fn describe(&self, timeout: Duration) -> (Cause, String) {
        use io::ErrorKind::{BrokenPipe, ConnectionReset, TimedOut, UnexpectedEof};

        if let Some(error) = self.chain().find_map(|link| link.downcast_ref()) {
            return (Cause::Tls, tls_words(error));
        }
        let words = self.chain().last().unwrap_or(self).to_string();
        let late = || format!("{self} within {} s", timeout.as_secs());
        // Old servers hang up on a greeting that offers nothing they know, rather than saying so.
        let hung_up = || format!("the receiver hung up in the TLS handshake. If it always does, it must {ENABLE_TLS}");
        match (self, self.io_error().map(io::Error::kind)) {
            (Self::Blocked(_), _) => (Cause::BlockedAddress, words),
            (Self::Lookup(_), _) => (Cause::Dns, words),
            (Self::ProxyRefused(_) | Self::ProxyLost(_) | Self::UnfitForProxy | Self::ProxyDown, _) => {
                (Cause::Proxy, self.to_string())
            }
            (Self::TimedOut(Stage::Lookup), _) => (Cause::Dns, late()),
            (Self::TimedOut(_), _) => (Cause::Timeout, late()),
            (_, Some(TimedOut)) => (Cause::Timeout, words),
            (Self::Handshake(_), Some(UnexpectedEof)) => (Cause::Tls, hung_up()),
            (Self::Handshake(_), Some(ConnectionReset | BrokenPipe)) => (Cause::ConnectionLost, hung_up()),
            (Self::Handshake(_), _) => (Cause::Tls, words),
            (Self::Connect(_), Some(ConnectionReset | BrokenPipe)) => (Cause::ConnectionLost, words),
            (Self::Connect(_), _) => (Cause::ConnectionRefused, words),
            (Self::Exchange(_) | Self::OnlyHttp2, _) => (Cause::ConnectionLost, words),
        }
    }

    /// Whether the peer closed the connection without a word, as it does with one that it thinks is idle.
    pub fn is_silent_close(&self) -> bool {
        let Self::Exchange(error) = self else { return false };
        error.is_incomplete_message() || error.is_canceled() || error.is_closed() || self.io_error().is_some()
    }

    /// Whether the other end said nothing at all, once there was a connection.
    pub fn is_unanswered(&self) -> bool {
        let is_late = matches!(self, Self::TimedOut(Stage::Tunnel | Stage::Handshake | Stage::Response));
        let is_lost = matches!(self, Self::ProxyLost(_) | Self::Handshake(_) | Self::Exchange(_));
        is_late || (is_lost && !self.chain().any(<dyn Error>::is::<rustls::Error>))
    }

    pub fn unsent(&self) -> Option<Unsent> {
        match self {
            Self::ProxyDown => Some(Unsent::ProxyDown),
            _ => self.is_our_own().then_some(Unsent::OutOfDescriptors),
        }
    }

    /// Whether the fault is this process's rather than the receiver's.
    pub fn is_our_own(&self) -> bool {
        self.io_error().is_some_and(is_out_of_descriptors)
    }

    fn io_error(&self) -> Option<&io::Error> {
        match self {
            Self::Lookup(NetError::Io(error)) => Some(error),
            _ => self.chain().find_map(|link| link.downcast_ref()),
        }
    }

    fn chain(&self) -> impl Iterator<Item = Link<'_>> {
        std::iter::successors(self.source(), |&link| match link.downcast_ref::<io::Error>() {
            // An `io::Error`'s `source` skips the very error that it wraps.
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as Link<'_>),
            None => link.source(),
        })
    }
}

pub fn is_out_of_descriptors(error: &io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| OUT_OF_DESCRIPTORS.contains(&code))
}

fn lookup_words(error: &NetError) -> String {
    match error {
        _ if error.is_nx_domain() => "the name does not exist".to_owned(),
        _ if error.is_no_records_found() => "the name has no address".to_owned(),
        NetError::Timeout => Stage::Lookup.to_string(),
        NetError::NoConnections => "no name server could be asked".to_owned(),
        _ => format!("the lookup failed: {error}"),
    }
}

pub fn refusal_words(status: StatusCode) -> String {
    let advice = if matches!(status.as_u16(), 401 | 407) { ". Check the login in --proxy" } else { "" };
    format!("the proxy answered HTTP {}{advice}", status.as_u16())
}

fn tls_words(error: &rustls::Error) -> String {
    use AlertDescription::{
        BadCertificate, CertificateExpired, CertificateRequired, CertificateRevoked, CertificateUnknown,
        HandshakeFailure, InsufficientSecurity, NoApplicationProtocol, ProtocolVersion, UnknownCA,
        UnsupportedCertificate,
    };
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};

    match error {
        AlertReceived(NoApplicationProtocol) => ENABLE_HTTP1.to_owned(),
        AlertReceived(ProtocolVersion | InsufficientSecurity) | PeerIncompatible(_) => {
            format!("the receiver's TLS is too old ({error}). It must {ENABLE_TLS}")
        }
        // The one alert stands for all three of these faults.
        AlertReceived(HandshakeFailure) => format!(
            "the receiver refused the TLS handshake. It must {ENABLE_TLS}, serve this host name, and admit clients \
             that do not identify themselves"
        ),
        AlertReceived(CertificateRequired) => "the receiver demands a client certificate".to_owned(),
        AlertReceived(
            alert @ (BadCertificate
            | CertificateExpired
            | CertificateRevoked
            | CertificateUnknown
            | UnknownCA
            | UnsupportedCertificate),
        ) => format!("the receiver refused the client certificate ({alert:?})"),
        InvalidMessage(_) => format!("the receiver does not speak TLS on this port ({error})"),
        // rustls has no name for this error of webpki's, and so passes it on as it is.
        InvalidCertificate(CertificateError::Other(inner)) if inner.to_string().contains("CaUsedAsEndEntity") => {
            "invalid peer certificate: it is self-signed or an authority's own, and is not in --ca-file".to_owned()
        }
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookup_or_a_connect_without_descriptors_is_not_the_receivers_fault() {
        for (code, is_our_own) in [(OUT_OF_DESCRIPTORS[0], true), (OUT_OF_DESCRIPTORS[1], true), (1, false)] {
            let error = || io::Error::from_raw_os_error(code);
            for failure in [Failure::Lookup(error().into()), Failure::Connect(error())] {
                assert_eq!((failure.is_our_own(), failure.is_silent_close()), (is_our_own, false), "{failure}");
            }
        }
    }
}
