//! What goes into a lane, and what comes out.

use std::time::Duration;

use crate::{
    domain::{
        endpoint::EndpointRecord,
        ids::EventKey,
        message::DueDelivery,
        report::{Era, Report, Settlement},
        time::Time,
    },
    sharing::Lease,
    store::ledger::queue::{Flow, Wanted},
};

pub enum Input {
    /// The endpoint, or rows that have been read ahead, are not as they were. A lane begins with this.
    Changed,
    /// Rows have become due.
    Due,
    /// A new delivery, for which [`super::Lane::takes_fresh`] has just said that there is room.
    Fresh(Loaded),
    /// Answers [`Action::ReadSettings`]. `None` if nothing may be sent.
    Settings(Option<LaneSettings>),
    /// Answers [`Action::Read`].
    Read(Fetched),
    /// These two answer [`Action::Send`]. The second is Hookwell's own failure, and uses up no attempt.
    Answered(Report),
    NotSent(EventKey),
    /// Answers [`Action::Settle`], with when the first of its deliveries is due again.
    Settled(Option<Time>),
    /// Answers [`Action::SleepUntil`]. It may come early, and unasked.
    Timer,
    StorageFails(bool),
    /// Whether much of the sending budget is held. It matters only to a lane that [`super::Lane::is_silent`].
    Crowded(bool),
    Stop,
}

impl Input {
    pub(super) fn brings_work(&self) -> bool {
        matches!(self, Self::Fresh(_) | Self::Read(_))
    }
}

pub enum Action {
    /// This gives up any read that is under way, whose answer must not come.
    ReadSettings,
    Read(ReadRequest),
    Send(Loaded),
    Settle(Settlement),
    /// In place of any earlier one.
    SleepUntil(Time),
    /// It has been idle for a while, and knows nothing that is not on disk.
    Close,
}

/// A delivery with its body in memory, and the share of the sending budget that pays for that and for its connection.
pub struct Loaded {
    pub delivery: DueDelivery,
    pub lease: Lease,
}

#[derive(Clone, Debug)]
pub struct LaneSettings {
    pub max_concurrency: usize,
    pub rate_limit_per_second: Option<f64>,
    pub longest_delay: Duration,
    pub longest_hold: Duration,
    /// False while only forced tests may go.
    pub is_open: bool,
    pub era: Era,
    /// The rest is what an earlier lane of the endpoint left on disk.
    pub held_until: Option<Time>,
    pub last_attempt_at: Option<Time>,
    pub was_working: bool,
}

impl LaneSettings {
    pub fn new(endpoint: &EndpointRecord, flow: Flow) -> Self {
        let (policy, health) = (endpoint.policy(), &endpoint.health);
        Self {
            max_concurrency: endpoint.settings.max_concurrency as usize,
            rate_limit_per_second: endpoint.rate_limit(),
            longest_delay: policy.longest_delay(),
            longest_hold: policy.longest_hold(),
            is_open: flow == Flow::Open,
            era: health.era,
            held_until: health.held_until,
            last_attempt_at: health.last_attempt_at,
            was_working: health.last_status_code.is_some(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ReadRequest {
    pub wanted: Wanted,
    /// How many of the rows can be sent at once. The others are read ahead, and may have `bytes_ahead` between them.
    pub rows_now: usize,
    pub bytes_ahead: usize,
    /// A retry that is further off than this may have been scheduled by a clock that was ahead.
    pub longest_delay: Duration,
    pub is_prompt: bool,
    pub is_silent: bool,
}

/// How a lane is getting on, which decides whom it takes turns with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// It has not started an attempt yet.
    #[default]
    Opening,
    KeepingUp,
    /// It has more work than it can take on.
    Backlogged,
}

#[derive(Default)]
pub struct Fetched {
    pub deliveries: Vec<Loaded>,
    /// Whether more is due than these.
    pub more: bool,
    pub next_retry_at: Option<Time>,
}
