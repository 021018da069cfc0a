//! Clients are generated from the OpenAPI document, so every change to it shows up in review.

use crate::harness::*;

#[tokio::test]
async fn the_document_is_pinned() {
    let document = TestApp::start().await.without_key().read("/openapi.json").await;

    insta::assert_snapshot!("document", format!("{document:#}"));
}

#[test]
fn every_reference_resolves() {
    let document = hookwell::api::openapi::document();
    let text = document.to_string();
    let references: Vec<_> = text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()).collect();

    let dangling: Vec<_> = references.iter().filter(|pointer| document.pointer(pointer).is_none()).collect();

    assert!(!references.is_empty() && dangling.is_empty(), "{dangling:?}");
}
