//! What a request looks like when it arrives. Bodies come from the code that wraps real ones, so the two cannot differ.

use serde_json::{Map, Value, json};
use uuid::uuid;

use crate::domain::{
    catalog::{Catalog, EventType},
    event::Event,
    header::Slot,
    ids::EventId,
    json,
    message::EventLabel,
    profile::ProfileDefinition,
    shaping::revision::Revision,
    signature::BodySignature,
    time::Time,
    version::ApiVersion,
};

const EVENT_ID: EventId = EventId(uuid!("019f1d8c6a007c3e9b41d27f5e08a6c4"));
const SENT_AT_SECONDS: i64 = 1_782_907_200;
const TENANT_ID: &str = "your-account";

/// No type can be called this, and no envelope has it.
const DATA_MARK: &str = "…";

pub struct Header {
    pub name: String,
    pub example: String,
    pub meaning: &'static str,
}

/// Those that the profile adds to a request for this type.
pub fn headers(profile: &ProfileDefinition, event_type: &str) -> Vec<Header> {
    let describe = |(name, slot): (String, Slot)| {
        let (example, meaning) = match slot {
            Slot::EventId => (EVENT_ID.to_string(), "The event's id, which is the same on every attempt."),
            Slot::EventType => (event_type.to_owned(), "The event's type."),
            Slot::Timestamp => (SENT_AT_SECONDS.to_string(), "When this attempt was signed, in Unix seconds."),
            Slot::StandardSignature => (
                "v1,<signature>".to_owned(),
                "The Standard Webhooks signature: the base64 HMAC-SHA256 of `<id>.<timestamp>.<body>`. Its key is the \
                 secret after `whsec_`, decoded from base64.",
            ),
            Slot::TimestampedSignature => (
                format!("t={SENT_AT_SECONDS},v1=<signature>"),
                "The hex HMAC-SHA256 of `<t>.<body>`. Its key is the whole secret, as text.",
            ),
            Slot::BodySignature(BodySignature { algorithm, encoding, prefix, .. }) => (
                format!("{}<{algorithm} signature, in {encoding}>", prefix.unwrap_or_default()),
                "An HMAC of the body alone. Its key is the whole secret, as text.",
            ),
            _ => return None,
        };
        Some(Header { name: name.to_ascii_lowercase(), example, meaning })
    };
    profile.headers().into_iter().filter_map(describe).collect()
}

pub fn media_type(profile: &ProfileDefinition) -> &str {
    let usual = EventLabel::new(&event("", ApiVersion::FIRST, ""), profile.envelope).media_type();
    profile.content_type.as_deref().unwrap_or(usual)
}

fn event(event_type: &str, api_version: ApiVersion, data: &str) -> Event {
    let occurred_at = Time::from_millis(SENT_AT_SECONDS * 1000);
    Event {
        id: EVENT_ID,
        event_type: event_type.to_owned(),
        occurred_at,
        api_version,
        livemode: true,
        data: data.into(),
    }
}

/// The body that an endpoint on `version` gets of the type's sample. `None` without one, or if a downgrade fails on it.
pub fn sample(
    catalog: &Catalog,
    profile: &ProfileDefinition,
    entry: &EventType,
    version: ApiVersion,
) -> Option<String> {
    let current = catalog.current_version();
    let downgrades = catalog.downgrades(&entry.name, current, version);
    let revision =
        Revision { envelope: profile.envelope, api_version: version, downgrades, template: None, condition: None };
    revision.make(&event(&entry.name, current, entry.sample.as_ref()?.get()), TENANT_ID).ok()
}

/// A body with a mark in place of its data.
pub fn outline(profile: &ProfileDefinition, event_type: &str, version: ApiVersion) -> String {
    let data = json!(DATA_MARK).to_string();
    profile.envelope.wrap(&event(event_type, version, &data), TENANT_ID, version, &data)
}

/// Where a body has the data, such as `data.object`. Empty if it is the data.
pub fn data_path(profile: &ProfileDefinition) -> String {
    fn find(value: &Value) -> Option<Vec<&str>> {
        let Value::Object(members) = value else { return (value == DATA_MARK).then(Vec::new) };
        members.iter().find_map(|(name, member)| Some([vec![name.as_str()], find(member)?].concat()))
    }
    find(&json::to_value(&outline(profile, "a", ApiVersion::FIRST))).unwrap_or_default().join(".")
}

/// The JSON Schema of a whole body, given that of its data.
pub fn body_schema(profile: &ProfileDefinition, event_type: &str, data: &Value) -> Value {
    fn describe(name: &str, example: &Value, data: &Value) -> Value {
        let text = |description: &str| json!({"type": "string", "description": description});
        match (name, example) {
            (_, mark) if mark == DATA_MARK => data.clone(),
            (_, Value::Object(members)) => {
                let properties = members.iter().map(|(name, member)| (name.clone(), describe(name, member, data)));
                let required = Vec::from_iter(members.keys());
                json!({"type": "object", "required": required, "properties": Map::from_iter(properties)})
            }
            ("id", _) => text("The event's id. An event can arrive twice, so skip one whose id you have handled."),
            ("type", _) => json!({"type": "string", "const": example}),
            ("api_version" | "apiversion", _) => text("The version whose shape the data has."),
            ("tenant" | "source", _) => text("The account that the event belongs to."),
            ("occurred_at" | "created_at" | "time", _) => {
                json!({"type": "string", "format": "date-time", "description": "When it happened. Order events by this."})
            }
            ("livemode", _) => json!({"type": "boolean", "description": "False in a test."}),
            _ => json!({"type": "string"}),
        }
    }
    describe("", &json::to_value(&outline(profile, event_type, ApiVersion::FIRST)), data)
}
