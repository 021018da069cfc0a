//! The bytes that a receiver gets under each profile, built in or a team's own.

use hookwell::clock::Clock;
use hookwell::domain::time::Time;
use serde_json::json;
use standardwebhooks::Webhook;

use crate::harness::*;

const VECTOR_SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

/// The request as text, with what differs from run to run replaced by names.
fn transcript(request: &Request, receiver: &Receiver) -> String {
    let mut headers: Vec<_> =
        request.headers.keys().map(|name| format!("{name}: {}", request.header(name.as_str()))).collect();
    headers.sort();
    let mut transcript = format!("{}\n{}\n\n{}", request.line, headers.join("\n"), request.body);
    for value in request.headers.values().map(|value| value.to_str().unwrap()) {
        if let Some((_, signature)) = value.split_once("v1=").or_else(|| value.split_once("v1,")) {
            transcript = transcript.replace(signature, "SIGNATURE");
        }
    }
    transcript
        .replace(&request.event_id(), "EVENT_ID")
        .replace(&receiver.address.to_string(), "HOST")
        .replace(concat!("Hookwell/", env!("CARGO_PKG_VERSION")), "Hookwell/VERSION")
}

#[tokio::test]
async fn each_built_in_profile_sends_its_documented_request() {
    let app = TestApp::start().await;
    let profiles: [(_, &[_]); 4] = [
        ("hookwell", &["hookwell-signature"]),
        ("nerova", &["nerova-signature"]),
        ("neltava", &["x-neltava-signature", "x-purpose-signature"]),
        ("standard", &[]),
    ];
    for (profile, signature_headers) in profiles {
        let (tenant, receiver) = (app.new_tenant(&format!("on-{profile}")).await, Receiver::start());
        let endpoint = tenant.subscribe(&receiver, json!({"profile": profile})).await;
        let event = tenant.publish("booking.created", json!({"id": 7})).await;
        let live = receiver.request(1).await;
        tenant.post(endpoint.to("test"), json!({"eventType": "booking.created"})).await.expect(202);
        let test = receiver.request(2).await;

        assert_eq!(live.event_id(), event);
        for header in signature_headers {
            live.assert_signed(header, &[&endpoint.secret]);
            test.assert_signed(header, &[&endpoint.secret]);
        }
        let both = format!("{}\n\n{}", transcript(&live, &receiver), transcript(&test, &receiver));
        insta::assert_snapshot!(profile, both);
    }
}

#[tokio::test]
async fn the_documented_signature_vector_comes_over_the_wire() {
    let app = TestApp::on_clock(Clock::manual(Time::from_millis(1_614_265_330_000)), |_| {}).await;
    let receiver = Receiver::start();
    let profile = json!({"envelope": "bare", "signatureHeaders": ["Acme-Signature"], "idHeaders": ["Acme-Id"],
        "typeHeaders": ["Acme-Type"], "standardHeaderPrefixes": ["webhook", "svix"], "retryDelaysSeconds": [7],
        "timeoutSeconds": 5, "onExhausted": "continue", "pauseOnGone": false});
    assert_has(&app.put("/api/v1/profiles/acme", profile.clone()).await.expect(200), profile);
    app.subscribe(&receiver, json!({"profile": "acme", "secret": VECTOR_SECRET})).await;

    let event = app.publish_raw("a.b", r#"{"test": 2432232314}"#).await;

    let request = receiver.request(1).await;
    let vector = "t=1614265330,v1=2e37df5d4a028c51a7f3133d64ae1e300d2c2c900f1b1d49d4369ad2530f8964";
    assert_eq!(request.header("acme-signature"), vector);
    assert_eq!((request.header("acme-id"), request.header("acme-type")), (event.as_str(), "a.b"));
    for part in ["id", "timestamp", "signature"] {
        assert_eq!(request.header(&format!("svix-{part}")), request.header(&format!("webhook-{part}")));
    }
    // The other half of the vector has an id that no event can have, so it pins the checker that pins the request.
    let checker = Webhook::new(VECTOR_SECRET).unwrap();
    let standard = checker.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, request.body.as_bytes());
    assert_eq!(standard.unwrap(), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    request.assert_signed("acme-signature", &[VECTOR_SECRET]);
}

#[tokio::test]
async fn the_standard_webhooks_library_accepts_a_delivery_over_tls() {
    let authority = Authority::new();
    let app = TestApp::on_clock(Clock::system(), |config| {
        config.allow_http = false;
        config.ca_file = Some(authority.file());
    })
    .await;
    let receiver = authority.receiver(None);
    let endpoint = app.subscribe(&receiver, json!({})).await;

    let event = app.publish("a.b", json!({"name": "Zoë"})).await;

    app.delivery(&endpoint, &event, json!({"status": "succeeded"})).await;
    let (request, verifier) = (receiver.request(1).await, Webhook::new(&endpoint.secret).unwrap());
    verifier.verify(request.body.as_bytes(), &request.headers).unwrap();
    verifier.verify(request.body.replace("Zoë", "Zoe").as_bytes(), &request.headers).unwrap_err();
}

#[tokio::test]
async fn a_teams_profile_can_be_changed_but_not_deleted_while_in_use() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let listed = app.list("/api/v1/profiles").await;
    let nerova = listed.iter().find(|profile| profile["name"] == "nerova").unwrap();
    let with = |changes| merged(nerova.clone(), changes);
    for (changes, field) in [
        (json!({"envelope": "xml"}), "envelope"),
        (json!({"signatureHeaders": ["Not A Header"]}), "signatureHeaders"),
        (json!({"idHeaders": ["Content-Length"]}), "idHeaders"),
        (json!({"retryDelaysSeconds": [0]}), "retryDelaysSeconds"),
        (json!({"onExhausted": "explode"}), "onExhausted"),
    ] {
        app.put("/api/v1/profiles/acme", with(changes)).await.refused(400, field);
    }
    app.put("/api/v1/profiles/nerova", with(json!({"timeoutSeconds": 1}))).await.refused(409, "built-in");
    app.delete("/api/v1/profiles/nerova").await.refused(409, "built-in");
    assert_eq!(app.list("/api/v1/profiles").await, listed);

    app.put("/api/v1/profiles/acme", nerova.clone()).await.expect(200);
    let endpoint = app.subscribe(&receiver, json!({"profile": "acme"})).await;
    let event = app.publish("a.b", json!(1)).await;
    app.delivery(&endpoint, &event, json!({"status": "retrying"})).await;
    let changed = with(json!({"signatureHeaders": ["Acme-Signature"], "envelope": "bare"}));
    app.put("/api/v1/profiles/acme", changed).await.expect(200);
    app.advance(10 * MINUTE);

    let retry = receiver.request(2).await;
    retry.assert_signed("acme-signature", &[&endpoint.secret]);
    assert_eq!(retry.body, receiver.request(1).await.body, "a body is fixed when its delivery is created");

    app.delete("/api/v1/profiles/acme").await.problem(409, "conflict");
    app.delete(&endpoint.path).await.expect(204);
    app.delete("/api/v1/profiles/acme").await.expect(204);
}

#[tokio::test]
async fn a_profile_that_is_saved_can_be_saved_again() {
    let app = TestApp::start().await;
    let put = |body| app.put("/api/v1/profiles/acme", body);
    put(json!({"standardHeaderPrefixes": ["a", "b", "c", "d", "e"]})).await.refused(400, "standardHeaderPrefixes");

    let fullest = put(json!({"standardHeaderPrefixes": ["a", "b", "c", "d"]})).await.expect(200);
    assert_eq!(put(fullest.clone()).await.expect(200), fullest);
}
