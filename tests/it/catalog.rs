//! The catalog: declared types, their schemas, and import and export.

pub mod import;

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_type_that_is_not_live_or_not_declared_is_refused_wherever_it_is_named() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let events = json!([{"type": "task.created"}, {"type": "task.completed", "live": false}]);
    app.put("/api/v1/catalog", json!({"events": events})).await.expect(200);
    let endpoint = app.subscribe(&receiver, json!({"eventFilters": ["task.*"]})).await;
    let uses = |app: &TestApp, name: &str| {
        [
            app.post("T/events", json!({"type": name, "data": {}})),
            app.post(endpoint.to("test"), json!({"eventType": name})),
            app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": [name]})),
            app.post("/v1/webhooks", json!({"url": receiver.url(), "events": [name]})),
        ]
    };
    for call in uses(&app, "task.completed") {
        assert!(call.await.problem(400, "event_type_not_live").contains("task.completed"));
    }
    for (call, status) in uses(&app, "task.typo").into_iter().zip([202, 202, 201, 201]) {
        call.await.expect(status);
    }

    app.config.strict_catalog = true;
    app.restart().await;
    for call in uses(&app, "task.typo") {
        assert!(call.await.problem(400, "unknown_event_type").contains("task.typo"));
    }
    app.put("/api/v1/catalog/events/task.completed", json!({"live": true})).await.expect(200);
    app.publish("task.completed", json!({})).await;
    app.delete("/api/v1/catalog/events/task.completed").await.expect(204);
    app.post("T/events", json!({"type": "task.completed", "data": {}})).await.problem(400, "unknown_event_type");
}

