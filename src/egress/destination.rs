//! Where an endpoint's requests go, worked out once for all its attempts.

use std::sync::Arc;

use hyper::{
    HeaderMap, Method, Request, Uri,
    header::{ACCEPT, HOST, HeaderValue},
};
use url::{Host, Position, Url};

use super::{mask::Mask, tls::TlsIdentity};
use crate::domain::{
    endpoint::Credentials,
    error::{Error, Result},
};

/// All that is fixed when a connection is made. Endpoints share connections only if their peers are equal.
#[derive(PartialEq, Eq)]
pub struct Peer {
    pub port: u16,
    /// `None` is plain HTTP.
    pub tls: Option<TlsIdentity>,
    pub host: Host,
}

/// Not `Debug`, since its path and its mask hold credentials.
pub struct Destination {
    pub(super) peer: Arc<Peer>,
    pub(super) mask: Mask,
    /// The value of `Host`.
    authority: HeaderValue,
    path_and_query: Uri,
}

impl Destination {
    /// `secret_url` says that the URL's path and query are a credential.
    pub fn new(credentials: &Credentials, secret_url: bool) -> Result<Self> {
        let url = Url::parse(&credentials.url).map_err(Error::internal)?;
        let (host, port) =
            url.host().zip(url.port_or_known_default()).ok_or_else(|| Error::internal("the URL has no host"))?;
        let tls = (url.scheme() == "https").then_some(TlsIdentity::Anonymous);
        Ok(Self {
            peer: Arc::new(Peer { port, tls, host: host.to_owned() }),
            mask: Mask::new(&url, secret_url, &credentials.headers),
            authority: url[Position::BeforeHost..Position::AfterPort].parse().map_err(Error::internal)?,
            path_and_query: url[Position::BeforePath..Position::AfterQuery].parse().map_err(Error::internal)?,
        })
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

    /// Such as `https://example.com:8443`.
    pub(super) fn origin(&self) -> String {
        let scheme = if self.peer.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", String::from_utf8_lossy(self.authority.as_bytes()))
    }
}
