//! Importing a file into the catalog. An import adds and updates, and removes nothing.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::{CatalogExport, read_export, save_event_type, save_version};
use crate::{
    domain::{
        catalog::{
            Downgrades, EventType, EventTypeInput, Version,
            file::{CatalogFile, CatalogImport, SkippedWebhook},
        },
        error::{Error, Result},
        json,
    },
    ops::{Permit, permit::Administer},
    store::{Db, Tx, settings::catalog},
};

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImportQuery {
    /// Says what would happen, and changes nothing.
    pub dry_run: Option<bool>,
    /// Sets `enforceSchema` on every type in the file. Without it, a schema that an OpenAPI description adds or
    /// changes is not enforced.
    pub enforce_schema: Option<bool>,
}

/// Types that the catalog already has, just as the file has them, are in none of the lists.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub skipped: Vec<SkippedWebhook>,
}

/// An export, as `PUT /catalog` takes it.
pub async fn put(permit: &Permit<Administer>, import: CatalogImport) -> Result<CatalogExport> {
    let CatalogFile { events, versions, .. } = permit.heavy(|| import.checked(None)).await??;
    permit.change(move |tx, permit| save(tx, permit, events, versions).and_then(|()| read_export(tx))).await
}

/// Reads an export or an OpenAPI description, in JSON or YAML.
pub async fn read(permit: &Permit<Administer>, text: String, query: ImportQuery) -> Result<CatalogFile> {
    permit.app.heavy(permit.party(), text.len(), move || CatalogFile::read(&text, query.enforce_schema)).await?
}

pub async fn import(permit: &Permit<Administer>, file: CatalogFile, query: ImportQuery) -> Result<ImportReport> {
    // Comparing large schemas takes long, and the writer would hold up every publish meanwhile.
    let (stored, known) = permit.read(|db, _| Ok((catalog::event_types(db)?, catalog::versions(db)?))).await?;
    let CatalogFile { events, versions, skipped, is_openapi } = file;
    let compare = permit.heavy(move || {
        let mut stored: HashMap<_, _> = stored.into_iter().map(|entry| (entry.name.clone(), entry)).collect();
        let (mut report, mut changes) = (ImportReport { skipped, ..ImportReport::default() }, Vec::new());
        for (name, mut input) in events {
            let before = stored.remove(&name);
            if let Some(before) = &before {
                keep_if_same(&mut input.sample, before.sample.as_deref(), is_openapi);
                let keeps_schema = keep_if_same(&mut input.schema, before.schema.as_deref(), is_openapi);
                if keeps_schema && is_openapi && query.enforce_schema.is_none() {
                    input.enforce_schema = None;
                }
            }
            let after = input.clone().apply(name.clone(), before.clone());
            match before {
                None => report.added.push(name.clone()),
                Some(before) if text(&before)? != text(&after)? => report.updated.push(name.clone()),
                Some(_) => continue,
            }
            changes.push((name, input));
        }
        Ok::<_, Error>((report, changes))
    });
    let (report, changes) = compare.await??;
    if query.dry_run == Some(true) {
        let faults = versions.iter().try_for_each(|version| super::check_order(&known, version));
        return faults.map(|()| report).map_err(|error| error.at("versions"));
    }
    permit.change(move |tx, permit| save(tx, permit, changes, versions).map(|()| report)).await
}

/// Puts the stored schema or sample in place of one that only spells it differently. True if the stored one stays.
fn keep_if_same(given: &mut Option<Option<Box<RawValue>>>, stored: Option<&RawValue>, is_openapi: bool) -> bool {
    let (Some(Some(given)), Some(stored)) = (&mut *given, stored) else { return given.is_none() };
    let is_same = given.get() == stored.get()
        || match is_openapi {
            // Reading a description has rounded its numbers, where an export keeps their digits.
            true => json::to_value(given.get()) == json::to_value(stored.get()),
            false => json::compact(given.get()) == json::compact(stored.get()),
        };
    if is_same {
        *given = stored.to_owned();
    }
    is_same
}

fn text(entry: &EventType) -> Result<String> {
    serde_json::to_string(entry).map_err(Error::internal)
}

fn save(
    tx: &mut Tx,
    permit: &Permit<Administer>,
    events: Vec<(String, EventTypeInput)>,
    versions: Vec<Version>,
) -> Result<()> {
    permit.audit(tx, "catalog.import", &format!("{} types, {} versions", events.len(), versions.len()))?;
    for (name, input) in events {
        save_event_type(tx, name, input)?;
    }
    for version in versions {
        let (known, version) = merged(tx, version)?;
        save_version(tx, &known, &version).map_err(|error| error.at("versions"))?;
    }
    catalog::changed(tx)
}

/// The stored versions, and this one with the downgrades that it has there for types that the file does not name.
fn merged(db: &Db, Version { version, downgrades }: Version) -> Result<(Vec<Version>, Version)> {
    let known = catalog::versions(db)?;
    let kept = known.iter().filter(|stored| stored.version == version).flat_map(|stored| stored.downgrades.clone());
    let mut all: Downgrades = kept.collect();
    for (name, patch) in downgrades {
        if all.get(&name).is_none_or(|stored| json::compact(stored.get()) != json::compact(patch.get())) {
            all.insert(name, patch);
        }
    }
    Ok((known, Version { version, downgrades: all }))
}
