//! Numbers and times as people read them.

use std::{fmt::Display, time::Duration};

use crate::domain::{
    endpoint::{Endpoint, url},
    retry::OnExhausted,
    time::Time,
};

/// A whole number with its thousands set apart: `12,345`.
pub fn count(number: impl Display) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// For an axis, whose numbers are round: `800`, `1.2k`, `3M`.
pub fn compact(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}k", number as f64 / 1e3),
        _ => format!("{}M", number as f64 / 1e6),
    }
}

pub fn plural(number: impl Display, one: &str, many: &str) -> String {
    let number = count(number);
    format!("{number} {}", if number == "1" { one } else { many })
}

pub fn deliveries(number: impl Display) -> String {
    plural(number, "delivery", "deliveries")
}

/// A share from 0 to 1. Rounded down, so that 100% means that nothing failed.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

pub fn bytes(bytes: u64) -> String {
    askama::filters::filesizeformat(bytes.into(), 1).map(|size| size.to_string()).unwrap_or_default()
}

pub fn size(text: &str) -> String {
    bytes(text.len() as u64)
}

pub fn millis(millis: u32) -> String {
    if millis < 1000 { format!("{millis} ms") } else { format!("{:.1} s", f64::from(millis) / 1000.0) }
}

/// In the largest unit that says enough: `45 s`, `80 min`, `11 h`, `3 days`.
pub fn span(duration: Duration) -> String {
    let seconds = duration.as_secs_f64();
    match duration.as_secs() {
        ..60 => format!("{seconds:.0} s"),
        60..5400 => format!("{:.0} min", seconds / 60.0),
        5400..172_800 => format!("{:.0} h", seconds / 3600.0),
        _ => format!("{:.0} days", seconds / 86_400.0),
    }
}

pub fn relative(at: Time, now: Time) -> String {
    match at.millis() - now.millis() {
        -4999..1000 => "just now".to_owned(),
        ..-4999 => format!("{} ago", span(now.since(at))),
        _ => format!("in {}", span(at.since(now))),
    }
}

/// To the second: `2026-07-01 12:00:00 UTC`.
pub fn exact(at: Time) -> String {
    format!("{:.19} UTC", at.to_string().replace('T', " "))
}

/// As a `datetime-local` field holds it, in UTC.
pub fn to_the_minute(at: Time) -> String {
    format!("{:.16}", at.to_string())
}

/// An id short enough for a table. Ids begin with their time, so it is the end that tells neighbours apart.
pub fn short_id(id: impl Display) -> String {
    let id = id.to_string();
    match id.split_once('_') {
        Some((kind, digits)) => format!("{kind}_…{}", &digits[digits.len().saturating_sub(8)..]),
        None => id,
    }
}

/// What lists call an endpoint: its description, or else its host.
pub fn name(endpoint: &Endpoint) -> String {
    match endpoint.description.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
        Some(text) if text.chars().nth(80).is_some() => format!("{text:.80}…"),
        Some(text) => text.to_owned(),
        None => url::host(&endpoint.url),
    }
}

/// `8 attempts over 21 h`.
pub fn schedule(delays_seconds: &[u32]) -> String {
    let seconds = delays_seconds.iter().copied().map(u64::from).sum();
    match delays_seconds.len() {
        0 => "None: a single attempt".to_owned(),
        retries => format!("{} attempts over {}", retries + 1, span(Duration::from_secs(seconds))),
    }
}

/// What follows a delivery's last attempt.
pub fn afterwards(on_exhausted: &OnExhausted) -> &'static str {
    match on_exhausted {
        OnExhausted::Pause => "Pause the endpoint",
        OnExhausted::Continue => "Keep sending other deliveries",
        OnExhausted::PauseIfDown => "Pause the endpoint, if nothing succeeded meanwhile",
    }
}

/// A URL without the `https://` that nearly all have.
pub fn address(url: &str) -> &str {
    url.strip_prefix("https://").unwrap_or(url)
}

/// A description's runs of prose and of code, which alternate, each with whether it is code. A stray backtick stays one.
pub fn runs(text: &str) -> Vec<(bool, &str)> {
    match text.matches('`').count() % 2 {
        0 => [false, true].into_iter().cycle().zip(text.split('`')).collect(),
        _ => vec![(false, text)],
    }
}

/// An error's detail, which follows a field's name, made to stand alone.
pub fn sentence(detail: &str) -> String {
    let mut sentence = detail.to_owned();
    if ["is ", "must ", "has ", "holds ", "at ", "cannot ", "does ", "breaks "]
        .iter()
        .any(|verb| detail.starts_with(verb))
    {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        assert_eq!([0, 999, 1000, 123_456, 1_234_567].map(count), ["0", "999", "1,000", "123,456", "1,234,567"]);
    }

    #[test]
    fn one_failure_in_many_is_not_a_hundred_percent() {
        assert_eq!([1.0, 0.99999, 0.57, 0.0].map(percent), ["100%", "99.9%", "57%", "0%"]);
    }

    #[test]
    fn times_are_relative_both_ways() {
        let now = Time::from_millis(1_782_907_200_000);
        let at = |seconds: i64| relative(Time::from_millis(now.millis() + seconds * 1000), now);
        let expected = ["just now", "45 s ago", "in 10 min", "in 11 h", "30 days ago"];
        assert_eq!([-2, -45, 599, 38_400, -2_592_000].map(at), expected);
        assert_eq!(exact(now), "2026-07-01 12:00:00 UTC");
    }
}
