//! What a lane has to record: the attempts that it has made, and how its receiver is pushing back.

use std::sync::Arc;

use super::{attempt::Outcome, delivery::Progress, ids::EventKey, retry::Policy, signature::Signatures, time::Time};

/// The endpoint's settings as they were when an attempt was made.
#[derive(Debug)]
pub struct AttemptConfig {
    pub policy: Policy,
    pub shape_json: String,
    pub era: Era,
}

/// Counts what people have done to an endpoint that makes earlier answers say less about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Era {
    /// An answer from a URL that has been replaced neither pauses the endpoint nor counts against it.
    pub url_changes: i64,
    /// An answer to an attempt from before a person ended a hold does not begin another.
    pub holds_ended: i64,
}

/// An attempt that has been made.
#[derive(Debug)]
pub struct Report {
    pub event_key: EventKey,
    pub livemode: bool,
    /// Of the delivery, before this attempt.
    pub progress: Progress,
    pub config: Arc<AttemptConfig>,
    pub started_at: Time,
    pub ended_at: Time,
    pub signatures: Signatures,
    pub outcome: Outcome,
}

/// What a lane records in one commit.
#[derive(Debug)]
pub struct Settlement {
    pub reports: Vec<Report>,
    /// The era that the next two speak for. `None` while the endpoint is paused, when they say nothing.
    pub era: Option<Era>,
    pub held_until: Option<Time>,
    pub is_slowed: bool,
}
