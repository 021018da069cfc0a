//! The polling feed, for consumers that cannot take webhooks.

use futures_util::future::{join, join_all};
use serde_json::{Value, json};

use crate::harness::*;

fn ids(page: &Value) -> Vec<String> {
    page["items"].as_array().unwrap().iter().map(|item| text(&item["id"])).collect()
}

fn after(page: &Value) -> String {
    format!("T/feed?after={}", text(&page["cursor"]))
}

#[tokio::test]
async fn the_feed_gives_live_events_as_the_envelopes_a_receiver_gets() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let empty = app.read("T/feed").await;
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["a.x"]})).await;
    let events = app.publish_many(3, |n| json!({"type": (["a.x", "b.x", "c.x"][n]), "data": n})).await;
    let delivered = receiver.request(1).await.json();
    app.post(endpoint.to("test"), json!({"eventType": "a.x"})).await.expect(202);
    app.new_tenant("other").await.publish("a.x", json!(0)).await;

    let first = app.read(format!("{}&limit=1", after(&empty))).await;
    assert_eq!(first["items"], json!([delivered]));
    let rest = app.read(after(&first)).await;
    assert_eq!(ids(&rest), events[1..]);
    assert_eq!(app.read(after(&rest)).await["items"], json!([]));
    assert_eq!(ids(&app.read("T/feed?types=b.*,c.x").await), events[1..]);

    for query in ["after=%21", "waitSeconds=31", "types=a..b", "limit=0"] {
        app.get(format!("T/feed?{query}")).await.refused(400, query.split('=').next().unwrap());
    }
}

#[tokio::test]
async fn a_long_poll_skips_nothing_under_concurrent_publishing() {
    let app = TestApp::start().await;
    let mut page = app.read("T/feed?waitSeconds=1").await;
    let consumer = async {
        let mut seen = Vec::new();
        while seen.len() < 120 {
            page = app.read(format!("{}&limit=7&waitSeconds=30", after(&page))).await;
            assert!(!ids(&page).is_empty(), "a long poll returned before there was anything to return");
            seen.extend(ids(&page));
        }
        seen
    };
    let publishers = join_all((0..8).map(async |_| {
        for n in 0..15 {
            app.publish("a.b", json!(n)).await;
        }
    }));

    let (mut seen, _) = join(consumer, publishers).await;

    seen.reverse();
    assert_eq!(seen, app.column("T/events", "id").await);
}

#[tokio::test]
async fn a_cursor_expires_only_when_it_has_missed_something_or_is_ahead() {
    let app = TestApp::start().await;
    app.publish_many(2, |n| json!({"type": "a.b", "data": n})).await;
    let (behind, level) = (app.read("T/feed?limit=1").await, app.read("T/feed").await);
    app.new_tenant("other").await.publish("a.b", json!("not ours to miss")).await;
    app.advance(31 * DAY);
    let young = app.publish("a.b", json!(2)).await;
    app.until("T/feed", json!({"items": [{"id": young}]})).await;

    app.get(after(&behind)).await.problem(410, "cursor_expired");
    assert_eq!(ids(&app.read(after(&level)).await), [young]);
    TestApp::start().await.get(after(&level)).await.problem(410, "cursor_expired");
}

#[tokio::test]
async fn a_long_run_of_other_types_is_passed_over_in_several_requests() {
    let app = TestApp::start().await;
    app.publish("other.type", json!(0)).await;
    app.on_writer(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 21000)
         INSERT INTO events (id, tenant_key, type, accepted_at, occurred_at, api_version, livemode, fan_out, routed, data)
         SELECT unhex(format('%032x', n)), tenant_key, type, accepted_at, occurred_at, api_version, 1, 0, 0, data
         FROM events, copies RETURNING 1",
    )
    .await;
    let wanted = app.publish("a.b", json!(1)).await;

    let first = app.read("T/feed?types=a.b").await;

    assert_eq!(first["items"], json!([]));
    assert_eq!(ids(&app.read(format!("{}&types=a.b", after(&first))).await), [wanted]);
}

#[tokio::test]
async fn another_tenants_cursor_is_refused_rather_than_skipping_events() {
    let app = TestApp::start().await;
    let other = app.new_tenant("other").await;
    other.publish("a.b", json!(1)).await;
    app.publish("a.b", json!(2)).await;

    let detail = other.get(after(&app.read("T/feed").await)).await.problem(400, "invalid_cursor");

    assert!(detail.contains("after") && detail.contains("tenant"), "{detail}");
}
