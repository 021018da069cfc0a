//! Recoveries: redriving an endpoint's dead letters in bulk, bringing its retries forward, and sending it what it never had.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ids::RecoveryId, time::Time};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecoveryInput {
    /// Events accepted at or after this time.
    pub since: Time,
    /// Events accepted before this time.
    pub until: Option<Time>,
    /// Also sends matching events that the endpoint has no delivery for.
    pub include_missed: Option<bool>,
    /// Only counts.
    pub dry_run: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecoveryStatus {
    Running,
    Done,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Recovery {
    pub id: RecoveryId,
    pub status: RecoveryStatus,
    /// Deliveries found when it began.
    pub matched: u64,
    /// Deliveries put in the queue so far.
    pub queued: u64,
}
