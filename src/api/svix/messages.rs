//! Messages, which are events.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{
    lists::{ListResponse, MessageFilters, Ordering, PagerQuery},
    request::{Application, Body, ContentQuery, MaybeApplication, NoInput, Query, name},
};
use crate::{
    api::{
        input::Path,
        reply::{Accepted, Json},
        router::Router,
    },
    domain::{
        error::{Error, Result},
        event::{EventQuery, NewEvent},
        ids::EventId,
        input::{self, Object},
        names,
        page::List,
        svix::application::ApplicationIn,
        time::Time,
    },
    ops::{
        erasures,
        history::{self, StoredEvent},
        permit::{ManageTenants, Publish, ReadEvents},
        publish,
    },
};

pub fn routes(router: &mut Router) {
    router.add("POST A/msg", "createMessage", "Publish a message. Answers once it is on disk", create);
    router.add("GET A/msg", "listMessages", "List messages, newest first", list);
    router.add("GET A/msg/{msg_id}", "getMessage", "Get a message by its id or its eventId", get);
    router.add("DELETE A/msg/{msg_id}/content", "expungeMessage", "Remove a message's payload, for good", expunge);
}

/// The payload retention fields are accepted. Every message is kept for `--retention-days`.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MessageIn {
    event_type: String,
    /// Receivers get it byte for byte.
    #[schema(value_type = Object)]
    payload: Box<RawValue>,
    /// Your own id for it, unique in the application while the message is kept.
    event_id: Option<String>,
    #[serde(default, deserialize_with = "input::bounded::<5, _, _>")]
    #[schema(max_items = 5)]
    channels: Vec<String>,
    #[serde(default, deserialize_with = "input::bounded::<10, _, _>")]
    #[schema(max_items = 10)]
    tags: Vec<String>,
    /// Creates the path's application if it does not exist, which needs the scope `tenant:manage`.
    #[schema(value_type = Option<ApplicationIn>)]
    application: Option<Object<ApplicationIn>>,
    /// Refused.
    #[schema(value_type = Option<String>)]
    deliver_at: Option<IgnoredAny>,
    /// Refused.
    #[schema(value_type = Option<Object>)]
    transformations_params: Option<IndexMap<String, IgnoredAny>>,
}

impl MessageIn {
    fn split(self) -> Result<(NewEvent, Option<ApplicationIn>)> {
        if self.deliver_at.is_some() {
            return Err(Error::invalid("deliverAt", "is not supported. Publish the message when it is due."));
        }
        if let Some(params) = self.transformations_params.filter(|params| !params.is_empty()) {
            return Err(match params.contains_key("rawPayload") {
                true => Error::invalid("transformationsParams.rawPayload", "is not supported. Send JSON as `payload`."),
                false => Error::invalid("transformationsParams", "is not supported, since transformations are not."),
            });
        }
        if !self.payload.get().starts_with('{') {
            return Err(Error::invalid("payload", "must be a JSON object."));
        }
        let event = NewEvent {
            external_id: self.event_id.map(|id| names::uid("eventId", &id)).transpose()?,
            channels: names::channels(&self.channels, 5)?,
            tags: self.tags,
            ..NewEvent::new(&self.event_type, self.payload)
        };
        Ok((event, self.application.map(|Object(application)| application)))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageOut {
    id: EventId,
    event_id: Option<String>,
    event_type: String,
    #[schema(value_type = Object)]
    payload: Payload,
    channels: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    /// When it was accepted.
    timestamp: Time,
}

/// The SDKs can read only an object, while Hookwell's own API can publish any value.
#[derive(Serialize)]
#[serde(untagged)]
enum Payload {
    Object(Box<RawValue>),
    Other { value: Box<RawValue> },
    LeftOut {},
}

impl From<Option<Box<RawValue>>> for Payload {
    fn from(data: Option<Box<RawValue>>) -> Self {
        match data {
            Some(data) if data.get().starts_with('{') => Self::Object(data),
            Some(value) => Self::Other { value },
            None => Self::LeftOut {},
        }
    }
}

fn unless_empty(names: Vec<String>) -> Option<Vec<String>> {
    Some(names).filter(|names| !names.is_empty())
}

impl From<StoredEvent> for MessageOut {
    fn from(StoredEvent { summary, data }: StoredEvent) -> Self {
        Self {
            id: summary.id,
            event_id: summary.external_id,
            event_type: summary.event_type,
            payload: data.into(),
            channels: unless_empty(summary.channels),
            tags: unless_empty(summary.tags),
            timestamp: summary.accepted_at,
        }
    }
}

async fn create(
    target: MaybeApplication<Publish>,
    _: Path,
    (Query(content), Body(message)): (Query<ContentQuery>, Body<MessageIn>),
) -> Result<Accepted<MessageOut>> {
    let (event, application) = message.split()?;
    let permit = target.or_create(application).await?;
    // The reply is made from the request, which spares every publish a read.
    let (event_id, channels) = (event.external_id.clone(), unless_empty(event.channels.clone()));
    let tags = unless_empty(event.tags.iter().map(|tag| tag.trim().to_owned()).collect());
    let payload = content.is_wanted().then(|| event.data.clone()).into();
    let receipt = publish::publish(&permit, event).await?;
    if let Some(first) = history::repeated(&permit, &receipt, content.is_wanted()).await? {
        return Ok(Json(first.into()));
    }
    let (id, event_type, timestamp) = (receipt.id, receipt.event_type, receipt.accepted_at);
    Ok(Json(MessageOut { id, event_id, event_type, payload, channels, tags, timestamp }))
}

async fn list(
    Application(permit): Application<ReadEvents>,
    _: Path,
    (Query(page), (Query(filters), Query(content))): (Query<PagerQuery>, (Query<MessageFilters>, Query<ContentQuery>)),
) -> Result<Json<ListResponse<MessageOut>>> {
    let pager = page.of(List::Events, Ordering::Descending)?;
    let query = EventQuery {
        event_types: filters.event_types()?,
        since: filters.since(),
        until: filters.before,
        channel: filters.channel,
        tag: filters.tag,
        ..EventQuery::default()
    };
    let found = history::events(&permit, query, pager.paging, content.is_wanted()).await?;
    Ok(Json(pager.reply(found, MessageOut::from)))
}

async fn get(
    Application(permit): Application<ReadEvents>,
    path: Path,
    Query(content): Query<ContentQuery>,
) -> Result<Json<MessageOut>> {
    Ok(Json(history::event(&permit, name(&path, "msg_id"), content.is_wanted()).await?.into()))
}

async fn expunge(Application(permit): Application<ManageTenants>, path: Path, _: NoInput) -> Result<()> {
    erasures::expunge_data(&permit, name(&path, "msg_id")).await
}
