//! Just enough HTTP/1.1 for the publishers and the sink, which share the cores with what they measure.
//!
//! Every message that they read states its `Content-Length`, or has no body.

use anyhow::{Context, Result, ensure};
use bytes::{Buf, Bytes, BytesMut};
use httparse::{EMPTY_HEADER, Header, Status};
use tokio::io::{AsyncRead, AsyncReadExt};

const READ_BYTES: usize = 8 * 1024;
const MAX_HEADERS: usize = 32;

/// Reads the messages of one connection.
#[derive(Default)]
pub struct Reader {
    buffer: BytesMut,
}

pub struct Response {
    pub status: u16,
    /// The server will not take another request on this connection.
    pub closes: bool,
}

impl Reader {
    /// The next request's body, and its path as a number if it is one. Past `kept_bytes`, the body is read and dropped.
    pub async fn request(
        &mut self,
        stream: &mut (impl AsyncRead + Unpin),
        kept_bytes: usize,
    ) -> Result<(Option<usize>, Bytes)> {
        loop {
            let mut headers = [EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            if let Status::Complete(head_bytes) = request.parse(&self.buffer)? {
                let number = request.path.and_then(|path| path.strip_prefix('/')?.parse().ok());
                let body_bytes = content_length(request.headers)?;
                let body = self.body(stream, head_bytes, body_bytes.min(kept_bytes)).await?;
                self.skip(stream, body_bytes - body.len()).await?;
                return Ok((number, body));
            }
            self.fill(stream, READ_BYTES).await?;
        }
    }

    pub async fn response(&mut self, stream: &mut (impl AsyncRead + Unpin)) -> Result<Response> {
        loop {
            let mut headers = [EMPTY_HEADER; MAX_HEADERS];
            let mut response = httparse::Response::new(&mut headers);
            if let Status::Complete(head_bytes) = response.parse(&self.buffer)? {
                let status = response.code.context("a response without a status")?;
                let closes = header(response.headers, "connection").is_some_and(|value| value == b"close");
                let body_bytes = content_length(response.headers)?;
                self.body(stream, head_bytes, body_bytes).await?;
                return Ok(Response { status, closes });
            }
            self.fill(stream, READ_BYTES).await?;
        }
    }

    async fn body(&mut self, stream: &mut (impl AsyncRead + Unpin), head_bytes: usize, bytes: usize) -> Result<Bytes> {
        let end = head_bytes + bytes;
        while self.buffer.len() < end {
            self.fill(stream, end - self.buffer.len()).await?;
        }
        Ok(self.buffer.split_to(end).split_off(head_bytes).freeze())
    }

    async fn skip(&mut self, stream: &mut (impl AsyncRead + Unpin), mut bytes: usize) -> Result<()> {
        while bytes > self.buffer.len() {
            bytes -= self.buffer.len();
            self.buffer.clear();
            self.fill(stream, bytes.min(8 * READ_BYTES)).await?;
        }
        self.buffer.advance(bytes);
        Ok(())
    }

    async fn fill(&mut self, stream: &mut (impl AsyncRead + Unpin), room: usize) -> Result<()> {
        self.buffer.reserve(room);
        ensure!(stream.read_buf(&mut self.buffer).await? > 0, "the connection closed");
        Ok(())
    }
}

fn header<'a>(headers: &[Header<'a>], name: &str) -> Option<&'a [u8]> {
    headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value)
}

fn content_length(headers: &[Header]) -> Result<usize> {
    header(headers, "content-length").map_or(Ok(0), |value| Ok(str::from_utf8(value)?.parse()?))
}
