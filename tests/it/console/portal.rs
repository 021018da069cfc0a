//! What a customer sees, and for how long. `routes` has what they may do.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::{
    client::{Client, portal_link},
    scene::{Scene, TENANT},
};
use crate::harness::*;

#[tokio::test]
async fn nothing_that_happens_elsewhere_changes_a_customers_pages_or_counts() {
    let scene = Scene::new().await;
    let customer = Client::customer(&scene.acme, false).await;
    let read_all = async || {
        let mut pages = Vec::new();
        for stop in scene.pages().filter(|stop| stop.route != "/sign-in") {
            let page = customer.get(&stop.address).await;
            let page = page.lacks("owner@example.com").lacks("/console/settings").lacks("not.declared");
            pages.push((stop.address, page.words("body")));
        }
        pages
    };
    let before = read_all().await;

    scene.app.advance(SECOND);
    let (rival, receiver) = (scene.app.new_tenant("rival").await, Receiver::answering(500));
    rival.subscribe(&receiver, merged(one_attempt(), json!({"description": "Rival's"}))).await;
    rival.publish_many(7, |n| json!({"type": if n < 4 { "a.b" } else { "rival.only" }, "data": {}})).await;
    rival.deliveries("dead_lettered", 7).await;

    for (after, before) in read_all().await.into_iter().zip(before) {
        assert_eq!(after, before);
    }
}

#[tokio::test]
async fn a_customers_search_finds_only_their_own() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let (acme, rival) = (app.new_tenant("acme").await, app.new_tenant("rival").await);
    let endpoint = rival.subscribe(&receiver, json!({})).await;
    let event = rival.publish_event(json!({"type": "a.b", "data": 1, "tags": ["both", "theirs"]})).await;
    let delivery = text(&rival.delivery(&endpoint, &event, json!({})).await["id"]);
    let own = acme.publish_event(json!({"type": "a.b", "data": 1, "tags": ["both"]})).await;
    let key = app.post("/api/v1/keys", json!({"name": "n", "scopes": ["admin"]})).await.expect(201);
    let customer = Client::customer(&acme, true).await;
    let search = |text: &str| format!("{TENANT}/search?q={text}");

    for text in [&endpoint.id, &event, &delivery, &text(&key["id"]), "rival", "theirs"] {
        owner.get(&search(text)).await.has_status(303);
        customer.open(&search(text)).await.shows("Nothing has this id or tag");
    }
    customer.get(&search(&own)).await.leads_to(&format!("{TENANT}/events/{own}"));
    customer.get(&search("both")).await.leads_to(&format!("{TENANT}/events?tag=both"));
    customer.get(&format!("{TENANT}/deliveries?endpointId={}", endpoint.id)).await.lacks(&delivery);
    let unknown = customer.get("/console/t/nobody/endpoints").await.has_status(403).words("main");
    assert_eq!(customer.get("/console/t/rival/endpoints").await.words("main"), unknown);
}

#[tokio::test]
async fn a_sign_in_lasts_twelve_hours() {
    let app = TestApp::start().await;
    let customer = Client::customer(&app, false).await;
    app.advance(12 * HOUR - SECOND);
    assert!(customer.is_signed_in().await);
    app.advance(SECOND);
    assert!(!customer.is_signed_in().await);
}

#[tokio::test]
async fn revoking_a_key_ends_its_links_and_sign_ins_and_no_others() {
    let app = TestApp::start().await;
    let key = app.new_key(&["webhook:manage"], &[]).await;
    let (customer, unused) = (Client::customer(&key, false).await, portal_link(&key, false).await);
    let by_another_key = Client::customer(&app, false).await;

    app.delete(format!("/api/v1/keys/{}", app.column("/api/v1/keys", "id").await[0])).await.expect(204);

    assert!(!customer.is_signed_in().await && by_another_key.is_signed_in().await);
    customer.get(&unused).await.has_status(404);
}

#[tokio::test]
async fn a_sign_in_does_not_pass_to_a_new_tenant_with_the_same_id() {
    let app = TestApp::start().await;
    let acme = app.new_tenant("acme").await;
    let (customer, unused) = (Client::customer(&acme, false).await, portal_link(&acme, false).await);
    app.delete("/api/v1/tenants/acme").await.expect(204);
    app.new_tenant("acme").await;
    assert!(!customer.is_signed_in().await);
    customer.get(&unused).await.has_status(404);
}

#[tokio::test]
async fn the_admin_keys_links_and_sign_ins_last_only_while_it_is_set() {
    for (next_key, lasts) in
        [(Some(ADMIN_KEY), true), (Some("another-key-of-at-least-32-characters"), false), (None, false)]
    {
        let mut app = TestApp::start().await;
        let (customer, unused) = (Client::customer(&app, false).await, portal_link(&app, false).await);
        let by_stored_key = Client::customer(&app.new_key(&["webhook:manage"], &[]).await, false).await;

        app.config.admin_key = next_key.map(Into::into);
        app.restart().await;

        assert_eq!(customer.moved_to(&app).is_signed_in().await, lasts, "{next_key:?}");
        Client::new(&app).get(&unused).await.has_status(if lasts { 303 } else { 404 });
        assert!(by_stored_key.moved_to(&app).is_signed_in().await);
    }
}

#[tokio::test]
async fn head_answers_as_get_does_but_does_not_spend_a_link() {
    let app = TestApp::start().await;
    let (owner, stranger) = (Client::user(&app, Role::Owner).await, Client::new(&app));
    for (client, address) in [(&stranger, "/console"), (&stranger, "/console/sign-in"), (&owner, "/console")] {
        client.send(Method::HEAD, address, &[]).await.has_status(client.get(address).await.status);
    }

    let link = portal_link(&app, false).await;
    stranger.send(Method::HEAD, &link, &[]).await.has_status(200);
    assert!(!stranger.is_signed_in().await);
    stranger.get(&link).await.leads_to("/console");
}

#[tokio::test]
async fn a_mangled_address_gets_a_customers_page_and_never_the_staffs() {
    let app = TestApp::start().await;
    app.put("/api/v1/branding", json!({"name": "Acme"})).await.expect(200);
    for path in ["/portal/", "/portal/xyz", "/console/portal/", "/console/portal/abc/"] {
        let page = app.without_key().get(path).await.text;
        assert!(
            page.contains("Acme") && !page.contains("Hookwell") && !page.contains("Nothing is here"),
            "{path}: {page}"
        );
    }
}
