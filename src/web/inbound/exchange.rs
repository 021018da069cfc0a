//! One request and its reply: tells the connection what they are doing, and pays for the reply's memory.

use std::{pin::Pin, rc::Rc, task::Poll, time::Duration};

use actix_web::{
    HttpMessage,
    body::{BodySize, BoxBody, MessageBody},
    dev::{Payload, ServiceRequest, ServiceResponse},
    http::{ConnectionType, Method},
    middleware::Next,
};
use bytes::Bytes;
use futures_util::{Stream, stream::poll_fn};
use tokio::time::timeout;

use super::{connection::Connection, roster::Activity};
use crate::{
    domain::error::{Code, Error},
    sharing::{Lease, Party},
    web::problem,
};

/// A reply up to this size counts as part of what any connection costs.
const ORDINARY_REPLY_BYTES: usize = 8 * 1024;

/// Longer than a client that takes nothing can keep its reply in memory.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(12);

pub async fn middleware(mut request: ServiceRequest, next: Next<BoxBody>) -> actix_web::Result<ServiceResponse> {
    let connection = Connection::of(request.request()).clone();
    connection.seat.begin(Activity::Reading);
    connection.set_party(Party::Anonymous);
    connection.head_bytes.set(0);
    connection.is_reply_unpaid.set(false);
    meter_body(&mut request, &connection);

    let mut response = respond(&connection, request, &next).await?;

    connection.wants_body.set(false);
    connection.seat.begin(Activity::Idle);
    let is_body_unread = connection.seat.standing().is_body_unread;
    if is_body_unread || connection.seat.roster.is_crowded() || connection.app.stopping.is_cancelled() {
        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
    }
    Ok(response)
}

/// Has the socket read for the body only while the handler waits for it.
fn meter_body(request: &mut ServiceRequest, connection: &Rc<Connection>) {
    let (mut payload, connection) = (request.take_payload(), connection.clone());
    if matches!(payload, Payload::None) {
        return;
    }
    connection.seat.set_body_unread(true);
    let payload = Box::pin(poll_fn(move |context| {
        let chunk = Pin::new(&mut payload).poll_next(context);
        connection.wants_body.set(chunk.is_pending());
        if matches!(chunk, Poll::Ready(None)) {
            connection.seat.set_body_unread(false);
        }
        chunk
    }));
    request.set_payload(Payload::Stream { payload });
}

/// A reply's size is known only once it is in memory, where it cannot wait for room without using some. So one for
/// which there is no room is dropped, and made again when its turn has come.
async fn respond(
    connection: &Connection,
    mut request: ServiceRequest,
    next: &Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let (budget, mut granted) = (&connection.app.budgets.replies, None::<(Lease, usize)>);
    loop {
        let response = next.call(request).await?;
        let bytes = match response.response().body().size() {
            BodySize::Sized(bytes) if bytes > ORDINARY_REPLY_BYTES as u64 => bytes as usize,
            _ => return Ok(response),
        };
        let is_second_try = granted.is_some();
        let fitting = granted.take().filter(|(_, room)| bytes <= *room).map(|(lease, _)| lease);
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
        // With some to spare, since the reply may grow meanwhile.
        let room = bytes + bytes / 8;
        if !is_second_try && let Ok(lease) = timeout(WAIT_FOR_ROOM, budget.take(connection.claim(room))).await {
            granted = Some((lease, room));
            request = ServiceRequest::from_request(asked);
            request.match_info_mut().reset();
            continue;
        }
        let error = Error::new(Code::Overloaded, "Too many large replies are waiting to be read. Try again shortly.");
        let refusal = problem::respond(&asked, &error);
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
