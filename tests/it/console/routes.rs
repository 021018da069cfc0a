//! Every route of the console's table, as everyone who can come to it.
//!
//! Who may use which is written out here again, and not read from the table, so that a wrong entry there fails.

use std::collections::BTreeSet;

use hookwell::domain::access::Role;
use reqwest::Method;

use super::{
    client::{Client, Page, SIGN_IN, portal_link},
    scene::{Scene, Stop, TENANT, changes},
};

use crate::harness::{ADMIN_KEY, HOUR};

fn is_public(stop: &Stop) -> bool {
    stop.route == "/sign-in" || stop.route.starts_with("/sign-on") || stop.route.ends_with("/{token}")
}

fn is_for_admins(stop: &Stop) -> bool {
    !stop.route.starts_with("/settings/users")
}

fn only_reads(stop: &Stop) -> bool {
    !stop.is_for_a_change || ["/sign-out", "/account"].contains(&stop.route.as_str())
}

fn is_for_customers(stop: &Stop) -> bool {
    let pages = ["", "/", "/sign-out", "T", "T/search", "T/catalog", "T/catalog/events/{type}", "T/events"];
    let sections = ["T/endpoints", "T/deliveries", "T/events/{id}"];
    pages.contains(&stop.route.as_str()) || sections.iter().any(|section| stop.route.starts_with(section))
}

#[track_caller]
fn assert_hardened(page: &Page) {
    let (asked, policy) = (&page.asked, page.header("content-security-policy").unwrap_or_default());
    assert!(policy.contains("default-src 'self'") && policy.contains("frame-ancestors 'none'"), "{asked}: {policy}");
    assert!(!policy.contains("unsafe-"), "{asked}: {policy}");
    let headers = ["x-frame-options", "x-content-type-options", "referrer-policy", "cache-control"];
    assert_eq!(
        headers.map(|name| page.header(name)),
        ["DENY", "nosniff", "no-referrer", "no-store"].map(Some),
        "{asked}"
    );
    for cookie in page.cookies() {
        assert!(cookie.contains("; HttpOnly") && cookie.contains("; SameSite=Lax"), "{asked}: {cookie}");
    }
    let inline = "style, [style], script:not([src]), [src]:not([src^='/console/']), link:not([href^='/console/'])";
    assert!(page.select(inline).is_empty(), "{asked} has something inline, or from elsewhere");
    assert_eq!(page.select("form[method=post]").len(), page.select("[name=_csrf]").len(), "{asked}");
}

/// Uses every route, with a good CSRF token. Then all links on the pages must have led somewhere.
async fn walk(scene: &Scene, client: &Client, may_use: impl Fn(&Stop) -> bool) {
    let csrf = [client.csrf().await];
    let (allowed, refused): (Vec<_>, Vec<_>) = scene.stops().into_iter().filter(|it| !is_public(it)).partition(may_use);

    let before = changes(&scene.app).await;
    for stop in refused {
        assert_hardened(&client.send(stop.method, &stop.address, &csrf).await.has_status(403));
    }
    assert_eq!(changes(&scene.app).await, before, "a refused request changed something");

    let (pages, submissions): (Vec<_>, Vec<_>) = allowed.into_iter().partition(|stop| stop.method == Method::GET);
    let mut links = BTreeSet::new();
    for stop in pages {
        let page = client.get(&stop.address).await;
        assert!([200, 303].contains(&page.status) && !page.asks_to_sign_in(), "{} gave {}", page.asked, page.status);
        assert_hardened(&page);
        links.extend(page.attributes("[href^='/console']", "href"));
    }
    assert!(links.len() > 10);
    for link in links {
        let status = client.get(&link).await.status;
        assert!([200, 303].contains(&status), "a page links to {link}, which gives {status}");
    }

    for stop in submissions {
        let page = client.send(Method::POST, &stop.address, &csrf).await;
        assert!([200, 303, 400, 409].contains(&page.status), "{} gave {}", page.asked, page.status);
        assert_eq!(page.asks_to_sign_in(), stop.route == "/sign-out", "{}", page.asked);
        assert_hardened(&page);
    }
}

#[tokio::test]
async fn an_owner_can_use_everything() {
    let scene = Scene::new().await;
    walk(&scene, &scene.owner, |_| true).await;
}

#[tokio::test]
async fn an_admin_can_use_everything_but_users() {
    let scene = Scene::new().await;
    walk(&scene, &Client::user(&scene.app, Role::Admin).await, is_for_admins).await;
}

#[tokio::test]
async fn a_viewer_reads_and_changes_nothing() {
    let scene = Scene::new().await;
    walk(&scene, &Client::user(&scene.app, Role::Viewer).await, |stop| is_for_admins(stop) && only_reads(stop)).await;
}

