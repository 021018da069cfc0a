//! The API reference says all that the OpenAPI document does, and its commands work.

use hookwell::domain::access::Role;
use tokio::process::Command;

use super::client::Client;
use crate::harness::*;

#[tokio::test]
async fn every_operation_is_there_with_its_scope_and_fields() {
    let app = TestApp::start().await;
    let page = Client::user(&app, Role::Owner).await.open("/console/reference").await;
    for (path, methods) in app.read("/openapi.json").await["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let shown = page.words(&format!("#{} summary", text(&operation["operationId"])));
            assert_eq!(shown, format!("{} {}{path}", method.to_uppercase(), text(&operation["summary"])));
        }
    }
    for (operation, words) in [
        ("publishEvent", "Needs the scope event:publish and answers 202 Accepted"),
        ("publishBatch", "events[].type string required At most 128 characters."),
        ("listDeliveries", "limit query integer 1 to 250. Default: 50."),
        ("listDeliveries", "items[].cause string or null dns blocked_address"),
        ("listProfiles", "items[].envelope string"),
        ("getHealth", "Needs no key"),
    ] {
        let shown = page.words(&format!("#{operation}"));
        assert!(shown.contains(words), "{shown}");
    }
}

#[tokio::test]
async fn its_command_for_publishing_runs_as_it_is() {
    if !has_program("curl") {
        return;
    }
    let app = TestApp::start().await;
    let page = Client::user(&app, Role::Owner).await.open("/console/reference").await;
    let command = page.attributes("#publishEvent [data-copy]", "data-copy").remove(0);
    let mut shell = Command::new("sh");
    Process::spawn(shell.args(["-c", &command]).env("HOOKWELL_KEY", ADMIN_KEY).env("no_proxy", "*")).succeeds().await;
    assert_eq!(app.column("T/events", "type").await, ["booking.created"]);
}
