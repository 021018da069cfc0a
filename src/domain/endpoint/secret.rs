//! The secret that an endpoint's deliveries are signed with.

use std::fmt;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde::{Deserialize, Serialize};

use super::MASK;
use crate::domain::error::{Error, Result};

const PREFIX: &str = "whsec_";

/// Standard Webhooks libraries decode a secret with or without its padding.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Self {
        Self(format!("{PREFIX}{}", BASE64.encode(rand::random::<[u8; 24]>())))
    }

    /// Takes a secret that a receiver already has.
    pub fn import(text: &str) -> Result<Self> {
        let text = text.trim();
        if (16..=256).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::invalid("secret", "must be 16 to 256 printable ASCII characters."))
    }

    pub fn imported_or_new(text: Option<&str>) -> Result<Self> {
        text.map_or_else(|| Ok(Self::generate()), Self::import)
    }

    /// The whole text, which also keys the timestamped signature.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// What keys the Standard Webhooks signature.
    pub fn standard_key(&self) -> Vec<u8> {
        let decoded = self.0.strip_prefix(PREFIX).and_then(|encoded| BASE64.decode(encoded).ok());
        decoded.unwrap_or_else(|| self.0.as_bytes().to_vec())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}
