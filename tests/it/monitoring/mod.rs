//! Watching a server: its metrics and its log.

mod prometheus;

use anyhow::ensure;
use serde_json::{Value, json};

use crate::harness::*;

/// Waits until a scrape has all these lines, and returns it.
async fn scrape_with(app: &TestApp, lines: &[&str]) -> String {
    eventually(async || {
        let scrape = app.get("/metrics").await.text;
        for expected in lines {
            ensure!(scrape.lines().any(|line| line == *expected), "no `{expected}` in\n{scrape}");
        }
        Ok(scrape)
    })
    .await
}

#[tokio::test]
async fn metrics_follow_the_work_and_gain_no_series_from_it() {
    let (app, up, down, slow) =
        (TestApp::start().await, Receiver::start(), Receiver::answering(500), Receiver::start());
    let idle = scrape_with(&app, &["hookwell_events_accepted_total 0", "hookwell_backlog_deliveries 0"]).await;
    let acme = app.new_tenant("acme").await;
    acme.subscribe(&up, json!({})).await;
    acme.subscribe(&down, one_attempt()).await;
    acme.subscribe(&slow, json!({"timeoutSeconds": 60})).await;
    acme.act(acme.subscribe(&up, json!({})).await.to("pause")).await.expect(200);
    slow.hold();

    acme.publish_many(3, |n| json!({"type": format!("type.n{n}"), "data": n})).await;
    app.advance(90 * SECOND);

    let expected = [
        "hookwell_events_accepted_total 3",
        r#"hookwell_attempts_total{cause="none"} 3"#,
        r#"hookwell_attempts_total{cause="http_status"} 3"#,
        "hookwell_attempt_duration_seconds_count 6",
        "hookwell_backlog_deliveries 6",
        "hookwell_dead_lettered_deliveries 3",
        "hookwell_oldest_due_delivery_age_seconds 90",
        "hookwell_paused_endpoints 1",
    ];
    let busy = scrape_with(&app, &expected).await;
    assert_eq!(busy.lines().count(), idle.lines().count());
    let size = busy.lines().find_map(|line| line.strip_prefix("hookwell_database_size_bytes ")).unwrap();
    assert!(size.parse::<u64>().unwrap() > 0);

    slow.release();
    scrape_with(&app, &["hookwell_backlog_deliveries 3", "hookwell_oldest_due_delivery_age_seconds 0"]).await;
}

#[tokio::test]
async fn metrics_show_refused_publishes_throttled_endpoints_and_the_time_to_delivery() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|_| Answer::response(429, &[("retry-after", "60")], ""));
    app.subscribe(&receiver, json!({"retryDelaysSeconds": [60]})).await;

    app.publish("a.b", json!(1)).await;
    app.post("T/events", json!({"type": "a b", "data": 1})).await.refused(400, "type");
    app.without_key().post("T/events/batch", json!({})).await.refused(401, "");
    app.without_key().get("T/events").await.refused(401, "");

    let refused = |reason: &str| format!("hookwell_publishes_refused_total{{reason=\"{reason}\"}} 1");
    let held = [&refused("invalid_request"), &refused("unauthorized"), "hookwell_throttled_endpoints 1"];
    let scrape = scrape_with(&app, &held).await;
    for name in ["commit_duration_seconds_count", "wal_size_bytes"] {
        assert!(scrape.contains(&format!("hookwell_{name} ")) && !scrape.contains(&format!("hookwell_{name} 0\n")));
    }
    receiver.answer(200);
    app.advance(MINUTE);
    scrape_with(&app, &["hookwell_delivery_latency_seconds_sum 60.0", "hookwell_throttled_endpoints 0"]).await;
}

#[tokio::test]
async fn a_problems_correlation_id_is_in_the_log_and_user_text_cannot_forge_a_line() {
    for format in ["json", "text"] {
        let installation = Installation::new();
        let mut command = installation.command(&format!("serve --log-format {format}"));
        let (mut server, api) = Process::spawn(&mut command).serving().await;

        let problem =
            api.post("T/events", json!({"type": "a.b", "data": 1, "x\nforged": 1})).await.refused(400, "forged");

        server.stop().await;
        let log = server.stderr();
        assert_eq!(log.lines().filter(|line| line.contains(&text(&problem["correlationId"]))).count(), 1, "{log}");
        assert!(!log.contains("\nforged"), "{log}");
        assert_eq!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), format == "json", "{log}");
    }
}
