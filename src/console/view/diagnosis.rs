//! A delivery in plain sentences: what happened, the likely fix, and what happens next and when.

use std::time::Duration;

use super::{
    state::{self, Badge, Tone},
    words,
};
use crate::domain::{
    attempt::Cause,
    delivery::{Delivery, Status, WaitingOn},
    endpoint::url,
    time::Time,
};

/// What a diagnosis needs to know beyond the delivery.
#[derive(Clone, Copy)]
pub struct Situation {
    pub now: Time,
    /// `None` if the endpoint has been deleted.
    pub timeout: Option<Duration>,
    pub paused: bool,
    /// Until when the receiver has asked, with `Retry-After`, to be left alone.
    pub retry_after: Option<Time>,
    /// Whether the receiver's pushback has lowered the endpoint's rate.
    pub slowed: bool,
    /// Whether the delivery's body cannot be made, which can be known before its turn comes.
    pub lacks_body: bool,
    /// Whether its endpoint is reached through the proxy, and that is down.
    pub lacks_proxy: bool,
    /// `--hold`.
    pub held: bool,
    /// A customer in the portal cannot change the server's flags, and is not told of them.
    pub for_customer: bool,
    /// When an attempt last succeeded. One that is sent again can fail afterwards.
    pub delivered_at: Option<Time>,
}

pub struct Diagnosis {
    pub tone: Tone,
    pub headline: String,
    pub fix: Option<String>,
    pub next: String,
    /// How far the last attempt got.
    pub stages: Vec<Badge>,
}

impl Diagnosis {
    /// `error` is that of its last attempt.
    pub fn new(delivery: &Delivery, error: &str, situation: Situation) -> Self {
        let host = url::host(&delivery.request_url);
        let result = state::result(delivery.response_status_code, delivery.cause);
        // A redriven delivery still carries its last cause, which is history until the new attempt has ended.
        let cause = delivery.cause.filter(|_| matches!(delivery.status, Status::Retrying | Status::DeadLettered));
        let headline = match (delivery.status, cause) {
            (_, Some(cause)) => what_failed(cause, &host, &result, situation),
            (Status::Succeeded, _) => {
                let took = words::millis(delivery.duration_ms.unwrap_or_default());
                format!("Delivered: {host} answered {result} in {took}.")
            }
            (Status::Cancelled, _) if situation.timeout.is_some() => {
                "Cancelled: its data was expunged before it could be delivered.".to_owned()
            }
            (Status::Cancelled, _) => "Cancelled: its endpoint was deleted before it could be delivered.".to_owned(),
            _ if situation.lacks_body => "Its body cannot be made, so it will not be sent.".to_owned(),
            _ if delivery.waiting_on == Some(WaitingOn::Paused) => {
                "Waiting, because its endpoint is paused.".to_owned()
            }
            _ if situation.held => "Waiting, because the server is on hold.".to_owned(),
            _ if situation.lacks_proxy => "Waiting, because the sender's proxy cannot be reached.".to_owned(),
            _ if delivery.waiting_on == Some(WaitingOn::RateLimit)
                && (situation.slowed || situation.retry_after.is_some()) =>
            {
                format!("Waiting, because {host} has asked for fewer requests.")
            }
            _ if delivery.attempt_count > 0 => "Queued to be sent again.".to_owned(),
            _ => "Queued, and not attempted yet.".to_owned(),
        };
        let delivered_before = situation.delivered_at.filter(|_| delivery.status != Status::Succeeded);
        let is_doomed = situation.lacks_body && delivery.status == Status::Pending;
        let tone = if is_doomed { Tone::Warn } else { state::of_status(delivery.status).tone };
        Self {
            tone: if delivered_before.is_some() { tone.min(Tone::Warn) } else { tone },
            headline: match (delivered_before.map(|at| words::relative(at, situation.now)), cause) {
                (Some(when), Some(_)) => {
                    format!("It was delivered before, {when}. Sending it again failed: {headline}")
                }
                (Some(when), None) => format!("It was delivered before, {when}. {headline}"),
                (None, _) => headline,
            },
            fix: cause
                .or(is_doomed.then_some(Cause::Transform))
                .map(|cause| likely_fix(cause, delivery.response_status_code, error, situation)),
            next: what_next(delivery, situation),
            stages: cause.map_or_else(Vec::new, |cause| stages(cause, delivery.request_url.starts_with("https:"))),
        }
    }
}

