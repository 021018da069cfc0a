//! The portal beside the console and inside another site, as far as headers and cookies show it. `browser::embedded`
//! has a real browser's view.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::client::{Client, PASSWORD, SIGN_IN, add_user, portal_link};
use crate::harness::*;

const SITE: &str = "https://app.example.com";
const ENDPOINTS: &str = "/console/t/default/endpoints";

async fn embeddable() -> TestApp {
    TestApp::with(|config| config.portal_origins = vec![SITE.to_owned(), "http://localhost:3000".to_owned()]).await
}

#[tokio::test]
async fn two_tenants_and_the_staff_work_at_once_in_one_browser() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let staff = Client::user(&app, Role::Owner).await;
    let (acme, _) = (app.new_tenant("acme").await, app.new_tenant("rival").await);
    let mut tabs = vec![(staff.tab(), "acme")];
    for tenant in ["acme", "rival", "acme"] {
        let tab = staff.tab();
        tab.get(&portal_link(&app.in_tenant(tenant), false).await).await.leads_to("/console");
        tabs.push((tab, tenant));
    }
    let mut forms = Vec::new();
    for (tab, tenant) in &tabs {
        let address = format!("/console/t/{tenant}/endpoints/new");
        forms.push((tab.open(&address).await.filled(&[("url", &receiver.url())]), address));
    }

    for ((tab, _), (fields, address)) in tabs.iter().zip(&forms) {
        tab.send(Method::POST, address, fields).await.has_status(200).shows("whsec_");
    }
    let audit = app.list("/api/v1/audit").await;
    let actors: Vec<_> = audit.iter().take(4).map(|entry| text(&entry["actor"])).collect();
    assert_eq!(actors, ["portal:acme", "portal:rival", "portal:acme", "owner@example.com"]);
    assert_eq!(acme.list("/api/v1/endpoints").await.len(), 4);

    let (first, last) = (&tabs[1].0, &tabs[3].0);
    first.send(Method::POST, "/console/sign-out", &[first.csrf().await]).await.has_status(303);
    assert!(!first.is_signed_in().await && last.is_signed_in().await && staff.is_signed_in().await);
    staff.send(Method::POST, "/console/sign-out", &[staff.csrf().await]).await.leads_to(SIGN_IN);
    assert!(last.is_signed_in().await);
}

#[tokio::test]
async fn only_the_portal_can_be_framed_and_it_never_honours_the_staffs_cookie() {
    let app = embeddable().await;
    add_user(&app, "owner@example.com", Role::Owner).await;
    let staff = Client::new(&app);
    let signed_in = staff.sign_in("owner@example.com", PASSWORD).await;
    let staff_cookie = signed_in.cookies()[0].split(';').next().unwrap().to_owned();
    let (customer, link) = (staff.with_header("sec-fetch-dest", "document"), portal_link(&app, false).await);
    customer.get(&link).await.leads_to("/console");
    let framers = |reply: &Reply| {
        let policy = reply.header("content-security-policy").unwrap().split_once("frame-ancestors ").unwrap().1;
        (policy.to_owned(), reply.header("x-frame-options").is_some())
    };

    for page in [customer.open(ENDPOINTS).await, staff.get(&link).await] {
        assert_eq!(framers(&page), (format!("{SITE} http://localhost:3000"), false), "{}", page.asked);
        page.lacks("owner@example.com");
    }
    for page in [ENDPOINTS, SIGN_IN, "/console/no-such-page"] {
        assert_eq!(framers(&*staff.get(page).await), ("'none'".to_owned(), true), "{page}");
    }
    for page in ["/t/default/endpoints", "/settings/keys", "/sign-in", "/account"] {
        let address = customer.portal().unwrap() + page;
        let reply = app.without_key().get(&address).header("cookie", &staff_cookie).await;
        assert!(reply.status == 403 && reply.text.contains("Your session has ended"), "{page}");
    }
    let in_address = format!("/portal/0.{}", staff_cookie.split_once('=').unwrap().1);
    assert_eq!(app.without_key().get(in_address).await.status, 403);
}

#[tokio::test]
async fn a_frame_gets_a_partitioned_cookie_and_can_open_its_link_again() {
    let app = embeddable().await;
    let (frame, link) = (Client::new(&app).with_header("sec-fetch-dest", "iframe"), portal_link(&app, false).await);

    let entered = frame.get(&frame.get(&link).await.location()).await;

    let portal = frame.portal().unwrap();
    let cookie = entered.cookies()[0];
    assert!(cookie.contains(&format!("; Path={portal}; HttpOnly; SameSite=None; Secure; Partitioned")), "{cookie}");
    assert_eq!(app.without_key().get(&portal).await.status, 403, "the address alone lets nobody in");
    frame.get(&link).await.leads_to("/console");
    frame.open(ENDPOINTS).await;
    Client::new(&app).get(&link).await.has_status(404);
    app.advance(12 * HOUR);
    frame.get(&link).await.has_status(404);
}

