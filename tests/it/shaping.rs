//! Options that choose and shape what an endpoint gets: conditions, templates, fixed headers and secret URLs.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_condition_and_a_template_post_to_a_chat_without_receiver_code() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let options = json!({"condition": "@.decision == 'REVIEW' && @.action.amount_minor > 10000",
        "bodyTemplate": r#"{"text": {{ type ~ ": " ~ data.object.note }}, "action": {{ data.object.action }}}"#});
    let endpoint = app.subscribe(&receiver, options).await;
    let note = "\"quoted\"\n\\ {{ 7 * 7 }} {% raw %} </b> é";
    let decision = |decision, amount| json!({"decision": decision, "action": {"amount_minor": amount}, "note": note});

    for skipped in [decision("ALLOW", 20000), decision("REVIEW", 10000), json!({"decision": "REVIEW"}), json!(null)] {
        assert_eq!(app.post("T/events", json!({"type": "a.b", "data": skipped})).await.expect(202)["deliveries"], 0);
    }
    app.publish_raw("a.b", "[1e400]").await;
    app.publish("a.b", decision("REVIEW", 10001)).await;

    receiver.stays_at(1).await;
    let request = receiver.request(1).await;
    assert_eq!(request.json(), json!({"text": format!("a.b: {note}"), "action": {"amount_minor": 10001}}));
    request.assert_signed("hookwell-signature", &[&endpoint.secret]);
}

#[tokio::test]
async fn what_cannot_work_is_refused_when_saved() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let many: serde_json::Map<_, _> = (0..21).map(|n| (format!("X-{n}"), json!("v"))).collect();
    for (field, value, naming) in [
        ("condition", json!("@.a == == 1"), "character 8"),
        ("condition", json!("@..a"), ""),
        ("condition", json!("@.a[*]"), ""),
        ("condition", json!("@.a[?@.b]"), ""),
        ("condition", json!("match(@.a, 'x.*')"), ""),
        ("condition", json!("@.a][?@.b"), ""),
        ("condition", json!(format!("{}@.a{}", "(".repeat(400), ")".repeat(400))), ""),
        ("condition", json!(format!("@.a == '{}'", "x".repeat(1024))), ""),
        ("bodyTemplate", json!("{\n\"a\": {{ type }"), "line 2"),
        ("bodyTemplate", json!("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}"), "recursive"),
        ("headers", json!({"X-A": "one\r\nX-B: two"}), ""),
        ("headers", json!({"X-A: one\r\nX-B": "two"}), ""),
        ("headers", json!({"Content-Length": "0"}), ""),
        ("headers", json!({"transfer-encoding": "chunked"}), ""),
        ("headers", json!({"HOST": "elsewhere"}), ""),
        ("headers", json!({"User-Agent": "other"}), ""),
        ("headers", json!({"Webhook-Id": "forged"}), ""),
        ("headers", json!({"hookwell-signature": "forged"}), ""),
        ("headers", json!(many), "20"),
    ] {
        let reply = app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["*"], field: value})).await;
        reply.refused(400, field);
        reply.refused(400, naming);
    }
    assert_eq!(app.read("T/webhooks").await, json!([]));
}

#[tokio::test]
async fn a_runaway_template_harms_only_its_own_delivery() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let healthy = app.subscribe(&receiver, json!({})).await;
    let mut broken = Vec::new();
    // Each misbehaves only on real data, so that it gets past any trial when it is saved.
    for runaway in [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}1",
        "[{% for a in range(999) %}{{ data.object.big }},{% endfor %}1]",
        "not JSON",
    ] {
        let template = format!("{{% if data.object.big %}}{runaway}{{% else %}}1{{% endif %}}");
        broken.push(app.subscribe(&receiver, json!({"bodyTemplate": template})).await);
    }

    let event = app.publish("a.b", json!({"big": "x".repeat(100_000)})).await;

    app.delivery(&healthy, &event, json!({"status": "succeeded"})).await;
    for endpoint in &broken {
        app.delivery(endpoint, &event, json!({"status": "dead_lettered", "cause": "transform", "attemptCount": 0}))
            .await;
        assert_eq!(app.read(&endpoint.path).await["status"], "active");
    }
    receiver.stays_at(1).await;

    app.edit(&broken[0], json!({"bodyTemplate": r#"{"id": {{ id }}}"#})).await;
    app.redrive(&app.delivery(&broken[0], &event, json!({})).await, json!({})).await.expect(202);
    assert_eq!(receiver.request(2).await.json(), json!({"id": event}));
}

#[tokio::test]
async fn masks_are_shown_and_writing_them_back_keeps_the_credentials() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let host = receiver.address;
    for (index, (secret_url, shown)) in
        [(false, format!("http://***@{host}/in?k=v")), (true, format!("http://***@{host}/***"))].into_iter().enumerate()
    {
        let options = json!({"url": format!("http://a%40b:p%3Aw@{host}/in?k=v"), "secretUrl": secret_url,
            "headers": {"X-Kept": "one", "X-Dropped": "two"}});
        let endpoint = app.subscribe(&receiver, options).await;

        let edited = app.edit(&endpoint, json!({"headers": {"X-Kept": "***", "X-Added": "three"}})).await;

        assert_eq!((&edited["url"], &edited["headers"]), (&json!(shown), &json!({"X-Kept": "***", "X-Added": "***"})));
        let event = app.publish("a.b", json!(1)).await;
        app.delivery(&endpoint, &event, json!({"status": "succeeded", "requestUrl": shown})).await;
        let request = receiver.request(index + 1).await;
        assert_eq!(request.line, "POST /in?k=v HTTP/1.1");
        assert_eq!(request.header("authorization"), "Basic YUBiOnA6dw==", "a@b:p:w");
        assert_eq!((request.header("x-kept"), request.header("x-added")), ("one", "three"));
        assert!(!request.headers.contains_key("x-dropped"));
        app.delete(&endpoint.path).await.expect(204);
    }
}
