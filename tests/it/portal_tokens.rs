//! Portal tokens in the JSON API: what they may do, the portal's rules that bind them, and which pages may use them.

use hookwell::ops::{TenantPermit, keys, portal};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{console::client::Client, harness::*};

const SITE: &str = "https://app.example.com";

async fn link(api: &Api, options: Value) -> Value {
    api.post("T/portal-links", merged(json!({"withToken": true}), options)).await.expect(201)
}

async fn customer(api: &Api, options: Value) -> Api {
    api.with_key(&text(&link(api, options).await["token"]))
}

#[tokio::test]
async fn a_token_has_its_links_rights_and_no_others() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (acme, _) = (app.new_tenant("acme").await, app.new_tenant("rival").await);
    let full = customer(&acme, json!({"actor": " ann@acme.example "})).await;
    let read_only = customer(&acme, json!({"readOnly": true})).await;

    let endpoint = full.subscribe(&receiver, json!({})).await;
    let event = acme.publish("a.b", json!(1)).await;
    read_only.delivery(&endpoint, &event, json!({"status": "succeeded"})).await;
    read_only.read(format!("T/events/{event}")).await;

    for refused in [
        read_only.delete(&endpoint.path),
        full.in_tenant("rival").get("T/webhooks"),
        full.in_tenant("hookwell").get("T/events"),
        full.post("T/events", json!({"type": "a.b", "data": 1})),
        full.post("T/erasures", json!({"tag": "a"})),
        full.post("T/portal-links", json!({"withToken": true})),
        full.get("/api/v1/tenants"),
        full.get("/api/v1/profiles"),
        full.put("/api/v1/branding", json!({})),
        full.get("/metrics"),
    ] {
        refused.await.refused(403, "portal");
    }
    let actor = "portal:acme/ann@acme.example";
    assert_eq!(app.column(format!("/api/v1/audit?actor={actor}"), "action").await, ["endpoint.create"]);
    assert_has(&acme.act("T/portal-links").await.expect(201), json!({"token": null, "tokenExpiresAt": null}));
}

#[tokio::test]
async fn a_token_is_short_lived_and_ends_with_the_key_that_made_it() {
    let app = TestApp::start().await;
    let (brief, long) = (link(&app, json!({})).await, link(&app, json!({"expiresInSeconds": 604_800})).await);
    assert_eq!([&brief["tokenExpiresAt"], &long["tokenExpiresAt"]], [&app.time_in(HOUR), &app.time_in(12 * HOUR)]);
    let [brief, long] = [brief, long].map(|link| app.with_key(&text(&link["token"])));
    let lent = customer(&app.new_key(&["webhook:manage"], &[]).await, json!({})).await;
    lent.read("T/webhooks").await;

    app.delete(format!("/api/v1/keys/{}", app.column("/api/v1/keys", "id").await[0])).await.expect(204);
    lent.get("T/webhooks").await.refused(401, "portal token");
    app.advance(HOUR);
    brief.get("T/webhooks").await.refused(401, "portal token");
    long.read("T/webhooks").await;
    app.advance(11 * HOUR);
    long.get("T/webhooks").await.refused(401, "portal token");
    assert!(files_holding(&app.config.data, long.key.as_ref().unwrap()).is_empty());
}

#[tokio::test]
async fn one_token_can_be_ended_or_all_that_a_tenant_has_been_given() {
    let test = TestApp::start().await;
    let (app, acme) = (test.server().app(), test.new_tenant("acme").await);
    let (first, second) = (customer(&acme, json!({"readOnly": true})).await, customer(&acme, json!({})).await);
    let (session, unused) = (Client::customer(&acme, false).await, link(&acme, json!({})).await);
    let elsewhere = customer(&test, json!({})).await;
    let caller = async |api: &Api| keys::authenticate(app, api.key.as_ref().unwrap()).await.unwrap();

    portal::end_own_token(&TenantPermit::for_tenant(app, caller(&first).await, "acme").await.unwrap()).await.unwrap();
    first.get("T/webhooks").await.expect(401);
    portal::end_all(&TenantPermit::for_tenant(app, caller(&second).await, "acme").await.unwrap()).await.unwrap_err();
    second.read("T/webhooks").await;

    portal::end_all(&TenantPermit::for_tenant(app, caller(&acme).await, "acme").await.unwrap()).await.unwrap();
    second.get("T/webhooks").await.expect(401);
    assert!(!session.is_signed_in().await);
    Client::new(&test).get(&text(&unused["url"])).await.has_status(404);
    elsewhere.read("T/webhooks").await;
}

