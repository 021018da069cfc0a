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
        event_type,
        ids::EventId,
        page::{List, Page, Paging},
        routing::{Route, Skip},
    },
    store::{
        ledger::{
            deliveries,
            delivery_lists::Describer,
            events, timeline,
            walk::{Selection, Walk},
        },
        settings::endpoints,
    },
};

pub async fn list(permit: &TenantPermit<ReadEvents>, query: EventQuery) -> Result<Page<EventSummary>> {
    event_type::check_criterion("type", query.event_type.as_deref())?;
    let paging = Paging::new(List::Events, query.limit, query.cursor.as_deref())?;
    let list = permit.read(move |db, permit| {
        let selection =
            Selection { event_type: query.event_type.as_deref(), tag: query.tag.as_deref(), only_routed: false };
        let (mut walk, mut rows) = (Walk::new(db, permit.tenant.key, selection), Vec::new());
        for range in timeline::ranges(db, query.since, query.until)?.into_iter().rev() {
            let mut keys = range.start..range.end.min(paging.before.0);
            while rows.len() < paging.fetch()
                && let Some(key) = walk.next(&mut keys)?
            {
                rows.push(((key.0, 0), events::summary(db, key)?));
            }
        }
        Ok(paging.page_to(rows, walk.stopped_at))
    });
    list.await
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
    let read = permit.read(move |db, permit| {
        let event = events::get(db, events::find(db, permit.tenant.key, id)?)?;
        Ok((event, endpoints::of_tenant(db, permit.tenant.key)?))
    });
    let ((event, endpoints), now) = (read.await?, permit.app.clock.now());
    let judge = permit.heavy(move || {
        let routes = endpoints.iter().map(Route::new).collect::<Result<Vec<_>>>()?;
        let skips = Route::each_skips(&routes, &event).map(|(_, skip)| skip);
        Ok(endpoints.into_iter().map(|endpoint| endpoint.view(now)).zip(skips).collect())
    });
    judge.await?
}
