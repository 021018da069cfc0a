//! Checking a delivery's signature and age, on its raw bytes.

use actix_web::http::header::HeaderMap;
use serde::Deserialize;

use crate::{crypto::signature::Signer, domain::time::Time};

const TOLERANCE_SECONDS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("no signature matches the secret")]
    Signature,
    #[error("the timestamp is more than {TOLERANCE_SECONDS} seconds away")]
    Timestamp,
}

#[derive(Debug, Default, Deserialize)]
pub struct Verified {
    /// `None` only for a bare body without the Standard Webhooks headers.
    #[serde(rename = "id")]
    pub event_id: Option<String>,
    #[serde(rename = "type")]
    pub event_type: Option<String>,
}

/// Accepts a Standard Webhooks signature, or a timestamped one in a header of any name.
pub fn verify(signer: &Signer, headers: &HeaderMap, body: &[u8], now: Time) -> Result<Verified, Rejection> {
    let header = |name| headers.get(name)?.to_str().ok();
    let standard = || {
        let (id, timestamp) = (header("webhook-id")?, header("webhook-timestamp")?);
        signer.verifies_standard(header("webhook-signature")?, id, timestamp, body).then_some((Some(id), timestamp))
    };
    let timestamped = || {
        let timestamp = headers.iter().find_map(|(_, value)| signer.verified_timestamp(value.to_str().ok()?, body));
        Some((None, timestamp?))
    };
    let (signed_id, timestamp) = standard().or_else(timestamped).ok_or(Rejection::Signature)?;
    if !timestamp.parse::<i64>().is_ok_and(|timestamp| timestamp.abs_diff(now.seconds()) <= TOLERANCE_SECONDS) {
        return Err(Rejection::Timestamp);
    }
    let envelope: Verified = serde_json::from_slice(body).unwrap_or_default();
    Ok(Verified {
        event_id: signed_id.map(str::to_owned).or(envelope.event_id),
        event_type: header("webhook-event-type").map(str::to_owned).or(envelope.event_type),
    })
}
