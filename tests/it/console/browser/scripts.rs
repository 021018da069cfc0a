//! What only a browser can show: the pages' scripts, and their layout on a phone.

use anyhow::ensure;
use fantoccini::key::Key;
use serde_json::json;

use super::Browser;
use crate::harness::*;

#[tokio::test]
async fn a_live_page_says_when_it_has_stopped_and_goes_on_when_it_can() {
    Browser::play(async |browser| {
        let (mut app, receiver) = (TestApp::start().await, Receiver::start());
        let endpoint = app.subscribe(&receiver, json!({})).await;
        browser.sign_in(&app).await;
        browser.open(&format!("{}/console/t/default/endpoints/{}", app.base, endpoint.id)).await;

        app.config.listen = app.server().address();
        app.stop().await;
        browser.sees("#stalled", "cannot be reached").await;
        app.restart().await;
        app.post(endpoint.to("pause"), json!({})).await.expect(200);
        browser.sees("#heading", "Paused").await;
        assert!(!browser.find("#stalled").await.is_displayed().await.unwrap());

        app.delete(&endpoint.path).await.expect(204);
        browser.sees("#stalled", "no longer exists").await;
        app.advance(15 * DAY);
        browser.sees("#stalled", "Your sign-in has ended").await;
    })
    .await;
}

#[tokio::test]
async fn the_picker_is_searched_and_a_tick_replaces_the_star() {
    Browser::play(async |browser| {
        let (app, receiver) = (TestApp::start().await, Receiver::start());
        let events = [("order.paid", "Money came in."), ("order.sent", "It left."), ("user.added", "A sign-up.")];
        let events = events.map(|(name, description)| json!({"type": name, "description": description}));
        app.put("/api/v1/catalog", json!({"events": events})).await.expect(200);
        let endpoint = app.subscribe(&receiver, json!({})).await;
        browser.sign_in(&app).await;
        browser.open(&format!("{}/console/t/default/endpoints/{}/edit", app.base, endpoint.id)).await;

        let search = browser.find("#picker-search").await;
        search.send_keys(&format!("MONEY order{}", Key::Enter)).await.unwrap();
        let shown = browser.sees(".picker", "order.paid").await;
        assert!(shown.contains("order.*") && !shown.contains("order.sent") && !shown.contains("user"), "{shown}");
        browser.find("[value='order.paid']").await.click().await.unwrap();
        assert!(!browser.find("[value='*']").await.is_selected().await.unwrap());

        search.send_keys(" nothing").await.unwrap();
        browser.sees(".picker", "No type in the catalog matches").await;
        browser.click("Save changes").await;
        app.until(&endpoint.path, json!({"eventFilters": ["order.paid"]})).await;
    })
    .await;
}

#[tokio::test]
async fn on_a_phone_the_navigation_is_a_drawer_and_no_page_scrolls_sideways() {
    Browser::play(async |browser| {
        let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
        let endpoint =
            app.subscribe(&receiver, merged(one_attempt(), json!({"description": "Long ".repeat(30)}))).await;
        let event = app.publish_event(json!({"type": "a.b", "data": "x".repeat(300), "tags": ["order:1"]})).await;
        let delivery = app.delivery(&endpoint, &event, json!({"status": "dead_lettered"})).await;
        browser.sign_in(&app).await;
        browser.session.set_window_size(390, 844).await.unwrap();

        let link = browser.find("#places [href$='/deliveries']").await;
        eventually(async || {
            ensure!(!link.is_displayed().await?);
            Ok(())
        })
        .await;
        browser.find("[aria-label=Menu]").await.click().await.unwrap();
        link.click().await.unwrap();
        browser.sees("h1", "Deliveries").await;

        let (endpoint, delivery) =
            (format!("endpoints/{}", endpoint.id), format!("deliveries/{}", text(&delivery["id"])));
        let (edit, recover, event) =
            (format!("{endpoint}/edit"), format!("{endpoint}/recover"), format!("events/{event}"));
        for page in ["../..", "endpoints", &endpoint, &edit, &recover, "deliveries", &delivery, "events", &event] {
            browser.open(&format!("{}/console/t/default/{page}", app.base)).await;
            let script = "return document.documentElement.scrollWidth - document.documentElement.clientWidth";
            assert_eq!(browser.session.execute(script, Vec::new()).await.unwrap(), 0, "{page}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_customers_test_that_is_too_long_to_send_stays_on_its_form() {
    Browser::play(async |browser| {
        let (app, receiver) = (TestApp::start().await, Receiver::start());
        app.subscribe(&receiver, json!({"description": "Orders"})).await;
        let link = crate::console::client::portal_link(&app, false).await;
        browser.open(&link).await;
        browser.click("Orders").await;
        browser.click("Send test").await;
        browser.fill("Event type", "a.b").await;
        let paste =
            "const data = document.getElementById('data'); data.value = JSON.stringify(Array(arguments[0]).fill([]));
                     data.dispatchEvent(new Event('input', {bubbles: true})); return data.validationMessage";

        let said = browser.session.execute(paste, vec![json!(40_000)]).await.unwrap();
        assert_eq!(said, "This is too long to send. Take out about 28% of it.");
        assert_eq!(browser.session.execute(paste, vec![json!(28_800)]).await.unwrap(), "");
        browser.click("Send test").await;
        browser.sees("#diagnosis", "Delivered").await;
    })
    .await;
}
