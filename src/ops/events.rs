//! Reading events.

use super::{
    TenantPermit,
    permit::{ReadEvents, ReadWebhooks},
};
use crate::{
    domain::{
        endpoint::Endpoint,
        error::Result,
        event::{EventDetail, EventQuery, EventSummary},
        ids::EventId,
        page::{List, Page, Paging},
        routing::{Skip, Subscription},
    },
    store::{
        ledger::{deliveries, delivery_lists::Describer, events, search::event_lists},
        settings::endpoints,
    },
};

pub async fn list(permit: &TenantPermit<ReadEvents>, query: EventQuery) -> Result<Page<EventSummary>> {
    let paging = Paging::new(List::Events, query.limit, query.cursor.as_deref())?;
    let haul = permit.read(move |db, permit| event_lists::find(db, permit.tenant.key, &query, paging)).await?;
    Ok(Page::from(paging.listing(haul)).map(|(event, _)| event))
}

pub async fn get(permit: &TenantPermit<ReadEvents>, id: EventId) -> Result<EventDetail> {
    let get = permit.read(move |db, permit| {
        let key = events::find(db, permit.tenant.key, id)?;
        let mut describer = Describer::new(db, permit.app.clock.now());
        let deliveries =
            deliveries::of_event(db, key)?.iter().map(|row| describer.describe(row)).collect::<Result<_>>()?;
        Ok(EventDetail { summary: events::summary(db, key)?, data: events::data(db, key)?, deliveries })
    });
    get.await
}

/// Each of the tenant's endpoints, and why today's settings would skip the event, if they would.
pub async fn skips(permit: &TenantPermit<ReadWebhooks>, id: EventId) -> Result<Vec<(Endpoint, Option<Skip>)>> {
    super::endpoints::pay_for_all(permit).await?;
    let read = permit.read(move |db, permit| {
        let key = events::find(db, permit.tenant.key, id)?;
        Ok((events::get(db, key)?, events::markers(db, key)?.channels, endpoints::of_tenant(db, permit.tenant.key)?))
    });
    let ((event, channels, endpoints), now) = (read.await?, permit.app.clock.now());
    let judge = permit.heavy(move || {
        let subscriptions = Vec::from_iter(endpoints.iter().map(Subscription::new));
        let skips = Subscription::each_skips(&subscriptions, &event, &channels).map(|(_, skip)| skip);
        Ok(endpoints.into_iter().map(|endpoint| endpoint.view(now)).zip(skips).collect())
    });
    judge.await?
}
