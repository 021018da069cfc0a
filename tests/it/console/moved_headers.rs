//! An endpoint's fixed headers do not follow it to another host, unless a program moves it.

use std::sync::Arc;

use hookwell::{
    domain::{
        access::{Caller, Role},
        endpoint::EndpointInput,
    },
    ops::{TenantPermit, endpoints},
};
use serde_json::json;

use super::client::Client;
use crate::harness::*;

async fn with_headers(app: &TestApp, receiver: &Receiver) -> Endpoint {
    app.subscribe(receiver, json!({"headers": {"X-Token": "sealed value", "X-Team": "blue"}})).await
}

#[tokio::test]
async fn a_person_who_changes_the_host_types_the_values_again() {
    let (app, old, new) = (TestApp::start().await, Receiver::start(), Receiver::start());
    let form = format!("/console/t/default/endpoints/{}/edit", with_headers(&app, &old).await.id);
    let people = [Client::user(&app, Role::Owner).await, Client::customer(&app, false).await];

    for person in &people {
        let other_host = old.url().replace("127.0.0.1", "localhost");
        for url in [new.url(), other_host, old.url().replace("http:", "https:")] {
            person.submit(&form, &[("url", &url)]).await.has_status(400).shows("X-Token and of X-Team");
        }
        let preview = [("url", &*new.url()), ("previewWith", "example.event"), ("preview", "true")];
        person.submit(&form, &preview).await.has_status(400).shows("X-Token and of X-Team");
        let one_left = [("url", &*new.url()), ("headers", "x-token: ***\nX-Team: red")];
        person.submit(&form, &one_left).await.has_status(400).shows("value of X-Token, or remove it");
        person.submit(&form, &[("url", &format!("{}/other-path", old.url()))]).await.has_status(303);
    }
    app.publish("a.b", json!(1)).await;
    assert_eq!(old.request(1).await.header("x-token"), "sealed value");

    people[1].submit(&form, &[("url", &new.url()), ("headers", "X-Token: typed again")]).await.has_status(303);
    app.publish("a.b", json!(2)).await;
    assert_eq!(new.request(1).await.header("x-token"), "typed again");
}

#[tokio::test]
async fn leaving_the_headers_out_moves_them_only_for_a_key() {
    let (app, old, new) = (TestApp::start().await, Receiver::start(), Receiver::start());
    let endpoint = with_headers(&app, &old).await;
    let customer = Arc::new(Caller::portal("default", false));
    let permit = TenantPermit::for_tenant(app.server().app(), customer, "default").await.unwrap();
    let input = EndpointInput { url: new.url(), event_filters: vec!["*".into()], ..EndpointInput::default() };

    let refusal = endpoints::update(&permit, endpoint.id.parse().unwrap(), input).await.err().unwrap();

    assert_eq!(refusal.field.as_deref(), Some("headers"));
    let program = app.new_key(&["webhook:manage"], &[]).await;
    program.put(&endpoint.path, json!({"url": new.url(), "eventFilters": ["*"]})).await.expect(200);
    program.edit(&endpoint, json!({"url": old.url()})).await;
    app.publish("a.b", json!(1)).await;
    assert_eq!(old.request(1).await.header("x-token"), "sealed value");
}
