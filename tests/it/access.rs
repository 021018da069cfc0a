//! Who may call what. The routes come from the OpenAPI document, so a new one fails here until it has a row.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const SCOPES: [&str; 6] =
    ["event:publish", "event:read", "webhook:read", "webhook:manage", "tenant:manage", "metrics:read"];
const PUBLIC: [&str; 3] = ["GET /healthz", "GET /readyz", "GET /openapi.json"];

/// Every guarded route with its scope, a valid body and the status of success. Deletions come last.
fn routes(url: &str, unsent: &str) -> Vec<(&'static str, &'static str, Value, u16)> {
    let none = || Value::Null;
    let event = json!({"type": "a.b", "data": 1});
    let endpoint = json!({"url": url, "eventFilters": ["*"]});
    let profile = json!({"envelope": "bare", "signatureHeaders": [], "idHeaders": [], "typeHeaders": [],
        "standardHeaderPrefixes": ["webhook"], "retryDelaysSeconds": [1], "timeoutSeconds": 1,
        "onExhausted": "pause", "pauseOnGone": false});
    vec![
        ("POST T/events", "event:publish", event.clone(), 202),
        ("POST T/events/batch", "event:publish", json!({"events": [event]}), 202),
        (
            "POST /api/v1/events/batch",
            "event:publish",
            json!({"events": [{"tenantId": "owner", "type": "a.b", "data": 1}]}),
            202,
        ),
        ("GET T/events", "event:read", none(), 200),
        ("GET T/events/{event}", "event:read", none(), 200),
        ("GET T/feed", "event:read", none(), 200),
        ("POST T/erasures", "tenant:manage", json!({"tag": "none"}), 200),
        ("POST T/portal-links", "webhook:manage", none(), 201),
        ("POST T/webhooks", "webhook:manage", endpoint.clone(), 201),
        ("GET T/webhooks", "webhook:read", none(), 200),
        ("GET T/webhooks/{endpoint}", "webhook:read", none(), 200),
        ("PUT T/webhooks/{endpoint}", "webhook:manage", endpoint, 200),
        ("POST T/webhooks/{endpoint}/pause", "webhook:manage", none(), 200),
        ("POST T/webhooks/{endpoint}/resume", "webhook:manage", none(), 200),
        ("POST T/webhooks/{endpoint}/rotate-secret", "webhook:manage", none(), 200),
        ("POST T/webhooks/{endpoint}/expire-previous-secret", "webhook:manage", none(), 200),
        ("POST T/webhooks/{endpoint}/test", "webhook:manage", json!({"eventType": "a.b"}), 202),
        ("POST T/webhooks/{endpoint}/send", "webhook:manage", json!({"eventId": unsent}), 202),
        ("POST T/webhooks/{endpoint}/recover", "webhook:manage", json!({"since": START}), 202),
        ("GET T/webhooks/{endpoint}/recoveries/{recovery}", "webhook:read", none(), 200),
        ("GET T/webhooks/deliveries", "webhook:read", none(), 200),
        ("GET T/webhooks/deliveries/{delivery}", "webhook:read", none(), 200),
        ("POST T/webhooks/deliveries/{delivery}/redrive", "webhook:manage", json!({"force": true}), 202),
        ("GET T/webhooks/attempts", "webhook:read", none(), 200),
        ("GET T/webhooks/catalog", "webhook:read", none(), 200),
        ("GET T/webhooks/stats", "webhook:read", none(), 200),
        ("POST /v1/webhooks", "webhook:manage", json!({"url": url}), 201),
        ("GET /v1/webhooks", "webhook:manage", none(), 200),
        ("GET /v1/webhooks/deliveries", "webhook:manage", none(), 200),
        ("GET /metrics", "metrics:read", none(), 200),
        ("GET /api/v1/tenants", "tenant:manage", none(), 200),
        ("POST /api/v1/tenants", "tenant:manage", json!({"id": "new"}), 201),
        ("GET /api/v1/tenants/{tenant}", "tenant:manage", none(), 200),
        ("PUT /api/v1/tenants/{tenant}", "tenant:manage", json!({"displayName": "Ours"}), 200),
        ("GET /api/v1/keys", "admin", none(), 200),
        ("POST /api/v1/keys", "admin", json!({"name": "k", "scopes": ["admin"]}), 201),
        ("GET /api/v1/endpoints", "admin", none(), 200),
        ("GET /api/v1/profiles", "admin", none(), 200),
        ("PUT /api/v1/profiles/{name}", "admin", profile, 200),
        ("GET /api/v1/catalog", "admin", none(), 200),
        ("PUT /api/v1/catalog", "admin", json!({"events": []}), 200),
        ("POST /api/v1/catalog/import", "admin", json!({"events": []}), 200),
        ("PUT /api/v1/catalog/events/{name}", "admin", json!({}), 200),
        ("PUT /api/v1/catalog/versions/{version}", "admin", json!({"downgrades": {}}), 200),
        ("GET /api/v1/branding", "admin", none(), 200),
        ("PUT /api/v1/branding", "admin", none(), 200),
        ("GET /api/v1/audit", "admin", none(), 200),
        ("DELETE /api/v1/catalog/versions/{version}", "admin", none(), 204),
        ("DELETE /api/v1/catalog/events/{name}", "admin", none(), 204),
        ("DELETE /api/v1/profiles/{name}", "admin", none(), 204),
        ("DELETE /api/v1/keys/{key}", "admin", none(), 204),
        ("DELETE /v1/webhooks/{spare}", "webhook:manage", none(), 204),
        ("DELETE T/webhooks/{endpoint}", "webhook:manage", none(), 204),
        ("DELETE /api/v1/tenants/{tenant}", "tenant:manage", none(), 204),
    ]
}

