//! `Idempotency-Key`: a repeat changes nothing and gets the first reply.

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn concurrent_repeats_make_one_change_and_a_restart_forgets_nothing() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let event = json!({"type": "a.b", "data": 1});
    let requests = [
        ("T/events".to_owned(), event.clone(), 202),
        ("T/events/batch".into(), json!({"events": [event, event]}), 202),
        ("T/webhooks".into(), json!({"url": receiver.url(), "eventFilters": ["none"]}), 201),
        (endpoint.to("rotate-secret"), json!({}), 200),
        (endpoint.to("test"), json!({"eventType": "a.b"}), 202),
        ("/v1/webhooks".into(), json!({"url": receiver.url(), "events": ["none"]}), 201),
        ("/api/v1/tenants".into(), json!({}), 201),
        ("/api/v1/keys".into(), json!({"name": "ci", "scopes": ["event:read"]}), 201),
    ];
    let mut firsts = Vec::new();
    for (path, body, status) in &requests {
        let replies = join_all((0..12).map(|_| app.post(path, body.clone()).idempotency_key(path).into_future())).await;
        let fresh: Vec<_> = replies.iter().filter(|reply| reply.header("idempotent-replayed").is_none()).collect();
        assert_eq!(fresh.len(), 1, "{path}");
        assert!(replies.iter().all(|reply| reply.expect(*status) == fresh[0].expect(*status)), "{path}");
        firsts.push(fresh[0].text.clone());
    }

    app.advance(HOUR);
    app.restart().await;
    for ((path, body, status), first) in requests.into_iter().zip(firsts) {
        let repeat = app.post(&path, body).idempotency_key(&path).await;
        assert_eq!((repeat.status, repeat.header("idempotent-replayed"), &repeat.text), (status, Some("true"), &first));
    }
    app.deliveries("succeeded", 4).await;
    receiver.stays_at(4).await;
    assert_eq!(app.read("T/webhooks").await.as_array().unwrap().len(), 3);
    assert_eq!(app.list("/api/v1/keys").await.len(), 1);
}

#[tokio::test]
async fn a_key_is_spent_by_one_request_and_not_by_a_refused_one() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let cases = [
        ("T/events", json!({"type": "a.b", "data": 1}), json!({"type": "a b"}), json!({"data": 2}), 202),
        (
            "T/webhooks",
            json!({"url": receiver.url(), "eventFilters": ["*"]}),
            json!({"profile": "none"}),
            json!({"description": "x"}),
            201,
        ),
    ];
    for (path, good, bad, different, status) in cases {
        let send = |changes, key: &str| app.post(path, merged(good.clone(), changes)).idempotency_key(key);
        send(bad, path).await.refused(400, "");
        send(json!({}), path).await.expect(status);
        send(different, path).await.problem(409, "idempotency_key_reused");
        send(json!({}), &"k".repeat(256)).await.refused(400, "Idempotency-Key");
        send(json!({}), &"k".repeat(255)).await.expect(status);
    }

    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.act(endpoint.to("pause")).idempotency_key("one").await.expect(200);
    app.act(endpoint.to("resume")).idempotency_key("one").await.problem(409, "idempotency_key_reused");
    for _ in 0..2 {
        app.delete(&endpoint.path).idempotency_key("delete").await.expect(204);
    }
}

#[tokio::test]
async fn a_publish_key_belongs_to_the_tenant_and_lasts_as_long_as_its_event() {
    let app = TestApp::start().await;
    let event = json!({"type": "a.b", "data": 1});
    let publish = async |api: &Api| api.post("T/events", event.clone()).idempotency_key("order-1").await.expect(202);
    let first = publish(&app).await;

    app.advance(29 * DAY);
    assert_eq!(publish(&app.new_key(&["event:publish"], &[]).await).await, first);
    assert_ne!(publish(&app.new_tenant("other").await).await["id"], first["id"]);

    let keyed = |key: &str, data: u8| json!({"type": "a.b", "data": data, "idempotencyKey": key});
    let batch = json!({"events": [keyed("order-1", 1), keyed("order-2", 2), keyed("order-2", 2)]});
    let items = app.post("T/events/batch", batch).await.expect(202)["items"].take();
    assert_eq!((&items[0], &items[1]), (&first, &items[2]));
    let conflicting = json!({"events": [keyed("order-3", 3), keyed("order-2", 9)]});
    assert!(app.post("T/events/batch", conflicting).await.problem(409, "idempotency_key_reused").contains("events[1]"));
    assert_eq!(app.list("T/events").await.len(), 2, "a batch is all or none");

    app.advance(2 * DAY);
    app.until("T/events", json!({"items": [{"id": items[1]["id"]}]})).await;
    assert_ne!(publish(&app).await["id"], first["id"]);
}

#[tokio::test]
async fn other_keys_belong_to_the_api_key_and_tenant_and_last_a_day() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let body = json!({"url": receiver.url(), "eventFilters": ["*"]});
    let create =
        async |api: &Api| api.post("T/webhooks", body.clone()).idempotency_key("k").await.expect(201)["id"].take();
    let first = create(&app).await;

    assert_ne!(create(&app.new_key(&["webhook:manage"], &[]).await).await, first);
    assert_ne!(create(&app.new_tenant("other").await).await, first);
    app.advance(DAY - SECOND);
    assert_eq!(create(&app).await, first);
    app.advance(2 * SECOND);
    assert_ne!(create(&app).await, first);
}

#[tokio::test]
async fn a_batchs_key_lasts_as_long_as_any_of_its_events() {
    for order in [[2, 1, 0], [1, 2, 0], [0, 2, 1]] {
        let app = TestApp::start().await;
        let unrelated = app.publish("a.b", json!("earlier")).await;
        let batch = json!({"events": vec![json!({"type": "a.b", "data": 1}); 3]});
        let publish = async || app.post("T/events/batch", batch.clone()).idempotency_key("k").await.expect(202);
        let first = publish().await;

        for index in order {
            assert_eq!(publish().await, first, "{order:?}, before erasing {index}");
            app.post("T/erasures", json!({"eventId": first["items"][index]["id"]})).await.expect(200);
        }

        assert_eq!(app.column("T/events", "id").await, [unrelated]);
        assert_ne!(publish().await, first);
    }
}

#[tokio::test]
async fn a_new_admin_key_does_not_get_the_old_ones_replies() {
    let mut app = TestApp::start().await;
    let create = |api: &Api| api.post("/api/v1/keys", json!({"name": "ci", "scopes": ["admin"]})).idempotency_key("k");
    let first = create(&app).await.expect(201);

    let next_key = "another-key-of-at-least-32-characters";
    app.config.admin_key = Some(next_key.into());
    app.restart().await;

    assert_ne!(create(&app.with_key(next_key)).await.expect(201)["key"], first["key"]);
}
