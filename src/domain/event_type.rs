//! Event types, and the filters that select them.

use super::error::{Code, Error, Result};

const MAX_LENGTH: usize = 128;

fn is_valid(event_type: &str) -> bool {
    let is_segment = |segment: &str| {
        !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    event_type.len() <= MAX_LENGTH && event_type.split('.').all(is_segment)
}

pub fn check(event_type: &str) -> Result<()> {
    if is_valid(event_type) {
        return Ok(());
    }
    let fix = "Use dot-separated segments of letters, digits, _ and -, at most 128 characters: booking.created.";
    Err(Error::new(Code::InvalidRequest, format_args!("\"{event_type:.140}\" is not an event type. {fix}")))
}

/// The first segment, by which the catalog groups types.
pub fn family(event_type: &str) -> &str {
    event_type.split_once('.').map_or(event_type, |(family, _)| family)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter<'a> {
    Everything,
    /// Every type below this one, at any depth.
    Family(&'a str),
    Exact(&'a str),
}

impl<'a> Filter<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        match Self::of(text) {
            Self::Family(name) | Self::Exact(name) if !is_valid(name) => {
                let fix = "Use a type (booking.created), a family (booking.*) or *.";
                Err(Error::new(Code::InvalidRequest, format_args!("\"{text:.140}\" is not a filter. {fix}")))
            }
            filter => Ok(filter),
        }
    }

    /// What a list's parameter selects. An empty list would read as "none was sent", so a slip is refused.
    pub fn criterion(field: &str, text: Option<&'a str>) -> Result<Self> {
        text.map_or(Ok(Self::Everything), |text| Self::parse(text.trim())).map_err(|error| error.at(field))
    }

    fn of(text: &'a str) -> Self {
        match text {
            "*" => Self::Everything,
            _ => text.strip_suffix(".*").map_or(Self::Exact(text), Self::Family),
        }
    }

    pub fn matches(self, event_type: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Family(name) => event_type.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')),
            Self::Exact(name) => name == event_type,
        }
    }
}

/// Whether any of these filters, which were checked when they were saved, selects the type.
pub fn selects(filters: &[String], event_type: &str) -> bool {
    filters.iter().any(|filter| Filter::of(filter).matches(event_type))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    /// So few letters that one name is often the start of another.
    const TYPE: &str = r"[ab]{1,2}(\.[ab]{1,2}){0,2}";

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn filters_select_by_whole_segments(name in TYPE, event_type in TYPE) {
            let (above, segments): (Vec<_>, Vec<_>) = (name.split('.').collect(), event_type.split('.').collect());
            let is_below = segments.len() > above.len() && segments.starts_with(&above);
            for (filter, expected) in [(format!("{name}.*"), is_below), (name.clone(), above == segments), ("*".into(), true)] {
                prop_assert_eq!(Filter::parse(&filter)?.matches(&event_type), expected, "{}", filter);
                prop_assert_eq!(selects(&["other".into(), filter], &event_type), expected);
            }
        }

        #[test]
        fn a_filter_is_accepted_exactly_when_its_segments_are_names_or_a_last_star(
            segments in prop::collection::vec("[aZ0_-]{1,3}|[a* é\n]{0,2}|\\*", 1..4),
        ) {
            let is_name = |segment: &String| !segment.is_empty() && !segment.contains(['*', ' ', 'é', '\n']);
            let (last, others) = segments.split_last().unwrap();
            let text = segments.join(".");
            prop_assert_eq!(Filter::parse(&text).is_ok(), others.iter().all(is_name) && (is_name(last) || last == "*"));
            prop_assert_eq!(check(&text).is_ok(), segments.iter().all(is_name));
        }
    }

    #[test]
    fn a_type_has_at_most_128_characters() {
        assert!(check(&"a".repeat(128)).is_ok());
        assert!(check(&"a".repeat(129)).is_err());
    }
}
