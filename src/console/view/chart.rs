//! The last 24 hours of attempts as bars: a chart for a page, a sparkline for a row.

use askama::{Template, filters::HtmlSafe};

use super::words;
use crate::domain::{
    stats::{Counts, last_day},
    time::Time,
};

/// A bar's two parts in pixels. Failures stand on the baseline, where small amounts are easiest to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bar {
    bad: u64,
    good: u64,
}

impl Bar {
    /// What happened at all is at least two pixels high: one failure among thousands must show.
    fn new(counts: &Counts, top: u64, height: u64) -> Self {
        let pixels = |count: u64| if count == 0 { 0 } else { (count * height / top).max(2) };
        let bad = pixels(counts.failures).min(height - pixels(counts.successes.min(1)).min(2));
        Self { bad, good: pixels(counts.successes).min(height - bad) }
    }
}

fn busiest(hours: &[Counts]) -> u64 {
    hours.iter().map(|hour| hour.successes + hour.failures).max().unwrap_or(0)
}

/// The least round number that is at least `count` and whose half is round too.
fn round_up(count: u64) -> u64 {
    let unit = 10_u64.pow(count.max(1).ilog10());
    let mut steps = [2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100].into_iter();
    let unit = (unit / 10).max(1);
    steps.find(|step| step * unit >= count).unwrap_or(100) * unit
}

struct Hour {
    /// Of the day, in UTC.
    number: i64,
    /// The left edge of its column, in percent.
    x: f64,
    counts: Counts,
    bar: Bar,
}

#[derive(Template)]
#[template(path = "charts/day.html")]
pub struct DayChart {
    hours: Vec<Hour>,
    top: u64,
    pub total: Counts,
}

impl HtmlSafe for DayChart {}

impl DayChart {
    const HEIGHT: u64 = 132;
    const COLUMN_PERCENT: f64 = 100.0 / 24.0;

    /// `hours` are those of [`last_day`], oldest first, or none if nothing happened.
    pub fn new(hours: &[Counts], now: Time) -> Self {
        let top = round_up(busiest(hours));
        let hour = |(index, (hour, counts)): (usize, (i64, Counts))| Hour {
            number: hour.rem_euclid(24),
            x: index as f64 * Self::COLUMN_PERCENT,
            counts,
            bar: Bar::new(&counts, top, Self::HEIGHT),
        };
        let counts = hours.iter().copied().chain(std::iter::repeat(Counts::default()));
        Self { hours: last_day(now).zip(counts).enumerate().map(hour).collect(), top, total: Counts::total(hours) }
    }
}

#[derive(Template)]
#[template(path = "charts/sparkline.html")]
pub struct Sparkline {
    bars: Vec<Bar>,
    total: Counts,
}

impl HtmlSafe for Sparkline {}

impl Sparkline {
    const HEIGHT: u64 = 22;

    pub fn new(hours: &[Counts]) -> Self {
        let top = busiest(hours);
        Self {
            bars: hours.iter().map(|counts| Bar::new(counts, top, Self::HEIGHT)).collect(),
            total: Counts::total(hours),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_ends_on_a_round_number() {
        assert_eq!([0, 1, 7, 10, 11, 99, 101, 430, 12_001].map(round_up), [2, 2, 8, 10, 12, 100, 120, 500, 16_000]);
    }

    #[test]
    fn the_rare_outcome_shows_and_the_bar_still_fits() {
        let bar = |successes, failures| Bar::new(&Counts { successes, failures, ..Counts::default() }, 10_000, 100);
        assert_eq!(bar(9_999, 1), Bar { bad: 2, good: 98 });
        assert_eq!(bar(1, 9_999), Bar { bad: 98, good: 2 });
        assert_eq!(bar(0, 0), Bar { bad: 0, good: 0 });
    }
}
