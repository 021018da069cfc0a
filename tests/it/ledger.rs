//! Reading what happened: deliveries, attempts, filters, pages and statistics.

mod finding;

use futures_util::future::join;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_delivery_shows_exactly_what_was_sent_and_answered() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|_| Answer::response(422, &[], "no such order"));
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let event = app.publish_raw("a.b", r#"{"b": 1.0, "a": 2}"#).await;
    let delivery = app.delivery(&endpoint, &event, json!({"attemptCount": 1})).await;
    let request = receiver.request(1).await;
    app.post(endpoint.to("rotate-secret"), json!({"graceSeconds": 0})).await.expect(200);

    let detail = app.detail(&delivery).await;

    let attempt = json!({"at": START, "trigger": "scheduled", "requestUrl": receiver.url(), "statusCode": 422,
        "cause": "http_status", "responseBody": "no such order", "responseTruncated": false});
    let summary = json!({"endpointId": endpoint.id, "eventId": event, "eventType": "a.b", "livemode": true,
        "status": "retrying", "attemptCount": 1, "maxAttempts": 8, "requestUrl": receiver.url(),
        "responseStatusCode": 422, "cause": "http_status", "createdAt": START, "lastAttemptAt": START,
        "nextAttemptAt": app.time_in(10 * MINUTE), "waitingOn": "backoff"});
    let expected = json!({"delivery": summary, "attempts": [attempt], "payloadJson": request.body,
        "responseBody": "no such order"});
    assert_has(&detail, expected);
    assert_eq!(detail["delivery"], delivery);
    assert!(text(&delivery["id"]).starts_with("dlv_") && delivery["durationMs"].is_u64());
    let shown = detail["attempts"][0]["requestHeaders"].as_object().unwrap();
    assert!(shown.keys().any(|name| name.eq_ignore_ascii_case("hookwell-signature")));
    for (name, value) in shown {
        assert_eq!(value, request.header(name), "{name}");
    }
}

#[tokio::test]
async fn every_filter_selects_its_rows() {
    let (app, up, down) = (TestApp::start().await, Receiver::start(), Receiver::answering(500));
    let all = app.subscribe(&up, json!({})).await;
    let some = app.subscribe(&down, merged(one_attempt(), json!({"eventFilters": ["b.x"]}))).await;
    let (mut events, mut times) = (Vec::new(), Vec::new());
    for (event_type, tags) in [("a.x", vec!["red"]), ("b.x", vec!["red", "blue"]), ("a.x", vec![])] {
        // `since` and `until` refer to when an event was accepted, whatever it says of itself.
        let event = json!({"type": event_type, "data": 1, "tags": tags, "occurredAt": "2020-01-01T00:00:00Z"});
        events.push(app.publish_event(event).await);
        times.push(app.now());
        app.advance(HOUR);
    }
    app.deliveries("succeeded", 3).await;
    app.deliveries("dead_lettered", 1).await;

    let (middle, last) = (&times[1], &times[2]);
    let cases: [(String, &[usize]); 16] = [
        ("events".into(), &[2, 1, 0]),
        ("events?type=a.x".into(), &[2, 0]),
        ("events?tag=red".into(), &[1, 0]),
        ("events?tag=red&type=b.x".into(), &[1]),
        ("events?tag=%25".into(), &[]),
        (format!("events?since={middle}"), &[2, 1]),
        (format!("events?until={middle}"), &[0]),
        ("webhooks/deliveries".into(), &[2, 1, 1, 0]),
        (format!("webhooks/deliveries?endpointId={}", some.id), &[1]),
        (format!("webhooks/deliveries?eventId={}", events[1]), &[1, 1]),
        ("webhooks/deliveries?eventType=a.x".into(), &[2, 0]),
        ("webhooks/deliveries?tag=blue".into(), &[1, 1]),
        ("webhooks/deliveries?status=dead_lettered".into(), &[1]),
        ("webhooks/deliveries?status=pending".into(), &[]),
        (format!("webhooks/deliveries?since={middle}&until={last}"), &[1, 1]),
        (format!("webhooks/deliveries?endpointId={}&status=succeeded&tag=red&since={middle}", all.id), &[1]),
    ];
    for (query, expected) in cases {
        let found = app.column(format!("T/{query}"), if query.starts_with("events") { "id" } else { "eventId" }).await;
        assert_eq!(found, expected.iter().map(|index| events[*index].clone()).collect::<Vec<_>>(), "{query}");
    }
    assert!(events.is_sorted(), "ids are time-ordered");
}

