//! What callers name for themselves, and what follows from it: uids, metadata, channels, external ids, skipping pauses.

use hookwell::domain::access::Role;
use serde_json::json;

use crate::{console::client::Client, harness::*};

#[tokio::test]
async fn a_tenants_id_and_uid_are_taken_for_all_others_until_it_lets_go() {
    let app = TestApp::start().await;
    let acme = json!({"id": "acme", "uid": "org:1", "metadata": {"plan": "pro"}});
    assert_has(&app.post("/api/v1/tenants", acme.clone()).await.expect(201), merged(acme, json!({"updatedAt": START})));
    for (clash, field) in
        [(json!({"id": "org:1"}), "id"), (json!({"uid": "org:1"}), "uid"), (json!({"uid": "acme"}), "uid")]
    {
        app.post("/api/v1/tenants", clash).await.refused(409, field);
    }
    app.put("/api/v1/tenants/org:1", json!({})).await.refused(409, "id");
    app.post("/api/v1/tenants", json!({"uid": "a b"})).await.refused(400, "uid");
    app.post("/api/v1/tenants", json!({"metadata": {"a": "b".repeat(4096)}})).await.refused(400, "metadata");

    app.advance(HOUR);
    let kept = app.put("/api/v1/tenants/acme", app.read("/api/v1/tenants/acme").await).await.expect(200);
    assert_has(&kept, json!({"uid": "org:1", "metadata": {"plan": "pro"}, "createdAt": START, "updatedAt": app.now()}));
    app.delete("/api/v1/tenants/acme").await.expect(204);
    app.post("/api/v1/tenants", json!({"uid": "org:1"})).await.expect(201);
}

#[tokio::test]
async fn an_endpoints_uid_is_unique_within_its_tenant() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let first = app.subscribe(&receiver, json!({"uid": "main", "metadata": {"a": "b"}})).await;
    for uid in ["main", &first.id] {
        app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["*"], "uid": uid}))
            .await
            .refused(409, "uid");
    }
    app.new_tenant("other").await.subscribe(&receiver, json!({"uid": "main"})).await;
    app.advance(HOUR);
    let edited = app.edit(&first, json!({"metadata": null})).await;
    assert_has(&edited, json!({"uid": "main", "updatedAt": app.now()}));
    assert_eq!(edited["metadata"], json!({}));
    app.delete(&first.path).await.expect(204);
    app.subscribe(&receiver, json!({"uid": "main"})).await;
}

#[tokio::test]
async fn an_endpoint_with_channels_gets_only_events_that_share_one_in_a_recovery_too() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let early = app.subscribe(&receiver, json!({"channels": ["eu", "us"]})).await;
    let any = app.subscribe(&receiver, json!({})).await;
    let mut ids = Vec::new();
    for (channels, tags) in [(json!(["eu", "uk"]), ["a"]), (json!(["uk"]), ["eu"]), (json!([]), ["a"])] {
        ids.push(app.publish_event(json!({"type": "a.b", "data": 1, "channels": channels, "tags": tags})).await);
    }
    let late = app.subscribe(&receiver, json!({"channels": ["eu"]})).await;
    app.post(late.to("recover"), json!({"since": START, "includeMissed": true})).await.expect(202);
    app.deliveries("succeeded", 5).await;
    let sent = async |to: &Endpoint| app.column(format!("T/webhooks/deliveries?endpointId={}", to.id), "eventId").await;
    assert_eq!((sent(&early).await, sent(&late).await, sent(&any).await.len()), (ids[..1].into(), ids[..1].into(), 3));
    for (query, expected) in [("channel=eu", &ids[..1]), ("tag=eu", &ids[1..2]), ("tag=a&channel=uk", &ids[..1])] {
        assert_eq!(app.column(format!("T/events?{query}"), "id").await, expected, "{query}");
    }
}

