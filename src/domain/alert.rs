//! The events that Hookwell publishes about itself.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use strum::VariantArray;

use super::{
    attempt::Cause,
    catalog::EventType,
    error::{Code, Error},
    ids::EndpointId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, strum::Display)]
pub enum Alert {
    #[strum(serialize = "hookwell.endpoint.failing")]
    Failing,
    #[strum(serialize = "hookwell.endpoint.paused")]
    Paused,
    #[strum(serialize = "hookwell.endpoint.recovered")]
    Recovered,
    #[strum(serialize = "hookwell.storage.low")]
    StorageLow,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AlertData {
    pub summary: String,
    pub tenant_id: Option<String>,
    pub endpoint_id: Option<EndpointId>,
    pub cause: Option<Cause>,
    pub console_url: String,
}

impl AlertData {
    pub fn to_json(&self) -> Box<RawValue> {
        to_raw_value(self).expect("a struct of strings is JSON")
    }
}

pub fn is_reserved(event_type: &str) -> bool {
    event_type.starts_with("hookwell.")
}

pub fn reserved() -> Error {
    let detail = "Types under hookwell.* are Hookwell's own alerts, in the tenant `hookwell`. Choose another name.";
    Error::new(Code::InvalidRequest, detail)
}

/// The alerts as catalog entries.
pub fn event_types() -> &'static [EventType] {
    static TYPES: LazyLock<Vec<EventType>> = LazyLock::new(|| Alert::VARIANTS.iter().copied().map(entry).collect());
    &TYPES
}

fn entry(alert: Alert) -> EventType {
    let description = match alert {
        Alert::Failing => "Five attempts in a row have failed on an endpoint. Raised once, until it recovers.",
        Alert::Paused => "Hookwell has paused an endpoint. Its deliveries wait until someone resumes it.",
        Alert::Recovered => "A failing endpoint has accepted a delivery again.",
        Alert::StorageLow => "The disk that holds the data folder is nearly full.",
    };
    let sample = AlertData {
        summary: format!("Sample alert. {description}"),
        console_url: "https://hookwell.example.com/console".to_owned(),
        ..AlertData::default()
    };
    EventType {
        name: alert.to_string(),
        object_type: Some("alert".to_owned()),
        description: Some(description.to_owned()),
        live: true,
        schema: None,
        sample: Some(sample.to_json()),
    }
}