/// A route without its parameters' names.
fn shape(route: &str) -> String {
    let route = route.replace(" T/", " /api/v1/tenants/{}/");
    route.split('/').map(|part| if part.starts_with('{') { "{}" } else { part }).collect::<Vec<_>>().join("/")
}

#[tokio::test]
async fn every_documented_route_checks_the_key_its_scope_and_its_tenant() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = app.new_tenant("owner").await;
    let routes = routes(&receiver.url(), &owner.publish("a.b", json!("before any endpoint")).await);
    let document = app.without_key().read("/openapi.json").await;
    let documented: BTreeSet<_> = (document["paths"].as_object().unwrap().iter())
        .flat_map(|(path, item)| {
            item.as_object().unwrap().keys().map(move |verb| format!("{} {path}", verb.to_uppercase()))
        })
        .map(|route| shape(&route))
        .collect();
    let listed: BTreeSet<_> = routes.iter().map(|route| route.0).chain(PUBLIC).map(shape).collect();
    let unmatched: Vec<_> = documented.symmetric_difference(&listed).collect();
    assert!(unmatched.is_empty(), "`routes` needs exactly one row for each documented route: {unmatched:?}");
    for route in PUBLIC {
        assert_eq!(app.without_key().get(&route[4..]).await.status, 200);
    }

    let theirs = app.new_tenant("theirs").await;
    let endpoint = owner.subscribe(&receiver, json!({})).await;
    let event = owner.publish("a.b", json!(1)).await;
    let delivery = owner.delivery(&endpoint, &event, json!({"status": "succeeded"})).await;
    let recovery = owner.post(endpoint.to("recover"), json!({"since": START})).await.expect(202);
    owner.until(endpoint.to(&format!("recoveries/{}", text(&recovery["id"]))), json!({"status": "done"})).await;
    let key = app.post("/api/v1/keys", json!({"name": "spare", "scopes": ["admin"]})).await.expect(201);
    let owned = [
        ("{endpoint}", endpoint.id),
        ("{spare}", owner.subscribe(&receiver, json!({})).await.id),
        ("{event}", event),
        ("{delivery}", text(&delivery["id"])),
        ("{recovery}", text(&recovery["id"])),
    ];
    let shared = [
        ("{tenant}", "owner".into()),
        ("{key}", text(&key["id"])),
        ("{name}", "acme".into()),
        ("{version}", "2026-08-01".into()),
    ];
    let stranger = theirs.new_key(&SCOPES, &["theirs"]).await;

    for (route, scope, body, success) in routes {
        let (method, path) = route.split_once(' ').unwrap();
        let path = owned.iter().chain(&shared).fold(path.to_owned(), |path, (name, id)| path.replace(name, id));
        let call = |api: &Api| {
            let call = api.call(method.parse::<Method>().unwrap(), &path);
            if body.is_null() { call } else { call.json(body.clone()) }
        };
        let (in_tenant, short) = (path.starts_with("T/") || route.ends_with("{tenant}"), path.starts_with("/v1/"));

        call(&owner.without_key()).await.refused(401, "");
        call(&owner.with_key(&ADMIN_KEY.replace('0', "1"))).await.refused(401, "");

        let includes = |held: &str| held == scope || (held, scope) == ("webhook:manage", "webhook:read");
        let others: Vec<_> = SCOPES.into_iter().filter(|held| !includes(held)).collect();
        call(&owner.new_key(&others, &[]).await).await.refused(403, scope);

        if in_tenant || scope == "admin" || ["POST /api/v1/tenants", "POST /api/v1/events/batch"].contains(&route) {
            call(&stranger.in_tenant("owner")).await.refused(403, "");
        }
        if owned.iter().any(|(name, _)| route.contains(name)) {
            call(&stranger).await.refused(404, "");
        } else if method == "GET" && !route.ends_with("{tenant}") && !["admin", "metrics:read"].contains(&scope) {
            let seen = call(&stranger).await.expect(200).to_string();
            assert!(!seen.contains("owner") && owned.iter().all(|(_, id)| !seen.contains(id)), "{route} showed {seen}");
        }
        if path.starts_with("T/") {
            call(&app.in_tenant("nobody")).await.refused(404, "");
        }

        let allowed = owner.new_key(&[scope], if in_tenant || short { &["owner"] } else { &[] }).await;
        if method != "GET" && path.starts_with("T/webhooks") {
            call(&allowed).without_idempotency_key().await.problem(400, "idempotency_key_required");
        }
        let reply = call(&allowed).await;
        assert_eq!(reply.status, success, "{route} answered {}", reply.text);
        assert_as_documented(&document, route, &reply);
    }
}

