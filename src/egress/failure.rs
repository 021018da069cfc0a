//! Names the cause of a request that got no response, from the types in its error chain.

use std::{error::Error, io};

use super::guard::Refusal;
use crate::domain::attempt::Cause;

/// EMFILE and ENFILE, which have these numbers on Linux, macOS and the BSDs, and no `ErrorKind`.
const OUT_OF_DESCRIPTORS: [i32; 2] = [24, 23];

type Link<'a> = &'a (dyn Error + 'static);

fn chain(error: &reqwest::Error) -> impl Iterator<Item = Link<'_>> {
    std::iter::successors(error.source(), |&link| match link.downcast_ref::<io::Error>() {
        // An `io::Error`'s `source` skips the very error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as Link<'_>),
        None => link.source(),
    })
}

fn io_errors(error: &reqwest::Error) -> impl Iterator<Item = &io::Error> {
    chain(error).filter_map(|link| link.downcast_ref())
}

/// The cause, and a description that cannot hold the URL: only reqwest's own text does, and it is left out.
pub fn classify(error: &reqwest::Error) -> (Cause, String) {
    let has_kind = |kinds: &[io::ErrorKind]| io_errors(error).any(|link| kinds.contains(&link.kind()));
    let cause = if chain(error).any(<dyn Error>::is::<Refusal>) {
        Cause::BlockedAddress
    } else if error.is_dns() {
        Cause::Dns
    } else if chain(error).any(<dyn Error>::is::<rustls::Error>) {
        Cause::Tls
    } else if error.is_timeout() {
        Cause::Timeout
    } else if !error.is_connect() || has_kind(&[io::ErrorKind::ConnectionReset, io::ErrorKind::BrokenPipe]) {
        Cause::ConnectionLost
    } else if has_kind(&[io::ErrorKind::UnexpectedEof]) {
        // While connecting, only a TLS handshake reads.
        Cause::Tls
    } else {
        Cause::ConnectionRefused
    };
    let description = chain(error).last().map_or_else(|| cause.to_string(), ToString::to_string);
    (cause, format!("{description:.500}"))
}

/// Whether the peer closed the connection without a word, as it does with one that it thinks is idle.
pub fn is_silent_close(error: &reqwest::Error) -> bool {
    let closed = |link: &hyper::Error| link.is_incomplete_message() || link.is_canceled() || link.is_closed();
    !error.is_connect()
        && (io_errors(error).next().is_some() || chain(error).filter_map(|link| link.downcast_ref()).any(closed))
}

/// Whether the fault is this process's rather than the receiver's.
pub fn is_our_own(error: &reqwest::Error) -> bool {
    io_errors(error).filter_map(io::Error::raw_os_error).any(|code| OUT_OF_DESCRIPTORS.contains(&code))
}

#[cfg(test)]
mod tests {
    use reqwest::dns::{Name, Resolve, Resolving};

    use super::*;

    /// Fails every lookup, so nothing leaves the process.
    struct Failing(fn() -> io::Error);

    impl Resolve for Failing {
        fn resolve(&self, _: Name) -> Resolving {
            Box::pin(std::future::ready(Err(self.0().into())))
        }
    }

    async fn failed_lookup(why: fn() -> io::Error) -> reqwest::Error {
        let client = reqwest::Client::builder().no_proxy().dns_resolver(Failing(why)).build().unwrap();
        client.post("http://localhost/a-secret-path").send().await.unwrap_err()
    }

    #[tokio::test]
    async fn a_failed_lookup_is_dns_and_says_why_without_the_url() {
        let error = failed_lookup(|| io::Error::other("no such name")).await;
        assert_eq!(classify(&error), (Cause::Dns, "no such name".to_owned()));
        assert!(!is_our_own(&error) && !is_silent_close(&error));
    }

    #[tokio::test]
    async fn a_lookup_without_descriptors_is_not_the_receivers_fault() {
        assert!(is_our_own(&failed_lookup(|| io::Error::from_raw_os_error(OUT_OF_DESCRIPTORS[0])).await));
    }
}
