//! The public reference of event types, as a stranger sees it.

use scraper::{Html, Selector};
use serde_json::{Value, json};

use crate::{catalog::import::SHOP, console::scene::MARKUP, harness::*};

const DOCS: &str = "/docs/events";
const DESCRIPTION: &str = "/docs/events/openapi.json";

async fn shop(profile: &str) -> TestApp {
    let app =
        TestApp::with(|config| (config.public_catalog, config.default_profile) = (true, profile.to_owned())).await;
    app.act("/api/v1/catalog/import").body(SHOP).await.expect(200);
    app
}

/// The text of each element that matches, with white space collapsed.
async fn shown(api: &Api, path: &str, selector: &str) -> Vec<String> {
    let reply = api.without_key().get(path).await;
    assert_eq!((reply.status, reply.header("set-cookie")), (200, None), "{path}");
    let words =
        |element: scraper::ElementRef| Vec::from_iter(String::from_iter(element.text()).split_whitespace()).join(" ");
    Html::parse_document(&reply.text).select(&Selector::parse(selector).unwrap()).map(words).collect()
}

#[tokio::test]
async fn without_the_flag_there_is_nothing() {
    let app = TestApp::start().await;
    app.put("/api/v1/catalog/events/a.b", json!({})).await.expect(200);
    for path in [DOCS, DESCRIPTION, "/docs/events/types/a.b"] {
        app.get(path).await.problem(404, "not_found");
    }
}

