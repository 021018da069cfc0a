//! The feed of attempts, which are written when they end and so not in the order in which they began.

use futures_util::future::join;
use rusqlite::types::Value::Integer;
use serde_json::{Value, json};

use crate::harness::*;

const FEED: &str = "T/webhooks/attempts";

fn after(page: &Value) -> String {
    format!("{FEED}?after={}", text(&page["cursor"]))
}

fn events(page: &Value) -> Vec<String> {
    page["items"].as_array().unwrap().iter().map(|item| text(&item["eventId"])).collect()
}

/// The events of all the attempts from a page on, read two at a time.
async fn read_on(api: &Api, mut page: Value) -> Vec<String> {
    let mut seen = Vec::new();
    loop {
        seen.extend(events(&page));
        page = api.read(format!("{}&limit=2", after(&page))).await;
        if events(&page).is_empty() {
            return seen;
        }
    }
}

async fn journal_entries(app: &TestApp) -> rusqlite::types::Value {
    app.on_writer("SELECT count(*) FROM attempt_journal").await
}

#[tokio::test]
async fn a_long_poll_gets_an_attempt_as_its_delivery_shows_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let (endpoint, other) = (app.subscribe(&receiver, json!({})).await, app.new_tenant("other").await);
    other.subscribe(&receiver, json!({})).await;
    let start = app.read(FEED).await;
    other.read(FEED).await;
    other.publish("a.b", json!(0)).await;
    other.deliveries("retrying", 1).await;

    let (page, event) = join(app.read(format!("{}&waitSeconds=30", after(&start))), app.publish("a.b", json!(1))).await;

    let delivery = app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;
    let mut attempt = app.detail(&delivery).await["attempts"][0].take();
    attempt.as_object_mut().unwrap().retain(|name, _| name != "requestHeaders" && !name.starts_with("response"));
    let names = json!({"deliveryId": delivery["id"], "endpointId": endpoint.id, "eventId": event, "eventType": "a.b"});
    assert_eq!(page["items"], json!([merged(merged(attempt, names), json!({"number": 1}))]));
    assert_has(&page["items"][0], json!({"cause": "http_status", "statusCode": 500}));
    other.get(after(&page)).await.problem(400, "invalid_cursor");
    app.get(after(&app.read("T/feed").await)).await.problem(400, "invalid_cursor");
    for query in ["after=%21", "waitSeconds=31", "limit=0", "since=1"] {
        app.get(format!("{FEED}?{query}")).await.refused(400, query.split('=').next().unwrap());
    }
}

#[tokio::test]
async fn an_attempt_that_ends_after_later_ones_comes_once_wherever_the_reader_is() {
    let (app, slow, quick) = (TestApp::start().await, Receiver::start(), Receiver::start());
    app.subscribe(&slow, json!({"eventFilters": ["slow"]})).await;
    app.subscribe(&quick, json!({"eventFilters": ["quick"]})).await;
    slow.hold();
    let mut late = Vec::new();
    let mut early = Vec::new();
    for round in 1..=2 {
        late.push(app.publish("slow", json!(0)).await);
        slow.request(round).await;
        for _ in 0..3 {
            app.advance(SECOND);
            early.push(app.publish("quick", json!(0)).await);
            app.deliveries("succeeded", early.len()).await;
        }
    }
    // The second reader has passed the start of one slow attempt, and has yet to reach the other's.
    let (level, behind) = (app.read(FEED).await, app.read(format!("{FEED}?limit=2")).await);
    let from_now = app.read(format!("{FEED}?after=now")).await;
    assert_eq!((events(&level), events(&from_now)), (early.clone(), Vec::new()));

    slow.release();
    app.deliveries("succeeded", 8).await;

    for (reader, expected) in [(level, &early[..]), (behind, &early), (from_now, &[])] {
        let mut seen = read_on(&app, reader).await;
        seen[expected.len()..].sort();
        assert_eq!(seen, [expected, &late].concat());
    }
    assert_eq!(read_on(&app, app.read(format!("{FEED}?limit=1")).await).await.len(), 8);
}

