//! Instants, to the millisecond.

use std::{
    fmt,
    ops::{Add, Sub},
    str::FromStr,
    time::Duration,
};

use jiff::{SignedDuration, Timestamp, civil::DateTime, fmt::temporal::Pieces};
use utoipa::openapi::KnownFormat;

use super::input::as_text;

pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);

/// Shown in UTC with three decimals, so that times sort as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// 0000-01-01T00:00:00Z. RFC 3339 has no earlier year,
const EARLIEST_MILLIS: i64 = -62_167_219_200_000;

/// and none after the one that ends with this.
const LATEST_MILLIS: i64 = 253_402_300_799_999;

/// A `Timestamp` ends a day before the calendar does, and "for ever" is usually written as 9999-12-31. So times are
/// read, and that day is shown, as distances from this.
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

impl Time {
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }

    /// Hours since 1970: the roll-up that this instant falls in.
    pub fn hour(self) -> i64 {
        self.0.div_euclid(3_600_000)
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration.as_millis() as i64)
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - duration.as_millis() as i64)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Timestamp::from_millisecond(self.0) {
            Ok(timestamp) => write!(f, "{timestamp:.3}"),
            Err(_) => write!(f, "{:.3}Z", EPOCH.saturating_add(SignedDuration::from_millis(self.0))),
        }
    }
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let millis = || {
            let pieces = Pieces::parse(text).ok()?;
            let local = pieces.date().to_datetime(pieces.time()?).duration_since(EPOCH);
            let offset = SignedDuration::from_secs(pieces.to_numeric_offset()?.seconds().into());
            Some((local - offset).as_nanos().div_euclid(1_000_000) as i64)
        };
        match millis() {
            // West of Greenwich, the calendar's last hours fall in a year that UTC cannot show.
            Some(millis) if millis >= EARLIEST_MILLIS => Ok(Self(millis.min(LATEST_MILLIS))),
            _ => Err("expected an RFC 3339 time with its offset, such as 2026-07-01T12:00:00Z (in a URL, + is %2B)"),
        }
    }
}

as_text!(Time, Some(KnownFormat::DateTime), "2026-07-01T12:00:00.000Z");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_is_shown_in_utc_with_milliseconds() {
        let shown = |text: &str| text.parse::<Time>().map(|time| time.to_string());
        assert_eq!(shown("2026-07-01T14:00:00+02:00").unwrap(), "2026-07-01T12:00:00.000Z");
        assert_eq!(shown("2026-07-01t12:00:00.123999z").unwrap(), "2026-07-01T12:00:00.123Z");
        assert!(shown("2026-07-01T12:00:00").is_err(), "without an offset it is ambiguous");
        assert!(shown("-000001-01-01T00:00:00Z").is_err());
        assert_eq!(shown("9999-12-31T00:00:00Z").unwrap(), "9999-12-31T00:00:00.000Z");
        assert_eq!(shown("9999-12-31T23:59:59.9999999-08:00").unwrap(), "9999-12-31T23:59:59.999Z");
    }
}
