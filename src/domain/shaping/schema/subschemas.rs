//! Walking the schemas within a schema. A property that is called `$ref`, or an example that has one, is no reference.

use std::convert::Infallible;

use serde_json::{Map, Value};

/// Keywords that hold data, and those that hold schemas under names of the author's choosing.
pub(super) const DATA: [&str; 5] = ["const", "enum", "default", "example", "examples"];
pub(super) const NAMED: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];

type Members = Map<String, Value>;

/// Visits a schema, and then those that the visit has left in it. What an `x-` extension holds is passed over.
pub fn try_each<E>(schema: &mut Value, visit: &mut impl FnMut(&mut Members) -> Result<(), E>) -> Result<(), E> {
    match schema {
        Value::Array(items) => items.iter_mut().try_for_each(|item| try_each(item, visit)),
        Value::Object(members) => {
            visit(members)?;
            members.iter_mut().try_for_each(|(keyword, value)| match value {
                _ if DATA.contains(&keyword.as_str()) || keyword.starts_with("x-") => Ok(()),
                Value::Object(named) if NAMED.contains(&keyword.as_str()) => {
                    named.values_mut().try_for_each(|schema| try_each(schema, visit))
                }
                _ => try_each(value, visit),
            })
        }
        _ => Ok(()),
    }
}

pub fn each(schema: &mut Value, visit: &mut impl FnMut(&mut Members)) {
    let Ok(()) = try_each::<Infallible>(schema, &mut |members| {
        visit(members);
        Ok(())
    });
}

/// Makes a schema's pointers to its own parts hold once it has moved from the place `from` in a document to `to`.
/// Those of a schema with an `$id` start from that, wherever it is.
pub fn rebase(schema: &mut Value, from: &str, to: &str) {
    if schema.get("$id").is_some() {
        return;
    }
    each(schema, &mut |members| {
        if let Some(Value::String(reference)) = members.get_mut("$ref")
            && let Some(rest) = reference.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            *reference = format!("{to}{rest}");
        }
    });
}
