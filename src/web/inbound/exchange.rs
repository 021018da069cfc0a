//! One request and its reply: tells the connection what they are doing, and pays for the reply's memory.

use std::{
    cell::RefCell,
    future,
    rc::Rc,
    task::{Context, Poll},
    time::Duration,
};

use actix_web::{
    HttpMessage,
    body::{BodySize, BoxBody, MessageBody},
    dev::{Payload, ServiceRequest, ServiceResponse},
    error::PayloadError,
    http::{ConnectionType, Method, header::ContentLength},
    middleware::Next,
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tokio::time::timeout;

use super::{connection::Connection, roster::Activity};
use crate::{
    sharing::{Lease, Party, prepayment},
    web::problem,
};

/// A reply up to this size counts as part of what any connection costs.
const ORDINARY_REPLY_BYTES: usize = 8 * 1024;

/// A body that its handler left unread is read and dropped, to keep the connection, if it is this small and this prompt.
const SKIPPED_BYTES: usize = 64 * 1024;
const SKIP_PATIENCE: Duration = Duration::from_millis(250);

pub async fn middleware(mut request: ServiceRequest, next: Next<BoxBody>) -> actix_web::Result<ServiceResponse> {
    let connection = Connection::of(request.request()).clone();
    connection.seat.begin(Activity::Reading);
    connection.set_party(Party::Anonymous);
    connection.head_bytes.set(0);
    connection.is_reply_unpaid.set(false);
    let body = Metered::insert(&mut request, &connection);

    let mut response = respond(&connection, request, &next).await?;

    if let Some(body) = body.filter(|_| connection.seat.posture().is_body_unread) {
        timeout(SKIP_PATIENCE, body.skip_if_small()).await.ok();
    }
    connection.wants_body.set(false);
    connection.seat.begin(Activity::Idle);
    let is_body_unread = connection.seat.posture().is_body_unread;
    if is_body_unread || connection.seat.roster.is_crowded() || connection.app.stopping.is_cancelled() {
        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
    }
    Ok(response)
}

/// A request's body, for which the socket is read only while somebody waits for more.
struct Metered {
    payload: RefCell<Payload>,
    connection: Rc<Connection>,
}

impl Metered {
    /// Puts itself between the request and its body, if it has one.
    fn insert(request: &mut ServiceRequest, connection: &Rc<Connection>) -> Option<Rc<Self>> {
        let payload = request.take_payload();
        if matches!(payload, Payload::None) {
            return None;
        }
        connection.seat.set_body_unread(true);
        connection.body_left.set(request.get_header().map(|ContentLength(length)| length));
        let body = Rc::new(Self { payload: RefCell::new(payload), connection: connection.clone() });
        let for_handler = body.clone();
        let payload = Box::pin(stream::poll_fn(move |context| for_handler.poll_next(context)));
        request.set_payload(Payload::Stream { payload });
        Some(body)
    }

    fn poll_next(&self, context: &mut Context) -> Poll<Option<Result<Bytes, PayloadError>>> {
        let (chunk, Connection { wants_body, body_left, seat, .. }) =
            (self.payload.borrow_mut().poll_next_unpin(context), &*self.connection);
        wants_body.set(chunk.is_pending());
        match &chunk {
            Poll::Ready(None) => seat.set_body_unread(false),
            Poll::Ready(Some(Ok(bytes))) => body_left.update(|left| left.map(|left| left.saturating_sub(bytes.len()))),
            _ => {}
        }
        chunk
    }

    async fn skip_if_small(&self) {
        let mut skipped = 0;
        while skipped + self.connection.body_left.get().unwrap_or(0) <= SKIPPED_BYTES
            && let Some(Ok(chunk)) = future::poll_fn(|context| self.poll_next(context)).await
        {
            skipped += chunk.len();
        }
    }
}

/// Unless it was paid for beforehand, a reply's size is known only once it is in memory, where it cannot wait for room
/// without using some. So one for which there is no room is dropped, and made again when its turn has come.
async fn respond(
    connection: &Connection,
    mut request: ServiceRequest,
    next: &Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let (budget, mut granted) = (&connection.app.budgets.replies, None);
    loop {
        let is_second_try = granted.is_some();
        let (response, paid) = prepayment::collect(granted.take(), async { next.call(request).await }).await;
        let response = response?;
        let bytes = match response.response().body().size() {
            BodySize::Sized(bytes) if bytes > ORDINARY_REPLY_BYTES as u64 => bytes as usize,
            _ => return Ok(response),
        };
        let fitting = paid.and_then(|mut lease| lease.split(bytes));
        if let Some(lease) = fitting.or_else(|| budget.try_take(connection.claim(bytes))) {
            return Ok(response.map_body(|_, body| leased(body, lease)));
        }
        if !matches!(*response.request().method(), Method::GET | Method::HEAD) {
            // The change is made, and cannot be made again to tell of it.
            connection.is_reply_unpaid.set(true);
            return Ok(response);
        }
        let (asked, _) = response.into_parts();
        connection.seat.begin(Activity::Reading);
        if !is_second_try && let Ok(lease) = prepayment::wait_for_room(budget, connection.claim(bytes)).await {
            granted = Some(lease);
            request = ServiceRequest::from_request(asked);
            request.match_info_mut().reset();
            continue;
        }
        let refusal = problem::respond(&asked, &prepayment::no_room());
        return Ok(ServiceResponse::new(asked, refusal));
    }
}

/// Gives the lease back when the last byte has been written, or the connection has closed.
fn leased(body: BoxBody, lease: Lease) -> BoxBody {
    struct Leased {
        bytes: Bytes,
        _lease: Lease,
    }

    impl AsRef<[u8]> for Leased {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }

    // A body that is streamed is not in memory.
    body.try_into_bytes()
        .map_or_else(|stream| stream, |bytes| Bytes::from_owner(Leased { bytes, _lease: lease }).boxed())
}
