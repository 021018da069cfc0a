//! Alerts that are connected in Settings, as Slack and Discord get them.

use hookwell::domain::{
    access::Role,
    chat::ChatService::{self, Discord, Slack},
    shaping::template::starting_points::{DISCORD, SUPERSEDED_SLACK},
};
use serde_json::{Value, json};

use super::chat::Chat;
use crate::{console::client::Client, harness::*};

const ALERTS: &str = "/console/settings/alerts";

async fn start() -> (TestApp, Client) {
    let app = TestApp::with(|config| config.public_url = Some("https://hooks.example".parse().unwrap())).await;
    let owner = Client::user(&app, Role::Owner).await;
    (app, owner)
}

async fn connect(owner: &Client, service: ChatService) -> Chat {
    let (chat, form) = (Chat::start(service), format!("{ALERTS}/{service}").to_lowercase());
    owner.submit(&form, &[("url", &format!(" {} ", chat.receiver.url()))]).await.leads_to(ALERTS);
    chat
}

/// Fails five times, and returns the endpoint with its receiver.
async fn outage(api: &Api, options: Value) -> (Endpoint, Receiver) {
    let receiver = Receiver::answering(500);
    let endpoint = api.subscribe(&receiver, merged(one_attempt(), options)).await;
    api.publish_many(5, |n| json!({"type": "a.b", "data": n})).await;
    api.deliveries("dead_lettered", 5).await;
    (endpoint, receiver)
}

#[tokio::test]
async fn while_the_chat_is_down_alerts_keep_their_order_and_their_time_and_are_retried_soon() {
    for service in [Slack, Discord] {
        let (app, owner) = start().await;
        let (chat, alerts) = (connect(&owner, service).await, app.in_tenant("hookwell"));
        chat.channel.lock().is_down = true;
        let (_, receiver) = outage(&app, json!({})).await;
        assert_eq!(alerts.deliveries("retrying", 1).await[0]["nextAttemptAt"], app.time_in(5 * SECOND));

        chat.channel.lock().is_down = false;
        app.advance(3 * SECOND);
        receiver.answer(200);
        app.publish("a.b", json!(1)).await;
        app.deliveries("succeeded", 1).await;
        chat.receiver.stays_at(1).await;

        for count in 1..=2 {
            app.advance(2 * SECOND);
            chat.messages(count).await;
        }
        let [failing, recovered] = &chat.messages(2).await[..] else { panic!("there are too many") };
        assert!(failing.contains("has failed") && failing.contains("2026-07-01 12:00:00 UTC"), "{failing}");
        assert!(recovered.contains("has recovered") && recovered.contains("2026-07-01 12:00:03 UTC"), "{recovered}");
    }
}

#[tokio::test]
async fn an_alert_names_the_endpoint_the_tenant_and_the_cause_as_text_and_links_to_the_console() {
    let (app, owner) = start().await;
    let (slack, discord) = (connect(&owner, Slack).await, connect(&owner, Discord).await);
    app.post("/api/v1/tenants", json!({"id": "acme", "displayName": "Acme & *Co*"})).await.expect(201);
    let description = "<!channel>\n[Orders](https://x.example) @everyone";

    let (endpoint, _) = outage(&app.in_tenant("acme"), json!({"description": description})).await;

    let link = format!("https://hooks.example/console/t/acme/endpoints/{}", endpoint.id);
    let rest =
        "(acme) has failed 5 times in a row. Cause: it answered with HTTP status 500.\n2026-07-01 12:00:00 UTC ·";
    let in_slack = "“&lt;!channel&gt; [Orders](https://x.example) @everyone” (127.0.0.1) of Acme &amp; *Co*";
    let in_discord = r"“\<!channel> \[Orders\](https://x.example) @everyone” (127.0.0.1) of Acme & \*Co\*";
    assert_eq!(slack.messages(1).await, [format!("Endpoint {in_slack} {rest} <{link}|Open in Hookwell>")]);
    assert_eq!(discord.messages(1).await, [format!("Endpoint {in_discord} {rest} [Open in Hookwell](<{link}>)")]);
    owner.open(&link).await.shows("Orders");
    let data = json!({"tenantName": "Acme & *Co*", "endpointDescription": description, "raisedAt": START});
    assert_has(&app.in_tenant("hookwell").read("T/feed").await["items"][0]["data"]["object"], data);
}

#[tokio::test]
async fn the_longest_names_leave_room_for_the_rest_of_an_alert() {
    let (app, owner) = start().await;
    let chats = [connect(&owner, Slack).await, connect(&owner, Discord).await];
    let id = "_".repeat(64).replacen('_', "a", 1);
    app.post("/api/v1/tenants", json!({"id": id, "displayName": "<".repeat(255)})).await.expect(201);

    outage(&app.in_tenant(&id), json!({"description": "&*".repeat(500)})).await;

    for chat in chats {
        let message = chat.messages(1).await.remove(0);
        assert!(message.contains("has failed") && message.contains("Open in Hookwell"), "{message}");
    }
}

#[tokio::test]
async fn a_test_links_to_this_console() {
    for service in [Slack, Discord] {
        let (_app, owner) = start().await;
        let chat = connect(&owner, service).await;

        let test = owner.open(ALERTS).await.attributes("a[href$='/test']", "href").remove(0);
        owner.submit(&test, &[]).await.has_status(303);

        let message = chat.messages(1).await.remove(0);
        assert!(message.starts_with("Sample alert") && message.contains("<https://hooks.example/console"), "{message}");
    }
}

