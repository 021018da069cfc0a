//! The files that a catalog is imported from: Hookwell's own export, and OpenAPI descriptions with webhooks.
//!
//! Either may be JSON or YAML. Nothing here reads another file or the network, whatever a `$ref` names.

mod bundle;
pub mod openapi;
mod yaml;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;
use utoipa::ToSchema;

use super::{EventTypeInput, Version};
use crate::domain::{
    error::{Code, Error, Result},
    input::{self, Object},
    json::tokens::Tokens,
};

pub const MAX_BYTES: usize = 16 << 20;

/// Of values and member names. Each takes some 70 bytes once parsed, and can be written in two.
const MAX_NODES: usize = 2_000_000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogImport {
    #[schema(value_type = Vec<EventTypeInput>)]
    pub events: Vec<Object<EventTypeInput>>,
    #[schema(value_type = Option<Vec<Version>>)]
    pub versions: Option<Vec<Object<Version>>>,
}

impl CatalogImport {
    /// What an export has and an import passes over.
    pub const READ_ONLY: &[&str] = &["currentApiVersion", "undeclared"];

    /// One bad entry refuses them all. `enforce` replaces each one's `enforceSchema`.
    pub fn checked(self, enforce: Option<bool>) -> Result<CatalogFile> {
        let mut file = CatalogFile::default();
        for (index, Object(mut entry)) in self.events.into_iter().enumerate() {
            entry.enforce_schema = enforce.map(Some).or(entry.enforce_schema);
            entry.unindent_large_documents();
            let name = entry.name.take().ok_or_else(|| Error::invalid("type", "is needed."));
            let name = name.and_then(|name| entry.check(&name).map(|()| name));
            file.events.push((name.map_err(|error| error.at(format_args!("events[{index}]")))?, entry));
        }
        for (index, Object(version)) in self.versions.into_iter().flatten().enumerate() {
            version.patches().map_err(|error| error.at(format_args!("versions[{index}]")))?;
            file.versions.push(version);
        }
        file.versions.sort_by_key(|version| version.version);
        Ok(file)
    }
}

/// A webhook that could not be made into an event type.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SkippedWebhook {
    pub name: String,
    pub reason: String,
}

/// What a file declares. Every entry and version in it has been checked.
#[derive(Debug, Default)]
pub struct CatalogFile {
    pub events: Vec<(String, EventTypeInput)>,
    /// Oldest first.
    pub versions: Vec<Version>,
    pub skipped: Vec<SkippedWebhook>,
    pub is_openapi: bool,
}

impl CatalogFile {
    /// An error's line and column are those of `text`. `enforce` is what was asked for its schemas, if anything.
    pub fn read(text: &str, enforce: Option<bool>) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large(format_args!("is over {} MiB", MAX_BYTES >> 20)));
        }
        if !text.trim_start().starts_with('{') {
            return Self::of_document(yaml::parse(text)?, enforce);
        }
        if Tokens::new(text).filter(|token| !matches!(*token, "," | ":" | "]" | "}")).count() > MAX_NODES {
            return Err(too_large(format_args!("has over {MAX_NODES} names and values")));
        }
        let malformed = |cause| Error::new(Code::InvalidJson, format_args!("The file is not valid JSON: {cause}."));
        let members: IndexMap<String, IgnoredAny> = serde_json::from_str(text).map_err(malformed)?;
        // An export is read as text, which keeps the digits of its samples.
        match members.contains_key("events") && !members.contains_key("openapi") {
            true => input::parse_ignoring::<CatalogImport>(text, CatalogImport::READ_ONLY)?.checked(enforce),
            false => Self::of_document(serde_json::from_str(text).map_err(malformed)?, enforce),
        }
    }

    pub fn of_document(mut document: Value, enforce: Option<bool>) -> Result<Self> {
        let refusal = match ["openapi", "asyncapi", "swagger", "events"].map(|name| document.get(name).is_some()) {
            [true, ..] => return openapi::read(&document, enforce == Some(true)),
            [_, true, ..] => "This is an AsyncAPI document, which cannot be imported. Use OpenAPI 3.0 or 3.1.",
            [_, _, true, _] => "This is Swagger 2.0, which cannot be imported. Convert it to OpenAPI 3.0 or 3.1.",
            [.., true] => {
                if let Value::Object(members) = &mut document {
                    members.retain(|name, _| !CatalogImport::READ_ONLY.contains(&name.as_str()));
                }
                let export = serde_path_to_error::deserialize::<_, CatalogImport>(document);
                return export.map_err(|error| input::misread(&error))?.checked(enforce);
            }
            _ => "The file has neither `openapi` nor `events` at its top. Give an OpenAPI description, or an export.",
        };
        Err(Error::new(Code::InvalidRequest, refusal))
    }
}

fn too_large(how: impl std::fmt::Display) -> Error {
    let fix = "Split it, or leave out what its webhooks do not need.";
    Error::new(Code::PayloadTooLarge, format_args!("The file {how}. {fix}"))
}
