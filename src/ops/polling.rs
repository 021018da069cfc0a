//! What the feeds of events and of attempts share: how long a poll waits, and whose a cursor is.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::{
    crypto::digest::short_hash,
    domain::{
        error::{Code, Error, Result},
        input,
        tenant::TenantRef,
    },
};

/// In place of a cursor, this passes over all that there is so far.
pub const NOW: &str = "now";

/// Until when a poll that has found nothing waits. `None` if it does not wait at all.
pub struct Wait(Option<Instant>);

impl Wait {
    pub fn new(seconds: Option<u64>) -> Result<Self> {
        let seconds = input::within("waitSeconds", seconds.unwrap_or(0), 0..=30)?;
        Ok(Self((seconds > 0).then(|| Instant::now() + Duration::from_secs(seconds))))
    }

    /// Whether `news` comes before the time is up, and before the connection's `hold` ends.
    pub async fn brings(&self, news: impl Future<Output = ()>, hold: impl Future<Output = ()>) -> bool {
        let Some(deadline) = self.0 else { return false };
        tokio::select! {
            biased;
            () = sleep_until(deadline) => false,
            () = hold => false,
            () = news => true,
        }
    }
}

/// A cursor starts with its tenant's mark, because in another tenant's feed it would skip items unnoticed.
pub fn mark(tenant: &TenantRef) -> String {
    hex::encode(&short_hash([tenant.id.as_bytes()])[..4])
}

pub fn without_mark<'a>(tenant: &TenantRef, cursor: &'a str) -> Result<&'a str> {
    let foreign = || Error::new(Code::InvalidCursor, "is not from this tenant's feed. Keep a cursor for each tenant.");
    cursor.strip_prefix(&mark(tenant)).ok_or_else(foreign)
}

/// Refuses a cursor that can no longer be followed.
pub fn expired(why: &str) -> Result<()> {
    Err(Error::new(Code::CursorExpired, format_args!("{why} Start again without it.")).at("after"))
}
