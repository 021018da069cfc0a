//! A delivery's attempts as a picture: those made, and those that it still has.

use askama::{Template, filters::HtmlSafe};

use super::{state::Tone, words};
use crate::{
    console::assets,
    domain::{
        attempt::Attempt,
        delivery::{Delivery, Status},
    },
};

/// As many as fit on a phone. Of more, a picture keeps the latest and the next.
const MAX_MARKS: u32 = 10;

/// The numbers of the attempts that a picture shows. One that has ended has no attempts ahead of it.
fn window(delivery: &Delivery) -> std::ops::RangeInclusive<u32> {
    let unfinished = matches!(delivery.status, Status::Pending | Status::Retrying);
    let last = if unfinished { delivery.max_attempts } else { delivery.attempt_count };
    let last = last.min(MAX_MARKS.max(delivery.attempt_count + 1));
    last.saturating_sub(MAX_MARKS) + 1..=last
}

/// One small mark for each attempt, for a table's row.
#[derive(Template)]
#[template(path = "charts/pips.html")]
pub struct Pips {
    tones: Vec<Tone>,
}

impl HtmlSafe for Pips {}

impl Pips {
    pub fn new(delivery: &Delivery) -> Self {
        let tone = |number: u32| match number.cmp(&delivery.attempt_count) {
            std::cmp::Ordering::Greater => Tone::Calm,
            _ if delivery.successes.contains(&number) => Tone::Good,
            std::cmp::Ordering::Equal if delivery.cause.is_none() => Tone::Good,
            _ => Tone::Bad,
        };
        Self { tones: window(delivery).map(tone).collect() }
    }
}

struct Mark {
    number: u32,
    tone: Tone,
    /// What lies between the attempt before and this one.
    gap: String,
}

/// Evenly spaced, with the gaps in words: on a true scale, doubling delays would pile the early attempts up.
#[derive(Template)]
#[template(path = "charts/timeline.html")]
pub struct Timeline {
    marks: Vec<Mark>,
}

impl HtmlSafe for Timeline {}

impl Timeline {
    /// `None` where there is no sequence to draw.
    pub fn new(delivery: &Delivery, attempts: &[Attempt]) -> Option<Self> {
        let attempt = |number: u32| attempts.get((number as usize).checked_sub(1)?);
        let mark = |number: u32| {
            let (before, this) = (attempt(number - 1), attempt(number));
            let at = this.map(|this| this.at).or(delivery.next_attempt_at);
            let gap = match before.zip(at) {
                Some((before, _)) if this.is_some_and(|this| this.trigger != before.trigger) => "redrive".to_owned(),
                Some((before, at)) if at > before.at => words::span(at.since(before.at)),
                _ => String::new(),
            };
            let tone = this.map_or(Tone::Calm, |this| if this.cause.is_some() { Tone::Bad } else { Tone::Good });
            Mark { number, tone, gap }
        };
        let marks: Vec<_> = window(delivery).map(mark).collect();
        (marks.len() > 1).then_some(Self { marks })
    }

    /// Marks lie at even steps, and the gaps between them at odd ones.
    fn x(&self, step: usize) -> String {
        format!("{:.2}%", 50.0 * step as f64 / (self.marks.len() - 1) as f64)
    }
}
