//! What all forms and pages share: a second submission does nothing, a secret is shown once, and failing storage is told.

mod stale;

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::{
    client::Client,
    scene::{Scene, TENANT, changes},
};
use crate::harness::*;

#[tokio::test]
async fn submitting_twice_does_it_once_and_answers_the_same() {
    let (scene, receiver) = (Scene::new().await, Receiver::start());
    let url = receiver.url();
    let submissions: &[(&str, &[(&str, &str)])] = &[
        ("T/endpoints/new", &[("url", &url), ("eventFilters", "*")]),
        ("T/endpoints/{id}/rotate-secret", &[]),
        ("T/endpoints/{id}/recover", &[]),
        ("T/portal", &[]),
        ("T/catalog/new", &[("type", "c.d")]),
        ("T/catalog/versions/new", &[("version", "2026-09-01")]),
        ("T/catalog/import", &[("catalog", r#"{"events": []}"#)]),
        ("/settings/tenants/new", &[]),
        ("/settings/keys/new", &[("name", "twice")]),
        ("/settings/users/invite", &[("email", "twice@example.com")]),
        ("/settings/profiles/new", &[("name", "twice")]),
        ("/settings/alerts/slack", &[("url", &url)]),
        ("/settings/keys/{id}/revoke", &[]),
        ("/settings/users/{id}/remove", &[]),
        ("/settings/tenants/{id}/delete", &[]),
        ("/settings/profiles/{name}/delete", &[]),
        ("T/catalog/events/{type}/delete", &[]),
        ("T/endpoints/{id}/delete", &[]),
    ];
    for (route, typed) in submissions {
        let address = scene.pages().find(|stop| stop.route == *route).unwrap().address;
        let (fields, before) = (scene.owner.open(&address).await.filled(typed), changes(&scene.app).await);
        let send = async || {
            let page = scene.owner.send(Method::POST, &address, &fields).await;
            (page.status, page.header("location").map(str::to_owned), page.words("#secret"))
        };
        let (first, second) = tokio::join!(send(), send());
        assert!(first.0 < 400, "{route} gave {first:?}");
        assert_eq!(first, second, "{route}");
        assert_eq!(changes(&scene.app).await, before + 1, "{route}");
    }
}

#[tokio::test]
async fn publishing_twice_makes_one_event_and_a_changed_repeat_asks_first() {
    let app = TestApp::start().await;
    let (owner, address) = (Client::user(&app, Role::Owner).await, "/console/t/default/events/new");
    let form = owner.open(address).await;
    let publish =
        async |data| owner.send(Method::POST, address, &form.filled(&[("type", "a.b"), ("data", data)])).await;

    assert_eq!(publish("1").await.location(), publish("1").await.location());
    let changed = publish("2").await.has_status(409).shows("already submitted");
    assert_eq!(app.list("T/events").await.len(), 1);

    owner.send(Method::POST, address, &changed.filled(&[])).await.has_status(303);
    assert_eq!(app.list("T/events").await.len(), 2);
}

#[tokio::test]
async fn a_secret_is_shown_once_and_never_cached() {
    let (scene, receiver) = (Scene::new().await, Receiver::start());
    let url = receiver.url();
    let submissions: [(&str, &[(&str, &str)]); 5] = [
        ("T/endpoints/new", &[("url", &url), ("eventFilters", "*")]),
        ("T/endpoints/{id}/rotate-secret", &[]),
        ("T/portal", &[]),
        ("/settings/keys/new", &[("name", "once")]),
        ("/settings/users/invite", &[("email", "once@example.com")]),
    ];
    let mut secrets = Vec::new();
    for (route, typed) in submissions {
        let address = scene.pages().find(|stop| stop.route == route).unwrap().address;
        let page = scene.owner.submit(&address, typed).await.has_status(200);
        assert_eq!(page.header("cache-control"), Some("no-store"));
        assert!(page.words("#secret").len() > 30, "{route} shows no secret");
        secrets.push(page.words("#secret"));
    }
    for stop in scene.pages() {
        let page = scene.owner.get(&stop.address).await;
        assert!(secrets.iter().all(|secret| !page.text.contains(secret)), "{} shows a secret again", page.asked);
    }
}

#[tokio::test]
async fn users_are_told_while_storage_fails_and_a_form_keeps_its_text() {
    const BANNER: &str = "Storage is failing";
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let customer = Client::customer(&app.new_tenant("acme").await, false).await;
    owner.open("/console").await.lacks(BANNER);

    // SQLite raises a limit that is too low to the file's present size.
    app.on_writer("PRAGMA max_page_count = 1").await;
    let data = json!("x".repeat(500_000)).to_string();
    let address = format!("{TENANT}/events/new");
    let refused = owner.submit(&address, &[("type", "a.b"), ("data", &data)]).await.has_status(503);
    assert!(refused.words("#data") == data);
    for page in ["/console", "/console/settings/keys", &format!("{TENANT}/deliveries")] {
        owner.open(page).await.shows(BANNER);
    }
    customer.open(&format!("{TENANT}/endpoints")).await.lacks(BANNER);

    app.on_writer("PRAGMA max_page_count = 1000000").await;
    eventually(async || {
        anyhow::ensure!(!owner.open("/console").await.text.contains(BANNER));
        Ok(())
    })
    .await;
    owner.send(Method::POST, &address, &refused.filled(&[])).await.has_status(303);
}

/// A browser drops the line breaks of a one-line field, which would run their words together.
#[tokio::test]
async fn a_one_line_field_has_spaces_for_line_breaks() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"description": "one\r\ntwo\nthree"})).await;
    let owner = Client::user(&app, Role::Owner).await;
    let form = owner.open(&format!("/console/t/default/endpoints/{}/edit", endpoint.id)).await;
    assert_eq!(form.attributes("#description", "value"), ["one two three"]);
}

