//! Rewrites the OpenAPI document so that generated clients are pleasant to use. What it allows stays the same.

use serde_json::{Map, Value, json};

const SCHEMAS: &str = "#/components/schemas/";

pub fn tidy(mut document: Value) -> Value {
    let Value::Object(mut schemas) = document["components"]["schemas"].take() else { return document };
    for operation in values(&mut document["paths"]).flat_map(values) {
        let id = operation["operationId"].as_str().unwrap_or_default().to_owned();
        values(&mut operation["parameters"]).for_each(|parameter| without_null(&mut parameter["schema"]));
        for schema in operation.get_mut("requestBody").into_iter().flat_map(contents) {
            name(schema, format!("{}{}Request", id[..1].to_uppercase(), &id[1..]), &mut schemas);
        }
        values(&mut operation["responses"]).flat_map(contents).for_each(|schema| name_list(schema, &mut schemas));
    }
    schemas.values_mut().for_each(tidy_fields);
    schemas.insert("StringMap".to_owned(), json!({"type": "object", "additionalProperties": {"type": "string"}}));
    schemas.sort_keys();
    document["components"]["schemas"] = schemas.into();
    document
}

/// Of an object or an array.
fn values(value: &mut Value) -> std::vec::IntoIter<&mut Value> {
    match value {
        Value::Object(members) => Vec::from_iter(members.values_mut()),
        Value::Array(items) => Vec::from_iter(items),
        _ => Vec::new(),
    }
    .into_iter()
}

/// The schemas of a request or a reply.
fn contents(message: &mut Value) -> impl Iterator<Item = &mut Value> {
    message.get_mut("content").into_iter().flat_map(values).map(|content| &mut content["schema"])
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("{SCHEMAS}{name}")})
}

/// A parameter can be left out, but a URL has no way to say null.
fn without_null(schema: &mut Value) {
    if schema["type"][1] == "null" {
        schema["type"] = schema["type"][0].take();
    } else if schema["oneOf"][1]["type"] == "null" {
        *schema = schema["oneOf"][0].take();
    }
}

/// An object that has no name gets a type with a made-up one, or none. One with no fields would be taken for empty.
fn name(schema: &mut Value, name: String, schemas: &mut Map<String, Value>) {
    if schema.get("properties").is_some() {
        let whole = std::mem::replace(schema, reference(&name));
        schemas.insert(name, whole);
    } else if schema["type"] == "object" {
        *schema = reference("AnyObject");
        schemas.insert("AnyObject".to_owned(), json!({"type": "object", "additionalProperties": true}));
    }
}

/// A page is named after its items. A bare array has a copy of their schema, which would make a second type.
fn name_list(schema: &mut Value, schemas: &mut Map<String, Value>) {
    if let Some((item, _)) = schemas.iter().find(|(_, named)| **named == schema["items"]) {
        schema["items"] = reference(item);
    }
    let item = schema["properties"]["items"]["items"]["$ref"].as_str().unwrap_or_default();
    let page = format!("{}Page", item.trim_start_matches(SCHEMAS));
    name(schema, page, schemas);
}

fn tidy_fields(schema: &mut Value) {
    schema.get_mut("allOf").into_iter().flat_map(values).for_each(tidy_fields);
    for field in schema.get_mut("properties").into_iter().flat_map(values) {
        let mut description = Vec::from_iter(field["description"].as_str().map(str::to_owned));
        // Generators take a field with a default for one that is always there, and so make callers give it.
        let default = field.as_object_mut().and_then(|keywords| keywords.shift_remove("default"));
        description.extend(default.map(|default| format!("Default: {default}.")));
        if field["additionalProperties"] == json!({"type": "string"}) {
            *field = match field["type"][1] == "null" {
                true => json!({"oneOf": [reference("StringMap"), {"type": "null"}]}),
                false => reference("StringMap"),
            };
        }
        if !description.is_empty() {
            field["description"] = description.join(" ").into();
        }
    }
}
