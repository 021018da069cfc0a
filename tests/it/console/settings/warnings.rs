//! Forms that say what else they would end or replace, and which tenants a key is really for.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::{KEYS, PROFILES, TENANTS};
use crate::{
    console::client::{Client, PASSWORD, add_user},
    harness::*,
};

#[tokio::test]
async fn a_new_password_a_demotion_and_a_removal_name_the_links_and_sessions_that_end() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let user = format!("/console/settings/users/{}", add_user(&app, "ann@example.com", Role::Owner).await);
    let ann = Client::signed_in(&app, "ann@example.com", PASSWORD).await;
    app.new_tenant("acme").await;
    let link = async |tenant| ann.submit(&format!("/console/t/{tenant}/portal"), &[]).await.words("#secret");
    link("default").await;
    app.advance(DAY);
    for _ in 0..2 {
        Client::new(&app).get(&link("acme").await).await.leads_to("/console");
    }
    link("default").await;
    ann.submit("/console/settings/users/invite", &[("email", "bob@example.com")]).await.has_status(200);

    let endings = "2 customers’ portal sessions (acme), 1 unopened portal link (default) and \
                   1 pending invitation (bob@example.com)";
    ann.open("/console/account").await.shows(endings);
    owner.open(&format!("{user}/role")).await.shows(endings);
    owner.open(&format!("{user}/remove")).await.shows(endings);
    owner.open("/console/account").await.shows("There are none now").lacks("acme)");

    owner.submit(&format!("{user}/role"), &[("role", "admin")]).await.has_status(303);
    ann.open("/console/account").await.shows("There are none now");
}

#[tokio::test]
async fn revoking_a_key_counts_its_customers_and_deleting_a_tenant_names_its_keys() {
    let app = TestApp::start().await;
    let (owner, acme) = (Client::user(&app, Role::Owner).await, app.new_tenant("acme").await);
    let delete = format!("{TENANTS}/acme/delete");
    owner.open(&delete).await.shows("No API key is revoked");
    let make = async |name, tenants: &[&str]| {
        app.post("/api/v1/keys", json!({"name": name, "scopes": ["webhook:manage"], "tenants": tenants}))
            .await
            .expect(201)
    };
    let own = make("Acme’s own", &["acme"]).await;
    make("Shared", &["acme", "default"]).await;
    make("Unrelated", &[]).await;
    Client::customer(&acme.with_key(&text(&own["key"])), false).await;

    owner.open(&format!("{KEYS}/{}/revoke", text(&own["id"]))).await.shows("1 customer’s portal session (acme)");
    let revoked = format!("The API key “Acme’s own” ({}…) is revoked", text(&own["prefix"]));
    owner.open(&delete).await.shows(&revoked).shows("The key “Shared”").lacks("Unrelated");
}

#[tokio::test]
async fn a_keys_tenants_are_picked_and_one_that_does_not_exist_is_pointed_out() {
    let app = TestApp::start().await;
    let (owner, form) = (Client::user(&app, Role::Owner).await, format!("{KEYS}/new"));
    for number in 0..260 {
        app.new_tenant(&format!("t{number}")).await;
    }
    assert_eq!(owner.open(&form).await.select("[name=tenant]").len(), 262);

    for typed in [",", " , ,"] {
        let refused = owner.submit(&form, &[("name", "Slip"), ("tenants", typed)]).await;
        refused.has_status(400).shows("Holds no id");
    }
    assert!(app.list("/api/v1/keys").await.is_empty());

    let picked = owner.submit(&form, &[("name", "Picked"), ("tenant", "t0"), ("tenant", "t1")]).await;
    picked.shows("It is granted t0 and t1").lacks("not exist");
    owner.open(KEYS).await.lacks("No such tenant");

    let mistyped = owner.submit(&form, &[("name", "Typed"), ("tenant", "t7"), ("tenants", "acmee")]).await;
    mistyped.shows("The tenant acmee does not exist").shows("/api/v1/tenants/t7/events");
    assert_eq!(app.list("/api/v1/keys").await[0]["tenants"], json!(["acmee", "t7"]));
    owner.open(KEYS).await.shows("No such tenant: acmee");
}

#[tokio::test]
async fn the_key_command_points_out_a_tenant_that_does_not_exist() {
    let installation = Installation::new();
    let mut command = installation.command("key create --name ci --scope event:publish --tenant default,acmee");
    let mut process = Process::spawn(&mut command);
    assert_eq!(process.succeeds().await.lines().count(), 1);
    assert!(process.stderr().contains("no tenant acmee") && !process.stderr().contains("default"));
}

#[tokio::test]
async fn a_profile_replaces_an_endpoints_fixed_header_only_after_naming_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (owner, edit) = (Client::user(&app, Role::Owner).await, format!("{PROFILES}/acme/edit"));
    app.put("/api/v1/profiles/acme", json!({})).await.expect(200);
    let headers = json!({"X-Team": "billing", "svix-id": "1", "X-Other": "1"});
    app.subscribe(&receiver, json!({"profile": "acme", "description": "Orders", "headers": headers})).await;
    app.subscribe(&receiver, json!({"description": "Elsewhere", "headers": headers})).await;
    let stored = async || app.list("/api/v1/profiles").await.remove(0);

    let refused = owner.submit(&edit, &[("idHeaders", "x-team"), ("standardHeaderPrefixes", "svix")]).await;

    let refused = refused.has_status(400).shows("X-Team of Orders").shows("svix-id of Orders");
    let refused = refused.lacks("X-Other").lacks("Elsewhere");
    assert_eq!(stored().await["idHeaders"], json!([]));
    owner.send(Method::POST, &edit, &refused.filled(&[("replaceHeaders", "true")])).await.leads_to(PROFILES);
    assert_eq!(stored().await["idHeaders"], json!(["x-team"]));

    // A clash that is there already does not stand in the way of other edits, and the API asks nothing.
    owner.submit(&edit, &[("timeoutSeconds", "5")]).await.leads_to(PROFILES);
    app.put("/api/v1/profiles/acme", json!({"typeHeaders": ["X-Other"]})).await.expect(200);
}
