//! Schemas as other tools write them, put into the terms that the `jsonschema` crate reads.
//!
//! JavaScript without its `u` flag takes several things in a pattern for plain characters that are otherwise errors
//! (ECMA-262, Annex B), and schemas that were only ever run there are full of them. OpenAPI's dialect is draft 2020-12
//! with a few more keywords, none of which constrains.

use serde_json::{Map, Value};

use super::subschemas::{DATA, NAMED};

const DRAFT_2020_12: &str = "https://json-schema.org/draft/2020-12/schema";
const OPENAPI_DIALECTS: [&str; 2] =
    ["https://spec.openapis.org/oas/3.1/dialect/", "https://spec.openapis.org/oas/3.2/dialect/"];

/// A pattern that `compiles` as it stands is left alone, so its meaning cannot change.
pub(super) fn translate(schema: &mut Value, compiles: &impl Fn(&str) -> bool) {
    let readable = |pattern: String| match strict(&pattern) {
        strict if strict != pattern && !compiles(&pattern) => strict,
        _ => pattern,
    };
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| translate(item, compiles)),
        Value::Object(members) => {
            for (keyword, value) in members {
                match (keyword.as_str(), value) {
                    ("$schema", Value::String(uri)) if OPENAPI_DIALECTS.iter().any(|start| uri.starts_with(start)) => {
                        DRAFT_2020_12.clone_into(uri);
                    }
                    ("pattern", Value::String(pattern)) => *pattern = readable(std::mem::take(pattern)),
                    (keyword, Value::Object(named)) if NAMED.contains(&keyword) => {
                        named.values_mut().for_each(|schema| translate(schema, compiles));
                        if keyword == "patternProperties" {
                            let renamed = std::mem::take(named).into_iter().map(|(name, it)| (readable(name), it));
                            *named = Map::from_iter(renamed);
                        }
                    }
                    (keyword, value) if !DATA.contains(&keyword) => translate(value, compiles),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Escapes what Annex B takes for a plain character: a hyphen beside `\w` or the like in a class, and a brace or
/// bracket that opens or closes nothing.
fn strict(pattern: &str) -> String {
    let starts_with_class_escape =
        |text: &str| matches!(text.as_bytes(), [b'\\', letter, ..] if b"dDsSwW".contains(letter));
    let (mut strict, mut rest) = (String::with_capacity(pattern.len()), pattern);
    let (mut is_in_class, mut previous) = (false, "");
    while let Some(character) = rest.chars().next() {
        let length = match character {
            '\\' => escape_length(rest),
            '{' if !is_in_class => quantifier_length(rest).unwrap_or(1),
            '[' if !is_in_class && rest.starts_with("[^]") => 3,
            _ => character.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        let is_plain = match piece {
            "-" => is_in_class && (starts_with_class_escape(previous) || starts_with_class_escape(after)),
            "{" | "}" | "]" => !is_in_class,
            _ => false,
        };
        strict.extend([if is_plain { "\\" } else { "" }, if piece == "[^]" { r"[\s\S]" } else { piece }]);
        is_in_class = piece == "[" || (is_in_class && piece != "]");
        (previous, rest) = (piece, after);
    }
    strict
}

/// Of the escape that `text` starts with, which for `\p{L}` and `\u{1F600}` includes the braces.
fn escape_length(text: &str) -> usize {
    match text.as_bytes() {
        [_, b'p' | b'P' | b'u', b'{', ..] => text.find('}').map_or(text.len(), |end| end + 1),
        _ => text.chars().take(2).map(char::len_utf8).sum(),
    }
}

/// Of the `{2,5}` that `text` starts with. `{,5}` counts too: tools disagree on it, so it is left to be refused.
fn quantifier_length(text: &str) -> Option<usize> {
    let bounds = text[1..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count();
    (bounds > 0 && text[1 + bounds..].starts_with('}')).then_some(bounds + 2)
}

/// Whether a pattern has what only a backtracking engine can match.
pub(super) fn backtracks(pattern: &str) -> bool {
    let refers_back = pattern
        .split(r"\\")
        .any(|part| part.as_bytes().array_windows().any(|pair| matches!(pair, [b'\\', b'1'..=b'9' | b'k'])));
    refers_back || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| pattern.contains(opening))
}
