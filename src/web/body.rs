//! Reading request bodies within limits of size, time and shared memory.

use std::{borrow::Cow, sync::Arc, time::Duration};

use actix_web::{HttpRequest, http::header, web::Payload};
use futures_util::StreamExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use crate::domain::error::{Code, Error, Result};

/// The most that any one body may be.
pub const MAX_BYTES: usize = 16 << 20;

/// Bodies up to this size share one pool and larger ones another, so a few slow giants cannot shut everyone out.
const SMALL_BYTES: usize = 64 * 1024;

/// An upload gets this long, and a second more for every `BYTES_PER_SECOND` that has arrived. It may never be
/// silent for longer, or one that stalls near its end would keep its share of the budget for minutes.
const PATIENCE: Duration = Duration::from_secs(5);
const BYTES_PER_SECOND: usize = 64 * 1024;

/// The memory that bodies may take while their requests are handled.
#[derive(Clone)]
pub struct Budget {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Budget {
    pub fn for_api() -> Self {
        Self::new(16 << 20, 20 << 20)
    }

    /// Apart from the API's, because anyone can begin a sign-in, and must not use up what publishers need.
    pub fn for_console() -> Self {
        Self::new(4 << 20, MAX_BYTES)
    }

    fn new(small: usize, large: usize) -> Self {
        Self { small: Arc::new(Semaphore::new(small)), large: Arc::new(Semaphore::new(large)) }
    }
}

/// A share of the budget. Keep it for as long as the body, or what was parsed from it, is in memory.
#[derive(Default)]
pub struct Reservation {
    bytes: usize,
    permits: Vec<OwnedSemaphorePermit>,
}

impl Reservation {
    fn grow_to(&mut self, bytes: usize, limit: usize, budget: &Budget) -> Result<()> {
        if bytes > limit {
            let fix = "Split a batch. For large `data`, send a reference instead, or raise --max-payload-bytes.";
            return Err(Error::new(Code::PayloadTooLarge, format_args!("The body is over {limit} bytes. {fix}")));
        }
        if bytes > self.bytes {
            // In steps, so that a body sent in tiny chunks does not take a permit for each.
            let more = bytes.next_multiple_of(4096) - self.bytes;
            let pool = if bytes <= SMALL_BYTES { &budget.small } else { &budget.large };
            let permit = pool.clone().try_acquire_many_owned(more as u32);
            let overloaded = |_| Error::new(Code::Overloaded, "Too many uploads are under way. Try again shortly.");
            self.permits.push(permit.map_err(overloaded)?);
            self.bytes += more;
        }
        Ok(())
    }
}

/// Reads a whole body. Memory for its stated length is reserved first, so refusal comes before the upload.
pub async fn read(request: &HttpRequest, mut payload: Payload, limit: usize) -> Result<(Vec<u8>, Reservation)> {
    let budget: &Budget = request.app_data().expect("the server registers the budget");
    let stated = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let mut reservation = Reservation::default();
    reservation.grow_to(stated.unwrap_or(0), limit, budget)?;
    let mut body = Vec::with_capacity(stated.unwrap_or(0));
    let started = Instant::now();
    loop {
        let deadline = started + PATIENCE + Duration::from_secs((body.len() / BYTES_PER_SECOND) as u64);
        let chunk = match timeout_at(deadline.min(Instant::now() + PATIENCE), payload.next()).await {
            Ok(Some(chunk)) => chunk,
            Ok(None) => return Ok((body, reservation)),
            Err(_) => return Err(Error::new(Code::RequestTimeout, "The body arrived too slowly. Send it again.")),
        };
        let chunk = chunk.map_err(|_| Error::new(Code::InvalidRequest, "The body was cut off. Send it again."))?;
        let needed = body.len() + chunk.len();
        if needed > body.capacity() {
            // Without a stated length the buffer doubles, and the budget must pay for all of it.
            let capacity = needed.next_power_of_two().min(limit).max(needed);
            reservation.grow_to(capacity, limit, budget)?;
            body.reserve_exact(capacity - body.len());
        }
        body.extend_from_slice(&chunk);
    }
}

/// UTF-8, unless a byte-order mark says otherwise.
pub fn text(body: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(body) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(Error::new(Code::InvalidJson, "The body is not valid UTF-8. Encode it as UTF-8.")),
    }
}
