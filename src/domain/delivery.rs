//! Deliveries: their states, and what the ledger shows.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    attempt::{Attempt, Cause},
    ids::{DeliveryId, EndpointId, EventId},
    markers::Marker,
    time::Time,
};

/// What the queue knows. The numbers are stored, and the schema says why they are in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr, strum::VariantArray)]
#[repr(u8)]
pub enum State {
    Succeeded = 0,
    Pending = 1,
    /// Behind an earlier delivery with the same ordering key.
    Blocked = 2,
    Retrying = 3,
    DeadLettered = 4,
    Cancelled = 5,
}

impl State {
    pub const UNFINISHED: [Self; 3] = [Self::Pending, Self::Blocked, Self::Retrying];

    pub fn is_unfinished(self) -> bool {
        Self::UNFINISHED.contains(&self)
    }

    /// A deleted endpoint's waiting deliveries read as cancelled at once, long before each row says so.
    pub fn status(self, endpoint_deleted: bool) -> Status {
        match self {
            Self::Succeeded => Status::Succeeded,
            Self::DeadLettered => Status::DeadLettered,
            Self::Pending | Self::Blocked if !endpoint_deleted => Status::Pending,
            Self::Retrying if !endpoint_deleted => Status::Retrying,
            _ => Status::Cancelled,
        }
    }
}

/// What people see.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = DeliveryStatus)]
pub enum Status {
    Pending,
    Retrying,
    Succeeded,
    DeadLettered,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaitingOn {
    Backoff,
    Paused,
    RateLimit,
    Order,
}

/// Where a delivery stands in its schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub attempt_count: u32,
    /// Counts redrives.
    pub cycle: u32,
    /// Attempts that belong to earlier cycles.
    pub cycle_start: u32,
    /// Attempts of this cycle that a person brought forward, which used up nothing of its schedule.
    pub extra_attempts: u32,
}

impl Progress {
    pub fn is_retry(self) -> bool {
        self.attempt_count > self.cycle_start
    }

    /// Attempts that this cycle's schedule does not count.
    pub fn uncounted(self) -> u32 {
        self.cycle_start + self.extra_attempts
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    pub id: DeliveryId,
    pub endpoint_id: EndpointId,
    pub event_id: EventId,
    pub event_type: String,
    pub livemode: bool,
    pub status: Status,
    /// All attempts so far, those before a redrive too.
    pub attempt_count: u32,
    /// What `attemptCount` can reach. A redrive adds a fresh schedule to it, and a retry that is brought forward adds one.
    pub max_attempts: u32,
    pub request_url: String,
    pub response_status_code: Option<u16>,
    pub cause: Option<Cause>,
    pub duration_ms: Option<u32>,
    pub created_at: Time,
    pub last_attempt_at: Option<Time>,
    pub next_attempt_at: Option<Time>,
    pub waiting_on: Option<WaitingOn>,
    /// The numbers of the attempts that succeeded, if it has been redriven. For the console.
    #[serde(skip)]
    pub successes: Vec<u32>,
}

impl Delivery {
    /// Whether it is being sent again after a success, or was and failed.
    pub fn was_delivered_before(&self) -> bool {
        self.status != Status::Succeeded && !self.successes.is_empty()
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryDetail {
    pub delivery: Delivery,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// The exact body. Null if it could not be made.
    pub payload_json: Option<String>,
    /// Of the last attempt.
    pub response_body: Option<String>,
    /// Why the body could not be made. Present only if `payloadJson` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub transform_error: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DeliveryQuery {
    pub endpoint_id: Option<String>,
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub tag: Option<String>,
    pub channel: Option<String>,
    /// Any of these exact types, in place of `eventType`.
    #[serde(skip)]
    #[param(ignore)]
    pub event_types: Vec<String>,
    pub status: Option<Status>,
    /// Only those that are pending or retrying, which is what a backlog counts. For the console.
    #[serde(skip)]
    #[param(ignore)]
    pub waiting: bool,
    /// The event was accepted at or after this time.
    pub since: Option<Time>,
    /// The event was accepted before this time.
    pub until: Option<Time>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// The previous page's `nextCursor`.
    pub cursor: Option<String>,
}

impl DeliveryQuery {
    pub fn markers(&self) -> Vec<Marker<'_>> {
        Marker::asked(None, self.tag.as_deref(), self.channel.as_deref())
    }

    /// Whether it selects by markers or by a list of types.
    pub fn asks_of_events(&self) -> bool {
        !self.event_types.is_empty() || !self.markers().is_empty()
    }

    pub fn admits(&self, status: Status) -> bool {
        self.status.is_none_or(|only| only == status)
            && (!self.waiting || matches!(status, Status::Pending | Status::Retrying))
    }
}
