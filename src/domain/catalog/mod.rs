//! The catalog: which event types exist, what their data looks like, and how it changes between versions.

pub mod entry;
pub mod file;

use std::{collections::BTreeMap, sync::OnceLock};

pub use entry::EventType;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{
    alert,
    error::{Code, Error, Result},
    event::{Event, check_data},
    event_type::{self, Filter},
    input::{self, present},
    json,
    shaping::{patch::Patch, revision::Source, schema::Schema},
    tenant::TenantRef,
    time::Time,
    version::ApiVersion,
};

const MAX_DESCRIPTION_CHARS: usize = 2000;

/// Of a schema, a sample or a patch.
const MAX_DOCUMENT_BYTES: usize = 256 * 1024;

/// A field that is left out keeps its value, and `null` resets it.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EventTypeInput {
    /// Needed in an import. Elsewhere the path names the type.
    #[serde(rename = "type")]
    pub name: Option<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 128)]
    pub object_type: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 2000)]
    pub description: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub live: Option<Option<bool>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Value)]
    pub schema: Option<Option<Box<RawValue>>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Value)]
    pub sample: Option<Option<Box<RawValue>>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub deprecated: Option<Option<bool>>,
    /// Hides it from tenants, and refuses it in new filters. Endpoints that name it already go on getting it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub archived: Option<Option<bool>>,
    /// True, unless stated. With false, the schema only documents the data.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub enforce_schema: Option<Option<bool>>,
    /// Ignored, so that an export can be imported.
    pub last_published_at: Option<Time>,
}

impl EventTypeInput {
    pub fn check(&self, name: &str) -> Result<()> {
        event_type::check(name).map_err(|error| error.at("type"))?;
        if alert::is_reserved(name) {
            return Err(alert::reserved().at("type"));
        }
        for (field, text, most) in
            [("objectType", &self.object_type, 128), ("description", &self.description, MAX_DESCRIPTION_CHARS)]
        {
            text.iter().flatten().try_for_each(|text| input::length(field, text, 0..=most))?;
        }
        for (field, document) in [("schema", &self.schema), ("sample", &self.sample)] {
            document.iter().flatten().try_for_each(|document| check_document(field, document))?;
        }
        if let Some(Some(schema)) = &self.schema
            && self.enforce_schema != Some(Some(false))
        {
            Schema::compile(schema.get()).map_err(|why| Error::invalid("schema", why))?;
        }
        Ok(())
    }

    /// A schema or sample that was within the limit can be past it once a form or an editor has indented it.
    pub fn unindent_large_documents(&mut self) {
        let documents = [&mut self.schema, &mut self.sample].into_iter().flatten().flatten();
        for document in documents.filter(|document| document.get().len() > MAX_DOCUMENT_BYTES) {
            *document = RawValue::from_string(json::compact(document.get())).expect("only white space has gone");
        }
    }

    pub fn apply(self, name: String, stored: Option<EventType>) -> EventType {
        let stored = stored.unwrap_or_else(|| EventType::named(name));
        EventType {
            name: stored.name,
            object_type: self.object_type.unwrap_or(stored.object_type),
            description: self.description.unwrap_or(stored.description),
            live: self.live.map_or(stored.live, |live| live.unwrap_or(true)),
            schema: self.schema.unwrap_or(stored.schema),
            sample: self.sample.unwrap_or(stored.sample),
            deprecated: self.deprecated.map_or(stored.deprecated, Option::unwrap_or_default),
            archived: self.archived.map_or(stored.archived, Option::unwrap_or_default),
            enforce_schema: self.enforce_schema.map_or(stored.enforce_schema, |enforce| enforce.unwrap_or(true)),
        }
    }
}

fn check_document(field: &str, document: &RawValue) -> Result<()> {
    input::count(field, document.get().len(), 0..=MAX_DOCUMENT_BYTES, "bytes")?;
    check_data(document.get(), MAX_DOCUMENT_BYTES).map_err(|error| error.at(field))
}

/// For each type, the JSON Patch that turns a version's data into that of the version before.
pub type Downgrades = IndexMap<String, Box<RawValue>>;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Version {
    pub version: ApiVersion,
    /// For each type, the JSON Patch that turns this version's data into that of the version before.
    #[serde(default)]
    #[schema(value_type = crate::domain::shaping::patch::openapi::PatchesByType)]
    pub downgrades: Downgrades,
}

impl Version {
    pub fn patches(&self) -> Result<BTreeMap<String, Patch>> {
        if self.version == ApiVersion::FIRST && !self.downgrades.is_empty() {
            return Err(Error::invalid("downgrades", "must be empty: there is no version before the first."));
        }
        let parse = |name: &String, patch: &RawValue| {
            event_type::check(name).map_err(|error| error.at("downgrades"))?;
            let field = format!("downgrades.{name}");
            check_document(&field, patch)?;
            Ok((name.clone(), Patch::parse(patch.get()).map_err(|why| Error::invalid(field, why))?))
        };
        self.downgrades.iter().map(|(name, patch)| parse(name, patch)).collect()
    }
}

/// The catalog after a number of changes, ready to judge and downgrade events.
#[derive(Debug)]
pub struct Catalog {
    pub changes: i64,
    /// A schema is compiled when it is first needed.
    types: BTreeMap<String, (EventType, OnceLock<Option<Schema>>)>,
    /// As text: a patch is read only when a body is made.
    patches: BTreeMap<ApiVersion, BTreeMap<String, Source>>,
}

