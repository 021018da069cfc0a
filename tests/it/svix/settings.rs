//! Applications, endpoints and event types, and how they look from Hookwell's own API.

use super::*;

#[tokio::test]
async fn a_put_replaces_and_a_patch_changes_only_what_it_names() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let native = acme(&app, &receiver).await;
    let id = text(&app.read(MAIN).await["id"]);
    let own =
        json!({"url": receiver.url().replace("://", "://user:password@"), "eventFilters": ["*"], "ordered": true});
    native.put(format!("T/webhooks/{id}"), own).await.expect(200);

    let fields =
        json!({"description": "d", "filterTypes": ["a.b"], "channels": ["c"], "rateLimit": 5, "metadata": {"k": "v"}});
    patch(&app, MAIN, fields.clone()).await.expect(200);
    let read = patch(&app, MAIN, json!({"disabled": true})).await.expect(200);
    assert_has(&read, merged(fields, json!({"eventTypes": ["a.b"], "throttleRate": 5, "disabled": true})));
    assert_eq!(app.put(MAIN, read.clone()).await.expect(200), read);
    let seen = json!({"profile": "svix.v1", "eventFilters": ["a.b"], "rateLimitPerSecond": 5.0, "skipping": true, "ordered": true});
    assert_has(&native.read(format!("T/webhooks/{id}")).await, seen);

    let cleared = patch(&app, MAIN, json!({"eventTypes": null, "throttleRate": null})).await.expect(200);
    assert_has(&cleared, json!({"filterTypes": null, "rateLimit": null, "channels": ["c"]}));
    let replaced = app.put(MAIN, json!({"url": read["url"]})).await.expect(200);
    assert_has(&replaced, json!({"uid": "main", "description": "", "channels": null, "disabled": false}));
    send(&app, json!({})).await;
    assert_eq!(receiver.request(1).await.header("authorization"), "Basic dXNlcjpwYXNzd29yZA==");
}

#[tokio::test]
async fn a_uid_leads_to_whoever_has_it_now() {
    let app = TestApp::start().await;
    let first = app.put(ACME, json!({"name": "First"})).await.expect(201);
    assert_eq!(app.put(ACME, json!({"name": "First"})).await.expect(200), first);
    for uid in ["acme", "default", "hookwell", &text(&first["id"])] {
        assert_refused(&app.post("/api/v1/app", json!({"name": "Clash", "uid": uid})).await, 409, "conflict");
    }
    app.post("/api/v1/app?get_if_exists=true", json!({"name": "Alerts", "uid": "hookwell"})).await.expect(409);
    app.put("/api/v1/tenants/hookwell", json!({"uid": "alerts"})).await.expect(200);
    app.get("/api/v1/app/alerts").await.expect(404);

    patch(&app, ACME, json!({"uid": null})).await.expect(200);
    app.get(ACME).await.expect(404);
    app.put("/api/v1/tenants/second", json!({"uid": "acme"})).await.expect(200);
    let message = send(&app, json!({})).await;
    assert_eq!(app.in_tenant("second").column("T/events", "id").await, [message]);
    app.delete(ACME).await.expect(204);
    app.get(ACME).await.expect(404);
}

#[tokio::test]
async fn credentials_are_read_back_only_from_endpoints_that_were_made_here() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let native = acme(&app, &receiver).await;
    let headers = json!({"X-Team": "billing", "X-Old": "1", "Authorization": "Bearer abc"});
    native.subscribe(&receiver, json!({"uid": "own", "headers": headers})).await;
    let own = format!("{ACME}/endpoint/own");
    app.put(&own, json!({"url": receiver.url(), "disabled": true})).await.expect(200);
    assert_refused(&app.get(format!("{own}/secret")).await, 403, "insufficient_access");
    assert_eq!(
        app.read(format!("{own}/headers")).await,
        json!({"headers": {}, "sensitive": ["X-Team", "X-Old", "Authorization"]})
    );
    // A secret that nobody could learn would stop the receiver for good.
    assert_invalid(&app.act(format!("{own}/secret/rotate")).await, "body.key");

    app.put(format!("{MAIN}/headers"), json!({"headers": headers})).await.expect(204);
    patch(&app, &format!("{MAIN}/headers"), json!({"headers": {"x-old": null, "X-New": "2"}})).await.expect(204);
    let shown = json!({"headers": {"X-Team": "billing", "X-New": "2"}, "sensitive": ["Authorization"]});
    assert_eq!(app.read(format!("{MAIN}/headers")).await, shown);
    assert_eq!(app.read(format!("{MAIN}/secret")).await, json!({"key": format!("whsec_{SECRET}")}));
    assert!(!native.read("T/webhooks").await.to_string().contains(SECRET));
}

