//! A form that was opened before somebody else's change, and a reply that is reloaded after one.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    console::{
        client::{Client, Fields, Page},
        scene::{Scene, TENANT, changes},
    },
    harness::*,
};

/// A form that has been filled in, and not submitted yet.
struct Tab<'a> {
    client: &'a Client,
    address: String,
    fields: Fields,
}

impl<'a> Tab<'a> {
    async fn open(scene: &'a Scene, route: &str, typed: &[(&str, &str)]) -> Self {
        let address = address(scene, route);
        Self { fields: scene.owner.open(&address).await.filled(typed), client: &scene.owner, address }
    }

    async fn submit(&self) -> Page {
        self.client.send(Method::POST, &self.address, &self.fields).await
    }

    async fn submit_as_shown(&self, page: &Page) -> Page {
        self.client.send(Method::POST, &self.address, &page.filled(&[])).await
    }
}

fn address(scene: &Scene, route: &str) -> String {
    scene.pages().find(|stop| stop.route == route).unwrap().address
}

/// Its path in the API.
fn endpoint(scene: &Scene) -> String {
    address(scene, "T/endpoints/{id}").replace(&format!("{TENANT}/endpoints"), "T/webhooks")
}

async fn edit_endpoint(scene: &Scene, change: Value) {
    let path = endpoint(scene);
    scene.acme.put(&path, merged(scene.acme.read(&path).await, change)).await.expect(200);
}

#[tokio::test]
async fn every_form_that_edits_or_deletes_is_refused_after_anothers_edit() {
    let scene = Scene::new().await;
    let edits = [
        ("T/endpoints/{id}", "/edit", "description", "Theirs", "Description"),
        ("/settings/tenants/{id}", "/edit", "displayName", "Theirs", "ame"),
        ("/settings/profiles/{name}", "/edit", "timeoutSeconds", "47", "Timeout"),
        ("T/catalog/events/{type}", "/edit", "description", "Theirs", "Description"),
        ("T/catalog/versions/{version}", "/edit", "downgrades", "{}", "Downgrades"),
        ("/settings/users/{id}", "/role", "role", "admin", "Role"),
    ];
    let ends = ["/edit", "/role", "/delete", "/remove"];
    let mut routes: Vec<_> = scene.pages().map(|stop| stop.route).collect();
    routes.retain(|route| ends.iter().any(|end| route.ends_with(end)));
    for (subject, editor, field, value, label) in edits {
        let mut tabs = Vec::new();
        for route in routes.extract_if(.., |route| route.starts_with(subject)) {
            tabs.push(Tab::open(&scene, &route, &[]).await);
        }
        assert!(!tabs.is_empty());
        Tab::open(&scene, &format!("{subject}{editor}"), &[(field, value)]).await.submit().await.has_status(303);

        let before = changes(&scene.app).await;
        for tab in tabs {
            let said = tab.submit().await.has_status(409).words("[role=alert]");
            assert!(said.contains(label) && said.contains(&format!("is now {value}")), "{}: {said}", tab.address);
        }
        assert_eq!(changes(&scene.app).await, before);
    }
    assert_eq!(routes, [""; 0], "these forms are not covered");
}

#[tokio::test]
async fn submitting_a_stale_form_again_keeps_both_peoples_edits() {
    let scene = Scene::new().await;
    let tab = Tab::open(&scene, "T/endpoints/{id}/edit", &[("description", "Mine"), ("condition", "")]).await;
    let theirs =
        json!({"description": "Theirs", "eventFilters": ["a.b", "x.*"], "ordered": true, "bodyTemplate": null});
    edit_endpoint(&scene, theirs.clone()).await;

    let refused = tab.submit().await.has_status(409).shows("is now Theirs").shows("was * and is now a.b, x.*");
    tab.submit_as_shown(&refused).await.has_status(303);
    assert_has(
        &scene.acme.read(endpoint(&scene)).await,
        merged(theirs, json!({"description": "Mine", "condition": null})),
    );
}

