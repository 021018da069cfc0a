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
    sharing::{Budget, Claim, Lease},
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

/// What is claimed at first for a body whose size shows only as it is read: one in chunks, and one to be inflated.
const CHUNKED_GUESS_BYTES: usize = 1 << 20;
const GZIP_GUESS_RATIO: usize = 16;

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
/// Keep the [`Room`] for as long as what was parsed is in memory.
pub async fn read<T: Send + 'static>(
    request: &HttpRequest,
    payload: Payload,
    content: Content,
    limit: usize,
    parse: impl FnOnce(&[u8]) -> Result<T> + Send + 'static,
) -> Result<(T, Option<Room>)> {
    let encoding = Encoding::of(request);
    let stated = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if stated.is_some_and(|stated| stated > limit) {
        return Err(too_large(limit, ""));
    }
    let mut upload = Upload { payload, bytes: Vec::new(), started: Instant::now(), is_whole: false };
    upload.read_past(UNCLAIMED_BYTES).await?;
    if upload.bytes.is_empty() && matches!(*request.method(), Method::GET | Method::HEAD) {
        return Ok((parse(&[])?, None));
    }

    let is_compressed = encoding.has_compressed(&upload.bytes);
    let length = if upload.is_whole { upload.bytes.len() } else { stated.unwrap_or(CHUNKED_GUESS_BYTES) };
    let expected = if is_compressed { length * GZIP_GUESS_RATIO } else { length };
    let mut room = Room::wait_for(request, content, expected.min(limit), limit).await?;
    upload.started = Instant::now();
    upload.bytes.reserve_exact(stated.unwrap_or(0).saturating_sub(upload.bytes.len()));
    while upload.read_past(room.bytes).await? > room.bytes {
        room.grow("")?;
    }

    let bytes = upload.bytes;
    let is_light = !is_compressed && bytes.len() <= LIGHT_BYTES;
    let job = move || {
        let bytes = if is_compressed { inflate(bytes, &mut room)? } else { bytes };
        Ok((parse(&bytes).map_err(|error| encoding.explain(&bytes, error))?, Some(room)))
    };
    if is_light { job() } else { tokio::task::spawn_blocking(job).await.map_err(Error::internal)? }
}

/// The memory that a body has been given.
pub struct Room {
    /// How large a body it is for.
    bytes: usize,
    limit: usize,
    leases: Vec<Lease>,
    content: Content,
    budget: Budget,
    claim: Claim,
}

impl Room {
    async fn wait_for(request: &HttpRequest, content: Content, bytes: usize, limit: usize) -> Result<Self> {
        let (budgets, connection) = (&super::app(request).budgets, Connection::of(request));
        let budget = if content == Content::Form { &budgets.console_bodies } else { &budgets.api_bodies };
        let claim = connection.claim(content.cost(bytes));
        let lease = timeout(WAIT_FOR_ROOM, budget.take(claim)).await.map_err(|_| overloaded())?;
        connection.protect(&lease);
        Ok(Self { bytes, limit, leases: vec![lease], content, budget: budget.clone(), claim })
    }

    /// This does not wait, or uploads that each had a part of what they need could wait for one another.
    fn grow(&mut self, when: &str) -> Result<()> {
        if self.bytes == self.limit {
            return Err(too_large(self.limit, when));
        }
        let cost = |bytes| self.budget.limits().charge(self.content.cost(bytes));
        let larger = self.limit.min(2 * self.bytes);
        if cost(larger) > cost(self.bytes) {
            let more = Claim { amount: cost(larger) - cost(self.bytes), ..self.claim };
            self.leases.push(self.budget.try_take(more).ok_or_else(overloaded)?);
        }
        self.bytes = larger;
        Ok(())
    }
}

fn overloaded() -> Error {
    Error::new(Code::Overloaded, "Too many uploads are under way. Try again shortly.")
}

struct Upload {
    payload: Payload,
    bytes: Vec<u8>,
    started: Instant,
    is_whole: bool,
}

impl Upload {
    /// Reads until there are more than `count` bytes or the body ends, and returns how many there are.
    async fn read_past(&mut self, count: usize) -> Result<usize> {
        while !self.is_whole && self.bytes.len() <= count {
            let deadline = self.started + PATIENCE + Duration::from_secs((self.bytes.len() / BYTES_PER_SECOND) as u64);
            match timeout_at(deadline.min(Instant::now() + PATIENCE), self.payload.next()).await {
                Ok(Some(Ok(chunk))) => self.bytes.extend_from_slice(&chunk),
                Ok(None) => self.is_whole = true,
                Ok(Some(Err(_))) => {
                    return Err(Error::new(Code::InvalidRequest, "The body was cut off. Send it again."));
                }
                Err(_) => return Err(Error::new(Code::RequestTimeout, "The body arrived too slowly. Send it again.")),
            }
        }
        Ok(self.bytes.len())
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

#[expect(clippy::needless_pass_by_value, reason = "the room does not pay for keeping both")]
fn inflate(compressed: Vec<u8>, room: &mut Room) -> Result<Vec<u8>> {
    let (mut decoder, mut bytes) = (MultiGzDecoder::new(&compressed[..]), Vec::new());
    loop {
        decoder.by_ref().take((room.bytes + 1 - bytes.len()) as u64).read_to_end(&mut bytes).map_err(|cause| {
            Error::new(Code::InvalidJson, format_args!("The body is not valid gzip: {cause}. Compress it again."))
        })?;
        if bytes.len() <= room.bytes {
            return Ok(bytes);
        }
        room.grow(" once it is inflated")?;
    }
}

/// UTF-8, unless a byte-order mark says otherwise.
pub fn text(body: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(body) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(Error::new(Code::InvalidJson, "The body is not valid UTF-8. Encode it as UTF-8.")),
    }
}
