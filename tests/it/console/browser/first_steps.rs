//! The console's main story, against the built binary.

use serde_json::json;

use super::Browser;
use crate::{
    console::client::{PASSWORD, portal_link},
    harness::*,
};

#[tokio::test]
async fn from_setup_to_a_redriven_test_and_a_customers_recovery() {
    Browser::play(async |browser| {
        let installation = Installation::new();
        let (mut server, api) = installation.serve().await;
        set_up(browser, &server.line("/console/setup/").await).await;
        diagnose_and_redrive(browser, &api, &Receiver::start()).await;
        recover_as_a_customer(browser, &api).await;
    })
    .await;
}

async fn set_up(browser: &Browser, link: &str) {
    browser.open(link).await;
    browser.fill("Email", "owner@example.com").await;
    browser.fill("Password", PASSWORD).await;
    browser.click("Create account").await;
    browser.sees("h1", "Welcome to Hookwell").await;
}

async fn diagnose_and_redrive(browser: &Browser, api: &Api, receiver: &Receiver) {
    receiver.script(|_| Answer::response(404, &[], "Cannot POST here"));
    browser.open(&format!("{}/console/t/default/endpoints", api.base)).await;
    browser.click("Add endpoint").await;
    browser.fill("URL", &receiver.url()).await;
    browser.click("Add endpoint").await;
    let secret = browser.sees("#secret", "whsec_").await;

    // Answers are held until the page has loaded, so only its refreshing can show them.
    receiver.hold();
    browser.click("Send test").await;
    browser.sees("h1", "Send a test").await;
    browser.click("Send test").await;
    browser.sees("#diagnosis", "Queued").await;
    browser.find("#search").await.send_keys("half typed").await.unwrap();
    receiver.release();
    browser.sees("#diagnosis", "answered 404").await;
    browser.sees("#fix", "nothing at this path").await;
    browser.sees("#next", "Attempt 2 of 8").await;
    browser.sees("#attempts", "Cannot POST here").await;
    let focused = browser.session.active_element().await.unwrap();
    assert_eq!(focused.prop("value").await.unwrap().as_deref(), Some("half typed"));

    receiver.answer(200);
    browser.click("Redrive").await;
    browser.sees("#diagnosis", "Delivered").await;
    let (failed, succeeded) = (receiver.request(1).await, receiver.request(2).await);
    assert_eq!(failed.body, succeeded.body);
    succeeded.assert_signed("Hookwell-Signature", &[&secret]);
}

async fn recover_as_a_customer(browser: &Browser, api: &Api) {
    let (acme, receiver) = (api.new_tenant("acme").await, Receiver::answering(503));
    acme.subscribe(&receiver, merged(one_attempt(), json!({"description": "Orders"}))).await;
    acme.publish_many(6, |n| json!({"type": "order.paid", "data": n})).await;
    acme.deliveries("dead_lettered", 6).await;
    receiver.answer(200);

    browser.session.delete_all_cookies().await.unwrap();
    browser.open(&portal_link(&acme, false).await).await;
    assert!(!browser.sees("body", "Failing").await.contains("Settings"));
    browser.click("Orders").await;
    browser.click("More actions").await;
    browser.click("Recover from an outage").await;
    browser.sees("main", "This would queue 6 deliveries").await;
    assert_eq!(receiver.count(), 6);
    browser.click("Recover").await;
    browser.sees("#progress", "6 of 6").await;
    acme.deliveries("succeeded", 6).await;
    browser.click("Go to the endpoint").await;
    browser.sees("#heading", "Active").await;
}
