//! The schemes that requests are signed under, and the signatures that one attempt carried.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use super::input;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr)]
#[repr(u8)]
pub enum Scheme {
    /// Standard Webhooks' HMAC, over `<id>.<timestamp>.<body>`.
    Standard = 1,
    /// The HMAC over `<timestamp>.<body>` in a profile's own headers.
    Timestamped = 2,
    /// Standard Webhooks' `v1a`, over the same as its HMAC.
    Ed25519 = 3,
    /// HMACs of the body alone.
    BodySha1 = 4,
    BodySha256 = 5,
    BodySha512 = 6,
}

impl Scheme {
    /// Whether its header has room for the signatures of both secrets of a rotation.
    pub fn holds_two(self) -> bool {
        matches!(self, Self::Standard | Self::Timestamped | Self::Ed25519)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HmacAlgorithm {
    Sha256,
    Sha1,
    Sha512,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SignatureEncoding {
    Hex,
    Base64,
}

input::by_name!(HmacAlgorithm);
input::by_name!(SignatureEncoding);

/// An HMAC of the body alone, keyed with the whole secret string. During a rotation the previous secret makes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BodySignature {
    #[schema(example = "X-Hub-Signature-256")]
    pub header: String,
    pub algorithm: HmacAlgorithm,
    pub encoding: SignatureEncoding,
    /// Goes before the signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(max_length = 64, example = "sha256=")]
    pub prefix: Option<String>,
}

impl BodySignature {
    pub fn scheme(&self) -> Scheme {
        match self.algorithm {
            HmacAlgorithm::Sha256 => Scheme::BodySha256,
            HmacAlgorithm::Sha1 => Scheme::BodySha1,
            HmacAlgorithm::Sha512 => Scheme::BodySha512,
        }
    }

    pub fn value(&self, hmac: &[u8]) -> String {
        let encoded = match self.encoding {
            SignatureEncoding::Hex => hex::encode(hmac),
            SignatureEncoding::Base64 => BASE64_STANDARD.encode(hmac),
        };
        format!("{}{encoded}", self.prefix.as_deref().unwrap_or_default())
    }
}

/// As they are stored: for each, its scheme's number, its length and its bytes. A scheme's newest secret comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signatures(pub Vec<u8>);

impl Signatures {
    pub fn push(&mut self, scheme: Scheme, signature: &[u8]) {
        self.0.extend([scheme as u8, signature.len() as u8]);
        self.0.extend(signature);
    }

    /// The first release stored bare HMACs: for each secret, one for each of `schemes` in turn.
    pub fn from_untagged(hmacs: &[u8], schemes: &[Scheme]) -> Self {
        let mut signatures = Self::default();
        hmacs.chunks(32).zip(schemes.iter().cycle()).for_each(|(hmac, scheme)| signatures.push(*scheme, hmac));
        signatures
    }

    pub fn of(&self, scheme: Scheme) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.0[..];
        let entries = std::iter::from_fn(move || {
            let ([number, length], after) = rest.split_first_chunk()?;
            let signature;
            (signature, rest) = after.split_at_checked(usize::from(*length))?;
            Some((*number, signature))
        });
        entries.filter(move |(number, _)| *number == scheme as u8).map(|(_, signature)| signature)
    }
}