#[tokio::test]
async fn an_error_uses_the_forms_labels_and_tells_a_customer_of_no_flag() {
    let app = TestApp::with(|config| (config.allow_http, config.strict_catalog) = (false, true)).await;
    let (closed, address) = (ClosedPort::new(), "/console/t/default/endpoints/new");
    let (owner, customer) = (Client::user(&app, Role::Owner).await, Client::customer(&app, false).await);
    let (plain, secure) = (format!("http://{}", closed.address()), format!("https://{}", closed.address()));
    let refusal = async |client: &Client, url: &str, typed| {
        client.submit(address, &[("url", url), typed]).await.has_status(400).lacks("null").words("[role=alert]")
    };
    for (url, typed, expected) in [
        (&secure, ("maxConcurrency", "0"), "Requests at once: must be from 1 to 256, not 0."),
        (&secure, ("rateLimitPerSecond", "0"), "Rate limit: must be above 0, or empty for no limit."),
        (&plain, ("description", ""), "URL: must start with https://. Plain HTTP is not allowed."),
        (&secure, ("otherFilters", "a.b"), "a.b is not in the catalog. Check its spelling against the catalog."),
    ] {
        let said = refusal(&customer, url, typed).await;
        assert!(said.ends_with(expected), "{said}");
    }
    assert!(refusal(&owner, &plain, ("description", "")).await.contains("--allow-http"));
}

#[tokio::test]
async fn a_throttled_form_keeps_what_was_typed() {
    let app = TestApp::start().await;
    let (customer, address) = (Client::customer(&app, false).await, "/console/t/default/endpoints/new");
    let fields = customer.open(address).await.filled(&[("url", "unfinished"), ("description", "An hour of work")]);
    for _ in 0..200 {
        let page = customer.send(Method::POST, address, &fields).await;
        if page.status == 429 {
            return assert_eq!(page.shows("Too many changes").attributes("#description", "value"), ["An hour of work"]);
        }
    }
    panic!("the customer was never throttled");
}
