//! An event type's JSON Schema.
//!
//! A schema is self-contained: `$ref` reads no file and no network. Checking data takes bounded stack, because
//! subschemas can apply to one value only in short chains, and patterns match in linear time.

mod dialects;
mod explainer;
pub mod subschemas;
#[cfg(test)]
mod tests;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ReferencingError, Registry, ValidationError, Validator};
use jsonschema_graph::{Position, SchemaGraph};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::domain::json::{MAX_DEPTH, nests_deeper_than, to_value};

pub const MAX_SCHEMA_BYTES: usize = 256 * 1024;

/// How many times `$ref`, `allOf` and the like may lead on to another subschema without descending into the data.
pub const MAX_CHAIN: usize = 12;

/// The base against which the `jsonschema` crate resolves a schema without an `$id`.
const BASE_URI: &str = "json-schema:///";

#[derive(Debug)]
pub struct Schema {
    validator: Validator,
    /// Says where data is wrong. See [`explainer`].
    explainer: Option<Validator>,
}

#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error("is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("is longer than {MAX_SCHEMA_BYTES} bytes or nests more than {MAX_DEPTH} deep")]
    TooLarge,
    #[error("is not a valid JSON Schema: {0}")]
    Invalid(Violation),
    #[error("has a reference that does not resolve ({0:.200}); files and URLs are never read, so use `$defs`")]
    Unresolved(String),
    #[error(
        "names the dialect {0:.200} in `$schema`, which is not known; leave it out, or name draft 4, 6, 7, 2019-09 or \
         2020-12, or OpenAPI 3.1's"
    )]
    UnknownDialect(String),
    #[error("at `#{0}`: `$ref`, `allOf` and the like form a loop, or a chain of more than {MAX_CHAIN}, on one value")]
    Circular(String),
}

/// The first place where a value breaks a schema. It may quote member names, but never a value, which could be large
/// or private.
#[derive(Debug, thiserror::Error)]
#[error("at {}: {problem:.200}", place(.path))]
pub struct Violation {
    /// A JSON Pointer.
    pub path: String,
    problem: String,
}

fn place(path: &str) -> String {
    if path.is_empty() { "the top level".to_owned() } else { format!("`{path:.200}`") }
}

impl Schema {
    /// The draft is the one that `$schema` names, else 2020-12, in which `format` describes and does not constrain.
    pub fn compile(schema_json: &str) -> Result<Self, SchemaError> {
        if schema_json.len() > MAX_SCHEMA_BYTES || nests_deeper_than(schema_json, MAX_DEPTH) {
            return Err(SchemaError::TooLarge);
        }
        serde_json::from_str::<IgnoredAny>(schema_json)?;
        let mut schema = to_value(schema_json);
        let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
        dialects::translate(&mut schema, &|pattern| options.build(&json!({"pattern": pattern})).is_ok());
        let validator = options.build(&schema)?;
        refuse_long_chains(&schema)?;
        let explainer = options.build(&explainer::with_opaque_choices(schema, validator.draft())).ok();
        Ok(Self { validator, explainer })
    }

    pub fn check(&self, data: &Value) -> Result<(), Violation> {
        if self.validator.is_valid(data) {
            return Ok(());
        }
        Err(match self.explainer.as_ref().and_then(|explainer| explainer.validate(data).err()) {
            Some(error) => Violation::from(&error),
            None => Violation { path: String::new(), problem: "the value does not match the schema".to_owned() },
        })
    }
}

/// The validator recurses along each chain once for every level of the data.
fn refuse_long_chains(schema: &Value) -> Result<(), SchemaError> {
    let registry = Registry::new().add(BASE_URI, schema)?.prepare()?;
    let resolver = registry.resolver(jsonschema::uri::from_str(BASE_URI)?);
    let graph = SchemaGraph::build(resolver.lookup("#")?)?;
    // After round n, `leads_on` marks the subschemas that start a chain of at least n.
    let mut leads_on = vec![true; graph.nodes().count()];
    for _ in 0..=MAX_CHAIN {
        let continues = |node| {
            graph.edges(node).iter().any(|edge| edge.position == Position::Instance && leads_on[edge.target.index()])
        };
        leads_on = graph.nodes().map(continues).collect();
    }
    let start = graph.nodes().find(|node| leads_on[node.index()]);
    start.map_or(Ok(()), |node| Err(SchemaError::Circular(graph.node(node).pointer().to_owned())))
}

impl From<&ValidationError<'_>> for Violation {
    fn from(error: &ValidationError<'_>) -> Self {
        let problem = match error.kind() {
            // The explainer reports a match with several in the same way as a match with none.
            ValidationErrorKind::OneOfNotValid { .. } => {
                "the value must match exactly one schema in `oneOf`".to_owned()
            }
            _ => error.masked_with("the value").to_string(),
        };
        Self { path: error.instance_path().to_string(), problem }
    }
}

impl From<ValidationError<'_>> for SchemaError {
    fn from(error: ValidationError<'_>) -> Self {
        let mut violation = Violation::from(&error);
        match error.kind() {
            ValidationErrorKind::Referencing(cause) => return cause.into(),
            ValidationErrorKind::Format { format } if format == "regex" => {
                let pattern = error.instance().as_str().unwrap_or(&violation.path);
                violation.problem = String::from(match dialects::backtracks(pattern) {
                    true => "expected a regular expression without look-around or backreferences, which can be slow",
                    false => "the regular expression is malformed or too large; check its brackets, ranges and escapes",
                });
            }
            _ => {}
        }
        Self::Invalid(violation)
    }
}

impl From<ReferencingError> for SchemaError {
    fn from(error: ReferencingError) -> Self {
        Self::from(&error)
    }
}

impl From<&ReferencingError> for SchemaError {
    fn from(error: &ReferencingError) -> Self {
        match error {
            ReferencingError::UnknownSpecification { specification } => Self::UnknownDialect(specification.clone()),
            _ => Self::Unresolved(error.to_string()),
        }
    }
}
