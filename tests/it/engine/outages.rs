//! An outage on the default schedule, and what people do to end one.

use serde_json::json;

use super::numbered;
use crate::harness::*;

#[tokio::test]
async fn once_the_url_is_fixed_and_the_endpoint_resumed_everything_arrives_at_once() {
    let (app, broken, fixed) = (TestApp::start().await, Receiver::answering(500), Receiver::start());
    let endpoint = app.subscribe(&broken, json!({})).await;
    let mut published = 0;
    while app.read(&endpoint.path).await["status"] == "active" {
        published += app.publish_many(3, numbered).await.len();
        until_idle().await;
        app.advance(30 * MINUTE);
        until_idle().await;
    }
    assert!(app.list("T/webhooks/deliveries?status=retrying").await.len() > 100);

    app.edit(&endpoint, json!({"url": fixed.url()})).await;
    app.act(endpoint.to("resume")).await.expect(200);
    app.post(endpoint.to("recover"), json!({"since": START})).await.expect(202);

    app.deliveries("succeeded", published).await;
    fixed.stays_at(published).await;
}

#[tokio::test]
async fn a_retry_that_is_brought_forward_and_fails_keeps_its_time_and_its_attempts() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [600]})).await;
    let event = app.publish("a.b", json!(1)).await;
    let due = app.delivery(&endpoint, &event, json!({"status": "retrying"})).await["nextAttemptAt"].take();
    app.advance(MINUTE);

    app.act(endpoint.to("resume")).await.expect(200);
    receiver.stays_at(1).await;
    app.act(endpoint.to("pause")).await.expect(200);
    app.act(endpoint.to("resume")).await.expect(200);
    let kept =
        |made: u32| json!({"status": "retrying", "attemptCount": made, "maxAttempts": made + 1, "nextAttemptAt": due});
    app.delivery(&endpoint, &event, kept(2)).await;

    let outside = app.post(endpoint.to("recover"), json!({"since": app.now()})).await.expect(202);
    assert_has(&outside, json!({"matched": 0, "queued": 0}));
    app.config.hold = true;
    app.restart().await;
    assert_has(
        &app.post(endpoint.to("recover"), json!({"since": START})).await.expect(202),
        json!({"matched": 1, "queued": 1}),
    );
    app.config.hold = false;
    app.restart().await;
    app.delivery(&endpoint, &event, kept(3)).await;
    assert_eq!(app.read(&endpoint.path).await["status"], "active");

    app.advance(9 * MINUTE);
    let delivery = app.delivery(&endpoint, &event, json!({"status": "dead_lettered", "attemptCount": 4})).await;
    let triggers = ["scheduled", "redrive", "redrive", "scheduled"].map(|trigger| json!({"trigger": trigger}));
    assert_has(&app.detail(&delivery).await["attempts"], json!(triggers));
}

#[tokio::test]
async fn a_late_failure_at_the_old_url_pauses_and_holds_nothing_and_is_sent_to_the_new_one_at_once() {
    for (status, delays) in [(410, json!([60])), (500, json!([])), (429, json!([60]))] {
        let (app, new) = (TestApp::start().await, Receiver::start());
        let old = Receiver::scripted(move |_| Answer::response(status, &[("retry-after", "60")], ""));
        let endpoint = app.subscribe(&old, json!({"profile": "standard", "retryDelaysSeconds": delays})).await;
        old.hold();
        let event = app.publish("a.b", json!(1)).await;
        old.request(1).await;

        app.edit(&endpoint, json!({"url": new.url()})).await;
        old.release();

        app.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 2})).await;
        assert_eq!(app.read(&endpoint.path).await["status"], "active", "{status}");
        app.publish("a.b", json!(2)).await;
        new.stays_at(2).await;
    }
}

#[tokio::test]
async fn a_shorter_schedule_leaves_a_waiting_retry_its_time() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [600]})).await;
    let event = app.publish("a.b", json!(1)).await;
    let due = app.delivery(&endpoint, &event, json!({"status": "retrying"})).await["nextAttemptAt"].take();

    app.edit(&endpoint, json!({"retryDelaysSeconds": []})).await;

    receiver.stays_at(1).await;
    app.delivery(&endpoint, &event, json!({"status": "retrying", "nextAttemptAt": due})).await;
    for action in ["pause", "resume"] {
        app.post(endpoint.to(action), json!({})).await.expect(200);
    }
    receiver.stays_at(2).await;
    app.delivery(&endpoint, &event, json!({"status": "retrying", "attemptCount": 2, "nextAttemptAt": due})).await;
    receiver.answer(200);
    app.advance(10 * MINUTE);
    app.deliveries("succeeded", 1).await;
}

