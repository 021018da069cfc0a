//! One event type, as the catalog describes it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventType {
    #[serde(rename = "type")]
    pub name: String,
    pub object_type: Option<String>,
    pub description: Option<String>,
    /// False means coming soon.
    pub live: bool,
    /// A JSON Schema for the current version's data.
    #[schema(value_type = Value)]
    pub schema: Option<Box<RawValue>>,
    #[schema(value_type = Value)]
    pub sample: Option<Box<RawValue>>,
}
