//! Who may call what through this door. The routes come from its OpenAPI document, so a new one fails until it has a row.

use std::collections::BTreeSet;

use super::*;

const SCOPES: [&str; 6] =
    ["event:publish", "event:read", "webhook:read", "webhook:manage", "tenant:manage", "metrics:read"];
const PUBLIC: [&str; 3] = ["GET /health", "GET /health/ping", "GET /openapi.json"];

/// Every guarded route with its scope, a valid body and the status of success. `A` is the application and `E` its
/// endpoint. What ends something comes last.
fn routes(url: &str) -> Vec<(&'static str, &'static str, Value, u16)> {
    let none = || Value::Null;
    let (headers, since) = (json!({"headers": {"a": "b"}}), json!({"since": START}));
    let spec = json!({"spec": {"openapi": "3.1.0", "webhooks": {"c.d": {"post": {}}}}});
    vec![
        ("GET /app", "tenant:manage", none(), 200),
        ("POST /app", "tenant:manage", json!({"name": "New"}), 201),
        ("GET A", "tenant:manage", none(), 200),
        ("PUT A", "tenant:manage", json!({"name": "Acme"}), 200),
        ("PATCH A", "tenant:manage", json!({"name": "Acme"}), 200),
        ("GET A/endpoint", "webhook:read", none(), 200),
        ("POST A/endpoint", "webhook:manage", json!({"url": url}), 201),
        ("GET E", "webhook:read", none(), 200),
        ("PUT E", "webhook:manage", json!({"url": url}), 200),
        ("PATCH E", "webhook:manage", json!({"url": url}), 200),
        ("GET E/secret", "webhook:manage", none(), 200),
        ("POST E/secret/rotate", "webhook:manage", none(), 204),
        ("GET E/headers", "webhook:manage", none(), 200),
        ("PUT E/headers", "webhook:manage", headers.clone(), 204),
        ("PATCH E/headers", "webhook:manage", headers, 204),
        ("POST E/send-example", "webhook:manage", json!({"eventType": "a.b"}), 200),
        ("POST E/recover", "webhook:manage", since.clone(), 202),
        ("POST E/replay-missing", "webhook:manage", since, 202),
        ("GET E/msg", "webhook:read", none(), 200),
        ("GET E/stats", "webhook:read", none(), 200),
        ("POST A/msg", "event:publish", json!({"eventType": "a.b", "payload": {}}), 202),
        ("GET A/msg", "event:read", none(), 200),
        ("GET A/msg/{msg_id}", "event:read", none(), 200),
        ("GET A/msg/{msg_id}/endpoint", "webhook:read", none(), 200),
        ("POST A/msg/{msg_id}/endpoint/{endpoint_id}/resend", "webhook:manage", none(), 202),
        ("GET A/attempt/endpoint/{endpoint_id}", "webhook:read", none(), 200),
        ("GET A/attempt/msg/{msg_id}", "webhook:read", none(), 200),
        ("GET A/msg/{msg_id}/attempt/{attempt_id}", "webhook:read", none(), 200),
        ("GET /event-type", "webhook:read", none(), 200),
        ("POST /event-type", "admin", json!({"name": "a.b", "description": ""}), 201),
        ("POST /event-type/import/openapi", "admin", spec, 200),
        ("GET /event-type/{event_type_name}", "webhook:read", none(), 200),
        ("PUT /event-type/{event_type_name}", "admin", json!({"description": ""}), 200),
        ("PATCH /event-type/{event_type_name}", "admin", json!({}), 200),
        ("POST /auth/app-portal-access/{app_id}", "webhook:manage", none(), 200),
        // It is for portal tokens alone.
        ("POST /auth/logout", "webhook:read", none(), 403),
        ("DELETE /event-type/{event_type_name}", "admin", none(), 204),
        ("DELETE A/msg/{msg_id}/attempt/{attempt_id}/content", "tenant:manage", none(), 204),
        ("DELETE A/msg/{msg_id}/content", "tenant:manage", none(), 204),
        ("DELETE E", "webhook:manage", none(), 204),
        ("POST /auth/app/{app_id}/expire-all", "webhook:manage", none(), 204),
        ("DELETE A", "tenant:manage", none(), 204),
    ]
}