#[tokio::test]
async fn a_reader_that_joins_a_busy_tenant_gets_every_attempt_once() {
    let (app, receivers) = (TestApp::start().await, [Receiver::start(), Receiver::answering(500), Receiver::start()]);
    for receiver in &receivers {
        app.subscribe(receiver, one_attempt()).await;
    }
    let publish = async || {
        for _ in 0..10 {
            app.publish_many(10, |n| json!({"type": "a.b", "data": n})).await;
        }
    };
    publish().await;
    let reader = async {
        let (mut seen, mut next) = (Vec::new(), format!("{FEED}?waitSeconds=30&limit=17"));
        while seen.len() < 600 {
            let page = app.read(&next).await;
            seen.extend(page["items"].as_array().unwrap().iter().map(|item| text(&item["deliveryId"])));
            next = format!("{}&waitSeconds=30&limit=17", after(&page));
        }
        seen
    };

    let (mut seen, ()) = join(reader, publish()).await;

    let mut all = app.column("T/webhooks/deliveries", "id").await;
    all.sort();
    seen.sort();
    assert_eq!(seen, all);
}

#[tokio::test]
async fn a_cursor_outlasts_a_restart_a_clock_that_steps_back_and_an_erasure() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let start = app.read(FEED).await;
    let erased = app.publish("a.b", json!(1)).await;
    app.deliveries("succeeded", 1).await;
    app.post("T/erasures", json!({"eventId": erased})).await.expect(200);

    app.restart().await;
    app.clock.set(app.clock.now() - HOUR);
    let kept = app.publish("a.b", json!(2)).await;
    app.deliveries("succeeded", 1).await;

    assert_eq!(events(&app.read(format!("{}&limit=1", after(&start))).await), [kept]);
}

#[tokio::test]
async fn the_journal_is_kept_only_for_a_day_and_only_while_somebody_reads() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let attempt = async |count| {
        let event = app.publish("a.b", json!(0)).await;
        app.deliveries("succeeded", count).await;
        event
    };
    let until_journal_has = async |count| {
        eventually(async || {
            anyhow::ensure!(journal_entries(&app).await == Integer(count), "the journal has not {count} entries");
            Ok(())
        })
        .await;
    };
    attempt(1).await;
    assert_eq!(journal_entries(&app).await, Integer(0));

    let behind = app.read(FEED).await;
    attempt(2).await;
    app.advance(23 * HOUR);
    let level = app.read(after(&behind)).await;
    let third = attempt(3).await;
    app.advance(2 * HOUR);
    until_journal_has(1).await;
    app.get(after(&behind)).await.problem(410, "cursor_expired");
    let last = app.read(after(&level)).await;
    assert_eq!(events(&last), [third]);

    app.advance(26 * HOUR);
    until_journal_has(0).await;
    attempt(4).await;
    assert_eq!(journal_entries(&app).await, Integer(0));
    app.get(after(&last)).await.problem(410, "cursor_expired");
    assert_eq!(events(&app.read(FEED).await).len(), 4);
}

#[tokio::test]
async fn a_cursor_from_another_history_is_not_taken_for_one_of_this() {
    let (first, restored, receiver) = (TestApp::start().await, TestApp::start().await, Receiver::start());
    for app in [&first, &restored] {
        app.subscribe(&receiver, json!({})).await;
        app.read(FEED).await;
    }
    first.publish("a.b", json!(1)).await;
    first.deliveries("succeeded", 1).await;
    let cursor = after(&first.read(FEED).await);

    restored.get(&cursor).await.problem(410, "cursor_expired");
    restored.advance(SECOND);
    restored.publish("a.b", json!(2)).await;
    restored.deliveries("succeeded", 1).await;
    restored.get(&cursor).await.problem(410, "cursor_expired");
}

#[tokio::test]
async fn the_feed_of_events_can_start_now_too_even_after_all_were_pruned() {
    let app = TestApp::start().await;
    for has_expired in [false, true] {
        app.publish("a.b", json!("old")).await;
        if has_expired {
            app.advance(31 * DAY);
            app.until("T/events", json!({"items": []})).await;
        }
        let start = app.read("T/feed?after=now").await;
        let new = app.publish("a.b", json!("new")).await;

        assert_eq!(start["items"], json!([]));
        assert_has(
            &app.read(format!("T/feed?after={}", text(&start["cursor"]))).await,
            json!({"items": [{"id": new}]}),
        );
    }
}
