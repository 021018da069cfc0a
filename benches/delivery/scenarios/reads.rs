//! What is read from a large ledger: every list with each of its filters, matching much, little and nothing,
//! and the console's pages.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::api::Api;
use crate::report::{Samples, millis};

pub const TENANT: &str = "/api/v1/tenants/default";

/// Things in the ledger for filters to name. The rare ones are its oldest rows.
pub struct Landmarks {
    /// Before every event.
    pub start: Timestamp,
    /// Between the rare events and the rest.
    pub after_rare: Timestamp,
    /// Has been sent every event.
    pub active_endpoint: String,
    /// Has no deliveries.
    pub quiet_endpoint: String,
    /// Has the events of type and tag `turn.even`, which alternate with those of `turn.odd`.
    pub even_endpoint: String,
    pub rare_event: String,
    /// Has no deliveries.
    pub unsent_event: String,
    pub rare_delivery: String,
}

/// What a read should find. A filter that is fast because it is ignored or broken must not pass.
#[derive(Clone, Copy, PartialEq)]
enum Finds {
    Items,
    Nothing,
    /// Any 2xx.
    Document,
}

pub struct Read {
    pub name: String,
    path: String,
    finds: Finds,
}

impl Read {
    /// In milliseconds, the first and coldest request included.
    pub async fn time(&self, api: &Api, requests: usize) -> Result<Samples> {
        let mut samples = Samples::default();
        for _ in 0..requests {
            let start = Instant::now();
            let body = api.get(&self.path).await?;
            samples.push(millis(start.elapsed()));
            if self.finds != Finds::Document {
                let page: Value = serde_json::from_str(&body)?;
                let found = page["items"].as_array().context("the page has no items")?.len();
                ensure!((found == 0) == (self.finds == Finds::Nothing), "{} found {found} items", self.path);
            }
        }
        Ok(samples)
    }
}

pub fn of_the_api(landmarks: &Landmarks) -> Vec<Read> {
    let Landmarks { active_endpoint, rare_event, rare_delivery, .. } = landmarks;
    let lists = [
        ("Events", format!("{TENANT}/events"), shared_filters(landmarks, "type")),
        ("Deliveries", format!("{TENANT}/webhooks/deliveries"), delivery_filters(landmarks)),
        ("Feed", format!("{TENANT}/feed"), feed_filters()),
    ];
    let lists = lists.into_iter().flat_map(|(list, path, filters)| {
        filters.into_iter().map(move |(filter, query, finds)| {
            let outcome = if finds == Finds::Nothing { ", no match" } else { "" };
            Read { name: format!("{list}: {filter}{outcome}"), path: format!("{path}?{query}"), finds }
        })
    });
    let others = [
        ("Events of an empty tenant", "/api/v1/tenants/empty/events".into(), Finds::Nothing),
        ("Deliveries of an empty tenant", "/api/v1/tenants/empty/webhooks/deliveries".into(), Finds::Nothing),
        ("One event", format!("{TENANT}/events/{rare_event}"), Finds::Document),
        ("One delivery", format!("{TENANT}/webhooks/deliveries/{rare_delivery}"), Finds::Document),
        ("One endpoint", format!("{TENANT}/webhooks/{active_endpoint}"), Finds::Document),
        ("Endpoints", format!("{TENANT}/webhooks"), Finds::Document),
        ("Endpoints of all tenants", "/api/v1/endpoints".into(), Finds::Items),
        ("Endpoints of all tenants: status", "/api/v1/endpoints?status=paused".into(), Finds::Items),
        ("Latest attempts (short route)", "/v1/webhooks/deliveries".into(), Finds::Document),
        ("Stats", format!("{TENANT}/webhooks/stats"), Finds::Document),
        ("Catalog", "/api/v1/catalog".into(), Finds::Document),
        ("Audit trail", "/api/v1/audit".into(), Finds::Items),
        ("Metrics", "/metrics".into(), Finds::Document),
    ];
    lists.chain(others.map(|(name, path, finds)| Read { name: name.into(), path, finds })).collect()
}

