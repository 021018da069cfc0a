//! A customer whose id is `hookwell` does not get the built-in tenant, which has alerts about all the others.

use serde_json::json;

use super::client::{Client, portal_link};
use crate::harness::*;

const TENANT: &str = "/api/v1/tenants/hookwell";

#[tokio::test]
async fn a_portal_link_for_it_needs_admin() {
    let app = TestApp::start().await;
    for tenants in [&[][..], &["hookwell"]] {
        let key = app.new_key(&["webhook:manage"], tenants).await;
        key.in_tenant("hookwell").act("T/portal-links").await.refused(403, "`admin`");
    }

    let admin = app.new_key(&["admin"], &[]).await.in_tenant("hookwell");
    assert!(Client::customer(&admin, true).await.is_signed_in().await);
}

#[tokio::test]
async fn a_backend_that_takes_on_customers_does_not_reach_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let scopes = ["tenant:manage", "webhook:manage", "event:read", "event:publish"];
    let backend = app.new_key(&scopes, &[]).await.in_tenant("hookwell");

    for call in [
        backend.put(TENANT, json!({})),
        backend.put("/api/v1/tenants/hook%77ell", json!({})),
        backend.post("/api/v1/tenants", json!({"id": " hookwell "})),
        backend.get(TENANT),
        backend.act("T/portal-links"),
        backend.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["*"]})),
        backend.get("T/webhooks/deliveries"),
        backend.get("T/events"),
        backend.get("T/feed"),
        backend.post("T/events", json!({"type": "a.b", "data": 1})),
    ] {
        call.await.refused(403, "Give a customer another id");
    }

    backend.new_tenant("Hookwell").await.publish("a.b", json!(1)).await;
    assert_eq!(backend.column("/api/v1/tenants", "id").await, ["Hookwell", "default"]);
}

#[tokio::test]
async fn programs_that_watch_the_alerts_still_reach_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for (scopes, tenants) in [
        (&["webhook:manage", "event:read"][..], &[][..]),
        (&["webhook:manage", "event:read", "tenant:manage"], &["hookwell"]),
    ] {
        let watcher = app.new_key(scopes, tenants).await.in_tenant("hookwell");
        watcher.subscribe(&receiver, json!({})).await;
        watcher.read("T/feed").await;
    }
}

#[tokio::test]
async fn a_stored_link_or_session_for_it_that_admin_did_not_give_lets_nobody_in() {
    let app = TestApp::start().await;
    let key = app.new_key(&["webhook:manage"], &[]).await;
    let (signed_in, link) = (Client::customer(&key, true).await, portal_link(&key, true).await);
    for table in ["sessions", "links"] {
        let tenant = "SELECT key FROM tenants WHERE id = 'hookwell'";
        app.on_writer(&format!("UPDATE {table} SET tenant_key = ({tenant}) RETURNING 1")).await;
    }

    let late = Client::new(&app);
    late.get(&link).await;

    assert!(!signed_in.is_signed_in().await && !late.is_signed_in().await);
}
