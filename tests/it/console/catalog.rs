//! Reading and changing the catalog in the console.

mod public;

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use crate::harness::*;

const CATALOG: &str = "/console/t/default/catalog";

#[tokio::test]
async fn an_undeclared_type_is_declared_edited_and_deleted() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    app.publish("order.paid", json!({})).await;
    let declare = owner.open(CATALOG).await.attributes("#undeclared a", "href").remove(0);
    let page = format!("{CATALOG}/events/order.paid");

    let typed = [("sample", r#"{"z": 12345678901234567890123, "a": 1.50}"#), ("schema", r#"{"required": ["z"]}"#)];
    owner.submit(&declare, &typed).await.leads_to(&page);
    owner.open(CATALOG).await.shows("order.paid Published just now").lacks("undeclared");
    app.post("T/events", json!({"type": "order.paid", "data": {}})).await.problem(400, "schema_violation");
    owner.submit(&declare, &[]).await.has_status(409).shows("is taken");

    owner.submit(&format!("{page}/edit"), &[("schema", ""), ("comingSoon", "true")]).await.leads_to(&page);
    owner.open(&page).await.shows(r#""z": 12345678901234567890123, "a": 1.50"#).shows("Coming soon");
    assert_has(&app.read("/api/v1/catalog").await, json!({"events": [{"live": false, "schema": null}]}));

    owner.submit(&format!("{page}/delete"), &[]).await.leads_to(CATALOG);
    owner.get(&page).await.has_status(404);
}

#[tokio::test]
async fn a_version_is_added_and_corrected_but_not_added_twice() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let (page, patch) = (format!("{CATALOG}/versions/2026-09-01"), r#"{"a.b": [{"op": "remove", "path": "/x"}]}"#);
    let add = async |version, downgrades| {
        owner.submit(&format!("{CATALOG}/versions/new"), &[("version", version), ("downgrades", downgrades)]).await
    };
    for (version, downgrades, field) in [("2026-01-01", "", "version"), ("2026-09-01", r#"{"a.b": 1}"#, "downgrades")] {
        assert_eq!(add(version, downgrades).await.has_status(400).attributes("[aria-invalid]", "name"), [field]);
    }
    add("2026-09-01", patch).await.leads_to(&page);
    add("2026-09-01", "").await.has_status(409);
    assert!(owner.open(CATALOG).await.words("#versions").contains("2026-09-01 Current 2026-07-01"));

    let corrected = owner.open(&format!("{page}/edit")).await.words("#downgrades").replace("/x", "/y");
    owner.submit(&format!("{page}/edit"), &[("downgrades", &corrected)]).await.leads_to(&page);
    assert_eq!(app.read("/api/v1/catalog").await["versions"][1]["downgrades"]["a.b"][0]["path"], "/y");
}

#[tokio::test]
async fn a_file_is_imported_as_saved_and_its_export_imports_unchanged() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let import = async |json: &str| owner.submit(&format!("{CATALOG}/import"), &[("catalog", json)]).await;
    let refused = import(r#"{"events": [{"type": "a.b"}, {"type": "not a type"}]}"#).await.has_status(400);
    assert_eq!(refused.shows("events[1].type").attributes("[aria-invalid]", "name"), ["catalog"]);
    owner.open(CATALOG).await.shows("No event types are declared");

    let file = include_str!("../../../examples/nerova-catalog.json");
    import(&format!("\u{feff}{}", file.replace('\n', "\r\n"))).await.leads_to(CATALOG);

    let (before, export) = (app.read("/api/v1/catalog").await, owner.open(&format!("{CATALOG}/export")).await);
    let types = serde_json::from_str::<serde_json::Value>(file).unwrap()["events"].as_array().unwrap().len();
    assert_eq!(owner.open(CATALOG).await.select("a.cover").len(), types);
    assert_eq!(export.header("content-disposition"), Some(r#"attachment; filename="catalog.json""#));
    import(&export.text).await.leads_to(CATALOG);
    assert_eq!((export.expect(200), app.read("/api/v1/catalog").await), (before.clone(), before));
}

#[tokio::test]
async fn a_sample_that_breaks_its_schema_is_warned_of_until_it_is_corrected() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let page = format!("{CATALOG}/events/a.b");
    let typed =
        [("type", "a.b"), ("sample", r#"{"n": "1"}"#), ("schema", r#"{"properties": {"n": {"type": "integer"}}}"#)];
    owner.submit(&format!("{CATALOG}/new"), &typed).await.leads_to(&page);

    owner.open(&page).await.shows("The sample breaks the schema").shows(r#"`/n`: the value is not of type "integer""#);
    assert_eq!(owner.open(CATALOG).await.words("#review"), "1 sample breaks its schema a.b");
    Client::customer(&app, false).await.open(&page).await.lacks("breaks");

    owner.submit(&format!("{page}/edit"), &[("sample", r#"{"n": 1}"#)]).await.leads_to(&page);
    owner.open(&page).await.lacks("breaks");
    assert_eq!(owner.open(CATALOG).await.words("#review"), "");
}

#[tokio::test]
async fn a_downgrade_is_previewed_without_being_saved_and_its_mistakes_are_named() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    app.put("/api/v1/catalog/events/order.paid", json!({"sample": {"total_minor": 500}})).await.expect(200);
    app.publish("order.sent", json!({"total_minor": 7})).await;
    let rename = json!([{"op": "move", "from": "/total_minor", "path": "/total"}]);
    let preview = async |address: &str, downgrades: serde_json::Value, data: &str| {
        let mut fields = owner.open(address).await.filled(&[("downgrades", &downgrades.to_string()), ("data", data)]);
        fields.push(("_preview".to_owned(), "true".to_owned()));
        owner.send(Method::POST, address, &fields).await.has_status(200).shows("Nothing has been saved")
    };
    let new = format!("{CATALOG}/versions/new");

    let page = preview(&new, json!({"order.paid": rename}), "").await.lacks("not declared").shows("/total_minor");
    assert_eq!(page.words(".after pre"), r#"{ "total": 500 }"#);
    let page =
        preview(&new, json!({"order.sent": rename}), "").await.shows("latest event").shows("It has been published");
    assert_eq!(page.words(".after pre"), r#"{ "total": 7 }"#);
    preview(&new, json!({"order.payed": rename}), "")
        .await
        .shows("order.payed is not declared")
        .shows("not been tried");
    preview(&new, json!({"order.paid": rename}), r#"{"sum": 1}"#).await.shows("It changes nothing");
    let failing = json!({"order.paid": [{"op": "add", "path": "/a/b", "value": 1}]});
    preview(&new, failing, "").await.shows("dead-lettered").shows("operation 0 failed at `/a/b`");
    assert_eq!(app.read("/api/v1/catalog").await["currentApiVersion"], "2026-07-01");

    // The sample has the current shape, so it reaches an older version's downgrade by way of the later ones.
    let versions = json!([
        {"version": "2026-08-01", "downgrades": {"order.payed": rename}},
        {"version": "2026-09-01", "downgrades": {"order.paid": rename}},
    ]);
    app.put("/api/v1/catalog", json!({"events": [], "versions": versions})).await.expect(200);
    let older = format!("{CATALOG}/versions/2026-08-01");
    let again = json!({"order.paid": [{"op": "move", "from": "/total", "path": "/sum"}]});
    assert_eq!(preview(&format!("{older}/edit"), again, "").await.words(".after pre"), r#"{ "sum": 500 }"#);
    owner.open(&older).await.shows("order.payed is not declared");
    owner.open(CATALOG).await.shows("order.payed in 2026-08-01");
}

#[tokio::test]
async fn a_mistyped_version_is_warned_of_and_deleted_while_nothing_uses_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let new = format!("{CATALOG}/versions/new");
    let warned = owner.submit(&new, &[("version", "2207-01-15")]).await.shows("more than a year away");
    owner.send(Method::POST, &new, &warned.filled(&[("version", "2208-01-15")])).await.shows("Nothing has been saved");
    assert_eq!(app.read("/api/v1/catalog").await["currentApiVersion"], "2026-07-01");
    let page = owner.send(Method::POST, &new, &warned.filled(&[])).await.location();
    owner.open(&page).await.shows("more than a year away");
    let delete = format!("{page}/delete");
    let asked = owner.open(&delete).await.shows("2026-07-01 becomes current again").filled(&[]);

    let endpoint = app.subscribe(&receiver, json!({})).await;
    let refused = owner.send(Method::POST, &delete, &asked).await.has_status(409).shows(&endpoint.id);
    assert!(refused.select("main .danger").is_empty());

    app.edit(&endpoint, json!({"apiVersion": "2026-07-01"})).await;
    owner.submit(&delete, &[]).await.leads_to(CATALOG);
    owner.open(CATALOG).await.shows("2207-01-15 is deleted, and 2026-07-01 is current");
    let page = owner.submit(&format!("{CATALOG}/versions/new"), &[("version", "2027-01-15")]).await.location();
    owner.open(&page).await.lacks("more than a year away");
}

#[tokio::test]
async fn an_error_in_a_pasted_import_names_the_line_that_it_is_on() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    for (last, column) in [(r#"{"type": "b", "live": 3}"#, 23), (r#"{"type": "b", "colour": 3}"#, 22), ("{,}", 2)] {
        let lines = ["", "", "{", r#""undeclared": ["#, "],", r#""events": ["#, r#"{"type": "a"},"#, last, "]}"];
        let (pasted, place) = (lines.join("\r\n"), format!("at line 8 column {column}"));
        owner.submit(&format!("{CATALOG}/import"), &[("catalog", &pasted)]).await.has_status(400).shows(&place);
        app.call(Method::PUT, "/api/v1/catalog").body(pasted).await.refused(400, &place);
    }
    // A patch is read by itself, so it has no place in the text to give.
    let patch =
        "{\n\"events\": [],\n\"versions\": [{\"version\": \"2027-01-01\", \"downgrades\": {\"a\": [{\"op\": 1}]}}]}";
    owner.submit(&format!("{CATALOG}/import"), &[("catalog", patch)]).await.shows("operation 0").lacks("at line 1");
}

#[tokio::test]
async fn a_description_is_previewed_and_what_its_import_skipped_is_shown() {
    let app = TestApp::start().await;
    let (owner, address) = (Client::user(&app, Role::Owner).await, format!("{CATALOG}/import"));
    let file = crate::catalog::import::SHOP.replace("category.moved:", "Category moved:");

    let preview = owner.submit(&address, &[("catalog", &file), ("dryRun", "true"), ("enforceSchema", "true")]).await;
    let preview = preview.shows("nothing has changed yet").shows("2 event types would be added, 1 skipped.");
    assert_eq!(app.read("/api/v1/catalog").await["events"], json!([]));

    let done = owner.send(Method::POST, &address, &preview.filled(&[])).await;
    done.shows("Imported, but not all of it").shows(r#""Category moved" is not an event type"#);
    app.post("T/events", json!({"type": "order.paid", "data": {}})).await.problem(400, "schema_violation");
    owner.submit(&address, &[("catalog", crate::catalog::import::SHOP)]).await.leads_to(CATALOG);
    owner.open(CATALOG).await.shows("1 event type added, 2 already in the catalog.");
    owner
        .submit(&address, &[("catalog", "asyncapi: 3.0.0")])
        .await
        .has_status(400)
        .shows("Catalog: This is an AsyncAPI");
}

#[tokio::test]
async fn a_file_of_megabytes_is_taken_and_a_schema_that_indenting_swells_is_still_edited_and_imported() {
    let app = TestApp::start().await;
    let (owner, address) = (Client::user(&app, Role::Owner).await, format!("{CATALOG}/import"));
    let events = json!([{"type": "a.b", "enforceSchema": false, "schema": {"enum": [[[[vec![0; 30_000]]]]]}}]);
    let file = format!("# {}\n---\nevents: {events}", "/".repeat(2 << 20));
    owner.submit(&address, &[("catalog", &file)]).await.leads_to(CATALOG);
    let before = app.read("/api/v1/catalog").await;

    let export = owner.open(&format!("{CATALOG}/export")).await;
    assert!(export.text.len() > 256 * 1024);
    owner.submit(&address, &[("catalog", &export.text)]).await.leads_to(CATALOG);
    owner.submit(&format!("{CATALOG}/events/a.b/edit"), &[]).await.has_status(303);
    assert_eq!(app.read("/api/v1/catalog").await, before);
}
