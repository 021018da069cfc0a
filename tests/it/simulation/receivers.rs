//! The receivers, each of which misbehaves in its own way.

use std::{collections::BTreeSet, time::Duration};

use hookwell::domain::{
    attempt::{Cause, Outcome},
    time::Time,
};
use rand::prelude::*;

#[derive(Clone, Copy, Debug)]
pub enum Receiver {
    /// Says anything at any time.
    Erratic,
    /// Takes one request a second, and answers the rest with 429.
    Throttles { last_accepted: Time, retry_after: Option<u64> },
    /// Is down in every other minute.
    Flaps,
    /// Keeps attempts in flight, and most of them time out.
    Hangs,
}

impl Receiver {
    pub fn any(rng: &mut impl Rng) -> Self {
        let throttles =
            Self::Throttles { last_accepted: Time::default(), retry_after: rng.random_bool(0.5).then_some(30) };
        *[Self::Erratic, Self::Erratic, throttles, Self::Flaps, Self::Hangs].choose(rng).unwrap()
    }

    /// How likely an attempt is to end, when others' are this likely to.
    pub fn readiness(self, probability: f64) -> f64 {
        if matches!(self, Self::Hangs) { probability.powi(4) } else { probability }
    }

    pub fn answer(&mut self, now: Time, rng: &mut impl Rng, seen: &mut BTreeSet<&'static str>) -> Outcome {
        let (status_code, retry_after) = match self {
            Self::Erratic => (
                *[Some(200), Some(200), Some(204), Some(410), Some(429), Some(500), Some(502), None]
                    .choose(rng)
                    .unwrap(),
                *[None, Some(0), Some(30), Some(u64::MAX)].choose(rng).unwrap(),
            ),
            Self::Throttles { last_accepted, retry_after } if (now.millis() - last_accepted.millis()).abs() < 1000 => {
                seen.insert("receiver throttles");
                (Some(429), *retry_after)
            }
            Self::Throttles { last_accepted, .. } => {
                *last_accepted = now;
                (Some(200), None)
            }
            Self::Flaps if now.seconds() / 60 % 2 == 1 => {
                seen.insert("receiver flaps");
                (Some(503), None)
            }
            Self::Hangs if rng.random_bool(0.8) => {
                seen.insert("receiver hangs");
                (None, None)
            }
            Self::Flaps | Self::Hangs => (Some(200), None),
        };
        let cause = match status_code {
            Some(200..300) => None,
            Some(_) => Some(Cause::HttpStatus),
            None => Some(Cause::Timeout),
        };
        let retry_after = status_code.and(retry_after).map(Duration::from_secs);
        Outcome { cause, status_code, retry_after, ..Outcome::default() }
    }
}
