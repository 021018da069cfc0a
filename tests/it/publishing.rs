//! Publishing: what is accepted, who gets it, and that a refused request stores nothing.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn an_event_reaches_the_endpoints_whose_filters_match() {
    let app = TestApp::start().await;
    let types = ["booking", "booking.created", "booking.note.added", "bookings.listed"];
    let cases = [
        (json!(["*"]), &types[..]),
        (json!(["booking.*"]), &types[1..3]),
        (json!(["booking.created"]), &types[1..2]),
        (json!(["booking.created", "booking.*", "booking"]), &types[..3]),
        (json!(["Booking.Created", "booking_created"]), &[]),
    ];
    let receiver = Receiver::start();
    let mut endpoints = Vec::new();
    for (filters, _) in &cases {
        endpoints.push(app.subscribe(&receiver, json!({"eventFilters": filters})).await);
    }
    app.new_tenant("other").await.subscribe(&receiver, json!({})).await;

    for (event_type, deliveries) in types.into_iter().zip([2, 4, 3, 1]) {
        let accepted = app.post("T/events", json!({"type": event_type, "data": {}})).await.expect(202);
        assert_has(&accepted, json!({"type": event_type, "occurredAt": START, "deliveries": deliveries}));
    }

    receiver.stays_at(10).await;
    for (endpoint, (filters, expected)) in endpoints.iter().zip(cases) {
        let mut delivered = app.column(format!("T/webhooks/deliveries?endpointId={}", endpoint.id), "eventType").await;
        delivered.reverse();
        assert_eq!(delivered, expected, "{filters}");
    }
}

#[tokio::test]
async fn any_json_value_arrives_byte_for_byte() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for profile in ["standard", "neltava", "nerova"] {
        app.subscribe(&receiver, json!({"profile": profile})).await;
    }
    let deepest = format!("{}{}", "[".repeat(64), "]".repeat(64));
    let values = [
        "null",
        "false",
        "-0.0",
        "1e400",
        "123456789012345678901234567890.000",
        r#""\u00e9 é 😀 \/ \u0000 \ud800 [[[ \" ""#,
        "{ \"z\" :1,\r\n\t\"a\":[ ],\"z\":2 }",
        &deepest,
    ];
    for (index, data) in values.into_iter().enumerate() {
        let id = app.publish_raw("a.b", data).await;

        receiver.request(3 * index + 3).await;
        let bodies: Vec<_> = receiver.requests().drain(3 * index..).map(|request| request.body).collect();
        assert!(bodies.contains(&data.to_owned()), "{data} in {bodies:?}");
        for ending in [format!(r#"Z","data":{data}}}"#), format!(r#""data":{{"object":{data}}}}}"#)] {
            assert!(bodies.iter().any(|body| body.ends_with(&ending)), "{ending} in {bodies:?}");
        }
        for path in [format!("T/events/{id}"), "T/feed".into()] {
            assert!(app.get(&path).await.text.contains(data), "{data} in {path}");
        }
    }
}

#[tokio::test]
async fn a_body_is_json_whatever_its_content_type_or_byte_order_mark() {
    let app = TestApp::start().await;
    for content_type in ["application/x-www-form-urlencoded", "text/plain; charset=latin1", "application/json"] {
        let body = "\u{feff}{\"type\": \"a.b\",\r\n \"data\": \"é\"}\r\n";
        let accepted = app.act("T/events").header("content-type", content_type).body(body).await.expect(202);
        assert_eq!(app.read(format!("T/events/{}", text(&accepted["id"]))).await["data"], "é");
    }
}