#[tokio::test]
async fn schemas_come_back_as_they_were_given_and_refuse_nothing_unless_hookwell_was_told_to() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    acme(&app, &receiver).await;
    let schemas = json!({"9": {"$ref": "https://example.com/elsewhere"}, "10": {"required": ["never"]}});
    let fields = json!({"name": "a.b", "description": "d", "schemas": schemas, "featureFlag": "beta"});
    assert_has(&app.post("/api/v1/event-type", fields.clone()).await.expect(201), fields.clone());
    app.post("/api/v1/event-type", fields.clone()).await.expect(409);
    assert_has(
        &app.read("/api/v1/catalog").await,
        json!({"events": [{"schema": schemas["10"], "enforceSchema": false}]}),
    );
    send(&app, json!({})).await;

    app.delete("/api/v1/event-type/a.b").await.expect(204);
    assert_invalid(&patch(&app, MAIN, json!({"eventTypes": ["a.b"]})).await, "body.eventTypes.0");
    assert_has(
        &app.read("/api/v1/event-type?include_archived=true").await,
        json!({"data": [{"archived": true, "schemas": null}]}),
    );
    app.put("/api/v1/catalog/events/a.b", json!({"enforceSchema": true})).await.expect(200);
    assert_has(&app.post("/api/v1/event-type", fields).await.expect(201), json!({"archived": false}));
    assert_invalid(&app.post(format!("{ACME}/msg"), json!({"eventType": "a.b", "payload": {}})).await, "body.payload");
    app.delete("/api/v1/event-type/a.b?expunge=true").await.expect(204);
    app.get("/api/v1/event-type/a.b").await.expect(404);
}

#[tokio::test]
async fn an_openapi_import_can_be_tried_first_and_can_archive_what_it_lacks() {
    let app = TestApp::start().await;
    app.put("/api/v1/event-type/old", json!({"description": ""})).await.expect(201);
    let import = async |webhooks: Value, options: Value| {
        let body = merged(json!({"spec": {"openapi": "3.1.0", "webhooks": webhooks}}), options);
        app.post("/api/v1/event-type/import/openapi", body).await
    };
    let names = async || column(&app.read("/api/v1/event-type").await, "name");
    let new = json!({"new": {"post": {"description": "New"}}});
    let tried = import(new.clone(), json!({"dryRun": true, "replaceAll": true})).await.expect(200);
    assert_has(
        &tried,
        json!({"data": {"modified": ["new", "old"], "to_modify": [{"name": "new", "description": "New"}]}}),
    );
    assert_invalid(&import(merged(new.clone(), json!({"not a type!": {"post": {}}})), json!({})).await, "body.spec");
    assert_eq!(names().await, ["old"]);
    import(new, json!({"replaceAll": true})).await.expect(200);
    assert_eq!(names().await, ["new"]);
}

#[tokio::test]
async fn putting_back_what_was_read_leaves_a_pause_holding_its_messages() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let native = acme(&app, &receiver).await;
    native.act(format!("T/webhooks/{}/pause", text(&app.read(MAIN).await["id"]))).await.expect(200);

    app.put(MAIN, app.read(MAIN).await).await.expect(200);
    send(&app, json!({})).await;

    patch(&app, MAIN, json!({"disabled": false})).await.expect(200);
    receiver.stays_at(1).await;
}