#[tokio::test]
async fn of_two_forms_submitted_at_once_one_is_refused() {
    let scene = Scene::new().await;
    let one = Tab::open(&scene, "/settings/tenants/{id}/edit", &[("displayName", "One")]).await;
    let other = Tab::open(&scene, "/settings/tenants/{id}/edit", &[("externalReference", "other")]).await;
    let (one, other) = tokio::join!(one.submit(), other.submit());
    assert_eq!([one.status.min(other.status), one.status.max(other.status)], [303, 409]);
}

#[tokio::test]
async fn a_changed_credential_is_named_and_not_shown_and_operating_an_endpoint_is_no_edit() {
    let scene = Scene::new().await;
    let tab = Tab::open(&scene, "T/endpoints/{id}/edit", &[]).await;
    let rotation = Tab::open(&scene, "T/endpoints/{id}/expire-previous-secret", &[]).await;
    edit_endpoint(&scene, json!({"headers": {"X-Team": "their-credential"}})).await;
    let refused = tab.submit().await.has_status(409).shows("Fixed headers was changed").lacks("their-credential");

    for action in ["pause", "rotate-secret"] {
        scene.acme.post(format!("{}/{action}", endpoint(&scene)), json!({})).await.expect(200);
    }
    tab.submit_as_shown(&refused).await.has_status(303);
    rotation.submit().await.has_status(409).shows("Signing secret was changed");
}

#[tokio::test]
async fn a_form_does_not_bring_back_what_was_deleted_and_shows_what_was_typed() {
    let scene = Scene::new().await;
    for (route, field, path) in [
        ("T/endpoints/{id}/edit", "description", endpoint(&scene).as_str()),
        ("/settings/tenants/{id}/edit", "displayName", "/api/v1/tenants/other"),
        ("/settings/profiles/{name}/edit", "idHeaders", "/api/v1/profiles/own"),
        ("T/catalog/events/{type}/edit", "description", "/api/v1/catalog/events/a.b"),
    ] {
        let tab = Tab::open(&scene, route, &[(field, "An-hour-of-work")]).await;
        scene.acme.delete(path).await.expect(204);
        let page = tab.submit().await.has_status(404).shows("was deleted after you opened the form");
        assert!(page.words("#typed").contains("An-hour-of-work"), "{route}");
        scene.acme.delete(path).await.expect(404);
    }
}

#[tokio::test]
async fn a_tenant_made_anew_under_the_same_id_is_not_deleted() {
    let app = TestApp::start().await;
    let (owner, address) = (Client::user(&app, Role::Owner).await, "/console/settings/tenants/acme/delete");
    app.new_tenant("acme").await;
    let fields = owner.open(address).await.filled(&[]);
    app.delete("/api/v1/tenants/acme").await.expect(204);
    app.new_tenant("acme").await;

    owner.send(Method::POST, address, &fields).await.has_status(409).shows("another was made under its id");
    app.read("/api/v1/tenants/acme").await;
}

#[tokio::test]
async fn reloading_shows_a_credential_only_while_it_is_in_use() {
    let (scene, receiver) = (Scene::new().await, Receiver::start());
    let revealed = async |route, typed: &[(&str, &str)]| {
        let tab = Tab::open(&scene, route, typed).await;
        let secret = tab.submit().await.words("#secret");
        tab.submit().await.shows(&secret);
        (tab, secret)
    };
    let is_withheld = async |(tab, secret): (Tab, String)| {
        scene.owner.open(&tab.submit().await.location()).await.shows("not shown again").lacks(&secret);
    };

    let created = revealed("T/endpoints/new", &[("url", &receiver.url()), ("eventFilters", "*")]).await;
    scene.acme.delete(format!("T/webhooks/{}", text(&scene.acme.read("T/webhooks").await[0]["id"]))).await.expect(204);
    is_withheld(created).await;

    let rotated = revealed("T/endpoints/{id}/rotate-secret", &[("secret", "one-that-was-typed-in")]).await;
    scene.acme.post(format!("{}/rotate-secret", endpoint(&scene)), json!({})).await.expect(200);
    is_withheld(rotated).await;

    let key = revealed("/settings/keys/new", &[("name", "revoked")]).await;
    scene.app.delete(format!("/api/v1/keys/{}", scene.app.column("/api/v1/keys", "id").await[0])).await.expect(204);
    is_withheld(key).await;

    let invitation = revealed("/settings/users/invite", &[("email", "new@example.com")]).await;
    scene.owner.submit("/console/settings/users/revoke-invitation?email=new@example.com", &[]).await.has_status(303);
    is_withheld(invitation).await;

    let link = revealed("T/portal", &[]).await;
    Client::new(&scene.app).get(&link.1).await.leads_to("/console");
    is_withheld(link).await;
}

