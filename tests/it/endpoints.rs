//! An endpoint's life: creating, editing, pausing, testing and deleting it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_new_endpoint_shows_its_secret_once() {
    let app = TestApp::with(|config| config.default_profile = "nerova".into()).await;
    let receiver = Receiver::start();
    let body = json!({"url": receiver.url(), "eventFilters": ["a.*"], "description": "Orders"});

    let created = app.post("T/webhooks", body.clone()).await.expect(201);

    let defaults = json!({"status": "active", "mode": "live", "apiVersion": "2026-07-01", "profile": "nerova",
        "previousSecretExpiresAt": null, "pausedAt": null, "pausedReason": null, "createdAt": START,
        "lastDelivery": null, "expiredUnsent": 0, "maxConcurrency": 32});
    assert_has(&created, merged(body, defaults));
    let (id, secret) = (text(&created["id"]), text(&created["secret"]));
    assert!(id.strip_prefix("wh_").unwrap().chars().all(|c| c.is_ascii_alphanumeric()));
    assert_eq!(BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap().len(), 24);

    let stored = merged(created, json!({"secret": null}));
    assert_eq!(app.read(format!("T/webhooks/{id}")).await, stored);
    let newer = app.subscribe(&receiver, json!({})).await;
    assert_has(&app.read("T/webhooks").await, json!([{"id": newer.id, "secret": null}, stored]));

    app.publish("b.c", json!(1)).await;
    app.until(&newer.path, json!({"lastDelivery": {"at": START, "status": "succeeded", "responseStatusCode": 200}}))
        .await;
}

#[tokio::test]
async fn bad_settings_are_refused_by_name_and_change_nothing() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let before = app.read("T/webhooks").await;
    let good = json!({"url": receiver.url(), "eventFilters": ["*"]});
    let many = |count| (0..count).map(|n| format!("type.n{n}")).collect::<Vec<_>>();
    for (field, value) in [
        ("url", json!(null)),
        ("url", json!("/hook")),
        ("url", json!(format!("ftp://{}/", receiver.address))),
        ("url", json!(format!("{}/{}", receiver.url(), "x".repeat(2048)))),
        ("eventFilters", json!([])),
        ("eventFilters", json!("*")),
        ("eventFilters", json!(["a*"])),
        ("eventFilters", json!(["*.created"])),
        ("eventFilters", json!(["a.*.b"])),
        ("eventFilters", json!(many(101))),
        ("event_filters", json!(["*"])),
        ("profile", json!("unheard-of")),
        ("apiVersion", json!("2031-01-01")),
        ("apiVersion", json!("latest")),
        ("retryDelaysSeconds", json!([0])),
        ("retryDelaysSeconds", json!([86401])),
        ("retryDelaysSeconds", json!(vec![1; 26])),
        ("timeoutSeconds", json!(0)),
        ("timeoutSeconds", json!(61)),
        ("maxConcurrency", json!(0)),
        ("maxConcurrency", json!(257)),
        ("rateLimitPerSecond", json!(0)),
        ("rateLimitPerSecond", json!(-1)),
        ("ordered", json!("yes")),
    ] {
        let body = merged(good.clone(), json!({field: value}));
        app.post("T/webhooks", body.clone()).await.refused(400, field);
        app.put(&endpoint.path, body).await.refused(400, field);
    }
    app.post("T/webhooks", json!({"url": receiver.url()})).await.refused(400, "eventFilters");
    for secret in ["short", &"x".repeat(257), "sixteen or more but\nnot printable"] {
        app.post("T/webhooks", merged(good.clone(), json!({"secret": secret}))).await.refused(400, "secret");
        app.post(endpoint.to("rotate-secret"), json!({"secret": secret})).await.refused(400, "secret");
    }
    app.post(endpoint.to("rotate-secret"), json!({"graceSeconds": 604_801})).await.refused(400, "graceSeconds");
    app.post(endpoint.to("resume"), json!({"redrive": true})).await.refused(400, "redrive");
    assert_eq!(app.read("T/webhooks").await, before);

    let largest = json!({"eventFilters": many(100), "retryDelaysSeconds": vec![86400; 25], "timeoutSeconds": 60,
        "maxConcurrency": 256});
    assert_has(&app.edit(&endpoint, largest.clone()).await, largest);
}

#[tokio::test]
async fn an_edit_keeps_options_that_are_left_out_and_resets_those_that_are_null() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let options = json!({"description": "Orders", "profile": "neltava", "timeoutSeconds": 3, "maxConcurrency": 2});
    let endpoint = app.subscribe(&receiver, options).await;
    let before = app.read(&endpoint.path).await;
    assert_eq!(app.edit(&endpoint, json!({"id": "wh_other", "status": "paused", "expiredUnsent": 9})).await, before);

    let body = json!({"url": receiver.url(), "eventFilters": ["b.*"], "maxConcurrency": null, "profile": null});
    let edited = app.put(&endpoint.path, body).await.expect(200);

    let changes = json!({"eventFilters": ["b.*"], "description": null, "maxConcurrency": 32, "profile": "hookwell"});
    assert_eq!(edited, merged(before, changes));
    assert_eq!(app.post("T/events", json!({"type": "a.b", "data": 1})).await.expect(202)["deliveries"], 0);
}

