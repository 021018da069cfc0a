//! Conditions: a refusal points into the text, and what is accepted means what it means to `serde_json_path`.

use hookwell::domain::{
    json::to_value,
    shaping::condition::{Condition, ConditionError, MAX_CHARACTERS},
};
use serde_json::json;
use serde_json_path::JsonPath;

use super::{data_and_program, plain};

pub fn check(input: &str) {
    let (data, text) = data_and_program(input);
    let characters = text.chars().count();
    let condition = match Condition::parse(text) {
        Ok(condition) => condition,
        Err(ConditionError::TooLong) => return assert!(characters > MAX_CHARACTERS),
        Err(ConditionError::Syntax { position, .. } | ConditionError::TooDeep { position }) => {
            return assert!((1..=characters + 1).contains(&position));
        }
    };
    assert!(characters <= MAX_CHARACTERS);
    let value = to_value(data);
    let holds = condition.matches(&value);

    match Condition::parse(&format!("!({})", text.trim_start_matches('\u{feff}'))) {
        Ok(negated) => assert_ne!(negated.matches(&value), holds),
        Err(error) => assert!(!matches!(error, ConditionError::Syntax { .. }), "{error}"),
    }

    // The reference departs from the RFC on ordering and on negative indices, and its `$` is the array round the data.
    // It takes a no-break space for part of a name, and its time doubles with each parenthesis.
    let differs = |character: char| "<>-$".contains(character) || (character.is_whitespace() && character != ' ');
    if !text.contains(differs)
        && text.matches('(').count() <= 3
        && let Some(data) = plain(data)
        && let Ok(reference) = JsonPath::parse(&format!("$[?{text}]"))
    {
        assert_eq!(holds, !reference.query(&json!([data])).is_empty());
    }
}
