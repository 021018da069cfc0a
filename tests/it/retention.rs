//! Retention: old events go with all that hangs from them, and their space comes back.

use anyhow::ensure;
use hookwell::{
    clock::Clock,
    domain::time::Time,
    upkeep::{Pass, retention},
};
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

/// A server with one event that was delivered, and then a second that waits for a paused endpoint.
async fn with_an_unsent_event() -> (TestApp, String) {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    app.publish("a.b", json!("sent")).await;
    app.deliveries("succeeded", 1).await;
    app.act(endpoint.to("pause")).await.expect(200);
    let unsent = app.publish("a.b", json!("unsent")).await;
    app.publish_many(1200, |n| json!({"type": "unrouted", "data": n})).await;
    (app, unsent)
}

/// Prunes all that may be pruned now, and returns the ids of the events that are left.
async fn pruned(app: &TestApp) -> Vec<String> {
    while retention::pass(app.server().app()).await.unwrap() == Pass::More {}
    app.column("T/events?type=a.b", "id").await
}

#[tokio::test]
async fn after_the_clock_jumps_ahead_unsent_events_stay_until_the_server_has_run_for_an_hour() {
    let (mut app, unsent) = with_an_unsent_event().await;
    app.stop().await;
    app.clock.jump(app.clock.now() + 40 * DAY);

    // Neither a commit nor a restart makes the new time believed.
    for _ in 0..2 {
        app.restart().await;
        app.until("T/events?type=unrouted", json!({"items": []})).await;
        app.advance(59 * MINUTE);
        app.new_key(&["admin"], &[]).await;
        assert_eq!(pruned(&app).await, [&*unsent]);
    }
    let overview = app.watch_overview().await;
    assert!(overview().await.contains("The clock has jumped"));

    app.advance(MINUTE);

    assert_eq!(pruned(&app).await, [""; 0]);
    assert!(!overview().await.contains("The clock has jumped"));
}

#[tokio::test]
async fn a_jump_while_serving_is_doubted_too_and_correcting_it_loses_nothing() {
    let (app, unsent) = with_an_unsent_event().await;
    let right_time = app.clock.now();

    app.clock.jump(right_time + 40 * DAY);
    assert_eq!(pruned(&app).await, [&*unsent]);
    app.clock.jump(right_time);
    app.advance(2 * HOUR);

    assert_eq!(pruned(&app).await, [unsent]);
    let overview = app.watch_overview().await;
    assert!(!overview().await.contains("The clock has jumped"));
}

#[tokio::test]
async fn an_idle_server_writes_nothing_and_does_not_take_its_idleness_for_a_jump() {
    let app = TestApp::start().await;
    app.new_key(&["admin"], &[]).await;
    let changes = app.on_writer("SELECT total_changes()").await;

    app.advance(3 * DAY);
    pruned(&app).await;

    assert_eq!(app.on_writer("SELECT total_changes()").await, changes);
    assert_eq!(app.server().app().store.clock_jumped_from(), None);
}

#[tokio::test]
async fn a_first_release_folder_has_its_time_derived_and_its_owed_scrub_done() {
    let fixture = |name| std::fs::read_to_string(format!("{}/tests/released/1.0/{name}", env!("CARGO_MANIFEST_DIR")));
    let notes: serde_json::Value = serde_json::from_str(&fixture("notes.json").unwrap()).unwrap();
    let written_at: Time = text(&notes["written_at"]).parse().unwrap();
    let app = TestApp::on_clock(Clock::manual(written_at + 40 * DAY), |config| {
        // Nothing may be sent to the ports in the folder, which are long gone.
        config.hold = true;
        std::fs::create_dir(&config.data).unwrap();
        std::fs::write(config.data.join("master.key"), fixture("master.key").unwrap()).unwrap();
        let database = rusqlite::Connection::open(config.data.join("hookwell.db")).unwrap();
        database.execute_batch(&fixture("hookwell.sql").unwrap()).unwrap();
        database.execute_batch("UPDATE instance SET scrubs_wanted = 7, scrubs_done = 6").unwrap();
    })
    .await;

    let recorded = app.server().app().store.clock_jumped_from().unwrap();
    assert!(written_at - DAY < recorded && recorded <= written_at, "{recorded}");
    eventually(async || {
        ensure!(app.on_writer("SELECT compactions_done FROM instance").await == 7.into());
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn the_log_tells_of_a_jump_and_of_deliveries_that_expire_unsent() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    let endpoint = api.subscribe(&receiver, json!({})).await;
    api.act(endpoint.to("pause")).await.expect(200);
    api.publish("a.b", json!("unsent")).await;
    server.stop().await;
    let forty_days = 40 * DAY.as_millis();

    // The binary's clock cannot be moved, so the folder's times are.
    for (change, message) in [
        (format!("UPDATE instance SET recorded_at = recorded_at - {forty_days}"), "more than a day past"),
        (
            format!(
                "UPDATE instance SET recorded_at = recorded_at + {forty_days};
                 UPDATE events SET accepted_at = accepted_at - {forty_days}"
            ),
            &*endpoint.id,
        ),
    ] {
        rusqlite::Connection::open(installation.path("data/hookwell.db")).unwrap().execute_batch(&change).unwrap();
        let (mut server, _) = installation.serve().await;
        eventually(async || {
            ensure!(server.stderr().contains(message), "{}", server.stderr());
            Ok(())
        })
        .await;
        server.stop().await;
    }
}
