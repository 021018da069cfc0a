//! Rotating a secret without a moment in which a receiver cannot verify.

use hookwell::clock::Clock;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::*;

async fn rotate(app: &TestApp, endpoint: &Endpoint, body: Value) -> String {
    text(&app.post(endpoint.to("rotate-secret"), body).await.expect(200)["secret"])
}

async fn assert_signs_with(app: &TestApp, receiver: &Receiver, secrets: &[&str]) {
    let next = receiver.count() + 1;
    app.publish("a.b", json!(1)).await;
    receiver.request(next).await.assert_signed("hookwell-signature", secrets);
}

#[tokio::test]
async fn each_rotation_opens_a_fresh_window_with_the_new_signature_first() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;

    let rotated = app.act(endpoint.to("rotate-secret")).await.expect(200);
    assert_eq!(rotated["previousSecretExpiresAt"], app.time_in(DAY));
    let second = text(&rotated["secret"]);
    assert_signs_with(&app, &receiver, &[&second, &endpoint.secret]).await;

    app.advance(23 * HOUR);
    let third = rotate(&app, &endpoint, json!({})).await;
    assert_signs_with(&app, &receiver, &[&third, &second]).await;

    app.advance(DAY - SECOND);
    app.restart().await;
    assert_signs_with(&app, &receiver, &[&third, &second]).await;
    app.advance(SECOND);
    assert_signs_with(&app, &receiver, &[&third]).await;
    assert_has(&app.read(&endpoint.path).await, json!({"previousSecretExpiresAt": null, "secret": null}));
}

#[tokio::test]
async fn a_window_can_be_ended_early_or_not_opened() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let imported = "an imported secret, not base64!";
    let endpoint = app.subscribe(&receiver, json!({"secret": imported})).await;
    let second = rotate(&app, &endpoint, json!({"graceSeconds": 604_800})).await;
    app.advance(6 * DAY);
    assert_signs_with(&app, &receiver, &[&second, imported]).await;

    let expired = app.act(endpoint.to("expire-previous-secret")).await.expect(200);
    assert_has(&expired, json!({"previousSecretExpiresAt": null, "secret": null}));
    assert_signs_with(&app, &receiver, &[&second]).await;

    rotate(&app, &endpoint, json!({"graceSeconds": 0, "secret": "chosen-after-a-leak"})).await;
    assert_signs_with(&app, &receiver, &["chosen-after-a-leak"]).await;
}

/// Runs a receiver from `examples/` with the old secret and with the new, before and after the window ends.
async fn example_verifies_through_a_rotation(program: &str, script: &str) {
    if !has_program(program) {
        return;
    }
    let start = |secret: &str| {
        let script = format!("{}/examples/{script}", env!("CARGO_MANIFEST_DIR"));
        Process::spawn(Command::new(program).arg(script).env("WEBHOOK_SECRET", secret).env("PORT", "0"))
    };
    let (app, placeholder) = (TestApp::on_clock(Clock::system(), |_| {}).await, Receiver::start());
    let endpoint = app.subscribe(&placeholder, json!({})).await;
    let deliver = async |receiver: &mut Process, status: &str| {
        app.edit(&endpoint, json!({"url": receiver.url().await})).await;
        let event = app.publish_raw("a.b", r#"{"name" : "Zoë\u0021", "n": 1.0}"#).await;
        app.delivery(&endpoint, &event, json!({"status": status})).await
    };
    let mut old = start(&endpoint.secret);
    let first = deliver(&mut old, "succeeded").await;
    let event = text(&first["eventId"]);
    let handled = old.line(&event).await;

    app.redrive(&first, json!({"force": true})).await.expect(202);
    app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 2})).await;
    assert_eq!(old.stdout().lines().filter(|line| *line == handled).count(), 1, "a repeat is handled once");

    let mut new = start(&rotate(&app, &endpoint, json!({})).await);
    deliver(&mut old, "succeeded").await;
    deliver(&mut new, "succeeded").await;

    app.act(endpoint.to("expire-previous-secret")).await.expect(200);
    deliver(&mut new, "succeeded").await;
    assert_eq!(deliver(&mut old, "retrying").await["cause"], "http_status");
}

#[tokio::test]
async fn the_node_example_verifies_through_a_rotation() {
    example_verifies_through_a_rotation("node", "receiver.mjs").await;
}

#[tokio::test]
async fn the_python_example_verifies_through_a_rotation() {
    example_verifies_through_a_rotation("python3", "receiver.py").await;
}
