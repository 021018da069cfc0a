//! An endpoint's condition: an RFC 9535 filter expression, limited to comparisons and existence tests on singular
//! paths. Both `@` and `$` mean the event's data.
//!
//! The subset is evaluated here rather than by `serde_json_path`, which can test only the children of a value (so the
//! data would be cloned into an array), compares 64-bit ids as floats, and finds `true > false`.

mod parser;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use serde_json::{Number, Value};

pub const MAX_CHARACTERS: usize = 1024;

/// How many parentheses may be open at once.
pub const MAX_LEVELS: usize = 8;

#[derive(Clone, Debug)]
pub struct Condition(Test);

#[derive(Debug, thiserror::Error)]
pub enum ConditionError {
    #[error("is longer than {MAX_CHARACTERS} characters")]
    TooLong,
    /// `position` counts characters from 1, as it does below.
    #[error("at character {position}: parentheses nest more than {MAX_LEVELS} deep")]
    TooDeep { position: usize },
    #[error("at character {position}: {reason}")]
    Syntax { position: usize, reason: &'static str },
}

#[derive(Clone, Debug)]
enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Exists(Path),
    Compare(Operand, Comparison, Operand),
}

#[derive(Clone, Debug)]
enum Operand {
    Literal(Value),
    Path(Path),
}

#[derive(Clone, Debug)]
struct Path(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Name(String),
    /// Counts from the end when negative.
    Index(isize),
}

#[derive(Clone, Copy, Debug)]
enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, ConditionError> {
        if text.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(ConditionError::TooLong);
        }
        parser::parse(text.trim_start_matches('\u{feff}')).map(Self)
    }

    pub fn matches(&self, data: &Value) -> bool {
        self.0.holds(data)
    }
}

impl Test {
    fn holds(&self, data: &Value) -> bool {
        match self {
            Self::Any(tests) => tests.iter().any(|test| test.holds(data)),
            Self::All(tests) => tests.iter().all(|test| test.holds(data)),
            Self::Not(test) => !test.holds(data),
            Self::Exists(path) => path.find(data).is_some(),
            Self::Compare(left, comparison, right) => comparison.accepts(match (left.value(data), right.value(data)) {
                (Some(left), Some(right)) => order(left, right),
                // RFC 9535, section 2.3.5.2.2: an absent value equals another absent value and nothing else.
                (None, None) => Some(Ordering::Equal),
                _ => None,
            }),
        }
    }
}

impl Operand {
    fn value<'a>(&'a self, data: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Literal(value) => Some(value),
            Self::Path(path) => path.find(data),
        }
    }
}

impl Path {
    fn find<'a>(&self, data: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(data, |value, step| match *step {
            Step::Name(ref name) => value.get(name),
            Step::Index(index @ 0..) => value.get(index.unsigned_abs()),
            Step::Index(index) => value.get(value.as_array()?.len().checked_add_signed(index)?),
        })
    }
}

impl Comparison {
    fn accepts(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

/// Only numbers and strings have an order. Other values are equal or unrelated.
fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let equal = |left, right| order(left, right) == Some(Ordering::Equal);
    let same = match (left, right) {
        (Value::Number(left), Value::Number(right)) => return order_numbers(left, right),
        (Value::String(left), Value::String(right)) => return Some(left.cmp(right)),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, left)| right.get(name).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
    };
    same.then_some(Ordering::Equal)
}

fn order_numbers(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64().partial_cmp(&right.as_f64()),
    }
}
