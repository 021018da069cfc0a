//! What the audit trail says beyond ids, in the API and on its page.

use hookwell::domain::access::Role;
use serde_json::{Value, json};

use crate::{console::client::Client, harness::*};

const PAGE: &str = "/console/settings/audit";

async fn latest(api: &Api) -> Value {
    api.read("/api/v1/audit?limit=1").await["items"][0].take()
}

#[tokio::test]
async fn an_edit_names_the_fields_that_changed_and_never_their_values() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    for (path, created, edited, changed) in [
        ("tenants/acme", json!({"displayName": "Acme"}), json!({"externalReference": "hush"}), "externalReference"),
        ("profiles/own", json!({}), json!({"idHeaders": ["hush"]}), "idHeaders"),
        ("catalog/events/a.b", json!({}), json!({"description": "hush"}), "description"),
        ("catalog/versions/2026-08-01", json!({"downgrades": {}}), json!({"downgrades": {"hush": []}}), "downgrades"),
    ] {
        for (body, expected) in [(&created, json!(null)), (&edited, json!([changed])), (&edited, json!([]))] {
            app.put(format!("/api/v1/{path}"), body.clone()).await.expect(200);
            assert_eq!(latest(&app).await["changedFields"], expected, "{path} {body}");
        }
    }
    app.put("/api/v1/branding", json!({"supportUrl": "https://example.com/hush"})).await.expect(200);
    assert_eq!(latest(&app).await["changedFields"], json!(["supportUrl"]));
    let options = json!({"description": "Orders", "secretUrl": true, "headers": {"X-Key": "one"}});
    let acme = app.in_tenant("acme");
    let endpoint = acme.subscribe(&receiver, options).await;
    // Behind their masks, the first two look the same before and after.
    for (edit, changed) in [
        (json!({"headers": {"X-Key": "hush"}}), json!(["headers"])),
        (json!({"url": format!("{}/hush", receiver.url())}), json!(["url"])),
        (json!({"eventFilters": ["hush.*"], "ordered": true}), json!(["eventFilters", "ordered"])),
    ] {
        acme.edit(&endpoint, edit).await;
        assert_has(
            &latest(&app).await,
            json!({"changedFields": changed, "targetName": "Orders", "tenantName": "Acme"}),
        );
    }

    assert!(!app.get("/api/v1/audit").await.text.contains("hush"));
    let page = owner.open(PAGE).await.lacks("hush").shows("Nothing changed");
    page.shows("tenant.update Acme acme Changed externalReference").shows("endpoint.update Orders");
}

#[tokio::test]
async fn a_key_keeps_its_name_after_it_is_revoked_and_its_entries_are_found_under_its_tenants() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (owner, acme) = (Client::user(&app, Role::Owner).await, app.new_tenant("acme").await);
    let key = json!({"name": "Billing", "scopes": ["webhook:manage"], "tenants": ["acme", "default"]});
    let key = app.post("/api/v1/keys", key).await.expect(201);
    let id = text(&key["id"]);
    acme.with_key(&text(&key["key"])).subscribe(&receiver, json!({})).await;
    app.new_key(&["event:read"], &[]).await;
    assert_eq!(owner.open(&format!("{PAGE}?actor=billing")).await.words("tbody .actor"), "Billing (key)");

    app.delete(format!("/api/v1/keys/{id}")).await.expect(204);

    let about = json!({"tenantId": null, "targetName": "Billing", "keyTenants": ["acme", "default"]});
    let expected = json!([
        merged(about.clone(), json!({"action": "key.revoke", "target": id})),
        {"action": "endpoint.create", "actor": id, "actorName": "Billing", "keyTenants": []},
        merged(about, json!({"action": "key.create", "target": format!("{id} (Billing)")})),
        {"action": "tenant.create", "actorName": null},
    ]);
    // A page of one, so that the cursor crosses from each kind of entry to the other.
    let (mut found, mut query) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = query {
        let mut page = app.read(format!("/api/v1/audit?concerning=acme&limit=1{cursor}")).await;
        found.push(page["items"][0].take());
        query = page["nextCursor"].as_str().map(|cursor| format!("&cursor={cursor}"));
    }
    assert_has(&json!(found), expected);
    assert_eq!(app.column(format!("/api/v1/audit?concerning=acme&actor={id}"), "action").await, ["endpoint.create"]);
    assert_eq!(app.column("/api/v1/audit?tenantId=acme", "action").await, ["endpoint.create", "tenant.create"]);
    app.get("/api/v1/audit?tenantId=acme&concerning=acme").await.refused(400, "concerning");
    let page = owner.open(&format!("{PAGE}?tenantId=acme")).await;
    page.shows("key.create Billing").shows("key.revoke Billing").shows("Billing (key)");
}

#[tokio::test]
async fn a_deleted_tenants_names_go_with_it_and_a_later_one_lends_it_none() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.put("/api/v1/tenants/acme", json!({"displayName": "First"})).await.expect(200);
    app.in_tenant("acme").subscribe(&receiver, json!({"description": "First"})).await;
    app.new_key(&["event:read"], &["acme"]).await;
    app.delete("/api/v1/tenants/acme").await.expect(204);
    app.advance(SECOND);
    app.put("/api/v1/tenants/acme", json!({"displayName": "Second"})).await.expect(200);

    let trail = app.list("/api/v1/audit?concerning=acme").await;

    let names: Vec<_> = trail.iter().map(|entry| json!([entry["action"], entry["targetName"]])).collect();
    let expected = json!([
        ["tenant.create", "Second"],
        ["tenant.delete", null],
        ["key.revoke", "test"],
        ["key.create", "test"],
        ["endpoint.create", null],
        ["tenant.create", null],
    ]);
    assert_eq!(json!(names), expected);
}
