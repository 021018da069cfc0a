//! Where an endpoint's requests go, worked out once for all its attempts.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{
    HeaderMap, Method, Request, Uri,
    header::{ACCEPT, HOST, HeaderValue},
};
use percent_encoding::percent_decode_str;
use url::{Host, Position, Url};

use super::{failure::Failure, mask::Mask, tls::TlsIdentity};
use crate::domain::{
    attempt::MAX_RESPONSE_BYTES,
    endpoint::url::has_userinfo,
    error::{Error, Result},
    header::HeaderCase,
};

/// All that is fixed when a connection is made. Endpoints share connections only if their peers are equal.
#[derive(Clone, PartialEq, Eq)]
pub struct Peer {
    pub port: u16,
    /// `None` is plain HTTP.
    pub tls: Option<TlsIdentity>,
    pub host: Host,
    pub header_case: HeaderCase,
}

/// Not `Debug`, since its path and its mask hold credentials.
#[derive(Clone)]
pub struct Destination {
    pub(super) peer: Arc<Peer>,
    pub(super) mask: Mask,
    /// How much of a response's body is read.
    pub(super) kept_bytes: usize,
    /// The value of `Host`.
    authority: HeaderValue,
    path_and_query: Uri,
}

impl Destination {
    pub fn new(url: &Url, identity: TlsIdentity, header_case: HeaderCase, mask: Mask) -> Result<Self> {
        let (host, port) =
            url.host().zip(url.port_or_known_default()).ok_or_else(|| Error::internal("the URL has no host"))?;
        let tls = (url.scheme() == "https").then_some(identity);
        Ok(Self {
            peer: Arc::new(Peer { port, tls, host: host.to_owned(), header_case }),
            mask,
            kept_bytes: MAX_RESPONSE_BYTES,
            authority: url[Position::BeforeHost..Position::AfterPort].parse().map_err(Error::internal)?,
            path_and_query: url[Position::BeforePath..Position::AfterQuery].parse().map_err(Error::internal)?,
        })
    }

    /// The same, with one more credential to keep out of the ledger.
    pub fn masking(self, secret: &str) -> Self {
        Self { mask: self.mask.with(secret), ..self }
    }

    pub(super) fn request<B>(&self, mut headers: HeaderMap, body: B) -> Request<B> {
        // Some firewalls take a request without `Accept` for a robot's, and refuse it.
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        headers.entry(HOST).or_insert_with(|| self.authority.clone());
        let mut request = Request::new(body);
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.path_and_query.clone();
        *request.headers_mut() = headers;
        request
    }

    /// With the whole URL in its request line, for a proxy.
    pub(super) fn absolute_request<B>(&self, headers: HeaderMap, body: B) -> Result<Request<B>, Failure> {
        let mut request = self.request(headers, body);
        let whole = format!("{}{}", self.origin(), self.path_and_query);
        *request.uri_mut() = whole.parse().map_err(|_| Failure::UnfitForProxy)?;
        Ok(request)
    }

    /// Such as `https://example.com:8443`.
    pub(super) fn origin(&self) -> String {
        let scheme = if self.peer.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", String::from_utf8_lossy(self.authority.as_bytes()))
    }
}

pub fn basic_from_userinfo(url: &Url) -> Option<HeaderValue> {
    let userinfo = has_userinfo(url).then(|| format!("{}:{}", url.username(), url.password().unwrap_or_default()))?;
    Some(basic(&Vec::from_iter(percent_decode_str(&userinfo))))
}

pub(super) fn basic(user_and_password: &[u8]) -> HeaderValue {
    format!("Basic {}", BASE64_STANDARD.encode(user_and_password)).try_into().expect("base64 is visible ASCII")
}
