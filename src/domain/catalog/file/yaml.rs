//! YAML, read as OpenAPI asks: version 1.2, where `no` and `on` are words. Aliases expand only within a budget.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};
use serde_saphyr::{Error as YamlError, alias_limits, budget, options};

use super::{MAX_BYTES, MAX_NODES};
use crate::domain::error::{Code, Error, Result};

/// A few lines of aliases that name each other can stand for billions of values.
const MAX_REPEATED_NODES: usize = 250_000;

pub(super) fn parse(text: &str) -> Result<Value> {
    let options = options! {
        budget: budget! {
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_total_scalar_bytes: 2 * MAX_BYTES,
            // It would refuse a file that shares one response among all its webhooks.
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: alias_limits! { max_total_replayed_events: MAX_REPEATED_NODES },
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        null_as_string: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map(|Node(value)| value).map_err(|error| {
        let detail = match error.original_error() {
            YamlError::AliasReplayLimitExceeded { .. } => {
                format!("The file's YAML aliases repeat over {MAX_REPEATED_NODES} values. Share schemas with `$ref`.")
            }
            YamlError::Budget { .. } => format!(
                "The file's YAML is too large or too deep once its aliases are expanded: {:.300}.",
                error.to_string()
            ),
            _ => format!("The file is not valid YAML: {:.300}.", error.to_string()),
        };
        Error::new(Code::InvalidRequest, detail)
    })
}

/// A [`Value`] that rounds an integer beyond 64 bits, as JSON's reader does. Left to itself it would refuse the file,
/// and generators write the bounds of `int64` as JavaScript rounds them.
struct Node(Value);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor).map(Self)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($method:ident($type:ty) as $kept:ty),*) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok((scalar as $kept).into())
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool(bool) as bool, visit_str(&str) as &str, visit_i64(i64) as i64, visit_u64(u64) as u64);
    scalars!(visit_f64(f64) as f64, visit_i128(i128) as f64, visit_u128(u128) as f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Node(value)| value)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((name, Node(value))) = members.next_entry()? {
            object.insert(name, value);
        }
        Ok(object.into())
    }
}
