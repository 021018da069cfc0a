//! YAML, read as OpenAPI asks: version 1.2, where `no` and `on` are words. Aliases expand only within a budget.

use serde_json::Value;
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
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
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