#[tokio::test]
async fn an_external_id_is_taken_for_as_long_as_its_event_is_kept() {
    let app = TestApp::start().await;
    let event = json!({"type": "a.b", "data": 1, "externalId": "order 7"});
    let id = text(&app.post("T/events", event.clone()).idempotency_key("k").await.expect(202)["id"]);
    assert_eq!(app.post("T/events", event.clone()).idempotency_key("k").await.expect(202)["id"], id);
    let renamed = merged(event.clone(), json!({"externalId": "order 8"}));
    app.post("T/events", renamed.clone()).idempotency_key("k").await.problem(409, "idempotency_key_reused");
    app.post("T/events", event.clone()).await.refused(409, "externalId");
    app.post("T/events/batch", json!({"events": [renamed, renamed]})).await.refused(409, "events[1].externalId");
    assert_has(&json!(app.list("T/events").await), json!([{"id": id, "externalId": "order 7"}]));
    assert_eq!(app.column("T/events?externalId=order+7", "id").await, [&*id]);
    let found = Client::user(&app, Role::Owner).await.get("/console/t/default/search?q=order+7").await;
    assert!(found.location().ends_with(&id));

    app.new_tenant("other").await.publish_event(event.clone()).await;
    app.post("T/erasures", json!({"eventId": id})).await.expect(200);
    app.publish_event(event).await;
}

#[tokio::test]
async fn a_skipping_pause_gives_new_events_no_delivery_until_they_are_recovered() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.act(endpoint.to("pause")).await.expect(200);
    let held = app.publish("a.b", json!(1)).await;
    assert_has(&app.post(endpoint.to("pause"), json!({"skip": true})).await.expect(200), json!({"skipping": true}));
    let skipped = app.post("T/events", json!({"type": "a.b", "data": 2})).await.expect(202);
    assert_eq!(skipped["deliveries"], 0);
    assert_has(&app.act(endpoint.to("resume")).await.expect(200), json!({"skipping": false}));
    receiver.request(1).await;
    let after = app.publish("a.b", json!(3)).await;
    app.deliveries("succeeded", 2).await;
    app.post(endpoint.to("recover"), json!({"since": START, "includeMissed": true})).await.expect(202);
    app.deliveries("succeeded", 3).await;
    assert_eq!(receiver.event_ids(), [held, after, text(&skipped["id"])]);
}

#[tokio::test]
async fn a_tenants_rate_limit_holds_for_its_endpoints_until_it_is_lifted() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    app.put("/api/v1/tenants/default", json!({"rateLimitPerSecond": 0.1})).await.expect(200);
    app.publish_many(3, |n| json!({"type": "a.b", "data": n})).await;
    receiver.stays_at(1).await;
    app.put("/api/v1/tenants/default", json!({"rateLimitPerSecond": null})).await.expect(200);
    app.deliveries("succeeded", 3).await;
}

#[tokio::test]
async fn an_archived_type_is_hidden_and_keeps_its_subscribers_and_a_schema_can_only_document() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    let entry = json!({"archived": true, "deprecated": true, "enforceSchema": false, "schema": {"type": "string"}});
    app.put("/api/v1/catalog/events/a.b", entry.clone()).await.expect(200);
    assert_has(&app.read("/api/v1/catalog").await, json!({"events": [entry]}));
    assert_eq!(app.read("T/webhooks/catalog").await["events"], json!([]));
    app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["a.b"]})).await.refused(400, "archived");
    app.edit(&endpoint, json!({"description": "kept"})).await;
    app.publish("a.b", json!(1)).await;
    receiver.request(1).await;

    app.put("/api/v1/catalog/events/a.b", json!({"enforceSchema": null})).await.expect(200);
    app.post("T/events", json!({"type": "a.b", "data": 1})).await.problem(400, "schema_violation");
    app.put("/api/v1/catalog/events/a.b", json!({"enforceSchema": false, "schema": {"type": 7}})).await.expect(200);
    app.put("/api/v1/catalog/events/a.b", json!({"enforceSchema": true})).await.refused(400, "schema");
}

#[tokio::test]
async fn the_svix_profile_sends_the_bare_data_under_both_prefixes_and_each_attempt_has_an_id() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    app.put("/api/v1/profiles/svix.v1", json!({})).await.refused(409, "built-in");
    let endpoint = app.subscribe(&receiver, json!({"profile": "svix.v1"})).await;
    let event = app.publish("a.b", json!({"n": 1})).await;
    let delivery = app.run_schedule(&endpoint, &event).await;
    let request = receiver.request(8).await;
    assert_eq!(
        (request.json(), request.header("svix-signature")),
        (json!({"n": 1}), request.header("webhook-signature"))
    );
    let attempts = app.detail(&delivery).await["attempts"].take();
    let ids: std::collections::BTreeSet<_> = attempts.as_array().unwrap().iter().map(|it| text(&it["id"])).collect();
    assert_eq!(ids.len(), 8);
    let search = format!("/console/t/default/search?q={}", ids.first().unwrap());
    assert!(Client::user(&app, Role::Owner).await.get(&search).await.location().ends_with(&text(&delivery["id"])));
}
