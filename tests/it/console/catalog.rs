//! Reading and changing the catalog in the console.

use hookwell::domain::access::Role;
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
