//! An endpoint's URL: which are acceptable, and how the credentials in one are masked and kept.

use url::{Position, Url};

use super::MASK;
use crate::domain::{
    error::{Error, Result},
    input,
};

pub fn parse(text: &str) -> Result<Url> {
    let refuse = |detail: &str| Error::invalid("url", detail);
    input::length("url", text, 1..=2048)?;
    // The parser would drop or rewrite these, and the request would not go where it seems to.
    if text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\') {
        return Err(refuse("holds a space, line break or backslash. Remove it, or percent-encode it."));
    }
    if has_broken_userinfo(text) {
        return Err(refuse(
            "seems to have a raw #, / or ? in its user name or password, so the part before that would be taken for \
             the host. Percent-encode it: %23 for #, %2F for / and %3F for ?.",
        ));
    }
    let url = Url::parse(text)
        .map_err(|cause| refuse(&format!("is not a URL ({cause}). Write it in full: https://example.com/webhooks.")))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(refuse("must start with https://."));
    }
    let path = text.split(['?', '#']).next().unwrap_or(text).to_ascii_lowercase().replace("%2e", ".");
    if path.split('/').any(|segment| matches!(segment, "." | "..")) {
        return Err(refuse("has a . or .. in its path, which cannot be sent as given. Write the path it leads to."));
    }
    Ok(url)
}

/// Whether a `#`, `/` or `?` has ended the authority before the `@` that was meant to come within it. An `@` is at home
/// in a path or a query, so only what no one would write on purpose counts.
fn has_broken_userinfo(text: &str) -> bool {
    let Some((_scheme, rest)) = text.split_once(':') else { return false };
    let rest = rest.trim_start_matches('/');
    let (authority, rest) = rest.split_at(rest.find(['#', '/', '?']).unwrap_or(rest.len()));
    let Some((before_at, _)) = rest.split_once('@') else { return false };
    let port = authority.rsplit(['@', ']']).next().and_then(|host| host.split_once(':')).map(|(_, port)| port);
    let at_in_fragment = rest.split_once('#').is_some_and(|(_, fragment)| fragment.contains('@'));
    let at_in_first_key = before_at.starts_with('?') && !before_at.contains('=');
    port.is_some_and(|port| port.parse::<u16>().is_err())
        || rest.starts_with('#')
        || (authority.contains(':') && (at_in_fragment || at_in_first_key))
}

pub fn has_userinfo(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// The URL as it is shown: as it was typed, unless part of it is a credential.
pub fn masked(text: &str, secret_url: bool) -> String {
    let Ok(url) = Url::parse(text) else { return MASK.to_owned() };
    if !secret_url && !has_userinfo(&url) {
        return text.to_owned();
    }
    let userinfo = if has_userinfo(&url) { format!("{MASK}@") } else { String::new() };
    let origin = format!("{}://{userinfo}{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]);
    if secret_url { format!("{origin}/{MASK}") } else { origin + &url[Position::BeforePath..] }
}

/// Puts the stored credentials back where `typed` still has their masks.
pub fn unmasked(typed: &str, stored: Option<&str>, secret_url: bool) -> Result<String> {
    let mut url = parse(typed)?;
    let masks_userinfo = url.username() == MASK && url.password().is_none();
    let masks_path = url[Position::BeforePath..].strip_prefix('/') == Some(MASK);
    let is_mixed_in = |part: &str, is_whole_mask: bool| !is_whole_mask && part.contains(MASK);
    if is_mixed_in(&url[Position::BeforeUsername..Position::BeforeHost], masks_userinfo)
        || is_mixed_in(url.path(), masks_path)
    {
        let detail = "mixes the mask *** with other text. Type the URL in full, with %2A for a real asterisk.";
        return Err(Error::invalid("url", detail));
    }
    if !masks_userinfo && !masks_path {
        return Ok(typed.to_owned());
    }
    // Otherwise whoever may edit an endpoint could read its credentials, by sending them to a host of their own.
    let stored = stored.and_then(|stored| Url::parse(stored).ok());
    let Some(stored) = stored.filter(|stored| stored.origin() == url.origin()) else {
        return Err(Error::invalid(
            "url",
            "holds the mask *** where no credential is stored for this host. Type it in full.",
        ));
    };
    if masks_path {
        if !secret_url {
            return Err(Error::invalid("url", "is masked. To turn secretUrl off, type the URL in full."));
        }
        url.set_path(stored.path());
        url.set_query(stored.query());
    }
    if masks_userinfo {
        let kept = url.set_username(stored.username()).and(url.set_password(stored.password()));
        kept.map_err(|()| Error::internal("an HTTP URL refused its userinfo"))?;
    }
    Ok(url.into())
}

pub fn host(text: &str) -> String {
    Url::parse(text).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = "https://ann:s%40cret@example.com:8443/hook/abc?token=1";

    #[test]
    fn credentials_are_masked_and_the_rest_is_left_as_typed() {
        assert_eq!(masked("https://Example.com", false), "https://Example.com");
        assert_eq!(masked(STORED, false), "https://***@example.com:8443/hook/abc?token=1");
        assert_eq!(masked(STORED, true), "https://***@example.com:8443/***");
    }

    #[test]
    fn a_password_that_would_end_the_authority_is_refused_and_an_ordinary_at_is_not() {
        let broken =
            "ann:12#x ann:#x ann:/x ann:?x ann:12?x ann:pa#ss ann:pa/ss ann:pa?s=s ann:12/a#x ann:p@ss#x a#n:pw";
        for userinfo in broken.split(' ') {
            let refusal = parse(&format!("https://{userinfo}@example.com/")).unwrap_err();
            assert!(refusal.to_string().contains("Percent-encode"), "{userinfo}: {refusal}");
        }
        for ordinary in [
            "example.webhook.office.com/webhookb2/1a@2b/IncomingWebhook/3c",
            "receiver:8443/@ann/a@example.com",
            "example.com:8443?to=ann@example.com",
            "ann:12%23x@example.com:8443/a@b?c@d",
            "[::1]/a@b",
            "[::1]:8443/a@b",
            "example.com/hook#a@b",
        ] {
            assert!(parse(&format!("https://{ordinary}")).is_ok(), "{ordinary}");
        }
    }

    #[test]
    fn a_url_stored_under_earlier_rules_still_lends_its_credentials() {
        let kept = unmasked("https://example.com:8443/***", Some("https://example.com:8443/in#a@b"), true);
        assert_eq!(kept.unwrap(), "https://example.com:8443/in");
    }

    #[test]
    fn a_mask_keeps_what_it_hides_on_the_same_host_only() {
        for secret_url in [false, true] {
            assert_eq!(unmasked(&masked(STORED, secret_url), Some(STORED), secret_url).unwrap(), STORED);
        }
        let moved = unmasked("https://***@example.com:8443/new", Some(STORED), false);
        assert_eq!(moved.unwrap(), "https://ann:s%40cret@example.com:8443/new");
        assert!(unmasked("https://***@example.org:8443/new", Some(STORED), false).is_err());
        assert!(unmasked("https://example.com:8443/***", Some(STORED), false).is_err());
        assert!(unmasked("https://example.com/***", None, true).is_err());
    }
}
