//! Hookwell's own events, published to the built-in tenant `hookwell`.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn an_outage_raises_one_alert_and_its_end_another() {
    let mut app = TestApp::with(|config| config.public_url = Some("https://hooks.example".parse().unwrap())).await;
    let (alerts, receiver) = (Receiver::start(), Receiver::answering(500));
    app.in_tenant("hookwell").subscribe(&alerts, json!({})).await;
    let endpoint = app.subscribe(&receiver, one_attempt()).await;
    let event = |n| json!({"type": "a.b", "data": n});
    app.publish_many(4, event).await;
    app.deliveries("dead_lettered", 4).await;
    alerts.stays_at(0).await;

    app.publish_many(1, event).await;
    let failing = alerts.request(1).await.json();
    let data = json!({"tenantId": "default", "endpointId": endpoint.id, "cause": "http_status"});
    assert_has(&failing, json!({"type": "hookwell.endpoint.failing", "tenant": "hookwell", "data": {"object": data}}));
    let link = text(&failing["data"]["object"]["consoleUrl"]);
    assert!(link.starts_with("https://hooks.example/") && link.contains(&endpoint.id), "{link}");
    assert!(text(&failing["data"]["object"]["summary"]).contains("127.0.0.1"));

    app.restart().await;
    app.publish_many(12, event).await;
    app.deliveries("dead_lettered", 17).await;
    alerts.stays_at(1).await;

    receiver.answer(200);
    app.publish_many(3, event).await;
    app.deliveries("succeeded", 3).await;
    alerts.stays_at(2).await;
    let recovered =
        json!({"type": "hookwell.endpoint.recovered", "data": {"object": {"endpointId": endpoint.id, "cause": null}}});
    assert_has(&alerts.request(2).await.json(), recovered);
    assert_eq!(app.list("T/events").await.len(), 20, "other tenants don't see alerts");
}

#[tokio::test]
async fn an_automatic_pause_raises_an_alert_but_failing_to_send_it_raises_none() {
    let (app, down) = (TestApp::start().await, Receiver::answering(500));
    let built_in = app.in_tenant("hookwell");
    let alerting = built_in.subscribe(&down, json!({"retryDelaysSeconds": [1, 1, 1, 1, 1]})).await;
    let endpoint = app.subscribe(&down, json!({"retryDelaysSeconds": []})).await;

    app.publish_many(3, |n| json!({"type": "a.b", "data": n})).await;

    app.until(&endpoint.path, json!({"status": "paused"})).await;
    let mut alerts = built_in.until("T/events", json!({"items": [{"type": "hookwell.endpoint.paused"}]})).await;
    let alert = text(&alerts["items"][0]["id"].take());
    for count in 1..=6 {
        built_in.delivery(&alerting, &alert, json!({"attemptCount": count})).await;
        app.advance(SECOND);
    }
    built_in.until(&alerting.path, json!({"status": "paused"})).await;
    assert_eq!(built_in.column("T/events", "id").await, [alert]);
}

#[tokio::test]
async fn dead_letters_are_told_of_with_their_count_at_most_hourly_for_each_endpoint() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let first = app.subscribe(&receiver, merged(one_attempt(), json!({"eventFilters": ["a.*"]}))).await;
    let second = app.subscribe(&receiver, merged(one_attempt(), json!({"eventFilters": ["b.*"]}))).await;
    let lose = async |app: &TestApp, event_type: &str, count| {
        app.publish_many(count, |n| json!({"type": event_type, "data": n})).await;
        app.deliveries("pending", 0).await;
    };
    let told_after = async |app: &TestApp, wait| {
        app.advance(wait);
        hookwell::upkeep::dead_letters::pass(app.server().app()).await.unwrap();
        let mut feed = app.in_tenant("hookwell").read("T/feed").await;
        let alerts = feed["items"].as_array_mut().unwrap().iter_mut();
        let alerts = alerts.filter(|alert| alert["type"] == "hookwell.delivery.dead_lettered");
        json!(alerts.map(|alert| alert["data"]["object"].take()).collect::<Vec<_>>())
    };

    lose(&app, "a.b", 3).await;
    app.post(first.to("test"), json!({"eventType": "a.b"})).await.expect(202);
    app.deliveries("dead_lettered", 4).await;
    let burst = json!({"endpointId": first.id, "tenantId": "default", "count": 3, "cause": "http_status"});
    assert_has(&told_after(&app, 5 * SECOND).await, json!([burst]));

    lose(&app, "a.b", 7).await;
    lose(&app, "b.c", 1).await;
    let other = json!({"endpointId": second.id, "count": 1});
    assert_has(&told_after(&app, HOUR - SECOND).await, json!([burst, other]));
    app.restart().await;
    lose(&app, "a.b", 2).await;
    let rest = json!({"endpointId": first.id, "count": 9});
    assert_has(&told_after(&app, SECOND).await, json!([burst, other, rest]));
    assert_eq!(told_after(&app, DAY).await.as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn other_tenants_cannot_publish_or_see_alert_types() {
    let app = TestApp::start().await;

    app.post("T/events", json!({"type": "hookwell.endpoint.failing", "data": {}})).await.refused(400, "hookwell");

    assert_eq!(app.read("T/webhooks/catalog").await["events"], json!([]));
    let catalog = app.in_tenant("hookwell").get("T/webhooks/catalog").await.text;
    for name in ["endpoint.failing", "endpoint.recovered", "endpoint.paused", "storage.low", "replica.lagging"] {
        assert!(catalog.contains(&format!("hookwell.{name}")), "{name} in {catalog}");
    }
}

#[tokio::test]
async fn low_storage_raises_one_alert_until_there_has_been_room_again() {
    // Held, so that the server's own look at the real disk adds nothing.
    let app = TestApp::with(|config| config.hold = true).await;
    let (built_in, watch) = (app.in_tenant("hookwell"), hookwell::upkeep::disk::Watch::default());

    for (percent_free, alerts) in [(50, 0), (9, 1), (5, 1), (11, 1), (9, 1), (50, 1), (9, 2)] {
        watch.observe(app.server().app(), percent_free << 20, 100 << 20).await.unwrap();
        assert_eq!(built_in.column("T/events", "type").await, vec!["hookwell.storage.low"; alerts]);
    }

    let alert = built_in.read("T/feed").await["items"][0]["data"]["object"].take();
    assert_has(&alert, json!({"tenantId": null, "endpointId": null, "cause": null}));
}
