//! The head of a delivery's request. The same description makes the headers that are sent and, later,
//! those that the ledger shows, so an attempt stores only its time and its signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{
    endpoint::{MASK, Settings},
    header::Slot,
    message::EventLabel,
    profile::ProfileDefinition,
    signature::{Scheme, Signatures},
};

/// What all attempts share while an endpoint's settings stay the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestShape {
    /// Masked.
    pub url: String,
    pub headers: Vec<(String, Slot)>,
    /// False in what the first release stored, whose attempts have bare HMACs.
    #[serde(default)]
    pub tags_signatures: bool,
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
        Self { url: settings.url.clone(), headers, tags_signatures: true }
    }

    /// The schemes that its headers carry.
    pub fn schemes(&self) -> &'static [Scheme] {
        match self.headers.iter().any(|(_, slot)| *slot == Slot::TimestampedSignature) {
            true => &[Scheme::Standard, Scheme::Timestamped],
            false => &[Scheme::Standard],
        }
    }

    /// Reads what an attempt of this shape stored.
    pub fn signatures(&self, stored: Vec<u8>) -> Signatures {
        if self.tags_signatures { Signatures(stored) } else { Signatures::from_untagged(&stored, self.schemes()) }
    }
}

/// What makes one attempt's headers differ from the next one's.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    pub event: &'a EventLabel,
    pub timestamp: i64,
    pub signatures: &'a Signatures,
}

impl Stamp<'_> {
    /// The header's value, or `None` if this request goes without it.
    pub fn fill(&self, slot: &Slot) -> Option<String> {
        Some(match slot {
            Slot::Text(text) => text.clone(),
            Slot::Credential => MASK.to_owned(),
            Slot::EventId => self.event.id.to_string(),
            Slot::EventType => self.event.event_type.clone(),
            Slot::Timestamp => self.timestamp.to_string(),
            Slot::TestMark => (!self.event.livemode).then(|| "true".to_owned())?,
            Slot::StandardSignature => self.signatures.of(Scheme::Standard).fold(String::new(), |mut value, hmac| {
                value.push_str(if value.is_empty() { "v1," } else { " v1," });
                BASE64_STANDARD.encode_string(hmac, &mut value);
                value
            }),
            Slot::TimestampedSignature => self
                .signatures
                .of(Scheme::Timestamped)
                .fold(format!("t={}", self.timestamp), |value, hmac| value + ",v1=" + &hex::encode(hmac)),
        })
    }
}
