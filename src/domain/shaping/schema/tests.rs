use std::net::TcpListener;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::json::arbitrary::{awkward_text, nested, seeded};

fn compile(schema: &Value) -> Result<Schema, SchemaError> {
    Schema::compile(&schema.to_string())
}

/// Nested arrays, with `links` references to follow at each level.
fn chained(links: usize) -> Value {
    let link = |n: usize| (n.to_string(), json!({"$ref": format!("#/$defs/{}", n + 1), "minItems": 1}));
    let last = (links.to_string(), json!({"type": "array", "items": {"$ref": "#/$defs/1"}}));
    json!({"$ref": "#/$defs/1", "$defs": Value::from_iter((1..links).map(link).chain([last]))})
}

#[test]
fn a_violation_gives_the_path_and_not_the_value() {
    let schema = compile(&json!({
        "required": ["lines"],
        "properties": {"lines": {"items": {"$ref": "#/$defs/line"}}},
        "additionalProperties": false,
        "$defs": {"line": {"properties": {"a/b": {"type": "integer"}}}},
    }))
    .unwrap();
    let violation = |data| schema.check(&data).unwrap_err().to_string();
    assert!(schema.check(&to_value(r#"{"lines":[{"a/b":123456789012345678901234567890}]}"#)).is_ok());
    assert_eq!(violation(json!({})), r#"at the top level: "lines" is a required property"#);
    assert_eq!(
        violation(json!({"lines": [{"a/b": "private"}]})),
        r#"at `/lines/0/a~1b`: the value is not of type "integer""#
    );
    assert!(violation(json!({"lines": [], "k".repeat(9000): 1})).len() < 250);
}

#[test]
fn an_invalid_schema_is_refused_with_its_path() {
    for (schema, message) in [
        (json!({"properties": {"a": {"type": "text"}}}), "is not a valid JSON Schema: at `/properties/a/type`"),
        (json!({"items": {"pattern": r"(a)\1"}}), "at `/items/pattern`: expected a regular expression"),
        (json!(7), "is not a valid JSON Schema: at the top level"),
        (json!({"$ref": "#/$defs/absent"}), "/$defs/absent"),
        (json!({"$ref": "#"}), "at `#`: `$ref`, `allOf` and the like form a loop"),
        (json!({"items": {"not": {"$ref": "#/items"}}}), "at `#/items`: `$ref`"),
        (json!({"$dynamicAnchor": "a", "allOf": [{"$dynamicRef": "#a"}]}), "form a loop"),
        (chained(MAX_CHAIN + 1), "a chain of more than 12"),
        (chained(4000), "a chain of more than 12"),
        (json!({"title": "x".repeat(MAX_SCHEMA_BYTES)}), "is longer than"),
    ] {
        let error = compile(&schema).unwrap_err().to_string();
        assert!(error.contains(message), "{message}: {error}");
    }
}

#[test]
fn identifiers_anchors_and_older_drafts_resolve() {
    for schema in [
        json!({"$id": "urn:acme:order", "$ref": "urn:acme:order#n", "$defs": {"a": {"$anchor": "n", "type": "null"}}}),
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a", "definitions": {"a": {"type": "null"}}}),
        json!({"$ref": "#/components/a", "components": {"a": {"type": "null"}}}),
    ] {
        let schema = compile(&schema).unwrap();
        assert!(schema.check(&json!(null)).is_ok() && schema.check(&json!(1)).is_err());
    }
}

#[test]
fn a_reference_reads_no_file_and_no_url() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    for target in [format!("file://{}", file.path().display()), format!("http://{}/", listener.local_addr().unwrap())] {
        for keyword in ["$ref", "$schema"] {
            assert!(
                matches!(
                    compile(&json!({keyword: target})),
                    Err(SchemaError::Unresolved(_) | SchemaError::UnknownDialect(_))
                ),
                "{keyword} {target}"
            );
        }
    }
    assert!(listener.accept().is_err());
}

#[test]
fn the_longest_chain_checks_the_deepest_data() {
    let schema = compile(&chained(MAX_CHAIN)).unwrap();
    assert_eq!(schema.check(&to_value(&nested(MAX_DEPTH, "1"))).unwrap_err().path, "/0".repeat(MAX_DEPTH));
}

#[test]
fn backtracking_patterns_and_branching_recursion_finish() {
    assert!(compile(&json!({"pattern": "^(a+)+$"})).unwrap().check(&json!("a".repeat(9000) + "b")).is_err());
    let branch = |most| json!({"type": "array", "maxItems": most, "items": {"$ref": "#"}});
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let schema = compile(&json!({keyword: [branch(1), branch(2)]})).unwrap();
        assert!(schema.check(&to_value(&nested(MAX_DEPTH, "1"))).is_err());
        assert!(schema.check(&to_value(&format!("[{}, 1]", nested(MAX_DEPTH - 1, "")))).is_err());
    }
}

#[test]
fn the_longest_chain_of_choices_checks_the_deepest_data() {
    let innermost = json!({"type": "array", "items": {"$ref": "#"}});
    let schema = compile(&(1..MAX_CHAIN).fold(innermost, |inner, _| json!({"oneOf": [inner, false]}))).unwrap();
    assert!(schema.check(&to_value(&nested(MAX_DEPTH, ""))).is_ok());
    assert!(schema.check(&to_value(&nested(MAX_DEPTH, "1"))).is_err());
}

#[test]
fn choices_are_explained_in_every_draft() {
    for draft in ["http://json-schema.org/draft-04/schema#", "https://json-schema.org/draft/2020-12/schema"] {
        let schema = compile(&json!({
            "$schema": draft,
            "anyOf": [{"properties": {"a": {"type": "string"}}}],
            "properties": {"b": {"$ref": "#/anyOf/0/properties/a"}, "c": {"oneOf": [{}, {"type": "null"}]}},
            "unevaluatedProperties": false,
        }))
        .unwrap();
        let violation = |data| schema.check(&data).unwrap_err().to_string();
        assert!(violation(json!({"a": "", "b": 1})).starts_with("at `/b`: the value is not of type"));
        assert!(violation(json!({"a": "", "c": null})).starts_with("at `/c`: the value must match exactly one"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_violation_points_at_a_value_that_breaks_the_schema(text in awkward_text()) {
        let no_text = json!({"not": {"type": "string"}, "items": {"$ref": "#"}, "additionalProperties": {"$ref": "#"}});
        let data = to_value(&text);
        if let Err(violation) = compile(&no_text)?.check(&data) {
            prop_assert!(data.pointer(&violation.path).is_some_and(Value::is_string));
        }
    }
}
