//! Sending through tinyproxy.

use anyhow::ensure;
use serde_json::{Value, json};

use super::name_server::NameServer;
use crate::{bad_receivers::attempt, harness::*};

const LOGIN: &str = "ann:proxy-password@";

async fn tinyproxy(daemon: &Daemon, rules: &str) -> Process {
    let port = daemon.address.port();
    daemon.write(
        "proxy.conf",
        &format!("Listen 127.0.0.1\nPort {port}\nLogLevel Connect\nBasicAuth ann proxy-password\n{rules}\n"),
    );
    daemon.start("tinyproxy -d -c proxy.conf").await
}

async fn app_behind(proxy: &str, authority: &Authority) -> TestApp {
    TestApp::with(|config| (config.proxy, config.ca_file) = (Some(proxy.parse().unwrap()), Some(authority.file())))
        .await
}

/// The request lines that tinyproxy has logged.
fn asked(proxy: &Process) -> Vec<String> {
    let log = proxy.stdout();
    log.lines()
        .filter(|line| line.contains("Request ("))
        .map(|line| line.split_once("): ").unwrap().1.to_owned())
        .collect()
}

async fn until_metric(api: &Api, line: &str) {
    eventually(async || {
        ensure!(api.get("/metrics").await.text.lines().any(|found| found == line), "no metric {line}");
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn https_is_tunnelled_and_http_relayed_and_neither_receiver_sees_the_login() {
    if !has_program("tinyproxy") {
        return;
    }
    let (daemon, authority) = (Daemon::new(), Authority::new());
    let proxy = tinyproxy(&daemon, "").await;
    let app = app_behind(&format!("http://{LOGIN}{}", daemon.address), &authority).await;
    let (secure, plain) = (authority.receiver(None), Receiver::start());

    for (name, receiver) in [("secure", &secure), ("plain", &plain)] {
        let url = receiver.url().replace("://", "://bob:pw@") + "?a=b";
        attempt(&app, name, receiver, json!({"url": url}), json!({"cause": null})).await;
        let request = receiver.request(1).await;
        assert!(request.line.starts_with("POST /hook?a=b ") && !request.headers.contains_key("proxy-authorization"));
        assert_eq!(request.header("authorization"), "Basic Ym9iOnB3");
    }
    attempt(&app, "again", &secure, json!({}), json!({"cause": null})).await;

    let expected = [format!("CONNECT {} HTTP/1.1", secure.address), format!("POST {}?a=b HTTP/1.1", plain.url())];
    assert_eq!(asked(&proxy)[..2], expected);
}

#[tokio::test]
async fn what_the_proxy_says_of_one_target_uses_an_attempt_and_is_named() {
    if !has_program("tinyproxy") {
        return;
    }
    let (daemon, authority, closed) = (Daemon::new(), Authority::new(), ClosedPort::new());
    let (forbidden, hanging) = (authority.receiver(None), Receiver::scripted(|_| Answer::Hang));
    let _proxy = tinyproxy(&daemon, &format!("ConnectPort {}", closed.address().port())).await;
    let at = |scheme: &str| json!({"url": format!("{scheme}://{}/", closed.address())});
    let refused = |error: &str| json!({"cause": "proxy", "statusCode": null, "error": error});

    let app = app_behind(&format!("http://{LOGIN}{}", daemon.address), &authority).await;
    attempt(&app, "rules", &forbidden, json!({}), refused("the proxy answered HTTP 403")).await;
    attempt(&app, "down", &forbidden, at("https"), refused("the proxy answered HTTP 500")).await;
    let unsure = json!({"cause": "http_status", "error": "HTTP 500, from the proxy or from the receiver behind it"});
    attempt(&app, "plain", &forbidden, at("http"), unsure).await;
    attempt(&app, "hanging", &hanging, json!({"timeoutSeconds": 1}), json!({"cause": "timeout"})).await;

    let app = app_behind(&format!("http://{}", daemon.address), &authority).await;
    for scheme in ["https", "http"] {
        attempt(
            &app,
            scheme,
            &forbidden,
            at(scheme),
            refused("the proxy answered HTTP 407. Check the login in --proxy"),
        )
        .await;
    }
    assert_eq!(forbidden.count(), 0);
}

#[tokio::test]
async fn while_the_proxy_is_down_deliveries_wait_and_use_no_attempt() {
    if !has_program("tinyproxy") {
        return;
    }
    let (daemon, authority) = (Daemon::new(), Authority::new());
    let mut app = app_behind(&format!("http://{LOGIN}{}", daemon.address), &authority).await;
    let overview = app.watch_overview().await;
    let receivers = [authority.receiver(None), Receiver::start()];
    for receiver in &receivers {
        app.subscribe(receiver, merged(one_attempt(), json!({"timeoutSeconds": 1}))).await;
    }
    let event = |n| json!({"type": "a.b", "data": n});

    app.publish_many(10, event).await;
    until_metric(&app, "hookwell_proxy_unreachable 1").await;
    let page = overview().await;
    assert!(page.contains("The proxy cannot be reached") && !page.contains("proxy-password"));
    drop(overview);
    app.restart().await;
    until_metric(&app, "hookwell_proxy_unreachable 1").await;
    let proxy = tinyproxy(&daemon, "").await;
    app.deliveries("succeeded", 20).await;
    until_metric(&app, "hookwell_proxy_unreachable 0").await;

    // The system still accepts connections for a process that is frozen.
    proxy.signal("STOP").await;
    app.publish_many(1, event).await;
    until_metric(&app, "hookwell_proxy_unreachable 1").await;
    proxy.signal("CONT").await;
    assert!(app.deliveries("succeeded", 22).await.iter().all(|delivery| delivery["attemptCount"] == 1));
}

/// Here the proxy is a receiver, which answers whatever it is asked and passes nothing on.
#[tokio::test]
async fn the_guard_judges_the_target_and_not_the_proxy() {
    let (names, proxy, direct) = (NameServer::start().await, Receiver::start(), Receiver::start());
    names.point("proxy.test", &[1]);
    let app = TestApp::with(|config| {
        config.name_servers = Some(vec![names.address]);
        config.allow_network = vec!["127.0.0.2/32".parse().unwrap()];
        config.proxy = Some(format!("proxy.test:{}", proxy.address.port()).parse().unwrap());
    })
    .await;
    let port = direct.address.port();
    let send = async |name: &str, addresses: &[u8], cause: Value| {
        let tenant = app.new_tenant(name).await;
        let url = format!("http://{name}.test:{port}/in");
        let endpoint = tenant.subscribe(&direct, merged(one_attempt(), json!({"url": url}))).await;
        if !addresses.is_empty() {
            names.point(&format!("{name}.test"), addresses);
        }
        let event = tenant.publish("a.b", json!(1)).await;
        tenant.delivery(&endpoint, &event, json!({"attemptCount": 1, "cause": cause})).await;
    };

    send("unknown", &[], json!("dns")).await;
    send("refused", &[1], json!("blocked_address")).await;
    send("mixed", &[2, 1], json!("blocked_address")).await;
    send("permitted", &[2], Value::Null).await;

    let lines: Vec<_> = proxy.requests().into_iter().map(|request| request.line).collect();
    assert_eq!((lines, direct.count()), (vec![format!("POST http://permitted.test:{port}/in HTTP/1.1")], 0));
}

#[tokio::test]
async fn the_flags_choose_the_proxy_and_its_password_is_never_printed() {
    let (installation, proxy, receiver) = (Installation::new(), Receiver::start(), Receiver::start());
    let url = format!("http://{LOGIN}{}", proxy.address);
    for (no_proxy, through, direct) in [("other.test", 1, 0), ("other.test, 127.0.0.0/8", 1, 1)] {
        let mut command = installation.command(&format!("serve --data {direct} --proxy {url}"));
        let (mut server, api) = Process::spawn(command.env("HOOKWELL_NO_PROXY", no_proxy)).serving().await;
        api.subscribe(&receiver, json!({})).await;
        api.publish("a.b", json!(1)).await;
        api.deliveries("succeeded", 1).await;
        server.stop().await;
        assert_eq!((proxy.count(), receiver.count()), (through, direct));
        assert!(!(server.stdout() + &server.stderr()).contains("proxy-password"));
    }
    assert_eq!(proxy.request(1).await.header("proxy-authorization"), "Basic YW5uOnByb3h5LXBhc3N3b3Jk");

    let mut refused =
        Process::spawn(&mut installation.command(&format!("serve --proxy {}", url.replace("http", "socks5"))));
    refused.fails("--proxy must start with http://").await;
    let help = Process::spawn(installation.command("serve --help").env("HOOKWELL_PROXY", &url)).succeeds().await;
    assert!(!(refused.stderr() + &help).contains("proxy-password"));
}

#[tokio::test]
async fn a_proxys_error_page_does_not_give_its_login_away() {
    let proxy = Receiver::scripted(|request| {
        Answer::response(503, &[], format!("{} is proxy-password", request.header("proxy-authorization")))
    });
    let authority = Authority::new();
    let app = app_behind(&format!("http://{LOGIN}{}", proxy.address), &authority).await;
    let expected = json!({"cause": "http_status", "responseBody": "Basic *** is ***"});
    attempt(&app, "echo", &Receiver::start(), json!({}), expected).await;
}

#[tokio::test]
async fn a_token_request_that_the_proxy_refuses_names_the_proxy() {
    if !has_program("tinyproxy") {
        return;
    }
    let (daemon, authority, tokens) = (Daemon::new(), Authority::new(), Receiver::start());
    let _proxy = tinyproxy(&daemon, "").await;
    let app = app_behind(&format!("http://ann:mistyped@{}", daemon.address), &authority).await;
    for (scheme, cause, why) in [
        ("https", "proxy", "the token server was not reached: the proxy answered HTTP 401. Check the login in --proxy"),
        ("http", "token_server", "the token server gave no token: it answered HTTP 401, or the proxy did in its place"),
    ] {
        let oauth2 =
            json!({"tokenUrl": format!("{scheme}://{}/", tokens.address), "clientId": "a", "clientSecret": "b"});
        attempt(&app, scheme, &tokens, json!({"oauth2": oauth2}), json!({"cause": cause, "error": why})).await;
    }
    assert_eq!(tokens.count(), 0);
}
