//! What became of messages: attempts, and deliveries as seen from an endpoint or from a message.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    endpoints::EndpointOut,
    errors::QUERY,
    lists::{ListResponse, MessageFilters, Ordering, PagerQuery},
    messages::MessageOut,
    request::{Application, ContentQuery, NoInput, Query, flag, name},
};
use crate::{
    api::{input::Path, reply::Json, router::Router},
    domain::{
        attempt::Trigger,
        delivery::{Delivery, DeliveryQuery, Status},
        error::{Error, Result},
        ids::{AttemptId, EventId},
        page::{Haul, List},
        time::Time,
    },
    ops::{
        erasures,
        history::{
            self,
            attempts::{self, AttemptQuery, ListedAttempt},
        },
        permit::{ManageTenants, ReadWebhooks},
    },
};

type Reader = Application<ReadWebhooks>;

pub fn routes(router: &mut Router) {
    router.add(
        "GET A/attempt/endpoint/{endpoint_id}",
        "listEndpointAttempts",
        "List an endpoint's attempts",
        by_endpoint,
    );
    router.add("GET A/attempt/msg/{msg_id}", "listMessageAttempts", "List a message's attempts", by_message);
    router.add("GET A/msg/{msg_id}/attempt/{attempt_id}", "getAttempt", "Get an attempt", get);
    let line = "DELETE A/msg/{msg_id}/attempt/{attempt_id}/content";
    router.add(line, "expungeAttempt", "Remove an attempt's response, for good", expunge);
    router.add("GET A/endpoint/{endpoint_id}/msg", "listEndpointMessages", "List an endpoint's messages", messages);
    router.add("GET A/msg/{msg_id}/endpoint", "listMessageEndpoints", "List a message's endpoints", destinations);
    router.add("GET A/endpoint/{endpoint_id}/stats", "getEndpointStats", "Count an endpoint's deliveries", stats);
}

/// By Svix's number for each.
const STATUSES: [Status; 5] =
    [Status::Succeeded, Status::Pending, Status::DeadLettered, Status::Retrying, Status::Cancelled];

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MessageStatus {
    /// 0 succeeded, 1 is yet to be tried, 2 failed for good, and 3 will be tried again. An attempt has 0 or 2.
    status: u8,
    status_text: &'static str,
}

impl From<Status> for MessageStatus {
    fn from(status: Status) -> Self {
        let (status, status_text) = match status {
            Status::Succeeded => (0, "success"),
            Status::Pending => (1, "pending"),
            // Older SDKs cannot read a fifth status.
            Status::DeadLettered | Status::Cancelled => (2, "fail"),
            Status::Retrying => (3, "sending"),
        };
        Self { status, status_text }
    }
}

#[derive(Deserialize, IntoParams)]
struct StatusQuery {
    #[param(maximum = 4)]
    status: Option<usize>,
}

