//! Rewrites a schema so that finding the first violation costs no more than deciding that there is one.
//!
//! When `anyOf` or `oneOf` fails, the `jsonschema` crate gathers every error of every branch. Under a recursive schema
//! that doubles with each level of the data, and 130 bytes exhaust memory. Under `if` and `not` it asks only yes or no,
//! so each choice is moved under one. The result words a refusal and never decides one.

use jsonschema::Draft;
use serde_json::{Value, json};

const CHOICES: [&str; 2] = ["anyOf", "oneOf"];

pub(super) fn with_opaque_choices(mut schema: Value, draft: Draft) -> Value {
    // `if` passes on which properties were evaluated, which `not` doesn't, but the oldest drafts have neither notion.
    rewrite(&mut schema, !matches!(draft, Draft::Draft4 | Draft::Draft6));
    schema
}

fn rewrite(schema: &mut Value, has_if: bool) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, has_if)),
        Value::Object(members) => {
            for (keyword, value) in members {
                rewrite(value, has_if);
                match value {
                    Value::Array(_) if CHOICES.contains(&keyword.as_str()) => {
                        let choice = json!({keyword: value.take()});
                        *value = if has_if {
                            json!([{"if": choice, "else": false}])
                        } else {
                            json!([{"not": {"not": choice}}])
                        };
                    }
                    Value::String(target) if keyword == "$ref" => *target = followed(target, has_if),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Where a reference into a choice's branch points once the branch has moved.
fn followed(target: &str, has_if: bool) -> String {
    let wrapper = if has_if { "if" } else { "not/not" };
    let mut steps: Vec<&str> = Vec::new();
    for step in target.split('/') {
        if let Some(&choice) = steps.last().filter(|last| CHOICES.contains(last))
            && step.parse::<usize>().is_ok()
        {
            steps.extend(["0", wrapper, choice]);
        }
        steps.push(step);
    }
    steps.join("/")
}
