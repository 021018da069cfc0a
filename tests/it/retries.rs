//! Retry schedules, and what their end does to an endpoint.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;

use crate::harness::*;

fn signed_at(request: &Request) -> u64 {
    request.header("webhook-timestamp").parse().unwrap()
}

#[tokio::test]
async fn each_profile_keeps_its_schedule_with_the_same_body_and_a_fresh_signature() {
    let nerova = [600, 1200, 2400, 4800, 9600, 19200, 38400];
    assert_eq!(Duration::from_secs(nerova.iter().sum()), 21 * HOUR + 10 * MINUTE);
    let paused = json!({"status": "paused", "pausedReason": "retries_exhausted"});
    let active = json!({"status": "active", "pausedReason": null, "pausedAt": null});
    let cases: [(_, _, &[u64], _); 4] = [
        ("hookwell", Some("hookwell-signature"), &nerova, &paused),
        ("nerova", Some("nerova-signature"), &nerova, &paused),
        ("neltava", Some("x-neltava-signature"), &[30, 60, 120, 240], &active),
        ("standard", None, &[5, 300, 1800, 7200, 18000, 36000, 50400, 72000, 86400], &paused),
    ];
    for (profile, header, delays, afterwards) in cases {
        let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
        let endpoint = app.subscribe(&receiver, json!({"profile": profile})).await;
        let event = app.publish("a.b", json!({"n": 1})).await;

        let delivery = app.run_schedule(&endpoint, &event).await;

        let attempts = delays.len() + 1;
        let last = json!({"status": "dead_lettered", "attemptCount": attempts, "maxAttempts": attempts,
            "cause": "http_status", "responseStatusCode": 500, "nextAttemptAt": null, "waitingOn": null});
        assert_has(&delivery, last);
        assert_has(&app.read(&endpoint.path).await, afterwards.clone());
        app.advance(7 * DAY);
        receiver.stays_at(attempts).await;
        let requests = receiver.requests();
        let gaps: Vec<_> = requests.windows(2).map(|pair| signed_at(&pair[1]) - signed_at(&pair[0])).collect();
        assert_eq!(gaps, delays, "{profile}");
        for request in &requests {
            assert_eq!((&request.body, &request.event_id()), (&requests[0].body, &event));
            header.inspect(|header| request.assert_signed(header, &[&endpoint.secret]));
        }
    }
}

#[tokio::test]
async fn a_schedule_counts_from_the_end_of_an_attempt_and_outlives_a_restart() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::answering(503));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [100, 200]})).await;
    receiver.hold();
    let event = app.publish("a.b", json!(1)).await;
    receiver.request(1).await;
    app.advance(7 * SECOND);
    receiver.release();
    let waiting = json!({"status": "retrying", "waitingOn": "backoff", "attemptCount": 1, "maxAttempts": 3,
        "lastAttemptAt": START, "nextAttemptAt": app.time_in(100 * SECOND)});
    app.delivery(&endpoint, &event, waiting).await;

    app.advance(99 * SECOND);
    app.restart().await;
    receiver.stays_at(1).await;
    app.advance(SECOND);
    app.delivery(&endpoint, &event, json!({"attemptCount": 2, "nextAttemptAt": app.time_in(200 * SECOND)})).await;

    app.stop().await;
    app.advance(DAY);
    receiver.answer(204);
    app.restart().await;
    app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 3, "cause": null})).await;
    assert_eq!(receiver.request(3).await.body, receiver.request(1).await.body);
}

#[tokio::test]
async fn retry_after_only_lengthens_a_delay_and_only_up_to_the_longest() {
    let app = TestApp::start().await;
    let now = UNIX_EPOCH + Duration::from_millis(app.clock.now().millis().try_into().unwrap());
    let (later, earlier) = (httpdate::fmt_http_date(now + 300 * SECOND), httpdate::fmt_http_date(now - DAY));
    for (status, retry_after, delay) in [
        (429, "120", 120),
        (503, "120", 120),
        (503, &later, 300),
        (429, "999999", 600),
        (429, "18446744073709551615", 600),
        (429, "5", 60),
        (503, &earlier, 60),
        (429, "-120", 60),
        (429, "soon", 60),
        (429, "", 60),
        (500, "120", 60),
    ] {
        let answer = Answer::response(status, &[("retry-after", retry_after)], "");
        let receiver = Receiver::scripted(move |_| answer.clone());
        let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [60, 600]})).await;
        let event = app.publish("a.b", json!(1)).await;

        let delivery = app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;
        assert_eq!(delivery["nextAttemptAt"], app.time_in(delay * SECOND), "{status} with {retry_after:?}");
        app.delete(&endpoint.path).await.expect(204);
    }
}

