//! What a person sends by hand: one event to one endpoint, a success once more, and a test during a pause.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn an_event_that_was_filtered_out_can_be_sent_to_one_endpoint_once() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let options = json!({"eventFilters": ["other"], "condition": "@.n > 5", "bodyTemplate": "{{ data.object }}"});
    let endpoint = app.subscribe(&receiver, options).await;
    let event = app.publish("a.b", json!({"n": 1})).await;
    app.publish("a.b", json!({"n": 2})).await;
    let send = |event: &str| app.post(endpoint.to("send"), json!({"eventId": event}));

    let sent = send(&format!(" {event}\n")).await.expect(202);

    assert_has(&sent, json!({"eventId": event, "endpointId": endpoint.id, "status": "pending"}));
    receiver.stays_at(1).await;
    assert_eq!(receiver.request(1).await.json(), json!({"n": 1}));
    app.until("T/webhooks/deliveries?eventType=a.b", json!({"items": [{"id": sent["id"], "status": "succeeded"}]}))
        .await;
    send(&event).await.refused(409, "redrive");
    let foreign = app.new_tenant("other").await.publish("a.b", json!(1)).await;
    for unknown in [&foreign, "evt_typo"] {
        send(unknown).await.refused(404, "eventId");
    }
}

#[tokio::test]
async fn a_success_that_is_sent_again_and_fails_pauses_nothing() {
    for status in [410, 500] {
        let (app, receiver) = (TestApp::start().await, Receiver::start());
        let options = json!({"profile": "standard", "retryDelaysSeconds": [], "onExhausted": "pause"});
        let endpoint = app.subscribe(&receiver, options).await;
        let event = app.publish("a.b", json!(1)).await;
        let delivery = app.delivery(&endpoint, &event, json!({"status": "succeeded"})).await;

        receiver.answer(status);
        app.redrive(&delivery, json!({"force": true})).await.expect(202);

        app.delivery(&endpoint, &event, json!({"status": "dead_lettered"})).await;
        assert_eq!(app.read(&endpoint.path).await["status"], "active");
        app.advance(MINUTE);
        hookwell::upkeep::dead_letters::pass(app.server().app()).await.unwrap();
        assert_eq!(app.in_tenant("hookwell").read("T/feed").await["items"], json!([]), "nothing was lost");
    }
}

#[tokio::test]
async fn a_forced_test_gets_one_attempt_during_a_pause_and_nothing_else_does() {
    let (mut app, receiver) = (TestApp::with(|config| config.hold = true).await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.post(endpoint.to("test"), json!({"eventType": "before.the_pause"})).await.expect(202);
    app.act(endpoint.to("pause")).await.expect(200);
    app.publish("a.b", json!(1)).await;
    app.post(endpoint.to("test"), json!({"eventType": "a.b"})).await.refused(400, "force");
    let force = json!({"eventType": "forced", "force": true});

    app.post(endpoint.to("test"), force.clone()).await.expect(202);
    app.config.hold = false;
    app.restart().await;
    receiver.stays_at(1).await;
    app.post(endpoint.to("test"), force).await.expect(202);
    app.publish("a.b", json!(2)).await;
    receiver.stays_at(2).await;

    app.advance(DAY);
    receiver.stays_at(2).await;
    assert!(receiver.requests().iter().all(|request| request.json()["type"] == "forced"));
    assert_eq!(app.read(&endpoint.path).await["status"], "paused");
}
