//! When deliveries go: concurrency, rate limits and order.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn no_more_than_max_concurrency_attempts_are_in_flight() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"maxConcurrency": 5})).await;
    // An endpoint earns its full concurrency by answering.
    app.publish_many(30, |n| json!({"type": "a.b", "data": n})).await;
    app.deliveries("succeeded", 30).await;

    receiver.hold();
    app.publish_many(20, |n| json!({"type": "a.b", "data": n})).await;

    receiver.stays_at(35).await;
    receiver.release();
    app.deliveries("succeeded", 50).await;
}

#[tokio::test]
async fn a_rate_limit_spreads_attempts_evenly_and_drops_none() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"rateLimitPerSecond": 0.5})).await;
    let events = app.publish_many(10, |n| json!({"type": "a.b", "data": n})).await;
    receiver.stays_at(1).await;
    app.delivery(&endpoint, &events[9], json!({"status": "pending", "waitingOn": "rate_limit"})).await;

    for (wait, sent) in [(SECOND, 1), (SECOND, 2), (2 * SECOND, 3), (HOUR, 4)] {
        app.advance(wait);
        receiver.stays_at(sent).await;
    }
    app.edit(&endpoint, json!({"description": "an edit earns no extra attempt"})).await;
    receiver.stays_at(4).await;

    app.edit(&endpoint, json!({"rateLimitPerSecond": null})).await;
    app.deliveries("succeeded", 10).await;
}

#[tokio::test]
async fn a_key_waits_through_retries_and_restarts_while_other_keys_go_on() {
    let mut app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::status(if request.json() == "a1" { 500 } else { 200 }));
    let options = json!({"ordered": true, "profile": "standard", "retryDelaysSeconds": [60]});
    let endpoint = app.subscribe(&receiver, options).await;
    let names = ["a1", "a2", "b1", "a3", "b2"];
    let events = app.publish_many(5, |n| json!({"type": "a.b", "data": names[n], "orderingKey": &names[n][..1]})).await;
    app.deliveries("succeeded", 2).await;
    let first = app.delivery(&endpoint, &events[0], json!({"status": "retrying"})).await;

    app.restart().await;
    receiver.stays_at(3).await;
    app.delivery(&endpoint, &events[1], json!({"status": "pending", "waitingOn": "order", "nextAttemptAt": null}))
        .await;
    app.advance(SECOND);
    app.post(endpoint.to("test"), json!({"eventType": "a.b", "data": "test"})).await.expect(202);
    app.deliveries("succeeded", 3).await;

    app.advance(MINUTE);
    app.deliveries("succeeded", 5).await;
    app.redrive(&first, json!({})).await.expect(202);
    app.delivery(&endpoint, &events[0], json!({"status": "retrying"})).await;
    app.publish_event(json!({"type": "a.b", "data": "a4", "orderingKey": "a"})).await;
    app.deliveries("succeeded", 6).await;

    let arrived: Vec<_> = receiver.requests().iter().map(|request| text(&request.json())).collect();
    assert_eq!(arrived[3..], ["test", "a1", "a2", "a3", "a1", "a4"]);
}

#[tokio::test]
async fn every_key_arrives_in_accepted_order_and_those_without_share_one() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"ordered": true, "profile": "standard"})).await;
    receiver.hold();
    let keys = [json!("x"), json!("y"), json!(null)];

    app.publish_many(90, |n| json!({"type": "a.b", "data": n, "orderingKey": keys[n % 3]})).await;

    receiver.stays_at(3).await;
    receiver.release();
    receiver.stays_at(90).await;
    let arrived: Vec<u64> = receiver.requests().iter().map(|request| request.body.parse().unwrap()).collect();
    for key in 0..3 {
        assert!(arrived.iter().filter(|n| *n % 3 == key).is_sorted(), "{arrived:?}");
    }
}

#[tokio::test]
async fn nothing_waits_for_a_delivery_that_is_gone_or_an_order_that_is_off() {
    for way_out in ["erased", "expired", "unordered"] {
        let (app, receiver) = (TestApp::with(|config| config.retention_days = 1).await, Receiver::answering(500));
        let endpoint = app.subscribe(&receiver, json!({"ordered": true, "retryDelaysSeconds": [86400, 86400]})).await;
        let first = app.publish("a.b", json!(1)).await;
        app.delivery(&endpoint, &first, json!({"status": "retrying"})).await;
        receiver.script(move |request| Answer::status(if request.json()["data"]["object"] == 1 { 500 } else { 200 }));
        app.advance(12 * HOUR);
        let second = app.publish("a.b", json!(2)).await;
        app.delivery(&endpoint, &second, json!({"waitingOn": "order"})).await;

        match way_out {
            "erased" => drop(app.post("T/erasures", json!({"eventId": first})).await.expect(200)),
            "expired" => app.advance(13 * HOUR),
            _ => drop(app.edit(&endpoint, json!({"ordered": false})).await),
        }

        app.delivery(&endpoint, &second, json!({"status": "succeeded"})).await;
    }
}

#[tokio::test]
async fn retries_and_fresh_deliveries_take_turns_however_large_they_are() {
    for (bytes, hanging) in [(1, 0), (600_000, 0), (600_000, 30)] {
        let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
        let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1, "retryDelaysSeconds": [1]})).await;
        let event = |_| json!({"type": "a.b", "data": "x".repeat(bytes)});
        let retries = app.publish_many(3, event).await;
        app.deliveries("retrying", 3).await;
        app.act(endpoint.to("pause")).await.expect(200);
        app.publish_many(3, event).await;
        // So many of these use up the memory that lanes share.
        let (crowd, stuck) = (app.new_tenant("crowd").await, Receiver::start());
        stuck.hold();
        for _ in 0..hanging {
            crowd.subscribe(&stuck, json!({"timeoutSeconds": 60})).await;
        }
        crowd.publish_event(event(0)).await;
        stuck.stays_at(hanging).await;
        app.advance(MINUTE);
        receiver.answer(200);

        app.act(endpoint.to("resume")).await.expect(200);

        app.deliveries("succeeded", 6).await;
        let were_retries: Vec<_> = receiver.event_ids()[3..].iter().map(|id| retries.contains(id)).collect();
        assert!(were_retries.windows(2).all(|pair| pair[0] != pair[1]), "{bytes} B, {hanging} hang: {were_retries:?}");
        stuck.release();
    }
}

#[tokio::test]
async fn one_at_a_time_a_redriven_dead_letter_goes_before_those_that_waited_behind_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"ordered": true, "retryDelaysSeconds": []})).await;
    let events = app.publish_many(4, |n| json!({"type": "a.b", "data": n})).await;
    app.until(&endpoint.path, json!({"status": "paused"})).await;
    receiver.answer(200);

    app.edit(&endpoint, json!({"maxConcurrency": 1})).await;
    app.post(endpoint.to("resume"), json!({"redriveDeadLettered": true})).await.expect(200);

    app.deliveries("succeeded", 4).await;
    assert_eq!(receiver.event_ids()[1..], events);
}
