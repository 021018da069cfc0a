//! However oddly a receiver answers, the result is a recorded attempt with the right cause, and others are served.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::*;

/// Sends one event to `receiver` from a tenant of its own, and asserts that the attempt has the `expected` fields.
pub async fn attempt(app: &TestApp, name: &str, receiver: &Receiver, options: Value, expected: Value) -> Value {
    let tenant = app.new_tenant(name).await;
    let endpoint = tenant.subscribe(receiver, merged(one_attempt(), options)).await;
    let event = tenant.publish("a.b", json!(1)).await;
    let delivery = tenant.delivery(&endpoint, &event, json!({"attemptCount": 1})).await;
    let attempt = tenant.detail(&delivery).await["attempts"][0].take();
    let status = if expected["cause"].is_null() { "succeeded" } else { "dead_lettered" };
    let found = json!({name: {"status": delivery["status"], "attempt": attempt}});
    assert_has(&found, json!({name: {"status": status, "attempt": expected}}));
    attempt
}

#[tokio::test]
async fn every_answer_is_recorded_with_its_cause() {
    let (app, elsewhere) = (TestApp::start().await, Receiver::start());
    let failed = |cause: &str| json!({"cause": cause, "statusCode": null});
    let answered = |status: u16| json!({"cause": null, "statusCode": status});
    let kept = |body: String, truncated| json!({"cause": null, "responseBody": body, "responseTruncated": truncated});
    let ok = |rest: &str| format!("HTTP/1.1 200 OK\r\n{rest}").into_bytes();
    let moved = Answer::response(307, &[("location", &elsewhere.url())], "");
    let cases = [
        ("no-content", Answer::status(204), answered(204)),
        ("odd-success", Answer::status(299), answered(299)),
        ("client-error", Answer::status(400), json!({"cause": "http_status", "statusCode": 400})),
        ("odd-status", Answer::status(999), json!({"cause": "http_status", "statusCode": 999})),
        ("redirect", moved, json!({"cause": "redirect", "statusCode": 307})),
        ("closes", Answer::SendAndClose(Vec::new()), failed("connection_lost")),
        ("resets", Answer::Reset, failed("connection_lost")),
        ("not-http", Answer::SendAndClose(b"\x00\xff\xfeSSH-2.0\r\n\r\n".into()), failed("connection_lost")),
        ("endless-head", Answer::Flood(ok("x-padding: ")), failed("connection_lost")),
        ("long-head", Answer::response(200, &[("x-policy", &"x".repeat(30_000))], ""), answered(200)),
        (
            "odd-headers",
            Answer::Send(ok("a : 1\r\nb: 2\r\n 3\r\nno colon\r\ncontent-length: 0\r\n\r\n")),
            answered(200),
        ),
        (
            "hints-first",
            Answer::Send([b"HTTP/1.1 103 Hints\r\n\r\n", &*ok("content-length: 0\r\n\r\n")].concat()),
            answered(200),
        ),
        (
            "upgrades",
            Answer::response(101, &[("upgrade", "websocket")], ""),
            json!({"cause": "http_status", "statusCode": 101}),
        ),
        ("cut-body", Answer::SendAndClose(ok("content-length: 100\r\n\r\nhalf")), answered(200)),
        ("broken-chunks", Answer::SendAndClose(ok("transfer-encoding: chunked\r\n\r\nzz\r\n")), answered(200)),
        ("4-kib", Answer::response(200, &[], "x".repeat(4096)), kept("x".repeat(4096), false)),
        ("endless-body", Answer::Flood(ok("\r\n")), kept("x".repeat(4096), true)),
        ("binary", Answer::response(200, &[], b"a\x00\xffb"), kept("a\0\u{fffd}b".into(), false)),
    ];
    for (name, answer, expected) in cases {
        attempt(&app, name, &Receiver::scripted(move |_| answer.clone()), json!({}), expected).await;
    }
    assert_eq!(elsewhere.count(), 0, "redirects are never followed");

    let closed = ClosedPort::new();
    let options = json!({"url": format!("http://{}/", closed.address())});
    attempt(&app, "refuses", &elsewhere, options, failed("connection_refused")).await;
}

