//! The ways of wrapping an event's data. These bytes are a promise: a stored delivery is wrapped anew
//! for each attempt, and must come out the same in every release.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{event::Event, ids::EventId, input, time::Time, version::ApiVersion};

/// The numbers are stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Envelope {
    Snapshot = 0,
    Compact = 1,
    Bare = 2,
    /// CloudEvents 1.0, in its structured JSON form.
    #[serde(rename = "cloudevents")]
    #[strum(serialize = "cloudevents")]
    CloudEvents = 3,
}

input::by_name!(Envelope);

/// An event as a receiver with the `snapshot` envelope gets it.
// Only for the OpenAPI document. The bytes are made below.
#[derive(ToSchema)]
pub struct SnapshotEnvelope {
    pub id: EventId,
    #[schema(rename = "type")]
    pub event_type: String,
    pub api_version: ApiVersion,
    pub occurred_at: Time,
    pub tenant: String,
    pub livemode: bool,
    pub data: SnapshotData,
}

#[derive(ToSchema)]
pub struct SnapshotData {
    /// The event's data, as it was published.
    pub object: serde_json::Value,
}

impl Envelope {
    /// Wraps `data`, which is the event's own or a downgrade of it to `version`.
    pub fn wrap(self, event: &Event, tenant_id: &str, version: ApiVersion, data: &str) -> String {
        let (head, tail) = self.ends(event, tenant_id, version);
        [&head, data, tail].concat()
    }

    /// What comes before the data, and what comes after it.
    pub fn ends(self, event: &Event, tenant_id: &str, version: ApiVersion) -> (String, &'static str) {
        // Ids, types, tenant ids and times hold no character that JSON escapes.
        let Event { id, event_type, occurred_at, livemode, .. } = event;
        match self {
            Self::Snapshot => {
                let head = format!(
                    r#"{{"id":"{id}","type":"{event_type}","api_version":"{version}","occurred_at":"{occurred_at}","tenant":"{tenant_id}","livemode":{livemode},"data":{{"object":"#
                );
                (head, "}}")
            }
            Self::Compact => {
                let test = if *livemode { "" } else { r#""livemode":false,"# };
                (format!(r#"{{"id":"{id}","type":"{event_type}","created_at":"{occurred_at}",{test}"data":"#), "}")
            }
            Self::Bare => (String::new(), ""),
            Self::CloudEvents => {
                let head = format!(
                    r#"{{"specversion":"1.0","id":"{id}","source":"/tenants/{tenant_id}","type":"{event_type}","time":"{occurred_at}","datacontenttype":"application/json","apiversion":"{version}","livemode":{livemode},"data":"#
                );
                (head, "}")
            }
        }
    }
}
