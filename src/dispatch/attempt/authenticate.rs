//! The second step: proving to the receiver's host who is calling.

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::header::{AUTHORIZATION, HeaderValue};
use percent_encoding::percent_decode_str;
use url::Url;

use super::prepare::Outgoing;
use crate::domain::{
    endpoint::{self, Credentials},
    error::{Error, Result},
};

pub enum Authenticator {
    None,
    /// From the URL's userinfo.
    Basic(HeaderValue),
}

impl Authenticator {
    pub fn new(credentials: &Credentials) -> Result<Self> {
        let url = Url::parse(&credentials.url).map_err(Error::internal)?;
        if !endpoint::url::has_userinfo(&url) {
            return Ok(Self::None);
        }
        let userinfo = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let encoded = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&userinfo)));
        format!("Basic {encoded}").try_into().map(Self::Basic).map_err(Error::internal)
    }

    pub fn sets_authorization(&self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn authenticate<'a>(&self, mut request: Outgoing<'a>) -> Outgoing<'a> {
        if let Self::Basic(value) = self {
            request.headers.insert(AUTHORIZATION, value.clone());
        }
        request
    }
}
