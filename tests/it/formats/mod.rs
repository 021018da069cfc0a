//! The wire formats of senders that teams had before, read by the libraries that their receivers use.

mod ed25519;

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::harness::*;

/// As JSON with `headers` and `body`.
fn saved(request: &Request) -> NamedTempFile {
    let headers: Map<_, _> =
        request.headers.keys().map(|name| (name.to_string(), request.header(name.as_str()).into())).collect();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"headers": headers, "body": request.body}).to_string()).unwrap();
    file
}

async fn read_by(library: &str, request: &Request, key: &str) -> Value {
    let (script, file) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/other-libraries.mjs"), saved(request));
    let mut node = Process::spawn(Command::new("node").arg(script).arg(library).arg(file.path()).arg(key));
    serde_json::from_str(&node.succeeds().await).unwrap()
}

/// An endpoint of a new profile with these fields.
async fn subscribe(app: &TestApp, receiver: &Receiver, profile: Value, options: Value) -> Endpoint {
    app.put("/api/v1/profiles/ours", profile).await.expect(200);
    app.subscribe(receiver, merged(json!({"profile": "ours"}), options)).await
}

async fn recorded_headers(app: &TestApp, endpoint: &Endpoint, event: &str) -> Value {
    let delivery = app.delivery(endpoint, event, json!({"status": "succeeded"})).await;
    let mut detail = app.detail(&delivery).await;
    detail["attempts"].as_array_mut().unwrap().pop().unwrap()["requestHeaders"].take()
}

fn github() -> Value {
    json!({"header": "X-Hub-Signature-256", "algorithm": "sha256", "encoding": "hex", "prefix": "sha256="})
}

#[tokio::test]
async fn octokit_verifies_githubs_form_with_the_previous_secret_until_that_expires() {
    if !has_node_package("@octokit/webhooks-methods") {
        return;
    }
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let old = "It's a Secret to Everybody";
    let endpoint = subscribe(&app, &receiver, json!({"bodySignatures": [github()]}), json!({"secret": old})).await;
    app.publish("a.b", json!({"name": "Zoë 🎉"})).await;
    assert_eq!(read_by("octokit", &receiver.request(1).await, old).await, true);

    let new = text(&app.act(endpoint.to("rotate-secret")).await.expect(200)["secret"]);
    for (number, signs, does_not) in [(2, old, &*new), (3, &*new, old)] {
        app.publish("a.b", json!(1)).await;
        let request = receiver.request(number).await;
        assert_eq!(
            [read_by("octokit", &request, signs).await, read_by("octokit", &request, does_not).await],
            [true, false]
        );
        assert_eq!(request.header("webhook-signature").split(' ').count(), 4 - number);
        app.advance(DAY);
    }
}

#[tokio::test]
async fn each_algorithm_and_encoding_is_what_openssl_makes_and_what_the_ledger_shows() {
    if !has_program("openssl") {
        return;
    }
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let forms =
        [("sha256", "base64", ""), ("sha256", "hex", "v0="), ("sha1", "hex", "sha1="), ("sha512", "base64", "HMAC ")];
    let given = forms.map(|(algorithm, encoding, prefix)| {
        json!({"header": format!("x-{algorithm}-{encoding}"), "algorithm": algorithm, "encoding": encoding, "prefix": prefix})
    });
    let endpoint = subscribe(&app, &receiver, json!({"bodySignatures": given}), json!({})).await;
    let event = app.publish("a.b", json!("x".repeat(600_000))).await;
    let (request, body) = (receiver.request(1).await, NamedTempFile::new().unwrap());
    std::fs::write(&body, &request.body).unwrap();

    let recorded = recorded_headers(&app, &endpoint, &event).await;
    for (algorithm, encoding, prefix) in forms {
        let mut openssl = Command::new("openssl");
        openssl.args(["dgst", &format!("-{algorithm}"), "-r", "-hmac", &endpoint.secret]).arg(body.path());
        let hex = Process::spawn(&mut openssl).succeeds().await.split(' ').next().unwrap().to_owned();
        let encoded = if encoding == "hex" { hex } else { BASE64_STANDARD.encode(hex::decode(hex).unwrap()) };
        let (name, expected) = (format!("x-{algorithm}-{encoding}"), format!("{prefix}{encoded}"));
        assert_eq!((request.header(&name), &*text(&recorded[&name])), (&*expected, &*expected));
    }
}

