//! A connection's bytes, given to actix only as they are wanted.
//!
//! Left to itself, actix reads 128 KiB ahead on each connection and keeps that buffer afterwards. It also parses every
//! request in it, which can take megabytes. Here it gets one read at a time, and only for a request that it can begin
//! or a body that a handler waits for. The rest stays with the kernel, which makes the client wait.

use std::{
    cell::Cell,
    io::{self, ErrorKind, IoSlice},
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::{Instant, Sleep, sleep},
};

use super::{connection::Connection, roster::Activity};

/// A longer head is paid for from a budget.
const ORDINARY_HEAD_BYTES: usize = 8 * 1024;

/// A client may keep its reply waiting this long, and earns a second back for every `BYTES_PER_SECOND` that it takes.
/// After that it is cut off, which frees the reply's memory.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);
const BYTES_PER_SECOND: f64 = 64.0 * 1024.0;

/// Says when a [`Socket`] may be read.
#[derive(Default)]
pub struct Valve {
    is_open: Cell<bool>,
    /// Whether the socket holds bytes that it has read and not given out.
    has_surplus: Cell<bool>,
    has_ended: Cell<bool>,
}

impl Valve {
    /// Call this each time actix has done all that it can. If more bytes are wanted, the task is woken when there are some.
    pub fn adjust(&self, connection: &Connection, context: &mut Context) {
        let is_wanted = connection.wants_body.get() || connection.seat.posture().activity == Activity::Idle;
        self.is_open.set(is_wanted);
        if is_wanted
            && !self.has_ended.get()
            && (self.has_surplus.get() || connection.stream.borrow().poll_read_ready(context).is_ready())
        {
            context.waker().wake_by_ref();
        }
    }
}

pub struct Socket {
    pub connection: Rc<Connection>,
    valve: Rc<Valve>,
    surplus: Bytes,
    /// What is left of [`WRITE_PATIENCE`]. It runs down only while the client is taking nothing.
    patience: Duration,
    /// Set while it does.
    write_deadline: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub fn new(connection: Rc<Connection>, valve: Rc<Valve>) -> Self {
        valve.is_open.set(true);
        Self { connection, valve, surplus: Bytes::new(), patience: WRITE_PATIENCE, write_deadline: None }
    }

    fn pay_for_head(&self) -> io::Result<()> {
        let Connection { head_bytes, seat, app, .. } = &*self.connection;
        let is_paid = head_bytes.get() < ORDINARY_HEAD_BYTES || seat.pay_for_large_head(&app.budgets.large_heads);
        if is_paid { Ok(()) } else { Err(ErrorKind::OutOfMemory.into()) }
    }

    fn poll_portion(&mut self, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<usize>> {
        let start = buffer.filled().len();
        if self.surplus.is_empty() {
            ready!(Pin::new(&mut *self.connection.stream.borrow_mut()).poll_read(context, buffer))?;
            let end = start + self.portion(&buffer.filled()[start..]);
            self.surplus = Bytes::copy_from_slice(&buffer.filled()[end..]);
            buffer.set_filled(end);
        } else {
            let count = self.portion(&self.surplus).min(buffer.remaining());
            buffer.put_slice(&self.surplus.split_to(count));
        }
        Poll::Ready(Ok(buffer.filled().len() - start))
    }

    /// How many of these bytes to give out at once. They must not complete the head of a request whose turn has not
    /// come: actix would take that one's body for an unread part of the present one's, and close the connection.
    fn portion(&self, bytes: &[u8]) -> usize {
        // A head ends with an empty line.
        let mut empty_lines =
            memchr::memchr_iter(b'\n', bytes).filter(|at| matches!(bytes[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..]));
        let end = match (self.connection.wants_body.get(), self.connection.body_left.get()) {
            (false, _) => empty_lines.nth(1),
            (true, Some(left @ 1..)) => Some(left),
            (true, _) => empty_lines.find(|at| *at > 0),
        };
        end.map_or(bytes.len(), |end| end.min(bytes.len()))
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if !self.valve.is_open.replace(false) {
            return Poll::Pending;
        }
        self.pay_for_head()?;
        let count = ready!(self.poll_portion(context, buffer))?;
        self.valve.has_surplus.set(!self.surplus.is_empty());
        self.valve.has_ended.set(count == 0);
        if !self.connection.seat.posture().is_body_unread {
            self.connection.head_bytes.update(|bytes| bytes + count);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let Self { connection, patience, write_deadline, .. } = &mut *self;
        let written = Pin::new(&mut *connection.stream.borrow_mut()).poll_write_vectored(context, slices);
        match (connection.seat.posture().activity, written.is_ready()) {
            (Activity::Idle, false) => connection.seat.begin(Activity::Replying),
            (Activity::Replying, true) => connection.seat.begin(Activity::Idle),
            _ => {}
        }
        if let Poll::Ready(outcome) = &written {
            let left = write_deadline.take().map_or(*patience, |timer| timer.deadline() - Instant::now());
            let earned = Duration::from_secs_f64(*outcome.as_ref().unwrap_or(&0) as f64 / BYTES_PER_SECOND);
            *patience = WRITE_PATIENCE.min(left + earned);
            return written;
        }
        if connection.is_reply_unpaid.get() {
            return Poll::Ready(Err(ErrorKind::OutOfMemory.into()));
        }
        let deadline = write_deadline.get_or_insert_with(|| Box::pin(sleep(*patience)));
        deadline.as_mut().poll(context).map(|()| Err(ErrorKind::TimedOut.into()))
    }

    /// This lets actix write a large body from where it is, without a copy.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.connection.stream.borrow_mut()).poll_shutdown(context)
    }
}
