//! Retention: old events go with all that hangs from them, and their space comes back.

use anyhow::ensure;
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn events_expire_from_when_they_were_accepted_and_unsent_deliveries_are_counted() {
    let (app, receiver) = (TestApp::with(|config| config.retention_days = 3).await, Receiver::start());
    let active = app.subscribe(&receiver, json!({})).await;
    let paused = app.subscribe(&receiver, json!({})).await;
    app.act(paused.to("pause")).await.expect(200);
    let old = app.publish_many(3, |n| json!({"type": "a.b", "data": n, "occurredAt": "2030-01-01T00:00:00Z"})).await;
    let sent = app.deliveries("succeeded", 3).await;
    app.advance(HOUR);
    let young = app.publish_event(json!({"type": "a.b", "data": 0, "occurredAt": "2020-01-01T00:00:00Z"})).await;

    app.advance(3 * DAY - MINUTE);

    app.until("T/events", json!({"items": [{"id": young}]})).await;
    app.get(format!("T/events/{}", old[0])).await.refused(404, "");
    app.get(format!("T/webhooks/deliveries/{}", text(&sent[0]["id"]))).await.refused(404, "");
    assert_eq!(app.read(&paused.path).await["expiredUnsent"], 3);
    assert_eq!(app.read(&active.path).await["expiredUnsent"], 0);
    let overview = app.watch_overview().await;
    assert!(overview().await.contains("3 deliveries</a> expired unsent"));
    app.act(paused.to("resume")).await.expect(200);
    receiver.stays_at(5).await;
}

#[tokio::test]
async fn a_held_server_sends_and_prunes_nothing_and_the_next_start_catches_up() {
    let (mut app, receiver) = (TestApp::with(|config| config.hold = true).await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    app.publish("a.b", json!("old")).await;
    app.advance(31 * DAY);
    let young = app.publish("a.b", json!("young")).await;
    app.restart().await;
    receiver.stays_at(0).await;
    assert_eq!(app.list("T/events").await.len(), 2);
    assert_eq!(app.get("/readyz").await.status, 200);

    app.config.hold = false;
    app.restart().await;

    app.until("T/events", json!({"items": [{"id": young}]})).await;
    app.deliveries("succeeded", 1).await;
}

#[tokio::test]
async fn the_space_of_pruned_events_goes_back_to_the_disk() {
    let app = TestApp::start().await;
    let size = || app.server().app().store.folder.database_bytes();
    app.publish_many(100, |_| json!({"type": "a.b", "data": "x".repeat(40_000)})).await;
    assert!(size() > 4_000_000);

    app.advance(31 * DAY);

    eventually(async || {
        ensure!(size() < 1_000_000);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn under_steady_traffic_the_database_and_its_wal_stop_growing() {
    let app = TestApp::with(|config| config.retention_days = 1).await;
    let mut sizes = Vec::new();

    // 400 kB an hour, so about 10 MB is retained out of the 40 that pass.
    for hour in 1..=100 {
        app.publish("a.b", json!("x".repeat(400_000))).await;
        app.advance(HOUR + SECOND);
        app.until("T/events", json!({"items": vec![json!({}); hour.min(23)]})).await;
        sizes.push(app.server().app().store.folder.database_bytes());
    }

    let (earlier, later) = (sizes[..60].iter().max().unwrap(), sizes[60..].iter().max().unwrap());
    assert!(*later < earlier + 2_000_000, "{sizes:?}");
}