fn what_failed(cause: Cause, host: &str, result: &str, situation: Situation) -> String {
    match cause {
        Cause::Dns => format!("The name {host} could not be looked up, so nothing was sent."),
        Cause::BlockedAddress => format!("The sender is not allowed to reach {host}, so nothing was sent."),
        Cause::ConnectionRefused => format!("{host} refused the connection, so nothing was sent."),
        Cause::ConnectionLost => format!("{host} closed the connection without answering."),
        Cause::Tls => format!("No secure connection to {host} could be made, so nothing was sent."),
        Cause::Timeout => {
            let limit =
                situation.timeout.map_or_else(|| "in time".to_owned(), |it| format!("within {}", words::span(it)));
            format!("{host} did not answer {limit}.")
        }
        Cause::Redirect => format!("{host} answered {result}, and redirects are never followed."),
        Cause::HttpStatus => format!("{host} answered {result}."),
        Cause::Transform => "The body could not be made, so nothing was sent.".to_owned(),
        Cause::Proxy => format!("The sender's proxy did not connect to {host}, so nothing arrived."),
        Cause::TokenServer => format!("The token server gave no access token for {host}."),
    }
}

fn likely_fix(cause: Cause, status_code: Option<u16>, error: &str, situation: Situation) -> String {
    // Only the error tells a bad certificate from a receiver that shares no protocol with Hookwell.
    let blames_certificate = error.contains("peer certificate");
    let fix = match cause {
        Cause::Dns => "Check the URL's host for a typing mistake, and that it has a public DNS record.",
        Cause::BlockedAddress => "Use an https URL whose host has a public address.",
        Cause::ConnectionRefused => {
            "Check that the receiver is running and listens on this port, and that no firewall is in the way."
        }
        Cause::Tls | Cause::ConnectionLost if error.contains("HTTP/1.1") => {
            "Have the receiver, or the proxy in front of it, accept HTTP/1.1 as well as HTTP/2."
        }
        Cause::ConnectionLost => {
            "Look for a crash or restart in the receiver's log, or a proxy that cuts requests short. The event may \
             have been handled all the same, so deduplicate on its id."
        }
        Cause::Tls if blames_certificate => {
            "Check that the certificate has not expired, names this host and is served with its whole chain. If a \
             private authority issued it, give the endpoint that authority's certificate."
        }
        Cause::Tls if error.contains("client certificate") => {
            "Give the endpoint a current client certificate that the receiver trusts, with any intermediates."
        }
        Cause::Tls => {
            "The error below says what the receiver must change. The port must speak TLS 1.3, or TLS 1.2 with ECDHE \
             and AES-GCM or ChaCha20."
        }
        Cause::Timeout => {
            "Have the receiver answer first and do its work afterwards, or raise the endpoint's timeout. If its log \
             shows no request, a firewall is dropping the connection."
        }
        Cause::Redirect => {
            "Change the endpoint's URL to where the error below says it leads. Often that adds a trailing slash or \
             www; a sign-in page means that the route must be left open."
        }
        Cause::Proxy if situation.for_customer => {
            "Check that the receiver is running and listens on this port. If it is, tell the sender: their proxy may \
             not permit this host or port."
        }
        Cause::Proxy => {
            "A 5xx below means that the proxy could not reach the receiver, and a 403 that its rules do not permit this \
             host or port. The proxy's log has the reason."
        }
        Cause::TokenServer => {
            "The error below says how the token request ended. Check the endpoint's OAuth 2.0 settings, and that the \
             token server is running."
        }
        Cause::HttpStatus => fix_for_status(status_code.unwrap_or_default()),
        Cause::Transform if situation.for_customer => {
            "If the error below names the body template, correct that. If it names a downgrade, move the endpoint to \
             a newer API version, or tell the sender. A redrive then makes the body anew."
        }
        Cause::Transform => {
            "Correct the endpoint's body template, or the downgrade, that the error below names. A redrive then makes \
             the body anew."
        }
    };
    let flag = match cause {
        _ if situation.for_customer => "",
        Cause::BlockedAddress => " To reach a private network, start Hookwell with --allow-network.",
        Cause::Tls if blames_certificate => {
            " To trust a private authority or a self-signed certificate, give it to Hookwell in --ca-file."
        }
        _ => "",
    };
    format!("{fix}{flag}")
}

