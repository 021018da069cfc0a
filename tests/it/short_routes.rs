//! `/v1/webhooks`, as a client written for Neltava calls it.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_client_creates_lists_watches_and_deletes_an_endpoint() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let acme = app.new_tenant("acme").await;
    let client = acme.new_key(&["webhook:manage"], &["acme"]).await;
    let (url, events) = (receiver.url(), json!(["decision.created"]));

    let created = client.post("/v1/webhooks", json!({"url": url, "events": events})).await.expect(201);

    let (id, secret) = (text(&created["id"]), text(&created["secret"]));
    assert_eq!(created, json!({"id": id, "url": url, "events": events, "secret": secret}));
    let listed = json!({"data": [{"id": id, "url": url, "events": events, "created_at": START}]});
    assert_eq!(client.read("/v1/webhooks").await, listed);
    assert_has(&acme.read("T/webhooks").await, json!([{"id": id, "profile": "neltava"}]));

    let event = acme.publish("decision.created", json!({})).await;
    acme.deliveries("retrying", 1).await;
    receiver.answer(200);
    app.advance(30 * SECOND);
    receiver.request(2).await.assert_signed("x-neltava-signature", &[&secret]);
    let attempt = |fields| merged(json!({"webhook_id": id, "event_id": event, "type": "decision.created"}), fields);
    let attempts = [
        attempt(json!({"attempt": 2, "status_code": 200, "error": null, "created_at": app.now()})),
        attempt(json!({"attempt": 1, "status_code": 500, "created_at": START})),
    ];
    let found = client.until("/v1/webhooks/deliveries", json!({"data": attempts})).await;
    assert!(found["data"][1]["error"].is_string() && found["data"][1]["duration_ms"].is_u64(), "{found}");

    acme.publish_many(100, |n| json!({"type": "decision.created", "data": n})).await;
    acme.deliveries("succeeded", 101).await;
    assert_has(
        &client.read("/v1/webhooks/deliveries").await,
        json!({"data": vec![json!({"attempt": 1, "status_code": 200}); 100]}),
    );

    client.delete(format!("/v1/webhooks/{id}")).await.expect(204);
    assert_eq!(client.read("/v1/webhooks").await, json!({"data": []}));
}

#[tokio::test]
async fn no_events_means_everything_future_types_too() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let create = async || app.post("/v1/webhooks", json!({"url": receiver.url()})).await.expect(201)["events"].take();
    assert_eq!(create().await, json!(["*"]));
    app.put("/api/v1/catalog", json!({"events": [{"type": "a.live"}, {"type": "a.soon", "live": false}]}))
        .await
        .expect(200);
    assert_eq!(create().await, json!(["a.live"]));

    app.publish("a.future", json!({})).await;

    receiver.stays_at(2).await;
}

#[tokio::test]
async fn an_unclear_tenant_or_a_bad_list_is_refused() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.new_tenant("acme").await;
    app.new_key(&["webhook:manage"], &["acme", "default"]).await.get("/v1/webhooks").await.refused(400, "tenant");
    for events in [json!([]), json!(["a b"]), json!((0..11).map(|n| format!("type.n{n}")).collect::<Vec<_>>())] {
        app.post("/v1/webhooks", json!({"url": receiver.url(), "events": events})).await.refused(400, "events");
    }
}
