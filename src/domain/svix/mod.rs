//! Svix's words for Hookwell's things. What its clients send and what its servers return have the same fields, so the
//! door and the importer read both with these types.
//!
//! A field that is left out keeps its value, and `null` clears it, as in a PATCH. `whole` makes a POST or a PUT of that.

pub mod application;
pub mod endpoint;
pub mod event_type;

use super::error::{Error, Result};

/// A field as a PATCH gives it: left out, `null`, or a value.
type Stated<T> = Option<Option<T>>;

/// For a field that older SDKs call something else. A client that sends back what it read has both.
fn either<T: PartialEq>((field, new): (&str, Stated<T>), (older_field, old): (&str, Stated<T>)) -> Result<Stated<T>> {
    match (new, old) {
        (Some(Some(new)), Some(Some(old))) if new != old => Err(Error::invalid(
            field,
            format_args!("differs from `{older_field}`, its older name. Send one of the two."),
        )),
        (None | Some(None), old @ Some(_)) => Ok(old),
        (new, _) => Ok(new),
    }
}

fn rate_limit(throttle_rate: Stated<u16>, rate_limit: Stated<u16>) -> Result<Stated<f64>> {
    Ok(either(("throttleRate", throttle_rate), ("rateLimit", rate_limit))?.map(|rate| rate.map(f64::from)))
}

/// Svix's rates are whole numbers, and 0 would read as no limit.
pub fn whole_rate(per_second: Option<f64>) -> Option<u16> {
    per_second.map(|rate| rate.ceil() as u16)
}

fn needed<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(field, "is needed."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_spelling_is_taken_unless_they_disagree() {
        for (new, old, expected) in [
            (None, None, None),
            (Some(None), None, Some(None)),
            (None, Some(None), Some(None)),
            (Some(None), Some(Some(1)), Some(Some(1.0))),
            (Some(Some(1)), Some(None), Some(Some(1.0))),
            (Some(Some(1)), Some(Some(1)), Some(Some(1.0))),
        ] {
            assert_eq!(rate_limit(new, old), Ok(expected));
        }
        assert!(rate_limit(Some(Some(1)), Some(Some(2))).is_err());
    }
}
