//! One HTTP request of a delivery, and how it ended.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    ids::{AttemptId, DeliveryId, EndpointId, EventId},
    time::{DAY, Time},
};

/// How much of a response is kept.
pub const MAX_RESPONSE_BYTES: usize = 4096;

/// How far a reader of the feed of attempts may fall behind.
pub const FOLLOWED_FOR: Duration = DAY;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    Dns,
    BlockedAddress,
    ConnectionRefused,
    ConnectionLost,
    Tls,
    Timeout,
    Redirect,
    HttpStatus,
    /// The body could not be made, so there was no request.
    Transform,
    /// The operator's proxy would not, or could not, reach the receiver.
    Proxy,
    /// The endpoint's OAuth token server gave no token.
    TokenServer,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// `None` is success.
    pub cause: Option<Cause>,
    pub status_code: Option<u16>,
    /// Never holds the URL's path, which can be a credential.
    pub error: Option<String>,
    pub retry_after: Option<Duration>,
    /// Until the status line, or the failure.
    pub duration: Duration,
    pub response_body: Vec<u8>,
    pub response_truncated: bool,
}

impl Outcome {
    pub fn duration_ms(&self) -> u32 {
        self.duration.as_millis() as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trigger {
    Scheduled,
    Redrive,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub id: AttemptId,
    /// When it started.
    pub at: Time,
    pub trigger: Trigger,
    pub request_url: String,
    /// Credentials are masked.
    #[schema(value_type = HashMap<String, String>)]
    pub request_headers: IndexMap<String, String>,
    pub status_code: Option<u16>,
    pub duration_ms: u32,
    pub cause: Option<Cause>,
    pub error: Option<String>,
    /// The first 4 KiB. Null if there was no response.
    pub response_body: Option<String>,
    pub response_truncated: bool,
}

/// An attempt without its headers and its response, which its delivery has.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttemptSummary {
    pub id: AttemptId,
    pub delivery_id: DeliveryId,
    pub endpoint_id: EndpointId,
    pub event_id: EventId,
    pub event_type: String,
    /// Counts its delivery's attempts, from 1.
    pub number: u32,
    /// When it started.
    pub at: Time,
    pub trigger: Trigger,
    pub request_url: String,
    pub status_code: Option<u16>,
    pub duration_ms: u32,
    /// Null if it succeeded.
    pub cause: Option<Cause>,
    pub error: Option<String>,
}

/// An attempt as the short routes list it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AttemptLine {
    pub webhook_id: EndpointId,
    pub event_id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    /// Counts from 1.
    pub attempt: u32,
    pub status_code: Option<u16>,
    pub error: Option<String>,
    pub duration_ms: u32,
    pub created_at: Time,
}
