//! Who Hookwell is to one receiver: its OAuth client and its TLS, whose secrets belong to the hosts that they were
//! given for.

use ::url::{Origin, Url};

use super::{
    Credentials, Settings,
    oauth2::OAuth2,
    secret::StoredSecret,
    tls::{Tls, TlsInput},
    url,
};
use crate::domain::{
    error::{Error, Result},
    time::Time,
};

/// As in any input, the outer `None` keeps what is stored and the inner one removes it.
pub struct ClientInput {
    pub oauth2: Option<Option<OAuth2>>,
    pub tls: Option<Option<TlsInput>>,
}

#[derive(Default)]
pub struct ClientIdentity {
    pub oauth2: Option<Box<OAuth2>>,
    pub secret: Option<String>,
    pub tls: Option<Box<Tls>>,
    pub key: Option<String>,
}

impl ClientInput {
    /// `to` is the endpoint's new URL, and `has_authorization` says whether one of its fixed headers has that name.
    pub fn apply(
        self,
        stored: Option<(&Settings, &Credentials)>,
        to: &Url,
        has_authorization: bool,
        now: Time,
    ) -> Result<ClientIdentity> {
        let (old, sealed) = stored.unzip();
        let (old_oauth2, old_tls) = (old.and_then(|old| old.oauth2.as_deref()), old.and_then(|old| old.tls.as_deref()));
        let oauth2 = self.oauth2.unwrap_or_else(|| old_oauth2.cloned());
        let tls = self.tls.unwrap_or_else(|| old_tls.map(TlsInput::from));
        let token_url =
            oauth2.as_ref().map(OAuth2::parsed_token_url).transpose().map_err(|error| error.at("oauth2"))?;

        // Secrets do not follow a move. If they did, whoever may edit an endpoint could use them at a host of their
        // choice, or have them sent there.
        let old_origin = sealed.and_then(|sealed| origin(&sealed.url));
        let old_token_origin = old_oauth2.map_or_else(|| old_origin.clone(), |oauth2| origin(&oauth2.token_url));
        let has_moved = old_origin != Some(to.origin())
            || token_url.as_ref().is_some_and(|token_url| old_token_origin != Some(token_url.origin()));

        let mut client = ClientIdentity::default();
        if let Some(oauth2) = oauth2 {
            if url::has_userinfo(to) || has_authorization {
                let other = if has_authorization { "the fixed header" } else { "the URL's user name and password" };
                let detail = format!("sets the Authorization header, as {other} would. Remove one of the two.");
                return Err(Error::invalid("oauth2", detail));
            }
            let stored = StoredSecret { text: sealed.and_then(|sealed| sealed.client_secret.as_deref()), has_moved };
            let (shown, secret) = oauth2.check(stored).map_err(|error| error.at("oauth2"))?;
            (client.oauth2, client.secret) = (Some(Box::new(shown)), Some(secret));
        }
        let stored = StoredSecret { text: sealed.and_then(|sealed| sealed.client_key.as_deref()), has_moved };
        if let Some((shown, key)) = tls.unwrap_or_default().check(old_tls, stored, now).map_err(|it| it.at("tls"))? {
            if ![to].into_iter().chain(&token_url).any(|url| url.scheme() == "https") {
                return Err(Error::invalid("tls", "has no effect on an http:// URL. Use https://, or remove it."));
            }
            (client.tls, client.key) = (Some(Box::new(shown)), key);
        }
        Ok(client)
    }
}

fn origin(text: &str) -> Option<Origin> {
    Url::parse(text).ok().map(|url| url.origin())
}
