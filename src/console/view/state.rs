//! The state of an endpoint, a delivery or an attempt in a word or two, the same wherever it appears.

use actix_web::http::StatusCode;

use super::words;
use crate::domain::{
    attempt::Cause,
    delivery::{Delivery, Status, WaitingOn},
    endpoint::{Endpoint, PausedReason},
    time::Time,
};

/// The CSS class that colours something, from the least pressing to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Good,
    Calm,
    Warn,
    Bad,
}

/// It has an icon and a word, so that colour never speaks alone.
#[derive(Clone, Copy, Debug)]
pub struct Badge {
    pub tone: Tone,
    pub icon: &'static str,
    pub label: &'static str,
}

pub fn of_status(status: Status) -> Badge {
    let (tone, icon, label) = match status {
        Status::Pending => (Tone::Calm, "clock", "Pending"),
        Status::Retrying => (Tone::Warn, "retry", "Retrying"),
        Status::Succeeded => (Tone::Good, "check", "Succeeded"),
        Status::DeadLettered => (Tone::Bad, "cross", "Dead-lettered"),
        Status::Cancelled => (Tone::Calm, "skip", "Cancelled"),
    };
    Badge { tone, icon, label }
}

/// A success stays one, whatever becomes of sending it again.
pub fn of_delivery(delivery: &Delivery) -> Badge {
    match delivery.status {
        Status::DeadLettered if delivery.was_delivered_before() => {
            Badge { tone: Tone::Warn, icon: "check", label: "Delivered, repeat failed" }
        }
        status => of_status(status),
    }
}

pub fn of_endpoint(endpoint: &Endpoint) -> Badge {
    let (tone, icon, label) = match endpoint.paused_reason {
        Some(PausedReason::Manual) => (Tone::Calm, "pause", "Paused"),
        Some(_) => (Tone::Bad, "alert", "Auto-paused"),
        None if endpoint.health.is_failing() => (Tone::Warn, "retry", "Failing"),
        None if endpoint.health.held_until.is_some() => (Tone::Warn, "clock", "Held"),
        None if is_slowed(endpoint) => (Tone::Warn, "clock", "Slowed"),
        None => (Tone::Good, "check", "Active"),
    };
    Badge { tone, icon, label }
}

/// A lowered rate matters only while something waits for it.
pub fn is_slowed(endpoint: &Endpoint) -> bool {
    endpoint.health.is_slowed && endpoint.health.backlog > 0
}

/// Whether Hookwell paused it, so that it waits for a person who may not know.
pub fn is_auto_paused(endpoint: &Endpoint) -> bool {
    endpoint.paused_reason.is_some_and(|reason| reason != PausedReason::Manual)
}

/// What is amiss with an endpoint, if anything is.
pub fn trouble(endpoint: &Endpoint, now: Time) -> Option<String> {
    let health = &endpoint.health;
    let when = |at: Option<Time>| words::relative(at.unwrap_or(now), now);
    let last = result(health.last_status_code, health.last_cause);
    Some(match endpoint.paused_reason {
        Some(_) if endpoint.skipping => format!("Paused {}. New events get no delivery.", when(endpoint.paused_at)),
        Some(PausedReason::Manual) => format!("Paused by hand {}.", when(endpoint.paused_at)),
        Some(PausedReason::Gone) => format!("Paused {}: the receiver answered 410 Gone.", when(endpoint.paused_at)),
        Some(PausedReason::RetriesExhausted) => {
            format!("Paused {}: a delivery ran out of attempts. Last result: {last}.", when(endpoint.paused_at))
        }
        None if health.is_failing() => {
            let failures = words::count(health.failures_in_a_row);
            format!("{failures} failures in a row, the first {}. Last result: {last}.", when(health.failing_since))
        }
        None => return None,
    })
}

/// How an attempt ended: its status line, or why it has none. Empty before the first.
pub fn result(status_code: Option<u16>, cause: Option<Cause>) -> String {
    if let Some(code) = status_code {
        let reason = StatusCode::from_u16(code).ok().and_then(|status| status.canonical_reason());
        return reason.map_or_else(|| code.to_string(), |reason| format!("{code} {reason}"));
    }
    let words = cause.map_or("", |cause| match cause {
        Cause::Dns => "Name not found",
        Cause::BlockedAddress => "Address blocked",
        Cause::ConnectionRefused => "Connection refused",
        Cause::ConnectionLost => "Connection lost",
        Cause::Tls => "TLS failed",
        Cause::Timeout => "Timed out",
        Cause::Redirect => "Redirected",
        Cause::HttpStatus => "Refused",
        Cause::Transform => "Body not made",
        Cause::Proxy => "Stopped at the proxy",
        Cause::TokenServer => "No token",
    });
    words.to_owned()
}

/// What an unfinished delivery waits on.
pub fn wait(delivery: &Delivery, now: Time) -> Option<String> {
    Some(match (delivery.status, delivery.waiting_on, delivery.next_attempt_at) {
        (Status::Succeeded | Status::DeadLettered | Status::Cancelled, ..) => return None,
        (_, Some(WaitingOn::Paused), _) => "on resume".to_owned(),
        (_, Some(WaitingOn::Order), _) => "in its order".to_owned(),
        (_, _, Some(at)) if at.since(now).as_secs() > 0 => words::relative(at, now),
        (_, Some(WaitingOn::RateLimit), _) => "in its turn".to_owned(),
        _ => "now".to_owned(),
    })
}
