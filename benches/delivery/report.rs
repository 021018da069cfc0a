//! Figures, and the Markdown tables that show them. Rows are printed as they come, so a run cut short keeps them.

use std::fmt;
use std::time::Duration;

/// One figure, measured once in each round. It shows as its median, with the least and the most.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn of<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        runs.iter().map(figure).collect()
    }

    pub fn push(&mut self, sample: f64) {
        self.0.push(sample);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Round by round, so that a slow spell of the machine weighs on both sides.
    pub fn over(&self, other: &Self) -> Self {
        self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect()
    }

    pub fn median(&self) -> f64 {
        let sorted = self.sorted();
        f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        Self(samples.into_iter().collect())
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.sorted()[..] {
            [] => write!(f, "none"),
            [only] => write!(f, "{}", number(only)),
            [least, .., most] => write!(f, "{} ({}–{})", number(self.median()), number(least), number(most)),
        }
    }
}

/// About three significant digits.
pub fn number(value: f64) -> String {
    match value {
        100.0.. => grouped(value.round() as usize),
        _ if value.fract() == 0.0 => value.to_string(),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// By nearest rank.
pub fn percentile_ms(durations: &[Duration], percent: usize) -> f64 {
    let mut sorted = durations.to_vec();
    sorted.sort_unstable();
    millis(sorted[(sorted.len() * percent).div_ceil(100) - 1])
}

/// A table whose first column names each row's figure, and that has `N` more.
pub struct Table<const N: usize>;

impl<const N: usize> Table<N> {
    pub fn new(title: &str, columns: [&str; N]) -> Self {
        println!("\n### {title}\n\n| | {} |\n|---|{}", columns.join(" | "), "---:|".repeat(N));
        Self
    }

    pub fn row(&self, figure: &str, cells: [&dyn fmt::Display; N]) {
        println!("| {figure} | {} |", cells.map(ToString::to_string).join(" | "));
    }
}
