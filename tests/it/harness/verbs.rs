//! The steps that most stories take, each asserting that it worked.

use std::fmt::Display;

use anyhow::ensure;
use serde_json::{Value, json};

use super::expect::has;
use super::{Api, Receiver, eventually, merged, text};

/// An endpoint as its creation returned it.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub id: String,
    pub secret: String,
    /// `T/webhooks/{id}`
    pub path: String,
}

impl Endpoint {
    /// The path of an action, such as `pause`.
    pub fn to(&self, action: &str) -> String {
        format!("{}/{action}", self.path)
    }
}

/// Options for an endpoint whose deliveries are dead-lettered by their first failure, without a pause.
pub fn one_attempt() -> Value {
    json!({"profile": "neltava", "retryDelaysSeconds": []})
}

impl Api {
    /// Creates a tenant, and returns a client that works in it.
    pub async fn new_tenant(&self, id: &str) -> Api {
        self.post("/api/v1/tenants", json!({"id": id})).await.expect(201);
        self.in_tenant(id)
    }

    /// Creates an API key (for all tenants when none is listed), and returns a client that uses it.
    pub async fn new_key(&self, scopes: &[&str], tenants: &[&str]) -> Api {
        let mut key = json!({"name": "test", "scopes": scopes});
        if !tenants.is_empty() {
            key["tenants"] = json!(tenants);
        }
        self.with_key(&text(&self.post("/api/v1/keys", key).await.expect(201)["key"]))
    }

    /// Creates an endpoint that sends every event to `receiver`, unless `options` say otherwise.
    pub async fn subscribe(&self, receiver: &Receiver, options: Value) -> Endpoint {
        let body = merged(json!({"url": receiver.url(), "eventFilters": ["*"]}), options);
        let created = self.post("T/webhooks", body).await.expect(201);
        let id = text(&created["id"]);
        Endpoint { path: format!("T/webhooks/{id}"), id, secret: text(&created["secret"]) }
    }

    /// Reads an endpoint and writes it back with `changes`.
    pub async fn edit(&self, endpoint: &Endpoint, changes: Value) -> Value {
        self.put(&endpoint.path, merged(self.read(&endpoint.path).await, changes)).await.expect(200)
    }

    /// Publishes an event and returns its id.
    pub async fn publish(&self, event_type: &str, data: Value) -> String {
        self.publish_event(json!({"type": event_type, "data": data})).await
    }

    pub async fn publish_event(&self, event: Value) -> String {
        text(&self.post("T/events", event).await.expect(202)["id"])
    }

    /// Publishes JSON text as it stands.
    pub async fn publish_raw(&self, event_type: &str, data: &str) -> String {
        let body = format!(r#"{{"type":"{event_type}","data":{data}}}"#);
        text(&self.act("T/events").body(body).await.expect(202)["id"])
    }

    /// Publishes `count` events in batches and returns their ids.
    pub async fn publish_many(&self, count: usize, event: impl Fn(usize) -> Value) -> Vec<String> {
        let events: Vec<_> = (0..count).map(event).collect();
        let mut ids = Vec::new();
        for batch in events.chunks(1000) {
            let accepted = self.post("T/events/batch", json!({"events": batch})).await.expect(202);
            ids.extend(accepted["items"].as_array().unwrap().iter().map(|item| text(&item["id"])));
        }
        ids
    }

    pub async fn read(&self, path: impl AsRef<str>) -> Value {
        self.get(path).await.expect(200)
    }

    /// The items of every page of a list.
    pub async fn list(&self, path: impl Display) -> Vec<Value> {
        let first = format!("{path}{}limit=250", if path.to_string().contains('?') { '&' } else { '?' });
        let (mut items, mut page) = (Vec::new(), self.read(&first).await);
        loop {
            items.append(page["items"].as_array_mut().unwrap());
            let Some(cursor) = page["nextCursor"].as_str() else { return items };
            page = self.read(format!("{first}&cursor={cursor}")).await;
        }
    }

    /// One text field of every item of a list.
    pub async fn column(&self, path: impl Display, field: &str) -> Vec<String> {
        self.list(path).await.iter().map(|item| text(&item[field])).collect()
    }

    /// Waits until what `path` returns has the `expected` fields.
    pub async fn until(&self, path: impl AsRef<str>, expected: Value) -> Value {
        eventually(async || {
            let found = self.read(path.as_ref()).await;
            ensure!(has(&found, &expected), "expected {expected:#}\nin {found:#}");
            Ok(found)
        })
        .await
    }

    /// Waits until the delivery of `event` to `endpoint` has the `expected` fields.
    pub async fn delivery(&self, endpoint: &Endpoint, event: &str, expected: Value) -> Value {
        let path = format!("T/webhooks/deliveries?endpointId={}&eventId={event}", endpoint.id);
        self.until(path, json!({"items": [expected]})).await["items"][0].take()
    }

    /// Waits until exactly `count` of the tenant's deliveries have this status.
    pub async fn deliveries(&self, status: &str, count: usize) -> Vec<Value> {
        eventually(async || {
            let found = self.list(format!("T/webhooks/deliveries?status={status}")).await;
            ensure!(found.len() == count, "{} deliveries are {status}, not {count}", found.len());
            Ok(found)
        })
        .await
    }

    /// A delivery with its attempts and payload.
    pub async fn detail(&self, delivery: &Value) -> Value {
        self.read(format!("T/webhooks/deliveries/{}", text(&delivery["id"]))).await
    }

    pub async fn redrive(&self, delivery: &Value, body: Value) -> super::Reply {
        self.post(format!("T/webhooks/deliveries/{}/redrive", text(&delivery["id"])), body).await
    }
}
