//! Receivers that ask for less: with 429 and its like, and with `Retry-After`.

use std::time::Duration;

use serde_json::json;

use super::numbered;
use crate::harness::*;

fn retry_after(seconds: &'static str) -> Receiver {
    Receiver::scripted(move |_| Answer::response(429, &[("retry-after", seconds)], ""))
}

/// The lane's own tests play the whole of this, on a thousand events. This shows that the parts are connected.
#[tokio::test]
async fn a_receiver_that_allows_twenty_a_second_is_sent_about_that() {
    let app = TestApp::start().await;
    let (clock, mut window) = (app.clock.clone(), (0, 0));
    let receiver = Receiver::scripted(move |_| {
        window = (clock.now().seconds(), if window.0 == clock.now().seconds() { window.1 + 1 } else { 1 });
        Answer::status(if window.1 <= 20 { 200 } else { 429 })
    });
    let endpoint = app.subscribe(&receiver, json!({"profile": "neltava"})).await;
    let events = app.publish_many(300, numbered).await;
    until_idle().await;
    app.delivery(&endpoint, &events[299], json!({"status": "pending", "waitingOn": "rate_limit"})).await;

    for _ in 0..400 {
        app.advance(Duration::from_millis(25));
        until_idle().await;
    }

    let (sent, arrived) = (receiver.count(), app.list("T/webhooks/deliveries?status=succeeded").await.len());
    assert!(arrived > 80 && sent - arrived < 60, "in ten seconds, {arrived} of {sent} were let in");
}

#[tokio::test]
async fn retry_after_holds_the_endpoint_across_a_restart_and_then_one_attempt_probes() {
    let (mut app, receiver) = (TestApp::start().await, retry_after("60"));
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let events = app.publish_many(1000, numbered).await;
    receiver.stays_at(4).await;
    let held = json!({"status": "pending", "attemptCount": 0, "waitingOn": "rate_limit", "nextAttemptAt": app.time_in(MINUTE)});
    app.delivery(&endpoint, &events[999], held).await;

    app.advance(59 * SECOND);
    app.restart().await;
    receiver.stays_at(4).await;
    app.advance(SECOND);
    receiver.stays_at(5).await;

    receiver.answer(200);
    app.advance(MINUTE);
    app.deliveries("succeeded", 995).await;
    app.delivery(&endpoint, &events[0], json!({"status": "retrying", "waitingOn": "backoff", "attemptCount": 1})).await;
}

#[tokio::test]
async fn a_hold_lasts_ten_minutes_or_the_longest_delay_at_most() {
    for (delays, held) in [(json!([86400]), 10 * MINUTE), (json!([5, 20]), 20 * SECOND)] {
        let (app, receiver) = (TestApp::start().await, retry_after("99999"));
        app.subscribe(&receiver, json!({"retryDelaysSeconds": delays, "maxConcurrency": 1})).await;
        app.publish_many(3, numbered).await;
        receiver.stays_at(1).await;

        app.advance(held - SECOND);
        receiver.stays_at(1).await;
        app.advance(SECOND);
        receiver.stays_at(2).await;
    }
}

#[tokio::test]
async fn whatever_a_person_does_to_send_something_ends_a_hold() {
    for action in ["resume", "recover", "redrive", "test", "new url", "resume while active", "edit"] {
        let (app, receiver) = (TestApp::start().await, retry_after("600"));
        let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1})).await;
        let events = app.publish_many(3, numbered).await;
        let refused = app.delivery(&endpoint, &events[0], json!({"status": "retrying"})).await;
        receiver.answer(200);

        match action {
            "resume" => {
                app.act(endpoint.to("pause")).await.expect(200);
                app.act(endpoint.to("resume")).await.expect(200)
            }
            "recover" => app.post(endpoint.to("recover"), json!({"since": START})).await.expect(202),
            "redrive" => app.redrive(&refused, json!({})).await.expect(202),
            "test" => app.post(endpoint.to("test"), json!({"eventType": "a.b"})).await.expect(202),
            "new url" => app.edit(&endpoint, json!({"url": receiver.url() + "/new"})).await,
            "resume while active" => app.act(endpoint.to("resume")).await.expect(200),
            _ => app.edit(&endpoint, json!({"description": "no reason to try it"})).await,
        };

        until_idle().await;
        let is_held = matches!(action, "resume while active" | "edit");
        assert_eq!(receiver.event_ids().contains(&events[2]), !is_held, "{action}");
    }
}

#[tokio::test]
async fn a_refusal_from_before_a_hold_was_ended_begins_no_other() {
    let (app, receiver) = (TestApp::start().await, retry_after("600"));
    let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1})).await;
    receiver.hold();
    app.publish_many(1, numbered).await;
    receiver.request(1).await;

    receiver.answer(200);
    app.post(endpoint.to("test"), json!({"eventType": "a.b"})).await.expect(202);
    receiver.release();

    app.deliveries("succeeded", 1).await;
}

#[tokio::test]
async fn what_was_scheduled_by_a_clock_that_was_ahead_is_due_within_the_longest_delay() {
    for restarts in [false, true] {
        let (mut app, receiver) = (TestApp::start().await, retry_after("60"));
        let endpoint = app.subscribe(&receiver, json!({"ordered": true, "retryDelaysSeconds": [60]})).await;
        app.advance(DAY);
        let events = app.publish_many(2, numbered).await;
        app.delivery(&endpoint, &events[0], json!({"status": "retrying"})).await;
        receiver.answer(200);

        app.clock.set(START.parse().unwrap());
        if restarts {
            app.restart().await;
        }

        app.delivery(&endpoint, &events[0], json!({"nextAttemptAt": app.time_in(MINUTE)})).await;
        for _ in 0..2 {
            until_idle().await;
            app.advance(MINUTE);
        }
        app.deliveries("succeeded", 2).await;
    }
}

#[tokio::test]
async fn a_time_from_a_clock_that_was_ahead_survives_no_resume_and_no_change_of_url() {
    let (app, old, new) = (TestApp::start().await, Receiver::answering(500), Receiver::answering(500));
    let endpoint = app.subscribe(&old, json!({"retryDelaysSeconds": [60]})).await;
    app.advance(DAY);
    let event = app.publish("a.b", json!(1)).await;
    app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;
    app.act(endpoint.to("pause")).await.expect(200);
    until_idle().await;
    app.clock.set(START.parse().unwrap());
    old.hold();

    app.act(endpoint.to("resume")).await.expect(200);
    old.request(2).await;
    app.edit(&endpoint, json!({"url": new.url()})).await;
    old.release();

    app.delivery(&endpoint, &event, json!({"attemptCount": 3, "nextAttemptAt": app.time_in(MINUTE)})).await;
}
