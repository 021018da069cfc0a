//! The MiniJinja environment that templates run in: its filters and how it emits.

use std::sync::LazyLock;

use minijinja::machinery::{Instructions, eval, make_string_output};
use minijinja::value::{Kwargs, StringInput};
use minijinja::{AutoEscape, Environment, Error, State, UndefinedBehavior, Value};

use super::values;

/// The filters that a template may name. Each does work in proportion to its input, or pays before it does more.
/// None calls another by name, as the built-in `map` and `select` do, since that call would not be weighed.
pub(super) const FILTERS: [&str; 28] = [
    "abs",
    "bool",
    "capitalize",
    "count",
    "d",
    "default",
    "first",
    "float",
    "int",
    "items",
    "join",
    "last",
    "length",
    "lines",
    "list",
    "lower",
    "map",
    "replace",
    "reverse",
    "round",
    "safe",
    "split",
    "string",
    "title",
    "tojson",
    "trim",
    "truncate",
    "upper",
];

/// Filters that only [`super::subset`] can put in a template.
pub(super) const WEIGH: &str = "weigh";
pub(super) const WEIGH_IF_WALKED: &str = "weigh_if_walked";

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_debug(false);
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    environment.set_formatter(|out, _, value| Ok(out.write_str(&values::write(value, false)?)?));
    environment.add_function("range", range);
    environment.add_filter(WEIGH, values::weigh);
    environment.add_filter(WEIGH_IF_WALKED, values::weigh_if_walked);
    environment.add_filter("join", join);
    environment.add_filter("map", map);
    environment.add_filter("safe", |value: Value| value);
    environment.add_filter("tojson", tojson);
    // The built-in one takes a set of characters too, and searches it once for each character trimmed.
    environment.add_filter("trim", |text: String| text.trim().to_owned());
    environment.add_filter("truncate", truncate);
    environment
});

pub(super) fn has_test(name: &str) -> bool {
    minijinja::tests::is_test(&ENVIRONMENT.empty_state(), name)
}

pub(super) fn run(instructions: &Instructions<'_>, context: Value, fuel: u64) -> Result<String, Error> {
    let mut environment: Environment<'_> = ENVIRONMENT.clone();
    environment.set_fuel(Some(fuel));
    let mut body = String::new();
    eval(
        &environment,
        instructions,
        context,
        &Default::default(),
        &mut make_string_output(&mut body),
        AutoEscape::None,
    )?;
    Ok(body)
}

/// The built-in one, for numbers too small to overflow its arithmetic.
fn range(first: i32, end: Option<i32>, step: Option<i32>) -> Result<Value, Error> {
    let widen = |number| number as isize;
    minijinja::functions::range(widen(first), end.map(widen), step.map(widen))
}

/// The built-in one without its `attribute`, which is looked up for free once for each item.
fn join(state: &mut State<'_, '_>, items: &Value, joiner: Option<StringInput<'_>>) -> Result<Value, Error> {
    minijinja::filters::join(state, items, joiner, None, Kwargs::from_iter::<[(&str, Value); 0]>([]))
}

/// `items | map(attribute="customer.name")`
#[expect(clippy::needless_pass_by_value, reason = "MiniJinja passes keyword arguments by value")]
fn map(state: &State<'_, '_>, items: &Value, arguments: Kwargs) -> Result<Value, Error> {
    let path: &str = arguments.get("attribute")?;
    arguments.assert_all_used()?;
    let pick = |item| {
        state.consume_fuel(1 + path.len() as u64 / 8)?;
        Ok(path.split('.').try_fold(item, |value: Value, name| value.get_attr(name)).unwrap_or_default())
    };
    items.try_iter()?.map(pick).collect()
}

/// JSON as text to join with other text. Any `indent` gives two spaces.
#[expect(clippy::needless_pass_by_value, reason = "MiniJinja passes keyword arguments by value")]
fn tojson(value: &Value, indent: Option<Value>, arguments: Kwargs) -> Result<String, Error> {
    let indent = indent.or(arguments.get("indent")?);
    arguments.assert_all_used()?;
    values::write(value, indent.is_some_and(|indent| indent.is_true()))
}

/// At most `length` characters, the last of them `…` if any were cut.
fn truncate(text: String, length: usize) -> String {
    match length {
        _ if text.chars().nth(length).is_none() => text,
        0 => String::new(),
        _ => text.chars().take(length - 1).chain(['…']).collect(),
    }
}