#[tokio::test]
async fn a_form_that_outlives_its_session_shows_what_was_typed_unless_another_site_sent_it() {
    let app = TestApp::start().await;
    let (owner, customer) = (Client::user(&app, Role::Owner).await, Client::customer(&app, false).await);
    let (address, typed) = ("/console/t/default/endpoints/new", [("description", "Long thought over")]);
    let (owners, customers) = (owner.open(address).await.filled(&typed), customer.open(address).await.filled(&typed));
    let from = |client: &Client, site| client.with_header("sec-fetch-site", site);

    let replaced = Client::signed_in(&app, "owner@example.com", crate::console::client::PASSWORD).await;
    from(&replaced, "same-origin")
        .send(Method::POST, address, &owners)
        .await
        .has_status(403)
        .shows("Long thought over");
    from(&replaced, "cross-site").send(Method::POST, address, &owners).await.has_status(403).lacks("Long thought");

    app.advance(15 * DAY);
    let page = from(&Client::new(&app), "same-origin").send(Method::POST, address, &owners).await.has_status(403);
    let onward = page.shows("Your sign-in has ended").shows("Long thought over").attributes("main a.button", "href");
    assert_eq!(onward, ["/console/sign-in?next=%2Fconsole%2Ft%2Fdefault%2Fendpoints%2Fnew"]);
    assert!(from(&owner, "cross-site").send(Method::POST, address, &owners).await.asks_to_sign_in());
    customer.send(Method::POST, address, &customers).await.shows("Your session has ended").shows("Long thought over");
    assert_eq!(app.read("T/webhooks").await, json!([]));
}

#[tokio::test]
async fn a_customer_keeps_what_they_set_aside_and_is_not_shown_the_teams_notes() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (endpoint, customer) = (app.subscribe(&receiver, json!({})).await, Client::customer(&app, false).await);
    let form = format!("/console/t/default/endpoints/{}/edit", endpoint.id);
    let opened = customer.submit(&form, &[("bodyTemplate", "[1, 2]"), ("start", "slack")]).await;
    app.edit(&endpoint, json!({"uid": "crm-9", "metadata": {"note": "late payer"}, "profile": "standard"})).await;

    let refused = customer.send(Method::POST, &form, &opened.filled(&[])).await.has_status(409);

    assert_eq!(refused.words(".differences"), "Profile was changed");
    assert_eq!(refused.words(".set-aside pre"), "[1, 2]");
    customer.send(Method::POST, &form, &refused.filled(&[])).await.has_status(303);
    assert_eq!(app.read(&endpoint.path).await["uid"], "crm-9");
}

#[tokio::test]
async fn a_customer_is_told_what_to_do_when_only_the_teams_notes_have_changed() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (endpoint, customer) = (app.subscribe(&receiver, json!({})).await, Client::customer(&app, false).await);
    let form = format!("/console/t/default/endpoints/{}/edit", endpoint.id);
    let opened = customer.open(&form).await;
    app.edit(&endpoint, json!({"metadata": {"note": "late payer"}})).await;

    let refused = customer.send(Method::POST, &form, &opened.filled(&[])).await;

    refused.has_status(409).shows("submit it again").lacks("late payer");
}
