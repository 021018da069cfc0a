//! The two ways in which receivers commonly limit their rate.

use std::time::Instant;

pub const ALLOWED_PER_SECOND: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    /// Fills evenly, and holds one second's worth.
    TokenBucket,
    /// Gives a second's worth at the start of each second.
    FixedWindow,
}

/// Starts full. A refused request costs nothing.
pub struct Limiter {
    started: Instant,
    /// Seconds from the start to the last request.
    last: f64,
    tokens: f64,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { started: Instant::now(), last: 0.0, tokens: ALLOWED_PER_SECOND as f64 }
    }
}

impl Limiter {
    pub fn admits(&mut self, limit: Limit) -> bool {
        let (now, rate) = (self.started.elapsed().as_secs_f64(), ALLOWED_PER_SECOND as f64);
        let refilled_seconds = match limit {
            Limit::TokenBucket => now - self.last,
            Limit::FixedWindow => now.floor() - self.last.floor(),
        };
        (self.last, self.tokens) = (now, rate.min(self.tokens + refilled_seconds * rate));
        let admits = self.tokens >= 1.0;
        self.tokens -= f64::from(admits);
        admits
    }
}
