//! API versions: dates that name a shape of event data.

use std::{fmt, str::FromStr};

use jiff::civil::Date;
use utoipa::openapi::KnownFormat;

use super::input::as_text;

/// The date as YYYYMMDD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiVersion(pub u32);

impl ApiVersion {
    pub const FIRST: Self = Self(20260701);
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}

impl FromStr for ApiVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let date = text.parse::<Date>().ok().filter(|date| date.year() > 0 && date.to_string() == text);
        let date = date.ok_or("expected an API version, which is a date such as 2026-07-01")?;
        Ok(Self(date.year() as u32 * 10_000 + date.month() as u32 * 100 + date.day() as u32))
    }
}

as_text!(ApiVersion, Some(KnownFormat::Date), "2026-07-01");
