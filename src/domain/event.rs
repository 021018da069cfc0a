//! Events: what a publisher sends, what is kept, and what readers see.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::{
    delivery::Delivery,
    error::{Code, Error, Result},
    event_type,
    ids::EventId,
    input::{self, Object},
    json,
    markers::Marker,
    names,
    time::Time,
    version::ApiVersion,
};

pub const MAX_BATCH_EVENTS: usize = 1000;
const MAX_TAGS: usize = 10;
const MAX_CHANNELS: usize = 5;

/// All that goes into a delivery's body. Immutable.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: EventId,
    pub event_type: String,
    pub occurred_at: Time,
    pub api_version: ApiVersion,
    pub livemode: bool,
    /// JSON, byte for byte as published.
    pub data: Box<str>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewEvent {
    #[serde(rename = "type")]
    #[schema(pattern = r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$", max_length = 128, example = "booking.created")]
    pub event_type: String,
    /// Any JSON value. Receivers get it byte for byte.
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
    /// Now, if left out.
    pub occurred_at: Option<Time>,
    /// The shape that `data` has. The current version, if left out.
    pub api_version: Option<ApiVersion>,
    /// For finding and erasing the event. Receivers do not get them.
    #[serde(default, deserialize_with = "input::bounded::<MAX_TAGS, _, _>")]
    #[schema(max_items = 10)]
    pub tags: Vec<String>,
    /// An endpoint that names channels gets only events that share one.
    #[serde(default, deserialize_with = "input::bounded::<MAX_CHANNELS, _, _>")]
    #[schema(max_items = 5)]
    pub channels: Vec<String>,
    /// Your own id for it. While it is kept, another event of the tenant with the same one is refused.
    #[schema(min_length = 1, max_length = 256)]
    pub external_id: Option<String>,
    /// An `ordered` endpoint gets events with the same key one at a time.
    #[schema(min_length = 1, max_length = 255)]
    pub ordering_key: Option<String>,
    /// In a batch, what the `Idempotency-Key` header is to a single event.
    #[schema(min_length = 1, max_length = 255)]
    pub idempotency_key: Option<String>,
}

impl NewEvent {
    pub fn new(event_type: &str, data: Box<RawValue>) -> Self {
        Self {
            event_type: event_type.to_owned(),
            data,
            occurred_at: None,
            api_version: None,
            tags: Vec::new(),
            channels: Vec::new(),
            external_id: None,
            ordering_key: None,
            idempotency_key: None,
        }
    }

    /// Checks all that does not depend on the catalog, and trims the names.
    pub fn check(&mut self, max_payload_bytes: usize) -> Result<()> {
        event_type::check(&self.event_type).map_err(|error| error.at("type"))?;
        check_data(self.data.get(), max_payload_bytes).map_err(|error| error.at("data"))?;
        input::count("tags", self.tags.len(), 0..=MAX_TAGS, "tags")?;
        for (index, tag) in self.tags.iter_mut().enumerate() {
            *tag = tag.trim().to_owned();
            input::length(format_args!("tags[{index}]"), tag, 1..=128)?;
        }
        self.channels = names::channels(&self.channels, MAX_CHANNELS)?;
        if let Some(id) = &mut self.external_id {
            *id = id.trim().to_owned();
            input::length("externalId", id, 1..=256)?;
        }
        for (field, key) in [("orderingKey", &self.ordering_key), ("idempotencyKey", &self.idempotency_key)] {
            key.as_ref().map_or(Ok(()), |key| input::length(field, key, 1..=255))?;
        }
        Ok(())
    }
}

pub fn check_data(data: &str, max_bytes: usize) -> Result<()> {
    if data.len() > max_bytes {
        let fix = "Send a reference instead, or raise --max-payload-bytes.";
        let detail = format!("is {} bytes, over the limit of {max_bytes}. {fix}", data.len());
        return Err(Error::new(Code::PayloadTooLarge, detail));
    }
    if json::nests_deeper_than(data, json::MAX_DEPTH) {
        let detail = format!("nests more than {} levels deep. Flatten it.", json::MAX_DEPTH);
        return Err(Error::new(Code::InvalidRequest, detail));
    }
    Ok(())
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBatch {
    #[serde(deserialize_with = "input::bounded::<MAX_BATCH_EVENTS, _, _>")]
    #[schema(value_type = Vec<NewEvent>, min_items = 1, max_items = 1000)]
    pub events: Vec<Object<NewEvent>>,
}

/// Says that an event is on disk.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub occurred_at: Time,
    /// How many endpoints will get it.
    pub deliveries: usize,
    #[serde(skip)]
    pub accepted_at: Time,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventSummary {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub occurred_at: Time,
    pub api_version: ApiVersion,
    pub tags: Vec<String>,
    pub channels: Vec<String>,
    pub external_id: Option<String>,
    /// Its data has been removed, and it can no longer be sent.
    pub expunged: bool,
    pub livemode: bool,
    #[serde(skip)]
    pub accepted_at: Time,
    /// Deliveries made when it was accepted.
    #[serde(skip)]
    pub fan_out: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EventDetail {
    #[serde(flatten)]
    pub summary: EventSummary,
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
    pub deliveries: Vec<Delivery>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct EventQuery {
    /// A type, or a family such as `order.*`.
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    pub tag: Option<String>,
    pub channel: Option<String>,
    #[serde(rename = "externalId")]
    pub external_id: Option<String>,
    /// Any of these exact types, in place of `type`.
    #[serde(skip)]
    #[param(ignore)]
    pub event_types: Vec<String>,
    /// Text in the event's data, in any letter case. A page ends early when it has read enough, so follow `nextCursor`.
    #[param(min_length = 1, max_length = 256)]
    pub contains: Option<String>,
    /// Accepted at or after this time.
    pub since: Option<Time>,
    /// Accepted before this time.
    pub until: Option<Time>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// The previous page's `nextCursor`.
    pub cursor: Option<String>,
}

impl EventQuery {
    pub fn markers(&self) -> Vec<Marker<'_>> {
        Marker::asked(self.external_id.as_deref(), self.tag.as_deref(), self.channel.as_deref())
    }
}
