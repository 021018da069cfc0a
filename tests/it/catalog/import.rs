//! Importing the files that teams already have: OpenAPI descriptions and exports, as JSON or YAML.

use serde_json::{Value, json};

use crate::harness::*;

const IMPORT: &str = "/api/v1/catalog/import";

pub const SHOP: &str = include_str!("../../../examples/openapi-webhooks.yaml");

async fn entry(api: &Api, name: &str) -> Value {
    let catalog = api.read("/api/v1/catalog").await;
    catalog["events"].as_array().unwrap().iter().find(|entry| entry["type"] == name).unwrap().clone()
}

async fn accepts(api: &Api, name: &str, data: Value) -> bool {
    let reply = api.post("T/events", json!({"type": name, "data": data})).await;
    reply.status == 202 || reply.problem(400, "schema_violation").is_empty()
}

fn webhook(schema: Value) -> Value {
    let body = Value::from_iter([("schema", schema)]);
    json!({"post": {"requestBody": {"content": {"application/json": body}}}})
}

#[tokio::test]
async fn a_description_is_previewed_imported_and_imported_again_however_it_was_saved() {
    let app = TestApp::start().await;
    let expected = json!({"added": ["order.paid", "order.cancelled", "category.moved"], "updated": [], "skipped": []});
    assert_eq!(app.act(format!("{IMPORT}?dryRun=true")).body(SHOP).await.expect(200), expected);
    assert_eq!(app.read("/api/v1/catalog").await["events"], json!([]));
    assert!(app.list("/api/v1/audit").await.is_empty());

    assert_eq!(app.act(IMPORT).header("content-type", "application/json").body(SHOP).await.expect(200), expected);
    let paid =
        json!({"description": "An order has been paid in full.", "sample": {"country": "NO", "postcode": "0150"}});
    assert_has(&entry(&app, "order.paid").await, paid);
    assert_has(&entry(&app, "order.cancelled").await, json!({"deprecated": true, "enforceSchema": false}));

    let windows = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let indented: String = SHOP.lines().map(|line| format!("  {line}\n")).collect();
    for saved in [windows.into_bytes(), utf16, indented.into_bytes()] {
        assert_eq!(app.act(IMPORT).body(saved).await.expect(200), json!({"added": [], "updated": [], "skipped": []}));
    }
    let reworded = app.act(IMPORT).body(SHOP.replace("paid in full", "paid")).await.expect(200);
    assert_eq!(reworded["updated"], json!(["order.paid"]));
}

#[tokio::test]
async fn schemas_are_enforced_only_when_asked_and_then_with_their_cycles() {
    let app = TestApp::start().await;
    let broken = || json!({"name": "a", "parent": {"name": "b", "parent": {"name": 3}}});
    app.put("/api/v1/catalog/events/category.moved", json!({"objectType": "category"})).await.expect(200);
    app.act(IMPORT).body(SHOP).await.expect(200);
    assert!(accepts(&app, "category.moved", broken()).await);

    app.act(format!("{IMPORT}?enforceSchema=true")).body(SHOP).await.expect(200);
    assert!(accepts(&app, "category.moved", json!({"name": "a", "parent": {"name": "b", "parent": null}})).await);
    assert!(!accepts(&app, "category.moved", broken()).await);
    assert_eq!(entry(&app, "category.moved").await["objectType"], "category");

    app.act(IMPORT).body(SHOP).await.expect(200);
    assert!(!accepts(&app, "category.moved", broken()).await, "the same schema stays enforced");
    let needs = entry(&app, "order.paid").await["schema"]["$defs"].take();
    assert_eq!(Vec::from_iter(needs.as_object().unwrap().keys()), ["Line", "Money"]);
}

