//! After its one showing, no credential appears in a reply, the log or the data folder.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn no_credential_is_shown_logged_or_stored_in_the_clear() {
    let installation = Installation::new();
    let (mut server, admin) = installation.serve().await;
    let api = admin.new_key(&["admin"], &[]).await;
    let (up, down) = (Receiver::start(), ClosedPort::new());
    let alerts = Receiver::start();
    api.in_tenant("hookwell").subscribe(&alerts, json!({})).await;
    let mut credentials = vec![ADMIN_KEY.into(), api.key.clone().unwrap(), BASE64_STANDARD.encode("user:url-password")];
    credentials
        .extend(["url-password", "path-token", "query-token", "header-token", "an-imported-secret"].map(String::from));

    let mut replies = Vec::new();
    let mut paths = Vec::new();
    for address in [up.address, down.address()] {
        let options = json!({"url": format!("http://user:url-password@{address}/path-token?t=query-token"),
            "secretUrl": true, "headers": {"X-Token": "header-token"}, "retryDelaysSeconds": [], "eventFilters": ["*"]});
        let mut created = api.post("T/webhooks", options.clone()).await.expect(201);
        let path = format!("T/webhooks/{}", text(&created["id"]));
        let mut rotated = api.act(format!("{path}/rotate-secret")).await.expect(200);
        credentials
            .extend([&mut created, &mut rotated].map(|reply| text(&reply["secret"].take()).replace("whsec_", "")));
        api.post(format!("{path}/rotate-secret"), json!({"secret": "an-imported-secret"})).await.expect(200);
        let refused =
            api.put(&path, merged(options, json!({"timeoutSeconds": 0}))).await.refused(400, "timeoutSeconds");
        replies.extend([created, rotated, refused, api.act(format!("{path}/resume")).await.expect(200)]);
        paths.push(path);
    }
    let bad_url = json!({"url": format!("ftp://user:url-password@{}/path-token", up.address), "eventFilters": ["*"]});
    replies.push(api.post("T/webhooks", bad_url).await.refused(400, "url"));
    replies.push(api.with_key(&format!("{ADMIN_KEY}x")).get("T/webhooks").await.refused(401, ""));
    let event = api.publish("a.b", json!("plain event data")).await;
    for status in ["succeeded", "dead_lettered"] {
        replies.push(api.detail(&api.deliveries(status, 1).await[0]).await);
    }
    replies.push(alerts.request(1).await.json());

    let sent = up.request(1).await;
    assert_eq!(sent.line, "POST /path-token?t=query-token HTTP/1.1");
    assert_eq!(sent.header("authorization"), format!("Basic {}", credentials[2]));
    assert_eq!(sent.header("x-token"), "header-token");

    paths.push(format!("T/events/{event}"));
    let lists = "T/webhooks T/webhooks/deliveries /v1/webhooks /v1/webhooks/deliveries /api/v1/endpoints /api/v1/keys /api/v1/audit";
    for path in paths.iter().map(String::as_str).chain(lists.split(' ')) {
        replies.push(api.read(path).await);
    }
    replies.push(json!(api.get("/metrics").await.text));

    // Killed, so that the WAL is still there to be searched.
    server.kill().await;
    let data = installation.path("data");
    assert!(!files_holding(&data, "plain event data").is_empty(), "the search finds what is not sealed");
    replies.push(json!(server.stdout() + &server.stderr()));
    for credential in credentials {
        assert_eq!(replies.iter().find(|reply| reply.to_string().contains(&credential)), None, "{credential}");
        assert_eq!(files_holding(&data, &credential).first(), None, "{credential}");
    }
}

#[tokio::test]
async fn an_ordinary_path_stays_out_of_the_log_the_audit_trail_and_alerts() {
    let (installation, alerts, down) = (Installation::new(), Receiver::start(), ClosedPort::new());
    let (server, api) = installation.serve().await;
    api.in_tenant("hookwell").subscribe(&alerts, json!({})).await;
    let url = format!("http://{}/path-token", down.address());
    api.subscribe(&alerts, json!({"url": url, "retryDelaysSeconds": []})).await;

    api.publish("a.b", json!(1)).await;

    let alert = alerts.request(1).await.body;
    assert!(alert.contains("127.0.0.1"), "{alert}");
    for shown in [alert, api.get("/api/v1/audit").await.text, api.get("/metrics").await.text, server.stderr()] {
        assert!(!shown.contains("path-token"), "{shown}");
    }
}

#[tokio::test]
async fn a_mask_with_other_text_is_refused_rather_than_stored_over_its_credential() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let at = |userinfo: &str, path: &str| {
        let url = url::Url::parse(&receiver.url()).unwrap();
        format!("http://{userinfo}@{}{path}", url.authority())
    };
    let options = json!({"url": at("u:pw", "/s/ecret"), "secretUrl": true, "headers": {"X-K": "Bearer k"}});
    let endpoint = app.subscribe(&receiver, options).await;
    let shown = app.read(&endpoint.path).await;

    for (change, field) in [
        (json!({"url": at("***", "/***?thread_id=5")}), "url"),
        (json!({"url": at("***", "/***/slack")}), "url"),
        (json!({"url": at("***:new", "/***")}), "url"),
        (json!({"url": at("bob:***", "/***")}), "url"),
        (json!({"headers": {"X-K": "Bearer ***"}}), "headers.X-K"),
    ] {
        let detail = app.put(&endpoint.path, merged(shown.clone(), change)).await.problem(400, "invalid_request");
        assert!(detail.contains(field) && detail.contains("in full"), "{detail}");
    }

    app.publish("a.b", json!(1)).await;
    let request = receiver.request(1).await;
    assert_eq!((request.header("authorization"), request.header("x-k")), ("Basic dTpwdw==", "Bearer k"));
}
