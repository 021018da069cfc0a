//! The part of a portal page's address that says whose it is.

use actix_web::{HttpRequest, http::header::HeaderValue};

pub const SCOPE: &str = "/portal/{portal:[0-9a-f.]+}";

pub struct PortalAddress<'a> {
    /// Of the link that began the session. It is no secret.
    pub link_id: &'a str,
    /// The session's, for a frame that the browser lets keep no cookie at all.
    pub token: Option<&'a str>,
}

impl<'a> PortalAddress<'a> {
    /// `None` for a page of the console.
    pub fn of(request: &'a HttpRequest) -> Option<Self> {
        request.match_info().get("portal").map(Self::parse)
    }

    pub fn parse(segment: &'a str) -> Self {
        let (link_id, token) = segment.split_once('.').map_or((segment, None), |(id, token)| (id, Some(token)));
        Self { link_id, token }
    }

    pub fn segment(&self) -> String {
        self.token.map_or_else(|| self.link_id.to_owned(), |token| format!("{}.{token}", self.link_id))
    }

    /// Stands where the console's addresses have `/console`.
    pub fn root(&self) -> String {
        format!("/portal/{}", self.segment())
    }
}

/// Where the browser says that it will show the reply. Over plain HTTP it says so only to its own machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FetchDestination {
    Window,
    Frame,
    Unknown,
}

impl FetchDestination {
    pub fn of(request: &HttpRequest) -> Self {
        match request.headers().get("sec-fetch-dest").map(HeaderValue::as_bytes) {
            Some(b"document") => Self::Window,
            Some(b"iframe" | b"frame") => Self::Frame,
            _ => Self::Unknown,
        }
    }
}
