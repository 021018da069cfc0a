//! Clients are generated from the OpenAPI document, so every change to it shows up in review.

use std::path::Path;

use serde_json::Value;
use tokio::process::Command;

use crate::harness::*;

#[tokio::test]
async fn the_document_is_pinned() {
    let document = TestApp::start().await.without_key().read("/openapi.json").await;

    insta::assert_snapshot!("document", format!("{document:#}"));
}

#[test]
fn every_reference_resolves() {
    let document = hookwell::api::openapi::document();
    let text = document.to_string();
    let references: Vec<_> = text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()).collect();

    let dangling: Vec<_> = references.iter().filter(|pointer| document.pointer(pointer).is_none()).collect();

    assert!(!references.is_empty() && dangling.is_empty(), "{dangling:?}");
}

/// The places below `value` that hold a schema which a generator would give a made-up name, or a wrong type.
fn awkward(value: &Value, place: &str) -> Vec<String> {
    let steps: Vec<_> = place.split('/').collect();
    let is_named = matches!(steps[..], ["", "components", "schemas", _] | ["", "components", "schemas", _, "allOf", _]);
    let is_field = matches!(steps[..], [.., "properties", _]);
    let is_awkward = (value["type"] == "object" || value["type"][0] == "object") && !is_named
        || is_field && value.get("default").is_some()
        || value["in"] == "query" && value["schema"].to_string().contains(r#""null""#);
    let inside: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(name, member)| (name.replace('/', "~1"), member)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let inside = inside.into_iter().filter(|(name, _)| !name.starts_with("example"));
    let below = inside.flat_map(|(name, inner)| awkward(inner, &format!("{place}/{name}")));
    is_awkward.then(|| place.to_owned()).into_iter().chain(below).collect()
}

#[test]
fn every_object_has_a_name_no_field_has_a_default_and_no_parameter_is_null() {
    assert_eq!(awkward(hookwell::api::openapi::document(), ""), [""; 0]);
}

#[tokio::test]
async fn a_generated_client_type_checks_and_works() {
    if !has_python_tools() {
        return;
    }
    let (app, receiver, folder) = (TestApp::start().await, Receiver::start(), tempfile::TempDir::new().unwrap());
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::write(folder.path().join("openapi.json"), app.get("/openapi.json").await.text).unwrap();
    std::fs::write(folder.path().join("config.json"), r#"{"post_hooks": []}"#).unwrap();
    std::fs::copy(project.join("tests/generated_client.py"), folder.path().join("application.py")).unwrap();

    for arguments in [
        "-m openapi_python_client generate --path openapi.json --config config.json --meta none",
        "-m mypy --strict --follow-imports silent application.py",
        &format!("application.py {} {ADMIN_KEY} {}", app.base, receiver.url()),
    ] {
        let mut python = Command::new(project.join(".ci/venv/bin/python"));
        let run = python.args(arguments.split(' ')).current_dir(&folder).env_clear().output().await.unwrap();
        let said = [run.stdout, run.stderr].concat();
        assert!(run.status.success(), "{arguments}:\n{}", String::from_utf8_lossy(&said));
    }

    let request = receiver.request(1).await;
    assert_eq!((request.header("x-team"), &request.json()["data"]["object"]["total"]), ("a", &1250.into()));
}
