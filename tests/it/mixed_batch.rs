//! One batch for many tenants.

use futures_util::future::{join, join_all};
use serde_json::{Value, json};

use crate::harness::*;

const BATCH: &str = "/api/v1/events/batch";

fn event(tenant: &str) -> Value {
    json!({"tenantId": tenant, "type": "a.b", "data": 1})
}

fn ids(reply: &Reply) -> Vec<String> {
    reply.expect(202)["items"].as_array().unwrap().iter().map(|item| text(&item["id"])).collect()
}

#[tokio::test]
async fn each_event_goes_to_its_own_tenant_byte_for_byte_and_in_order() {
    let (app, ours, theirs) = (TestApp::start().await, Receiver::start(), Receiver::start());
    let other = app.new_tenant("other").await;
    app.subscribe(&ours, json!({})).await;
    other.subscribe(&theirs, json!({"profile": "standard"})).await;
    let (data, publisher) = (r#"{"b": 1.50, "a":18446744073709551616}"#, app.new_key(&["event:publish"], &[]).await);
    let middle = format!(r#"{{"type":"a.b","data":{data},"tenantId":" other "}}"#);

    let reply = publisher.act(BATCH).body(format!(r#"{{"events":[{0},{middle},{0}]}}"#, event("default"))).await;

    let ids = ids(&reply);
    assert_eq!(app.column("T/events", "id").await, [&*ids[2], &*ids[0]]);
    assert_eq!((theirs.request(1).await.event_id(), &*theirs.request(1).await.body), (ids[1].clone(), data));
    ours.stays_at(2).await;
    theirs.stays_at(1).await;
}

#[tokio::test]
async fn one_bad_event_is_named_and_no_tenant_gets_anything() {
    let app = TestApp::start().await;
    let other = app.new_tenant("other").await;
    app.new_tenant("closed").await;
    app.put("/api/v1/catalog/events/soon", json!({"live": false})).await.expect(200);
    other.act("T/events").json(json!({"type": "a.b", "data": 0})).idempotency_key("spent").await.expect(202);
    let publisher = app.new_key(&["event:publish"], &["default", "other", "gone"]).await;

    for (changes, status, naming) in [
        (json!({"tenantId": "closed"}), 403, "`events[2].tenantId`"),
        (json!({"tenantId": "unheard-of"}), 403, "`events[2].tenantId`"),
        (json!({"tenantId": "gone"}), 404, "`events[2].tenantId`"),
        (json!({"tenantId": 7}), 400, "`events[2].tenantId`"),
        (json!({"tenant": "other"}), 400, "unknown field `tenant`"),
        (json!({"type": "a..b"}), 400, "`events[2].type`"),
        (json!({"type": "soon"}), 400, "`events[2].type`"),
        (json!({"idempotencyKey": "spent"}), 409, "`events[2].idempotencyKey`"),
    ] {
        let events = json!({"events": [event("default"), event("other"), merged(event("other"), changes)]});
        publisher.post(BATCH, events).idempotency_key("unspent").await.refused(status, naming);
    }
    for (events, status, naming) in [
        (r#"[{"type": "a.b", "data": 1}]"#.to_owned(), 400, "missing field `tenantId`"),
        (r#"[{"tenantId": "default", "tenantId": "other", "type": "a.b", "data": 1}]"#.to_owned(), 400, "duplicate"),
        (r#"[["default", "a.b", 1]]"#.to_owned(), 400, "an object"),
        ("[]".to_owned(), 400, "events"),
        (json!(vec![event("default"); 1001]).to_string(), 413, "Split"),
    ] {
        publisher.act(BATCH).body(format!(r#"{{"events": {events}}}"#)).await.refused(status, naming);
    }
    let reseller = app.new_key(&["event:publish", "tenant:manage"], &[]).await;
    reseller.post(BATCH, json!({"events": [event("hookwell")]})).await.refused(403, "tenantId");

    assert_eq!((app.list("T/events").await.len(), other.list("T/events").await.len()), (0, 1));
    publisher.post(BATCH, json!({"events": [event("default")]})).idempotency_key("unspent").await.expect(202);
}

#[tokio::test]
async fn the_batchs_key_is_the_api_keys_and_each_events_key_is_its_tenants() {
    let mut app = TestApp::start().await;
    app.new_tenant("other").await;
    let (one, two) = (app.new_key(&["event:publish"], &[]).await, app.new_key(&["event:publish"], &[]).await);
    let keyed = |tenant| merged(event(tenant), json!({"idempotencyKey": "k"}));
    let batch = json!({"events": [keyed("default"), keyed("other"), event("other")]});

    let replies = join_all((0..4).map(|_| one.post(BATCH, batch.clone()).idempotency_key("k").into_future())).await;
    let first = ids(&replies[0]);
    assert!(replies.iter().all(|reply| ids(reply) == first) && first[0] != first[1]);
    assert_eq!(replies.iter().filter(|reply| reply.header("idempotent-replayed").is_none()).count(), 1);
    one.post(BATCH, json!({"events": [event("other")]}))
        .idempotency_key("k")
        .await
        .problem(409, "idempotency_key_reused");

    let second = ids(&two.post(BATCH, batch.clone()).idempotency_key("k").await);
    assert!(second[..2] == first[..2] && second[2] != first[2], "{first:?} {second:?}");
    let alone = app.post("T/events", json!({"type": "a.b", "data": 1})).idempotency_key("k").await.expect(202);
    assert_eq!(alone["id"], first[0]);

    app.delete("/api/v1/tenants/other").await.expect(204);
    app.advance(2 * DAY);
    app.restart().await;
    let one = app.with_key(one.key.as_ref().unwrap());
    assert_eq!(ids(&one.post(BATCH, batch).idempotency_key("k").await), first);
}

#[tokio::test]
async fn the_limit_on_deliveries_is_for_all_tenants_together() {
    let (app, receiver) = (TestApp::with(|config| config.hold = true).await, Receiver::start());
    for tenant in [app.in_tenant("default"), app.new_tenant("other").await] {
        for _ in 0..11 {
            tenant.subscribe(&receiver, json!({})).await;
        }
    }
    let events: Vec<_> = (0..1000).map(|n| event(["default", "other"][n % 2])).collect();

    app.post(BATCH, json!({"events": events})).await.refused(413, "deliveries");

    assert!(app.list("T/events").await.is_empty());
}

#[tokio::test]
async fn a_tenant_whose_endpoints_keep_changing_holds_up_no_batch() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let restless = app.new_tenant("restless").await;
    let endpoint = restless.subscribe(&receiver, json!({})).await;
    let edits = join_all((0..4).map(async |_| {
        for n in 0..15 {
            restless.edit(&endpoint, json!({"eventFilters": ["a.b", format!("c.{n}")]})).await;
        }
    }));
    let batches = async {
        for _ in 0..20 {
            let reply = app.post(BATCH, json!({"events": [event("default"), event("restless")]})).await.expect(202);
            assert_has(&reply, json!({"items": [{"deliveries": 0}, {"deliveries": 1}]}));
        }
    };

    join(edits, batches).await;

    receiver.stays_at(20).await;
}
