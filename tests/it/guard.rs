//! The address guard's wiring. Every URL here leads to a listener that the test owns, so a broken guard harms nothing;
//! which ranges are refused is tested on the pure rule.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_plain_or_private_url_is_refused_with_the_flag_that_would_permit_it() {
    let receiver = Receiver::start();
    let mut app = TestApp::start().await;
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.config.allow_http = false;
    app.config.allow_network.clear();
    app.restart().await;

    let port = receiver.address.port();
    let spellings =
        ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]", "user@127.0.0.1", "localhost"];
    let private = spellings.map(|host| (format!("https://{host}:{port}/"), "address_not_allowed", "--allow-network"));
    for (url, code, flag) in private.into_iter().chain([(receiver.url(), "https_required", "--allow-http")]) {
        let body = json!({"url": url, "eventFilters": ["*"]});
        for call in [
            app.post("T/webhooks", body.clone()),
            app.put(&endpoint.path, body),
            app.post("/v1/webhooks", json!({"url": url})),
        ] {
            assert!(call.await.problem(400, code).contains(flag), "{url}");
        }
    }
    assert_has(&app.read("T/webhooks").await, json!([{"url": receiver.url()}]));
}

#[tokio::test]
async fn the_address_is_checked_again_on_every_connection() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    app.subscribe(&receiver, json!({"url": format!("http://localhost:{}/", receiver.address.port())})).await;
    app.publish("a.b", json!("allowed")).await;
    app.deliveries("succeeded", 2).await;

    app.config.allow_network.clear();
    app.restart().await;
    app.publish("a.b", json!("no longer allowed")).await;

    for delivery in app.deliveries("retrying", 2).await {
        assert_eq!(delivery["cause"], "blocked_address");
    }
    assert_eq!(receiver.count(), 2);
}

#[tokio::test]
async fn proxy_variables_are_ignored() {
    let (installation, receiver, proxy) = (Installation::new(), Receiver::start(), Receiver::start());
    let variables = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, format!("http://{}", proxy.address)));
    let (_server, api) = Process::spawn(installation.command("serve").envs(variables)).serving().await;
    api.subscribe(&receiver, json!({})).await;

    api.publish("a.b", json!(1)).await;

    api.deliveries("succeeded", 1).await;
    assert_eq!((receiver.count(), proxy.count()), (1, 0));
}

#[tokio::test]
async fn a_password_that_would_make_the_user_name_the_host_is_refused() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let path = "/webhookb2/1a@2b/in?to=ann@example.com";
    let endpoint = app.subscribe(&receiver, json!({"url": format!("http://{}{path}", receiver.address)})).await;

    for userinfo in ["ann:12#x", "ann:/x", "ann:?x", "ann:pa#ss"] {
        let url = format!("http://{userinfo}@{}/", receiver.address);
        let body = json!({"url": url, "eventFilters": ["*"]});
        for call in [
            app.post("T/webhooks", body.clone()),
            app.put(&endpoint.path, body),
            app.post("/v1/webhooks", json!({"url": url})),
        ] {
            call.await.refused(400, "Percent-encode");
        }
    }
    app.publish("a.b", json!(1)).await;
    assert_eq!(receiver.request(1).await.line, format!("POST {path} HTTP/1.1"));
}
