//! Why a request was refused, or why Hookwell could not serve it. A failed attempt is a value, not one of these.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable `code` of a problem reply. A later release may add more.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::Display, strum::VariantArray, utoipa::ToSchema,
)]
#[strum(serialize_all = "snake_case")]
#[schema(as = ErrorCode, rename_all = "snake_case")]
pub enum Code {
    InvalidJson,
    InvalidRequest,
    InvalidCursor,
    HttpsRequired,
    AddressNotAllowed,
    IdempotencyKeyRequired,
    EventTypeNotLive,
    UnknownEventType,
    SchemaViolation,
    EndpointPaused,
    NotRedrivable,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    Conflict,
    IdempotencyKeyReused,
    CursorExpired,
    PayloadTooLarge,
    Throttled,
    Internal,
    Overloaded,
    StorageFailing,
}

impl Code {
    pub fn status(self) -> u16 {
        match self {
            Self::InvalidJson
            | Self::InvalidRequest
            | Self::InvalidCursor
            | Self::HttpsRequired
            | Self::AddressNotAllowed
            | Self::IdempotencyKeyRequired
            | Self::EventTypeNotLive
            | Self::UnknownEventType
            | Self::SchemaViolation
            | Self::EndpointPaused
            | Self::NotRedrivable => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::Conflict | Self::IdempotencyKeyReused => 409,
            Self::CursorExpired => 410,
            Self::PayloadTooLarge => 413,
            Self::Throttled => 429,
            Self::Internal => 500,
            Self::Overloaded | Self::StorageFailing => 503,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub code: Code,
    /// The input at fault, as the API spells it: `url`, `events[3].type`.
    pub field: Option<String>,
    /// What is wrong and how to fix it.
    pub detail: String,
}

impl Error {
    pub fn new(code: Code, detail: impl Display) -> Self {
        Self { code, field: None, detail: detail.to_string() }
    }

    pub fn invalid(field: impl Display, detail: impl Display) -> Self {
        Self::new(Code::InvalidRequest, detail).at(field)
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(Code::NotFound, format_args!("There is no such {what}. Check its id."))
    }

    /// For adding something under a name that is in use.
    pub fn taken(field: &str) -> Self {
        Self::new(Code::Conflict, "is taken. Choose another, or edit the one that exists.").at(field)
    }

    /// A fault of Hookwell's own. The detail is for the log, not for the caller.
    pub fn internal(cause: impl Display) -> Self {
        Self::new(Code::Internal, cause)
    }

    /// Names the field at fault or, when one is named already, what it is nested in.
    pub fn at(mut self, field: impl Display) -> Self {
        self.field = Some(match self.field {
            Some(inner) => format!("{field}.{inner}"),
            None => field.to_string(),
        });
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.field {
            Some(field) => write!(f, "`{field}`: {}", self.detail),
            None => f.write_str(&self.detail),
        }
    }
}
