//! Svix's endpoint, whose fields and secret become those of one of Hookwell's.

use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Stated, either, needed, rate_limit};
use crate::domain::{
    endpoint::{EndpointInput, Secret, change::EndpointChange},
    error::{Error, Result},
    input::present,
    names::Metadata,
};

/// What Svix means by naming no event types.
pub const EVERYTHING: &str = "*";

/// Not `Debug`, so that its secret cannot reach a log.
#[derive(Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndpointIn {
    /// Needed, except in a PATCH.
    pub url: Option<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub description: Stated<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub uid: Stated<String>,
    /// Pauses it, so that new messages get no delivery.
    pub disabled: Option<bool>,
    /// Null is all of them.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>, min_items = 1, max_items = 100)]
    pub event_types: Stated<Vec<String>>,
    /// The older name of `eventTypes`.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>)]
    pub filter_types: Stated<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>, max_items = 10)]
    pub channels: Stated<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Stated<Metadata>,
    /// Attempts in a second.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub throttle_rate: Stated<u16>,
    /// The older name of `throttleRate`.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub rate_limit: Stated<u16>,
    /// Base64, with or without `whsec_` before it. At creation only.
    pub secret: Option<String>,
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<IndexMap<String, String>>,
}

impl EndpointIn {
    pub fn patch(self) -> Result<EndpointChange> {
        let types = either(("eventTypes", self.event_types), ("filterTypes", self.filter_types))?;
        Ok(EndpointChange {
            url: self.url,
            event_filters: types.map(|types| types.unwrap_or_else(|| vec![EVERYTHING.to_owned()])),
            description: self.description.map(|text| text.filter(|text| !text.is_empty())),
            is_disabled: self.disabled,
            header_changes: IndexMap::new(),
            options: EndpointInput {
                secret: self.secret.map(|text| secret("secret", &text)).transpose()?,
                uid: self.uid,
                channels: self.channels,
                metadata: self.metadata,
                rate_limit_per_second: rate_limit(self.throttle_rate, self.rate_limit)?,
                headers: self.headers.map(Some),
                ..EndpointInput::default()
            },
        })
    }

    /// Headers, which have routes of their own, and the options that Svix lacks still keep their values.
    pub fn whole(self) -> Result<EndpointChange> {
        Self {
            url: Some(needed("url", self.url)?),
            description: self.description.or(Some(None)),
            uid: self.uid.or(Some(None)),
            disabled: self.disabled.or(Some(false)),
            event_types: self.event_types.or(Some(None)),
            channels: self.channels.or(Some(None)),
            metadata: self.metadata.or(Some(None)),
            throttle_rate: self.throttle_rate.or(Some(None)),
            ..self
        }
        .patch()
    }
}

/// To Svix a secret is base64 whether or not it has a prefix, while Hookwell would key with the bare text itself.
pub fn secret(field: &str, text: &str) -> Result<String> {
    let text = text.trim();
    if text.starts_with("whsk_") || text.starts_with("whpk_") {
        return Err(Error::invalid(field, "is an asymmetric key. Give a symmetric one, which starts with whsec_."));
    }
    let encoded = text.strip_prefix("whsec_").unwrap_or(text);
    let prefixed = format!("whsec_{encoded}");
    let decodes = Secret::import(&prefixed).is_ok_and(|secret| secret.standard_key() != prefixed.as_bytes());
    if !decodes || !(32..=100).contains(&encoded.len()) {
        return Err(Error::invalid(
            field,
            "must be 32 to 100 characters of base64, with or without whsec_ before them.",
        ));
    }
    Ok(prefixed)
}

/// Whether a header is `Authorization` or its like, whose value is never shown.
pub fn is_sensitive(header: &str) -> bool {
    const PARTS: &[&str] = &[
        "apikey",
        "authentica",
        "authoriz",
        "bearer",
        "cookie",
        "credential",
        "jwt",
        "passw",
        "secret",
        "signature",
        "token",
    ];
    let header = header.to_ascii_lowercase();
    header.split(['-', '_']).any(|word| word == "auth" || word.ends_with("key"))
        || PARTS.iter().any(|part| header.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_gains_its_prefix_once_and_must_be_base64() {
        let encoded = "c2VjcmV0LXNlY3JldC1zZWNyZXQtMTIz";
        for typed in [encoded.to_owned(), format!(" whsec_{encoded}\n")] {
            assert_eq!(secret("key", &typed).unwrap(), format!("whsec_{encoded}"));
        }
        for bad in [&encoded[4..], &format!("{encoded}-!"), &format!("whsk_{encoded}")] {
            assert!(secret("key", bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn headers_that_carry_credentials_are_told_from_others() {
        assert!(
            ["Authorization", "x-auth-token", "X-API-Key", "Cookie", "x_client_secret"].into_iter().all(is_sensitive)
        );
        assert!(!["X-Author", "X-Team", "X-Keyboard"].into_iter().any(is_sensitive));
        assert!(["X-AuthToken", "X-Credential", "X-Functions-Key", "X-AccessKey"].into_iter().all(is_sensitive));
    }
}
