//! Messages and attempts: finding them, sending them again, and expunging them.

use super::{conventions::walk, *};

#[tokio::test]
async fn filters_select_the_same_messages_in_every_list() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::status(if request.body.contains("bad") { 404 } else { 200 }));
    acme(&app, &receiver).await;
    let mut ids = Vec::new();
    for fields in [
        json!({"eventType": "a", "channels": ["eu"], "tags": ["t"]}),
        json!({"eventType": "b", "channels": ["eu"], "payload": {"bad": true}}),
        json!({"eventType": "c", "tags": ["t"]}),
    ] {
        ids.push(send(&app, fields).await);
        app.until(format!("{ACME}/attempt/msg/{}", ids.last().unwrap()), json!({"data": [{}]})).await;
        app.advance(SECOND);
    }
    let lists = [
        (format!("{ACME}/msg"), "id"),
        (format!("{MAIN}/msg"), "id"),
        (format!("{ACME}/attempt/endpoint/main"), "msgId"),
    ];
    for (query, lists, expected) in [
        ("event_types=a,c", &lists[..], &[2, 0][..]),
        ("event_types=a&event_types=b", &lists, &[1, 0]),
        ("channel=eu&tag=t", &lists, &[0]),
        ("after=2026-07-01T12:00:00Z&before=2026-07-01T12:00:02Z", &lists, &[1]),
        ("status=0", &lists[1..], &[2, 0]),
        ("status=3", &lists[1..2], &[1]),
        ("status=2&status_code_class=400", &lists[2..], &[1]),
    ] {
        for (list, field) in lists {
            let found = column(&app.read(format!("{list}?{query}")).await, field);
            assert_eq!(found, Vec::from_iter(expected.iter().map(|index| ids[*index].clone())), "{list}?{query}");
        }
    }
    assert_eq!(
        app.read(format!("{MAIN}/stats")).await,
        json!({"success": 2, "pending": 0, "sending": 1, "fail": 0, "canceled": 0})
    );
}

#[tokio::test]
async fn a_busy_endpoints_attempts_are_found_among_its_neighbours() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let native = acme(&app, &receiver).await;
    native.subscribe(&receiver, json!({"eventFilters": ["odd"]})).await;
    let mut ids =
        native.publish_many(2100, |n| json!({"type": if n % 9 == 0 { "odd" } else { "a.b" }, "data": n})).await;
    app.until(format!("{MAIN}/stats"), json!({"success": 2100})).await;
    ids.reverse();
    assert_eq!(walk(&app, &format!("{ACME}/attempt/endpoint/main?"), "msgId", 250).await, ids);
    assert_eq!(app.read(format!("{ACME}/msg/{}", ids[0])).await["payload"], json!({"value": 2099}));
}

#[tokio::test]
async fn replaying_sends_what_was_missed_and_recovering_sends_what_failed() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let native = acme(&app, &receiver).await;
    let failed = send(&app, json!({})).await;
    native.deliveries("retrying", 1).await;
    receiver.answer(200);
    patch(&app, MAIN, json!({"eventTypes": ["other"]})).await.expect(200);
    let missed = send(&app, json!({})).await;
    patch(&app, MAIN, json!({"eventTypes": null})).await.expect(200);

    app.post(format!("{MAIN}/replay-missing"), json!({"since": START})).await.expect(202);
    receiver.stays_at(2).await;
    assert_has(
        &app.post(format!("{MAIN}/recover"), json!({"since": START})).await.expect(202),
        json!({"updatedAt": START}),
    );
    receiver.stays_at(3).await;
    assert_eq!(receiver.event_ids(), [&*failed, &missed, &failed]);
}

#[tokio::test]
async fn what_is_expunged_is_in_no_file_and_is_never_sent_again_but_its_record_stays() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|_| Answer::response(500, &[], "private answer"));
    let native = acme(&app, &receiver).await;
    let templated =
        native.subscribe(&receiver, merged(one_attempt(), json!({"bodyTemplate": "{{ data.object }}"}))).await;
    let id = send(&app, json!({"payload": {"a": "private payload"}, "eventId": "kept"})).await;
    let attempts = app.until(format!("{ACME}/attempt/msg/kept"), json!({"data": [{}, {}]})).await;

    app.delete(format!("{ACME}/msg/kept/content")).await.expect(204);
    for attempt in column(&attempts, "id") {
        app.delete(format!("{ACME}/msg/kept/attempt/{attempt}/content")).await.expect(204);
    }
    assert_has(&app.read(format!("{ACME}/msg/{id}")).await, json!({"eventId": "kept", "payload": {"expired": true}}));
    let record = json!({"response": "EXPUNGED", "responseStatusCode": 500});
    assert_has(&app.read(format!("{ACME}/attempt/msg/kept")).await, json!({"data": [record, record]}));

    let late = native.subscribe(&receiver, json!({})).await;
    for endpoint in ["main", &templated.id, &late.id] {
        assert_refused(&app.act(format!("{ACME}/msg/kept/endpoint/{endpoint}/resend")).await, 400, "not_redrivable");
    }
    for endpoint in [&templated, &late] {
        native.post(endpoint.to("recover"), json!({"since": START, "includeMissed": true})).await.expect(202);
    }
    app.advance(HOUR);
    receiver.stays_at(2).await;
    assert_eq!(native.read("T/feed").await["items"], json!([]));
    assert_eq!(files_holding(&app.config.data, "private "), Vec::<std::path::PathBuf>::new());
}