#[tokio::test]
async fn an_alert_that_discord_drops_is_sent_again() {
    let (app, owner) = start().await;
    let discord = connect(&owner, Discord).await;
    discord.channel.lock().is_dropping = true;

    outage(&app, json!({})).await;

    app.in_tenant("hookwell").deliveries("retrying", 1).await;
    owner.open(ALERTS).await.shows("400 Bad Request").shows("1 waiting");
    discord.channel.lock().is_dropping = false;
    app.advance(5 * SECOND);
    assert!(discord.messages(1).await[0].contains("has failed"));
}

#[tokio::test]
async fn connecting_and_looking_at_alerts_leaves_the_current_tenant_as_it_was() {
    let (app, owner) = start().await;
    app.new_tenant("acme").await;
    owner.open("/console/t/acme/endpoints").await;

    connect(&owner, Slack).await;
    let page = owner.open(ALERTS).await.shows("Nothing sent yet").lacks("more reliably");
    owner.open(&page.attributes("tbody a", "href")[0]).await;

    let key = owner.submit("/console/settings/keys/new", &[("name", "Billing")]).await;
    key.shows("/api/v1/tenants/acme/events");
}

#[tokio::test]
async fn another_service_starts_with_the_order_and_the_retries_that_alerts_need() {
    let ((app, owner), receiver) = (start().await, Receiver::start());
    let form = owner.open(ALERTS).await.attributes("main a[href*='/endpoints/new']", "href").remove(0);

    owner.submit(&form, &[("url", &receiver.url())]).await.has_status(200);

    let saved = app.in_tenant("hookwell").read("T/webhooks").await[0].take();
    assert_has(&saved, json!({"ordered": true, "eventFilters": ["hookwell.*"]}));
    assert_eq!(saved["retryDelaysSeconds"][0], 5);
}

#[tokio::test]
async fn discords_starting_point_waits_for_discord_and_among_the_alerts_has_their_link() {
    let (app, owner) = start().await;
    let (events, alerts) = (Chat::start(Discord), Chat::start(Discord));
    for (tenant, chat, filter) in [("default", &events, "c.d"), ("hookwell", &alerts, "hookwell.*")] {
        let (form, url) = (format!("/console/t/{tenant}/endpoints/new"), chat.receiver.url());
        let started = owner.submit(&form, &[("start", "discord")]).await.shows("adds ?wait=true");
        let fields = started.filled(&[("url", &url), ("otherFilters", filter)]);
        owner.send(reqwest::Method::POST, &form, &fields).await.has_status(200);
    }

    outage(&app, json!({"eventFilters": ["a.b"]})).await;
    app.publish("c.d", json!(1)).await;

    assert!(alerts.messages(1).await[0].contains("[Open in Hookwell](<https://hooks.example/console/t/default/"));
    for chat in [events, alerts] {
        assert_eq!(chat.receiver.request(1).await.line, "POST /hook?wait=true HTTP/1.1");
    }
}

#[tokio::test]
async fn what_an_earlier_release_connected_is_brought_up_to_date_but_keeps_what_its_owner_chose() {
    let own = r#"{"text": {{ data.object.summary }}}"#;
    for (service, template, delays) in
        [(Slack, SUPERSEDED_SLACK[1], json!(null)), (Discord, DISCORD, json!(null)), (Slack, own, json!([7]))]
    {
        let ((app, owner), chat) = (start().await, Chat::start(service));
        let alerts = app.in_tenant("hookwell");
        let options = json!({
            "description": "On call", "eventFilters": ["hookwell.*"], "secretUrl": true, "rateLimitPerSecond": 0.5,
            "bodyTemplate": template, "retryDelaysSeconds": delays,
        });
        let endpoint = alerts.subscribe(&chat.receiver, options).await;

        let page = owner.open(ALERTS).await.shows("On call could get its alerts more reliably");
        owner.send(reqwest::Method::POST, &format!("{ALERTS}/update"), &page.filled(&[])).await.leads_to(ALERTS);

        owner.open(ALERTS).await.shows("On call is up to date").lacks("more reliably");
        let updated = alerts.read(&endpoint.path).await;
        assert_has(&updated, json!({"ordered": true, "secretUrl": true, "rateLimitPerSecond": 0.5}));
        assert_eq!(updated["retryDelaysSeconds"][0], if template == own { 7 } else { 5 });
        outage(&app, json!({})).await;
        assert_eq!(chat.messages(1).await[0].contains("UTC · "), template != own);
        let path = if service == Discord { "/hook?wait=true" } else { "/hook" };
        assert_eq!(chat.receiver.request(1).await.line, format!("POST {path} HTTP/1.1"));
    }
}

#[tokio::test]
async fn deleting_an_endpoint_or_its_tenant_ends_its_alert_and_raises_none_for_a_healthy_one() {
    let (app, gone) = (TestApp::start().await, Receiver::answering(410));
    let (acme, built_in) = (app.new_tenant("acme").await, app.in_tenant("hookwell"));
    let mut paused = Vec::new();
    for _ in 0..2 {
        paused.push(acme.subscribe(&gone, json!({"profile": "standard"})).await);
    }
    let healthy = acme.subscribe(&gone, json!({"eventFilters": ["other"]})).await;
    acme.publish("a.b", json!(1)).await;
    for endpoint in &paused {
        acme.until(&endpoint.path, json!({"status": "paused"})).await;
    }

    for path in [&healthy.path, &paused[0].path, "/api/v1/tenants/acme"] {
        app.delete(path.replace("T/", "/api/v1/tenants/acme/")).await.expect(204);
    }

    let ends = built_in.read("T/feed?types=hookwell.endpoint.deleted").await;
    let about = |endpoint: &Endpoint| json!({"data": {"object": {"endpointId": endpoint.id}}});
    assert_has(&ends["items"], paused.iter().map(about).collect());
}
