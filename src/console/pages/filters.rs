//! What the lists share: a span of time to choose, a refused filter that keeps its page, and paging through a list that
//! is in memory.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    console::{context::RequestContext, form::Form, view::words},
    domain::{
        error::{Code, Error, Result},
        event_type,
        page::Total,
        time::{DAY, HOUR, Time},
    },
    ops::catalog,
};

/// Spans that end now, so a page that is left open or bookmarked keeps up with the clock.
pub const PERIODS: [(&str, &str, Duration); 5] = [
    ("15m", "Last 15 minutes", Duration::from_mins(15)),
    ("1h", "Last hour", HOUR),
    ("24h", "Last 24 hours", DAY),
    ("7d", "Last 7 days", Duration::from_hours(7 * 24)),
    ("30d", "Last 30 days", Duration::from_hours(30 * 24)),
];

/// The period that is chosen: one of [`PERIODS`], `any` or `custom`. A link that gives bounds need not say `custom`.
pub fn period(form: &Form) -> &str {
    match form.value("period") {
        "" if form.uses(&["since", "until"]) => "custom",
        "" => "any",
        chosen => chosen,
    }
}

/// `since` and `until`.
pub fn bounds(form: &Form, now: Time) -> Result<(Option<Time>, Option<Time>)> {
    match period(form) {
        "any" => Ok((None, None)),
        "custom" => match (form.time("since")?, form.time("until")?) {
            (Some(since), Some(until)) if until <= since => Err(Error::invalid("until", "must be after the start.")),
            bounds => Ok(bounds),
        },
        chosen => {
            let preset = PERIODS.iter().find(|(name, ..)| *name == chosen);
            let (.., span) =
                preset.ok_or_else(|| Error::invalid("period", "must be one of those that are offered."))?;
            Ok((Some(now - *span), None))
        }
    }
}

/// The type and the value of a bound's field. A browser empties a `datetime-local` field whose value has any other
/// form, so a link's time is put into that form, and what is no time at all is shown as text.
pub fn bound_field(form: &Form, name: &str) -> (&'static str, String) {
    match form.time(name).map(|time| time.map(|time| time.to_string())) {
        Ok(None) => ("datetime-local", String::new()),
        Ok(Some(time)) => {
            let local = [":00.000Z", ".000Z", "Z"].iter().find_map(|end| time.strip_suffix(end));
            ("datetime-local", local.unwrap_or_default().to_owned())
        }
        Err(_) => ("text", form.line(name)),
    }
}

/// `None` if a filter was refused. The page is then shown all the same, with the reason and all that was typed.
pub fn unless_refused<T>(context: &mut RequestContext, found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(error) if error.field.is_some() && error.code != Code::Internal => {
            context.refuse(error);
            Ok(None)
        }
        found => found.map(Some),
    }
}

/// What a type filter offers: the catalog's types and their families.
pub async fn types_and_families(context: &RequestContext) -> Result<BTreeSet<String>> {
    let names = catalog::for_tenant(&context.tenant().await?).await?.events.into_iter().map(|entry| entry.name);
    let family = |name: &str| name.contains('.').then(|| format!("{}.*", event_type::family(name)));
    Ok(names.flat_map(|name| [family(&name), Some(name)]).flatten().collect())
}

pub fn total(total: &Total, one: &str, many: &str) -> String {
    match total {
        Total::Exactly(count) => words::plural(count, one, many),
        Total::MoreThan(count) => format!("More than {}", words::plural(count, one, many)),
    }
}

const ROWS_PER_PAGE: usize = 50;

/// One page of a list that is whole in memory. Its cursor is its number.
pub struct Slice<T> {
    pub items: Vec<T>,
    pub total: usize,
    /// From 1.
    number: usize,
}

impl<T> Slice<T> {
    /// A number past the end gives the last page, since the list may have shrunk since the link was made.
    pub fn new(all: Vec<T>, form: &Form) -> Self {
        let total = all.len();
        let number = form.value("cursor").parse().unwrap_or(1).min(total.div_ceil(ROWS_PER_PAGE)).max(1);
        Self { items: all.into_iter().skip((number - 1) * ROWS_PER_PAGE).take(ROWS_PER_PAGE).collect(), total, number }
    }

    /// The place of its first row in the list, from 1.
    pub fn first(&self) -> usize {
        (self.number - 1) * ROWS_PER_PAGE + 1
    }

    pub fn last(&self) -> usize {
        self.first() + self.items.len() - 1
    }

    pub fn previous(&self) -> Option<String> {
        (self.number > 1).then(|| (self.number - 1).to_string())
    }

    pub fn next(&self) -> Option<String> {
        (self.last() < self.total).then(|| (self.number + 1).to_string())
    }
}
