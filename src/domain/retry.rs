//! What follows an attempt: done, another try, or the dead letter, and whether the endpoint pauses.

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{attempt::Outcome, delivery::State, endpoint::PausedReason, error::Result, input, time::Time};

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
pub enum OnExhausted {
    Pause,
    Continue,
    /// Pause only if nothing has succeeded on the endpoint since the delivery's first attempt.
    PauseIfDown,
}

/// A profile's policy with the endpoint's overrides.
#[derive(Clone, Debug)]
pub struct Policy {
    pub delays_seconds: Vec<u32>,
    pub timeout: Duration,
    pub on_exhausted: OnExhausted,
    pub pause_on_gone: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    /// Attempts since the delivery was created or redriven, this one included.
    pub attempts_made: u32,
    pub ended_at: Time,
    pub livemode: bool,
    /// Whether anything has succeeded on the endpoint since the first of those attempts.
    pub endpoint_was_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub state: State,
    pub retry_at: Option<Time>,
    pub pause: Option<PausedReason>,
}

impl Policy {
    pub fn attempts(&self) -> u32 {
        self.delays_seconds.len() as u32 + 1
    }

    pub fn decide(&self, outcome: &Outcome, circumstances: Circumstances) -> Decision {
        if outcome.cause.is_none() {
            return Decision { state: State::Succeeded, retry_at: None, pause: None };
        }
        let retry_at = self.delay(outcome, circumstances.attempts_made).map(|delay| circumstances.ended_at + delay);
        let pauses_when_exhausted = match self.on_exhausted {
            OnExhausted::Pause => true,
            OnExhausted::Continue => false,
            OnExhausted::PauseIfDown => !circumstances.endpoint_was_up,
        };
        let pause = if !circumstances.livemode {
            None
        } else if self.pause_on_gone && outcome.status_code == Some(410) {
            Some(PausedReason::Gone)
        } else {
            (retry_at.is_none() && pauses_when_exhausted).then_some(PausedReason::RetriesExhausted)
        };
        Decision { state: if retry_at.is_some() { State::Retrying } else { State::DeadLettered }, retry_at, pause }
    }

    fn delay(&self, outcome: &Outcome, attempts_made: u32) -> Option<Duration> {
        let seconds = |delay: &u32| Duration::from_secs(u64::from(*delay));
        let scheduled = self.delays_seconds.get(attempts_made as usize - 1).map(seconds)?;
        let longest = self.delays_seconds.iter().max().map(seconds)?;
        let asked = outcome.retry_after.filter(|_| matches!(outcome.status_code, Some(429 | 503)));
        Some(asked.unwrap_or_default().clamp(scheduled, longest))
    }
}

/// Reads `Retry-After` as RFC 9110 has it: digits, or an HTTP date.
pub fn parse_retry_after(value: &str, now: Time) -> Option<Duration> {
    let value = value.trim();
    if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
        // Only overflow can fail here, and that means a very long time.
        return Some(value.parse().map_or(Duration::MAX, Duration::from_secs));
    }
    let date = httpdate::parse_http_date(value).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some((Time::default() + date).since(now))
}

pub fn check_delays(delays: Vec<u32>) -> Result<Vec<u32>> {
    input::count("retryDelaysSeconds", delays.len(), 0..=25, "delays")?;
    for (index, delay) in delays.iter().enumerate() {
        input::within(format_args!("retryDelaysSeconds[{index}]"), *delay, 1..=86_400)?;
    }
    Ok(delays)
}

pub fn check_timeout(seconds: u32) -> Result<u32> {
    input::within("timeoutSeconds", seconds, 1..=60)
}