#[tokio::test]
async fn a_frame_that_can_keep_no_cookie_has_its_session_in_its_address() {
    let (app, receiver) = (embeddable().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let frame = || Client::new(&app).with_header("sec-fetch-dest", "iframe");
    let (second_request, entered) = (frame().get(&portal_link(&app, false).await).await.location(), frame());
    entered.get(&second_request).await.leads_to("/console");

    // Each copy drops what cookies the last was given.
    let page =
        entered.with_header("sec-fetch-dest", "iframe").submit(&format!("{ENDPOINTS}/{}/edit", endpoint.id), &[]).await;
    let page = page.location();
    entered.copy().open(&page).await.shows("The endpoint is saved");
    entered.copy().open(&page).await.lacks("The endpoint is saved");
    assert!(!entered.with_header("sec-fetch-dest", "document").is_signed_in().await, "it is for the frame alone");
}

#[tokio::test]
async fn a_spent_link_and_an_ended_session_lead_back_in_the_brand() {
    let app = TestApp::start().await;
    app.put("/api/v1/branding", json!({"name": "Acme", "supportUrl": "https://example.com/help"})).await.expect(200);
    let options = json!({"returnUrl": format!("{SITE}/hooks?a=1&b=2"), "theme": "dark", "actor": "Ann"});
    let link = async || text(&app.post("T/portal-links", options.clone()).await.expect(201)["url"]);
    let (customer, used, expired) = (Client::new(&app), link().await, link().await);
    customer.get(&used).await.leads_to("/console");
    let inside = customer.open(ENDPOINTS).await.lacks("Guest");
    assert!(inside.words(".account").contains("Ann"));

    let spent = Client::new(&app).get(&used).await.has_status(404);
    app.advance(7 * DAY);
    hookwell::upkeep::expiry::pass(app.server().app()).await.unwrap();
    let ended = customer.get(ENDPOINTS).await.has_status(403).shows("Your session has ended");
    let posted = customer.send(Method::POST, &format!("{ENDPOINTS}/new"), &[]).await.has_status(403);

    for page in [inside, spent, Client::new(&app).get(&expired).await.has_status(404), ended, posted] {
        assert_eq!(page.attributes("a[target=_top]", "href"), [text(&options["returnUrl"])], "{}", page.asked);
        assert_eq!(page.words("a[target=_top]"), "Back to Acme");
        assert_eq!(page.attributes("html", "data-theme"), ["dark"]);
        assert_eq!(page.attributes("a[target=_blank]", "href"), ["https://example.com/help"]);
        page.lacks("Hookwell").lacks("sign-in").lacks("Nothing is here");
    }
}

#[tokio::test]
async fn a_customers_form_is_a_url_and_event_types_until_more_is_needed() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (customer, form) = (Client::customer(&app, false).await, format!("{ENDPOINTS}/new"));
    let page = customer.open(&form).await;
    let mut shown = page.attributes("main form :is(input, select, textarea):not([type=hidden], details *)", "name");
    shown.dedup();
    assert_eq!(shown, ["url", "eventFilters", "otherFilters"]);
    assert!(page.select("#options[open]").is_empty());

    let refused = customer.submit(&form, &[("url", &receiver.url()), ("timeoutSeconds", "99")]).await.has_status(400);
    assert_eq!(refused.select("#options[open] details[open] [aria-invalid]").len(), 1);
}

#[tokio::test]
async fn an_origin_is_a_scheme_a_host_and_a_port() {
    let installation = Installation::new();
    for typed in ["*", "app.example.com", "https://*.example.com", "https://example.com/app", "https://a;b"] {
        Process::spawn(installation.command("serve").args(["--portal-origin", typed])).fails("is not an origin").await;
    }
    let typed = " HTTPS://App.Example.com:443/ , http://localhost:3000";
    let (_server, api) = Process::spawn(installation.command("serve").args(["--portal-origin", typed])).serving().await;
    let reply = api.get("/portal/0").await;
    let policy = reply.header("content-security-policy").unwrap();
    assert!(policy.ends_with(&format!("frame-ancestors {SITE} http://localhost:3000")), "{policy}");
}
