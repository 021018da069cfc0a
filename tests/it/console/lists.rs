//! The lists of events, deliveries, endpoints and tenants: what a row says, filters, totals and paging.

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::{
    client::{Client, Page},
    scene::encoded,
};
use crate::harness::*;

const EVENTS: &str = "/console/t/default/events";
const DELIVERIES: &str = "/console/t/default/deliveries";

fn rows(page: &Page) -> Vec<String> {
    page.attributes("main tbody tr", "id")
}

fn short(id: &str) -> String {
    format!("{}_…{}", id.split('_').next().unwrap(), &id[id.len() - 8..])
}

/// Each page from this one on, along the links with this `rel`.
async fn follow(client: &Client, address: &str, rel: &str) -> Vec<(String, Vec<String>)> {
    let (mut pages, mut next) = (Vec::new(), Some(address.to_owned()));
    while let Some(address) = next {
        let page = client.open(&address).await;
        next = page.attributes(&format!("a[rel={rel}]"), "href").pop();
        pages.push((address, rows(&page)));
    }
    pages
}

#[tokio::test]
async fn an_event_shows_how_its_deliveries_stand_now_and_a_delivery_its_event_and_tags() {
    let (app, up, down) = (TestApp::start().await, Receiver::start(), Receiver::answering(500));
    let customer = Client::customer(&app, true).await;
    let unsent = app.publish("a.b", json!(0)).await;
    app.subscribe(&up, json!({})).await;
    let failing = app.subscribe(&down, one_attempt()).await;
    let event = app.publish_event(json!({"type": "a.b", "data": 1, "tags": ["order:7"]})).await;
    let dead = app.delivery(&failing, &event, json!({"status": "dead_lettered"})).await;
    app.deliveries("succeeded", 1).await;
    let outcome = async |event: &str| customer.open(EVENTS).await.words(&format!("#{event} .outcome"));

    assert_eq!(outcome(&event).await, "1 dead-lettered 1 succeeded");
    assert_eq!(outcome(&unsent).await, "Sent to no endpoint");
    down.answer(200);
    app.redrive(&dead, json!({})).await.expect(202);
    app.deliveries("succeeded", 2).await;
    assert_eq!(outcome(&event).await, "2 succeeded");

    let row = customer.open(DELIVERIES).await.words(&format!("#{}", text(&dead["id"])));
    assert!(row.contains(&short(&event)) && row.contains("order:7"), "{row}");
    let of_event = customer.open(&format!("{DELIVERIES}?eventId={}", encoded(&short(&event)))).await;
    assert_eq!(rows(&of_event).len(), 2);
}

#[tokio::test]
async fn newer_retraces_older_under_every_filter_even_where_the_clock_stepped_back() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let mut endpoints = Vec::new();
    for filter in ["*", "a.*", "a.x"] {
        let endpoint = app.subscribe(&receiver, json!({"eventFilters": [filter]})).await;
        app.act(endpoint.to("pause")).await.expect(200);
        endpoints.push(endpoint.id);
    }
    for time in ["14:00", "12:00", "13:00"] {
        app.clock.set(format!("2026-07-01T{time}:00Z").parse().unwrap());
        let event = |n: usize| {
            let event_type = ["a.x", "a.y", "b.x"][n % 3];
            json!({"type": event_type, "data": {"even": n.is_multiple_of(2)}, "tags": [format!("t{}", n % 2)]})
        };
        app.publish_many(165, event).await;
    }

    let since = "since=2026-07-01T12:30:00Z";
    let of_events =
        ["", since, "type=a.*&tag=t0", "type=a.x", "contains=true"].map(|query| ("events", query.to_owned()));
    let of_deliveries = [
        format!("{since}&status=pending"),
        "eventType=a.*&tag=t1".to_owned(),
        format!("tag=t0&endpointId={}&{since}", endpoints[2]),
    ];
    for (list, query) in of_events.into_iter().chain(of_deliveries.map(|query| ("deliveries", query))) {
        let down = follow(&owner, &format!("/console/t/default/{list}?{query}"), "next").await;
        let up = follow(&owner, &down.last().unwrap().0, "prev").await;
        let down: Vec<_> = down.into_iter().map(|(_, rows)| rows).collect();
        let api = if list == "events" { "T/events" } else { "T/webhooks/deliveries" };
        assert!(down.len() > 1, "{list}?{query}");
        assert_eq!(down.concat(), app.column(format!("{api}?{query}"), "id").await, "{list}?{query}");
        assert_eq!(Vec::from_iter(up.into_iter().rev().map(|(_, rows)| rows)), down, "{list}?{query}");
    }

    // What has arrived since is reached by going on, with nothing skipped.
    let second = follow(&owner, EVENTS, "next").await.remove(1).0;
    let latest = app.publish("a.x", json!(0)).await;
    assert_eq!(follow(&owner, &second, "prev").await[2].1, [latest]);
}

