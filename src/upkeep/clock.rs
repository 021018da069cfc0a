//! Saying in the log that the clock has jumped ahead, and later that it is believed again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Pass;
use crate::{app::App, domain::error::Result};

#[derive(Default)]
pub struct JumpLog {
    is_doubted: AtomicBool,
}

impl JumpLog {
    pub async fn pass(&self, app: &App) -> Result<Pass> {
        let jumped_from = app.store.clock_jumped_from();
        match (self.is_doubted.swap(jumped_from.is_some(), Relaxed), jumped_from) {
            (false, Some(last_recorded)) => tracing::warn!(
                %last_recorded,
                now = %app.clock.now(),
                "the clock is more than a day past the last time recorded, so events with unsent deliveries are not \
                 pruned until the server has run for an hour. If the clock is wrong, correct it now"
            ),
            (true, None) => tracing::info!("the clock is believed again, and pruning goes on as usual"),
            _ => {}
        }
        Ok(Pass::Done)
    }
}
