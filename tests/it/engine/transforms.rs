//! Downgrades and templates run after the 202, from the settings as they were at acceptance.

use rusqlite::types::Value::Integer;
use serde_json::{Value, json};

use super::numbered;
use crate::harness::*;

async fn set_downgrade(app: &Api, value: Value) {
    let downgrades = json!({"downgrades": {"a.b": [{"op": "add", "path": "/added", "value": value}]}});
    app.put("/api/v1/catalog/versions/2026-08-01", downgrades).await.expect(200);
}

#[tokio::test]
async fn a_large_event_for_twenty_transformed_endpoints_is_accepted_and_each_result_is_stored_once() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for _ in 0..20 {
        app.subscribe(&receiver, json!({"bodyTemplate": r#"{"text": {{ data.object.text }}}"#})).await;
        app.subscribe(&receiver, json!({})).await;
    }
    set_downgrade(&app, json!(1)).await;

    app.publish("a.b", json!({"text": "x".repeat(900_000)})).await;

    app.deliveries("succeeded", 40).await;
    assert_eq!(app.on_writer("SELECT count(*) FROM shared_bodies").await, Integer(2));
}

#[tokio::test]
async fn a_waiting_body_is_shown_and_sent_as_the_settings_were_at_acceptance() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": r#"{"old": {{ data.object }}}"#})).await;
    set_downgrade(&app, json!("old")).await;
    app.act(endpoint.to("pause")).await.expect(200);
    let event = app.publish("a.b", json!({})).await;

    app.edit(&endpoint, json!({"bodyTemplate": r#"{"new": {{ data.object }}}"#})).await;
    set_downgrade(&app, json!("new")).await;
    app.restart().await;

    let shown = text(&app.detail(&app.delivery(&endpoint, &event, json!({})).await).await["payloadJson"]);
    assert_eq!(app.on_writer("SELECT count(*) FROM shared_bodies").await, Integer(0), "nothing has been made yet");
    receiver.hold();
    app.act(endpoint.to("resume")).await.expect(200);
    let request = receiver.request(1).await;
    assert_eq!((request.json(), request.body), (json!({"old": {"added": "old"}}), shown));
    assert_eq!(
        app.on_writer("SELECT count(*) FROM shared_bodies").await,
        Integer(1),
        "it was stored before it was sent"
    );
    receiver.release();
}

#[tokio::test]
async fn a_revision_goes_with_the_last_event_that_points_to_it() {
    let (app, receiver) = (TestApp::with(|config| config.retention_days = 1).await, Receiver::start());
    app.subscribe(&receiver, json!({"bodyTemplate": "{{ data.object }}"})).await;
    app.publish("a.b", json!(1)).await;
    app.deliveries("succeeded", 1).await;

    eventually(async || {
        app.advance(6 * HOUR);
        anyhow::ensure!(app.on_writer("SELECT count(*) FROM revisions").await == Integer(0));
        Ok(())
    })
    .await;

    assert!(app.list("T/events").await.is_empty());
    app.publish("a.b", json!(2)).await;
    assert_eq!(receiver.request(2).await.json(), json!(2));
}

#[tokio::test]
async fn a_stored_setting_that_no_longer_parses_fails_only_its_own_deliveries_and_check_names_it() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    let template = api.subscribe(&receiver, json!({"bodyTemplate": "{{ 111 }}"})).await;
    let condition = api.subscribe(&receiver, json!({"condition": "@.n > 111"})).await;
    let downgrade = api.subscribe(&receiver, json!({"profile": "standard", "eventFilters": ["c.d"]})).await;
    let patch = json!({"downgrades": {"c.d": [{"op": "remove", "path": "/x"}]}});
    api.put("/api/v1/catalog/versions/2026-08-01", patch).await.expect(200);
    api.put("/api/v1/catalog/events/a.b", json!({"schema": {"type": "object"}})).await.expect(200);
    let healthy = api.subscribe(&receiver, json!({})).await;
    server.stop().await;
    let database = rusqlite::Connection::open(installation.path("data/hookwell.db")).unwrap();
    let damage = "UPDATE endpoints SET settings = replace(settings, ' 111', ' ) ');
                  UPDATE api_versions SET downgrades = replace(downgrades, 'remove', 'rename');
                  UPDATE event_types SET schema = replace(schema, 'object', 'thing');";
    database.execute_batch(damage).unwrap();
    drop(database);

    let (_server, api) = installation.serve().await;
    let (unmatched, matched) = (api.publish("a.b", json!({"n": 0})).await, api.publish("a.b", json!({"n": 2})).await);
    let other = api.publish("c.d", json!({})).await;

    let failed = json!({"status": "dead_lettered", "cause": "transform", "attemptCount": 0});
    api.delivery(&healthy, &matched, json!({"status": "succeeded"})).await;
    for (endpoint, event, naming) in
        [(&template, &matched, "template"), (&condition, &matched, "condition"), (&downgrade, &other, "downgrade")]
    {
        let why = text(&api.detail(&api.delivery(endpoint, event, failed.clone()).await).await["transformError"]);
        assert!(why.contains(naming) && why.contains("cannot be read"), "{why}");
    }
    for named in [&template.id, &condition.id, "Version 2026-08-01", "schema of a.b"] {
        Process::spawn(&mut installation.command("check")).fails(named).await;
    }
    installation.run("backup copy").await;

    // The condition was never judged, so a recovery must not send what it would have left out.
    api.delivery(&condition, &other, failed.clone()).await;
    api.edit(&condition, json!({"condition": "@.n > 1"})).await;
    api.post(condition.to("recover"), json!({"since": "2000-01-01T00:00:00Z"})).await.expect(202);
    api.delivery(&condition, &matched, json!({"status": "succeeded"})).await;
    let left_out = api.detail(&api.delivery(&condition, &unmatched, failed).await).await;
    assert!(text(&left_out["transformError"]).contains("does not match"));
}

#[tokio::test]
async fn a_template_that_always_fails_counts_as_failing_and_never_pauses() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let options = json!({"bodyTemplate": "{{ 1 // 0 }}", "ordered": true, "retryDelaysSeconds": []});
    let endpoint = app.subscribe(&receiver, options).await;

    app.publish_many(7, numbered).await;

    let dead = app.deliveries("dead_lettered", 7).await;
    let alerts = app.in_tenant("hookwell").read("T/feed").await;
    let failing = json!({"type": "hookwell.endpoint.failing", "data": {"object": {"cause": "transform"}}});
    assert_has(&alerts, json!({"items": [failing]}));
    assert_has(
        &app.read(&endpoint.path).await,
        json!({"status": "active", "lastDelivery": {"status": "dead_lettered"}}),
    );

    app.edit(&endpoint, json!({"bodyTemplate": "{% if id %}not JSON{% endif %}"})).await;
    assert_has(
        &app.redrive(&dead[0], json!({})).await.expect(202),
        json!({"status": "dead_lettered", "cause": "transform"}),
    );
    assert!(text(&app.detail(&dead[0]).await["transformError"]).contains("not JSON"), "the reason is today's");

    app.edit(&endpoint, json!({"bodyTemplate": null})).await;
    app.post(endpoint.to("recover"), json!({"since": START})).await.expect(202);
    app.deliveries("succeeded", 7).await;
    assert_eq!(app.in_tenant("hookwell").column("T/events", "type").await[0], "hookwell.endpoint.recovered");
}

#[tokio::test]
async fn a_test_whose_body_cannot_be_made_raises_no_alert_of_a_dead_letter() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let template = "{% if type == 'a.b' %}{{ 1 // 0 }}{% else %}{}{% endif %}";
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": template})).await;

    app.post(endpoint.to("test"), json!({"eventType": "a.b"})).await.expect(202);

    app.deliveries("dead_lettered", 1).await;
    app.advance(MINUTE);
    hookwell::upkeep::dead_letters::pass(app.server().app()).await.unwrap();
    assert_eq!(app.in_tenant("hookwell").read("T/feed").await["items"], json!([]));
}