/// The console's lists make the same queries as the API's, so only the filters that it adds are tried here.
pub fn of_the_console(landmarks: &Landmarks) -> Vec<Read> {
    const HOME: &str = "/console/t/default";
    let Landmarks { active_endpoint, rare_event, rare_delivery, .. } = landmarks;
    let pages = [
        ("overview", "/console".into()),
        ("endpoints of all tenants", "/console/endpoints".into()),
        ("endpoints", format!("{HOME}/endpoints")),
        ("a busy endpoint", format!("{HOME}/endpoints/{active_endpoint}")),
        ("recovering it", format!("{HOME}/endpoints/{active_endpoint}/recover")),
        ("deliveries", format!("{HOME}/deliveries")),
        ("waiting deliveries", format!("{HOME}/deliveries?status=waiting")),
        ("dead-lettered deliveries, no match", format!("{HOME}/deliveries?status=dead_lettered")),
        ("a delivery", format!("{HOME}/deliveries/{rare_delivery}")),
        ("events", format!("{HOME}/events")),
        ("an event", format!("{HOME}/events/{rare_event}")),
        ("search, no match", format!("{HOME}/search?q=absent")),
        ("catalog", format!("{HOME}/catalog")),
        ("tenants", "/console/settings/tenants".into()),
        ("API keys", "/console/settings/keys".into()),
        ("users", "/console/settings/users".into()),
        ("profiles", "/console/settings/profiles".into()),
        ("alerts", "/console/settings/alerts".into()),
        ("audit trail", "/console/settings/audit".into()),
    ];
    pages.map(|(page, path)| Read { name: format!("Console: {page}"), path, finds: Finds::Document }).into()
}

/// A name, a query string, and what it should find.
type Filter = (&'static str, String, Finds);

/// The filters that events and deliveries share.
fn shared_filters(landmarks: &Landmarks, type_parameter: &str) -> Vec<Filter> {
    let Landmarks { start, after_rare, .. } = landmarks;
    let hour = SignedDuration::from_hours(1);
    vec![
        ("all", String::new(), Finds::Items),
        ("a common type", format!("{type_parameter}=order.filed"), Finds::Items),
        ("a rare type", format!("{type_parameter}=order.rare"), Finds::Items),
        ("type", format!("{type_parameter}=order.never"), Finds::Nothing),
        ("a common tag", "tag=region:eu".into(), Finds::Items),
        ("a rare tag", "tag=order:0".into(), Finds::Items),
        ("tag", "tag=absent".into(), Finds::Nothing),
        ("since", format!("since={start:.3}"), Finds::Items),
        ("since", format!("since={:.3}", Timestamp::now() + hour), Finds::Nothing),
        ("until", format!("until={after_rare:.3}"), Finds::Items),
        ("until", format!("until={:.3}", *start - hour), Finds::Nothing),
        ("a common type and a rare tag", format!("{type_parameter}=order.filed&tag=rare"), Finds::Nothing),
        ("a rare type and a common tag", format!("{type_parameter}=order.rare&tag=region:eu"), Finds::Nothing),
        ("a type and a tag that alternate", format!("{type_parameter}=turn.even&tag=turn.odd"), Finds::Nothing),
    ]
}

fn delivery_filters(landmarks: &Landmarks) -> Vec<Filter> {
    let Landmarks { active_endpoint, quiet_endpoint, even_endpoint, rare_event, unsent_event, .. } = landmarks;
    let mut filters = shared_filters(landmarks, "eventType");
    filters.extend([
        ("endpoint", format!("endpointId={active_endpoint}"), Finds::Items),
        ("endpoint", format!("endpointId={quiet_endpoint}"), Finds::Nothing),
        ("event", format!("eventId={rare_event}"), Finds::Items),
        ("event", format!("eventId={unsent_event}"), Finds::Nothing),
        ("pending", "status=pending".into(), Finds::Items),
        ("succeeded", "status=succeeded".into(), Finds::Items),
        ("retrying", "status=retrying".into(), Finds::Nothing),
        ("dead-lettered", "status=dead_lettered".into(), Finds::Nothing),
        ("cancelled", "status=cancelled".into(), Finds::Nothing),
        ("a busy endpoint and pending", format!("endpointId={active_endpoint}&status=pending"), Finds::Nothing),
        (
            "a busy endpoint and a rare type",
            format!("endpointId={active_endpoint}&eventType=order.rare"),
            Finds::Nothing,
        ),
        ("a quiet endpoint and a common tag", format!("endpointId={quiet_endpoint}&tag=region:eu"), Finds::Nothing),
        (
            "an endpoint and a type that alternate",
            format!("endpointId={even_endpoint}&eventType=turn.odd"),
            Finds::Nothing,
        ),
        ("a common type and dead-lettered", "eventType=order.filed&status=dead_lettered".into(), Finds::Nothing),
    ]);
    filters
}

fn feed_filters() -> Vec<Filter> {
    vec![
        ("all", String::new(), Finds::Items),
        ("a rare type", "types=order.rare".into(), Finds::Items),
        ("types", "types=order.never".into(), Finds::Nothing),
    ]
}
