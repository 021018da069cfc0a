//! A URL that is declared a credential only after receivers have repeated it.

use anyhow::ensure;
use serde_json::{Value, json};

use crate::harness::*;

async fn until_no_attempt_holds(app: &TestApp, text: &str) {
    let sql = format!(
        "SELECT count(*) FROM attempts a JOIN request_shapes ON key = shape_key
         WHERE instr(concat(error, response_body, shape), '{text}')"
    );
    eventually(async || {
        let left = app.on_writer(&sql).await;
        ensure!(left == 0.into(), "{left:?} attempts hold {text}");
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn turning_secret_url_on_masks_the_redirects_and_replies_of_earlier_attempts() {
    let redirect = |request: &Request| {
        let path = request.line.split(' ').nth(1).unwrap();
        Answer::response(308, &[("location", &format!("{path}/"))], format!("Redirecting to {path}/"))
    };
    let (app, receiver, other) = (TestApp::start().await, Receiver::scripted(redirect), Receiver::scripted(redirect));
    let at = |receiver: &Receiver, path: &str| {
        merged(one_attempt(), json!({"url": format!("http://{}/{path}", receiver.address)}))
    };
    let endpoint = app.subscribe(&receiver, at(&receiver, "path-token")).await;
    let bystander = app.subscribe(&other, at(&other, "plain-path")).await;
    let mut events = Vec::new();
    // More than are masked with the edit itself.
    for round in 1..=3 {
        events = app.publish_many(200, |n| json!({"type": "a.b", "data": n})).await;
        app.deliveries("dead_lettered", 400 * round).await;
        app.advance(HOUR);
    }
    receiver.hold();
    let in_flight = app.publish("a.b", json!(1)).await;
    receiver.request(601).await;

    app.edit(&endpoint, json!({"secretUrl": true})).await;
    let attempt = async |endpoint: &Endpoint| -> Value {
        app.detail(&app.delivery(endpoint, &events[0], json!({})).await).await["attempts"][0].take()
    };
    let masked = json!({"error": format!("HTTP 308 to http://{}/***", receiver.address), "responseBody": "Redirecting to /***/"});
    assert_has(&attempt(&endpoint).await, masked);
    until_no_attempt_holds(&app, "path-token").await;
    assert_eq!(attempt(&bystander).await["error"], format!("HTTP 308 to http://{}/plain-path/", other.address));

    receiver.release();
    app.delivery(&endpoint, &in_flight, json!({"attemptCount": 1})).await;
    app.advance(MINUTE * 3);
    until_no_attempt_holds(&app, "path-token").await;
}
