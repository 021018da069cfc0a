//! What Svix's clients take for granted: paging both ways, the forms of errors, and repeats.

use super::*;

#[tokio::test]
async fn the_document_is_pinned_and_the_native_one_has_none_of_its_routes() {
    let app = TestApp::start().await;
    let document = app.without_key().read("/api/v1/openapi.json").await;
    insta::assert_snapshot!("document", format!("{document:#}"));
    let (native, text) = (app.read("/openapi.json").await, document.to_string());
    assert!(document["paths"].as_object().unwrap().keys().all(|path| native["paths"].get(path).is_none()));
    for pointer in text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

/// Reads a list to its end in pages of `limit`, and back again. Returns its `field`s.
pub async fn walk(api: &Api, list: &str, field: &str, limit: usize) -> Vec<String> {
    let page = async |iterator: &Value| {
        api.read(format!("{list}&limit={limit}&iterator={}", iterator.as_str().unwrap_or(""))).await
    };
    let mut last = page(&Value::Null).await;
    let mut onward = column(&last, field);
    while last["done"] == false {
        last = page(&last["iterator"]).await;
        onward.extend(column(&last, field));
    }
    let mut back = column(&last, field);
    while last["prevIterator"].is_string() {
        last = page(&last["prevIterator"]).await;
        back.splice(0..0, column(&last, field));
        if last["done"] == true {
            break;
        }
    }
    assert_eq!(onward, back, "{list}");
    onward
}

#[tokio::test]
async fn every_list_pages_both_ways_without_a_gap_or_a_repeat() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let native = acme(&app, &receiver).await;
    let mut messages = Vec::new();
    for name in ["-a", "b", "c", "d"] {
        app.put(format!("/api/v1/app/{name}"), json!({"name": name})).await.expect(201);
        app.put(format!("/api/v1/event-type/{name}"), json!({"description": ""})).await.expect(201);
        app.put(format!("{ACME}/endpoint/{name}"), json!({"url": receiver.url()})).await.expect(201);
        messages.insert(0, send(&app, json!({})).await);
    }
    native.deliveries("succeeded", 2 + 3 + 4 + 5).await;
    let (newest, names) = (&messages[0], |names: &[&str]| Vec::from_iter(names.iter().map(|name| (*name).to_owned())));
    let endpoints = column(&app.read(format!("{ACME}/endpoint")).await, "id");
    for (list, field, expected) in [
        ("/api/v1/app?".to_owned(), "name", names(&["default", "Acme", "-a", "b", "c", "d"])),
        ("/api/v1/app?order=descending".to_owned(), "name", names(&["d", "c", "b", "-a", "Acme", "default"])),
        ("/api/v1/event-type?".to_owned(), "name", names(&["-a", "b", "c", "d"])),
        ("/api/v1/event-type?order=descending".to_owned(), "name", names(&["d", "c", "b", "-a"])),
        (format!("{ACME}/endpoint?order=ascending"), "uid", names(&["main", "-a", "b", "c", "d"])),
        (format!("{ACME}/msg?"), "id", messages.clone()),
        (format!("{MAIN}/msg?"), "id", messages.clone()),
        (format!("{ACME}/attempt/endpoint/main?"), "msgId", messages.clone()),
        (format!("{ACME}/attempt/msg/{newest}?"), "endpointId", endpoints.clone()),
        (format!("{ACME}/msg/{newest}/endpoint?"), "id", endpoints.clone()),
    ] {
        for limit in [1, 2, 3, 50] {
            assert_eq!(walk(&app, &list, field, limit).await, expected, "{list} by {limit}");
        }
    }

    let poll = async |page: &Value| app.read(format!("{ACME}/msg?iterator={}", text(&page["prevIterator"]))).await;
    let nothing_yet = poll(&app.read(format!("{ACME}/msg")).await).await;
    let next = send(&app, json!({})).await;
    assert_eq!((column(&nothing_yet, "id"), column(&poll(&nothing_yet).await, "id")), (vec![], vec![next]));
}

