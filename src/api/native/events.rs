//! Publishing, reading, polling and erasing events.

use std::rc::Rc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    api::{
        input::{Body, Path, Query},
        reply::{Accepted, Json},
        router::Router,
    },
    domain::{
        error::Result,
        event::{EventDetail, EventQuery, EventSummary, NewBatch, NewEvent, Receipt},
        input::Object,
        mixed_batch::NewMixedBatch,
        page::Page,
    },
    ops::{
        self, Permit, TenantPermit,
        erasures::{Erased, ErasureInput},
        feed::{Feed, FeedQuery},
        permit::{ManageTenants, Publish, ReadEvents},
    },
    web::inbound::Connection,
};

pub fn routes(router: &mut Router) {
    router.add("POST T/events", "publishEvent", "Publish an event. Answers once it is on disk", publish);
    router.add("GET T/events", "listEvents", "List events, newest first", list);
    router.add("POST T/events/batch", "publishBatch", "Publish up to 1,000 events, all or none", publish_batch).bulk();
    let line = "POST /api/v1/events/batch";
    router
        .add(line, "publishMixedBatch", "Publish up to 1,000 events of any tenants, all or none", publish_mixed)
        .bulk();
    router.add("GET T/events/{id}", "getEvent", "Get an event with its data and deliveries", get);
    router.add_long_poll("GET T/feed", "pollFeed", "Poll for events, in accepted order", feed);
    router.add("POST T/erasures", "eraseEvents", "Erase events by tag or id, from the files too", erase);
}

async fn publish(permit: TenantPermit<Publish>, _: Path, Body(event): Body<NewEvent>) -> Result<Accepted<Receipt>> {
    ops::publish::publish(&permit, event).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct Receipts {
    /// In the order of the batch.
    items: Vec<Receipt>,
}

async fn publish_batch(
    permit: TenantPermit<Publish>,
    _: Path,
    Body(batch): Body<NewBatch>,
) -> Result<Accepted<Receipts>> {
    let events = batch.events.into_iter().map(|Object(event)| event).collect();
    Ok(Json(Receipts { items: ops::publish::publish_batch(&permit, events).await? }))
}

async fn publish_mixed(
    permit: Permit<Publish>,
    _: Path,
    Body(batch): Body<NewMixedBatch>,
) -> Result<Accepted<Receipts>> {
    Ok(Json(Receipts { items: ops::mixed_batch::publish(&permit, batch.events).await? }))
}

async fn list(
    permit: TenantPermit<ReadEvents>,
    _: Path,
    Query(query): Query<EventQuery>,
) -> Result<Json<Page<EventSummary>>> {
    ops::events::list(&permit, query).await.map(Json)
}

async fn get(permit: TenantPermit<ReadEvents>, path: Path, (): ()) -> Result<Json<EventDetail>> {
    ops::events::get(&permit, path.id()?).await.map(Json)
}

async fn feed(
    permit: TenantPermit<ReadEvents>,
    Query(query): Query<FeedQuery>,
    connection: Rc<Connection>,
) -> Result<Json<Feed>> {
    ops::feed::poll(&permit, query, connection.hold_long_poll()).await.map(Json)
}

async fn erase(permit: TenantPermit<ManageTenants>, _: Path, Body(input): Body<ErasureInput>) -> Result<Json<Erased>> {
    ops::erasures::erase(&permit, input).await.map(Json)
}
