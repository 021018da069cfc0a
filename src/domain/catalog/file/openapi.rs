//! Event types from the webhooks of an OpenAPI description. A webhook's request body becomes its type's data.

use std::collections::HashSet;

use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use super::{
    CatalogFile, SkippedWebhook,
    bundle::{Bundler, resolve},
    too_large,
};
use crate::domain::{
    catalog::{EventTypeInput, MAX_DESCRIPTION_CHARS},
    error::{Code, Error, Result},
    event_type,
    shaping::schema::subschemas,
};

/// In the public catalog's description a request body is the envelope, so this member of an operation has the rest of
/// the catalog's entry: `schema`, `sample`, `objectType` and `live`.
pub const ENTRY_EXTENSION: &str = "x-event";

const MAX_WEBHOOKS: usize = 5000;

/// Each type gets its own copy of what it refers to, so a small file can come to a large catalog.
const MAX_EXPANDED_BYTES: usize = 32 << 20;

/// How many references in a row may lead to a path item, a request body or an example.
const MAX_HOPS: usize = 8;

const METHODS: [&str; 5] = ["post", "put", "patch", "get", "delete"];

/// A description was written to be read, so nothing says that real events keep to its schemas. Unless they are to be
/// enforced, they are not even compiled.
pub(super) fn read(document: &Value, enforce: bool) -> Result<CatalogFile> {
    // YAML reads a bare 3.0 as a number.
    if !document["openapi"].to_string().trim_matches('"').starts_with("3.") {
        return Err(Error::invalid("openapi", "must be a version of OpenAPI 3, such as 3.1.0."));
    }
    let lists = ["webhooks", "x-webhooks"].into_iter().filter_map(|name| follow(document, &document[name]).ok());
    let webhooks: Vec<_> = lists.filter_map(Value::as_object).flatten().collect();
    if webhooks.is_empty() {
        let detail = "The description has no webhooks. They go under `webhooks`, or in OpenAPI 3.0 under `x-webhooks`.";
        return Err(Error::new(Code::InvalidRequest, detail));
    }
    if webhooks.len() > MAX_WEBHOOKS {
        return Err(too_large(format_args!("has over {MAX_WEBHOOKS} webhooks")));
    }

    // All are sized before any is checked, since compiling schemas is the slow part.
    let (mut bundler, mut drafts) = (Bundler::new(document), Vec::new());
    for (key, item) in webhooks {
        drafts.push((key, draft(document, &mut bundler, key, item)));
        if bundler.bytes > MAX_EXPANDED_BYTES {
            let size = MAX_EXPANDED_BYTES >> 20;
            return Err(too_large(format_args!("comes to over {size} MiB once each webhook has what it refers to")));
        }
    }

    let (mut file, mut names) = (CatalogFile { is_openapi: true, ..CatalogFile::default() }, HashSet::new());
    for (key, draft) in drafts {
        let draft = draft.map(|(name, entry)| (name, EventTypeInput { enforce_schema: Some(Some(enforce)), ..entry }));
        let checked =
            draft.map_err(|fault| format!("It {fault}.")).and_then(|(name, entry)| match entry.check(&name) {
                Ok(()) if names.insert(name.clone()) => Ok((name, entry)),
                Ok(()) => Err(format!("An earlier webhook is also called {name}.")),
                Err(Error { field: Some(field), detail, .. }) if field != "type" => {
                    Err(format!("Its {field} {detail}"))
                }
                Err(error) => Err(error.detail),
            });
        match checked {
            Ok(event) => file.events.push(event),
            Err(reason) => file.skipped.push(SkippedWebhook { name: format!("{key:.140}"), reason }),
        }
    }
    Ok(file)
}

