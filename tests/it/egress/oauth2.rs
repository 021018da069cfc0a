//! Client credentials, against the `oidc-provider` package and against token servers that misbehave.

use serde_json::{Value, json};

use crate::{bad_receivers::attempt, harness::*};

/// With what Basic and a form must each escape.
const SECRET: &str = "client secret:+%&~";

fn client(token_url: &str, more: Value) -> Value {
    json!({"oauth2": merged(json!({"tokenUrl": token_url, "clientId": "hook:well", "clientSecret": SECRET}), more)})
}

/// Gives `access-token-1`, then `access-token-2`, and so on.
fn token_server(more: Value) -> Receiver {
    let mut issued = 0;
    Receiver::scripted(move |_| {
        issued += 1;
        Answer::response(
            200,
            &[],
            merged(json!({"access_token": format!("access-token-{issued}")}), more.clone()).to_string(),
        )
    })
}

fn events(n: usize) -> Value {
    json!({"type": "a.b", "data": n})
}

#[tokio::test]
async fn a_real_provider_gives_tokens_by_either_method_and_vouches_for_them() {
    let registered = |id: &str, method: &str| {
        json!({"client_id": id, "client_secret": SECRET, "token_endpoint_auth_method": method,
            "grant_types": ["client_credentials"], "response_types": [], "redirect_uris": []})
    };
    let configuration = json!({
        "clients": [registered("hook:well", "client_secret_basic"), registered("poster", "client_secret_post")],
        "features": {"clientCredentials": {"enabled": true}, "introspection": {"enabled": true}},
        "scopes": ["hooks:write", "hooks:read"],
    });
    let Some(provider) = OidcProvider::start(configuration).await else { return };
    let (app, token_url) = (TestApp::start().await, format!("{}/token", provider.issuer));
    let (scope, mut at_provider) = ("hooks:write hooks:read", app.without_key());
    at_provider.base.clone_from(&provider.issuer);

    for (id, method) in [("hook:well", "basic"), ("poster", "post")] {
        let (receiver, tenant) = (Receiver::start(), app.new_tenant(method).await);
        tenant
            .subscribe(&receiver, client(&token_url, json!({"clientId": id, "authMethod": method, "scope": scope})))
            .await;
        tenant.publish_many(20, events).await;
        tenant.deliveries("succeeded", 20).await;

        let request = receiver.request(20).await;
        let token = request.header("authorization").strip_prefix("Bearer ").unwrap();
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        let form = form.extend_pairs([("token", token), ("client_id", "poster"), ("client_secret", SECRET)]).finish();
        let asking = at_provider.act("/token/introspection");
        let known = asking.header("content-type", "application/x-www-form-urlencoded").body(form).await.expect(200);
        assert_has(&known, json!({"active": true, "client_id": id, "scope": scope}));
    }
    assert_eq!(provider.tokens_issued(), 2);

    let (receiver, wrong) = (Receiver::start(), client(&token_url, json!({"clientSecret": "another"})));
    let failed = attempt(&app, "wrong", &receiver, wrong, json!({"cause": "token_server", "statusCode": null})).await;
    assert!(
        text(&failed["error"]).starts_with("the token server gave no token: it answered HTTP 401 and invalid_client")
    );
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn a_token_is_asked_for_once_and_kept_until_near_its_expiry() {
    for (expires_in, kept_seconds) in
        [(json!({"expires_in": 3600}), 3540), (json!({"expires_in": "100"}), 90), (json!({}), 540)]
    {
        let (app, tokens, receiver) = (TestApp::start().await, token_server(expires_in), Receiver::start());
        let endpoint = app.subscribe(&receiver, client(&tokens.url(), json!({"audience": "https://a.test/"}))).await;
        tokens.hold();
        app.publish_many(10, events).await;
        assert_eq!(tokens.request(1).await.body, "grant_type=client_credentials&audience=https%3A%2F%2Fa.test%2F");
        tokens.release();
        app.deliveries("succeeded", 10).await;

        // Neither an idle lane's closing nor an edit of something else loses it.
        app.advance(SECOND * (kept_seconds - 1));
        app.edit(&endpoint, json!({"description": "Edited"})).await;
        app.publish_many(1, events).await;
        assert_eq!(receiver.request(11).await.header("authorization"), "Bearer access-token-1");
        app.advance(SECOND);
        app.publish_many(1, events).await;
        assert_eq!(receiver.request(12).await.header("authorization"), "Bearer access-token-2");
        app.edit(&endpoint, client(&tokens.url(), json!({"clientSecret": "another"}))).await;
        app.publish_many(1, events).await;
        assert_eq!(receiver.request(13).await.header("authorization"), "Bearer access-token-3");
    }
}

#[tokio::test]
async fn a_401_renews_the_token_once_within_the_same_attempt() {
    let (app, tokens) = (TestApp::start().await, token_server(json!({})));
    let revoked = |request: &Request| request.header("authorization") == "Bearer access-token-1";
    let receiver = Receiver::scripted(move |request| Answer::status(if revoked(request) { 401 } else { 200 }));
    let endpoint = app.subscribe(&receiver, merged(one_attempt(), client(&tokens.url(), json!({})))).await;
    app.publish_many(10, events).await;
    assert!(app.deliveries("succeeded", 10).await.iter().all(|delivery| delivery["attemptCount"] == 1));
    assert_eq!(tokens.count(), 2, "those that were refused together share one renewal");

    let before = receiver.count();
    receiver.script(|_| Answer::response(401, &[], "neither access-token-2 nor access-token-3"));
    let event = app.publish("a.b", json!(1)).await;
    let delivery = app.delivery(&endpoint, &event, json!({"status": "dead_lettered", "cause": "http_status"})).await;
    assert_eq!((receiver.count() - before, tokens.count()), (2, 3));
    let shown = json!({"responseBody": "neither *** nor ***", "requestHeaders": {"authorization": "***"}});
    assert_has(&app.detail(&delivery).await, json!({"attempts": [shown]}));
}

#[tokio::test]
async fn a_failure_is_the_token_servers_and_shows_nothing_that_it_said() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let said = |status, body: Value| Answer::response(status, &[], body.to_string());
    let leak = "leaked-token";
    for (name, answer, why) in [
        ("gone", said(410, json!({"error": leak, "error_description": leak, "access_token": leak})), "HTTP 410"),
        ("scope", said(400, json!({"error": "invalid_scope"})), "invalid_scope. Check the scope"),
        ("page", Answer::response(200, &[], format!("<p>{leak}")), "without JSON that has an access_token"),
        ("number", said(200, json!({"access_token": 1, "token": leak})), "without JSON that has an access_token"),
        ("lines", said(200, json!({"access_token": format!("{leak}\r\nx: y")})), "not printable ASCII"),
        ("endless", Answer::Flood(b"HTTP/1.1 200 OK\r\n\r\n".into()), "over 64 KiB"),
        ("moved", Answer::response(307, &[("location", &format!("{}?{leak}", receiver.url()))], ""), "never followed"),
        ("hangs", Answer::Hang, "no response within 1 s"),
    ] {
        let tokens = Receiver::scripted(move |_| answer.clone());
        let timeout = json!({"profile": "standard", "onExhausted": "continue", "timeoutSeconds": if name == "hangs" { 1 } else { 60 }});
        let expected = json!({"cause": "token_server", "statusCode": null, "responseBody": null});
        let failed = attempt(&app, name, &receiver, merged(timeout, client(&tokens.url(), json!({}))), expected).await;
        let error = text(&failed["error"]);
        assert!(error.starts_with("the token server") && error.contains(why), "{name}: {error}");
        assert!(!failed.to_string().contains(leak), "{failed}");
        assert_eq!(app.in_tenant(name).read("T/webhooks").await[0]["status"], "active");
    }
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn the_token_url_passes_the_guard_when_it_is_saved_and_when_it_is_used() {
    let (names, tokens, receiver) =
        (super::name_server::NameServer::start().await, token_server(json!({})), Receiver::start());
    let app = TestApp::with(|config| {
        config.name_servers = Some(vec![names.address]);
        config.allow_network = vec!["127.0.0.2/32".parse().unwrap()];
    })
    .await;
    let to = json!({"url": format!("http://127.0.0.2:{}/", receiver.address.port()), "eventFilters": ["*"]});
    let refusal = app.post("T/webhooks", merged(to.clone(), client(&tokens.url(), json!({})))).await;
    assert!(refusal.problem(400, "address_not_allowed").starts_with("`oauth2.tokenUrl`"));

    let later = client(&tokens.url().replace("127.0.0.1", "tokens.test"), json!({}));
    let endpoint = app.subscribe(&receiver, merged(to, later)).await;
    names.point("tokens.test", &[1]);
    let event = app.publish("a.b", json!(1)).await;
    let delivery = app.delivery(&endpoint, &event, json!({"cause": "token_server"})).await;
    assert!(text(&app.detail(&delivery).await["attempts"][0]["error"]).contains("not a public address"));
    assert_eq!(tokens.count(), 0);
}

#[tokio::test]
async fn bad_settings_are_refused_by_name() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (url, with) = (receiver.url(), |more| client(&receiver.url(), more));
    for (options, naming) in [
        (merged(with(json!({})), json!({"url": url.replace("://", "://a:b@")})), "user name and password"),
        (merged(with(json!({})), json!({"headers": {"AUTHORIZATION": "x"}})), "fixed header"),
        (with(json!({"tokenUrl": url.replace("://", "://a:b@")})), "oauth2.tokenUrl"),
        (with(json!({"tokenUrl": "token"})), "oauth2.tokenUrl"),
        (with(json!({"clientId": " "})), "oauth2.clientId"),
        (with(json!({"clientSecret": null})), "oauth2.clientSecret"),
        (with(json!({"clientSecret": "***"})), "oauth2.clientSecret"),
        (with(json!({"scope": "a\nb"})), "oauth2.scope"),
        (with(json!({"authMethod": "jwt"})), "basic, post"),
        (with(json!({"grantType": "password"})), "grantType"),
        (json!({"oauth2": [url, "id", "secret", null, null, null]}), "an object"),
    ] {
        app.post("T/webhooks", merged(json!({"url": url, "eventFilters": ["*"]}), options)).await.refused(400, naming);
    }
}

