//! Tenants, and the views across them: all endpoints and the audit trail.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_tenant_is_created_by_post_or_put_and_updated_by_put() {
    let app = TestApp::start().await;
    let acme = json!({"id": "acme:eu-1.x_y", "displayName": "Acme", "externalReference": "cus_1"});
    let created = app.post("/api/v1/tenants", acme.clone()).await.expect(201);
    let unstated =
        json!({"uid": null, "metadata": {}, "rateLimitPerSecond": null, "createdAt": START, "updatedAt": START});
    assert_eq!(created, merged(acme.clone(), unstated));
    app.post("/api/v1/tenants", acme).await.refused(409, "id");
    for id in ["", "-a", "a b", "é", &"a".repeat(65)] {
        app.post("/api/v1/tenants", json!({"id": id})).await.refused(400, "id");
    }

    app.advance(HOUR);
    let renamed = merged(created, json!({"displayName": "Acme Ltd", "updatedAt": app.now()}));
    assert_eq!(app.put("/api/v1/tenants/acme:eu-1.x_y", renamed.clone()).await.expect(200), renamed);
    assert_eq!(app.read("/api/v1/tenants/acme:eu-1.x_y").await, renamed);
    assert_has(
        &app.put("/api/v1/tenants/made", json!({})).await.expect(200),
        json!({"id": "made", "createdAt": app.now()}),
    );
    let generated = text(&app.act("/api/v1/tenants").await.expect(201)["id"]);

    assert_eq!(app.column("/api/v1/tenants", "id").await[..3], [&generated, "made", "acme:eu-1.x_y"]);
    for built_in in ["default", "hookwell"] {
        app.delete(format!("/api/v1/tenants/{built_in}")).await.problem(409, "conflict");
    }
}

#[tokio::test]
async fn deleting_a_tenant_erases_all_that_it_owns() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let tenant = app.new_tenant("leaving").await;
    let key = tenant.new_key(&["event:read"], &["leaving"]).await;
    tenant.subscribe(&receiver, json!({})).await;
    tenant.publish("a.b", json!("what the tenant owned")).await;
    tenant.deliveries("retrying", 1).await;
    let kept = app.publish("a.b", json!("another tenant's")).await;

    app.delete("/api/v1/tenants/leaving").await.expect(204);

    tenant.get("T/events").await.refused(404, "tenant");
    assert!(app.list("/api/v1/endpoints").await.is_empty());
    app.advance(HOUR);
    receiver.stays_at(1).await;
    eventually(async || {
        anyhow::ensure!(files_holding(&app.config.data, "what the tenant owned").is_empty());
        Ok(())
    })
    .await;
    assert_eq!(app.column("T/events", "id").await, [kept]);

    let namesake = app.new_tenant("leaving").await;
    assert!(namesake.list("T/events").await.is_empty() && namesake.list("T/webhooks/deliveries").await.is_empty());
    assert!([401, 403].contains(&key.get("T/events").await.status), "the old tenant's key must not open the new one");
}

#[tokio::test]
async fn the_admin_sees_every_tenants_endpoints() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let active = app.subscribe(&receiver, json!({})).await;
    let acme = app.new_tenant("acme").await;
    let paused = acme.subscribe(&receiver, json!({})).await;
    let shown = merged(acme.act(paused.to("pause")).await.expect(200), json!({"tenantId": "acme"}));

    assert_eq!(app.column("/api/v1/endpoints", "id").await, [paused.id, active.id]);
    assert_eq!(app.list("/api/v1/endpoints?status=paused").await, [shown]);
}

#[tokio::test]
async fn the_audit_trail_has_every_change_and_nothing_else_for_a_year() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let manager = app.new_tenant("acme").await.new_key(&["webhook:manage"], &["acme"]).await;
    app.advance(HOUR);
    let endpoint = manager.subscribe(&receiver, json!({})).await;
    manager.edit(&endpoint, json!({"description": "edited"})).await;
    for action in ["pause", "pause", "resume", "rotate-secret", "expire-previous-secret"] {
        manager.act(endpoint.to(action)).idempotency_key(action).await.expect(200);
    }
    manager.post(endpoint.to("rotate-secret"), json!({"graceSeconds": -1})).await.refused(400, "graceSeconds");
    manager.delete(&endpoint.path).await.expect(204);

    let trail = app.list(format!("/api/v1/audit?since={}", app.now())).await;
    let actions: std::collections::BTreeSet<_> = trail.iter().map(|entry| text(&entry["action"])).collect();
    assert_eq!((trail.len(), actions.len()), (7, 7), "{trail:#?}");
    for entry in &trail {
        assert_has(entry, json!({"at": app.now(), "tenantId": "acme", "actor": trail[0]["actor"]}));
        assert!(text(&entry["target"]).contains(&endpoint.id));
    }
    let actor: String = url::form_urlencoded::byte_serialize(text(&trail[0]["actor"]).as_bytes()).collect();
    assert_eq!(app.list(format!("/api/v1/audit?actor={actor}")).await, trail);
    assert_eq!(app.list(format!("/api/v1/audit?actor={actor}&tenantId=acme")).await, trail);
    assert!(app.list(format!("/api/v1/audit?actor={actor}&tenantId=default")).await.is_empty());
    assert_eq!(app.list("/api/v1/audit?tenantId=acme").await.len(), 8);
    assert_eq!(app.list("/api/v1/audit").await.len(), 9);

    app.advance(365 * DAY - 30 * MINUTE);
    app.until("/api/v1/audit", json!({"items": trail})).await;
}

#[tokio::test]
async fn a_put_keeps_what_it_leaves_out_and_null_resets() {
    let app = TestApp::start().await;
    let put = async |body| app.put("/api/v1/tenants/acme", body).await.expect(200);
    let named = put(json!({"displayName": "Acme", "externalReference": "cus_1"})).await;

    assert_eq!(put(json!({})).await, named);
    assert_has(&put(json!({"displayName": null})).await, json!({"displayName": null, "externalReference": "cus_1"}));
    assert_has(&app.read("/api/v1/tenants/acme").await, json!({"displayName": null, "externalReference": "cus_1"}));
}

#[tokio::test]
async fn the_audit_trail_names_the_keys_that_go_with_a_tenant() {
    let app = TestApp::start().await;
    app.new_tenant("leaving").await;
    app.new_key(&["event:read"], &["leaving", "default"]).await;
    app.new_key(&["event:read"], &["leaving"]).await;
    let doomed = app.column("/api/v1/keys", "id").await.remove(0);

    app.delete("/api/v1/tenants/leaving").await.expect(204);

    let trail = app.list("/api/v1/audit?tenantId=leaving").await;
    let revoked: Vec<_> = trail.iter().filter(|entry| entry["action"] == "key.revoke").collect();
    assert!(revoked.len() == 1 && revoked[0]["target"] == doomed, "{trail:?}");
}