fn in_full(route: &str) -> String {
    route.replace(" E", " A/endpoint/{endpoint_id}").replace(" A", " /app/{app_id}").replace(' ', " /api/v1")
}

async fn portal_token(api: &Api, application: &str, options: Value) -> Api {
    api.with_key(&text(
        &api.post(format!("/api/v1/auth/app-portal-access/{application}"), options).await.expect(200)["token"],
    ))
}

#[tokio::test]
async fn every_documented_route_refuses_every_wrong_credential() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let routes = routes(&receiver.url());
    let document = app.without_key().read("/api/v1/openapi.json").await;
    let documented: BTreeSet<_> = (document["paths"].as_object().unwrap().iter())
        .flat_map(|(path, item)| {
            item.as_object().unwrap().keys().map(move |verb| format!("{} {path}", verb.to_uppercase()))
        })
        .collect();
    assert_eq!(documented, routes.iter().map(|route| route.0).chain(PUBLIC).map(in_full).collect());

    let owner = acme(&app, &receiver).await;
    let message = send(&app, json!({})).await;
    let attempts = app.until(format!("{ACME}/attempt/msg/{message}"), json!({"data": [{}]})).await;
    let owned = [
        ("{endpoint_id}", text(&app.read(MAIN).await["id"])),
        ("{msg_id}", message),
        ("{attempt_id}", text(&attempts["data"][0]["id"])),
        ("{event_type_name}", "a.b".to_owned()),
    ];
    let stranger = app.new_tenant("theirs").await.new_key(&SCOPES, &["theirs"]).await;
    // A grant is of an id. It gives nothing of a tenant that has the same text as its uid.
    let namesake = app.new_key(&SCOPES, &["acme"]).await;
    let other_customer = portal_token(&app, "theirs", json!({})).await;
    let ended = portal_token(&app, "acme", json!({})).await;
    ended.act("/api/v1/auth/logout").await.expect(204);

    for (route, scope, body, success) in routes {
        let route = in_full(route);
        let (method, path) = route.split_once(' ').unwrap();
        let path = owned.iter().fold(path.to_owned(), |path, (name, id)| path.replace(name, id));
        let call = |api: &Api, application: &str| {
            let call = api.call(method.parse().unwrap(), path.replace("{app_id}", application));
            if body.is_null() { call } else { call.json(body.clone()) }
        };
        for unknown in [app.without_key(), app.with_key(&ADMIN_KEY.replace('0', "1")), ended.clone()] {
            assert_refused(&call(&unknown, "acme").await, 401, "authentication_failed");
        }
        let includes = |held: &str| held == scope || (held, scope) == ("webhook:manage", "webhook:read");
        let mut forbidden =
            vec![app.new_key(&Vec::from_iter(SCOPES.into_iter().filter(|held| !includes(held))), &[]).await];
        if route.contains("{app_id}") || scope == "admin" || route == "POST /api/v1/app" {
            forbidden.extend([stranger.clone(), namesake.clone(), other_customer.clone()]);
        }
        if !scope.ends_with(":read") {
            forbidden.push(portal_token(&app, "acme", json!({"readOnly": true})).await);
            forbidden.push(portal_token(&app, "acme", json!({"capabilities": ["ViewBase", "CreateAttempts"]})).await);
        }
        if !scope.ends_with(":read") && (scope != "webhook:manage" || path.contains("/auth/")) {
            forbidden.push(portal_token(&app, "acme", json!({})).await);
        }
        for caller in &forbidden {
            for name in ["acme", &owner.tenant] {
                assert_refused(&call(caller, name).await, 403, "insufficient_access");
            }
        }
        if route.contains("{app_id}") {
            assert_refused(&call(&stranger, "nobody").await, 403, "insufficient_access");
            let creates = route == "PUT /api/v1/app/{app_id}";
            assert_eq!(call(&app, "hookwell").await.status, if creates { 409 } else { 404 }, "{route}");
        }
        if owned[..3].iter().any(|(name, _)| route.contains(name))
            && route != "PUT /api/v1/app/{app_id}/endpoint/{endpoint_id}"
        {
            assert_refused(&call(&stranger, "theirs").await, 404, "not_found");
        }
        let allowed =
            app.new_key(&[scope], &Vec::from_iter(route.contains("{app_id}").then_some(&*owner.tenant))).await;
        let reply = call(&allowed, "acme").await;
        assert_eq!(reply.status, success, "{route} answered {}", reply.text);
    }
    assert_eq!(column(&stranger.read("/api/v1/app").await, "id"), ["theirs"]);
}