#[tokio::test]
async fn the_secret_is_sealed_and_masked_and_must_be_given_again_for_another_origin() {
    let (mut app, tokens, receiver, elsewhere) =
        (TestApp::start().await, token_server(json!({})), Receiver::start(), Receiver::start());
    let endpoint = app.subscribe(&receiver, client(&tokens.url(), json!({"authMethod": "post"}))).await;
    let shown = app.read(&endpoint.path).await;
    assert_has(&shown, json!({"oauth2": {"clientId": "hook:well", "clientSecret": "***", "scope": null}}));

    for moved in [
        merged(shown.clone(), json!({"url": elsewhere.url()})),
        json!({"url": elsewhere.url(), "eventFilters": ["*"]}),
        merged(shown.clone(), client(&elsewhere.url(), json!({"clientSecret": "***"}))),
        merged(shown.clone(), client(&elsewhere.url(), json!({"clientSecret": null}))),
    ] {
        app.put(&endpoint.path, moved).await.refused(400, "`oauth2.clientSecret`: must be given again");
    }
    let same_origins = client(&(tokens.url() + "/2"), json!({"clientSecret": "***", "authMethod": "post"}));
    app.edit(&endpoint, merged(same_origins, json!({"url": receiver.url() + "/2"}))).await;
    app.act(endpoint.to("rotate-secret")).await.expect(200);
    app.publish("a.b", json!(1)).await;
    assert!(
        tokens.request(1).await.body.ends_with("&client_id=hook%3Awell&client_secret=client+secret%3A%2B%25%26%7E")
    );
    app.deliveries("succeeded", 1).await;

    app.edit(&endpoint, json!({"url": elsewhere.url(), "oauth2": null})).await;
    app.publish("a.b", json!(1)).await;
    assert!(!elsewhere.request(1).await.headers.contains_key("authorization"));
    app.stop().await;
    assert!([SECRET, "access-token-1"].iter().all(|secret| files_holding(&app.config.data, secret).is_empty()));
}
