//! Checking a delivery's signature and age, on its raw bytes.

use actix_web::http::header::HeaderMap;
use serde::Deserialize;

use crate::{crypto::signature::Verifier, domain::time::Time};

const TOLERANCE_SECONDS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("no signature matches the secret")]
    Signature,
    #[error("the timestamp is more than {TOLERANCE_SECONDS} seconds away")]
    Timestamp,
}

#[derive(Debug, Default, Deserialize)]
pub struct VerifiedEvent {
    /// `None` only for a bare body without the Standard Webhooks headers.
    #[serde(rename = "id")]
    pub event_id: Option<String>,
    #[serde(rename = "type")]
    pub event_type: Option<String>,
}

/// Accepts a Standard Webhooks signature, or a timestamped one in a header of any name.
pub fn verify(verifier: &Verifier, headers: &HeaderMap, body: &[u8], now: Time) -> Result<VerifiedEvent, Rejection> {
    let header = |name| headers.get(name)?.to_str().ok();
    let standard = || {
        let (id, timestamp) = (header("webhook-id")?, header("webhook-timestamp")?);
        verifier.verifies_standard(header("webhook-signature")?, id, timestamp, body).then_some((Some(id), timestamp))
    };
    let timestamped = || {
        let timestamp = headers.iter().find_map(|(_, value)| verifier.verified_timestamp(value.to_str().ok()?, body));
        Some((None, timestamp?))
    };
    let (signed_id, timestamp) = standard().or_else(timestamped).ok_or(Rejection::Signature)?;
    if !timestamp.parse::<i64>().is_ok_and(|timestamp| timestamp.abs_diff(now.seconds()) <= TOLERANCE_SECONDS) {
        return Err(Rejection::Timestamp);
    }
    let envelope: VerifiedEvent = serde_json::from_slice(body).unwrap_or_default();
    Ok(VerifiedEvent {
        event_id: signed_id.map(str::to_owned).or(envelope.event_id),
        event_type: header("webhook-event-type").map(str::to_owned).or(envelope.event_type),
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::{collection::vec, prelude::*, sample::Index};

    use super::*;
    use crate::crypto::signature::Signer;
    use crate::domain::{
        endpoint::Secret,
        header::Slot,
        ids::EventId,
        json::arbitrary::seeded,
        message::EventLabel,
        request::Stamp,
        signature::{Scheme, Signatures},
    };

    const NOW: Time = Time::from_millis(1_782_907_200_000);

    const STANDARD: &[(&str, Slot)] = &[
        ("webhook-id", Slot::EventId),
        ("webhook-timestamp", Slot::Timestamp),
        ("webhook-signature", Slot::StandardSignature),
    ];
    const TIMESTAMPED: &[(&str, Slot)] = &[("acme-signature", Slot::TimestampedSignature)];

    fn secret() -> impl Strategy<Value = Secret> {
        "whsec_[A-Za-z0-9+/]{32}|[!-~]{16,80}".prop_map(|text| Secret::import(&text).unwrap())
    }

    /// One scheme's headers, as a delivery that is sent `NOW` has them.
    fn signed(scheme: &[(&'static str, Slot)], secrets: &[Secret], body: &[u8]) -> Vec<(&'static str, String)> {
        let event = EventLabel {
            id: EventId(uuid::Uuid::max()),
            event_type: "a.b".to_owned(),
            livemode: true,
            is_cloud_event: false,
        };
        let (id, timestamp) = (event.id.to_string(), NOW.seconds().to_string());
        let mut signatures = Signatures::default();
        for (secret, scheme) in
            secrets.iter().flat_map(|secret| [(secret, Scheme::Standard), (secret, Scheme::Timestamped)])
        {
            let signer = Signer::new(scheme, secret).unwrap();
            let mut partial = signer.begin(&id, &timestamp);
            partial.add(body);
            partial.finish(&mut signatures);
        }
        let stamp = Stamp { event: &event, timestamp: NOW.seconds(), signatures: &signatures };
        scheme.iter().map(|(name, slot)| (*name, stamp.fill(slot).unwrap())).collect()
    }

    fn rejection(secret: &Secret, headers: &[(&str, String)], body: &[u8], now: Time) -> Option<Rejection> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        verify(&Verifier::new(secret), &headers, body, now).err()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn each_secret_of_a_rotation_verifies_and_no_other_does(
            secrets in vec(secret(), 1..=2), other in secret(), body in vec(any::<u8>(), 0..40),
        ) {
            for scheme in [STANDARD, TIMESTAMPED] {
                let headers = signed(scheme, &secrets, &body);
                for secret in &secrets {
                    prop_assert_eq!(rejection(secret, &headers, &body, NOW), None);
                }
                prop_assert_eq!(rejection(&other, &headers, &body, NOW), Some(Rejection::Signature));
            }
        }

        #[test]
        fn a_change_to_the_body_or_a_header_is_rejected(secret in secret(), body in vec(any::<u8>(), 1..40), at: [Index; 2]) {
            for scheme in [STANDARD, TIMESTAMPED] {
                let (mut headers, mut changed) = (signed(scheme, std::slice::from_ref(&secret), &body), body.clone());
                *at[0].get_mut(&mut changed) ^= 1;
                prop_assert_eq!(rejection(&secret, &headers, &changed, NOW), Some(Rejection::Signature));

                let value = &mut at[0].get_mut(&mut headers).1;
                let at = at[1].index(value.len());
                value.replace_range(at..=at, if value[at..].starts_with('0') { "1" } else { "0" });
                prop_assert_eq!(rejection(&secret, &headers, &body, NOW), Some(Rejection::Signature));
            }
        }

        #[test]
        fn five_minutes_either_way_are_tolerated(secret in secret(), seconds in 298..303_u64) {
            let (apart, expected) = (Duration::from_secs(seconds), (seconds > 300).then_some(Rejection::Timestamp));
            for (scheme, now) in [(STANDARD, NOW + apart), (TIMESTAMPED, NOW - apart)] {
                let headers = signed(scheme, std::slice::from_ref(&secret), b"{}");
                prop_assert_eq!(rejection(&secret, &headers, b"{}", now), expected);
            }
        }

        #[test]
        fn entries_of_other_versions_are_passed_over(secret in secret(), entry in "v[0-2]a?[,=][A-Za-z0-9+/=]{0,44}") {
            for (scheme, separator) in [(STANDARD, ' '), (TIMESTAMPED, ',')] {
                let mut headers = signed(scheme, std::slice::from_ref(&secret), b"{}");
                headers.last_mut().unwrap().1.insert_str(0, &format!("{entry}{separator}"));
                prop_assert_eq!(rejection(&secret, &headers, b"{}", NOW), None);
            }
        }
    }
}
