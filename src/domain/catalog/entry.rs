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
    /// Still sent, but not for new integrations.
    #[serde(default)]
    pub deprecated: bool,
    /// Hidden from tenants, and refused in new filters.
    #[serde(default)]
    pub archived: bool,
    /// Whether an event that breaks the schema is refused.
    #[serde(default = "enforced")]
    pub enforce_schema: bool,
}

/// The default of `enforceSchema`, which is missing from replies that release 1.0 kept for idempotency keys.
pub fn enforced() -> bool {
    true
}

impl EventType {
    /// A live type of which nothing is known but its name.
    pub fn named(name: String) -> Self {
        Self {
            name,
            object_type: None,
            description: None,
            live: true,
            schema: None,
            sample: None,
            deprecated: false,
            archived: false,
            enforce_schema: true,
        }
    }

    pub fn enforced_schema(&self) -> Option<&RawValue> {
        self.schema.as_deref().filter(|_| self.enforce_schema)
    }
}
