//! Reading and parsing request bodies, within limits of size, time and shared memory.

use std::{borrow::Cow, io::Read, time::Duration};

use actix_web::{
    HttpRequest,
    http::{Method, header},
    web::Payload,
};
use flate2::bufread::MultiGzDecoder;
use futures_util::StreamExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::inbound::Connection;
use crate::{
    domain::error::{Code, Error, Result},
    sharing::Lease,
};

/// The most that any one body may be.
pub const MAX_BYTES: usize = 16 << 20;

/// This much is read before any memory is claimed. So a small body is charged its real size however it is sent, and
/// an upload that stalls at its start holds nothing.
const UNCLAIMED_BYTES: usize = 4 * 1024;

/// An upload gets this long, and a second more for every `BYTES_PER_SECOND` that has arrived. It may never be
/// silent for longer, or one that stalls near its end would keep its share of the budget for minutes.
const PATIENCE: Duration = Duration::from_secs(5);
const BYTES_PER_SECOND: usize = 64 * 1024;

/// Long enough to outlast an upload that has stalled.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(6);

/// A larger body is parsed on another thread, so that the other requests on this one do not wait for it.
const LIGHT_BYTES: usize = 128 * 1024;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// The most that deflate can shrink anything by.
const GZIP_RATIO: usize = 1032;

/// What a body holds, which decides whose memory it takes, and how much.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Events,
    /// Any other request to the API.
    Settings,
    /// From the console.
    Form,
}

impl Content {
    /// An event's data stays text. Anything else may be parsed into many small values, each with its overhead.
    fn cost(self, bytes: usize) -> usize {
        if self == Self::Events { bytes } else { bytes * 16 }
    }
}

/// Reads a whole body in its party's turn, and gives it to `parse`. `limit` holds before and after inflating it.
/// Keep the lease for as long as what was parsed is in memory.
pub async fn read<T: Send + 'static>(
    request: &HttpRequest,
    payload: Payload,
    content: Content,
    limit: usize,
    parse: impl FnOnce(&[u8]) -> Result<T> + Send + 'static,
) -> Result<(T, Option<Lease>)> {
    let encoding = Encoding::of(request);
    let (bytes, lease) = receive(request, payload, content, limit, &encoding).await?;
    let is_light = bytes.len() <= LIGHT_BYTES && !encoding.has_compressed(&bytes);
    let job = move || {
        let bytes = if encoding.has_compressed(&bytes) { inflate(bytes, limit)? } else { bytes };
        let lease = lease.map(|mut lease| lease.split(content.cost(bytes.len())).unwrap_or(lease));
        Ok((parse(&bytes).map_err(|error| encoding.explain(&bytes, error))?, lease))
    };
    if is_light { job() } else { tokio::task::spawn_blocking(job).await.map_err(Error::internal)? }
}

/// Claims memory once, for the most that the body can come to. Were it to claim more as it went, uploads that each
/// had a part of what they need could wait for one another.
async fn receive(
    request: &HttpRequest,
    payload: Payload,
    content: Content,
    limit: usize,
    encoding: &Encoding,
) -> Result<(Vec<u8>, Option<Lease>)> {
    let stated = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if stated.is_some_and(|stated| stated > limit) {
        return Err(too_large(limit, ""));
    }
    let mut upload = Upload { payload, limit, bytes: Vec::new() };
    let is_whole = upload.read_past(UNCLAIMED_BYTES).await?;
    if upload.bytes.is_empty() && matches!(*request.method(), Method::GET | Method::HEAD) {
        return Ok((upload.bytes, None));
    }
    let length = if is_whole { Some(upload.bytes.len()) } else { stated };
    let ratio = if encoding.has_compressed(&upload.bytes) { GZIP_RATIO } else { 1 };
    let most = length.map_or(limit, |length| limit.min(length * ratio));

    let (budgets, connection) = (&super::app(request).budgets, Connection::of(request));
    let budget = if content == Content::Form { &budgets.console_bodies } else { &budgets.api_bodies };
    let lease = timeout(WAIT_FOR_ROOM, budget.take(connection.claim(content.cost(most)))).await;
    let lease =
        lease.map_err(|_| Error::new(Code::Overloaded, "Too many uploads are under way. Try again shortly."))?;
    connection.protect(&lease);
    if !is_whole {
        upload.bytes.reserve_exact(stated.unwrap_or(0).saturating_sub(upload.bytes.len()));
        upload.read_past(limit).await?;
    }
    Ok((upload.bytes, Some(lease)))
}