impl StatusQuery {
    fn status(&self) -> Result<Option<Status>> {
        let unknown = || Error::invalid("status", "must be from 0 to 4.").at(QUERY);
        self.status.map(|number| STATUSES.get(number).copied().ok_or_else(unknown)).transpose()
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MessageAttemptOut {
    id: AttemptId,
    msg_id: EventId,
    endpoint_id: String,
    url: String,
    /// The first 4 KiB of the response or, if there was none, why.
    response: String,
    /// 0 if there was no response.
    response_status_code: u16,
    response_duration_ms: u32,
    #[serde(flatten)]
    status: MessageStatus,
    /// 0 for its schedule, and 1 for a person.
    trigger_type: u8,
    timestamp: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    msg: Option<MessageOut>,
}

impl MessageAttemptOut {
    fn new(attempt: ListedAttempt, with_content: bool, msg: Option<MessageOut>) -> Self {
        Self {
            id: attempt.id,
            msg_id: attempt.id.delivery.event,
            endpoint_id: attempt.imported_endpoint_id.unwrap_or_else(|| attempt.endpoint_id.to_string()),
            url: attempt.url,
            response: if with_content { attempt.response } else { String::new() },
            response_status_code: attempt.status_code.unwrap_or(0),
            response_duration_ms: attempt.duration_ms,
            status: if attempt.succeeded { Status::Succeeded } else { Status::DeadLettered }.into(),
            trigger_type: u8::from(attempt.trigger == Trigger::Redrive),
            timestamp: attempt.at,
            msg,
        }
    }
}

#[derive(Deserialize, IntoParams)]
struct OutcomeQuery {
    /// 100, 200, 300, 400 or 500, or 0 for no response.
    status_code_class: Option<u16>,
    /// In a message's list, only the attempts to this endpoint.
    endpoint_id: Option<String>,
    /// In an endpoint's list, gives each attempt its message.
    #[serde(default, deserialize_with = "flag")]
    with_msg: Option<bool>,
}

type DeliveryFilters = (Query<PagerQuery>, (Query<MessageFilters>, (Query<ContentQuery>, Query<StatusQuery>)));
type AttemptFilters = (DeliveryFilters, Query<OutcomeQuery>);

fn attempt_query(filters: MessageFilters, status: &StatusQuery, outcome: &OutcomeQuery) -> Result<AttemptQuery> {
    if outcome.status_code_class.is_some_and(|class| class > 500 || class % 100 != 0) {
        return Err(Error::invalid("status_code_class", "must be 0, 100, 200, 300, 400 or 500.").at(QUERY));
    }
    Ok(AttemptQuery {
        status: status.status()?,
        status_code_class: outcome.status_code_class,
        event_types: filters.event_types()?,
        since: filters.since(),
        until: filters.before,
        channel: filters.channel,
        tag: filters.tag,
    })
}

async fn by_endpoint(
    Application(permit): Reader,
    path: Path,
    ((Query(page), (Query(filters), (Query(content), Query(status)))), Query(outcome)): AttemptFilters,
) -> Result<Json<ListResponse<MessageAttemptOut>>> {
    let (pager, query) = (page.of(List::Attempts, Ordering::Descending)?, attempt_query(filters, &status, &outcome)?);
    let (with_content, with_msg) = (content.is_wanted(), outcome.with_msg == Some(true));
    let found =
        attempts::of_endpoint(&permit, name(&path, "endpoint_id"), query, pager.paging, with_msg && with_content);
    let convert =
        |(attempt, event)| MessageAttemptOut::new(attempt, with_content, with_msg.then(|| MessageOut::from(event)));
    let found: Haul<_> = found.await?;
    Ok(Json(pager.reply(found, convert)))
}

async fn by_message(
    Application(permit): Reader,
    path: Path,
    ((Query(page), (Query(filters), (Query(content), Query(status)))), Query(outcome)): AttemptFilters,
) -> Result<Json<ListResponse<MessageAttemptOut>>> {
    let (pager, query) = (page.of(List::Attempts, Ordering::Descending)?, attempt_query(filters, &status, &outcome)?);
    let found = attempts::of_event(&permit, name(&path, "msg_id"), outcome.endpoint_id, query, pager.paging).await?;
    Ok(Json(pager.reply(found, |attempt| MessageAttemptOut::new(attempt, content.is_wanted(), None))))
}

async fn get(Application(permit): Reader, path: Path, _: NoInput) -> Result<Json<MessageAttemptOut>> {
    let attempt = attempts::get(&permit, name(&path, "msg_id"), path.text("attempt_id").parse()?).await?;
    Ok(Json(MessageAttemptOut::new(attempt, true, None)))
}

async fn expunge(Application(permit): Application<ManageTenants>, path: Path, _: NoInput) -> Result<()> {
    erasures::expunge_response(&permit, name(&path, "msg_id"), path.text("attempt_id").parse()?).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeliveryStanding {
    #[serde(flatten)]
    status: MessageStatus,
    next_attempt: Option<Time>,
}

impl From<Delivery> for DeliveryStanding {
    fn from(delivery: Delivery) -> Self {
        Self { status: delivery.status.into(), next_attempt: delivery.next_attempt_at }
    }
}

#[derive(Serialize, ToSchema)]
struct EndpointMessageOut {
    #[serde(flatten)]
    message: MessageOut,
    #[serde(flatten)]
    standing: DeliveryStanding,
}

async fn messages(
    Application(permit): Reader,
    path: Path,
    (Query(page), (Query(filters), (Query(content), Query(status)))): DeliveryFilters,
) -> Result<Json<ListResponse<EndpointMessageOut>>> {
    let pager = page.of(List::Deliveries, Ordering::Descending)?;
    let query = DeliveryQuery {
        status: status.status()?,
        event_types: filters.event_types()?,
        since: filters.since(),
        until: filters.before,
        channel: filters.channel,
        tag: filters.tag,
        ..DeliveryQuery::default()
    };
    let found =
        history::deliveries_to(&permit, name(&path, "endpoint_id"), query, pager.paging, content.is_wanted()).await?;
    Ok(Json(
        pager.reply(found, |(delivery, event)| EndpointMessageOut { message: event.into(), standing: delivery.into() }),
    ))
}

#[derive(Serialize, ToSchema)]
struct MessageEndpointOut {
    #[serde(flatten)]
    endpoint: EndpointOut,
    #[serde(flatten)]
    standing: DeliveryStanding,
}

async fn destinations(
    Application(permit): Reader,
    path: Path,
    Query(page): Query<PagerQuery>,
) -> Result<Json<ListResponse<MessageEndpointOut>>> {
    let pager = page.of(List::Endpoints, Ordering::Descending)?;
    let found = history::deliveries_of(&permit, name(&path, "msg_id"), pager.paging).await?;
    Ok(Json(pager.reply(found, |(delivery, endpoint)| MessageEndpointOut {
        endpoint: endpoint.into(),
        standing: delivery.into(),
    })))
}

#[derive(Deserialize, IntoParams)]
struct SpanQuery {
    since: Option<Time>,
    until: Option<Time>,
}

#[derive(Default, Serialize, ToSchema)]
struct EndpointStats {
    success: u64,
    pending: u64,
    sending: u64,
    fail: u64,
    canceled: u64,
}

async fn stats(Application(permit): Reader, path: Path, Query(span): Query<SpanQuery>) -> Result<Json<EndpointStats>> {
    let mut stats = EndpointStats::default();
    for (state, count) in history::count_deliveries(&permit, name(&path, "endpoint_id"), span.since, span.until).await?
    {
        *match state.status(false) {
            Status::Succeeded => &mut stats.success,
            Status::Pending => &mut stats.pending,
            Status::Retrying => &mut stats.sending,
            Status::DeadLettered => &mut stats.fail,
            Status::Cancelled => &mut stats.canceled,
        } += count;
    }
    Ok(Json(stats))
}
