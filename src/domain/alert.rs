//! The events that Hookwell publishes about itself.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use strum::VariantArray;

use super::{
    attempt::Cause,
    catalog::entry::EventType,
    error::{Code, Error},
    ids::EndpointId,
    time::Time,
};

/// For the endpoints that the console connects alerts to: soon at first, since an alert is worth most when it is
/// fresh and the next one waits behind it, and then for about 14 hours.
pub const RETRY_DELAYS_SECONDS: [u32; 25] = [
    5, 10, 15, 30, 30, 60, 60, 60, 120, 120, 300, 300, 600, 600, 900, 1800, 1800, 3600, 3600, 3600, 3600, 7200, 7200,
    7200, 7200,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, strum::Display, strum::EnumString)]
pub enum Alert {
    #[strum(serialize = "hookwell.endpoint.failing")]
    Failing,
    #[strum(serialize = "hookwell.endpoint.paused")]
    Paused,
    #[strum(serialize = "hookwell.endpoint.recovered")]
    Recovered,
    #[strum(serialize = "hookwell.endpoint.deleted")]
    Deleted,
    #[strum(serialize = "hookwell.endpoint.certificate_expiring")]
    CertificateExpiring,
    #[strum(serialize = "hookwell.delivery.dead_lettered")]
    DeadLettered,
    #[strum(serialize = "hookwell.storage.low")]
    StorageLow,
    #[strum(serialize = "hookwell.replica.lagging")]
    ReplicaLagging,
}

impl Alert {
    pub fn description(self) -> &'static str {
        match self {
            Self::Failing => "Five attempts in a row have failed on an endpoint. Raised once, until it recovers.",
            Self::Paused => "Hookwell has paused an endpoint. Its deliveries wait until someone resumes it.",
            Self::Recovered => "An endpoint that was failing or paused has accepted a delivery again.",
            Self::Deleted => "An endpoint that was failing or paused has been deleted, so it will not recover.",
            Self::CertificateExpiring => "An endpoint's client certificate or CA certificate expires within 30 days.",
            Self::DeadLettered => {
                "An endpoint that goes on sending has given up on deliveries. At most hourly, with a count."
            }
            Self::StorageLow => "The disk that holds the data folder is nearly full.",
            Self::ReplicaLagging => "The replica is 30 seconds behind, or Hookwell has had to stop writing to it.",
        }
    }

    /// What a test of this type sends.
    pub fn sample(self, console_url: String, raised_at: Time) -> Box<RawValue> {
        let summary = format!("Sample alert. {}", self.description());
        let count = (self == Self::DeadLettered).then_some(3);
        AlertData { summary, count, console_url, raised_at, ..AlertData::default() }.to_json()
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AlertData {
    /// One line of plain text, for people. It quotes what customers wrote, so escape it for wherever it goes.
    pub summary: String,
    pub tenant_id: Option<String>,
    pub tenant_name: Option<String>,
    pub endpoint_id: Option<EndpointId>,
    pub endpoint_description: Option<String>,
    pub cause: Option<Cause>,
    /// Of the dead letters since the last such alert.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    pub console_url: String,
    /// The event's own time again, for envelopes that leave it out.
    pub raised_at: Time,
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
    let detail = "Types under hookwell.* are the server's own alerts, in the tenant `hookwell`. Choose another name.";
    Error::new(Code::InvalidRequest, detail)
}

/// The alerts as catalog entries.
pub fn event_types() -> &'static [EventType] {
    static TYPES: LazyLock<Vec<EventType>> = LazyLock::new(|| Alert::VARIANTS.iter().copied().map(entry).collect());
    &TYPES
}

fn entry(alert: Alert) -> EventType {
    EventType {
        object_type: Some("alert".to_owned()),
        description: Some(alert.description().to_owned()),
        sample: Some(alert.sample("https://hookwell.example.com/console".to_owned(), Time::default())),
        ..EventType::named(alert.to_string())
    }
}