#[tokio::test]
async fn a_schema_is_enforced_on_current_data_with_the_path() {
    let app = TestApp::start().await;
    let schema = json!({"required": ["lines"], "properties": {"lines": {"items": {"type": "integer"}}}});
    let entry = json!({"description": "An order.", "objectType": "order", "schema": schema, "sample": {"lines": [1]}});
    app.put("/api/v1/catalog/events/order.placed", entry.clone()).await.expect(200);
    let unstated = json!({"live": true, "deprecated": false, "archived": false, "enforceSchema": true});
    let listed = merged(merged(entry, json!({"type": "order.placed"})), unstated);
    assert_eq!(app.read("T/webhooks/catalog").await, json!({"currentApiVersion": "2026-07-01", "events": [listed]}));

    let broken = json!({"type": "order.placed", "data": {"lines": [1, "two"]}});
    assert!(app.post("T/events", broken.clone()).await.problem(400, "schema_violation").contains("/lines/1"));
    assert!(app.list("T/events").await.is_empty());
    app.publish_raw("order.placed", r#"{"lines":[1e400],"half a character":"\ud800"}"#).await;
    app.publish("order.placed", json!({"lines": [1], "more": true})).await;

    app.put("/api/v1/catalog/versions/2026-09-01", json!({"downgrades": {}})).await.expect(200);
    app.publish_event(merged(broken, json!({"apiVersion": "2026-07-01"}))).await;
}

#[tokio::test]
async fn bad_entries_are_refused_by_name_and_a_ref_reads_nothing() {
    let (app, receiver) = (TestApp::start().await, Receiver::scripted(|_| Answer::response(200, &[], "{}")));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    let before = app.read("/api/v1/catalog").await;
    for (entry, field) in [
        (json!({"schema": {"type": "colour"}}), "schema"),
        (json!({"schema": 7}), "schema"),
        (json!({"schema": {"$ref": receiver.url()}}), "schema"),
        (json!({"schema": {"$schema": receiver.url()}}), "schema"),
        (json!({"schema": {"$ref": format!("file://{}", file.path().display())}}), "schema"),
        (json!({"live": "yes"}), "live"),
    ] {
        app.put("/api/v1/catalog/events/a.b", entry.clone()).await.refused(400, field);
        let import = json!({"events": [{"type": "fine"}, merged(entry, json!({"type": "a.b"}))]});
        app.put("/api/v1/catalog", import).await.refused(400, field);
    }
    app.put("/api/v1/catalog/events/a..b", json!({})).await.refused(400, "type");
    assert_eq!(app.read("/api/v1/catalog").await, before);
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn the_admin_sees_what_is_really_published() {
    let app = TestApp::start().await;
    app.put("/api/v1/catalog", json!({"events": [{"type": "a.quiet"}, {"type": "a.used"}]})).await.expect(200);
    app.publish("a.used", json!(1)).await;
    app.publish("a.stray", json!(1)).await;

    let events = json!([{"type": "a.quiet", "lastPublishedAt": null}, {"type": "a.used", "lastPublishedAt": START}]);
    app.until("/api/v1/catalog", json!({"events": events, "undeclared": [{"type": "a.stray"}]})).await;

    app.put("/api/v1/catalog/events/a.stray", json!({})).await.expect(200);
    assert_eq!(app.read("/api/v1/catalog").await["undeclared"], json!([]));
}

#[tokio::test]
async fn the_example_catalogs_import_and_survive_an_export() {
    let app = TestApp::with(|config| config.strict_catalog = true).await;
    for name in ["nerova", "neltava"] {
        let file = std::fs::read(format!("{}/examples/{name}-catalog.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
        app.call(reqwest::Method::PUT, "/api/v1/catalog").body(file).await.expect(200);
    }
    let downgrades = json!({"downgrades": {"booking.created": [{"op": "remove", "path": "/new"}]}});
    app.put("/api/v1/catalog/versions/2026-09-01", downgrades).await.expect(200);

    let exported = app.read("/api/v1/catalog").await;
    for target in [&app, &TestApp::start().await] {
        target.put("/api/v1/catalog", exported.clone()).await.expect(200);
        assert_eq!(target.read("/api/v1/catalog").await, exported);
    }
    let (live, soon): (Vec<&Value>, Vec<_>) =
        exported["events"].as_array().unwrap().iter().partition(|entry| entry["live"] == true);
    assert_eq!((live.len(), soon.len()), (14, 5));
    for entry in live {
        app.publish(&text(&entry["type"]), entry["sample"].clone()).await;
    }
    let empty = json!({"type": "usage.threshold_crossed", "data": {}});
    app.post("T/events", empty).await.problem(400, "schema_violation");
}

#[tokio::test]
async fn neltavas_catalog_constrains_nothing_that_is_not_documented() {
    let app = TestApp::start().await;
    let file = include_str!("../../examples/neltava-catalog.json");
    let imported = app.call(reqwest::Method::PUT, "/api/v1/catalog").body(file).await.expect(200);
    for entry in imported["events"].as_array().unwrap() {
        let (event_type, sample) = (text(&entry["type"]), &entry["sample"]);
        for field in sample.as_object().unwrap().keys().map(String::as_str).chain(["status"]) {
            for value in [json!(null), json!("COMPLETED"), json!({"merchant": null})] {
                app.publish(&event_type, merged(sample.clone(), json!({field: value}))).await;
            }
        }
    }
}

#[tokio::test]
async fn schemas_are_read_as_javascript_and_openapi_write_them() {
    let app = TestApp::start().await;
    let dialect = "https://spec.openapis.org/oas/3.1/dialect/base";
    for (schema, good, bad) in [
        (json!({"pattern": r"^[\w-.]+$"}), json!("a-b.c"), json!("a,b")),
        (json!({"pattern": r"^[+-\d]{2}$"}), json!("-1"), json!(",1")),
        (json!({"pattern": r"^{\p{L}{2}}[^]]$"}), json!("{éa}\n]"), json!("{é}\n]")),
        (json!({"patternProperties": {r"^[\w-.]+$": false}}), json!({"a b": 1}), json!({"a-b": 1})),
        (json!({"properties": {"enum": {"pattern": r"^[\s-x]$"}}}), json!({"enum": "-"}), json!({"enum": "a"})),
        (json!({"const": {"pattern": r"[\w-.]"}}), json!({"pattern": r"[\w-.]"}), json!({"pattern": r"[\w\-.]"})),
        (json!({"$schema": dialect, "prefixItems": [{"type": "null"}], "xml": {}}), json!([null]), json!([1])),
    ] {
        assert_eq!(
            app.put("/api/v1/catalog/events/a.b", json!({"schema": schema})).await.expect(200)["schema"],
            schema
        );
        app.publish("a.b", good).await;
        app.post("T/events", json!({"type": "a.b", "data": bad})).await.problem(400, "schema_violation");
    }
    for (schema, cause) in [
        (json!({"pattern": "(a"}), "malformed"),
        (json!({"pattern": "a{,3}"}), "malformed"),
        (json!({"pattern": "(?=a)"}), "look-around"),
        (json!({"patternProperties": {r"(a)\1": {}}}), "backreferences"),
        (json!({"$schema": "urn:acme:dialect"}), "names the dialect urn:acme:dialect"),
    ] {
        app.put("/api/v1/catalog/events/a.b", json!({"schema": schema})).await.refused(400, cause);
    }
}