fn fix_for_status(code: u16) -> &'static str {
    match code {
        400 | 422 => {
            "The receiver rejected the request, and its response below may say why. Often the signature check failed: \
             it needs this endpoint's secret and the raw bytes of the body."
        }
        401 | 403 | 407 => {
            "Check that the receiver has this endpoint's current secret and verifies the raw bytes, that it \
             accepts any credentials that the endpoint sends, and that no sign-in, CSRF check or firewall guards the route."
        }
        404 => "The server is up but has nothing at this path. Check the URL against the receiver's routes.",
        405 => "The route does not accept POST. Allow it, or correct the URL.",
        410 => "The receiver says that this URL is gone for good. Change the URL, or delete the endpoint.",
        413 => "The body is larger than the receiver or its proxy accepts. Raise that limit.",
        415 => "Have the route accept the Content-Type that the request below shows.",
        429 => {
            "The receiver is asking for fewer requests, and the endpoint slows down by itself. If this goes on, give it \
                a rate limit, or raise the receiver's."
        }
        502..=504 => {
            "The receiver is down, restarting or overloaded, often behind a proxy that still answers. Check that it is running."
        }
        500.. => "The receiver failed while handling this event. Its response below, or its log, should say why.",
        _ => "Only a 2xx status counts as delivered. The response below may say why this one was refused.",
    }
}

fn what_next(delivery: &Delivery, situation: Situation) -> String {
    let attempt = format!("Attempt {} of {}", delivery.attempt_count + 1, delivery.max_attempts);
    let due = delivery.next_attempt_at.filter(|at| at.since(situation.now).as_secs() > 0);
    match (delivery.status, delivery.waiting_on, due) {
        (Status::Succeeded, ..) => {
            "Nothing: the receiver has it. If it had no effect, look in the receiver's log.".into()
        }
        (Status::Cancelled | Status::DeadLettered, ..) if situation.timeout.is_none() => {
            "Nothing. With its endpoint deleted, it cannot be sent again.".into()
        }
        (Status::DeadLettered, ..) if situation.delivered_at.is_some() => {
            "Nothing. The receiver has had this event, and no more attempts are scheduled.".into()
        }
        (Status::Cancelled, ..) => "Nothing. With its data gone, it cannot be sent again.".into(),
        (Status::DeadLettered, ..) if situation.paused => {
            "No more attempts are scheduled, and the endpoint is paused. Once the cause is fixed, resume and redrive."
                .into()
        }
        (Status::DeadLettered, ..) => "No more attempts are scheduled. Once the cause is fixed, redrive it.".into(),
        _ if situation.lacks_body => {
            "When its turn comes it will be dead-lettered, with no request. Once the cause is fixed, redrive it then."
                .into()
        }
        (_, Some(WaitingOn::Paused), _) => {
            "It waits, using up no attempts, until the endpoint is resumed, and is then tried at once.".into()
        }
        _ if situation.held => "Nothing is sent while the server is on hold.".into(),
        (_, _, None) if situation.lacks_proxy => {
            "It is sent as soon as the proxy is back, and uses up no attempts.".into()
        }
        (_, Some(WaitingOn::Order), _) => {
            "It waits for an earlier event with the same ordering key to succeed or be dead-lettered.".into()
        }
        (_, Some(WaitingOn::RateLimit), _) if let Some(end) = situation.retry_after => format!(
            "The receiver asked for a pause, with Retry-After. It ends {}, at {}, and waiting uses up no attempts.",
            words::relative(end, situation.now),
            words::exact(end)
        ),
        (_, Some(WaitingOn::RateLimit), _) if situation.slowed => {
            format!("{attempt} waits its turn. The receiver is pushing back, so the endpoint is sent to more slowly.")
        }
        (_, Some(WaitingOn::RateLimit), _) => format!("{attempt} waits its turn under the endpoint's rate limit."),
        (_, _, Some(at)) => format!("{attempt} is {}, at {}.", words::relative(at, situation.now), words::exact(at)),
        _ => format!("{attempt} is due now."),
    }
}