#[tokio::test]
async fn types_are_shown_by_family_with_their_fields_and_versions() {
    let app = shop("hookwell").await;
    let downgrades = json!({"order.paid": [{"op": "move", "from": "/total", "path": "/sum"}]});
    app.put("/api/v1/catalog/versions/2027-01-15", json!({"downgrades": downgrades})).await.expect(200);

    assert_eq!(shown(&app, DOCS, "#types h2").await, ["category category.*", "order order.*"]);
    assert_eq!(shown(&app, DOCS, "article .row").await[1], "order.cancelledDeprecated");
    assert_eq!(shown(&app, DOCS, "#versions td").await[..2], ["2027-01-15 Current", "order.paid"]);
    let page = "/docs/events/types/order.paid";
    let rows = shown(&app, page, "tbody tr").await;
    assert_eq!(rows[0], "id required string The order's id. Matches ^ord_[0-9]+$.");
    assert_eq!(rows[3], "lines required array of object At least 1 item.");
    assert_eq!(rows.last().unwrap(), r#"currency required string "NOK" "EUR" "USD""#);
    assert!(shown(&app, page, ".request details pre").await[0].contains(r#""sum": {"#));
    assert_eq!(app.get("/docs/events/types/order.typo").await.status, 404);
}

#[tokio::test]
async fn a_sample_is_what_arrives_and_the_description_accepts_that_under_every_profile() {
    let signature = json!({"header": "X-Signature", "algorithm": "sha1", "encoding": "hex"});
    for profile in ["hookwell", "neltava", "standard", "own"] {
        let (mut app, receiver) = (shop("hookwell").await, Receiver::start());
        app.put("/api/v1/profiles/own", json!({"envelope": "cloudevents", "bodySignatures": [signature]}))
            .await
            .expect(200);
        app.config.default_profile = profile.to_owned();
        app.restart().await;
        app.subscribe(&receiver, json!({})).await;
        let sample = app.read("T/webhooks/catalog").await["events"][2]["sample"].take();
        let event = app.publish("order.paid", sample).await;
        let request = receiver.request(1).await;

        let mut description = app.without_key().read(DESCRIPTION).await;
        let operation = description["webhooks"]["order.paid"]["post"].clone();
        let body = &operation["requestBody"]["content"][request.header("content-type")];
        let example_id = text(&operation["parameters"][0]["example"]);
        let arrived = request.body.replace(&event, &example_id).replace("default", "your-account");
        let on_the_page = shown(&app, "/docs/events/types/order.paid", ".request pre").await.remove(0);
        for sample in [on_the_page, body["example"].to_string()] {
            assert_eq!(sample.parse::<Value>().unwrap(), arrived.parse::<Value>().unwrap(), "{profile}");
        }
        for header in operation["parameters"].as_array().unwrap() {
            assert!(request.headers.contains_key(text(&header["name"])), "{profile}: {header}");
        }

        description["$ref"] = json!(format!(
            "#/webhooks/order.paid/post/requestBody/content/{}/schema",
            request.header("content-type").replace('/', "~1")
        ));
        let schema = jsonschema::validator_for(&description).unwrap();
        assert!(schema.is_valid(&request.json()), "{profile}");
        assert!(!schema.is_valid(&request.body.replace("NOK", "XXX").parse().unwrap()), "{profile}");
    }
}

#[tokio::test]
async fn nothing_is_shown_of_undeclared_or_archived_types_of_alerts_or_of_traffic() {
    let app = shop("hookwell").await;
    let pages = async || (app.get(DOCS).await.text, app.get(DESCRIPTION).await.text);
    let version = "/api/v1/catalog/versions/2027-01-15";
    app.put(version, json!({"downgrades": {}})).await.expect(200);
    let before = pages().await;

    app.put("/api/v1/catalog/events/old.type", json!({"archived": true})).await.expect(200);
    let patch = json!([{"op": "remove", "path": "/a"}]);
    app.put(version, json!({"downgrades": {"secret.type": patch, "old.type": patch}})).await.expect(200);
    for name in ["secret.type", "order.paid"] {
        app.publish(name, json!({"private": true})).await;
    }

    assert_eq!(pages().await, before);
    assert!(!before.0.contains("hookwell.") && !before.1.contains("hookwell."));
    for name in ["secret.type", "old.type", "hookwell.endpoint.paused"] {
        assert_eq!(app.get(format!("{DOCS}/types/{name}")).await.status, 404);
    }
}

#[tokio::test]
async fn its_description_imports_back_as_the_same_types() {
    let (app, other) = (shop("hookwell").await, TestApp::start().await);
    let own = json!([
        {"type": "a.soon", "live": false, "objectType": "thing", "enforceSchema": false},
        {"type": "a.named", "enforceSchema": false, "schema": {"$id": "urn:a", "items": {"$ref": "#"}, "nullable": true}},
    ]);
    app.put("/api/v1/catalog", json!({"events": own})).await.expect(200);
    let description = app.read(DESCRIPTION).await;

    let report = app.post("/api/v1/catalog/import", description.clone()).await.expect(200);
    other.post("/api/v1/catalog/import", description).await.expect(200);

    assert_eq!(report, json!({"added": [], "updated": [], "skipped": []}));
    assert_eq!(other.read("/api/v1/catalog").await, app.read("/api/v1/catalog").await);
}

#[tokio::test]
async fn a_large_catalog_has_a_page_for_each_type_and_markup_stays_text() {
    let app = shop("hookwell").await;
    let field =
        json!({"description": MARKUP, "enum": [MARKUP], "pattern": MARKUP, "format": MARKUP, "default": MARKUP});
    let schema = json!({"properties": {MARKUP: {"oneOf": [{"title": MARKUP, "properties": {MARKUP: field}}, field]}}});
    let entry = json!({"description": MARKUP, "objectType": MARKUP, "sample": {MARKUP: MARKUP}, "schema": schema});
    app.put("/api/v1/catalog/events/marked", entry).await.expect(200);
    let strays = "x-stray, [data-stray]";
    assert!(shown(&app, DOCS, strays).await.is_empty());
    assert_eq!(shown(&app, DOCS, "#type-marked > p").await, [MARKUP]);

    for name in ["large.a", "large.b"] {
        app.put(format!("/api/v1/catalog/events/{name}"), json!({"sample": "x".repeat(200_000)})).await.expect(200);
    }
    assert!(shown(&app, DOCS, &format!("article, {strays}")).await.is_empty());
    assert_eq!(shown(&app, DOCS, "#types a[href='/docs/events/types/marked']").await, ["marked"]);
    assert!(shown(&app, "/docs/events/types/marked", strays).await.is_empty());
}

#[tokio::test]
async fn with_a_brand_it_has_that_name_and_no_other() {
    let app = shop("standard").await;
    let brand = json!({"name": "Lumen", "accentColor": "#aa3366", "supportUrl": "https://lumen.example/help"});
    app.put("/api/v1/branding", brand).await.expect(200);

    assert_eq!(shown(&app, DOCS, "title, header a").await, ["Webhook events · Lumen", "Lumen", "Get help", "OpenAPI"]);
    assert_eq!(app.read(DESCRIPTION).await["info"]["title"], "Lumen webhooks");
    for path in [DOCS, DESCRIPTION, "/docs/events/types/order.paid", "/docs/events/types/none"] {
        assert!(!app.get(path).await.text.to_lowercase().contains("hookwell"), "{path}");
    }
}
