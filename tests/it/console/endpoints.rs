//! The endpoint form, and the pages from which an endpoint is operated.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use crate::harness::*;

const NEW: &str = "/console/t/default/endpoints/new";

pub fn page_of(endpoint: &Endpoint, rest: &str) -> String {
    format!("/console/t/default/endpoints/{}{rest}", endpoint.id)
}

async fn start() -> (TestApp, Client, Receiver) {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    (app, owner, Receiver::start())
}

#[tokio::test]
async fn naming_types_replaces_the_star_that_the_form_came_with_but_not_one_that_was_chosen() {
    let (app, owner, receiver) = start().await;
    let url = receiver.url();
    let filters = async || app.read("T/webhooks").await[0]["eventFilters"].take();

    owner.submit(NEW, &[("url", &url), ("otherFilters", "a.b, c.*, a.b")]).await.has_status(200);
    assert_eq!(filters().await, json!(["a.b", "c.*"]));
    owner.submit(NEW, &[("url", &url)]).await.has_status(200);
    assert_eq!(filters().await, json!(["*"]));

    let both = app.subscribe(&receiver, json!({"eventFilters": ["*", "a.b"]})).await;
    owner.submit(&page_of(&both, "/edit"), &[]).await.has_status(303);
    assert_eq!(filters().await, json!(["*", "a.b"]));

    let all = app.subscribe(&receiver, json!({})).await;
    let next = owner.submit(&page_of(&all, "/edit"), &[("otherFilters", "a.b")]).await.location();
    owner.open(&next).await.shows("no longer all events");
    assert_eq!(filters().await, json!(["a.b"]));
}

#[tokio::test]
async fn a_mistyped_filter_is_marked_where_it_was_typed() {
    let (_app, owner, receiver) = start().await;
    let page = owner.submit(NEW, &[("url", &receiver.url()), ("otherFilters", "a.b, c*")]).await.has_status(400);
    assert_eq!(page.shows("Other types or families: \"c*\"").attributes("[aria-invalid]", "name"), ["otherFilters"]);
}

#[tokio::test]
async fn a_starting_point_loses_nothing_that_was_typed() {
    let (_app, owner, _) = start().await;
    assert!(owner.open(NEW).await.select("a[href*='start=']").is_empty(), "a link would leave the form behind");
    let slack = owner.submit(NEW, &[("description", "Mine"), ("bodyTemplate", "[1, 2]"), ("start", "slack")]).await;
    let discord = owner.send(Method::POST, NEW, &slack.filled(&[("start", "discord")])).await;
    assert_eq!(discord.attributes("#description, #rateLimitPerSecond", "value"), ["Mine", "0.5"]);
    assert!(discord.words("#bodyTemplate").contains("allowed_mentions"));
    assert_eq!(discord.words(".set-aside pre"), "[1, 2]");
}

#[tokio::test]
async fn the_preview_obeys_the_filters_and_the_condition() {
    let (app, owner, _) = start().await;
    let catalog = json!({"events": [{"type": "a.b", "sample": {"n": 1}}, {"type": "c.d", "sample": {"n": 1}}]});
    app.put("/api/v1/catalog", catalog).await.expect(200);
    let event = app.publish("c.d", json!({"n": 1})).await;
    for (filter, condition, specimen, expected) in [
        ("a.b", "", "a.b", "This would be sent"),
        ("a.b", "", "c.d", "c.d is not among the events to send"),
        ("a.*", "", &event, "c.d is not among the events to send"),
        ("c.*", "@.n == 1", &event, "This would be sent"),
        ("c.*", "@.n == 2", &event, "The condition does not match"),
    ] {
        let typed =
            [("eventFilters", filter), ("condition", condition), ("previewWith", specimen), ("preview", "true")];
        let said = owner.submit(NEW, &typed).await.has_status(200).words("#preview");
        assert!(said.contains(expected), "{filter} with {specimen}: {said}");
    }
    let event = app.publish_event(json!({"type": "c.d", "data": 1, "channels": ["us"]})).await;
    for (channels, expected) in [("eu", "has none of these channels"), ("eu, us", "This would be sent")] {
        let typed = [("eventFilters", "c.d"), ("channels", channels), ("previewWith", &event), ("preview", "true")];
        owner.submit(NEW, &typed).await.has_status(200).shows(expected);
    }
    for (field, value) in [("url", "ftp://127.0.0.1"), ("headers", "Host: x")] {
        let typed = [(field, value), ("eventFilters", "a.b"), ("previewWith", "a.b"), ("preview", "true")];
        let page = owner.submit(NEW, &typed).await.has_status(400).lacks("would be sent");
        assert_eq!(page.attributes("[aria-invalid]", "name"), [field]);
    }
}

