//! The ledger, and its figures.

use std::rc::Rc;

use crate::{
    api::{
        input::{Body, Path, Query},
        reply::{Accepted, Json},
        router::Router,
    },
    domain::{
        delivery::{Delivery, DeliveryDetail, DeliveryQuery},
        error::Result,
        page::Page,
        stats::Stats,
    },
    ops::{
        self, TenantPermit,
        attempt_feed::{AttemptFeed, AttemptFeedQuery},
        deliveries::RedriveInput,
        permit::{ManageWebhooks, ReadWebhooks},
    },
    web::inbound::Connection,
};

type Reader = TenantPermit<ReadWebhooks>;

pub fn routes(router: &mut Router) {
    router.add("GET T/webhooks/deliveries", "listDeliveries", "List deliveries, newest event first", list);
    router.add("GET T/webhooks/deliveries/{id}", "getDelivery", "Get a delivery with its attempts and exact body", get);
    router
        .add("POST T/webhooks/deliveries/{id}/redrive", "redriveDelivery", "Give a delivery a fresh schedule", redrive)
        .needs_idempotency_key();
    router.add_long_poll("GET T/webhooks/attempts", "pollAttempts", "Poll for attempts, as they end", attempts);
    router.add("GET T/webhooks/stats", "getStats", "Get figures for the last 24 hours", stats);
}

async fn list(permit: Reader, _: Path, Query(query): Query<DeliveryQuery>) -> Result<Json<Page<Delivery>>> {
    ops::deliveries::list(&permit, query).await.map(Json)
}

async fn get(permit: Reader, path: Path, (): ()) -> Result<Json<DeliveryDetail>> {
    ops::deliveries::get(&permit, path.id()?).await.map(Json)
}

async fn redrive(
    permit: TenantPermit<ManageWebhooks>,
    path: Path,
    Body(input): Body<RedriveInput>,
) -> Result<Accepted<Delivery>> {
    ops::deliveries::redrive(&permit, path.id()?, input).await.map(Json)
}

async fn attempts(
    permit: Reader,
    Query(query): Query<AttemptFeedQuery>,
    connection: Rc<Connection>,
) -> Result<Json<AttemptFeed>> {
    ops::attempt_feed::poll(&permit, query, connection.hold_long_poll()).await.map(Json)
}

async fn stats(permit: Reader, _: Path, (): ()) -> Result<Json<Stats>> {
    ops::stats::summary(&permit).await.map(Json)
}