#[tokio::test]
async fn what_openapi_3_0_spells_its_own_way_means_the_same_once_imported() {
    let app = TestApp::start().await;
    let named = json!({"$ref": "#/components/schemas/A~1b%20c"});
    let cases = [
        (json!({"type": "string", "nullable": true}), vec![json!(null), json!("a")], json!(1)),
        (json!({"type": "string", "enum": ["a"], "nullable": true}), vec![json!(null), json!("a")], json!("b")),
        (json!({"allOf": [named], "nullable": true}), vec![json!(null), json!(1)], json!("a")),
        (merged(named.clone(), json!({"nullable": true})), vec![json!(null), json!(1)], json!("a")),
        (json!({"type": "string", "nullable": false}), vec![json!("a")], json!(null)),
        (json!({"minimum": 1, "exclusiveMinimum": true}), vec![json!(2)], json!(1)),
        (json!({"maximum": 1, "exclusiveMaximum": false}), vec![json!(1)], json!(2)),
        (json!({"properties": {"nullable": named, "$ref": named}}), vec![json!({"$ref": 1})], json!({"nullable": "a"})),
        (json!({"enum": [{"$ref": "x", "nullable": true}]}), vec![json!({"$ref": "x", "nullable": true})], json!({})),
        (json!({"items": {"$ref": "#/definitions/a"}, "definitions": {"a": named}}), vec![json!([1])], json!(["a"])),
    ];
    let webhooks =
        Value::from_iter(cases.iter().enumerate().map(|(n, case)| (format!("t{n}"), webhook(case.0.clone()))));
    let components = json!({"schemas": {"A/b c": {"type": "integer"}}});
    let description = json!({"openapi": "3.0.3", "x-webhooks": webhooks, "components": components});
    assert_eq!(app.post(format!("{IMPORT}?enforceSchema=true"), description).await.expect(200)["skipped"], json!([]));

    for (n, (schema, good, bad)) in cases.into_iter().enumerate() {
        for data in good {
            assert!(accepts(&app, &format!("t{n}"), data.clone()).await, "{schema} refuses {data}");
        }
        assert!(!accepts(&app, &format!("t{n}"), bad.clone()).await, "{schema} accepts {bad}");
    }
}

#[tokio::test]
async fn a_webhook_that_cannot_be_a_type_is_skipped_with_its_reason_and_nothing_is_fetched() {
    let (app, elsewhere) = (TestApp::start().await, Receiver::start());
    let skipped = [
        ("New order!", json!({"post": {}}), "is not an event type"),
        ("hookwell.own", json!({"post": {}}), "hookwell."),
        ("remote", webhook(json!({"items": {"$ref": elsewhere.url()}})), "nothing is fetched"),
        ("beside", json!({"$ref": "./other.yaml"}), "nothing is fetched"),
        ("dangling", webhook(json!({"$ref": "#/components/schemas/Gone"})), "Gone, which is not in the file"),
        ("round", json!({"$ref": "#/webhooks/round"}), "in a circle"),
        ("xml", json!({"post": {"requestBody": {"content": {"text/xml": {}}}}}), "not JSON"),
        ("empty", json!(null), "has no `post`"),
        ("invalid", webhook(json!({"type": "text"})), "Its schema is not a valid JSON Schema"),
        ("large", webhook(json!({"description": "x".repeat(300_000)})), "over 256 KiB"),
        ("Second ping", json!({"post": {"operationId": "ping"}}), "also called ping"),
    ];
    let good = [("A ping", json!({"post": {"operationId": "ping", "summary": "é".repeat(3000)}}))];
    let webhooks =
        Value::from_iter(good.into_iter().chain(skipped.iter().map(|(name, item, _)| (*name, item.clone()))));
    let description = json!({"openapi": "3.1.0", "webhooks": webhooks});

    let report = app.post(format!("{IMPORT}?enforceSchema=true"), description.clone()).await.expect(200);

    assert_eq!(report["added"], json!(["ping"]));
    assert!(text(&entry(&app, "ping").await["description"]).ends_with("é…"));
    for (index, (name, _, reason)) in skipped.into_iter().enumerate() {
        let found = &report["skipped"][index];
        assert!(found["name"] == name && text(&found["reason"]).contains(reason), "{name}: {found}");
    }
    // A schema that only documents its type need not be one that can be enforced.
    assert_eq!(app.post(IMPORT, description).await.expect(200)["added"], json!(["invalid"]));
    assert_eq!(elsewhere.count(), 0);
}

