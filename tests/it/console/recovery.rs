//! What the pages say of an endpoint that is down, paused or pushing back, and of the ways out.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::{
    client::{Client, Page},
    endpoints::page_of,
};
use crate::harness::*;

async fn press(client: &Client, endpoint: &Endpoint, action: &str) -> Page {
    let reply = client.send(Method::POST, &page_of(endpoint, action), &[client.csrf().await]).await;
    client.open(&reply.location()).await
}

#[tokio::test]
async fn recover_starts_at_the_first_failure_however_long_ago_and_counts_at_once() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, one_attempt()).await;
    let publish = async |status: u16, outcome: &str| {
        receiver.answer(status);
        app.delivery(&endpoint, &app.publish("a.b", json!(1)).await, json!({"status": outcome})).await;
    };
    publish(200, "succeeded").await;
    app.advance(HOUR + 30 * SECOND);
    publish(500, "dead_lettered").await;
    app.advance(3 * DAY);
    app.edit(&endpoint, json!({"retryDelaysSeconds": [3600]})).await;
    publish(500, "retrying").await;
    publish(200, "succeeded").await;

    let (owner, address) = (Client::user(&app, Role::Owner).await, page_of(&endpoint, "/recover"));
    let form = owner.open(&address).await.shows("This would queue 2 deliveries");
    assert_eq!(form.attributes("#since", "value"), ["2026-07-01T13:00"]);
    owner.submit(&address, &[("since", "2026-07-02T00:00"), ("dryRun", "true")]).await.shows("would queue 1 delivery");
    let backwards = owner.submit(&address, &[("until", "2026-06-01T00:00")]).await.has_status(400);
    backwards.shows("Until (UTC): is before “From (UTC)”").lacks("would queue");

    app.post(endpoint.to("pause"), json!({})).await.expect(200);
    owner.open(&address).await.shows("This endpoint is paused");
    let progress = owner.submit(&address, &[]).await.location();
    owner.open(&progress).await.shows("Nothing is sent until the endpoint is resumed").shows("2 of 2");
    press(&owner, &endpoint, "/resume").await.shows("2 waiting deliveries are tried now.");
    app.deliveries("succeeded", 4).await;
    owner.open(&progress).await.shows("Nothing is waiting or dead-lettered any more");
    press(&owner, &endpoint, "/resume").await.shows("It was not paused");
}

#[tokio::test]
async fn an_endpoint_that_is_asked_to_wait_says_so_and_so_do_its_deliveries() {
    let (app, receiver) =
        (TestApp::start().await, Receiver::scripted(|_| Answer::response(429, &[("retry-after", "120")], "")));
    let owner = Client::user(&app, Role::Owner).await;
    let endpoint = app.subscribe(&receiver, json!({})).await;
    app.delivery(&endpoint, &app.publish("a.b", json!(1)).await, json!({"status": "retrying"})).await;
    let waiting =
        app.delivery(&endpoint, &app.publish("a.b", json!(2)).await, json!({"waitingOn": "rate_limit"})).await;

    let page = owner.open(&page_of(&endpoint, "")).await.shows("asked for a pause, with Retry-After");
    assert_eq!(page.shows("2026-07-01 12:02:00 UTC").words("#heading .badge"), "Held");
    let address = format!("/console/t/default/deliveries/{}", text(&waiting["id"]));
    owner.open(&address).await.shows("with Retry-After").shows("in 2 min").lacks("endpoint&#39;s rate limit");

    receiver.answer(200);
    app.advance(3 * MINUTE);
    app.deliveries("succeeded", 1).await;
    owner.open(&page_of(&endpoint, "")).await.lacks("Retry-After");
}

#[tokio::test]
async fn the_form_sets_and_resets_what_follows_the_last_attempt() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (customer, endpoint) = (Client::customer(&app, false).await, app.subscribe(&receiver, json!({})).await);
    let edit = page_of(&endpoint, "/edit");
    for (typed, stored, said) in [
        (&[("onExhausted", "continue")][..], json!("continue"), "Keep sending other deliveries"),
        (&[], json!("continue"), "Keep sending other deliveries"),
        (&[("onExhausted", "")], json!(null), "Pause the endpoint"),
    ] {
        customer.open(&customer.submit(&edit, typed).await.location()).await.shows(said);
        assert_eq!(app.read(&endpoint.path).await["onExhausted"], stored);
    }
}

#[tokio::test]
async fn a_waiting_delivery_whose_body_cannot_be_made_is_not_promised_an_attempt() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": "{% if data.object.n %}1{% endif %}"})).await;
    app.post(endpoint.to("pause"), json!({})).await.expect(200);
    app.publish_many(5, |_| json!({"type": "a.b", "data": {}})).await;
    let address = format!("/console/t/default/deliveries/{}", text(&app.deliveries("pending", 5).await[0]["id"]));
    owner.open(&address).await.shows("Its body cannot be made").shows("will be dead-lettered").shows("template failed");

    press(&owner, &endpoint, "/resume").await;
    app.deliveries("dead_lettered", 5).await;
    owner.open("/console").await.shows("1 endpoint needs attention").shows("Body not made");
    owner.open(&owner.get(&page_of(&endpoint, "/last-failure")).await.location()).await.shows("could not be made");
}

#[tokio::test]
async fn resuming_without_a_redrive_says_what_was_left() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, json!({"retryDelaysSeconds": []})).await;
    app.publish("a.b", json!(1)).await;
    app.until(&endpoint.path, json!({"status": "paused"})).await;

    let page = press(&Client::user(&app, Role::Owner).await, &endpoint, "/resume").await;

    page.shows("Resumed. Nothing was waiting. 1 dead letter was not redriven.");
}
