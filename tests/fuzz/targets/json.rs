//! JSON that is kept as text: any text is survived, and valid text means what it means to `serde_json`.

use hookwell::domain::{
    json::{MAX_DEPTH, compact, needle::Needle, nests_deeper_than, pretty, to_value},
    shaping::patch::{self, Patch},
};
use serde_json::Value;

use super::is_json;

pub fn check(text: &str) {
    let (value, compacted, indented) = (to_value(text), compact(text), pretty(text));
    let is_too_deep = nests_deeper_than(text, MAX_DEPTH);
    let middle: String = text.chars().skip(text.len() / 3).take(5).collect();
    if let Ok(needle) = Needle::new(&middle) {
        assert!(needle.find(text).is_some(), "{middle:?} is not found");
    }
    if !is_json(text) {
        return assert_eq!(indented, text);
    }

    assert!(is_json(&compacted) && is_json(&indented));
    assert_eq!(compact(&indented), compacted);
    assert_eq!(to_value(&indented), value);
    let depth = depth(text);
    assert!(!nests_deeper_than(text, depth) && (depth == 0 || nests_deeper_than(text, depth - 1)));
    if is_too_deep {
        return;
    }

    // `serde_json` gives a meaning of its own to a member with such a name.
    if let Ok(theirs) = serde_json::from_str(text)
        && !value.to_string().contains("$serde_json::private")
    {
        assert!(agree(&value, &theirs), "{value} is not {theirs}");
    }
    // A patch's `test` opens every node of both trees.
    let same = Patch::parse(&format!(r#"[{{"op":"test","path":"","value":{indented}}}]"#)).unwrap();
    assert_eq!(patch::apply(text, [&same]).unwrap(), text.trim_ascii());
}

/// Counted from the characters, with no help from the tokens that are under test.
fn depth(json: &str) -> usize {
    let without_escapes = json.replace(r"\\", "").replace(r#"\""#, "");
    let (mut open, mut deepest) = (0, 0);
    for byte in without_escapes.split('"').step_by(2).flat_map(str::bytes) {
        open = open + usize::from(b"[{".contains(&byte)) - usize::from(b"]}".contains(&byte));
        deepest = deepest.max(open);
    }
    deepest
}

/// Equal and in the same order, but for the last digits of a float, which `serde_json` does not round exactly.
fn agree(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Number(ours), Value::Number(theirs)) if theirs.is_f64() => {
            let (ours, theirs) = (ours.as_f64().unwrap(), theirs.as_f64().unwrap());
            (ours - theirs).abs() <= ours.abs() * 1e-14 + f64::MIN_POSITIVE
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| agree(ours, theirs))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.keys().eq(theirs.keys()) && ours.iter().all(|(name, ours)| agree(ours, &theirs[name]))
        }
        _ => ours == theirs,
    }
}
