//! A delivery's page says what happened, and not what was asked for.

use hookwell::domain::access::Role;
use serde_json::{Value, json};

use super::{
    client::{Client, Page},
    endpoints,
};
use crate::harness::*;

fn page_of(delivery: &Value) -> String {
    format!("/console/t/default/deliveries/{}", text(&delivery["id"]))
}

/// Presses the button, and follows the reply.
async fn redrive(client: &Client, delivery: &Value) -> Page {
    let (address, csrf) = (format!("{}/redrive", page_of(delivery)), [client.csrf().await]);
    client.open(&client.send(reqwest::Method::POST, &address, &csrf).await.location()).await
}

#[tokio::test]
async fn a_redrive_says_that_the_body_still_fails_or_that_it_waits_and_that_a_body_is_fixed() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": "{% if data.object.n %}1{% endif %}"})).await;
    let event = app.publish("a.b", json!({})).await;
    let delivery = app.delivery(&endpoint, &event, json!({"status": "dead_lettered"})).await;
    redrive(&owner, &delivery).await.shows("the body still cannot be made").lacks("Queued");

    app.edit(&endpoint, json!({"bodyTemplate": r#"{"made": "first"}"#})).await;
    app.post(endpoint.to("pause"), json!({})).await.expect(200);
    redrive(&owner, &delivery).await.shows("waits until its endpoint is resumed").lacks("Queued");

    app.edit(&endpoint, json!({"bodyTemplate": r#"{"made": "second"}"#})).await;
    owner.open(&page_of(&delivery)).await.shows("first").shows("the event must be published again");
}

#[tokio::test]
async fn a_success_that_is_sent_again_and_fails_stays_a_success() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": []})).await;
    let event = app.publish("a.b", json!({})).await;
    let delivery = app.delivery(&endpoint, &event, json!({"status": "succeeded"})).await;

    receiver.answer(500);
    app.advance(HOUR);
    owner.submit(&format!("{}/send-again", page_of(&delivery)), &[]).await.has_status(303);
    app.delivery(&endpoint, &event, json!({"attemptCount": 2})).await;
    let page = owner.open(&page_of(&delivery)).await;
    let page = page.shows("It was delivered before, 60 min ago. Sending it again failed: 127.0.0.1 answered 500");
    assert_eq!(page.words("#attempts .badge.good"), "200 OK");

    let list = owner.open("/console/t/default/deliveries").await.shows("Delivered, repeat failed");
    assert_eq!((list.select("tbody .pips .good").len(), list.select("tbody .pips .bad").len()), (1, 1));
    owner.open(&format!("/console/t/default/events/{event}")).await.shows("Delivered to 1 of 1");
    assert_eq!(owner.open("/console/t/default/events").await.words("tbody .badge"), "Succeeded");
    for address in ["/console".to_owned(), endpoints::page_of(&endpoint, "")] {
        owner.open(&address).await.shows("It was delivered before, and only sending it again failed");
    }
    owner.open(&endpoints::page_of(&endpoint, "/recover")).await.shows("1 of them was delivered before");
    assert_eq!(owner.open(&endpoints::page_of(&endpoint, "")).await.words("#heading .badge"), "Active");
}

#[tokio::test]
async fn a_customer_reads_of_no_flag_in_an_attempts_error() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, one_attempt()).await;
    app.config.allow_network.clear();
    app.restart().await;
    let event = app.publish("a.b", json!({})).await;
    let address = page_of(&app.delivery(&endpoint, &event, json!({"cause": "blocked_address"})).await);

    Client::user(&app, Role::Owner).await.open(&address).await.shows("--allow-network");
    Client::customer(&app, true).await.open(&address).await.shows("is not a public address.").lacks("--allow");
}

#[tokio::test]
async fn dead_letters_from_a_failing_downgrade_show_on_the_overview_until_they_are_recovered() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let endpoint = app.subscribe(&receiver, json!({"description": "Orders"})).await;
    let downgrade = async |patch: Value| {
        app.put("/api/v1/catalog/versions/2026-08-01", json!({"downgrades": {"a.b": patch}})).await.expect(200);
    };
    downgrade(json!([{"op": "test", "path": "/n", "value": "never"}])).await;
    app.publish_many(2, |n| json!({"type": "a.b", "data": {"n": n}})).await;
    let newest = app.deliveries("dead_lettered", 2).await.remove(0);

    let overview =
        owner.open("/console").await.shows("Orders has 2 dead-lettered deliveries").shows("a downgrade failed");
    assert_eq!(overview.words("h1"), "2 deliveries are dead-lettered");
    assert!(overview.attributes("#troubled a", "href").contains(&page_of(&newest)));
    owner.open(&endpoints::page_of(&endpoint, "")).await.shows("This endpoint has 2 dead-lettered deliveries");

    downgrade(json!([])).await;
    owner.submit(&endpoints::page_of(&endpoint, "/recover"), &[]).await.has_status(303);
    app.deliveries("succeeded", 2).await;
    assert_eq!(owner.open("/console").await.words("h1"), "No endpoint needs attention");
}

#[tokio::test]
async fn a_line_that_was_not_sent_offers_to_send_it_once_and_only_to_those_who_may() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"condition": "@.total > 100"})).await;
    let event = format!("/console/t/default/events/{}", app.publish("a.b", json!({"total": 1})).await);
    Client::customer(&app, true).await.open(&event).await.shows("Not sent").lacks("Send it");

    let customer = Client::customer(&app, false).await;
    let offer = customer.open(&event).await.attributes("#endpoints .button", "href").remove(0);
    let other_tab = customer.open(&offer).await.filled(&[]);
    assert!(customer.submit(&offer, &[]).await.location().contains("/deliveries/dlv_"));
    app.deliveries("succeeded", 1).await;

    customer.send(reqwest::Method::POST, &offer, &other_tab).await.leads_to(&event);
    customer.open(&event).await.shows("Nothing more was sent").shows("Delivered to 1 of 1").lacks("Send it");
    customer.open(&customer.get(&offer).await.location()).await.shows("has a delivery of this event already");
    assert_eq!(receiver.count(), 1);
}