struct Upload {
    payload: Payload,
    limit: usize,
    bytes: Vec<u8>,
}

impl Upload {
    /// Reads until there are more than `count` bytes. True if the body ended first.
    async fn read_past(&mut self, count: usize) -> Result<bool> {
        let started = Instant::now();
        while self.bytes.len() <= count {
            let deadline = started + PATIENCE + Duration::from_secs((self.bytes.len() / BYTES_PER_SECOND) as u64);
            let chunk = match timeout_at(deadline.min(Instant::now() + PATIENCE), self.payload.next()).await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => return Ok(true),
                Err(_) => return Err(Error::new(Code::RequestTimeout, "The body arrived too slowly. Send it again.")),
            };
            let chunk = chunk.map_err(|_| Error::new(Code::InvalidRequest, "The body was cut off. Send it again."))?;
            if self.bytes.len() + chunk.len() > self.limit {
                return Err(too_large(self.limit, ""));
            }
            self.bytes.extend_from_slice(&chunk);
        }
        Ok(false)
    }
}

fn too_large(limit: usize, when: &str) -> Error {
    let fix = "Split a batch. For large `data`, send a reference instead, or raise --max-payload-bytes.";
    Error::new(Code::PayloadTooLarge, format_args!("The body is over {limit} bytes{when}. {fix}"))
}

/// What `Content-Encoding` says. Some clients put a charset there, or `gzip` on a body that a proxy has inflated, so it
/// is no reason to refuse a body that can be read.
enum Encoding {
    None,
    Gzip,
    Other(String),
}

impl Encoding {
    fn of(request: &HttpRequest) -> Self {
        let Some(stated) = request.headers().get(header::CONTENT_ENCODING) else { return Self::None };
        match String::from_utf8_lossy(stated.as_bytes()).trim().to_ascii_lowercase().as_str() {
            "" | "identity" => Self::None,
            "gzip" | "x-gzip" => Self::Gzip,
            other => Self::Other(format!("{other:.40}")),
        }
    }

    fn has_compressed(&self, body: &[u8]) -> bool {
        matches!(self, Self::Gzip) && body.starts_with(GZIP_MAGIC)
    }

    /// Adds the likely cause to the refusal of a body that is not JSON.
    fn explain(&self, body: &[u8], error: Error) -> Error {
        let cause = match self {
            _ if error.code != Code::InvalidJson => return error,
            Self::Other(name) => {
                format!("`Content-Encoding: {name}` is not supported. Send the body as it is, or with gzip.")
            }
            Self::None if body.starts_with(GZIP_MAGIC) => "It is gzip, so send `Content-Encoding: gzip`.".to_owned(),
            Self::Gzip if str::from_utf8(body).is_err() => {
                "With `Content-Encoding: gzip`, it must be UTF-8 that was compressed once, with gzip.".to_owned()
            }
            _ => return error,
        };
        Error::new(error.code, format_args!("{} {cause}", error.detail))
    }
}

#[expect(clippy::needless_pass_by_value, reason = "the lease does not pay for keeping both")]
fn inflate(compressed: Vec<u8>, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(&compressed[..]).take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|cause| {
        Error::new(Code::InvalidJson, format_args!("The body is not valid gzip: {cause}. Compress it again."))
    })?;
    if bytes.len() > limit { Err(too_large(limit, " once it is inflated")) } else { Ok(bytes) }
}

/// UTF-8, unless a byte-order mark says otherwise.
pub fn text(body: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(body) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(Error::new(Code::InvalidJson, "The body is not valid UTF-8. Encode it as UTF-8.")),
    }
}