#[tokio::test]
async fn the_picker_offers_families_at_any_depth_and_warns_of_one_that_is_all_coming_soon() {
    let (app, owner, receiver) = start().await;
    let types = [("order.item.added", true), ("order.item.removed", false), ("channel.on", false)];
    let events = types.map(|(name, live)| json!({"type": name, "live": live}));
    app.put("/api/v1/catalog", json!({"events": events})).await.expect(200);

    let form = owner.open(NEW).await.shows("channel.* Coming soon");
    let offered = form.attributes("[name=eventFilters]:not([disabled])", "value");
    assert_eq!(offered, ["*", "channel.*", "order.*", "order.item.*", "order.item.added"]);

    let typed = [("url", &*receiver.url()), ("eventFilters", "order.*"), ("otherFilters", "channel.*, unlisted.*")];
    let created = owner.submit(NEW, &typed).await.shows("Nothing arrives for channel.* yet");
    let address = created.attributes("main .card footer a", "href").remove(0);
    owner.open(&address).await.shows("Nothing arrives for channel.* yet");
    app.put("/api/v1/catalog/events/channel.on", json!({"live": true})).await.expect(200);
    owner.open(&address).await.lacks("Nothing arrives");
}

#[tokio::test]
async fn an_endpoints_page_shows_its_template() {
    let (app, _, receiver) = start().await;
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": r#"{"text": {{ type }}}"#})).await;
    let page = Client::customer(&app, true).await.open(&page_of(&endpoint, "")).await;
    assert_eq!(page.words("#template pre"), r#"{"text": {{ type }}}"#);
}

#[tokio::test]
async fn rotating_says_what_to_do_with_a_receiver_that_reads_one_signature_and_needs_another_secret() {
    let (app, owner, receiver) = start().await;
    let endpoint = app.subscribe(&receiver, json!({"profile": "neltava"})).await;
    let address = page_of(&endpoint, "/rotate-secret");
    owner.open(&address).await.shows("reads only the last signature").shows("x-neltava-signature");

    owner.submit(&address, &[("secret", &endpoint.secret)]).await.has_status(400).shows("is the current secret");
    owner.submit(&address, &[]).await.shows("Expire it now").lacks("no hurry");
    owner.submit(&address, &[("graceSeconds", "0")]).await.has_status(200).lacks("last signature");
    app.post(endpoint.to("rotate-secret"), json!({"secret": endpoint.secret})).await.expect(200);
    app.post(endpoint.to("rotate-secret"), json!({"secret": endpoint.secret})).await.expect(200);
}

#[tokio::test]
async fn the_test_form_warns_where_the_body_does_not_say_that_it_is_a_test() {
    let (app, owner, receiver) = start().await;
    for (options, warns) in [
        (json!({}), false),
        (json!({"profile": "neltava"}), true),
        (json!({"profile": "standard"}), true),
        (json!({"bodyTemplate": "{}"}), true),
    ] {
        let page = owner.open(&page_of(&app.subscribe(&receiver, options.clone()).await, "/test")).await;
        assert_eq!(page.words("main").contains("may look like a real event"), warns, "{options}");
    }
}