#[tokio::test]
async fn the_cloudevents_sdk_reads_and_validates_the_envelope() {
    if !has_node_package("cloudevents") {
        return;
    }
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.put("/api/v1/profiles/ours", json!({"envelope": "cloudevents"})).await.expect(200);
    let tenant = app.new_tenant("acme:eu.1").await;
    let endpoint = tenant.subscribe(&receiver, json!({"profile": "ours"})).await;
    let event = tenant.publish_raw("order.paid", r#"{"total": 1.50}"#).await;
    let request = receiver.request(1).await;

    let expected = json!({"specversion": "1.0", "id": event, "type": "order.paid", "source": "/tenants/acme:eu.1", "time": START,
        "datacontenttype": "application/json", "apiversion": "2026-07-01", "livemode": true, "data": {"total": 1.5}});
    assert_has(&read_by("cloudevents", &request, "").await, expected);
    assert!(request.body.ends_with(r#""data":{"total": 1.50}}"#), "{}", request.body);
    tenant.post(endpoint.to("test"), json!({"eventType": "a.b"})).await.expect(202);
    assert_eq!(read_by("cloudevents", &receiver.request(2).await, "").await["livemode"], false);
}

#[tokio::test]
async fn the_media_type_is_that_of_the_body_unless_the_profile_sets_one() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = subscribe(&app, &receiver, json!({"envelope": "cloudevents"}), json!({})).await;
    let (cloud, plain) = ("application/cloudevents+json", "application/json");
    let sent_as = async |event: &str, media_type: &str| {
        assert_eq!(recorded_headers(&app, &endpoint, event).await["content-type"], media_type);
        assert_eq!(receiver.requests().pop().unwrap().header("content-type"), media_type);
    };
    sent_as(&app.publish("a.b", json!(1)).await, cloud).await;

    // A body is fixed at acceptance, under the profile as it was then.
    for (next, media_type) in [("bare", cloud), ("cloudevents", plain)] {
        app.act(endpoint.to("pause")).await.expect(200);
        let waiting = app.publish("a.b", json!(1)).await;
        app.put("/api/v1/profiles/ours", json!({"envelope": next})).await.expect(200);
        app.act(endpoint.to("resume")).await.expect(200);
        sent_as(&waiting, media_type).await;
    }
    app.edit(&endpoint, json!({"bodyTemplate": r#"{"text": {{ type }}}"#})).await;
    sent_as(&app.publish("a.b", json!(1)).await, plain).await;
    app.edit(&endpoint, json!({"bodyTemplate": null})).await;
    for (set, media_type) in [(json!("text/plain; charset=utf-8"), "text/plain; charset=utf-8"), (Value::Null, cloud)] {
        app.put("/api/v1/profiles/ours", json!({"contentType": set})).await.expect(200);
        sent_as(&app.publish("a.b", json!(1)).await, media_type).await;
    }
}

#[tokio::test]
async fn names_go_out_in_the_profiles_case_whatever_connection_is_at_hand() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let profile = json!({"userAgent": " Acme-Hookshot/2 ", "bodySignatures": [github()]});
    let endpoint = subscribe(&app, &receiver, profile, json!({"headers": {"X-API-KEY": "k"}})).await;
    let title = ["Content-Type", "User-Agent", "Webhook-Id", "X-Hub-Signature-256", "X-Api-Key"].map(str::to_owned);

    for (number, case) in [(1, "lower"), (2, "title"), (3, "lower")] {
        app.put("/api/v1/profiles/ours", json!({"headerCase": case})).await.expect(200);
        let event = app.publish("a.b", json!(1)).await;
        let (request, recorded) = (receiver.request(number).await, recorded_headers(&app, &endpoint, &event).await);
        for name in title.clone().map(|name| if case == "lower" { name.to_lowercase() } else { name }) {
            assert!(
                request.names.contains(&name) && recorded[&name].is_string(),
                "{name} in {request:?} and {recorded}"
            );
        }
        assert_eq!(request.header("user-agent"), "Acme-Hookshot/2");
    }
}

#[tokio::test]
async fn a_profile_takes_back_what_it_shows_and_refuses_what_cannot_be_sent() {
    let app = TestApp::start().await;
    let put = |body| app.put("/api/v1/profiles/ours", body);
    let shown =
        put(json!({"bodySignatures": [github()], "userAgent": "Acme", "headerCase": "title"})).await.expect(200);
    assert_eq!(put(shown.clone()).await.expect(200), shown);

    let signed = |change| json!({"bodySignatures": [merged(github(), change)]});
    for (body, naming) in [
        (signed(json!({"algorithm": "md5"})), "sha256, sha1, sha512"),
        (signed(json!({"encoding": "base32"})), "hex, base64"),
        (signed(json!({"header": "Host"})), "bodySignatures[0].header"),
        (signed(json!({"header": "Webhook-Signature"})), "already carries"),
        (signed(json!({"prefix": "a\r\nb: "})), "bodySignatures[0].prefix"),
        (json!({"bodySignatures": [github(), github()]}), "already carries"),
        (json!({"bodySignatures": vec![github(); 6]}), "at most 5"),
        (json!({"userAgent": "a\r\nb: c"}), "userAgent"),
        (json!({"contentType": "json"}), "contentType"),
        (json!({"headerCase": "upper"}), "lower, title"),
    ] {
        put(body).await.refused(400, naming);
    }
}

#[tokio::test]
async fn an_imported_secret_is_shown_once_in_the_form_that_standard_libraries_verify_with() {
    let (app, receiver) = (TestApp::on_clock(hookwell::clock::Clock::system(), |_| {}).await, Receiver::start());
    let new = json!({"url": receiver.url(), "eventFilters": ["*"], "secret": "0123456789abcdef0123456789abcdef"});
    let created = app.post("T/webhooks", new).await.expect(201);
    let path = format!("T/webhooks/{}", text(&created["id"]));
    let rotate = |body| app.post(format!("{path}/rotate-secret"), body);
    let rotated = rotate(json!({"secret": "whsec_but not base64"})).await.expect(200);
    app.publish("a.b", json!(1)).await;

    let request = receiver.request(1).await;
    let verifies = |secret: &Value| {
        standardwebhooks::Webhook::new(&text(secret))
            .is_ok_and(|it| it.verify(request.body.as_bytes(), &request.headers).is_ok())
    };
    for reply in [&created, &rotated] {
        assert!(verifies(&reply["standardSecret"]) && !verifies(&reply["secret"]), "{reply}");
    }
    assert_eq!(app.read(&path).await["standardSecret"], Value::Null);
    assert_eq!(rotate(json!({})).await.expect(200)["standardSecret"], Value::Null);
}
