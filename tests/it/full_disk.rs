//! A full disk, made real by SQLite's page limit: nothing is half accepted, and all resumes once there is room.

use std::collections::BTreeSet;

use anyhow::ensure;
use futures_util::future::{join_all, join3};
use rusqlite::types::Value::{Integer, Text};
use serde_json::json;

use crate::harness::*;

async fn leave_room_for(app: &TestApp, pages: i64) {
    let set_limit = move |tx: &mut hookwell::store::Tx| {
        let used: i64 = tx.connection().pragma_query_value(None, "page_count", |row| row.get(0))?;
        Ok(tx.connection().pragma_update(None, "max_page_count", used + pages)?)
    };
    // It may share its commit with a result that finds no room.
    eventually(async || Ok(app.server().app().store.write(set_limit).await?)).await;
}

/// Publishes events that nobody subscribes to until one is refused, and leaves no room at all.
async fn fill(app: &TestApp) {
    leave_room_for(app, 200).await;
    let event = json!({"type": "filler", "data": "x".repeat(20_000), "tags": ["filler"]});
    for _ in 0..200 {
        if app.post("T/events", event.clone()).await.status == 503 {
            return leave_room_for(app, 0).await;
        }
    }
    panic!("the page limit does not hold");
}

async fn readiness_becomes(app: &TestApp, status: u16) {
    eventually(async || {
        ensure!(app.get("/readyz").await.status == status);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn publishing_is_refused_no_receiver_is_flooded_and_all_resumes_with_room() {
    let (app, receiver) =
        (TestApp::start().await, Receiver::scripted(|_| Answer::response(200, &[], "y".repeat(4096))));
    app.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    receiver.hold();
    let events = app.publish_many(10, |n| json!({"type": "a.b", "data": n})).await;
    receiver.request(1).await;
    fill(&app).await;

    let late = || app.post("T/events", json!({"type": "late", "data": "x".repeat(20_000)})).idempotency_key("late");
    let refused = late().await;
    refused.refused(503, "");
    assert!(refused.header("retry-after").unwrap().parse::<u32>().unwrap() > 0);
    readiness_becomes(&app, 503).await;
    assert_eq!(app.get("/healthz").await.status, 200);
    receiver.release();
    app.advance(HOUR);
    tokio::time::sleep(SECOND / 2).await;
    assert_eq!(app.list("T/webhooks/deliveries?status=pending").await.len(), 10, "no result can be recorded");

    leave_room_for(&app, 1_000_000).await;

    readiness_becomes(&app, 200).await;
    assert!(app.deliveries("succeeded", 10).await.iter().all(|delivery| delivery["attemptCount"] == 1));
    receiver.stays_at(events.len()).await;
    assert_eq!(late().await.status, 202);
}

#[tokio::test]
async fn erasing_and_pruning_still_work_and_make_room() {
    let app = TestApp::start().await;
    let event = json!({"type": "a.b", "data": "x".repeat(20_000)});

    fill(&app).await;
    assert!(app.post("T/erasures", json!({"tag": "filler"})).await.expect(200)["erased"].as_u64() > Some(5));
    readiness_becomes(&app, 200).await;
    app.publish_event(event.clone()).await;

    fill(&app).await;
    app.advance(31 * DAY);
    app.until("T/events", json!({"items": []})).await;
    readiness_becomes(&app, 200).await;
    app.publish_event(event).await;
}

#[tokio::test]
async fn a_disk_that_fills_in_the_middle_of_a_group_commit_keeps_exactly_what_got_a_202() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let mut accepted = BTreeSet::new();
    for pages in [3, 20, 45] {
        leave_room_for(&app, pages).await;
        // While the writer is kept busy the publishers queue up, and so share its next transaction.
        let (open, gate) = std::sync::mpsc::channel::<()>();
        let busy = app.server().app().store.write(move |_| Ok(gate.recv()));
        let sizes = (0..32).map(|n| if n % 2 == 0 { 10 } else { 60_000 });
        let publishers =
            sizes.map(|size| app.post("T/events", json!({"type": "a.b", "data": "x".repeat(size)})).into_future());
        let opener = async move {
            tokio::time::sleep(SECOND / 5).await;
            drop(open);
        };
        let (_, replies, ()) = join3(busy, join_all(publishers), opener).await;

        let (kept, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 202);
        assert!(!refused.is_empty() && refused.iter().all(|reply| reply.status == 503), "{refused:?}");
        accepted.extend(kept.iter().map(|reply| text(&reply.expect(202)["id"])));
        leave_room_for(&app, 1_000_000).await;
        readiness_becomes(&app, 200).await;
        accepted.insert(app.publish("a.b", json!("there is room again")).await);
    }

    assert_eq!(BTreeSet::from_iter(app.column("T/events", "id").await), accepted);
    app.deliveries("succeeded", accepted.len()).await;
    assert_eq!(BTreeSet::from_iter(receiver.event_ids()), accepted);
    assert_eq!(app.on_writer("PRAGMA integrity_check").await, Text("ok".into()));
}

#[tokio::test]
async fn the_console_says_why_for_as_long_as_it_lasts() {
    let app = TestApp::start().await;
    let overview = app.watch_overview().await;

    fill(&app).await;
    readiness_becomes(&app, 503).await;
    assert!(overview().await.contains("disk is full"));

    leave_room_for(&app, 1_000_000).await;
    readiness_becomes(&app, 200).await;
    assert!(!overview().await.contains("disk is full"));
}

#[tokio::test]
async fn an_erasure_that_is_the_first_to_find_the_disk_full_goes_on() {
    let app = TestApp::start().await;
    app.publish_many(3, |n| json!({"type": "a.b", "data": n, "tags": ["t"]})).await;
    leave_room_for(&app, 200).await;
    // The first removal does not fit. It is known by `total_changes`, which a rollback does not undo.
    let Integer(changes) = app.on_writer("SELECT total_changes()").await else { panic!("a count is an integer") };
    let trigger = format!(
        "CREATE TEMP TRIGGER too_big_once AFTER DELETE ON events WHEN total_changes() < {changes} + 1000 BEGIN
           INSERT INTO probe SELECT x'' FROM json_each('{}');
           INSERT INTO probe VALUES (zeroblob(1e7));
         END",
        json!(vec![0; 1000])
    );
    app.server().app().store.write(move |tx| Ok(tx.connection().execute_batch(&trigger)?)).await.unwrap();

    assert_eq!(app.post("T/erasures", json!({"tag": "t"})).await.expect(200)["erased"], 3);
}

#[tokio::test]
async fn a_commit_that_fails_says_that_its_outcome_is_unknown_and_the_repeat_is_safe() {
    let app = TestApp::start().await;
    let store = &app.server().app().store;
    let run = |sql: &'static str| store.write(move |tx| Ok(tx.connection().execute_batch(sql)?));
    // A deferred constraint fails where a sync does: in COMMIT, after every statement has succeeded.
    run("CREATE TABLE dangling (key REFERENCES tenants DEFERRABLE INITIALLY DEFERRED);
         CREATE TRIGGER spoil AFTER INSERT ON events BEGIN INSERT INTO dangling VALUES (404); END")
    .await
    .unwrap();
    let publish = || app.post("T/events", json!({"type": "a.b", "data": 1})).idempotency_key("once");

    let refused = publish().await;

    refused.refused(503, "unknown whether the change was kept");
    refused.refused(503, "the same Idempotency-Key");
    run("DROP TRIGGER spoil").await.unwrap();
    let id = text(&publish().await.expect(202)["id"]);
    assert_eq!(app.column("T/events", "id").await, [id]);
}
