//! What a browser keeps for the console, or for one session of the portal. All of it is `HttpOnly`, and `Secure` behind
//! https. It is `SameSite=Lax`, except in the portal's frame, where it is kept for the framing site alone.

use std::{collections::BTreeMap, sync::LazyLock, time::Duration};

use actix_web::{HttpRequest, HttpResponse, http::header};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_cache::sync::Cache;

use super::{
    ROOT,
    portal::address::{FetchDestination, PortalAddress},
};
use crate::{crypto::digest::token_hash, web};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Name {
    /// A random token. It may name a session; either way, the CSRF token is derived from it.
    #[strum(serialize = "hookwell_session")]
    Session,
    /// A message for the next page.
    #[strum(serialize = "hookwell_flash")]
    Flash,
    /// The tenant last looked at, for pages whose address names none.
    #[strum(serialize = "hookwell_tenant")]
    Tenant,
    /// At a portal link: that this browser has been there, and the session that it began.
    #[strum(serialize = "hookwell_visit")]
    Visit,
}

/// The messages of sessions whose browser keeps no cookies, by the hash of their token.
static KEPT_FLASHES: LazyLock<Cache<[u8; 32], String>> = LazyLock::new(|| Cache::new(256));

pub struct Cookies {
    request: HttpRequest,
    path: String,
    changes: BTreeMap<&'static str, String>,
}

impl Cookies {
    pub fn new(request: &HttpRequest) -> Self {
        Self::under(request, PortalAddress::of(request).map_or_else(|| ROOT.to_owned(), |address| address.root()))
    }

    pub fn under(request: &HttpRequest, path: String) -> Self {
        Self { request: request.clone(), path, changes: BTreeMap::new() }
    }

    /// Not in a window of its own, where the address was pasted or passed on, and stays in the history.
    fn token_in_address(&self) -> Option<&str> {
        PortalAddress::of(&self.request)?
            .token
            .filter(|_| FetchDestination::of(&self.request) != FetchDestination::Window)
    }

    /// As the request had it.
    pub fn get(&self, name: Name) -> Option<String> {
        let value = match (self.token_in_address(), name) {
            (Some(token), Name::Session) => Some(token.to_owned()),
            (Some(token), Name::Flash) => KEPT_FLASHES.get(&token_hash(token)),
            _ => self.request.cookie_0_18(name.into()).map(|cookie| cookie.value().to_owned()),
        };
        value.filter(|value| !value.is_empty())
    }

    /// With no `life`, it lasts until the browser closes.
    pub fn set(&mut self, name: Name, value: &str, life: Option<Duration>) {
        if let Some(token) = self.token_in_address().filter(|_| name == Name::Flash) {
            return KEPT_FLASHES.insert(token_hash(token), value.to_owned());
        }
        let name = <&str>::from(name);
        let cookie = format!(
            "{name}={}; Path={}; HttpOnly; {}{}",
            utf8_percent_encode(value, NON_ALPHANUMERIC),
            self.path,
            self.reach(),
            life.map(|life| format!("; Max-Age={}", life.as_secs())).unwrap_or_default(),
        );
        self.changes.insert(name, cookie);
    }

    fn reach(&self) -> &'static str {
        let config = &web::app(&self.request).config;
        let can_be_framed = self.path != ROOT && !config.portal_origins.is_empty();
        match &config.public_url {
            _ if can_be_framed && FetchDestination::of(&self.request) == FetchDestination::Frame => {
                "SameSite=None; Secure; Partitioned"
            }
            Some(url) if url.scheme() == "https" => "SameSite=Lax; Secure",
            _ => "SameSite=Lax",
        }
    }

    pub fn remove(&mut self, name: Name) {
        self.set(name, "", Some(Duration::ZERO));
    }

    pub fn write(self, response: &mut HttpResponse) {
        for cookie in self.changes.into_values() {
            response.headers_mut().append(header::SET_COOKIE, cookie.try_into().expect("it is percent-encoded"));
        }
    }
}