#[tokio::test]
async fn a_total_is_given_where_it_is_cheap_and_a_period_ends_now() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    app.act(app.subscribe(&receiver, json!({})).await.to("pause")).await.expect(200);
    app.publish_many(10_001, |n| json!({"type": "old", "data": n})).await;
    app.advance(2 * HOUR);
    app.publish_many(120, |n| json!({"type": format!("new.t{}", n % 2), "data": n, "tags": ["t"]})).await;

    for (address, total) in [
        (EVENTS.to_owned(), "More than 10,000 events"),
        (format!("{EVENTS}?period=1h"), "120 events"),
        (format!("{EVENTS}?period=24h&since=2030-01-01"), "More than 10,000 events"),
        (format!("{EVENTS}?type=new.*"), "120 events"),
        (format!("{EVENTS}?type=new.t0&until=9999-12-31"), "60 events"),
        (format!("{EVENTS}?tag=t"), "120 events"),
        (format!("{EVENTS}?tag=t&type=new.t0"), "50 events on this page"),
        (format!("{EVENTS}?contains=9999"), "1 event"),
        (DELIVERIES.to_owned(), "More than 10,000 deliveries"),
        (format!("{DELIVERIES}?status=waiting"), "10,121 deliveries"),
        (format!("{DELIVERIES}?period=15m"), "120 deliveries"),
    ] {
        assert_eq!(owner.open(&address).await.words(".total"), total, "{address}");
    }
    app.advance(HOUR + SECOND);
    owner.open(&format!("{EVENTS}?period=1h")).await.shows("No event matches");
}

#[tokio::test]
async fn a_refused_filter_gives_its_reason_and_keeps_all_that_was_typed() {
    let app = TestApp::start().await;
    let customer = Client::customer(&app, true).await;
    let unknown = "019f1d8c6a007c3e9b41d27f5e08a6c4";
    for (list, field, typed, reason) in [
        (EVENTS, "type", "order paid".to_owned(), "is not a filter"),
        (EVENTS, "since", "yesterday".to_owned(), "date and time"),
        (EVENTS, "until", "2026-01-01T00:00".to_owned(), "after the start"),
        (EVENTS, "contains", "x".repeat(300), "256 characters"),
        (DELIVERIES, "eventType", "order*".to_owned(), "is not a filter"),
        (DELIVERIES, "endpointId", "wh_123".to_owned(), "not an endpoint’s id"),
        (DELIVERIES, "endpointId", format!("wh_{unknown}"), "not the id of any endpoint"),
        (DELIVERIES, "eventId", format!("dlv_{unknown}"), "not an event’s id"),
        (DELIVERIES, "eventId", format!("evt_{unknown}"), "not the id of any event"),
        (DELIVERIES, "eventId", "evt_…5e08a6c4".to_owned(), "not short for any"),
    ] {
        let page = customer.get(&format!("{list}?{field}={}&tag=kept&since=2026-06-01", encoded(&typed))).await;
        assert!([400, 404].contains(&page.status), "{} gave {}", page.asked, page.status);
        assert!(page.words(".fault").contains(reason), "{}: {}", page.asked, page.words("main"));
        assert_eq!(page.attributes("[aria-invalid]", "name"), [field]);
        assert_eq!(page.attributes(&format!("input#{field}, #{field} [selected]"), "value"), [typed]);
        assert_eq!(page.attributes("#tag", "value"), ["kept"]);
    }
    // A browser would empty the field if it were given the link's own form of the time.
    let linked = customer.open(&format!("{EVENTS}?since={}", encoded("2026-07-01T14:00:30+02:00"))).await;
    assert_eq!(linked.attributes("#since, #period [selected]", "value"), ["custom", "2026-07-01T12:00:30"]);
}