#[tokio::test]
async fn a_slow_receiver_costs_no_more_than_the_timeout() {
    let app = &TestApp::start().await;
    let cases = [
        ("hangs", Answer::Hang, json!({"cause": "timeout"})),
        ("drips-header", Answer::Drip(b"HTTP/1.1 500 No\r\nx-slow: ".into()), json!({"cause": "timeout"})),
        ("drips-body", Answer::Drip(b"HTTP/1.1 200 OK\r\n\r\n".into()), json!({"cause": null, "statusCode": 200})),
    ];
    join_all(cases.into_iter().map(async |(name, answer, expected)| {
        attempt(app, name, &Receiver::scripted(move |_| answer.clone()), json!({"timeoutSeconds": 2}), expected).await
    }))
    .await;
}

#[tokio::test]
async fn a_bad_certificate_is_a_tls_failure_and_gets_no_request() {
    let authority = Authority::new();
    let app = TestApp::with(|config| config.ca_file = Some(authority.file())).await;
    for (name, receiver) in [
        ("expired", authority.receiver(Some(Flaw::Expired))),
        ("self-signed", authority.receiver(Some(Flaw::SelfSigned))),
        ("wrong-name", authority.receiver(Some(Flaw::WrongName))),
        ("unknown-authority", Authority::new().receiver(None)),
    ] {
        let attempt = attempt(&app, name, &receiver, json!({}), json!({"cause": "tls"})).await;
        assert!(text(&attempt["error"]).contains("certificate"), "{attempt}");
        assert_eq!(receiver.count(), 0);
    }
}

/// Endpoints take turns among the threads that send, and those start late.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_certificates_that_the_system_had_at_start_up_serve_every_endpoint() {
    let (installation, system, own) = (Installation::new(), Authority::new(), Authority::new());
    let mut serve = installation.command("serve");
    serve.env("SSL_CERT_FILE", system.file()).env("HOOKWELL_CA_FILE", own.file());
    let (_server, api) = Process::spawn(&mut serve).serving().await;
    std::fs::write(system.file(), "").unwrap();

    let receivers = [system.receiver(None), system.receiver(None), own.receiver(None)];
    for receiver in &receivers {
        api.subscribe(receiver, json!({})).await;
    }
    api.publish("a.b", json!(1)).await;
    api.deliveries("succeeded", receivers.len()).await;
}

#[tokio::test]
async fn a_kept_connection_that_the_receiver_closes_costs_no_attempt() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| match request.reused_connection {
        true => Answer::SendAndClose(Vec::new()),
        false => Answer::status(200),
    });
    let endpoint = app.subscribe(&receiver, json!({})).await;

    for n in 0..4 {
        let event = app.publish("a.b", json!(n)).await;
        assert_eq!(app.delivery(&endpoint, &event, json!({"attemptCount": 1})).await["status"], "succeeded");
    }
    assert!(receiver.requests().iter().any(|request| request.reused_connection));
}

#[tokio::test]
async fn hanging_endpoints_do_not_starve_a_healthy_one() {
    let (app, hanging, healthy) = (TestApp::start().await, Receiver::scripted(|_| Answer::Hang), Receiver::start());
    let options = json!({"eventFilters": ["stuck"], "timeoutSeconds": 60});
    join_all((0..50).map(|_| app.subscribe(&hanging, options.clone()))).await;
    app.publish_many(40, |n| json!({"type": "stuck", "data": n})).await;
    hanging.request(50).await;
    app.subscribe(&healthy, json!({"eventFilters": ["fine"]})).await;

    app.publish_many(100, |n| json!({"type": "fine", "data": n})).await;

    app.deliveries("succeeded", 100).await;
    assert!(app.list("T/webhooks/deliveries?status=retrying").await.is_empty(), "it did not wait for their timeouts");
}