fn assert_as_documented(document: &Value, route: &str, reply: &Reply) {
    let (method, paths) = (route.split(' ').next().unwrap(), document["paths"].as_object().unwrap());
    let (_, item) = paths.iter().find(|(path, _)| shape(&format!("{method} {path}")) == shape(route)).unwrap();
    let response = &item[method.to_lowercase()]["responses"][reply.status.to_string()];
    assert!(response.is_object(), "{route} is not documented to answer {}", reply.status);
    if let Some(content) = response["content"].get("application/json") {
        let schema = merged(content["schema"].clone(), json!({"components": document["components"]}));
        let (validator, body) = (jsonschema::validator_for(&schema).unwrap(), reply.expect(reply.status));
        let faults: Vec<_> = validator.iter_errors(&body).map(|fault| fault.to_string()).collect();
        assert!(faults.is_empty(), "{route} does not answer as documented: {faults:#?}");
    }
}

#[tokio::test]
async fn a_key_works_in_either_header_until_it_expires_or_is_revoked() {
    let app = TestApp::start().await;
    let request =
        json!({"name": "ci", "scopes": ["webhook:manage"], "tenants": ["default"], "expiresAt": app.time_in(DAY)});
    let expiring = app.post("/api/v1/keys", request.clone()).await.expect(201);
    assert_has(&expiring, merged(request.clone(), json!({"createdAt": START, "lastUsedAt": null})));
    assert!(text(&expiring["key"]).starts_with(&text(&expiring["prefix"])));
    let revoked = app.post("/api/v1/keys", request).await.expect(201);
    let status = async |key: &Value| {
        let bearer = app.with_key(&text(&key["key"])).get("T/webhooks").await.status;
        let header = app.without_key().get("T/webhooks").header("x-api-key", &text(&key["key"])).await.status;
        assert_eq!(bearer, header);
        bearer
    };
    assert_eq!((status(&expiring).await, status(&revoked).await), (200, 200));
    app.until("/api/v1/keys", json!({"items": [{"lastUsedAt": START}, {"lastUsedAt": START}]})).await;

    app.delete(format!("/api/v1/keys/{}", text(&revoked["id"]))).await.expect(204);
    assert_eq!((status(&expiring).await, status(&revoked).await), (200, 401));
    app.advance(DAY);
    assert_eq!(status(&expiring).await, 401);
}

#[tokio::test]
async fn the_admin_key_lasts_as_long_as_it_is_set() {
    let mut app = TestApp::start().await;
    app.read("/api/v1/keys").await;

    app.config.admin_key = None;
    app.restart().await;

    app.get("/api/v1/keys").await.refused(401, "");
}

#[tokio::test]
async fn a_bad_key_request_is_refused_by_name() {
    let app = TestApp::start().await;
    for (changes, field) in [
        (json!({"scopes": ["event:destroy"]}), "scopes"),
        (json!({"scopes": []}), "scopes"),
        (json!({"scopes": ["admin"], "tenants": ["default"]}), "tenants"),
        (json!({"tenants": ["not an id"]}), "tenants"),
        (json!({"expiresAt": "never"}), "expiresAt"),
        (json!({"name": ""}), "name"),
    ] {
        app.post("/api/v1/keys", merged(json!({"name": "k", "scopes": ["event:read"]}), changes))
            .await
            .refused(400, field);
    }
    assert!(app.list("/api/v1/keys").await.is_empty());
}