/// An `Err` ends the sentence "It…".
fn draft<'a>(
    document: &'a Value,
    bundler: &mut Bundler<'a>,
    key: &'a str,
    item: &'a Value,
) -> Result<(String, EventTypeInput), String> {
    let item = follow(document, item)?;
    let operation = METHODS.iter().find_map(|method| item.get(method)).ok_or("has no `post`, nor another operation")?;
    let mut names = [Some(key), operation["operationId"].as_str()].into_iter().flatten();
    let name = names.find(|name| event_type::check(name).is_ok()).unwrap_or(key).to_owned();

    let texts = [operation, item].into_iter().flat_map(|part| [&part["description"], &part["summary"]]);
    let description = texts.filter_map(Value::as_str).find(|text| !text.trim().is_empty());
    let mut entry = EventTypeInput {
        description: description.map(|text| Some(shortened(text.trim()))),
        deprecated: operation["deprecated"].as_bool().map(Some),
        ..EventTypeInput::default()
    };
    let (schema, sample) = match operation.get(ENTRY_EXTENSION).filter(|own| own["live"].is_boolean()) {
        Some(own) => {
            entry.description = Some(operation["description"].as_str().map(shortened));
            entry.live = Some(own["live"].as_bool());
            entry.object_type = own["objectType"].as_str().map(|text| Some(format!("{text:.200}")));
            let schema = own["schema"]["$ref"].as_str().map(|place| take_back(document, place)).transpose()?;
            bundler.bytes += schema.as_ref().map_or(0, |schema| schema.to_string().len());
            (schema, own.get("sample"))
        }
        None => {
            let body = json_body(document, operation)?;
            (body.get("schema").map(|schema| bundler.bundle(schema)).transpose()?, example(document, body))
        }
    };
    (entry.schema, entry.sample) = (schema.as_ref().map(text).map(Some), sample.map(text).map(Some));
    bundler.bytes += entry.sample.iter().flatten().map(|sample| sample.get().len()).sum::<usize>();
    Ok((name, entry))
}

/// What a Reference Object stands for. Any other value stands for itself.
fn follow<'a>(document: &'a Value, mut value: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..=MAX_HOPS {
        let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
        value = resolve(document, reference)?;
    }
    Err("has references that lead round in a circle".to_owned())
}

/// The Media Type Object of the request, or null if that has no body.
fn json_body<'a>(document: &'a Value, operation: &'a Value) -> Result<&'a Value, String> {
    let content = follow(document, &operation["requestBody"])?["content"].as_object();
    let Some(content) = content.filter(|content| !content.is_empty()) else { return Ok(&Value::Null) };
    let is_json = |media_type: &str| media_type.to_ascii_lowercase().contains("json") || media_type == "*/*";
    let other = || content.iter().find(|(media_type, _)| is_json(media_type)).map(|(_, body)| body);
    content.get("application/json").or_else(other).ok_or_else(|| "has a body that is not JSON".to_owned())
}

/// The first that is in the file: the body's own, or else its schema's.
fn example<'a>(document: &'a Value, body: &'a Value) -> Option<&'a Value> {
    let named = body["examples"].as_object().into_iter().flatten();
    let named = named.filter_map(|(_, example)| follow(document, example).ok()?.get("value"));
    let schemas = [&body["schema"]].into_iter().chain(follow(document, &body["schema"]).ok());
    let of_schema = schemas.flat_map(|schema| [&schema["example"], &schema["examples"][0]]);
    [&body["example"]].into_iter().chain(named).chain(of_schema).find(|example| !example.is_null())
}

/// A schema that the public catalog put at `place`, as it was before.
fn take_back(document: &Value, place: &str) -> Result<Value, String> {
    let mut schema = resolve(document, place)?.clone();
    subschemas::rebase(&mut schema, place, "#");
    Ok(schema)
}

fn shortened(text: &str) -> String {
    match text.chars().nth(MAX_DESCRIPTION_CHARS) {
        Some(_) => text.chars().take(MAX_DESCRIPTION_CHARS - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

fn text(value: &Value) -> Box<RawValue> {
    to_raw_value(value).expect("a `Value` is JSON")
}
