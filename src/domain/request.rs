//! The head of a delivery's request. The same description makes the headers that are sent and, later,
//! those that the ledger shows, so an attempt stores only its time and its signatures.

use std::{collections::BTreeSet, fmt::Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{
    endpoint::{MASK, Settings, Signing},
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

pub const HOOKWELL_USER_AGENT: &str = concat!("Hookwell/", env!("CARGO_PKG_VERSION"));

impl RequestShape {
    /// `authenticates` says that Hookwell sets `Authorization` itself.
    pub fn new(settings: &Settings, profile: &ProfileDefinition, authenticates: bool) -> Self {
        let text = |name: &str, value: &str| (name.to_owned(), Slot::Text(value.to_owned()));
        let mut headers = vec![
            ("content-type".to_owned(), profile.content_type.clone().map_or(Slot::MediaType, Slot::Text)),
            text("user-agent", profile.user_agent.as_deref().unwrap_or(HOOKWELL_USER_AGENT)),
            ("webhook-test".to_owned(), Slot::TestMark),
        ];
        headers.extend(profile.headers().into_iter().filter_map(|(name, slot)| match (settings.signing, slot) {
            (Signing::Ed25519, Slot::StandardSignature) => Some((name, Slot::Ed25519Signature)),
            (Signing::Ed25519, slot) if slot.scheme().is_some() => None,
            (_, slot) => Some((name, slot)),
        }));
        let fixed = settings.header_names.iter().map(String::as_str).chain(authenticates.then_some("authorization"));
        // First come, first served: a profile that was edited later wins over a fixed header.
        for (name, slot) in fixed.map(|name| (name.to_owned(), Slot::Credential)).chain([text("accept", "*/*")]) {
            if !headers.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(&name)) {
                headers.push((name, slot));
            }
        }
        headers.iter_mut().for_each(|(name, _)| profile.header_case.apply(name));
        Self { url: settings.url.clone(), headers, tags_signatures: true }
    }

    /// The schemes that its headers carry, in the order of their numbers.
    pub fn schemes(&self) -> Vec<Scheme> {
        let schemes: BTreeSet<_> = self.headers.iter().filter_map(|(_, slot)| slot.scheme()).collect();
        Vec::from_iter(schemes)
    }

    /// Reads what an attempt of this shape stored.
    pub fn signatures(&self, stored: Vec<u8>) -> Signatures {
        if self.tags_signatures { Signatures(stored) } else { Signatures::from_untagged(&stored, &self.schemes()) }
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
        self.fill_in(slot, &mut String::new()).map(str::to_owned)
    }

    /// The same, made in a buffer that serves all of a request's headers.
    pub fn fill_in<'b>(&self, slot: &Slot, value: &'b mut String) -> Option<&'b str> {
        value.clear();
        match slot {
            Slot::Text(text) => *value += text,
            Slot::Credential => *value += MASK,
            Slot::EventId => write!(value, "{}", self.event.id).ok()?,
            Slot::EventType => *value += &self.event.event_type,
            Slot::Timestamp => write!(value, "{}", self.timestamp).ok()?,
            Slot::TestMark => *value += (!self.event.livemode).then_some("true")?,
            Slot::MediaType => *value += self.event.media_type(),
            Slot::StandardSignature => self.standard(Scheme::Standard, "v1,", value),
            Slot::Ed25519Signature => self.standard(Scheme::Ed25519, "v1a,", value),
            Slot::BodySignature(form) => *value += &form.value(self.signatures.of(form.scheme()).next()?),
            Slot::TimestampedSignature => {
                write!(value, "t={}", self.timestamp).ok()?;
                self.signatures.of(Scheme::Timestamped).for_each(|hmac| value.extend([",v1=", &hex::encode(hmac)]));
            }
        }
        Some(value)
    }

    fn standard(&self, scheme: Scheme, version: &str, value: &mut String) {
        for signature in self.signatures.of(scheme) {
            value.extend([if value.is_empty() { "" } else { " " }, version]);
            BASE64_STANDARD.encode_string(signature, value);
        }
    }
}
