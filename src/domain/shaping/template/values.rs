//! MiniJinja's values: read from JSON, weighed, and written as JSON, always within a bound.

use std::borrow::Cow;
use std::sync::Arc;
use std::{fmt, io};

use minijinja::value::{DynObject, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};
use serde::ser::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::MAX_OUTPUT_BYTES;
use crate::domain::json::{
    MAX_DEPTH,
    tokens::{self, Composite, Scalar},
};

/// How the engine reports a value past [`MAX_OUTPUT_BYTES`]. It has no other cause, as output goes to a `String`.
pub(super) const TOO_LARGE: ErrorKind = ErrorKind::WriteFailure;

/// Room to put the deepest data inside a body's own structure.
const MAX_VALUE_DEPTH: usize = MAX_DEPTH + 32;

pub(super) fn read(json: &str) -> Value {
    tokens::build(json, |scalar| match scalar {
        Scalar::Null => Value::from(()),
        Scalar::Bool(flag) => Value::from(flag),
        Scalar::Number(digits) => number(digits).unwrap_or_else(|| Value::from_object(Digits(digits.into()))),
        Scalar::Text(text) => Value::from(text),
    })
}

fn number(digits: &str) -> Option<Value> {
    if digits.contains(['.', 'e', 'E']) {
        digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::from)
    } else {
        digits.parse::<i64>().map(Value::from).or_else(|_| digits.parse::<i128>().map(Value::from)).ok()
    }
}

impl Composite for Value {
    fn array(items: Vec<Self>) -> Self {
        Self::from(items)
    }

    fn object(members: Vec<(Cow<'_, str>, Self)>) -> Self {
        Self::from_pairs(members)
    }
}

/// A number too large to calculate with, which can still be emitted as it was published.
#[derive(Debug)]
struct Digits(Box<str>);

impl Object for Digits {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Charges for all that `value` holds, shared parts as often as they appear, and refuses one too large or deep.
pub(super) fn weigh(state: &State<'_, '_>, value: Value) -> Result<Value, Error> {
    let mut weight = Weight::default();
    weight.add(&value, 0)?;
    state.consume_fuel((weight.items / 4 + weight.text_bytes / 64) as u64)?;
    // Were views stacked up, each item would pass through all of them unpaid.
    Ok(if is_view(&value) { value.try_iter()?.collect() } else { value })
}

/// Weighs a value that is about to be indexed, counted or named, if using it means walking along it.
pub(super) fn weigh_if_walked(state: &State<'_, '_>, value: Value) -> Result<Value, Error> {
    if value.kind() == ValueKind::String || is_view(&value) { weigh(state, value) } else { Ok(value) }
}

/// Whether this is one of the lazy sequences that `range`, `+`, `*` and slices make.
fn is_view(value: &Value) -> bool {
    let is_stored = value.is_tuple() || value.downcast_object_ref::<Vec<Value>>().is_some();
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable) && !is_stored
}

#[derive(Default)]
struct Weight {
    items: usize,
    text_bytes: usize,
}

impl Weight {
    fn add(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        let text = value.as_str().or_else(|| value.downcast_object_ref::<Digits>().map(|digits| &*digits.0));
        self.items += 1;
        self.text_bytes += text.map_or(0, str::len);
        // As JSON, an item takes at least two bytes.
        if 2 * self.items + self.text_bytes > MAX_OUTPUT_BYTES {
            return Err(TOO_LARGE.into());
        }
        if depth > MAX_VALUE_DEPTH {
            return Err(Error::new(
                ErrorKind::InvalidOperation,
                format!("a value nests at most {MAX_VALUE_DEPTH} deep"),
            ));
        }
        match value.kind() {
            ValueKind::Seq | ValueKind::Iterable => value.try_iter()?.try_for_each(|item| self.add(&item, depth + 1)),
            ValueKind::Map => members(value).try_for_each(|(name, member)| {
                self.add(&name, depth + 1)?;
                self.add(&member, depth + 1)
            }),
            _ => Ok(()),
        }
    }
}

fn members(map: &Value) -> impl Iterator<Item = (Value, Value)> {
    map.as_object().and_then(DynObject::try_iter_pairs).into_iter().flatten()
}

/// One whole JSON value. What is undefined, or not a finite number, is `null`.
pub(super) fn write(value: &Value, indented: bool) -> Result<String, Error> {
    let mut out = Bounded(Vec::new());
    let to_writer = if indented { serde_json::to_writer_pretty } else { serde_json::to_writer };
    to_writer(&mut out, &Json(value.clone())).map_err(|error| {
        if error.is_io() { TOO_LARGE.into() } else { Error::new(ErrorKind::BadSerialization, error.to_string()) }
    })?;
    Ok(String::from_utf8(out.0).expect("serde_json writes UTF-8"))
}

/// Serialises as `Value` does, but for [`Digits`], which would become strings.
struct Json(Value);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        if let Some(Digits(digits)) = self.0.downcast_object_ref() {
            return serde_json::from_str::<&RawValue>(digits).map_err(S::Error::custom)?.serialize(out);
        }
        match self.0.kind() {
            ValueKind::Seq | ValueKind::Iterable => {
                out.collect_seq(self.0.try_iter().map_err(S::Error::custom)?.map(Json))
            }
            ValueKind::Map => out.collect_map(members(&self.0).map(|(name, member)| (name, Json(member)))),
            _ => self.0.serialize(out),
        }
    }
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
