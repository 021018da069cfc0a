//! Reads `Retry-After` as RFC 9110 has it, and as receivers really write it.

use std::time::{Duration, UNIX_EPOCH};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};

use crate::domain::time::Time;

/// How long from `now` the receiver asks us to wait. `None` if that cannot be told.
pub fn parse(value: &str, now: Time) -> Option<Duration> {
    let value = value.trim();
    seconds(value).or_else(|| Some(date(value)?.since(now)))
}

/// Digits, with the fraction that a language prints when it keeps seconds as a float.
fn seconds(value: &str) -> Option<Duration> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let seconds = value.splitn(2, '.').all(is_digits).then(|| value.parse().ok())??;
    // Only overflow can fail here, and that means a very long time.
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// One of HTTP's three forms, or a mail date or ISO 8601 with any offset.
fn date(value: &str) -> Option<Time> {
    if let Ok(date) = httpdate::parse_http_date(value) {
        return Some(Time::default() + date.duration_since(UNIX_EPOCH).ok()?);
    }
    let date = DateTimeParser::new().parse_timestamp(value).or_else(|_| value.parse::<Timestamp>()).ok()?;
    Some(Time::from_millis(date.as_millisecond()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    /// Sun, 06 Nov 1994 08:49:37 GMT
    const NOW: Time = Time::from_millis(784_111_777_000);

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_is_the_same_in_seconds_and_as_a_date(seconds in -100_000..1_000_000_i64) {
            let wait = Some(Duration::from_secs(seconds.max(0) as u64));
            let date = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs((NOW.seconds() + seconds) as u64));
            prop_assert_eq!(parse(&date, NOW), wait);
            prop_assert_eq!(parse(&date.replace("GMT", "+0000"), NOW), wait);
            prop_assert_eq!(parse(&format!(" {seconds}\t"), NOW), wait.filter(|_| seconds >= 0));
            prop_assert_eq!(parse(&format!("{seconds}.0"), NOW), wait.filter(|_| seconds >= 0));
        }

        #[test]
        fn nonsense_is_ignored(text in "[0-9]{0,3}[-+,e٣s][0-9]{0,3}|[ \t]{0,2}|[0-9]?\\.|1\\.2\\.3|inf|NaN") {
            prop_assert_eq!(parse(&text, NOW), None);
        }
    }

    #[test]
    fn it_takes_other_forms_of_date_fractions_and_huge_numbers() {
        for date in [
            "Sunday, 06-Nov-94 08:50:37 GMT",
            "Sun Nov  6 08:50:37 1994",
            "Sun, 6 Nov 1994 08:50:37 UTC",
            "Sun, 06 Nov 1994 08:50:37 -0000",
            "Sun, 06 Nov 1994 10:50:37 +0200",
            "1994-11-06T08:50:37.000Z",
        ] {
            assert_eq!(parse(date, NOW), Some(Duration::from_mins(1)), "{date}");
        }
        assert_eq!(parse("1.5", NOW), Some(Duration::from_millis(1500)));
        assert_eq!(parse(&"9".repeat(400), NOW), Some(Duration::MAX));
    }
}
