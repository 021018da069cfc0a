//! The head of a delivery's request. The same description makes the headers that are sent and, later,
//! those that the ledger shows, so an attempt stores only its time and raw signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{
    endpoint::{MASK, Settings},
    event::Event,
    profile::ProfileDefinition,
};

/// What a header carries. Stored by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Text(String),
    /// Filled from the endpoint's credentials when sent, and masked when shown.
    Credential,
    EventId,
    EventType,
    Timestamp,
    StandardSignature,
    TimestampedSignature,
    TestMark,
}

/// What all attempts share while an endpoint's settings stay the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestShape {
    /// Masked.
    pub url: String,
    pub headers: Vec<(String, Slot)>,
}

impl RequestShape {
    pub fn new(settings: &Settings, profile: &ProfileDefinition, basic_auth: bool) -> Self {
        let text = |name: &str, value: &str| (name.to_owned(), Slot::Text(value.to_owned()));
        let mut headers = vec![
            text("content-type", "application/json"),
            text("user-agent", concat!("Hookwell/", env!("CARGO_PKG_VERSION"))),
            ("webhook-test".to_owned(), Slot::TestMark),
        ];
        headers.extend(profile.headers());
        let fixed = settings.header_names.iter().map(String::as_str).chain(basic_auth.then_some("authorization"));
        // First come, first served: a profile that was edited later wins over a fixed header.
        for (name, slot) in fixed.map(|name| (name.to_owned(), Slot::Credential)).chain([text("accept", "*/*")]) {
            if !headers.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(&name)) {
                headers.push((name, slot));
            }
        }
        headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        Self { url: settings.url.clone(), headers }
    }

    pub fn has_timestamped_signature(&self) -> bool {
        self.headers.iter().any(|(_, slot)| *slot == Slot::TimestampedSignature)
    }
}

/// What makes one attempt's headers differ from the next one's.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    pub event: &'a Event,
    pub timestamp: i64,
    /// For each secret, newest first: its Standard Webhooks HMAC, then its timestamped one if `timestamped`.
    pub signatures: &'a [u8],
    pub timestamped: bool,
}

impl Stamp<'_> {
    /// The header's value, or `None` if this request goes without it.
    pub fn fill(&self, slot: &Slot) -> Option<String> {
        let per_secret = self.signatures.chunks_exact(if self.timestamped { 64 } else { 32 });
        Some(match slot {
            Slot::Text(text) => text.clone(),
            Slot::Credential => MASK.to_owned(),
            Slot::EventId => self.event.id.to_string(),
            Slot::EventType => self.event.event_type.clone(),
            Slot::Timestamp => self.timestamp.to_string(),
            Slot::TestMark => (!self.event.livemode).then(|| "true".to_owned())?,
            Slot::StandardSignature => per_secret.fold(String::with_capacity(47), |mut value, hmacs| {
                value.push_str(if value.is_empty() { "v1," } else { " v1," });
                BASE64_STANDARD.encode_string(&hmacs[..32], &mut value);
                value
            }),
            Slot::TimestampedSignature => per_secret
                .fold(format!("t={}", self.timestamp), |value, hmacs| value + ",v1=" + &hex::encode(&hmacs[32..])),
        })
    }
}
