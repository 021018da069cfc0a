//! One HTTP/1.1 connection. It has no task: it moves only while an attempt waits on one of its methods.

use std::{
    future::poll_fn,
    io::{self, IoSlice},
    ops::ControlFlow,
    pin::{Pin, pin},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Waker, ready},
};

use bytes::{Buf, Bytes, buf::Chain};
use http_body_util::{BodyExt, Full};
use hyper::{Request, Response, body::Incoming, client::conn::http1};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::failure::Failure;
use crate::domain::{header::HeaderCase, time::Time};

/// hyper reads into 8 KiB, and grows that only as far as this, so it is also the longest head that a response may have.
const MAX_READ_BUFFER: usize = 32 << 10;

/// A body in pieces, so that an event's data is sent inside its envelope without being copied.
pub type Body = [Bytes; 3];

type Payload = Full<Chain<Chain<Bytes, Bytes>, Bytes>>;

pub fn payload(body: &Body) -> Payload {
    let [before, data, after] = body.clone();
    Full::new(before.chain(data).chain(after))
}

pub struct Connection {
    pub opened_at: Time,
    sender: http1::SendRequest<Payload>,
    /// Does the reading and writing when it is polled. `None` once the connection has ended.
    driver: Option<http1::Connection<TokioIo<Wire>, Payload>>,
    is_writing: Arc<AtomicBool>,
    ended_in_http2: bool,
}

impl Connection {
    pub async fn new(stream: impl Stream, case: HeaderCase, opened_at: Time) -> Result<Box<Self>, Failure> {
        let is_writing = Arc::<AtomicBool>::default();
        let wire = Wire { stream: Box::pin(stream), is_writing: is_writing.clone() };
        let handshake = http1::Builder::new()
            .max_buf_size(MAX_READ_BUFFER)
            .writev(true)
            .title_case_headers(case == HeaderCase::Title)
            // A 2xx is a success, however odd the headers after it.
            .ignore_invalid_headers_in_responses(true)
            .allow_obsolete_multiline_headers_in_responses(true)
            .allow_spaces_after_header_name_in_responses(true)
            .handshake(TokioIo::new(wire));
        let (sender, driver) = handshake.await.map_err(Failure::Exchange)?;
        Ok(Box::new(Self { opened_at, sender, driver: Some(driver), is_writing, ended_in_http2: false }))
    }

    /// Resolves with the head of the response. Not an `async fn`, whose future would keep room for the request.
    pub fn send(&mut self, request: Request<Payload>) -> impl Future<Output = Result<Response<Incoming>, Failure>> {
        let mut responding = Box::pin(self.sender.send_request(request));
        poll_fn(move |cx| {
            self.drive(cx);
            responding.as_mut().poll(cx).map_err(|error| {
                self.end();
                if self.ended_in_http2 { Failure::OnlyHttp2 } else { Failure::Exchange(error) }
            })
        })
    }

    /// Hands the response's body to `keep` until that has had enough, and says whether it came to its proper end.
    pub async fn read(&mut self, body: &mut Incoming, mut keep: impl FnMut(&[u8]) -> ControlFlow<()>) -> bool {
        if hyper::body::Body::is_end_stream(body) {
            return true;
        }
        poll_fn(|cx| {
            loop {
                self.drive(cx);
                match ready!(pin!(body.frame()).poll(cx)) {
                    None => return Poll::Ready(true),
                    Some(Ok(frame)) if frame.data_ref().is_none_or(|chunk| keep(chunk).is_continue()) => {}
                    Some(_) => return Poll::Ready(false),
                }
            }
        })
        .await
    }

    /// Waits until the system has taken the request's last byte, or the connection has ended.
    pub async fn finish_request(&mut self) {
        poll_fn(|cx| {
            if self.is_mid_request() {
                self.drive(cx);
            }
            if self.is_mid_request() { Poll::Pending } else { Poll::Ready(()) }
        })
        .await;
    }

    /// Makes the connection let go of the task that used it, and says whether it can take another request.
    pub fn rest(&mut self) -> bool {
        self.drive(&mut Context::from_waker(Waker::noop()));
        self.driver.is_some() && !self.is_mid_request() && self.sender.is_ready()
    }

    fn is_mid_request(&self) -> bool {
        self.driver.is_some() && self.is_writing.load(Relaxed)
    }

    fn drive(&mut self, cx: &mut Context<'_>) {
        // hyper also hands an error to the request or the body that it concerns, which is where it is read.
        if self.driver.as_mut().is_some_and(|driver| Pin::new(driver).poll(cx).is_ready()) {
            self.end();
        }
    }

    fn end(&mut self) {
        if let Some(driver) = self.driver.take() {
            self.ended_in_http2 = opens_http2(&driver.into_parts().read_buf);
        }
    }
}

/// Whether this is a SETTINGS or GOAWAY frame of stream 0, the first thing that an HTTP/2 server says (RFC 9113, 3.4).
fn opens_http2(unread: &[u8]) -> bool {
    matches!(unread, [0, _, _, 4 | 7, 0, 0, 0, 0, 0, ..])
}

/// A TCP stream, with or without TLS.
pub trait Stream: AsyncRead + AsyncWrite + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Send + 'static> Stream for S {}

/// A stream that tells whether it is between a write and the end of its flush. hyper does not tell, and calls a
/// connection ready while TLS still holds the end of a request.
struct Wire {
    stream: Pin<Box<dyn Stream>>,
    is_writing: Arc<AtomicBool>,
}

impl AsyncRead for Wire {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_read(cx, into)
    }
}

impl AsyncWrite for Wire {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.is_writing.store(true, Relaxed);
        self.stream.as_mut().poll_write_vectored(cx, pieces)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let flushed = ready!(self.stream.as_mut().poll_flush(cx));
        self.is_writing.store(false, Relaxed);
        Poll::Ready(flushed)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_shutdown(cx)
    }
}
