//! An instance that has one of everything, so that every route in the console's table has an address.
//!
//! All text that a user, a publisher or a receiver can choose is [`MARKUP`].

use hookwell::domain::access::Role;
use reqwest::Method;
use serde_json::json;

use super::client::{Client, add_user};
use crate::harness::*;

/// Leaves a quoted attribute, a `textarea` and a `title`, if it is not escaped.
pub const MARKUP: &str = r#"' data-stray=' " data-stray="></textarea></title><x-stray>&amp;"#;

/// For emails, which hold no space.
pub const MARKUP_EMAIL: &str = r#""><x-stray>@example.com"#;

pub const TENANT: &str = "/console/t/acme";

pub struct Scene {
    pub app: TestApp,
    /// An admin's client in the tenant `acme`.
    pub acme: Api,
    pub owner: Client,
    /// A parameter of a route with the segment before it, and its value.
    parameters: Vec<(&'static str, String)>,
    _receiver: Receiver,
}

pub struct Stop {
    pub method: Method,
    /// As the table has it, with `T` for a tenant's prefix and without `/console`.
    pub route: String,
    pub address: String,
    /// Whether it takes a POST, or shows the form that makes one.
    pub is_for_a_change: bool,
}

impl Scene {
    pub async fn new() -> Self {
        let app = TestApp::start().await;
        let receiver = Receiver::scripted(|_| Answer::response(500, &[], MARKUP));
        let owner = Client::user(&app, Role::Owner).await;
        let user = add_user(&app, MARKUP_EMAIL, Role::Viewer).await;
        owner.submit("/console/settings/users/invite", &[("email", &format!("a{MARKUP_EMAIL}"))]).await.has_status(200);
        for id in ["acme", "other"] {
            let tenant = json!({"id": id, "displayName": MARKUP, "externalReference": MARKUP});
            app.post("/api/v1/tenants", tenant).await.expect(201);
        }
        let key = app.post("/api/v1/keys", json!({"name": MARKUP, "scopes": ["event:read"]})).await.expect(201);
        app.put("/api/v1/profiles/own", json!({"signatureHeaders": ["X-'&"]})).await.expect(200);
        let catalog = json!({
            "events": [{
                "type": "a.b", "description": MARKUP, "objectType": MARKUP,
                "sample": {MARKUP: MARKUP}, "schema": {"title": MARKUP},
            }],
            "versions": [{"version": "2026-08-01", "downgrades": {"a.b": [{"op": "add", "path": "/a", "value": MARKUP}]}}],
        });
        app.put("/api/v1/catalog", catalog).await.expect(200);

        let acme = app.in_tenant("acme");
        let options = json!({
            "url": format!("{}?{}", receiver.url(), MARKUP.replace(' ', "")),
            "description": MARKUP,
            // Not the reply's very words, which would be masked as an echo of this value.
            "headers": {"X-Team": format!("{MARKUP} team")},
            "condition": format!("@.a != {}", json!(MARKUP)),
            "bodyTemplate": format!("{{{{ [data, {}] }}}}", json!(MARKUP)),
            "retryDelaysSeconds": [],
        });
        let endpoint = acme.subscribe(&receiver, options.clone()).await;
        let event = json!({"type": "a.b", "data": {MARKUP: MARKUP}, "tags": [MARKUP], "orderingKey": MARKUP});
        let event = acme.publish_event(event).await;
        let delivery = acme.delivery(&endpoint, &event, json!({"status": "dead_lettered"})).await;
        let recovery = acme.post(endpoint.to("recover"), json!({"since": app.time_in(DAY)})).await.expect(202);
        acme.until(endpoint.to(&format!("recoveries/{}", text(&recovery["id"]))), json!({"status": "done"})).await;
        app.in_tenant("hookwell").subscribe(&receiver, merged(options.clone(), json!({"eventFilters": ["a.b"]}))).await;
        app.publish("not.declared", json!(1)).await;

        let parameters = vec![
            ("t/{tenantId}", "acme".to_owned()),
            ("endpoints/{id}", endpoint.id),
            // Made after the event, so it has no delivery of it.
            ("endpointId", acme.subscribe(&receiver, options).await.id),
            ("recoveries/{recoveryId}", text(&recovery["id"])),
            ("deliveries/{id}", text(&delivery["id"])),
            ("events/{id}", event),
            ("events/{type}", "a.b".to_owned()),
            ("versions/{version}", "2026-08-01".to_owned()),
            ("tenants/{id}", "other".to_owned()),
            ("keys/{id}", text(&key["id"])),
            ("users/{id}", user),
            ("profiles/{name}", "own".to_owned()),
            ("sign-in/{token}", "unknown".to_owned()),
            ("setup/{token}", "unknown".to_owned()),
            ("invitations/{token}", "unknown".to_owned()),
        ];
        Self { app, acme, owner, parameters, _receiver: receiver }
    }

    /// Every route: pages first, then changes, and last what removes something that another route needs.
    pub fn stops(&self) -> Vec<Stop> {
        let routes = hookwell::console::routes().routes;
        let stops = routes.iter().map(|route| Stop {
            method: route.method.as_str().parse().unwrap(),
            route: route.path["/console".len()..].replace("/t/{tenantId}", "T"),
            address: self.address(&route.path),
            is_for_a_change: routes.iter().any(|other| other.path == route.path && other.method == "POST"),
        });
        let mut stops: Vec<_> = stops.collect();
        let last = ["/delete", "/remove", "/erase", "/sign-out"];
        stops.sort_by_key(|stop| (stop.method == Method::POST, last.iter().position(|end| stop.route.ends_with(end))));
        stops
    }

    /// The pages that someone who is signed in can ask for.
    pub fn pages(&self) -> impl Iterator<Item = Stop> {
        self.stops().into_iter().filter(|stop| {
            stop.method == Method::GET && !stop.route.ends_with("{token}") && !stop.route.starts_with("/sign-on")
        })
    }

    fn value(&self, parameter: &str) -> &str {
        &self.parameters.iter().find(|(pattern, _)| *pattern == parameter).unwrap().1
    }

    fn address(&self, path: &str) -> String {
        let mut address = path.to_owned();
        for (pattern, value) in &self.parameters {
            address = address.replace(pattern, &format!("{}/{value}", pattern.split('/').next().unwrap()));
        }
        assert!(!address.contains('{'), "give the scene a value for each parameter of {path}");
        match path.rsplit('/').next().unwrap() {
            "erase" => format!("{address}?tag={}", encoded(MARKUP)),
            "send" => format!("{address}?endpointId={}", self.value("endpointId")),
            "revoke-invitation" => format!("{address}?email=a{}", encoded(MARKUP_EMAIL)),
            _ => address,
        }
    }
}

pub fn encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// The number of entries in the audit trail.
pub async fn changes(api: &Api) -> usize {
    api.list("/api/v1/audit").await.len()
}
