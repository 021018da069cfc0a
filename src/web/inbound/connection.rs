//! One client's connection, as its requests see it.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    rc::Rc,
    task::{Context, Poll, ready},
};

use actix_web::HttpRequest;
use tokio::{io::ReadBuf, net::TcpStream};

use super::roster::{Activity, Seat};
use crate::{
    app::App,
    sharing::{Claim, Lease, Party},
};

pub struct Connection {
    pub(super) app: App,
    pub(super) stream: RefCell<TcpStream>,
    pub(super) seat: Seat,
    /// Whose turns the request takes that is being handled.
    party: Cell<Party>,
    /// How much has been read towards the next request's head.
    pub(super) head_bytes: Cell<usize>,
    /// Whether a handler is waiting for more of a body.
    pub(super) wants_body: Cell<bool>,
    /// How much of that body is still to come, if its length was stated.
    pub(super) body_left: Cell<Option<usize>>,
    /// Whether the reply is large and has no share of the budget. It is then cut off unless it can be written at once.
    pub(super) is_reply_unpaid: Cell<bool>,
}

impl Connection {
    pub(super) fn new(app: App, stream: TcpStream, seat: Seat) -> Self {
        let (stream, party) = (RefCell::new(stream), Cell::new(Party::Anonymous));
        let (head_bytes, wants_body, body_left, is_reply_unpaid) = Default::default();
        Self { app, stream, seat, party, head_bytes, wants_body, body_left, is_reply_unpaid }
    }

    pub fn of(request: &HttpRequest) -> &Rc<Self> {
        request.conn_data().expect("the worker registers the connection")
    }

    /// Says whose the request is, once that is known. Its body and its reply then take that party's turns.
    pub fn set_party(&self, party: Party) {
        self.party.set(party);
    }

    pub(in crate::web) fn claim(&self, amount: usize) -> Claim {
        Claim::new(self.party.get(), amount)
    }

    /// Keeps the connection from being closed to make room, for the rest of the request. The lease is the proof
    /// that there cannot be too many such.
    pub(in crate::web) fn protect(&self, _: &Lease) {
        self.seat.begin(Activity::Leased);
    }

    /// Ends when a long poll should be answered though it has nothing to tell: at once if too many are waiting, or
    /// else when its client leaves or the server stops.
    pub async fn hold_long_poll(&self) {
        let Some(lease) = self.app.budgets.long_polls.try_take(self.claim(1)) else { return };
        self.protect(&lease);
        // One that comes while the server is stopping waits to the last, or its client would ask without a pause.
        let stop = if self.app.stopping.is_cancelled() { &self.seat.roster.closing } else { &self.app.stopping };
        stop.run_until_cancelled(poll_fn(|context| self.poll_client_left(context))).await;
    }

    fn poll_client_left(&self, context: &mut Context) -> Poll<()> {
        match ready!(self.stream.borrow().poll_peek(context, &mut ReadBuf::new(&mut [0]))) {
            Ok(0) | Err(_) => Poll::Ready(()),
            // It has sent its next request already.
            Ok(_) => Poll::Pending,
        }
    }
}
