//! What a request's headers can carry, and which of them people may add.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use super::{
    error::{Code, Error, Result},
    input,
    signature::{BodySignature, Scheme},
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
    /// That of the delivery's body.
    MediaType,
    Ed25519Signature,
    BodySignature(BodySignature),
}

impl Slot {
    /// `None` unless it carries a signature.
    pub fn scheme(&self) -> Option<Scheme> {
        match self {
            Self::StandardSignature => Some(Scheme::Standard),
            Self::TimestampedSignature => Some(Scheme::Timestamped),
            Self::Ed25519Signature => Some(Scheme::Ed25519),
            Self::BodySignature(form) => Some(form.scheme()),
            _ => None,
        }
    }
}

/// How header names are written: as `webhook-id`, or as `Webhook-Id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HeaderCase {
    #[default]
    Lower,
    Title,
}

input::by_name!(HeaderCase);

impl HeaderCase {
    /// Writes a name as hyper will.
    pub fn apply(self, name: &mut str) {
        name.make_ascii_lowercase();
        if self == Self::Title {
            let starts: Vec<_> = name.match_indices('-').map(|(at, _)| at + 1).chain([0]).collect();
            starts.into_iter().for_each(|at| _ = name.get_mut(at..=at).map(str::make_ascii_uppercase));
        }
    }
}

/// Set by Hookwell on every request, or by HTTP itself.
const RESERVED: &[&str] = &[
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "webhook-test",
];

pub fn check_name(name: &str) -> Result<()> {
    let refuse = |why| Err(Error::new(Code::InvalidRequest, format_args!("\"{name:.140}\" {why}")));
    if name.len() > 128 || hyper::header::HeaderName::try_from(name).is_err() {
        return refuse("is not a header name. Use up to 128 letters, digits and hyphens.");
    }
    if RESERVED.iter().any(|reserved| name.eq_ignore_ascii_case(reserved)) {
        return refuse("is set by the sender or by HTTP itself. Choose another name.");
    }
    Ok(())
}

pub fn check_value(value: &str) -> Result<()> {
    if value.len() <= 4096 && value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Ok(());
    }
    Err(Error::new(Code::InvalidRequest, "must be up to 4096 printable ASCII characters, with no line break."))
}

/// The first name that comes twice, in any letter case.
pub fn repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().find(|name| !seen.insert(name.to_ascii_lowercase()))
}
