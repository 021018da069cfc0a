//! A batch whose events each name their tenant.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use super::{
    event::{MAX_BATCH_EVENTS, NewEvent},
    input,
};

const TENANT_ID: &str = "tenantId";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMixedBatch {
    #[serde(deserialize_with = "input::bounded::<MAX_BATCH_EVENTS, _, _>")]
    #[schema(min_items = 1, max_items = 1000)]
    pub events: Vec<NewTenantEvent>,
}

/// An event's fields, and `tenantId` among them.
#[derive(Debug)]
pub struct NewTenantEvent {
    pub tenant_id: String,
    pub event: NewEvent,
}

/// Not derived, because `flatten` can neither keep the data's bytes nor refuse unknown fields.
impl<'de> Deserialize<'de> for NewTenantEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> Visitor<'de> for Fields {
            type Value = NewTenantEvent;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<NewTenantEvent, A::Error> {
                let mut others = OtherMembers { members, tenant_id: None };
                let event = NewEvent::deserialize(MapAccessDeserializer::new(&mut others))?;
                let tenant_id = others.tenant_id.ok_or_else(|| de::Error::missing_field(TENANT_ID))?;
                Ok(NewTenantEvent { tenant_id: tenant_id.trim().to_owned(), event })
            }
        }

        deserializer.deserialize_map(Fields)
    }
}

/// Keeps `tenantId`, and passes the rest on.
struct OtherMembers<A> {
    members: A,
    tenant_id: Option<String>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OtherMembers<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        while let Some(name) = self.members.next_key::<String>()? {
            if name != TENANT_ID {
                return seed.deserialize(name.into_deserializer()).map(Some);
            }
            if self.tenant_id.replace(self.members.next_value()?).is_some() {
                return Err(de::Error::duplicate_field(TENANT_ID));
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.members.next_value_seed(seed)
    }
}

impl PartialSchema for NewTenantEvent {
    fn schema() -> RefOr<Schema> {
        let RefOr::T(Schema::Object(event)) = NewEvent::schema() else {
            unreachable!("a struct's schema is an object")
        };
        let tenant_id = ObjectBuilder::new().schema_type(Type::String).examples(["default"]);
        let tenant_id = tenant_id.description(Some("A tenant that the key is granted."));
        ObjectBuilder::from(event).property(TENANT_ID, tenant_id).required(TENANT_ID).into()
    }
}

impl ToSchema for NewTenantEvent {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        NewEvent::schemas(schemas);
    }
}
