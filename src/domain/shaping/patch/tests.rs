use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::domain::json::{
    arbitrary::{awkward_text, nested, seeded, value},
    to_value,
};

fn patched(data: &str, patch: &str) -> Result<String, PatchError> {
    apply(data, [&Patch::parse(patch)?])
}

fn failure(data: &str, patch: &str) -> OperationError {
    match patched(data, patch) {
        Err(PatchError::Failed { failure, .. }) => failure,
        other => panic!("expected a failed operation, got {other:?}"),
    }
}

#[test]
fn untouched_values_keep_their_order_and_digits() {
    let data = r#"{"z":1.10,"old":123456789012345678901234567890,"\ud800":{ "n": 1e400 },"a/b":"\u00e9","k":0}"#;
    let patch = r#"[{"op":"move","from":"/old","path":"/new"}, {"op":"replace","path":"/z","value":2.500},
                    {"op":"remove","path":"/k"}, {"op":"add","path":"/q\"~0","value":null}]"#;
    assert_eq!(
        patched(data, patch).unwrap(),
        r#"{"z":2.500,"\ud800":{ "n": 1e400 },"a/b":"\u00e9","new":123456789012345678901234567890,"q\"~":null}"#
    );
}

#[test]
fn patches_apply_in_the_order_given() {
    let newer = Patch::parse(r#"[{"op":"move","from":"/c","path":"/b"}]"#).unwrap();
    let older = Patch::parse(r#"[{"op":"move","from":"/b","path":"/a"}]"#).unwrap();
    assert_eq!(apply(r#"{"c":1}"#, [&newer, &older]).unwrap(), r#"{"a":1}"#);
}

#[test]
fn no_duplicate_of_an_edited_member_survives() {
    let data = r#"{"a":1,"b":1,"\u0061":2,"b":2}"#;
    assert_eq!(patched(data, r#"[{"op":"remove","path":"/a"}]"#).unwrap(), r#"{"b":1,"b":2}"#);
    assert_eq!(patched(data, r#"[{"op":"move","from":"/a","path":"/b"}]"#).unwrap(), r#"{"b":2}"#);
}

#[test]
fn a_failure_names_the_operation_and_its_path() {
    let error = patched("{}", r#"[{"op":"remove","path":"/x"},{"op":"add","path":"/x/y","value":1}]"#).unwrap_err();
    assert_eq!(error.to_string(), "operation 1 failed at `/x/y`: there is no object or array to put the value in");
    assert_eq!(failure("[]", r#"[{"op":"add","path":"/1","value":1}]"#), OperationError::NoSuchPosition);
    assert_eq!(failure("{}", r#"[{"op":"test","path":"/a","value":null}]"#), OperationError::TestFailed);
}

#[test]
fn a_bad_patch_is_refused_with_the_cause() {
    let too_many = format!("[{}0]", "0,".repeat(MAX_OPERATIONS));
    let too_deep = format!(r#"[{{"op":"add","path":"/a","value":{}}}]"#, nested(MAX_DEPTH, ""));
    for (patch, cause) in [
        ("{}", "must be a JSON array"),
        (r#"[["remove","/a",null]]"#, "operation 0 is invalid: it must be an object"),
        (r#"[{"op":"delete","path":"/a"}]"#, "`op` must be add"),
        (r#"[{"op":"remove"}]"#, "missing field `path`"),
        (r#"[{"op":"remove","path":1}]"#, "path: invalid type"),
        (r#"[{"op":"remove","path":"a"}]"#, "`path` must be a JSON Pointer"),
        (r#"[{"op":"remove","path":""}]"#, "cannot be removed"),
        (r#"[{"op":"add","path":"/a"}]"#, "needs `value`"),
        (r#"[{"op":"copy","path":"/a"}]"#, "needs `from`"),
        (r#"[{"op":"move","from":"/a","path":"/a/b"}]"#, "into itself"),
        (&too_many, "at most 256"),
        (&too_deep, "more than 64 deep"),
    ] {
        let error = Patch::parse(patch).unwrap_err().to_string();
        assert!(error.contains(cause), "{patch}: {error}");
    }
    assert!(Patch::parse(r#"[{"op":"move","from":"/a","path":"/ab"}]"#).is_ok());
}

#[test]
fn growth_in_size_and_depth_is_stopped() {
    let repeated = |operation| format!("[{}]", [operation; 100].join(","));
    assert_eq!(failure("[1]", &repeated(r#"{"op":"copy","from":"","path":"/-"}"#)), OperationError::TooLarge);
    assert_eq!(failure("{}", &repeated(r#"{"op":"copy","from":"","path":"/a"}"#)), OperationError::TooDeep);
    let deep = format!(r#"{{"a":{},"b":{{}}}}"#, nested(MAX_DEPTH - 1, ""));
    assert_eq!(failure(&deep, r#"[{"op":"move","from":"/a","path":"/b/c"}]"#), OperationError::TooDeep);
}

fn operation() -> impl Strategy<Value = Value> {
    const PATH: &str = "(/[abc01-]){0,2}";
    ("add|remove|replace|move|copy|test", PATH, PATH, value())
        .prop_map(|(op, path, from, value)| json!({"op": op, "path": path, "from": from, "value": value}))
}

/// What an independent implementation of the RFC makes of it, once absent sources are skipped.
fn by_the_rfc(mut data: Value, operations: &[Value]) -> Option<Value> {
    for operation in operations {
        let source = match operation["op"].as_str()? {
            "remove" | "replace" => operation["path"].as_str(),
            "move" | "copy" => operation["from"].as_str(),
            _ => None,
        };
        let stays = operation["op"] == "move" && operation["from"] == operation["path"];
        if !stays && source.is_none_or(|source| data.pointer(source).is_some()) {
            json_patch::patch(&mut data, &[serde_json::from_value(operation.clone()).unwrap()]).ok()?;
        }
    }
    Some(data)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_the_json_patch_crate(data in value(), operations in vec(operation(), 1..4)) {
        if let Ok(patch) = Patch::parse(&json!(operations).to_string()) {
            let ours = apply(&data.to_string(), [&patch]).ok().map(|text| to_value(&text));
            prop_assert_eq!(ours, by_the_rfc(data, &operations));
        }
    }

    #[test]
    fn a_moved_or_added_value_keeps_its_bytes(text in awkward_text()) {
        let patch = format!(r#"[{{"op":"move","from":"/a","path":"/b"}},{{"op":"add","path":"/c","value":{text}}}]"#);
        let result = patched(&format!(r#"{{"a": {text} }}"#), &patch).unwrap();
        prop_assert_eq!(result, format!(r#"{{"b":{text},"c":{text}}}"#));
    }
}