fn stages(cause: Cause, tls: bool) -> Vec<Badge> {
    const STAGES: [&str; 5] = ["Body", "DNS", "Connect", "TLS", "Response"];
    // A timeout or a lost connection can come at several stages, so fewer than all before it are known to have passed.
    let (passed, failed) = match cause {
        // That request is to another host, and comes before all of these or after a 401.
        Cause::TokenServer => return Vec::new(),
        Cause::Transform => (0, 0),
        Cause::Dns => (1, 1),
        Cause::BlockedAddress | Cause::ConnectionRefused | Cause::Proxy => (2, 2),
        Cause::Tls => (3, 3),
        Cause::Timeout => (1, 4),
        Cause::ConnectionLost => (3, 4),
        Cause::Redirect | Cause::HttpStatus => (4, 4),
    };
    let stage = |(index, label)| match index {
        _ if index < passed => Badge { tone: Tone::Good, icon: "passed", label },
        _ if index == failed => Badge { tone: Tone::Bad, icon: "failed", label },
        _ => Badge { tone: Tone::Calm, icon: "circle", label },
    };
    STAGES.into_iter().enumerate().filter(|(_, label)| tls || *label != "TLS").map(stage).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use strum::VariantArray;
    use uuid::Uuid;

    use super::*;
    use crate::domain::ids::{DeliveryId, EndpointId, EventId};

    const NOW: Time = Time::from_millis(1_782_907_200_000);
    const SETTING: Situation = Situation {
        now: NOW,
        timeout: Some(Duration::from_secs(10)),
        paused: false,
        retry_after: None,
        slowed: false,
        lacks_body: false,
        lacks_proxy: false,
        held: false,
        for_customer: false,
        delivered_at: None,
    };

    fn retrying(cause: Cause) -> Delivery {
        Delivery {
            id: DeliveryId::new(EventId(Uuid::nil())),
            endpoint_id: EndpointId(Uuid::nil()),
            event_id: EventId(Uuid::nil()),
            event_type: "booking.created".to_owned(),
            livemode: true,
            status: Status::Retrying,
            attempt_count: 3,
            max_attempts: 8,
            request_url: "https://hooks.example.com/in".to_owned(),
            response_status_code: None,
            cause: Some(cause),
            duration_ms: Some(12),
            created_at: NOW,
            last_attempt_at: Some(NOW),
            next_attempt_at: Some(NOW + Duration::from_mins(40)),
            waiting_on: Some(WaitingOn::Backoff),
            successes: Vec::new(),
        }
    }

    #[test]
    fn says_what_failed_and_when_the_next_attempt_is() {
        let diagnosis = Diagnosis::new(&retrying(Cause::Timeout), "", SETTING);
        assert_eq!(diagnosis.headline, "hooks.example.com did not answer within 10 s.");
        assert_eq!(diagnosis.next, "Attempt 4 of 8 is in 40 min, at 2026-07-01 12:40:00 UTC.");
    }

    #[test]
    fn every_cause_has_its_own_fix_and_customers_hear_of_no_flag() {
        let situation = Situation { for_customer: true, ..SETTING };
        let fix = |cause: &Cause| Diagnosis::new(&retrying(*cause), "invalid peer certificate", situation).fix.unwrap();
        let fixes: HashSet<_> = Cause::VARIANTS.iter().map(fix).collect();
        assert_eq!(fixes.len(), Cause::VARIANTS.len());
        assert!(!fixes.iter().any(|fix| fix.contains("--")));
    }

    #[test]
    fn only_a_bad_certificate_gets_advice_about_certificates() {
        for (error, advice) in [
            ("invalid peer certificate: UnknownIssuer", "--ca-file"),
            ("the receiver speaks only HTTP/2. It must also enable HTTP/1.1", "accept HTTP/1.1"),
            ("received fatal alert: HandshakeFailure", "TLS 1.3"),
        ] {
            let fix = Diagnosis::new(&retrying(Cause::Tls), error, SETTING).fix.unwrap();
            assert!(fix.contains(advice) && fix.contains("certificate") == error.contains("certificate"), "{fix}");
        }
    }

    #[test]
    fn a_redriven_delivery_is_queued_rather_than_failed() {
        let diagnosis = Diagnosis::new(&Delivery { status: Status::Pending, ..retrying(Cause::Tls) }, "", SETTING);
        assert_eq!((diagnosis.headline.as_str(), diagnosis.fix), ("Queued to be sent again.", None));
    }
}
