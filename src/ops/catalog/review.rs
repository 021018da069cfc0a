//! Looking for mistakes that the catalog accepts, and that would otherwise show only in a delivery.

use std::collections::BTreeMap;

use crate::{
    domain::{
        catalog::{EventType, Version},
        error::Result,
        event::{EventQuery, check_data},
        ids::EventKey,
        json,
        page::{List, Paging},
        shaping::{patch, schema::Schema},
        version::ApiVersion,
    },
    ops::{Permit, TenantPermit, permit::Inspect},
    store::{
        Db,
        ledger::{events, search::event_lists},
        settings::catalog,
    },
};

#[derive(Default)]
pub struct Review {
    /// Each type whose sample breaks its schema, and where.
    pub broken_samples: BTreeMap<String, String>,
    /// Downgrades for types that are neither declared nor known to have been published.
    pub stray_downgrades: Vec<(ApiVersion, String)>,
}

/// Of one type, or of all.
pub async fn review(permit: &Permit<Inspect>, only: Option<String>) -> Result<Review> {
    let read =
        permit.read(|db, _| Ok((catalog::event_types(db)?, catalog::versions(db)?, catalog::last_published(db)?)));
    let (types, versions, published) = read.await?;
    let review = permit.heavy(move || {
        let is_asked = |name: &String| only.as_ref().is_none_or(|only| only == name);
        let is_known = |name: &String| published.contains_key(name) || types.iter().any(|entry| entry.name == *name);
        let broken = |entry: &EventType| Some((entry.name.clone(), sample_fault(entry)?));
        let downgrades = versions.iter().flat_map(|it| it.downgrades.keys().map(|name| (it.version, name.clone())));
        Review {
            broken_samples: types.iter().filter(|entry| is_asked(&entry.name)).filter_map(broken).collect(),
            stray_downgrades: downgrades.filter(|(_, name)| is_asked(name) && !is_known(name)).collect(),
        }
    });
    review.await
}

fn sample_fault(entry: &EventType) -> Option<String> {
    let (sample, schema) = (entry.sample.as_ref()?, Schema::compile(entry.schema.as_ref()?.get()).ok()?);
    schema.check(&json::to_value(sample.get())).err().map(|violation| violation.to_string())
}

/// The first type that a sample request can publish without being refused.
pub async fn publishable(permit: &Permit<Inspect>) -> Result<Option<EventType>> {
    let types = permit.read(|db, _| catalog::event_types(db)).await?;
    let has_good_data =
        |entry: &EventType| entry.schema.is_none() || (entry.sample.is_some() && sample_fault(entry).is_none());
    permit.heavy(move || types.into_iter().find(|entry| entry.live && !entry.archived && has_good_data(entry))).await
}

/// What one type's downgrade does to some data.
pub struct DowngradeTrial {
    pub event_type: String,
    pub is_declared: bool,
    pub was_published: bool,
    /// `None` if there is no data to try it on.
    pub run: Option<TrialRun>,
}

pub struct TrialRun {
    pub origin: DataOrigin,
    pub before: String,
    /// Or why the patch fails.
    pub after: Result<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DataOrigin {
    Given,
    Sample,
    LatestEvent,
}

/// Tries each of a version's downgrades, saved or not: on `data` if that is given, or else on its type's sample, or
/// else on the tenant's latest event of the type.
pub async fn try_downgrades(
    permit: &TenantPermit<Inspect>,
    version: Version,
    data: Option<String>,
) -> Result<Vec<DowngradeTrial>> {
    if let Some(data) = &data {
        check_data(data, permit.app.config.max_payload_bytes).map_err(|error| error.at("data"))?;
    }
    let (patches, tried) = (version.patches()?, version.version);
    let (stored, published) = permit.read(|db, _| Ok((catalog::versions(db)?, catalog::last_published(db)?))).await?;
    let later = stored.iter().rev().filter(|it| it.version > tried).map(|it| Ok((it.version, it.patches()?)));
    let mut later = later.collect::<Result<Vec<_>>>()?;
    let mut trials = Vec::new();
    for (event_type, patch) in patches {
        let (name, given) = (event_type.clone(), data.clone());
        let (is_declared, input) = permit.read(move |db, permit| input(db, permit, name, given, tried)).await?;
        let above: Vec<_> = later.iter_mut().filter_map(|(it, all)| Some((*it, all.remove(&event_type)?))).collect();
        let run = permit.heavy(move || {
            let (origin, data, shape) = input?;
            // Data of a later version comes down to this one first, as it would on its way to an endpoint.
            let above = above.iter().filter(|(version, _)| shape.is_none_or(|shape| *version <= shape));
            let before = patch::apply(&data, above.map(|(_, patch)| patch)).ok()?;
            Some(TrialRun { origin, after: patch::apply(&before, [&patch]).map_err(|why| why.to_string()), before })
        });
        let run = run.await?;
        trials.push(DowngradeTrial {
            is_declared,
            was_published: published.contains_key(&event_type),
            event_type,
            run,
        });
    }
    Ok(trials)
}

/// Data, with the version whose shape it has unless that is the current one.
type Input = (DataOrigin, String, Option<ApiVersion>);

/// Whether the type is declared, and the best data that there is for it.
fn input(
    db: &Db,
    permit: &TenantPermit<Inspect>,
    name: String,
    given: Option<String>,
    tried: ApiVersion,
) -> Result<(bool, Option<Input>)> {
    let entry = catalog::event_type(db, &name)?;
    let is_declared = entry.is_some();
    if let Some(given) = given {
        return Ok((is_declared, Some((DataOrigin::Given, given, Some(tried)))));
    }
    if let Some(sample) = entry.and_then(|entry| entry.sample) {
        return Ok((is_declared, Some((DataOrigin::Sample, sample.get().to_owned(), None))));
    }
    let query = EventQuery { event_type: Some(name), ..EventQuery::default() };
    let latest = event_lists::find(db, permit.tenant.key, &query, Paging::new(List::Events, Some(1), None)?)?;
    let latest = latest.rows.first().map(|((key, _), _)| events::get(db, EventKey(*key))).transpose();
    latest.map(|event| {
        (is_declared, event.map(|it| (DataOrigin::LatestEvent, it.data.to_string(), Some(it.api_version))))
    })
}
