//! The search box, given what a customer can tell you.

use hookwell::domain::access::Role;
use serde_json::json;

use super::{client::Client, scene::encoded};
use crate::harness::*;

fn search(tenant: &str, text: &str) -> String {
    format!("/console/t/{tenant}/search?q={}", encoded(text))
}

/// A tenant with one of everything that can be searched for.
struct Rival {
    event: String,
    /// Each id, with the page that it names.
    ids: [(String, String); 3],
    _receiver: Receiver,
}

impl Rival {
    async fn new(app: &TestApp) -> Self {
        let tenant = json!({"id": "rival", "displayName": "Müller Reisen", "externalReference": "cus_8Kp3"});
        app.post("/api/v1/tenants", tenant).await.expect(201);
        let (rival, receiver) = (app.in_tenant("rival"), Receiver::start());
        let endpoint = rival.subscribe(&receiver, json!({"description": "Billing bridge"})).await;
        let event = rival.publish("order.paid", json!({"email": "ann@example.com"})).await;
        let delivery = text(&rival.delivery(&endpoint, &event, json!({})).await["id"]);
        let ids = [("events", event.clone()), ("deliveries", delivery), ("endpoints", endpoint.id)];
        Self {
            event,
            ids: ids.map(|(section, id)| (id.clone(), format!("/console/t/rival/{section}/{id}"))),
            _receiver: receiver,
        }
    }
}

/// As the console shortens it, and as people retype that.
fn spellings(id: &str) -> [String; 4] {
    let (kind, end) = (id.split('_').next().unwrap(), &id[id.len() - 8..]);
    [format!("{kind}_…{end}"), format!("“{kind}_...{end}”"), format!("{kind}_{end}"), id.to_uppercase()]
}

#[tokio::test]
async fn staff_find_anything_of_any_tenant() {
    let app = TestApp::start().await;
    let (viewer, rival) = (Client::user(&app, Role::Owner).await, Rival::new(&app).await);
    for tenant in ["default", "rival"] {
        for (id, page) in &rival.ids {
            for typed in spellings(id) {
                viewer.get(&search(tenant, &typed)).await.leads_to(page);
            }
        }
    }
    for (tenant, typed, section, link) in [
        ("default", "reisen MÜLLER", "tenants", "/console/t/rival/endpoints"),
        ("default", "cus_8kp3", "tenants", "/console/t/rival/endpoints"),
        ("default", "billing", "endpoints", &rival.ids[2].1),
        ("default", "127.0.0.1", "endpoints", &rival.ids[2].1),
        ("default", "\"Ann@Example.com\"", "elsewhere", &rival.ids[0].1),
        ("rival", "ann@example.com", "events", &rival.ids[0].1),
        ("rival", r#""email": "ann@example.com""#, "events", &rival.ids[0].1),
        ("rival", "order.*", "type", "/console/t/rival/events?type=order.%2A"),
    ] {
        let page = viewer.open(&search(tenant, typed)).await;
        assert_eq!(page.attributes("main section", "id"), [section], "{typed}");
        assert_eq!(page.attributes("a.cover", "href"), [link], "{typed}");
        assert_eq!(page.attributes("main [name=q]", "value"), [typed]);
    }
    let found = viewer.open(&search("rival", "ANN@")).await;
    assert_eq!(found.words(&format!("#{} mark", rival.event)), "ann@");
    viewer
        .get(&search("rival", &"x".repeat(300)))
        .await
        .has_status(400)
        .shows("256 characters")
        .lacks("Nothing was found");
}

#[tokio::test]
async fn a_customer_is_told_the_same_of_another_tenants_things_as_of_what_does_not_exist() {
    let app = TestApp::start().await;
    let (acme, rival) = (app.new_tenant("acme").await, Rival::new(&app).await);
    let customer = Client::customer(&acme, true).await;
    let answer = async |typed: &str| customer.open(&search("acme", typed)).await.words("main");

    let (nothing, nothing_shortened) = (answer("nowhere").await, answer("evt_…00000000").await);
    assert!(nothing.contains("Nothing was found"));
    for typed in ["Müller", "cus_8Kp3", "rival", "billing", "127.0.0.1", "ann@example.com", "order.*"] {
        assert_eq!(answer(typed).await, nothing, "{typed}");
    }
    for (id, _) in &rival.ids {
        assert_eq!(answer(&spellings(id)[0]).await, nothing_shortened);
    }

    let own = acme.publish("order.paid", json!({"email": "ann@example.com"})).await;
    let page = format!("/console/t/acme/events/{own}");
    assert_eq!(customer.open(&search("acme", "ann@")).await.attributes("a.cover", "href"), [page.as_str()]);
    customer.get(&search("acme", &spellings(&own)[0])).await.leads_to(&page);
}

#[tokio::test]
async fn a_secret_url_cannot_be_guessed_at_through_the_search() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"url": format!("{}/hidden-token", receiver.url()), "secretUrl": true})).await;
    let customer = Client::customer(&app, true).await;
    customer.open(&search("default", "hidden-t")).await.shows("Nothing was found");
    customer.open("/console/t/default/endpoints?q=hidden-t").await.shows("No endpoint matches");
}

#[tokio::test]
async fn an_id_is_found_as_people_pass_it_on_and_a_broken_one_is_called_so() {
    let app = TestApp::start().await;
    let (owner, id) = (Client::user(&app, Role::Owner).await, app.publish("a.b", json!(1)).await);
    for typed in [format!("{id}."), format!("({id})?"), id[28..].to_owned(), format!("…{}", &id[28..])] {
        owner.get(&search("default", &typed)).await.leads_to(&format!("/console/t/default/events/{id}"));
    }
    owner.open(&search("default", &id[..35])).await.shows("is not a whole one");
    owner.open(&search("default", &format!("evt_{}", "0".repeat(32)))).await.lacks("is not a whole one");
}

#[tokio::test]
async fn another_tenants_name_for_an_event_does_not_hide_this_tenants_event() {
    let app = TestApp::start().await;
    let (owner, rival) = (Client::user(&app, Role::Owner).await, app.new_tenant("rival").await);
    let theirs = rival.publish_event(json!({"type": "a.b", "data": 1, "externalId": "77123"})).await;
    let theirs = format!("/console/t/rival/events/{theirs}");
    owner.get(&search("default", "77123")).await.leads_to(&theirs);

    let own = app.publish("a.b", json!({"order": "77123"})).await;

    let found = owner.open(&search("default", "77123")).await.attributes("a.cover", "href");
    assert_eq!(found, [theirs, format!("/console/t/default/events/{own}")]);

    // More than one search reads.
    for _ in 0..190 {
        app.publish("a.b", json!("x".repeat(1_000_000))).await;
    }
    owner.open(&search("default", "77123")).await.shows("None among the newest").shows("Search further back");
}