#[tokio::test]
async fn a_retry_goes_to_the_url_as_it_is_then() {
    let (app, old, new) = (TestApp::start().await, Receiver::answering(404), Receiver::start());
    let endpoint = app.subscribe(&old, json!({})).await;
    let event = app.publish("a.b", json!(1)).await;
    app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;

    let moved = format!("{}/A%2fb//c?x=1&x=%20&y", new.url());
    app.edit(&endpoint, json!({"url": moved})).await;
    app.advance(10 * MINUTE);

    let delivery = app.delivery(&endpoint, &event, json!({"status": "succeeded", "requestUrl": moved})).await;
    assert_eq!(new.request(1).await.line, "POST /hook/A%2fb//c?x=1&x=%20&y HTTP/1.1");
    assert_has(&app.detail(&delivery).await["attempts"], json!([{"requestUrl": old.url()}, {"requestUrl": moved}]));
}

#[tokio::test]
async fn a_paused_endpoint_loses_nothing_even_of_what_was_about_to_go() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1})).await;
    receiver.hold();
    app.publish_many(5, |n| json!({"type": "a.b", "data": n})).await;
    receiver.stays_at(1).await;

    let paused = app.act(endpoint.to("pause")).await.expect(200);
    assert_has(&paused, json!({"status": "paused", "pausedReason": "manual", "pausedAt": START}));
    app.advance(SECOND);
    assert_eq!(app.act(endpoint.to("pause")).await.expect(200), paused);
    receiver.release();
    app.deliveries("succeeded", 1).await;
    let held = app.publish("a.b", json!(5)).await;
    receiver.stays_at(1).await;
    app.advance(7 * DAY);
    app.restart().await;
    receiver.stays_at(1).await;
    app.delivery(&endpoint, &held, json!({"status": "pending", "waitingOn": "paused", "attemptCount": 0})).await;

    for _ in 0..2 {
        let resumed = app.act(endpoint.to("resume")).await.expect(200);
        assert_has(&resumed, json!({"status": "active", "pausedReason": null, "pausedAt": null}));
    }
    app.deliveries("succeeded", 6).await;
    receiver.stays_at(6).await;
}

#[tokio::test]
async fn deleting_an_endpoint_cancels_what_waits_and_keeps_the_ledger() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1})).await;
    app.publish("a.b", json!("sent")).await;
    app.deliveries("succeeded", 1).await;
    receiver.answer(500);
    receiver.hold();
    app.publish_many(3, |n| json!({"type": "a.b", "data": n})).await;
    receiver.request(2).await;

    app.delete(&endpoint.path).await.expect(204);

    assert_eq!(
        app.column("T/webhooks/deliveries", "status").await,
        ["cancelled", "cancelled", "cancelled", "succeeded"]
    );
    receiver.release();
    app.get(&endpoint.path).await.refused(404, "");
    assert_eq!(app.read("T/webhooks").await, json!([]));
    app.publish("a.b", json!("later")).await;
    app.advance(DAY);
    receiver.stays_at(2).await;
    let cancelled = app.deliveries("cancelled", 3).await;
    app.redrive(&cancelled[0], json!({"force": true})).await.refused(400, "");
}

#[tokio::test]
async fn a_test_goes_to_one_endpoint_through_the_real_retries_and_never_pauses_it() {
    let (app, receiver, bystander) = (TestApp::start().await, Receiver::start(), Receiver::start());
    app.put("/api/v1/catalog/events/a.sampled", json!({"sample": {"from": "catalog"}})).await.expect(200);
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["other"], "retryDelaysSeconds": [5]})).await;
    app.subscribe(&bystander, json!({})).await;
    let cases = [
        (json!({"eventType": "a.sampled", "data": [1]}), json!([1])),
        (json!({"eventType": "a.sampled"}), json!({"from": "catalog"})),
        (json!({"eventType": "a.plain"}), json!({})),
    ];
    for (index, (body, data)) in cases.into_iter().enumerate() {
        app.post(endpoint.to("test"), body).await.expect(202);
        let sent = receiver.request(index + 1).await.json();
        assert_eq!((&sent["livemode"], &sent["data"]["object"]), (&json!(false), &data));
    }

    receiver.answer(500);
    let queued = app.post(endpoint.to("test"), json!({"eventType": "a.plain"})).await.expect(202);
    let delivery = app.run_schedule(&endpoint, &receiver.request(4).await.event_id()).await;
    assert_has(
        &delivery,
        json!({"id": queued["deliveryId"], "livemode": false, "status": "dead_lettered", "attemptCount": 2}),
    );
    assert_eq!(app.read(&endpoint.path).await["status"], "active");
    assert_eq!(bystander.count(), 0);

    app.act(endpoint.to("pause")).await.expect(200);
    app.post(endpoint.to("test"), json!({"eventType": "a.plain"})).await.problem(400, "endpoint_paused");
}

#[tokio::test]
async fn a_tenant_has_at_most_a_thousand_endpoints() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let first = app.subscribe(&receiver, json!({})).await;
    for _ in 0..37 {
        futures_util::future::join_all((0..27).map(|_| app.subscribe(&receiver, json!({})))).await;
    }

    app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["*"]})).await.refused(409, "1000");

    app.delete(&first.path).await.expect(204);
    app.subscribe(&receiver, json!({})).await;
}

#[tokio::test]
async fn a_value_of_the_wrong_kind_is_refused_in_the_terms_of_json() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for (option, expected) in [
        (json!({"timeoutSeconds": "5"}), "expected a whole number"),
        (json!({"maxConcurrency": -1}), "expected a whole number"),
        (json!({"rateLimitPerSecond": "fast"}), "expected a number"),
        (json!({"eventFilters": "*"}), "expected an array"),
        (json!({"headers": ["x-team"]}), "expected an object"),
    ] {
        let body = merged(json!({"url": receiver.url(), "eventFilters": ["*"]}), option);
        app.post("T/webhooks", body).await.refused(400, expected);
    }
    app.post("T/events/batch", json!({"events": ["a.b"]})).await.refused(400, "expected an object");
}
