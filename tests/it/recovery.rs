//! Recovering from an outage: dead letters go out again, and so can events that an endpoint never had.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::*;

/// Starts a recovery and returns the path at which to follow it.
async fn recover(app: &TestApp, endpoint: &Endpoint, request: Value) -> String {
    let started = app.post(endpoint.to("recover"), request).await.expect(202);
    endpoint.to(&format!("recoveries/{}", text(&started["id"])))
}

#[tokio::test]
async fn a_recovery_redrives_the_dead_letters_of_its_range_and_a_dry_run_only_counts() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, one_attempt()).await;
    let bystander = Receiver::answering(500);
    app.subscribe(&bystander, one_attempt()).await;
    let (mut events, mut times) = (Vec::new(), Vec::new());
    for n in 0..4 {
        times.push(app.now());
        events.push(app.publish("a.b", json!(n)).await);
        app.advance(HOUR);
    }
    app.deliveries("dead_lettered", 8).await;
    receiver.answer(200);
    let range = json!({"since": times[1], "until": times[3]});

    let dry = app.post(endpoint.to("recover"), merged(range.clone(), json!({"dryRun": true}))).await.expect(202);
    let dry = endpoint.to(&format!("recoveries/{}", text(&dry["id"])));
    app.until(dry, json!({"status": "done", "matched": 2, "queued": 0})).await;
    receiver.stays_at(4).await;

    app.until(recover(&app, &endpoint, range.clone()).await, json!({"status": "done", "matched": 2, "queued": 2}))
        .await;
    let recovered: Vec<_> =
        app.deliveries("succeeded", 2).await.iter().map(|delivery| text(&delivery["eventId"])).collect();
    assert_eq!(recovered, [&*events[2], &events[1]]);
    app.until(recover(&app, &endpoint, range).await, json!({"status": "done", "matched": 0})).await;
    receiver.stays_at(6).await;
    assert_eq!(bystander.count(), 4);

    for (request, field) in [
        (json!({}), "since"),
        (json!({"since": "noon"}), "since"),
        (json!({"since": times[1], "until": START}), "until"),
    ] {
        app.post(endpoint.to("recover"), request).await.refused(400, field);
    }
}

#[tokio::test]
async fn missed_events_are_added_once_and_only_where_they_match() {
    let (app, receiver, other) = (TestApp::start().await, Receiver::start(), Receiver::start());
    let missed = app.publish("a.b", json!({"n": 1})).await;
    app.publish("a.b", json!({"n": 0})).await;
    app.publish("other.type", json!({"n": 1})).await;
    app.new_tenant("other").await.publish("a.b", json!({"n": 1})).await;
    let tested = app.subscribe(&other, json!({})).await;
    app.post(tested.to("test"), json!({"eventType": "a.b", "data": {"n": 1}})).await.expect(202);
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["a.*"], "condition": "@.n > 0"})).await;
    let seen = app.publish("a.b", json!({"n": 2})).await;
    receiver.request(1).await;

    for queued in [1, 0] {
        let recovery = recover(&app, &endpoint, json!({"since": START, "includeMissed": true})).await;
        app.until(recovery, json!({"status": "done", "queued": queued})).await;
    }

    receiver.stays_at(2).await;
    assert_eq!(receiver.event_ids(), [seen, missed]);
}

#[tokio::test]
async fn a_large_recovery_outlives_restarts() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let events = app.publish_many(1500, |n| json!({"type": "a.b", "data": n})).await;
    let endpoint = app.subscribe(&receiver, json!({})).await;

    let recovery = recover(&app, &endpoint, json!({"since": START, "includeMissed": true})).await;
    app.restart().await;
    app.restart().await;

    app.until(recovery, json!({"status": "done", "matched": 1500, "queued": 1500})).await;
    receiver.stays_at(1500).await;
    assert_eq!(BTreeSet::from_iter(receiver.event_ids()), BTreeSet::from_iter(events));
}

#[tokio::test]
async fn resuming_redrives_dead_letters_only_when_asked() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": []})).await;
    for n in 0..2 {
        app.act(endpoint.to("resume")).await.expect(200);
        app.publish("a.b", json!(n)).await;
        app.until(&endpoint.path, json!({"status": "paused", "pausedReason": "retries_exhausted"})).await;
    }
    app.publish("a.b", json!("held")).await;
    receiver.stays_at(2).await;
    receiver.answer(200);

    app.post(endpoint.to("resume"), json!({"redriveDeadLettered": true})).await.expect(200);
    app.restart().await;

    app.deliveries("succeeded", 3).await;
}