impl Catalog {
    pub fn new(changes: i64, types: Vec<EventType>, versions: &[Version]) -> Self {
        let types = types.into_iter().map(|entry| (entry.name.clone(), (entry, OnceLock::new()))).collect();
        let sources = |version: &Version| {
            version.downgrades.iter().map(|(name, patch)| (name.clone(), Source::new(patch.get()))).collect()
        };
        Self { changes, types, patches: versions.iter().map(|version| (version.version, sources(version))).collect() }
    }

    /// The declared types that are not archived, by name.
    pub fn listed(&self) -> impl Iterator<Item = &EventType> {
        self.types.values().map(|(entry, _)| entry).filter(|entry| !entry.archived)
    }

    pub fn current_version(&self) -> ApiVersion {
        self.patches.last_key_value().map_or(ApiVersion::FIRST, |(version, _)| *version)
    }

    /// Oldest first.
    pub fn versions(&self) -> impl Iterator<Item = ApiVersion> {
        self.patches.keys().copied()
    }

    pub fn version_or_current(&self, stated: Option<ApiVersion>) -> Result<ApiVersion> {
        let current = self.current_version();
        match stated {
            Some(version) if !self.patches.contains_key(&version) => {
                let detail = format!("{version} is not in the catalog. Add it there, or use {current}.");
                Err(Error::invalid("apiVersion", detail))
            }
            _ => Ok(stated.unwrap_or(current)),
        }
    }

    /// The patches that lead from one version down to an older one, newest first.
    pub fn downgrades(&self, event_type: &str, from: ApiVersion, to: ApiVersion) -> Vec<Source> {
        let between = self.patches.iter().rev().filter(|(version, _)| to < **version && **version <= from);
        between.filter_map(|(_, patches)| patches.get(event_type).cloned()).collect()
    }

    pub fn has_schema(&self, event_type: &str) -> bool {
        self.types.get(event_type).is_some_and(|(entry, _)| entry.enforced_schema().is_some())
    }

    /// A stored schema that no longer compiles refuses nothing, since that is no fault of the event. `check` names it.
    pub fn check_schema(&self, event: &Event) -> Result<()> {
        let Some((EventType { schema: Some(source), enforce_schema: true, .. }, compiled)) =
            self.types.get(&event.event_type)
        else {
            return Ok(());
        };
        if event.api_version != self.current_version() {
            return Ok(());
        }
        let Some(schema) = compiled.get_or_init(|| Schema::compile(source.get()).ok()) else { return Ok(()) };
        schema.check(&json::to_value(&event.data)).map_err(|violation| {
            let detail = format!("breaks the schema of {}: {violation}", event.event_type);
            Error::new(Code::SchemaViolation, detail).at("data")
        })
    }
}

/// The catalog as it applies to one tenant.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub catalog: &'a Catalog,
    pub tenant: &'a TenantRef,
    /// `--strict-catalog`.
    pub strict: bool,
    /// For an import, whose endpoints subscribed before their types were archived.
    pub admits_archived: bool,
}

impl<'a> Rules<'a> {
    /// The types that apply to this tenant, by name. Archived ones too.
    pub fn types(self) -> impl Iterator<Item = &'a EventType> {
        let alerts = if self.tenant.receives_alerts() { alert::event_types() } else { &[] };
        alerts.iter().chain(self.catalog.types.values().map(|(entry, _)| entry))
    }

    /// Checks that a well-formed type may be published, tested or named in a filter, and returns its entry.
    pub fn check_type(self, name: &str) -> Result<Option<&'a EventType>> {
        let entry = match alert::is_reserved(name) {
            true if !self.tenant.receives_alerts() => return Err(alert::reserved()),
            true => self.types().find(|entry| entry.name == name),
            false => self.catalog.types.get(name).map(|(entry, _)| entry),
        };
        match entry {
            Some(entry) if !entry.live => {
                let detail = format!("{name} is coming soon. Use it once the catalog marks it live.");
                Err(Error::new(Code::EventTypeNotLive, detail))
            }
            None if self.strict => Err(undeclared(name)),
            _ => Ok(entry),
        }
    }

    pub fn check_filter(self, text: &str) -> Result<()> {
        match Filter::parse(text)? {
            Filter::Exact(name) => match self.check_type(name)? {
                Some(entry) if entry.archived && !self.admits_archived => {
                    let detail =
                        format!("{name} is archived, and can no longer be subscribed to. Choose another type.");
                    Err(Error::new(Code::EventTypeNotLive, detail))
                }
                _ => Ok(()),
            },
            Filter::Family(_) if alert::is_reserved(text) && !self.tenant.receives_alerts() => Err(alert::reserved()),
            family @ Filter::Family(_)
                if self.strict && !self.types().any(|entry| !entry.archived && family.matches(&entry.name)) =>
            {
                Err(undeclared(text))
            }
            _ => Ok(()),
        }
    }
}

fn undeclared(name: &str) -> Error {
    let detail =
        format!("{name} is not in the catalog, and --strict-catalog is on. Check the spelling, or declare it.");
    Error::new(Code::UnknownEventType, detail)
}