#[tokio::test]
async fn creating_an_application_on_the_way_needs_the_right_to_create_one() {
    let app = TestApp::start().await;
    let sender = app.new_key(&["event:publish", "webhook:manage"], &[]).await;
    let creator = app.new_key(&["event:publish", "webhook:manage", "tenant:manage"], &[]).await;
    for (path, uid, status) in [("/api/v1/app/one/msg", "one", 202), ("/api/v1/auth/app-portal-access/two", "two", 200)]
    {
        let plain = json!({"eventType": "a.b", "payload": {}});
        let with = |uid: &str| merged(plain.clone(), json!({"application": {"name": "New", "uid": uid}}));
        assert_refused(&creator.post(path, plain.clone()).await, 404, "not_found");
        assert_refused(&sender.post(path, with(uid)).await, 403, "insufficient_access");
        assert_invalid(&creator.post(path, with("another")).await, "body.application.uid");
        creator.post(path, with(uid)).await.expect(status);
        sender.post(path, with(uid)).await.expect(status);
    }
    assert_eq!(column(&app.read("/api/v1/app").await, "name"), ["default", "New", "New"]);
}

#[tokio::test]
async fn a_portal_token_lasts_as_long_as_asked_and_is_bound_by_the_portals_rules() {
    let (app, receiver, elsewhere) = (TestApp::start().await, Receiver::start(), Receiver::start());
    acme(&app, &receiver).await;
    app.put(format!("{MAIN}/headers"), json!({"headers": {"Authorization": "Bearer ours"}})).await.expect(204);
    let (brief, lasting) =
        (portal_token(&app, "acme", json!({"expiry": 3600})).await, portal_token(&app, "acme", json!({})).await);

    assert_invalid(&patch(&brief, MAIN, json!({"url": elsewhere.url()})).await, "body.headers");
    let refusal = brief.post(format!("{ACME}/endpoint"), json!({"url": "https://10.0.0.1/"})).await;
    assert_invalid(&refusal, "body.url");
    assert!(!refusal.text.contains("--allow"), "{}", refusal.text);
    assert_eq!(patch(&brief, MAIN, json!({"description": "x".repeat(300_000)})).await.status, 413);

    app.advance(HOUR);
    assert_eq!((brief.get(MAIN).await.status, lasting.get(MAIN).await.status), (401, 200));
    app.advance(6 * DAY);
    lasting.read(MAIN).await;
    app.advance(DAY);
    assert_eq!(lasting.get(MAIN).await.status, 401);
}

#[tokio::test]
async fn a_key_that_only_publishes_cannot_read_a_message_by_repeating_its_idempotency_key() {
    let app = TestApp::start().await;
    acme(&app, &Receiver::start()).await;
    let publish = |api: &Api, payload: Value| {
        api.post(format!("{ACME}/msg"), json!({"eventType": "a.b", "payload": payload})).idempotency_key("order-9")
    };
    let first = publish(&app, json!({"private": 1})).await.expect(202);

    let repeat = publish(&app.new_key(&["event:publish"], &[]).await, json!({})).await.expect(202);

    assert_eq!((&repeat["id"], &repeat["payload"]), (&first["id"], &json!({})));
}
