//! Finding events through the API: by their content, by a family of types, and within bounds that mean "for ever".

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn an_event_is_found_by_a_value_however_its_publisher_spelled_it() {
    let app = TestApp::start().await;
    let escaped = app.publish_raw("user.created", r#"{"name":"Zo\u00eb","site":"a\/b","n":1234}"#).await;
    let spaced =
        app.publish_raw("order.paid", r#"{ "email" : "Ann@Example.com", "note": "50% off_", "n": 1234 }"#).await;
    app.new_tenant("other").await.publish("order.paid", json!({"email": "ann@example.com"})).await;

    for (text, expected) in [
        ("1234", vec![&*spaced, &escaped]),
        (" ann@example.COM ", vec![&spaced]),
        ("ZOË", vec![&escaped]),
        (r"Zo\u00eb", vec![&escaped]),
        ("a/b", vec![&escaped]),
        (r#""n": 1234"#, vec![&spaced, &escaped]),
        (r#""email":"ann"#, vec![&spaced]),
        ("%", vec![&spaced]),
        ("5_%", vec![]),
        ("order.paid", vec![]),
    ] {
        let query: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
        assert_eq!(app.column(format!("T/events?contains={query}"), "id").await, expected, "{text}");
    }
    assert_eq!(app.column("T/events?contains=1234&type=user.*", "id").await, [escaped]);
    for text in ["%20".to_owned(), "x".repeat(257)] {
        app.get(format!("T/events?contains={text}")).await.refused(400, "`contains`");
    }
}

#[tokio::test]
async fn a_search_by_content_ends_its_page_after_so_many_bytes_and_skips_nothing() {
    let app = TestApp::start().await;
    let oldest = app.publish("a.b", json!("needle")).await;
    let mut large = Vec::new();
    for _ in 0..18 {
        large.insert(0, app.publish("a.b", json!("x".repeat(1_000_000))).await);
    }

    let first = app.read("T/events?contains=needle").await;
    assert!(first["items"] == json!([]) && first["nextCursor"].is_string(), "{first}");
    assert_eq!(app.column("T/events?contains=needle", "id").await, [oldest]);
    // What matches has been read too.
    assert_eq!(app.read("T/events?contains=xx").await["items"].as_array().unwrap().len(), 17);
    assert_eq!(app.column("T/events?contains=xx", "id").await, large);
}

#[tokio::test]
async fn a_family_selects_every_type_below_it_however_many_they_are() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.act(app.subscribe(&receiver, json!({})).await.to("pause")).await.expect(200);
    let name = |n: usize| match n % 2 {
        0 => format!("wide.t{n}"),
        _ => ["order", "order.paid", "order-x.paid", "order.item.added", "orders.paid"][n % 5].to_owned(),
    };
    let ids = app.publish_many(420, |n| json!({"type": name(n), "data": n, "tags": [format!("t{}", n % 3)]})).await;

    for (filter, start) in [("order.*", "order."), ("order.item.*", "order.item."), ("wide.*", "wide."), ("*", "")] {
        for (tag, every) in [("", 1), ("&tag=t0", 3)] {
            let chosen = (0..420).step_by(every).rev().filter(|n| name(*n).starts_with(start));
            let expected: Vec<_> = chosen.map(|n| ids[n].clone()).collect();
            assert_eq!(app.column(format!("T/events?type={filter}{tag}"), "id").await, expected, "{filter}{tag}");
            let deliveries = format!("T/webhooks/deliveries?eventType={filter}{tag}");
            assert_eq!(app.column(deliveries, "eventId").await, expected, "{filter}{tag}");
        }
    }
}

#[tokio::test]
async fn the_last_day_of_the_calendar_is_a_time_like_any_other() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.publish("a.b", json!(1)).await;
    for end in ["9999-12-31T00:00:00Z", "9999-12-31T23:59:59.999Z", "9999-12-31T23:59:59.9999999-08:00"] {
        for list in ["T/events", "T/webhooks/deliveries"] {
            assert_eq!(app.list(format!("{list}?until={end}")).await.len(), 1);
            assert_eq!(app.list(format!("{list}?since={end}")).await.len(), 0);
        }
        assert_eq!(app.list(format!("/api/v1/audit?since={end}")).await.len(), 0);
        app.post(endpoint.to("recover"), json!({"since": START, "until": end})).await.expect(202);
    }
    let key = json!({"name": "for ever", "scopes": ["event:read"], "expiresAt": "9999-12-31T23:59:59Z"});
    assert_eq!(app.post("/api/v1/keys", key).await.expect(201)["expiresAt"], "9999-12-31T23:59:59.000Z");
}