#[tokio::test]
async fn bad_events_are_refused_by_name_and_store_nothing() {
    let (app, receiver) = (TestApp::with(|config| config.max_payload_bytes = 1000).await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let good = json!({"type": "a.b", "data": 1});
    let with = |changes| merged(good.clone(), changes);
    let cases = [
        (json!({"data": 1}), 400, "type"),
        (json!({"type": "a.b"}), 400, "data"),
        (with(json!({"colour": "red"})), 400, "colour"),
        (with(json!({"type": 7})), 400, "type"),
        (with(json!({"type": ""})), 400, "type"),
        (with(json!({"type": "a..b"})), 400, "type"),
        (with(json!({"type": "a b"})), 400, "type"),
        (with(json!({"type": "a.*"})), 400, "type"),
        (with(json!({"type": "a".repeat(129)})), 400, "type"),
        (with(json!({"occurredAt": "yesterday"})), 400, "occurredAt"),
        (with(json!({"apiVersion": "2031-01-01"})), 400, "apiVersion"),
        (with(json!({"tags": (0..11).map(|n| n.to_string()).collect::<Vec<_>>()})), 400, "tags"),
        (with(json!({"tags": ["t".repeat(129)]})), 400, "tags"),
        (with(json!({"data": (0..65).fold(json!(1), |inner, _| json!([inner]))})), 400, "data"),
        (with(json!({"data": "x".repeat(999)})), 413, "data"),
    ];
    for (event, status, field) in cases {
        app.post("T/events", event.clone()).await.refused(status, field);
        let batch = app.post("T/events/batch", json!({"events": [good, event]})).await;
        batch.refused(status, field);
        batch.refused(status, "events[1]");
    }
    let malformed: [(&[u8], _); 5] = [
        (b"", "type"),
        (br#"{"type":"a.b","data":"#, "JSON"),
        (br#"{"type":"a.b","data":1} trailing"#, "JSON"),
        (b"{'type':'a.b'}", "JSON"),
        (b"{\"type\":\"a.b\",\"data\":\"\xff\"}", "UTF-8"),
    ];
    for (body, cause) in malformed {
        app.act("T/events").body(body).await.refused(400, cause);
    }
    app.in_tenant("nobody").post("T/events", good.clone()).await.refused(404, "tenant");
    assert!(app.list("T/events").await.is_empty());

    app.publish(&"a".repeat(128), json!("x".repeat(998))).await;
    receiver.stays_at(1).await;
}

#[tokio::test]
async fn a_batch_is_accepted_in_order_and_within_its_limits() {
    let (app, receiver) = (TestApp::with(|config| config.hold = true).await, Receiver::start());
    let batch = |count| json!({"events": vec![json!({"type": "a.b", "data": 1}); count]});

    let mut ids = app.publish_many(1000, |n| json!({"type": "a.b", "data": n})).await;
    assert_eq!(app.read(format!("T/events/{}", ids[700])).await["data"], 700);

    app.post("T/events/batch", batch(1001)).await.refused(413, "events");
    for _ in 0..11 {
        app.subscribe(&receiver, json!({})).await;
    }
    app.post("T/events/batch", batch(1000)).await.refused(413, "Split the batch");

    ids.reverse();
    assert_eq!(app.column("T/events", "id").await, ids);
}

#[tokio::test]
async fn an_event_is_read_back_with_its_deliveries() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let event =
        json!({"type": "a.b", "data": {"n": 1}, "tags": ["order:1"], "occurredAt": "2026-06-30T23:30:00-02:00"});
    let id = app.publish_event(event).await;
    let delivery = app.delivery(&endpoint, &id, json!({"status": "succeeded"})).await;

    let summary = json!({"id": id, "type": "a.b", "occurredAt": "2026-07-01T01:30:00.000Z",
        "apiVersion": "2026-07-01", "tags": ["order:1"], "livemode": true});
    let whole = merged(summary.clone(), json!({"data": {"n": 1}, "deliveries": [delivery]}));
    assert_has(&app.read(format!("T/events/{id}")).await, whole);
    let listed = app.list("T/events").await.remove(0);
    assert_has(&listed, summary);
    assert_eq!((listed.get("data"), listed.get("deliveries")), (None::<&Value>, None));

    let request = receiver.request(1).await;
    assert_eq!(request.json()["occurred_at"], "2026-07-01T01:30:00.000Z");
    assert!(!format!("{request:?}").contains("order:1"), "receivers don't get tags");
}

#[tokio::test]
async fn an_array_is_never_read_as_an_objects_fields() {
    let app = TestApp::start().await;
    let batch = json!({"events": [["a.b", 1, null, null, [], null, null]]});
    for (call, place) in [
        (app.post("T/events/batch", batch), "events[0]"),
        (app.put("/api/v1/catalog", json!({"events": [["a.b"]]})), "events[0]"),
        (app.put("/api/v1/catalog", json!({"events": [], "versions": [["2026-08-01", {}]]})), "versions[0]"),
    ] {
        let detail = call.await.problem(400, "invalid_request");
        assert!(detail.contains(place) && detail.contains("expected an object"), "{detail}");
    }
}

#[tokio::test]
async fn stray_spaces_round_a_tag_change_nothing() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let event = app.publish_event(json!({"type": "a.b", "data": 1, "tags": ["order:9 "]})).await;
    for tag in ["order:9", "order:9%20", "%20order:9"] {
        assert_eq!(app.column(&format!("T/events?tag={tag}"), "id").await, [&*event], "{tag}");
        assert_eq!(app.column(&format!("T/webhooks/deliveries?tag={tag}"), "eventId").await, [&*event], "{tag}");
    }
}

#[tokio::test]
async fn a_choice_is_written_as_a_string() {
    let app = TestApp::start().await;
    let key = |scope| app.post("/api/v1/keys", json!({"name": "ci", "scopes": [scope]}));
    let profile = |fields| app.put("/api/v1/profiles/acme", fields);
    for (call, field, fix) in [
        (key(json!({"admin": null})), "scopes[0]", "expected a string"),
        (key(json!(5)), "scopes[0]", "expected a string"),
        (key(json!("root")), "scopes[0]", "event:publish"),
        (profile(json!({"envelope": {"bare": null}})), "envelope", "expected a string"),
        (profile(json!({"onExhausted": true})), "onExhausted", "expected a string"),
    ] {
        let detail = call.await.problem(400, "invalid_request");
        assert!(detail.contains(field) && detail.contains(fix), "{detail}");
    }
}
