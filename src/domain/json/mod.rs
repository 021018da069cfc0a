//! Reading JSON that is kept as text.
//!
//! Published data is whatever `RawValue` accepts, which is more than `serde_json::Value` does: `1e400`, lone
//! surrogates. Nothing here fails on those, and nothing here panics or overflows the stack on any text at all.

#[cfg(test)]
pub(crate) mod arbitrary;
pub mod needle;
mod nesting;
pub(crate) mod tokens;
pub(crate) mod tree;

use serde::de::IgnoredAny;
use serde_json::{Number, Value};

use tokens::{Scalar, Tokens};

/// How many arrays and objects may lie inside one another in an event's data.
pub const MAX_DEPTH: usize = 64;

/// The depth of the deepest data inside the deepest envelope.
const MAX_ENVELOPE_DEPTH: usize = MAX_DEPTH + 2;

/// Whether more than `limit` arrays and objects are open at any point. A scalar has depth 0 and `[]` has depth 1.
pub fn nests_deeper_than(json: &str, limit: usize) -> bool {
    // Most data has too few brackets to matter, and this count compiles to vector instructions. `[` and `{` differ in
    // one bit, and a chunk is too short to overflow its `u8`.
    let brackets_in = |chunk: &[u8]| usize::from(chunk.iter().map(|byte| u8::from(byte | 0x20 == b'{')).sum::<u8>());
    if json.as_bytes().chunks(128).map(brackets_in).sum::<usize>() <= limit {
        return false;
    }
    nesting::passes(json.as_bytes(), limit)
}

/// The nearest `Value` to valid JSON text, for schemas and conditions to look at.
///
/// A number that does not fit becomes the nearest finite float, a lone surrogate becomes U+FFFD, and the last of
/// duplicate keys wins, as it does for nearly every receiver.
pub fn to_value(json: &str) -> Value {
    tokens::build(json, |scalar| match scalar {
        Scalar::Null => Value::Null,
        Scalar::Bool(flag) => Value::Bool(flag),
        Scalar::Number(digits) => nearest_number(digits).map_or(Value::Null, Value::Number),
        Scalar::Text(text) => Value::from(text),
    })
}

pub(super) fn nearest_number(digits: &str) -> Option<Number> {
    let whole = digits.parse().ok().and_then(Number::from_i128);
    whole.or_else(|| Number::from_f64(digits.parse::<f64>().ok()?.clamp(f64::MIN, f64::MAX)))
}

/// JSON without the white space between its tokens.
pub fn compact(json: &str) -> String {
    Tokens::new(json).collect()
}

/// Indents JSON by two spaces, changing nothing but white space. Other text comes back as it is.
pub fn pretty(json: &str) -> String {
    if serde_json::from_str::<IgnoredAny>(json).is_err() {
        return json.to_owned();
    }
    let mut out = String::with_capacity(json.len() * 2);
    let mut depth = 0;
    let mut previous = "";
    for token in Tokens::new(json) {
        let opened = matches!(previous, "[" | "{");
        let closes = matches!(token, "]" | "}");
        depth = depth + usize::from(opened) - usize::from(closes);
        if opened != closes || previous == "," {
            out.push('\n');
            // A receiver's response can nest without limit, and its indentation would grow with the square.
            out.extend(std::iter::repeat_n("  ", depth.min(MAX_ENVELOPE_DEPTH)));
        } else if previous == ":" {
            out.push(' ');
        }
        out.push_str(token);
        previous = token;
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::arbitrary::{awkward_text, nested, seeded, value};
    use super::*;

    fn depth_of(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth_of).max().unwrap_or(0),
            _ => 0,
        }
    }

    #[test]
    fn depth_ignores_brackets_in_strings() {
        assert!(!nests_deeper_than(&nested(MAX_DEPTH, r#""[{\"[""#), MAX_DEPTH));
        assert!(nests_deeper_than(&nested(MAX_DEPTH, r#""\\", {}"#), MAX_DEPTH));
    }

    #[test]
    fn reads_what_serde_json_refuses_or_misreads() {
        assert_eq!(
            to_value("[1e400, -1e400, 123456789012345678901234567890]"),
            json!([f64::MAX, f64::MIN, 1.2345678901234568e29])
        );
        assert_eq!(to_value(r#""a\ud800b\udc00\ud83d\ude00""#), json!("a\u{fffd}b\u{fffd}😀"));
        assert_eq!(to_value(r#"{"a":1,"\u0061":2}"#), json!({"a": 2}));
        assert_eq!(to_value(r#"{"$serde_json::private::RawValue":"1"}"#)["$serde_json::private::RawValue"], "1");
    }

    #[test]
    fn pretty_keeps_order_digits_and_escapes() {
        assert_eq!(
            pretty(r#" {"b":1.10,"a":[ ],"b":["\u00e9,:",1e400]}"#),
            "{\n  \"b\": 1.10,\n  \"a\": [],\n  \"b\": [\n    \"\\u00e9,:\",\n    1e400\n  ]\n}"
        );
        assert_eq!(pretty("<h1>{Bad, gateway}</h1>"), "<h1>{Bad, gateway}</h1>");
    }

    #[test]
    fn extreme_nesting_costs_linear_space_and_no_stack() {
        let deep = nested(50_000, "");
        assert!(pretty(&deep).len() < deep.len() * 140);
        assert_eq!(depth_of(&to_value(&deep)), MAX_ENVELOPE_DEPTH);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn agrees_with_serde_json(value in value()) {
            let text = value.to_string();
            prop_assert_eq!(&to_value(&text), &value);
            prop_assert_eq!(pretty(&text), format!("{value:#}"));
            prop_assert_eq!(&compact(&pretty(&text)), &text);
            for limit in 0..6 {
                prop_assert_eq!(nests_deeper_than(&text, limit), depth_of(&value) > limit);
            }
        }

        /// Spaces put each escape, quote and bracket at every place in a run, and at its edges.
        #[test]
        fn depth_is_the_same_wherever_the_runs_fall(
            texts in proptest::collection::vec(r#"[\[\]{}|"\\a]{0,4}a{0,40}["\\]?"#, 1..4), spaces in 0..16_usize,
        ) {
            let value = texts.iter().fold(json!([]), |inner, text| json!([text, inner, text]));
            let text = format!("{}{value}", " ".repeat(spaces));
            prop_assert!(nests_deeper_than(&text, texts.len()) && !nests_deeper_than(&text, texts.len() + 1));
        }

        #[test]
        fn pretty_changes_only_white_space(text in awkward_text()) {
            let indented = pretty(&text);
            prop_assert!(Tokens::new(&indented).eq(Tokens::new(&text)));
            prop_assert_eq!(to_value(&indented), to_value(&text));
        }

        #[test]
        fn broken_text_is_survived(text in r#"[\[\]{}",:\\ 1eué]{0,24}"#) {
            prop_assert!(depth_of(&to_value(&text)) <= text.len());
            prop_assert!(!nests_deeper_than(&text, text.len()));
            prop_assert!(Tokens::new(&pretty(&text)).eq(Tokens::new(&text)));
        }
    }
}