#[tokio::test]
async fn bad_input_is_placed_under_svixs_names_and_what_cannot_be_honoured_is_refused() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    acme(&app, &receiver).await;
    let message = |fields| ("msg", merged(json!({"eventType": "a.b", "payload": {}}), fields));
    let endpoint = |fields| ("endpoint", merged(json!({"url": receiver.url()}), fields));
    for ((route, body), location) in [
        (("msg", json!({"payload": {}})), "body.eventType"),
        (message(json!({"eventType": "a b"})), "body.eventType"),
        (message(json!({"payload": [1]})), "body.payload"),
        (message(json!({"channels": ["a", "b c"]})), "body.channels.1"),
        (message(json!({"deliverAt": START})), "body.deliverAt"),
        (message(json!({"transformationsParams": {"rawPayload": "x"}})), "body.transformationsParams.rawPayload"),
        (("endpoint", json!({})), "body.url"),
        (endpoint(json!({"eventTypes": []})), "body.eventTypes"),
        (endpoint(json!({"eventTypes": ["a"], "filterTypes": ["b"]})), "body.eventTypes"),
        (endpoint(json!({"rateLimit": 0})), "body.throttleRate"),
        (endpoint(json!({"secret": "not base64, though it is long enough!"})), "body.secret"),
    ] {
        assert_invalid(&app.post(format!("{ACME}/{route}"), body).await, location);
    }
    for (query, location) in
        [("limit=251", "query.limit"), ("iterator=x", "query.iterator"), ("after=now", "query.after")]
    {
        assert_invalid(&app.get(format!("{ACME}/msg?{query}")).await, location);
    }
    assert_refused(&app.act(format!("{ACME}/msg")).body("{").await, 400, "invalid_json");
    for hosted in [&format!("{MAIN}/transformation"), &format!("{ACME}/msg/bulk-expunge"), "/api/v1/environment/export"]
    {
        assert_refused(&app.act(hosted).await, 501, "not_implemented");
    }
    assert_refused(&app.get(format!("{ACME}/nothing")).await, 404, "not_found");
    assert_refused(&app.delete("/api/v1/app").await, 405, "method_not_allowed");
    assert_eq!(app.read(format!("{ACME}/msg")).await["data"], json!([]));

    let tolerated =
        json!({"eventType": "a.b", "payload": {}, "payloadRetentionPeriod": 5, "deliverAt": null, "new": 1});
    app.post(format!("{ACME}/msg/?new=1&with_content=True"), tolerated).await.expect(202);
    app.without_key().call(Method::HEAD, "/api/v1/health/").await.expect(204);
}

#[tokio::test]
async fn a_repeat_gets_the_first_reply_whatever_its_body_and_a_key_is_its_routes_own() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    acme(&app, &receiver).await;
    for (path, first, second, status) in [
        ("/api/v1/app".to_owned(), json!({"name": "One"}), json!({"name": "Two"}), 201),
        (
            "/api/v1/event-type".to_owned(),
            json!({"name": "a", "description": ""}),
            json!({"name": "b", "description": ""}),
            201,
        ),
        (format!("{ACME}/endpoint"), json!({"url": receiver.url()}), json!({"url": receiver.url(), "uid": "b"}), 201),
        (
            format!("{ACME}/msg"),
            json!({"eventType": "a", "payload": {"n": 1}, "eventId": "e", "tags": ["t"], "channels": ["c"]}),
            json!({"eventType": "b", "payload": {"n": 2}}),
            202,
        ),
    ] {
        let reply = app.post(&path, first).idempotency_key("same").await.expect(status);
        assert_eq!(app.post(format!("{path}/"), second).idempotency_key("same").await.expect(status), reply);
    }
    receiver.stays_at(2).await;
}

#[tokio::test]
async fn a_key_is_the_same_by_an_applications_id_and_its_uid_and_another_applications_is_its_own() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let id = acme(&app, &receiver).await.tenant;
    let publish_to = async |name: &str| {
        let message = json!({"eventType": "a.b", "payload": {}});
        app.post(format!("/api/v1/app/{name}/msg"), message).idempotency_key("same").await.expect(202)["id"].take()
    };

    let first = publish_to("acme").await;

    assert_eq!(publish_to(&id).await, first);
    assert_ne!(publish_to("default").await, first);
}

#[tokio::test]
async fn an_example_for_a_disabled_endpoint_gets_advice_that_an_sdk_can_follow() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    acme(&app, &receiver).await;
    patch(&app, MAIN, json!({"disabled": true})).await.expect(200);

    let refusal = app.post(format!("{MAIN}/send-example"), json!({"eventType": "a.b"})).await;

    assert!(text(&refusal.expect(400)["detail"]).contains("Enable it"), "{}", refusal.text);
}

#[tokio::test]
async fn the_audit_trail_names_a_field_of_an_event_type_that_only_this_door_has() {
    let app = TestApp::start().await;
    let entry = json!({"name": "a.b", "description": "", "schemas": {"1": {"type": "object"}}});
    app.post("/api/v1/event-type", entry).await.expect(201);

    patch(&app, "/api/v1/event-type/a.b", json!({"groupName": "a"})).await.expect(200);

    assert_eq!(app.read("/api/v1/audit?limit=1").await["items"][0]["changedFields"], json!(["groupName"]));
}
