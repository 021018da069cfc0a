//! What is kept of a response: its verdict, and the readable start of its body.

use std::{io::Read, ops::ControlFlow, time::Duration};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use hyper::{
    HeaderMap, Response,
    header::{CONTENT_ENCODING, LOCATION, RETRY_AFTER},
};

use super::{destination::Destination, failure, mask::Mask, proxy, retry_after};
use crate::{
    clock::Clock,
    domain::{
        attempt::{Cause, Outcome},
        endpoint::url,
    },
};

/// The outcome but for its body, which cannot change it.
/// `is_relayed` says that a proxy read the request, and so may have answered it.
pub fn judge<B>(
    response: &Response<B>,
    to: &Destination,
    is_relayed: bool,
    duration: Duration,
    clock: &Clock,
) -> Outcome {
    let (status, headers) = (response.status().as_u16(), response.headers());
    let cause = match status {
        407 if is_relayed => {
            let error = Some(failure::refusal_words(response.status()));
            return Outcome { cause: Some(Cause::Proxy), error, duration, ..Outcome::default() };
        }
        200..300 => None,
        300..400 => Some(Cause::Redirect),
        _ => Some(Cause::HttpStatus),
    };
    let error = cause.map(|cause| match headers.get(LOCATION) {
        Some(location) if cause == Cause::Redirect && !location.is_empty() => {
            to.mask.error(&format!("HTTP {status} to {}", target(&String::from_utf8_lossy(location.as_bytes()), to)))
        }
        _ if is_relayed && proxy::may_be_its_own(status) => {
            format!("HTTP {status}, from the proxy or from the receiver behind it")
        }
        _ => format!("HTTP {status}"),
    });
    let retry_after = headers.get(RETRY_AFTER).and_then(|value| retry_after::parse(value.to_str().ok()?, clock.now()));
    Outcome { cause, status_code: Some(status), error, retry_after, duration, ..Outcome::default() }
}

/// Where a redirect leads. It is never resolved against the endpoint's path, which could bring in part of a credential.
fn target(location: &str, from: &Destination) -> String {
    match ::url::Url::parse(location) {
        Ok(whole) if url::has_userinfo(&whole) => url::masked(location, false),
        Err(_) if location.starts_with('/') && !location.starts_with("//") => from.origin() + location,
        _ => location.to_owned(),
    }
}

/// Hookwell asks for no compression, but some receivers and proxies compress all the same.
#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Deflate,
}

/// The start of a response's body, as it arrives.
pub struct KeptBody {
    bytes: Vec<u8>,
    kept: usize,
    compression: Option<Compression>,
}

impl KeptBody {
    pub fn new(headers: &HeaderMap, kept: usize) -> Self {
        let compression =
            match headers.get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase()).as_deref() {
                Some(b"gzip" | b"x-gzip") => Some(Compression::Gzip),
                Some(b"deflate") => Some(Compression::Deflate),
                _ => None,
            };
        Self { bytes: Vec::new(), kept, compression }
    }

    /// Breaks once there is more than it keeps.
    pub fn push(&mut self, chunk: &[u8]) -> ControlFlow<()> {
        // What does not compress grows a little, so more is read than will be kept.
        let limit = if self.compression.is_some() { 2 * self.kept } else { self.kept };
        let room = limit - self.bytes.len();
        self.bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The bytes to store, and whether they stop short of the body's end. `is_whole` says that all of it was pushed.
    pub fn finish(self, is_whole: bool, mask: &Mask) -> (Vec<u8>, bool) {
        let inflated = self.compression.and_then(|compression| match compression {
            Compression::Gzip => inflate(MultiGzDecoder::new(&*self.bytes), self.kept),
            Compression::Deflate => inflate(ZlibDecoder::new(&*self.bytes), self.kept),
        });
        let (mut body, is_intact) = inflated.unwrap_or((self.bytes, true));
        let is_cut = !is_whole || !is_intact || body.len() > self.kept;
        body.truncate(self.kept);
        let mut body = mask.apply(body, is_cut);
        // The mask can be longer than the little that a cut left of a credential.
        body.truncate(self.kept);
        (body, is_cut)
    }
}

/// Stops one byte past what is kept, however much more there would be. Also says whether it met no fault. `None` if
/// the bytes are not compressed as their header claims.
fn inflate(decoder: impl Read, kept: usize) -> Option<(Vec<u8>, bool)> {
    let mut inflated = Vec::new();
    let is_intact = decoder.take(kept as u64 + 1).read_to_end(&mut inflated).is_ok();
    (is_intact || !inflated.is_empty()).then_some((inflated, is_intact))
}
