//! A customer asks after an order, and its event was one that their endpoint filters out.

use fantoccini::key::Key;
use serde_json::json;

use super::Browser;
use crate::harness::*;

#[tokio::test]
async fn an_event_that_was_filtered_out_is_found_by_its_content_and_sent_alone() {
    Browser::play(async |browser| {
        let (app, receiver) = (TestApp::start().await, Receiver::start());
        let acme = app.new_tenant("acme").await;
        let endpoint = acme.subscribe(&receiver, json!({"eventFilters": ["order.paid"]})).await;
        let events = acme.publish_many(3, |n| json!({"type": "order.refunded", "data": {"order": format!("R-70{n}")}}));
        let events = events.await;

        browser.sign_in(&app).await;
        browser.find("#search").await.send_keys(&format!("r-701{}", Key::Enter)).await.unwrap();
        browser.click("order.refunded").await;
        browser.sees("#verdict", "sent to no endpoint").await;
        browser.sees("#endpoints", "Its filters leave this type out").await;
        browser.click("Send it").await;
        browser.click("Send event").await;

        browser.sees("#diagnosis", "Delivered").await;
        assert_eq!(receiver.event_ids(), events[1..2]);
        assert_eq!(acme.read(&endpoint.path).await["eventFilters"], json!(["order.paid"]));
    })
    .await;
}
