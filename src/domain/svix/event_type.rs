//! An event type is a catalog entry, with a little more that Hookwell only keeps.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Stated, needed};
use crate::domain::{
    catalog::{EventType, EventTypeInput},
    error::{Error, Result},
    input::present,
    time::Time,
};

/// JSON Schemas, by a version that is usually a number.
pub type Schemas = IndexMap<String, Box<RawValue>>;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventTypeIn {
    /// Needed in a POST. Elsewhere the path names the type.
    pub name: Option<String>,
    /// Needed, except in a PATCH.
    pub description: Option<String>,
    pub archived: Option<bool>,
    pub deprecated: Option<bool>,
    /// JSON Schemas by version. They are kept, and not enforced.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, Object>>)]
    pub schemas: Stated<Schemas>,
    /// Kept, and hides nothing.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>)]
    pub feature_flags: Stated<Vec<String>>,
    /// The older form of `featureFlags`.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub feature_flag: Stated<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub group_name: Stated<String>,
}

/// What Svix's clients say of a type and expect back. Stored as JSON under these names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotations {
    /// The version whose schema is the entry's own.
    pub newest_version: Option<String>,
    pub earlier_schemas: Schemas,
    pub feature_flags: Option<Vec<String>>,
    pub group_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnnotatedType {
    pub entry: EventType,
    pub annotations: Annotations,
    pub created_at: Time,
    pub updated_at: Time,
}

impl AnnotatedType {
    pub fn schemas(&self) -> Option<Schemas> {
        let newest = (self.annotations.newest_version.as_deref().unwrap_or("1").to_owned(), self.entry.schema.clone()?);
        Some(self.annotations.earlier_schemas.clone().into_iter().chain([newest]).collect())
    }
}

impl EventTypeIn {
    pub fn whole(self) -> Result<Self> {
        Ok(Self {
            description: Some(needed("description", self.description)?),
            archived: self.archived.or(Some(false)),
            deprecated: self.deprecated.or(Some(false)),
            schemas: self.schemas.or(Some(None)),
            feature_flags: self.feature_flags.or(Some(None)),
            group_name: self.group_name.or(Some(None)),
            ..self
        })
    }

    /// A schema that comes this way is not enforced, unless it replaces one that somebody had Hookwell enforce.
    pub fn split(self, stored: Option<&AnnotatedType>) -> Result<(EventTypeInput, Annotations)> {
        let mut annotations = stored.map(|stored| stored.annotations.clone()).unwrap_or_default();
        let mut input = EventTypeInput {
            description: self.description.map(|text| Some(text).filter(|text| !text.is_empty())),
            archived: self.archived.map(Some),
            deprecated: self.deprecated.map(Some),
            ..EventTypeInput::default()
        };
        if let Some(schemas) = self.schemas {
            let mut schemas = schemas.unwrap_or_default();
            if schemas.values().any(|schema| !schema.get().starts_with('{')) {
                return Err(Error::invalid("schemas", "must have a JSON Schema, as an object, for each version."));
            }
            // Of two numbers, the one with more digits is the greater.
            schemas.sort_by(|one, _, other, _| (one.len(), one).cmp(&(other.len(), other)));
            let (version, schema) = schemas.pop().unzip();
            (annotations.newest_version, annotations.earlier_schemas, input.schema) = (version, schemas, Some(schema));
            input.enforce_schema = Some(Some(stored.is_some_and(|stored| stored.entry.enforced_schema().is_some())));
        }
        match (self.feature_flags, self.feature_flag) {
            (None, None) => {}
            (flags, flag) => annotations.feature_flags = flags.flatten().or(flag.flatten().map(|flag| vec![flag])),
        }
        annotations.group_name = self.group_name.unwrap_or(annotations.group_name);
        Ok((input, annotations))
    }
}