#[tokio::test]
async fn another_kind_of_file_is_refused_by_name_and_a_broken_one_by_line() {
    let app = TestApp::start().await;
    for (file, naming) in [
        ("asyncapi: 3.0.0\nchannels: {}", "AsyncAPI"),
        (r#"{"asyncapi": "2.6.0"}"#, "AsyncAPI"),
        (r#"{"swagger": "2.0"}"#, "Swagger 2.0"),
        ("openapi: 4.0.0", "`openapi`"),
        ("openapi: 3.0\npaths: {}", "has no webhooks"),
        ("type,description\na.b,A row", "neither `openapi` nor `events`"),
        ("", "neither `openapi` nor `events`"),
        ("\n\nopenapi: 3.1.0\nwebhooks:\n  a: b: c", "line 5"),
        ("\n\n{\"openapi\": \"3.1.0\",\n}", "line 4"),
        ("events:\n  - type: a.b\n    live: maybe", "events[0].live"),
    ] {
        app.act(IMPORT).body(file).await.refused(400, naming);
    }
    app.act(format!("{IMPORT}?dry_run=true")).body(SHOP).await.refused(400, "dry_run");
}

#[tokio::test]
async fn a_small_file_that_stands_for_a_huge_one_is_refused() {
    let app = TestApp::start().await;
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let nested = format!("openapi: 3.1.0\na0: &a0 [x]\n{}", String::from_iter((1..30).map(level)));
    let long = format!("openapi: 3.1.0\na: &a {}\nb: [{}]", "x".repeat(100_000), ["*a"; 10_000].join(", "));
    for yaml in [nested, long] {
        app.act(IMPORT).body(yaml).await.refused(400, "aliases");
    }
    for deep in ["[".repeat(100_000), "{\"a\":".repeat(100_000), "- ".repeat(100_000)] {
        app.act(IMPORT).body(deep).await.refused(400, "The file");
    }

    let shared = webhook(json!({"$ref": "#/components/schemas/A"}));
    let webhooks = Value::from_iter((0..200).map(|n| (format!("t{n}"), shared.clone())));
    let components = json!({"schemas": {"A": {"description": "x".repeat(200_000)}}});
    let description = json!({"openapi": "3.1.0", "webhooks": webhooks, "components": components});
    app.post(IMPORT, description).await.refused(413, "once each webhook has what it refers to");
    assert_eq!(app.read("/api/v1/catalog").await["events"], json!([]));
}

#[tokio::test]
async fn an_export_imports_back_unchanged_here_and_whole_elsewhere() {
    let (app, other) = (TestApp::start().await, TestApp::start().await);
    app.act(IMPORT).body(SHOP).await.expect(200);
    let own = r#"{"events": [{"type": "a.b", "schema": {"type": "object"}, "sample": {"n": 123456789012345678901.50}}],
        "versions": [{"version": "2027-01-01", "downgrades": {"a.b": [{"op": "remove", "path": "/n"}]}}]}"#;
    app.act(IMPORT).body(own).await.expect(200);
    assert!(!accepts(&app, "a.b", json!(1)).await, "Hookwell's own format means what it does in a PUT");
    let export = app.get("/api/v1/catalog").await.text;

    for saved in [export.clone(), hookwell::domain::json::pretty(&export)] {
        assert_eq!(app.act(IMPORT).body(saved).await.expect(200), json!({"added": [], "updated": [], "skipped": []}));
    }
    other.act(IMPORT).body(export.clone()).await.expect(200);

    assert_eq!(app.get("/api/v1/catalog").await.text, export);
    assert_eq!(other.get("/api/v1/catalog").await.text, export);
    let earlier = "events: []\nversions: [{version: 2026-12-01}]";
    app.act(format!("{IMPORT}?dryRun=true")).body(earlier).await.refused(400, "before the current one");
}

#[tokio::test]
async fn integers_beyond_64_bits_are_read_from_yaml_as_from_json() {
    let app = TestApp::start().await;
    let schema = r#"{"minimum": -9223372036854776000, "maximum": 18446744073709552000, "default": null}"#;
    let description = json!({"openapi": "3.1.0", "webhooks": {"a.b": webhook(json!("SCHEMA"))}}).to_string();
    let description = description.replace(r#""SCHEMA""#, schema);
    app.act(IMPORT).body(description.clone()).await.expect(200);
    let from_json = entry(&app, "a.b").await;
    app.delete("/api/v1/catalog/events/a.b").await.expect(204);

    app.act(IMPORT).body(format!("---\n{description}")).await.expect(200);

    assert_eq!(entry(&app, "a.b").await, from_json);
}
