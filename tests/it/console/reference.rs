//! The API reference says all that the OpenAPI document does, and its commands work.

use std::process::Output;

use hookwell::domain::access::Role;
use serde_json::json;
use tokio::process::Command;

use super::{
    client::{Client, Page},
    scene::changes,
};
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

/// The reference as someone sees it whose current tenant is `acme`.
async fn reference_in_acme(app: &TestApp) -> Page {
    let owner = Client::user(app, Role::Owner).await;
    owner.open("/console/t/acme/events").await;
    owner.open("/console/reference").await
}

/// Runs an operation's command in a shell, where any answer but a success fails it.
async fn run(page: &Page, operation: &str, variables: Vec<(String, String)>) -> Output {
    let command = page.attributes(&format!("#{operation} [data-copy]"), "data-copy").remove(0);
    let script = format!("curl() {{ command curl --silent --show-error --fail-with-body \"$@\"; }}\n{command}");
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOOKWELL_KEY", ADMIN_KEY);
    shell.args(["-c", &script]).envs(variables).output().await.unwrap()
}

/// Makes one of each thing that a command asks for, so that none depends on what another has done.
async fn provide(app: &TestApp, tenant: &Api, receiver: &Receiver, names: &[String]) -> Vec<(String, String)> {
    let unsent = tenant.publish("a.b", json!(1)).await;
    let (mut values, mut endpoint) = (Vec::new(), None);
    if names.iter().any(|name| ["ENDPOINT_ID", "DELIVERY_ID"].contains(&name.as_str())) {
        endpoint = Some(tenant.subscribe(receiver, merged(one_attempt(), json!({"eventFilters": ["c.d"]}))).await);
    }
    for name in names {
        let value = match (name.as_str(), &endpoint) {
            ("TENANT_ID", _) => tenant.tenant.clone(),
            ("RECEIVER_URL", _) => receiver.url(),
            ("EVENT_ID", _) => unsent.clone(),
            ("SINCE", _) => app.now(),
            ("TAG", _) => "order:1".to_owned(),
            ("PRODUCT_NAME", _) => "Acme".to_owned(),
            ("ENDPOINT_ID", Some(endpoint)) => endpoint.id.clone(),
            ("DELIVERY_ID", Some(endpoint)) => {
                let event = tenant.publish("c.d", json!(1)).await;
                text(&tenant.delivery(endpoint, &event, json!({"status": "dead_lettered"})).await["id"])
            }
            ("RECOVERY_ID", Some(endpoint)) => {
                text(&tenant.post(endpoint.to("recover"), json!({"since": app.now()})).await.expect(202)["id"])
            }
            ("KEY_ID", _) => {
                text(&app.post("/api/v1/keys", json!({"name": "n", "scopes": ["admin"]})).await.expect(201)["id"])
            }
            ("EVENT_TYPE", _) => text(&app.put("/api/v1/catalog/events/e.f", json!({})).await.expect(200)["type"]),
            ("PROFILE", _) => text(&app.put("/api/v1/profiles/own", json!({})).await.expect(200)["name"]),
            ("API_VERSION", _) => {
                let year: u32 = text(&app.read("/api/v1/catalog").await["currentApiVersion"])[..4].parse().unwrap();
                let path = format!("/api/v1/catalog/versions/{}-01-01", year + 1);
                text(&app.put(path, json!({"downgrades": {}})).await.expect(200)["version"])
            }
            _ => panic!("give this test a value for {name}"),
        };
        values.push((name.clone(), value));
    }
    values
}

#[tokio::test]
async fn every_command_works_once_its_variables_are_set() {
    if !has_program("curl") {
        return;
    }
    let (app, receiver) = (TestApp::with(|config| config.strict_catalog = true).await, Receiver::answering(500));
    let acme = app.new_tenant("acme").await;
    // Of these a command can publish only `order.paid`, and only with its sample, which the shell must leave alone.
    let sample = json!({"note": "it's $HOME"});
    let events = json!([
        {"type": "a.b", "schema": {"type": "integer"}},
        {"type": "c.d", "schema": {"type": "integer"}},
        {"type": "d.soon", "live": false},
        {"type": "d.broken", "schema": {"type": "array"}, "sample": {}},
        {"type": "order.paid", "schema": {"const": sample}, "sample": sample},
    ]);
    app.put("/api/v1/catalog", json!({"events": events})).await.expect(200);
    let page = reference_in_acme(&app).await;

    let mut operations = page.attributes(".operation", "id");
    operations.sort_by_key(|operation| operation == "deleteTenant");
    assert!(operations.len() > 50);
    for operation in operations {
        let names = page.words(&format!("#{operation} .variables code"));
        let names: Vec<_> = names.split_whitespace().map(str::to_owned).collect();
        let is_short_route = page.words(&format!("#{operation} summary code")).starts_with("/v1/");
        let values = provide(&app, if is_short_route { &app } else { &acme }, &receiver, &names).await;
        let output = run(&page, &operation, values).await;
        assert!(output.status.success(), "{operation}: {output:?}");
    }
}

#[tokio::test]
async fn a_command_that_is_pasted_as_it_stands_publishes_but_destroys_nothing() {
    if !has_program("curl") {
        return;
    }
    let app = TestApp::start().await;
    let acme = app.new_tenant("acme").await;
    let page = reference_in_acme(&app).await;
    assert!(run(&page, "publishEvent", Vec::new()).await.status.success());
    assert_eq!(acme.column("T/events", "type").await, ["booking.created"]);

    let before = changes(&app).await;
    let overwrites =
        |operation: &String| ["PUT", "DELETE"].contains(&page.words(&format!("#{operation} .method")).as_str());
    let others = ["eraseEvents", "rotateSecret", "expirePreviousSecret"].map(str::to_owned);
    for operation in page.attributes(".operation", "id").into_iter().filter(overwrites).chain(others) {
        assert!(!page.words(&format!("#{operation} pre")).contains("acme"), "{operation}");
        let output = run(&page, &operation, Vec::new()).await;
        assert!(String::from_utf8_lossy(&output.stderr).contains("not set"), "{operation}: {output:?}");
    }
    assert_eq!(changes(&app).await, before);
}
