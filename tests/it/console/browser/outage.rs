//! An outage on the default schedule, from its discovery to the last delivery.

use std::collections::BTreeSet;

use serde_json::json;

use super::Browser;
use crate::harness::*;

/// Publishes for the 21 hours that it takes the first event to run out of attempts, and returns all the events.
async fn publish_until_paused(app: &TestApp, endpoint: &Endpoint) -> BTreeSet<String> {
    let first = app.publish("order.paid", json!(0)).await;
    let mut events = BTreeSet::from([first.clone()]);
    for attempts in 1..8 {
        let delivery = app.delivery(endpoint, &first, json!({"attemptCount": attempts})).await;
        app.advance(MINUTE);
        let later = app.publish_many(4, |n| json!({"type": "order.paid", "data": n})).await;
        for event in later {
            app.delivery(endpoint, &event, json!({"attemptCount": 1})).await;
            events.insert(event);
        }
        app.clock.set(text(&delivery["nextAttemptAt"]).parse().unwrap());
    }
    app.until(&endpoint.path, json!({"pausedReason": "retries_exhausted"})).await;
    events
}

#[tokio::test]
async fn an_outage_is_found_fixed_tested_and_recovered_without_waiting_for_any_retry() {
    Browser::play(async |browser| {
        let (app, down, moved) = (TestApp::start().await, ClosedPort::new(), Receiver::start());
        let options = json!({"url": format!("http://{}/hook", down.address()), "description": "Orders"});
        let endpoint = app.subscribe(&moved, options).await;
        let events = publish_until_paused(&app, &endpoint).await;

        // The clock stands still from here on, so no retry becomes due.
        browser.sign_in(&app).await;
        browser.sees("h1", "1 endpoint needs attention").await;
        browser.click("See why").await;
        browser.sees("#diagnosis", "refused the connection").await;
        browser.click("Orders").await;
        browser.click("Edit").await;
        browser.fill("URL", &moved.url()).await;
        browser.click("Save changes").await;

        browser.sees("#heading", "Auto-paused").await;
        browser.click("Send test").await;
        browser.sees("main", "stays paused").await;
        browser.click("Send test").await;
        browser.sees("#diagnosis", "Delivered").await;
        assert_eq!(moved.count(), 1);

        browser.click("Resume and redrive").await;
        browser.sees(".flash", "28 waiting deliveries are tried now, and 1 dead letter is redriven").await;
        moved.request(events.len() + 1).await;
        assert_eq!(moved.event_ids().into_iter().skip(1).collect::<BTreeSet<_>>(), events);
        browser.sees("#day a[href$=waiting]", "now\n0").await;
        browser.sees("#day a[href$=dead_lettered]", "lettered\n0").await;
        browser.open(&format!("{}/console", app.base)).await;
        browser.sees("h1", "No endpoint needs attention").await;
    })
    .await;
}
