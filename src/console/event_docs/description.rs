//! The public catalog as an OpenAPI 3.1 description with `webhooks`. Importing it gives the same types back.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

use super::wire;
use crate::{
    domain::{
        catalog::{EventType, file::openapi::ENTRY_EXTENSION},
        error::{Error, Result},
        event_type, json,
        shaping::schema::subschemas,
    },
    ops::catalog::public::PublicCatalog,
};

/// Its parts are text, so that only one type's schema is parsed at a time.
#[derive(Serialize)]
struct Description<'a> {
    openapi: &'static str,
    info: Value,
    webhooks: IndexMap<&'a str, Box<RawValue>>,
    components: Components<'a>,
}

#[derive(Serialize)]
struct Components<'a> {
    schemas: IndexMap<&'a str, Box<RawValue>>,
}

pub fn write(public: &PublicCatalog) -> Result<String> {
    let (mut webhooks, mut schemas) = (IndexMap::new(), IndexMap::new());
    for entry in public.catalog.listed() {
        // A type's name has only characters that a component's name and a pointer may have.
        let place = format!("#/components/schemas/{}", entry.name);
        if let Some(schema) = &entry.schema {
            let mut schema = json::to_value(schema.get());
            subschemas::rebase(&mut schema, "#", &place);
            schemas.insert(entry.name.as_str(), to_raw_value(&schema).map_err(Error::internal)?);
        }
        let data = if entry.schema.is_some() { json!({"$ref": place}) } else { json!({}) };
        let item = json!({"post": operation(public, entry, &data)});
        webhooks.insert(entry.name.as_str(), to_raw_value(&item).map_err(Error::internal)?);
    }
    let info = object([
        ("title", Some(public.brand.name.as_ref().map_or("Webhooks".into(), |name| format!("{name} webhooks").into()))),
        ("version", Some(json!(public.catalog.current_version()))),
        ("contact", public.brand.support_url.as_ref().map(|url| json!({"url": url}))),
    ]);
    let description = Description { openapi: "3.1.0", info, webhooks, components: Components { schemas } };
    serde_json::to_string(&description).map_err(Error::internal)
}

fn operation(PublicCatalog { catalog, profile, .. }: &PublicCatalog, entry: &EventType, data: &Value) -> Value {
    let parameter = |wire::Header { name, example, meaning }| {
        let schema = json!({"type": "string"});
        json!({"name": name, "in": "header", "required": true, "description": meaning, "schema": schema, "example": example})
    };
    let mut body = json!({"schema": wire::body_schema(profile, &entry.name, data)});
    if let Some(sample) = wire::sample(catalog, profile, entry, catalog.current_version()) {
        body["example"] = json::to_value(&sample);
    }
    let own = [
        ("live", Some(entry.live.into())),
        ("objectType", entry.object_type.as_deref().map(Value::from)),
        ("schema", entry.schema.as_ref().map(|_| data.clone())),
        ("sample", entry.sample.as_ref().map(|sample| json::to_value(sample.get()))),
    ];
    let members = [
        ("operationId", Some(entry.name.as_str().into())),
        ("tags", Some(json!([event_type::family(&entry.name)]))),
        ("summary", Some(format!("{}{}", entry.name, if entry.live { "" } else { " (coming soon)" }).into())),
        ("description", entry.description.as_deref().map(Value::from)),
        ("deprecated", Some(entry.deprecated.into())),
        ("parameters", Some(wire::headers(profile, &entry.name).into_iter().map(parameter).collect())),
        ("requestBody", Some(json!({"required": true, "content": {wire::media_type(profile): body}}))),
        ("responses", Some(json!({"2XX": {"description": "The event has arrived. Any other answer is a failure."}}))),
        (ENTRY_EXTENSION, Some(object(own))),
    ];
    object(members)
}

/// Of the members that have a value.
fn object(members: impl IntoIterator<Item = (&'static str, Option<Value>)>) -> Value {
    members.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
