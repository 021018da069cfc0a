//! Reading a token server's reply (RFC 6749, 5). None of its text is passed on, since any of it may be a token.

use std::{ops::Range, time::Duration};

use hyper::header::HeaderValue;
use serde::Deserialize;
use serde_json::Value;

use crate::domain::{
    attempt::Outcome,
    time::{DAY, Time},
};
use crate::egress::proxy;

pub const MAX_REPLY_BYTES: usize = 64 << 10;
const MAX_TOKEN_BYTES: usize = 16 << 10;

/// For a token that does not say. A receiver that answers an expired one with 403 never has it renewed sooner.
const DEFAULT_LIFETIME: Duration = Duration::from_mins(10);

/// A token is renewed with a tenth of its life left, or this much if that is less.
const MARGIN: Duration = Duration::from_mins(1);

/// The standard's error codes, each with what to check.
const ERRORS: [(&str, &str); 8] = [
    ("invalid_client", "the client's id and secret, and whether it takes them as basic or post"),
    ("invalid_grant", "the client's id and secret"),
    ("invalid_request", "the scope, the audience, and whether it takes the client's secret as basic or post"),
    ("invalid_scope", "the scope"),
    ("invalid_target", "the audience"),
    ("access_denied", "the client's id and secret, and the audience"),
    ("unauthorized_client", "that the client may use the client credentials grant"),
    ("unsupported_grant_type", "that the server offers the client credentials grant"),
];

/// Not `Debug`, so that it cannot reach a log.
pub struct Token {
    pub text: String,
    pub authorization: HeaderValue,
    fresh: Range<Time>,
}

impl Token {
    /// A clock that was set back says nothing of its age.
    pub fn is_fresh(&self, now: Time) -> bool {
        self.fresh.contains(&now)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    access_token: Value,
    expires_in: Value,
    error: Value,
}

/// An `Err` says why there is no token. `is_relayed` says that a proxy read the request, and so may have answered it.
pub fn read(reply: &Outcome, is_relayed: bool, asked_at: Time) -> Result<Token, String> {
    let Some(status) = reply.status_code else {
        // Those words were written about an endpoint's own host.
        return Err(reply.error.as_deref().unwrap_or_default().replace("the receiver", "it"));
    };
    let fields: Fields = serde_json::from_str(&encoding_rs::UTF_8.decode(&reply.response_body).0).unwrap_or_default();
    let text = fields.access_token.as_str().map(str::trim).filter(|text| !text.is_empty() && reply.cause.is_none());
    let Some(text) = text else {
        let more = match ERRORS.iter().find(|(code, _)| fields.error == *code) {
            Some((code, advice)) => format!(" and {code}. Check {advice}"),
            None if is_relayed && proxy::may_be_its_own(status) => ", or the proxy did in its place".to_owned(),
            None if (300..400).contains(&status) => ", and redirects are never followed".to_owned(),
            None if reply.cause.is_some() => String::new(),
            None if reply.response_truncated => ", with a body that is cut short or over 64 KiB".to_owned(),
            None => ", without JSON that has an access_token. Check the token URL".to_owned(),
        };
        return Err(format!("it answered HTTP {status}{more}"));
    };
    let is_fit = text.len() <= MAX_TOKEN_BYTES && text.is_ascii();
    let authorization = HeaderValue::try_from(format!("Bearer {text}")).ok().filter(|_| is_fit);
    let lifetime = lifetime(&fields.expires_in);
    Ok(Token {
        authorization: authorization.ok_or("its access_token is over 16 KiB, or is not printable ASCII")?,
        text: text.to_owned(),
        fresh: asked_at..asked_at + (lifetime - MARGIN.min(lifetime / 10)),
    })
}

fn lifetime(expires_in: &Value) -> Duration {
    let seconds = expires_in.as_f64().or_else(|| expires_in.as_str()?.trim().parse().ok());
    let seconds = seconds.filter(|seconds| !seconds.is_nan()).map(|seconds| seconds.clamp(0.0, DAY.as_secs_f64()));
    seconds.map_or(DEFAULT_LIFETIME, Duration::from_secs_f64)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_lifetime_is_read_in_any_form_and_kept_within_a_day() {
        let given = json!([3600, "3599", " 2.5 ", 0, -1, 1e300, "inf", "NaN", "soon", null, {}]);
        let read: Vec<_> = given.as_array().unwrap().iter().map(|it| lifetime(it).as_secs()).collect();
        assert_eq!(read, [3600, 3599, 2, 0, 0, 86_400, 86_400, 600, 600, 600, 600]);
    }
}
