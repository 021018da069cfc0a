//! Event types, which are the catalog's entries.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    errors::QUERY,
    lists::{ListResponse, OrderQuery, Ordering, PagerQuery},
    request::{Body, NoInput, Query, flag, saved},
};
use crate::{
    api::{
        input::Path,
        reply::{Created, Json},
        router::Router,
    },
    domain::{
        error::{Error, Result},
        event_type,
        page::Toward,
        svix::event_type::{AnnotatedType, EventTypeIn, Schemas},
        time::Time,
    },
    ops::{
        Permit, catalog,
        named::{
            Saved,
            event_types::{self, Expected, NameRange},
        },
        permit::{Administer, ReadWebhooks},
    },
};

type Reader = Permit<ReadWebhooks>;
type Admin = Permit<Administer>;

/// Starts an iterator, since a type's own name could start with the sign of one that leads back.
const NAME_MARK: char = '_';

pub fn routes(router: &mut Router) {
    router.add("GET /api/v1/event-type", "listEventTypes", "List event types by name", list);
    router.add(
        "POST /api/v1/event-type",
        "createEventType",
        "Declare an event type, or bring an archived one back",
        create,
    );
    router.add("GET /api/v1/event-type/{event_type_name}", "getEventType", "Get an event type", get);
    router.add("PUT /api/v1/event-type/{event_type_name}", "putEventType", "Declare or replace an event type", put);
    router.add("PATCH /api/v1/event-type/{event_type_name}", "patchEventType", "Change some of its fields", patch);
    router.add("DELETE /api/v1/event-type/{event_type_name}", "deleteEventType", "Archive an event type", delete);
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EventTypeOut {
    name: String,
    description: String,
    archived: bool,
    deprecated: bool,
    #[schema(value_type = Option<HashMap<String, Object>>)]
    schemas: Option<Schemas>,
    feature_flags: Option<Vec<String>>,
    /// The first of `featureFlags`.
    feature_flag: Option<String>,
    group_name: Option<String>,
    created_at: Time,
    updated_at: Time,
}

impl From<AnnotatedType> for EventTypeOut {
    fn from(stored: AnnotatedType) -> Self {
        Self {
            schemas: stored.schemas(),
            name: stored.entry.name,
            description: stored.entry.description.unwrap_or_default(),
            archived: stored.entry.archived,
            deprecated: stored.entry.deprecated,
            feature_flag: stored.annotations.feature_flags.iter().flatten().next().cloned(),
            feature_flags: stored.annotations.feature_flags,
            group_name: stored.annotations.group_name,
            created_at: stored.created_at,
            updated_at: stored.updated_at,
        }
    }
}

#[derive(Deserialize, IntoParams)]
struct TypeFilters {
    #[serde(default, deserialize_with = "flag")]
    include_archived: Option<bool>,
    /// Gives each its schemas.
    #[serde(default, deserialize_with = "flag")]
    with_content: Option<bool>,
}

async fn list(
    permit: Reader,
    _: Path,
    (Query(page), (Query(order), Query(filters))): (Query<PagerQuery>, (Query<OrderQuery>, Query<TypeFilters>)),
) -> Result<Json<ListResponse<EventTypeOut>>> {
    let pager = page.pager(order.order.unwrap_or(Ordering::Ascending))?;
    let foreign = || Error::invalid("iterator", "is not from this list. Pass one on unchanged.").at(QUERY);
    let beyond = pager.place.as_ref().map(|place| place.strip_prefix(NAME_MARK).ok_or_else(foreign)).transpose()?;
    let range = NameRange {
        beyond: beyond.map(str::to_owned),
        is_ascending: pager.toward == Toward::Newer,
        includes_archived: filters.include_archived == Some(true),
        limit: pager.limit + 1,
    };
    let found = event_types::list(&permit, range).await?;
    let done = found.len() <= pager.limit;
    let mut data: Vec<_> = found.into_iter().take(pager.limit).map(EventTypeOut::from).collect();
    if filters.with_content != Some(true) {
        data.iter_mut().for_each(|entry| entry.schemas = None);
    }
    let [near, far] = [data.first(), data.last()].map(|entry| entry.map(|entry| format!("{NAME_MARK}{}", entry.name)));
    Ok(Json(pager.reply(data, near, far, done)))
}

fn checked(name: String) -> Result<String> {
    event_type::check(&name).map(|()| name).map_err(|error| error.at("name"))
}

async fn create(permit: Admin, _: Path, Body(fields): Body<EventTypeIn>) -> Result<Created<EventTypeOut>> {
    let name = checked(fields.name.clone().ok_or_else(|| Error::invalid("name", "is needed."))?)?;
    Ok(Json(event_types::save(&permit, name, fields.whole()?, Expected::NoneOrArchived).await?.subject.into()))
}

async fn get(permit: Reader, path: Path, _: NoInput) -> Result<Json<EventTypeOut>> {
    Ok(Json(event_types::get(&permit, path.text("event_type_name")).await?.into()))
}

async fn put(permit: Admin, path: Path, Body(fields): Body<EventTypeIn>) -> Result<Saved<EventTypeOut>> {
    event_types::save(&permit, checked(path.text("event_type_name"))?, fields.whole()?, Expected::Either)
        .await
        .map(saved)
}

async fn patch(permit: Admin, path: Path, Body(fields): Body<EventTypeIn>) -> Result<Json<EventTypeOut>> {
    Ok(Json(event_types::save(&permit, path.text("event_type_name"), fields, Expected::Existing).await?.subject.into()))
}

#[derive(Deserialize, IntoParams)]
struct DeleteQuery {
    /// Removes its entry altogether.
    #[serde(default, deserialize_with = "flag")]
    expunge: Option<bool>,
}

async fn delete(permit: Admin, path: Path, Query(query): Query<DeleteQuery>) -> Result<()> {
    let name = path.text("event_type_name");
    if query.expunge == Some(true) {
        return catalog::delete_event_type(&permit, name).await;
    }
    let archived = EventTypeIn { archived: Some(true), ..EventTypeIn::default() };
    event_types::save(&permit, name, archived, Expected::Existing).await.map(drop)
}
