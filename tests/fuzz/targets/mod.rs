//! The fuzz targets. Each takes any text, and panics if a property of its parser does not hold.

mod catalog;
mod condition;
mod json;
mod patch;
mod replica;
mod template;

use hookwell::domain::event::check_data;
use serde_json::{Value, value::RawValue};

pub type Target = fn(&str);

/// Each by the name of its folder in `seeds/`.
pub const ALL: [(&str, Target); 6] = [
    ("catalog", catalog::check),
    ("condition", condition::check),
    ("json", json::check),
    ("patch", patch::check),
    ("replica", replica::check),
    ("template", template::check),
];

fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

/// An input's first line is an event's data, and the rest is a program to run on it. Data that could not have been
/// published reads as `{}`.
fn data_and_program(input: &str) -> (&str, &str) {
    let (data, program) = input.split_once('\n').unwrap_or(("", input));
    (if is_json(data) && check_data(data, usize::MAX).is_ok() { data } else { "{}" }, program.trim_end_matches('\n'))
}

/// JSON that another library reads just as Hookwell does: written as `serde_json` would, with only small whole numbers.
fn plain(json: &str) -> Option<Value> {
    fn is_plain(value: &Value) -> bool {
        match value {
            Value::Number(number) => number.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
            Value::Array(items) => items.iter().all(is_plain),
            Value::Object(members) => members.values().all(is_plain),
            _ => true,
        }
    }
    let value = serde_json::from_str(json).ok().filter(is_plain)?;
    (serde_json::to_string(&value).unwrap() == hookwell::domain::json::compact(json)).then_some(value)
}
