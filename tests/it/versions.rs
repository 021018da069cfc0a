//! API versions: an endpoint goes on getting the shape that it was written for.

use serde_json::{Value, json};

use crate::harness::*;

async fn add_version(app: &TestApp, version: &str, patch: Value) -> Reply {
    app.put(format!("/api/v1/catalog/versions/{version}"), json!({"downgrades": {"a.b": patch}})).await
}

#[tokio::test]
async fn data_is_downgraded_step_by_step_and_keeps_its_order_and_digits() {
    let app = TestApp::start().await;
    let (july, august, september) = (Receiver::start(), Receiver::start(), Receiver::start());
    app.subscribe(&july, json!({})).await;
    add_version(&app, "2026-08-01", json!([{"op": "move", "from": "/total", "path": "/sum"}])).await.expect(200);
    let patch = json!([{"op": "move", "from": "/amount", "path": "/total"}, {"op": "remove", "path": "/new"},
        {"op": "remove", "path": "/absent"}, {"op": "replace", "path": "/absent", "value": 1}]);
    add_version(&app, "2026-09-01", patch).await.expect(200);
    app.subscribe(&august, json!({"apiVersion": "2026-08-01"})).await;
    app.subscribe(&september, json!({})).await;
    let assert_got = async |receiver: &Receiver, number, version: &str, data: &str| {
        let request = receiver.request(number).await;
        assert!(request.body.ends_with(&format!(r#"{{"object":{data}}}}}"#)), "{data} in {}", request.body);
        assert_eq!(request.json()["api_version"], version);
    };

    let data = r#"{"z":1.10,"new":true,"a":98765432109876543210987,"amount":5.00}"#;
    app.publish_raw("a.b", data).await;
    assert_got(&september, 1, "2026-09-01", data).await;
    assert_got(&august, 1, "2026-08-01", r#"{"z":1.10,"a":98765432109876543210987,"total":5.00}"#).await;
    assert_got(&july, 1, "2026-07-01", r#"{"z":1.10,"a":98765432109876543210987,"sum":5.00}"#).await;

    app.publish_event(json!({"type": "a.b", "apiVersion": "2026-08-01", "data": {"total": 1}})).await;
    assert_got(&september, 2, "2026-08-01", r#"{"total":1}"#).await;
    assert_got(&july, 2, "2026-07-01", r#"{"sum":1}"#).await;

    app.publish_raw("other.type", r#"{ "total" : 1 }"#).await;
    assert_got(&july, 3, "2026-07-01", r#"{ "total" : 1 }"#).await;
}

#[tokio::test]
async fn a_failing_downgrade_dead_letters_without_a_request_and_a_redrive_tries_again() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    add_version(&app, "2026-08-01", json!([{"op": "add", "path": "/no/parent", "value": 1}])).await.expect(200);

    let event = app.publish("a.b", json!({})).await;

    let failed = json!({"status": "dead_lettered", "cause": "transform", "attemptCount": 0});
    let delivery = app.delivery(&endpoint, &event, failed).await;
    assert_eq!(app.read(&endpoint.path).await["status"], "active");
    assert_eq!(receiver.count(), 0);

    add_version(&app, "2026-08-01", json!([{"op": "add", "path": "/fixed", "value": 1}])).await.expect(200);
    app.redrive(&delivery, json!({})).await.expect(202);
    assert_eq!(receiver.request(1).await.json()["data"]["object"], json!({"fixed": 1}));
}

#[tokio::test]
async fn bad_versions_and_patches_are_refused_by_name() {
    let app = TestApp::start().await;
    add_version(&app, "2026-09-01", json!([])).await.expect(200);
    let before = app.read("/api/v1/catalog").await;
    for version in ["v2", "2026-13-01", "2026-06-01", "2026-08-01"] {
        add_version(&app, version, json!([])).await.refused(400, "version");
    }
    for patch in [json!({}), json!([{"op": "rename", "path": "/a"}]), json!([{"op": "remove", "path": "no-slash"}])] {
        add_version(&app, "2026-10-01", patch).await.refused(400, "downgrades");
    }
    assert_eq!(app.read("/api/v1/catalog").await, before);
}

#[tokio::test]
async fn an_import_removes_no_downgrade_and_a_versions_own_put_replaces_them() {
    let app = TestApp::start().await;
    let remove = |path| json!([{"op": "remove", "path": path}]);
    add_version(&app, "2026-08-01", remove("/x")).await.expect(200);
    let import = async |fields| {
        let catalog = json!({"events": [], "versions": [merged(json!({"version": "2026-08-01"}), fields)]});
        app.put("/api/v1/catalog", catalog).await.expect(200)["versions"][1]["downgrades"].take()
    };

    assert_eq!(import(json!({})).await, json!({"a.b": remove("/x")}));
    import(json!({"downgrades": {"c.d": remove("/y")}})).await;
    let both = import(json!({"downgrades": {"a.b": remove("/z")}})).await;
    assert_eq!(both, json!({"a.b": remove("/z"), "c.d": remove("/y")}));

    add_version(&app, "2026-08-01", remove("/x")).await.expect(200);
    assert_eq!(import(json!({})).await, json!({"a.b": remove("/x")}));
}

#[tokio::test]
async fn only_the_newest_version_is_deleted_and_only_while_nothing_uses_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let path = |version: &str| format!("/api/v1/catalog/versions/{version}");
    app.delete(path("2026-07-01")).await.refused(409, "the first");
    for version in ["2026-09-01", "2207-01-15"] {
        app.put(path(version), json!({"downgrades": {}})).await.expect(200);
    }
    app.delete(path("2026-08-01")).await.problem(404, "not_found");
    app.delete(path("2026-09-01")).await.refused(409, "only the newest");

    let acme = app.new_tenant("acme").await;
    let endpoint = acme.subscribe(&receiver, json!({})).await;
    app.delete(path("2207-01-15")).await.refused(409, &endpoint.id);
    acme.delete(&endpoint.path).await.expect(204);
    // The one event that uses it lies further back than a single read looks.
    let event = acme.publish("a.b", json!(1)).await;
    app.on_writer("UPDATE sqlite_sequence SET seq = seq + 50000 WHERE name = 'events' RETURNING seq").await;
    app.publish_event(json!({"type": "a.b", "data": 1, "apiVersion": "2026-09-01"})).await;
    app.delete(path("2207-01-15")).await.refused(409, &event);
    acme.post("T/erasures", json!({"eventId": event})).await.expect(200);

    for _ in 0..2 {
        app.delete(path("2207-01-15")).idempotency_key("once").await.expect(204);
    }
    assert_eq!(app.read("T/webhooks/catalog").await["currentApiVersion"], "2026-09-01");
    assert_eq!(app.column("/api/v1/audit", "action").await[0], "version.delete");
    app.put(path("2027-01-15"), json!({"downgrades": {}})).await.expect(200);
}
