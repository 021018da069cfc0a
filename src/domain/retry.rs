//! What follows an attempt: done, another try, or the dead letter, and whether the endpoint pauses.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{attempt::Outcome, delivery::State, error::Result, input, time::Time};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OnExhausted {
    Pause,
    Continue,
    /// Pause only if nothing has succeeded on the endpoint since the delivery's first attempt.
    PauseIfDown,
}

input::by_name!(OnExhausted);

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
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PausedReason {
    Manual,
    RetriesExhausted,
    Gone,
}

/// The longest that `Retry-After` holds a whole endpoint.
const LONGEST_HOLD: Duration = Duration::from_mins(10);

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
    /// Attempts that its schedule has had since the delivery was created or redriven, this one included.
    pub attempts_made: u32,
    pub ended_at: Time,
    /// If a person brought this attempt forward, when its schedule wanted it.
    pub scheduled_at: Option<Time>,
    /// False for a test, and for a delivery that has arrived before.
    pub may_pause: bool,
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

    pub fn longest_delay(&self) -> Duration {
        Duration::from_secs(self.delays_seconds.iter().max().copied().unwrap_or(0).into())
    }

    pub fn longest_hold(&self) -> Duration {
        self.longest_delay().min(LONGEST_HOLD)
    }

    /// How long an answer holds the whole endpoint.
    pub fn hold(&self, outcome: &Outcome) -> Duration {
        asked_wait(outcome).min(self.longest_hold())
    }

    pub fn decide(&self, outcome: &Outcome, circumstances: Circumstances) -> Decision {
        if outcome.cause.is_none() {
            return Decision { state: State::Succeeded, retry_at: None, pause: None };
        }
        let Circumstances { attempts_made, ended_at, scheduled_at, .. } = circumstances;
        let retry_at = scheduled_at.or_else(|| self.delay(outcome, attempts_made).map(|delay| ended_at + delay));
        let pauses_when_exhausted = match self.on_exhausted {
            OnExhausted::Pause => true,
            OnExhausted::Continue => false,
            OnExhausted::PauseIfDown => !circumstances.endpoint_was_up,
        };
        let pause = if !circumstances.may_pause {
            None
        } else if self.pause_on_gone && outcome.status_code == Some(410) {
            Some(PausedReason::Gone)
        } else {
            (retry_at.is_none() && pauses_when_exhausted).then_some(PausedReason::RetriesExhausted)
        };
        Decision { state: if retry_at.is_some() { State::Retrying } else { State::DeadLettered }, retry_at, pause }
    }

    fn delay(&self, outcome: &Outcome, attempts_made: u32) -> Option<Duration> {
        let scheduled = Duration::from_secs((*self.delays_seconds.get(attempts_made as usize - 1)?).into());
        Some(asked_wait(outcome).clamp(scheduled, self.longest_delay()))
    }
}

fn asked_wait(outcome: &Outcome) -> Duration {
    outcome.retry_after.filter(|_| matches!(outcome.status_code, Some(429 | 503))).unwrap_or_default()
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

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::select};
    use strum::VariantArray;

    use super::*;
    use crate::domain::{attempt::Cause, json::arbitrary::seeded};

    const NOW: Time = Time::from_millis(784_111_777_000);

    prop_compose! {
        fn policy()(
            delays_seconds in vec(1..=86_400_u32, 0..4),
            on_exhausted in select(OnExhausted::VARIANTS),
            pause_on_gone: bool,
        ) -> Policy {
            Policy { delays_seconds, timeout: Duration::from_secs(10), on_exhausted, pause_on_gone }
        }
    }

    prop_compose! {
        fn failure()(
            status_code in option::of(select(&[302, 410, 429, 500, 503][..])),
            seconds in option::of(prop_oneof![0..100_000_u64, Just(u64::MAX)]),
        ) -> Outcome {
            let retry_after = seconds.map(Duration::from_secs);
            Outcome { cause: Some(Cause::HttpStatus), status_code, retry_after, ..Outcome::default() }
        }
    }

    prop_compose! {
        fn circumstances()(attempts_made in 1..6_u32, may_pause: bool, endpoint_was_up: bool) -> Circumstances {
            Circumstances { attempts_made, ended_at: NOW, scheduled_at: None, may_pause, endpoint_was_up }
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_success_ends_it(policy in policy(), circumstances in circumstances()) {
            let decision = policy.decide(&Outcome::default(), circumstances);
            prop_assert_eq!(decision, Decision { state: State::Succeeded, retry_at: None, pause: None });
        }

        #[test]
        fn a_failure_waits_its_delay_or_as_asked_until_the_schedule_ends(
            policy in policy(), failure in failure(), circumstances in circumstances(),
        ) {
            let Decision { state, retry_at, .. } = policy.decide(&failure, circumstances);
            if circumstances.attempts_made >= policy.attempts() {
                prop_assert_eq!((state, retry_at), (State::DeadLettered, None));
                return Ok(());
            }
            let scheduled = policy.delays_seconds[circumstances.attempts_made as usize - 1].into();
            let longest = (*policy.delays_seconds.iter().max().unwrap()).into();
            let expected = match (failure.status_code, failure.retry_after.map(|asked| asked.as_secs())) {
                (Some(429 | 503), Some(asked)) if asked > longest => longest,
                (Some(429 | 503), Some(asked)) if asked > scheduled => asked,
                _ => scheduled,
            };
            prop_assert_eq!((state, retry_at), (State::Retrying, Some(NOW + Duration::from_secs(expected))));
        }

        #[test]
        fn an_attempt_that_was_brought_forward_leaves_the_schedule_as_it_was(
            policy in policy(), failure in failure(), circumstances in circumstances(), seconds in 0..200_000_u64,
        ) {
            let wait = Duration::from_secs(seconds);
            let decision = policy.decide(&failure, Circumstances { scheduled_at: Some(NOW + wait), ..circumstances });
            prop_assert_eq!(decision.retry_at, Some(NOW + wait));
            prop_assert_ne!(decision.pause, Some(PausedReason::RetriesExhausted));
        }

        #[test]
        fn only_a_live_delivery_that_is_gone_or_exhausted_pauses(
            policy in policy(), failure in failure(), circumstances in circumstances(),
        ) {
            let Decision { state, pause, .. } = policy.decide(&failure, circumstances);
            let expected = match (state, policy.on_exhausted, circumstances.endpoint_was_up) {
                _ if policy.pause_on_gone && failure.status_code == Some(410) => Some(PausedReason::Gone),
                (State::Retrying, ..) | (_, OnExhausted::Continue, _) | (_, OnExhausted::PauseIfDown, true) => None,
                _ => Some(PausedReason::RetriesExhausted),
            };
            prop_assert_eq!(pause, expected.filter(|_| circumstances.may_pause));
        }
    }
}