#[tokio::test]
async fn bad_queries_are_refused_by_name() {
    let app = TestApp::start().await;
    for list in ["T/events", "T/webhooks/deliveries", "/api/v1/audit"] {
        for query in ["cursor=%21%21", "limit=0", "limit=251", "limit=many", "since=yesterday", "colour=red"] {
            app.get(format!("{list}?{query}")).await.refused(400, query.split('=').next().unwrap());
        }
    }
    app.get("T/events?type=order*").await.refused(400, "`type`");
    app.get("T/webhooks/deliveries?eventType=order*").await.refused(400, "`eventType`");
    app.get("T/webhooks/deliveries?status=lost").await.refused(400, "status");
    app.get("T/webhooks?colour=red").await.refused(400, "colour");
    app.get("T/webhooks/deliveries/dlv_nonsense").await.refused(404, "");
    app.get("/api/v1/nothing-here").await.refused(404, "");
}

#[tokio::test]
async fn pages_skip_and_repeat_nothing_while_rows_are_written() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    app.publish_many(60, |n| json!({"type": "a.b", "data": n})).await;
    assert_eq!(app.read("T/events").await["items"].as_array().unwrap().len(), 50);
    assert_eq!(app.read("T/events?limit=60").await.get("nextCursor"), Some(&Value::Null), "a full last page");

    for list in ["T/events", "T/webhooks/deliveries"] {
        let expected = app.column(list, "id").await;
        let (mut seen, mut page) = (Vec::new(), app.read(format!("{list}?limit=7")).await);
        loop {
            seen.extend(page["items"].as_array().unwrap().iter().map(|item| text(&item["id"])));
            let Some(cursor) = page["nextCursor"].as_str() else { break };
            page = join(app.read(format!("{list}?limit=7&cursor={cursor}")), app.publish("a.b", json!(0))).await.0;
        }
        assert_eq!(seen, expected, "{list}");
    }
}

#[tokio::test]
async fn statistics_cover_the_last_24_hours() {
    let app = TestApp::with(|config| config.retention_days = 10).await;
    let empty = json!({"deliveries24H": 0, "firstAttemptSuccessRate": null, "medianDurationMs": null,
        "activeEndpoints": 0, "pausedEndpoints": 0, "retentionDays": 10, "oldestRetainedEventAgeDays": null});
    assert_eq!(app.read("T/webhooks/stats").await, empty);

    let receiver = Receiver::scripted(|request| Answer::status(if request.json() == 0 { 500 } else { 200 }));
    app.subscribe(&receiver, json!({"profile": "standard"})).await;
    let idle = app.subscribe(&receiver, json!({"eventFilters": ["other"]})).await;
    app.act(idle.to("pause")).await.expect(200);
    app.publish_many(4, |n| json!({"type": "a.b", "data": n})).await;
    app.deliveries("retrying", 1).await;
    receiver.answer(200);
    app.advance(5 * SECOND);
    app.deliveries("succeeded", 4).await;

    let expected = json!({"deliveries24H": 4, "firstAttemptSuccessRate": 0.75, "activeEndpoints": 1,
        "pausedEndpoints": 1, "oldestRetainedEventAgeDays": 0});
    assert!(app.until("T/webhooks/stats", expected).await["medianDurationMs"].is_u64());
    assert_eq!(app.new_tenant("other").await.read("T/webhooks/stats").await, empty);

    app.advance(2 * DAY);
    let later = json!({"activeEndpoints": 1, "pausedEndpoints": 1, "oldestRetainedEventAgeDays": 2});
    assert_eq!(app.read("T/webhooks/stats").await, merged(empty, later));
}
