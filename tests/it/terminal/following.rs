//! `hookwell tail` and `hookwell listen --server`.

use serde_json::json;

use super::*;

#[tokio::test]
async fn tail_prints_attempts_from_now_on_with_their_causes_and_across_a_restart() {
    let (mut app, receiver, closed) = (TestApp::start().await, Receiver::start(), ClosedPort::new());
    let up = app.subscribe(&receiver, json!({"eventFilters": ["up"]})).await;
    let down = json!({"eventFilters": ["down"], "url": format!("http://{}/", closed.address())});
    let down = app.subscribe(&receiver, down).await;
    app.publish("up", json!("before")).await;
    app.deliveries("succeeded", 1).await;
    let (mut table, mut lines) = (run(&app, &["tail"]), run(&app, &["tail", "--json"]));
    table.log_line("Waiting").await;
    lines.log_line("Waiting").await;

    let failed = app.delivery(&down, &app.publish("down", json!(1)).await, json!({"status": "retrying"})).await;
    app.config.listen = app.server().address();
    app.restart().await;
    let arrived = app.delivery(&up, &app.publish("up", json!(2)).await, json!({"status": "succeeded"})).await;

    let (line, detail) = (table.line(&text(&failed["id"])).await, app.detail(&failed).await);
    assert!(line.contains(" connection_refused ") && line.ends_with(&text(&detail["attempts"][0]["error"])), "{line}");
    let line = table.line(&text(&arrived["id"])).await;
    assert_eq!(Vec::from_iter(line.split_whitespace().skip(1).take(2)), ["ok", "200"]);
    lines.line(&text(&arrived["id"])).await;
    table.stop().await;
    lines.stop().await;
    assert_eq!(table.stdout().lines().count(), 3);
    let attempts: Value = lines.stdout().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_has(&attempts, json!([{"deliveryId": failed["id"], "cause": "connection_refused"}, {"cause": null}]));
}

#[tokio::test]
async fn listen_forwards_new_events_as_an_endpoint_would_get_them() {
    let (app, application, real) = (TestApp::start().await, Receiver::answering(500), Receiver::start());
    app.publish("a.b", json!("before")).await;
    app.subscribe(&real, json!({})).await;
    let reader = app.new_key(&["event:read"], &[]).await;
    let mut listen = run(&reader, &["listen", "--server", &app.base, "--forward", &application.url()]);
    let secret = listen.line("whsec_").await.rsplit(' ').next().unwrap().to_owned();

    let refused = app.publish_raw("a.b", r#"{"b": 1.50,  "a": "é"}"#).await;
    assert!(listen.line(&refused).await.contains(" 500 "));
    application.answer(204);
    let taken = app.publish("c.d", json!(2)).await;
    assert!(listen.line(&taken).await.contains(" 204 "));

    listen.stop().await;
    assert_eq!(application.event_ids(), [refused.clone(), taken]);
    real.stays_at(2).await;
    let forwarded = application.request(1).await;
    let delivered = real.requests().into_iter().find(|request| request.event_id() == refused).unwrap();
    forwarded.assert_signed("hookwell-signature", &[&secret]);
    assert_eq!(forwarded.body, delivered.body);
    assert!(delivered.headers.keys().all(|name| forwarded.headers.contains_key(name)), "{forwarded:?}");
}

#[tokio::test]
async fn listen_waits_for_an_application_that_is_not_up_yet() {
    let (app, secret, closed) = (TestApp::start().await, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", ClosedPort::new());
    let (url, port) = (format!("http://{}", closed.address()), closed.address().port().to_string());
    let mut forwarder = run(&app, &["listen", "--server", &app.base, "--forward", &url, "--secret", secret, "--json"]);
    assert_eq!(forwarder.line("secret").await, json!({"secret": secret}).to_string());
    let event = app.publish("a.b", json!(1)).await;
    forwarder.log_line("Waiting for").await;

    // With a secret, the HOOKWELL_SERVER in its environment does not keep `listen` from being a receiver.
    drop(closed);
    let mut application = run(&app, &["listen", "--secret", secret, "--port", &port]);

    application.line(&format!("verified {event}")).await;
    assert!(forwarder.line(&event).await.contains(r#""statusCode":200"#));
    run(&app, &["listen", "--server", &app.base]).fails("--forward").await;
    Process::spawn(command(&app, &["listen"]).env_remove("HOOKWELL_SERVER")).fails("--secret").await;
}
