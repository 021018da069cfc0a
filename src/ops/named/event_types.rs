//! Catalog entries one at a time, with their times and their annotations.

use serde::Serialize;

use super::Saved;
pub use crate::store::settings::annotated_types::NameRange;
use crate::{
    domain::{
        catalog::{EventType, EventTypeInput},
        error::{Error, Result},
        svix::event_type::{AnnotatedType, Annotations, EventTypeIn},
    },
    ops::{
        Permit,
        permit::{Administer, ReadWebhooks},
    },
    store::{
        Db,
        settings::{annotated_types, catalog},
    },
};

fn sees_archived(permit: &Permit<ReadWebhooks>) -> bool {
    !permit.caller.is_customer()
}

fn find(db: &Db, name: &str) -> Result<AnnotatedType> {
    annotated_types::get(db, name)?.ok_or_else(|| Error::not_found("event type"))
}

pub async fn list(permit: &Permit<ReadWebhooks>, mut range: NameRange) -> Result<Vec<AnnotatedType>> {
    range.includes_archived &= sees_archived(permit);
    permit.read(move |db, _| annotated_types::list(db, &range)).await
}

pub async fn get(permit: &Permit<ReadWebhooks>, name: String) -> Result<AnnotatedType> {
    let found = permit.read(move |db, _| find(db, &name)).await?;
    if found.entry.archived && !sees_archived(permit) { Err(Error::not_found("event type")) } else { Ok(found) }
}

/// What the name must be of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    NoneOrArchived,
    Existing,
    Either,
}

/// Checks the fields against what is stored, and returns that too.
pub(in crate::ops) async fn prepare(
    permit: &Permit<Administer>,
    name: String,
    fields: EventTypeIn,
) -> Result<(Option<AnnotatedType>, EventTypeInput, Annotations)> {
    let asked = name.clone();
    let stored = permit.read(move |db, _| annotated_types::get(db, &asked)).await?;
    let prepare = permit.heavy(move || {
        let (input, annotations) = fields.split(stored.as_ref())?;
        input.check(&name).map(|()| (stored, input, annotations))
    });
    prepare.await?
}

/// All that a save can change, side by side, for the audit trail.
#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    entry: &'a EventType,
    #[serde(flatten)]
    annotations: &'a Annotations,
}

impl<'a> Fields<'a> {
    fn of(stored: &'a AnnotatedType) -> Self {
        Self { entry: &stored.entry, annotations: &stored.annotations }
    }
}

pub async fn save(
    permit: &Permit<Administer>,
    name: String,
    fields: EventTypeIn,
    expected: Expected,
) -> Result<Saved<AnnotatedType>> {
    let (_, input, annotations) = prepare(permit, name.clone(), fields).await?;
    let save = permit.change(move |tx, permit| {
        let stored = annotated_types::get(tx, &name)?;
        match (expected, &stored) {
            (Expected::Existing, None) => return Err(Error::not_found("event type")),
            (Expected::NoneOrArchived, Some(stored)) if !stored.entry.archived => {
                return Err(Error::taken("name"));
            }
            _ => {}
        }
        let entry = input.apply(name.clone(), stored.as_ref().map(|stored| stored.entry.clone()));
        catalog::put_event_type(tx, &entry)?;
        annotated_types::annotate(tx, &name, &annotations)?;
        catalog::changed(tx)?;
        let subject = find(tx, &name)?;
        permit.audit_put(
            tx,
            "event_type.put",
            &name,
            stored.as_ref().map(Fields::of).as_ref(),
            &Fields::of(&subject),
        )?;
        Ok(Saved { subject, is_new: stored.is_none() })
    });
    save.await
}