#[tokio::test]
async fn a_410_pauses_only_where_the_profile_says_so() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(410));
    let standard = app.subscribe(&receiver, json!({"profile": "standard"})).await;
    let nerova = app.subscribe(&receiver, json!({"profile": "nerova"})).await;

    let event = app.publish("a.b", json!(1)).await;

    app.until(&standard.path, json!({"status": "paused", "pausedReason": "gone", "pausedAt": START})).await;
    app.delivery(&nerova, &event, json!({"status": "retrying"})).await;
    assert_eq!(app.read(&nerova.path).await["status"], "active");
}

#[tokio::test]
async fn one_poisonous_event_does_not_pause_an_endpoint_that_is_up() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::status(if request.json() == "poison" { 500 } else { 200 }));
    let endpoint = app.subscribe(&receiver, json!({"profile": "standard", "retryDelaysSeconds": [60]})).await;
    let poison = app.publish("a.b", json!("poison")).await;
    app.delivery(&endpoint, &poison, json!({"status": "retrying"})).await;
    app.advance(SECOND);
    app.publish("a.b", json!("fine")).await;
    app.deliveries("succeeded", 1).await;

    app.advance(MINUTE);

    app.delivery(&endpoint, &poison, json!({"status": "dead_lettered"})).await;
    assert_eq!(app.read(&endpoint.path).await["status"], "active");
}

#[tokio::test]
async fn a_new_delivery_goes_out_even_after_the_clock_jumps_back() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.act(endpoint.to("pause")).await.expect(200);
    app.publish("a.b", json!("before")).await;

    app.clock.set("2026-06-01T00:00:00Z".parse().unwrap());
    app.act(endpoint.to("resume")).await.expect(200);
    app.publish("a.b", json!("after")).await;

    app.deliveries("succeeded", 2).await;
}

#[tokio::test]
async fn a_redrive_starts_a_fresh_schedule_and_keeps_the_history() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"profile": "neltava", "retryDelaysSeconds": [10]})).await;
    let event = app.publish("a.b", json!(1)).await;
    let delivery = app.run_schedule(&endpoint, &event).await;

    assert_has(
        &app.redrive(&delivery, json!({})).await.expect(202),
        json!({"id": delivery["id"], "status": "pending"}),
    );
    let again =
        json!({"status": "retrying", "attemptCount": 3, "maxAttempts": 4, "nextAttemptAt": app.time_in(10 * SECOND)});
    app.delivery(&endpoint, &event, again).await;

    receiver.answer(200);
    app.redrive(&delivery, json!({})).await.expect(202);
    app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 4})).await;
    app.redrive(&delivery, json!({})).await.refused(400, "force");
    app.redrive(&delivery, json!({"force": true})).await.expect(202);
    app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 5})).await;

    let history = [("scheduled", 500), ("scheduled", 500), ("redrive", 500), ("redrive", 200), ("redrive", 200)];
    let history = history.map(|(trigger, status)| json!({"trigger": trigger, "statusCode": status}));
    let detail = app.detail(&delivery).await;
    assert_has(&detail["attempts"], json!(history));
    assert!(receiver.requests().iter().all(|request| request.body == detail["payloadJson"]));

    app.act(endpoint.to("pause")).await.expect(200);
    let held = app.publish("a.b", json!(2)).await;
    let pending = app.delivery(&endpoint, &held, json!({"status": "pending"})).await;
    app.redrive(&pending, json!({"force": true})).await.refused(400, "pending");
}

#[tokio::test]
async fn a_late_failure_does_not_undo_a_redrive() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [10]})).await;
    let event = app.publish("a.b", json!(1)).await;
    let delivery = app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;
    receiver.hold();
    app.advance(10 * SECOND);
    receiver.request(2).await;

    receiver.answer(200);
    app.redrive(&delivery, json!({})).await.expect(202);
    receiver.release();

    app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 3})).await;
    assert_eq!(app.read(&endpoint.path).await["status"], "active");
}
