//! The secret that an endpoint's deliveries are signed with, and how its other secrets are kept through an edit.

use std::fmt;

pub use aws_lc_rs::signature::Ed25519KeyPair;
use aws_lc_rs::signature::KeyPair;
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::MASK;
use crate::domain::{
    error::{Error, Result},
    input,
};

const PREFIX: &str = "whsec_";
const PRIVATE_KEY_PREFIX: &str = "whsk_";
const PUBLIC_KEY_PREFIX: &str = "whpk_";

/// Standard Webhooks libraries decode a secret with or without its padding.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// With a secret that the receiver shares, or with a private key whose public half it has.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Signing {
    #[default]
    Hmac,
    Ed25519,
}

input::by_name!(Signing);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Self {
        Self::of(PREFIX, &rand::random::<[u8; 24]>())
    }

    fn of(prefix: &str, bytes: &[u8]) -> Self {
        Self(format!("{prefix}{}", BASE64.encode(bytes)))
    }

    /// Takes a secret that a receiver already has.
    pub fn import(text: &str) -> Result<Self> {
        let text = text.trim();
        if (16..=256).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::invalid("secret", "must be 16 to 256 printable ASCII characters."))
    }

    pub fn imported_or_new(text: Option<&str>, signing: Signing) -> Result<Self> {
        match (text, signing) {
            (None, Signing::Hmac) => Ok(Self::generate()),
            (Some(text), Signing::Hmac) => Self::import(text),
            (None, Signing::Ed25519) => Ok(Self::of(PRIVATE_KEY_PREFIX, &rand::random::<[u8; 32]>())),
            (Some(text), Signing::Ed25519) => Self::import(text).ok().filter(|it| it.key_pair().is_some()).ok_or_else(|| {
                let detail = "must be an Ed25519 private key: whsk_ and the base64 of its 32 bytes, which the public \
                              key's 32 may follow. Leave it out to have one made.";
                Error::invalid("secret", detail)
            }),
        }
    }

    /// The whole text, which also keys the signatures in a profile's own headers.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// What keys the Standard Webhooks HMAC.
    pub fn standard_key(&self) -> Vec<u8> {
        decoded(&self.0, PREFIX).unwrap_or_else(|| self.0.as_bytes().to_vec())
    }

    /// The same key as Standard Webhooks libraries want it, unless it is written so already.
    pub fn standard_form(&self) -> Option<Self> {
        decoded(&self.0, PREFIX).is_none().then(|| Self::of(PREFIX, self.0.as_bytes()))
    }

    pub fn looks_like_a_key(&self) -> bool {
        self.0.starts_with(PRIVATE_KEY_PREFIX) || self.0.starts_with(PUBLIC_KEY_PREFIX)
    }

    /// Standard Webhooks writes the seed alone. Svix and libsodium write the public key after it.
    pub fn key_pair(&self) -> Option<Ed25519KeyPair> {
        match decoded(&self.0, PRIVATE_KEY_PREFIX)?.split_at_checked(32)? {
            (seed, []) => Ed25519KeyPair::from_seed_unchecked(seed).ok(),
            (seed, public_key) => Ed25519KeyPair::from_seed_and_public_key(seed, public_key).ok(),
        }
    }

    pub fn public_key(&self) -> Option<PublicKey> {
        self.key_pair()?.public_key().as_ref().try_into().ok().map(PublicKey)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

#[derive(Clone, Copy)]
pub struct PublicKey(pub [u8; 32]);

impl PublicKey {
    pub fn parse(text: &str) -> Option<Self> {
        decoded(text, PUBLIC_KEY_PREFIX)?.try_into().ok().map(Self)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PUBLIC_KEY_PREFIX}{}", BASE64.encode(self.0))
    }
}

fn decoded(text: &str, prefix: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.strip_prefix(prefix)?).ok()
}

/// A secret that was given for certain hosts, and that an edit keeps by masking it or leaving it out.
#[derive(Clone, Copy)]
pub struct StoredSecret<'a> {
    pub text: Option<&'a str>,
    /// Whether the edit would take it to another origin.
    pub has_moved: bool,
}

impl StoredSecret<'_> {
    pub fn unless_typed(self, field: &str, typed: Option<String>) -> Result<String> {
        let refuse = |detail| Err(Error::invalid(field, detail));
        match (typed, self.text) {
            (Some(typed), _) if typed.trim() != MASK => Ok(typed),
            (_, Some(_)) if self.has_moved => {
                refuse("must be given again, because the host, port or scheme of the URL or the token URL has changed.")
            }
            (_, Some(stored)) => Ok(stored.to_owned()),
            (Some(_), None) => refuse("is the mask ***, but none is stored. Give it in full."),
            (None, None) => refuse("is missing. Give it in full."),
        }
    }
}