#[tokio::test]
async fn dead_letters_go_before_the_rest_of_their_key_which_waits_for_one_attempt_only() {
    for way in ["resume with a redrive", "recover, then resume", "redrive, then resume"] {
        let app = TestApp::start().await;
        let receiver = Receiver::scripted(|request| Answer::status(if request.json() == "a1" { 500 } else { 200 }));
        let options = json!({"ordered": true, "profile": "standard", "retryDelaysSeconds": [], "onExhausted": "pause"});
        let endpoint = app.subscribe(&receiver, options).await;
        let event = |name: &str| json!({"type": "a.b", "data": name, "orderingKey": &name[..1]});
        let events = app.publish_many(3, |n| event(["a1", "a2", "a3"][n])).await;
        let dead = app.delivery(&endpoint, &events[0], json!({"status": "dead_lettered"})).await;
        app.publish_event(event("b1")).await;
        app.edit(&endpoint, json!({"retryDelaysSeconds": [60]})).await;

        receiver.hold();
        match way {
            "recover, then resume" => drop(app.post(endpoint.to("recover"), json!({"since": START})).await.expect(202)),
            "redrive, then resume" => drop(app.redrive(&dead, json!({})).await.expect(202)),
            _ => {}
        }
        app.post(endpoint.to("resume"), json!({"redriveDeadLettered": way.starts_with("resume")})).await.expect(200);

        receiver.stays_at(3).await;
        let sent =
            |from: usize| Vec::from_iter(receiver.requests()[from..].iter().map(|request| text(&request.json())));
        assert!(["a1", "b1"].iter().all(|name| sent(1).contains(&(*name).to_owned())), "{way}: {:?}", sent(1));
        receiver.release();
        app.deliveries("succeeded", 3).await;
        assert_eq!(sent(3), ["a2", "a3"], "{way}");
    }
}

#[tokio::test]
async fn more_dead_letters_than_one_step_takes_all_go_first_and_in_order() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, merged(one_attempt(), json!({"ordered": true}))).await;
    let mut events = app.publish_many(260, numbered).await;
    app.deliveries("dead_lettered", 260).await;
    app.act(endpoint.to("pause")).await.expect(200);
    events.extend(app.publish_many(2, numbered).await);

    receiver.answer(200);
    app.post(endpoint.to("resume"), json!({"redriveDeadLettered": true})).await.expect(200);

    app.deliveries("succeeded", 262).await;
    assert_eq!(receiver.event_ids()[260..], events);
}

#[tokio::test]
async fn an_endpoint_can_say_for_itself_what_exhaustion_does() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": [], "onExhausted": "continue"})).await;
    app.publish("a.b", json!(1)).await;
    app.deliveries("dead_lettered", 1).await;
    assert_has(&app.edit(&endpoint, json!({})).await, json!({"status": "active", "onExhausted": "continue"}));

    assert_has(&app.edit(&endpoint, json!({"onExhausted": null})).await, json!({"onExhausted": null}));
    app.publish("a.b", json!(2)).await;
    app.until(&endpoint.path, json!({"status": "paused"})).await;

    let wrong = json!({"url": receiver.url(), "eventFilters": ["*"], "onExhausted": "stop"});
    app.post("T/webhooks", wrong).await.refused(400, "pause_if_down");
}

#[tokio::test]
async fn a_pause_before_the_fifth_failure_gets_its_end_too() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(410));
    let endpoint = app.subscribe(&receiver, json!({"profile": "standard"})).await;
    app.publish("a.b", json!(1)).await;
    app.until(&endpoint.path, json!({"status": "paused"})).await;
    let alerts = async || app.in_tenant("hookwell").column("T/events", "type").await;

    receiver.answer(200);
    app.post(endpoint.to("test"), json!({"eventType": "a.b", "force": true})).await.expect(202);
    app.deliveries("succeeded", 1).await;
    assert_eq!(alerts().await, ["hookwell.endpoint.paused"], "it has not recovered while it is paused");

    app.act(endpoint.to("resume")).await.expect(200);
    app.publish("a.b", json!(2)).await;
    app.deliveries("succeeded", 3).await;
    assert_eq!(alerts().await, ["hookwell.endpoint.recovered", "hookwell.endpoint.paused"]);
}
