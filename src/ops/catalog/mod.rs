//! Reading, editing and exporting the catalog.

pub mod import;
pub mod public;
pub mod review;
pub mod withdrawal;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Permit, TenantPermit,
    existing::Existing,
    permit::{Administer, Inspect, ReadWebhooks},
};
use crate::{
    domain::{
        catalog::{EventType, EventTypeInput, Version, entry},
        error::{Error, Result},
        shaping::schema::Schema,
        time::Time,
        version::ApiVersion,
    },
    store::{
        Db, Tx,
        settings::catalog::{self, MAX_UNDECLARED},
    },
};

/// What a tenant can receive.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantCatalog {
    pub current_api_version: ApiVersion,
    pub events: Vec<EventType>,
    /// Oldest first.
    #[serde(skip)]
    pub versions: Vec<ApiVersion>,
    /// For the console, which shows them to users.
    #[serde(skip)]
    pub archived: Vec<EventType>,
}

pub async fn for_tenant(permit: &TenantPermit<ReadWebhooks>) -> Result<TenantCatalog> {
    // What is in memory still serves while storage is failing.
    permit.app.heed_commands().await.ok();
    let catalog = permit.app.catalog().await?;
    let (archived, events) = permit.rules(&catalog).types().cloned().partition(|entry| entry.archived);
    Ok(TenantCatalog {
        current_api_version: catalog.current_version(),
        events,
        versions: catalog.versions().collect(),
        archived,
    })
}

/// The whole catalog. It can be imported as it is.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CatalogExport {
    pub current_api_version: ApiVersion,
    pub events: Vec<DeclaredType>,
    /// Oldest first.
    pub versions: Vec<Version>,
    /// Types that were published without an entry. At most 1,000.
    pub undeclared: Vec<UndeclaredType>,
}

/// Spelled out rather than flattened, which serde cannot do with raw JSON.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeclaredType {
    #[serde(rename = "type")]
    pub name: String,
    pub object_type: Option<String>,
    pub description: Option<String>,
    pub live: bool,
    #[schema(value_type = Value)]
    pub schema: Option<Box<serde_json::value::RawValue>>,
    #[schema(value_type = Value)]
    pub sample: Option<Box<serde_json::value::RawValue>>,
    #[serde(default)]
    pub deprecated: bool,
    #[serde(default)]
    pub archived: bool,
    #[serde(default = "entry::enforced")]
    pub enforce_schema: bool,
    /// Null shows that nothing has emitted it yet.
    pub last_published_at: Option<Time>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndeclaredType {
    #[serde(rename = "type")]
    pub name: String,
    pub last_published_at: Time,
}

pub async fn export(permit: &Permit<Inspect>) -> Result<CatalogExport> {
    permit.read(|db, _| read_export(db)).await
}

fn read_export(db: &Db) -> Result<CatalogExport> {
    let mut published = catalog::last_published(db)?;
    let declare =
        |EventType { name, object_type, description, live, schema, sample, deprecated, archived, enforce_schema }| {
            let last_published_at = published.remove(&name);
            DeclaredType {
                name,
                object_type,
                description,
                live,
                schema,
                sample,
                deprecated,
                archived,
                enforce_schema,
                last_published_at,
            }
        };
    let events = catalog::event_types(db)?.into_iter().map(declare).collect();
    let undeclared = published.into_iter().take(MAX_UNDECLARED);
    let undeclared = undeclared.map(|(name, last_published_at)| UndeclaredType { name, last_published_at }).collect();
    let versions = catalog::versions(db)?;
    let current_api_version = versions.last().map_or(ApiVersion::FIRST, |newest| newest.version);
    Ok(CatalogExport { current_api_version, events, versions, undeclared })
}

pub async fn create_event_type(permit: &Permit<Administer>, name: String, input: EventTypeInput) -> Result<EventType> {
    declare(permit, name, input, Existing::Refuse).await
}

/// Creates or updates.
pub async fn put_event_type(permit: &Permit<Administer>, name: String, input: EventTypeInput) -> Result<EventType> {
    declare(permit, name, input, Existing::Update).await
}

async fn declare(
    permit: &Permit<Administer>,
    name: String,
    input: EventTypeInput,
    existing: Existing,
) -> Result<EventType> {
    if input.name.as_ref().is_some_and(|stated| *stated != name) {
        return Err(Error::invalid("type", "differs from the one in the path. Leave it out."));
    }
    let (name, input) = permit.heavy(|| input.check(&name).map(|()| (name, input))).await??;
    let put = permit.change(move |tx, permit| {
        let stored = catalog::event_type(tx, &name)?;
        existing.check("type", stored.is_some())?;
        catalog::changed(tx)?;
        let entry = save_event_type(tx, name, input)?;
        permit.audit_put(tx, "event_type.put", &entry.name, stored.as_ref(), &entry)?;
        Ok(entry)
    });
    put.await
}

fn save_event_type(tx: &Tx, name: String, input: EventTypeInput) -> Result<EventType> {
    let stored = catalog::event_type(tx, &name)?;
    // A schema that only documented the data has never had to compile.
    let is_unchecked = input.schema.is_none() && stored.as_ref().is_some_and(|stored| !stored.enforce_schema);
    let entry = input.apply(name, stored);
    if let Some(schema) = entry.enforced_schema().filter(|_| is_unchecked) {
        Schema::compile(schema.get()).map_err(|why| Error::invalid("schema", why))?;
    }
    catalog::put_event_type(tx, &entry).map(|()| entry)
}

pub async fn delete_event_type(permit: &Permit<Administer>, name: String) -> Result<()> {
    let delete = permit.change(move |tx, permit| {
        if !catalog::delete_event_type(tx, &name)? {
            return Err(Error::not_found("event type"));
        }
        catalog::changed(tx)?;
        permit.audit(tx, "event_type.delete", &name)
    });
    delete.await
}

pub async fn create_version(permit: &Permit<Administer>, version: Version) -> Result<Version> {
    release(permit, version, Existing::Refuse).await
}

/// Adds the next version, or corrects one.
pub async fn put_version(permit: &Permit<Administer>, version: Version) -> Result<Version> {
    release(permit, version, Existing::Update).await
}

async fn release(permit: &Permit<Administer>, version: Version, existing: Existing) -> Result<Version> {
    version.patches()?;
    let put = permit.change(move |tx, permit| {
        let known = catalog::versions(tx)?;
        let stored = known.iter().find(|stored| stored.version == version.version);
        existing.check("version", stored.is_some())?;
        save_version(tx, &known, &version)?;
        catalog::changed(tx)?;
        permit.audit_put(tx, "version.put", &version.version.to_string(), stored, &version)?;
        Ok(version)
    });
    put.await
}

fn save_version(tx: &Tx, known: &[Version], version: &Version) -> Result<()> {
    check_order(known, version).and_then(|()| catalog::put_version(tx, version))
}

fn check_order(known: &[Version], version: &Version) -> Result<()> {
    let known: Vec<_> = known.iter().map(|stored| stored.version).collect();
    match known.last() {
        Some(current) if version.version < *current && !known.contains(&version.version) => {
            let detail = format!("{} is before the current one, {current}. A new version comes last.", version.version);
            Err(Error::invalid("version", detail))
        }
        _ => Ok(()),
    }
}