#[tokio::test]
async fn a_customer_has_endpoints_deliveries_events_and_the_catalog() {
    let scene = Scene::new().await;
    walk(&scene, &Client::customer(&scene.acme, false).await, is_for_customers).await;
}

#[tokio::test]
async fn a_read_only_customer_only_looks_at_them() {
    let scene = Scene::new().await;
    walk(&scene, &Client::customer(&scene.acme, true).await, |stop| is_for_customers(stop) && only_reads(stop)).await;
}

#[tokio::test]
async fn a_customer_reaches_nothing_of_another_tenant_under_its_address_or_their_own() {
    let scene = Scene::new().await;
    let customer = Client::customer(&scene.app.in_tenant("other"), false).await;
    let (csrf, before) = ([customer.csrf().await], changes(&scene.app).await);
    for stop in scene.stops().into_iter().filter(|stop| stop.route.starts_with('T')) {
        customer.send(stop.method.clone(), &stop.address, &csrf).await.has_status(403);
        if stop.route.contains("{id}") {
            let page = customer.send(stop.method, &stop.address.replace(TENANT, "/console/t/other"), &csrf).await;
            if stop.route.ends_with("/last-failure") {
                assert!(page.location().contains("/deliveries?"), "it may lead to an empty list, but to no delivery");
            } else {
                page.has_status(404).lacks("127.0.0.1");
            }
        }
    }
    assert_eq!(changes(&scene.app).await, before);
}

async fn assert_locked_out(scene: &Scene, client: &Client) {
    let (csrf, before) = ([client.csrf().await], changes(&scene.app).await);
    for stop in scene.stops() {
        let page = client.send(stop.method.clone(), &stop.address, &csrf).await;
        assert_eq!(page.asks_to_sign_in(), !is_public(&stop), "{} gave {}", page.asked, page.status);
        assert_hardened(&page);
        if stop.route.ends_with("{token}") {
            page.has_status(404);
        }
    }
    assert_eq!(changes(&scene.app).await, before);
}

#[tokio::test]
async fn someone_who_is_signed_out_gets_only_the_ways_in() {
    let scene = Scene::new().await;
    assert_locked_out(&scene, &Client::new(&scene.app)).await;
    let with_a_key = Client::new(&scene.app).with_header("x-api-key", ADMIN_KEY);
    assert!(!with_a_key.is_signed_in().await);
}

#[tokio::test]
async fn a_reused_or_expired_portal_link_opens_nothing() {
    let scene = Scene::new().await;
    let reused = portal_link(&scene.acme, false).await;
    let expired = portal_link(&scene.acme, false).await;
    Client::new(&scene.app).get(&reused).await.leads_to("/console");

    let late = Client::new(&scene.app);
    late.get(&reused).await.has_status(404).shows("used already");
    assert_locked_out(&scene, &late).await;
    scene.app.advance(HOUR);
    late.get(&expired).await.has_status(404).shows("expired");
    assert_locked_out(&scene, &late).await;
}

#[tokio::test]
async fn no_form_is_accepted_without_this_browsers_csrf_token_or_from_another_site() {
    let scene = Scene::new().await;
    let (own, anothers) = ([scene.owner.csrf().await], [Client::new(&scene.app).csrf().await]);
    let from_elsewhere = scene.owner.with_header("sec-fetch-site", "same-site");
    let before = changes(&scene.app).await;
    for stop in scene.stops().into_iter().filter(|stop| stop.method == Method::POST) {
        for (client, fields) in [(&scene.owner, &[][..]), (&scene.owner, &anothers), (&from_elsewhere, &own)] {
            client.send(Method::POST, &stop.address, fields).await.has_status(403).shows("another site");
        }
    }
    assert_eq!(changes(&scene.app).await, before);
    assert!(scene.owner.is_signed_in().await);
    Client::new(&scene.app).send(Method::POST, SIGN_IN, &[]).await.has_status(403);
}

#[tokio::test]
async fn opening_a_page_changes_nothing_and_each_field_has_a_label() {
    let scene = Scene::new().await;
    let before = changes(&scene.app).await;
    for stop in scene.pages() {
        let page = scene.owner.get(&stop.address).await;
        let labelled = page.attributes("label", "for");
        for field in page.select(":is(input, select, textarea):not([type=hidden], [hidden], [aria-label], label *)") {
            let has_label = labelled.iter().any(|id| field.attr("id") == Some(id));
            assert!(has_label, "{}: {}", page.asked, field.html());
        }
    }
    assert_eq!(changes(&scene.app).await, before);
}