#[tokio::test]
async fn erasing_from_a_filtered_list_says_how_many_will_go_and_how_many_went() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let tagged = |n: usize| json!({"type": if n == 0 { "rare" } else { "common" }, "data": n, "tags": ["ann"]});
    app.publish_many(70, tagged).await;
    app.new_tenant("other").await.publish_many(2, tagged).await;

    let list = owner.open(&format!("{EVENTS}?tag=ann&type=rare")).await;
    let erase = list.attributes("a[href*='/erase']", "href").remove(0);
    let asked = owner.open(&erase).await.shows("Erase all 70 events tagged ann?").shows("other filters do not apply");
    for filter in ["channel=eu", "externalId=1"] {
        owner.open(&format!("/console/t/default/erase?tag=ann&{filter}")).await.shows("other filters do not apply");
    }
    owner.open("/console/t/default/erase?tag=ann").await.shows("Erase 70 events").lacks("other filters");
    app.publish_many(1, tagged).await;
    let again = owner.send(Method::POST, &erase, &asked.filled(&[])).await.has_status(409);
    let again = again.shows("Nothing was erased").shows("Erase all 71 events");
    owner.send(Method::POST, &erase, &again.filled(&[])).await.leads_to(EVENTS);

    owner.open(EVENTS).await.shows("Erased 71 events.");
    assert!(owner.open(&erase).await.shows("No event is tagged ann").select("main .danger").is_empty());
}

#[tokio::test]
async fn three_hundred_endpoints_and_tenants_are_searched_and_paged() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let mut endpoints = Vec::new();
    for n in 0..300 {
        let options = json!({"description": format!("Café {n} north"), "url": format!("{}/shop-{n}/", receiver.url())});
        endpoints.push(app.subscribe(&receiver, options).await);
        let tenant = json!({"id": format!("t{n}"), "displayName": format!("Hôtel {n}"), "externalReference": format!("cus_{n}x")});
        app.post("/api/v1/tenants", tenant).await.expect(201);
    }
    app.act(endpoints[7].to("pause")).await.expect(200);

    let list = "/console/t/default/endpoints";
    let pages = follow(&owner, list, "next").await;
    let (sizes, mut all): (Vec<_>, Vec<_>) = (pages.iter().map(|(_, rows)| rows.len()).collect(), Vec::new());
    all.extend(pages.into_iter().flat_map(|(_, rows)| rows));
    assert_eq!((sizes, &all[0]), (vec![50; 6], &endpoints[7].id), "the one that needs attention comes first");
    all.sort();
    assert_eq!(all, Vec::from_iter(endpoints.iter().map(|endpoint| endpoint.id.clone())));
    for (query, n) in [("q=north+CAF%C3%89+217", 217), ("q=/shop-21/", 21), ("state=paused", 7)] {
        assert!(rows(&owner.open(&format!("{list}?{query}")).await).contains(&endpoints[n].id), "{query}");
    }
    owner.open(&format!("{list}?q=/shop-21/")).await.shows("All 1 Failing 0 Paused 0");
    assert!(!rows(&owner.open(&format!("{list}?q=north+12")).await).contains(&endpoints[299].id), "12 is in every URL");
    owner.open(&format!("{list}?q=south")).await.shows("No endpoint matches");
    owner.open(&format!("{list}?cursor=99")).await.shows("251 to 300 of 300 endpoints");
    for path in ["T/webhooks", "/v1/webhooks"] {
        let whole = app.read(path).await;
        assert_eq!(whole.get("data").unwrap_or(&whole).as_array().unwrap().len(), 300);
    }

    let list = "/console/settings/tenants";
    assert_eq!(follow(&owner, list, "next").await.len(), 7);
    for query in ["H%C3%94TEL+217", "cus_217x", "t217"] {
        assert_eq!(owner.open(&format!("{list}?q={query}")).await.words("a.cover"), "Hôtel 217");
    }
}

#[tokio::test]
async fn deliveries_can_be_narrowed_to_a_channel() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (owner, _) = (Client::user(&app, Role::Owner).await, app.subscribe(&receiver, json!({})).await);
    for channel in ["eu", "us"] {
        app.publish_event(json!({"type": format!("sale.{channel}"), "data": 1, "channels": [channel]})).await;
    }

    let rows = owner.open("/console/t/default/deliveries?channel=eu").await.words("tbody");

    assert!(rows.contains("sale.eu") && !rows.contains("sale.us"), "{rows}");
}
