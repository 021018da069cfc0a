//! What a mail says. Its reader runs the receiver, and may never have heard of Hookwell.

use super::{News, Notice};
use crate::domain::{attempt::Cause, branding::Brand, endpoint::FAILING_AFTER};

pub struct Letter {
    pub subject: String,
    pub text: String,
    /// What stops such mail.
    pub stop_url: Option<String>,
}

pub fn about_endpoint(notice: &Notice, brand: &Brand, stop_url: String) -> Letter {
    let (Notice { host, endpoint_id, .. }, name) = (notice, brand.name());
    let settings =
        format!("your webhook settings{}", brand.name.as_ref().map(|it| format!(" in {it}")).unwrap_or_default());
    let (state, what, next) = match notice.news {
        News::Failing if notice.cause == Some(Cause::Transform) => (
            "is failing",
            format!("has failed {FAILING_AFTER} times in a row"),
            format!("These deliveries are not retried. Once that is corrected, open {settings} and recover them."),
        ),
        News::Failing => (
            "is failing",
            format!("has failed {FAILING_AFTER} times in a row"),
            format!(
                "Deliveries are retried for as long as the endpoint's schedule allows. Once it works again, open \
                 {settings} and recover any that ran out of attempts."
            ),
        ),
        News::Paused => (
            "is paused",
            "has been paused, and nothing more is sent to it".to_owned(),
            format!("Then open {settings} and resume the endpoint. New events wait for it until you do."),
        ),
        News::Recovered => (
            "has recovered",
            "is accepting deliveries again".to_owned(),
            format!("Deliveries that ran out of attempts are not sent again unasked. Open {settings} to recover them."),
        ),
    };
    let time = notice.at.to_string();
    let paragraphs = [
        Some(format!("Your webhook endpoint at {host} {what}.")),
        Some(format!("Endpoint: {endpoint_id}\nTime: {} {} UTC", &time[..10], &time[11..16])),
        notice.cause.map(|cause| cause_and_fix(cause, notice.status_code)),
        Some(next),
        brand.support_url.as_ref().map(|url| format!("For help: {url}")),
        Some(format!(
            "-- \n{name}\nYou get this because your address is listed on the endpoint. To stop this mail:\n{stop_url}"
        )),
    ];
    Letter {
        subject: format!("{name}: your webhook endpoint at {host} {state}"),
        text: paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n",
        stop_url: Some(stop_url),
    }
}

fn cause_and_fix(cause: Cause, status_code: Option<u16>) -> String {
    let fix = match (cause, status_code) {
        (Cause::Dns, _) => "Check the URL's host name, and its DNS records.",
        (Cause::BlockedAddress, _) => "Give the endpoint a URL that leads to a public address.",
        (Cause::ConnectionRefused, _) => "Check that your server is running, and that its firewall lets requests in.",
        (Cause::ConnectionLost, _) => "Check the logs of your server, and of any proxy in front of it.",
        (Cause::Tls, _) => "Check that its certificate is current, is for this host, and comes with its whole chain.",
        (Cause::Timeout, _) => "Have your server answer at once, and do slow work afterwards.",
        (Cause::Redirect, _) => "Redirects are not followed, so give the endpoint the final URL.",
        (Cause::HttpStatus, Some(401 | 403)) => {
            "Check the signing secret and the credentials that your server expects."
        }
        (Cause::HttpStatus, Some(404 | 405 | 410)) => {
            "Check the endpoint's URL, and that your server takes a POST there."
        }
        (Cause::HttpStatus, _) => "Check your server's logs. It must answer with a 2xx status.",
        (Cause::Proxy, _) => "Check that your server can be reached from the internet. If it can, ask for support.",
        (Cause::TokenServer, _) => "Check the endpoint's OAuth token URL, client id and client secret.",
        (Cause::Transform, _) => "Check the endpoint's body template and API version.",
    };
    match status_code.filter(|_| matches!(cause, Cause::HttpStatus | Cause::Redirect)) {
        Some(status) => format!("Cause: it answered with HTTP status {status}.\nWhat to do: {fix}"),
        None => format!("Cause: {}.\nWhat to do: {fix}", in_words(cause)),
    }
}

/// Ends the sentence "Cause: …", in an alert too.
pub fn in_words(cause: Cause) -> &'static str {
    match cause {
        Cause::Dns => "its name was not found in DNS",
        Cause::BlockedAddress => "its address is blocked",
        Cause::ConnectionRefused => "connection refused",
        Cause::ConnectionLost => "connection lost",
        Cause::Tls => "the TLS handshake failed",
        Cause::Timeout => "no answer before the timeout",
        Cause::Redirect => "it answered with a redirect",
        Cause::HttpStatus => "it answered with an HTTP error status",
        Cause::Transform => "the body could not be made",
        Cause::Proxy => "the proxy did not pass the request on",
        Cause::TokenServer => "its token server gave no token",
    }
}

pub fn test(brand: &Brand) -> Letter {
    let name = brand.name();
    Letter {
        subject: format!("{name}: a test mail"),
        text: format!("This is a test. Mail about failing webhook endpoints comes from this sender.\n\n-- \n{name}\n"),
        stop_url: None,
    }
}
