//! Svix's API, and the import from Svix.

mod access;
mod conventions;
mod import;
mod ledger;
mod sdks;
mod settings;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const ACME: &str = "/api/v1/app/acme";
const MAIN: &str = "/api/v1/app/acme/endpoint/main";
/// As Svix takes it, without a prefix.
const SECRET: &str = "c2VjcmV0LXNlY3JldC1zZWNyZXQtMTIz";

/// Creates the application `acme` with the endpoint `main`, and returns a client of Hookwell's own API for it.
async fn acme(api: &Api, receiver: &Receiver) -> Api {
    let application = api.post("/api/v1/app", json!({"name": "Acme", "uid": "acme"})).await.expect(201);
    api.post(format!("{ACME}/endpoint"), json!({"url": receiver.url(), "uid": "main", "secret": SECRET}))
        .await
        .expect(201);
    api.in_tenant(&text(&application["id"]))
}

/// Publishes to `acme`, and returns the message's id.
async fn send(api: &Api, fields: Value) -> String {
    let message = merged(json!({"eventType": "a.b", "payload": {"n": 1}}), fields);
    text(&api.post(format!("{ACME}/msg"), message).await.expect(202)["id"])
}

async fn patch(api: &Api, path: &str, body: Value) -> Reply {
    api.call(Method::PATCH, path).json(body).await
}

/// One text field of each item of a page.
fn column(page: &Value, field: &str) -> Vec<String> {
    page["data"].as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

/// Asserts a 422 about the input at `location`, whose steps are joined by dots.
#[track_caller]
fn assert_invalid(reply: &Reply, location: &str) {
    assert_has(
        &reply.expect(422),
        json!({"detail": [{"loc": Vec::from_iter(location.split('.')), "type": "value_error"}]}),
    );
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, code: &str) {
    let refusal = reply.expect(status);
    assert_eq!(refusal, json!({"code": code, "detail": text(&refusal["detail"])}));
}
