//! Clients are generated from the OpenAPI document, so every change to it shows up in review.

use crate::harness::*;

#[tokio::test]
async fn the_document_is_pinned() {
    let document = TestApp::start().await.without_key().read("/openapi.json").await;

    insta::assert_snapshot!("document", format!("{document:#}"));
}
