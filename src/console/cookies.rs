//! What a browser keeps for the console. All of it is `HttpOnly` and `SameSite=Lax`, and `Secure` behind https.

use std::{collections::BTreeMap, time::Duration};

use actix_web::{HttpRequest, HttpResponse, http::header};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::ROOT;
use crate::web;

#[derive(Clone, Copy, strum::IntoStaticStr)]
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
}

pub struct Cookies {
    request: HttpRequest,
    changes: BTreeMap<&'static str, String>,
}

impl Cookies {
    pub fn new(request: &HttpRequest) -> Self {
        Self { request: request.clone(), changes: BTreeMap::new() }
    }

    /// As the request had it.
    pub fn get(&self, name: Name) -> Option<String> {
        self.request.cookie_0_18(name.into()).map(|cookie| cookie.value().to_owned()).filter(|value| !value.is_empty())
    }

    /// With no `life`, it lasts until the browser closes.
    pub fn set(&mut self, name: Name, value: &str, life: Option<Duration>) {
        let is_https = web::app(&self.request).config.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let name = <&str>::from(name);
        self.changes.insert(
            name,
            format!(
                "{name}={}; Path={ROOT}; HttpOnly; SameSite=Lax{}{}",
                utf8_percent_encode(value, NON_ALPHANUMERIC),
                if is_https { "; Secure" } else { "" },
                life.map(|life| format!("; Max-Age={}", life.as_secs())).unwrap_or_default(),
            ),
        );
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