#[tokio::test]
async fn a_customer_chooses_among_the_offered_profiles_and_keeps_what_they_have() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let put = async |name, body| app.put(format!("/api/v1/profiles/{name}"), body).await.expect(200)["portal"].take();
    assert_eq!(put("internal", json!({})).await, false);
    assert_eq!(put("public", json!({"portal": true})).await, true);
    assert_eq!(put("public", json!({"timeoutSeconds": 5})).await, true);
    assert_eq!(put("neltava", json!({"portal": false})).await, false);
    app.put("/api/v1/profiles/nerova", json!({"portal": false, "timeoutSeconds": 1})).await.refused(409, "built-in");
    let (token, browser) = (customer(&app, json!({})).await, Client::customer(&app, false).await);
    let given = app.subscribe(&receiver, json!({"profile": "internal"})).await;

    let body = |profile| json!({"url": receiver.url(), "eventFilters": ["*"], "profile": profile});
    for hidden in ["internal", "neltava", "absent"] {
        let detail = token.post("T/webhooks", body(hidden)).await.problem(400, "invalid_request");
        let known = detail.split_once("Use one of").unwrap().1;
        assert!(known.contains("public") && !known.contains("internal") && !known.contains("neltava"), "{detail}");
    }
    let chosen = token.subscribe(&receiver, json!({"profile": "public"})).await;
    token.put(&chosen.path, body("internal")).await.refused(400, "profile");
    assert_eq!(token.edit(&given, json!({"description": "Ours"})).await["profile"], "internal");

    let offered = async |page: &str| {
        browser.open(&format!("/console/t/default/endpoints/{page}")).await.attributes("#profile option", "value")
    };
    let (adding, editing) = (offered("new").await.join(" "), offered(&format!("{}/edit", given.id)).await.join(" "));
    assert!(adding.contains("public") && !adding.contains("internal") && !adding.contains("neltava"), "{adding}");
    assert!(editing.contains("internal"), "{editing}");
}

#[tokio::test]
async fn a_token_must_retype_credentials_for_another_host_and_hears_of_no_flag() {
    let (app, old, new) = (TestApp::start().await, Receiver::start(), Receiver::start());
    let endpoint = app.subscribe(&old, json!({"headers": {"X-Key": "the team's secret"}})).await;
    let token = customer(&app, json!({})).await;

    let moved = json!({"url": new.url(), "eventFilters": ["*"]});
    token.put(&endpoint.path, moved).await.refused(400, "must be typed again");

    let strict = TestApp::with(|config| config.allow_http = false).await;
    let plain = customer(&strict, json!({})).await.post("T/webhooks", json!({"url": new.url(), "eventFilters": ["*"]}));
    assert!(!plain.await.problem(400, "https_required").contains("--"));
}

#[tokio::test]
async fn a_tenants_tokens_and_pages_share_one_allowance_and_one_size_limit() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    let large = json!({"eventType": "a.b", "data": "x".repeat(256 * 1024)});
    customer(&app, json!({})).await.post(endpoint.to("test"), large.clone()).await.problem(413, "payload_too_large");
    assert!(app.post(endpoint.to("test"), large).await.status < 300);

    let (tokens, mut made) = ([customer(&app, json!({})).await, customer(&app, json!({})).await], 0);
    while tokens[made % 2].act(endpoint.to("pause")).await.status == 200 {
        made += 1;
        assert!(made < 200, "changes are not throttled");
    }

    assert!(made >= 100, "refused after {made}");
    let (browser, mut refused) = (Client::customer(&app, false).await, false);
    // The allowance comes back one at a time.
    for _ in 0..5 {
        let form = format!("/console/t/default/endpoints/{}/edit", endpoint.id);
        refused |= browser.submit(&form, &[]).await.status == 429;
    }
    assert!(refused);
    tokens[0].read(&endpoint.path).await;
    app.act(endpoint.to("pause")).await.expect(200);
    customer(&app.new_tenant("other").await, json!({})).await.subscribe(&receiver, json!({})).await;
}

#[tokio::test]
async fn only_a_portal_origin_may_read_replies_and_only_those_to_a_token() {
    let app = TestApp::with(|config| config.portal_origins = vec![SITE.to_owned()]).await;
    let token = customer(&app, json!({})).await;
    let shared_with = async |api: &Api, method, origin| {
        let call = api.call(method, "T/webhooks").header("origin", origin);
        let reply = call.header("access-control-request-headers", "authorization").await;
        assert_eq!(reply.header("access-control-allow-credentials"), None);
        reply.header("access-control-allow-origin").map(str::to_owned)
    };

    for (api, method) in [(&app.without_key(), Method::OPTIONS), (&token, Method::GET)] {
        assert_eq!(shared_with(api, method.clone(), SITE).await.as_deref(), Some(SITE));
        for other in ["https://app.example.com.evil.example", "http://app.example.com", "null"] {
            assert_eq!(shared_with(api, method.clone(), other).await, None, "{other}");
        }
    }
    assert_eq!(shared_with(&app, Method::GET, SITE).await, None);
    assert_eq!(shared_with(&app.without_key(), Method::GET, SITE).await, None);
    app.advance(HOUR);
    assert_eq!(shared_with(&token, Method::GET, SITE).await.as_deref(), Some(SITE), "a page must hear that it expired");
}

#[tokio::test]
async fn a_links_fields_are_checked() {
    let app = TestApp::start().await;
    for (field, value) in [
        ("returnUrl", "javascript:alert(1)"),
        ("returnUrl", "/settings"),
        ("returnUrl", "https:settings"),
        ("theme", "blue"),
        ("actor", "ann\nadmin-key"),
        ("actor", &"a".repeat(255)),
    ] {
        app.post("T/portal-links", json!({field: value})).await.refused(400, field);
    }
}
