//! Attempts on their own, rather than within their delivery.

use super::{StoredEvent, find, with_events};
pub use crate::store::ledger::attempt_lists::{AttemptQuery, ListedAttempt};
use crate::{
    domain::{
        error::{Error, Result},
        ids::AttemptId,
        page::{Haul, Paging},
        portal,
    },
    ops::{
        TenantPermit, named,
        permit::{Need, ReadWebhooks},
    },
    store::{
        Db,
        ledger::{
            attempt_lists::{self, AttemptKey},
            deliveries,
        },
    },
};

type Reader = TenantPermit<ReadWebhooks>;

/// An attempt that is not of the named event is not found.
pub(in crate::ops) fn find_attempt<N: Need>(
    db: &Db,
    permit: &TenantPermit<N>,
    event: &str,
    id: AttemptId,
) -> Result<(AttemptKey, ListedAttempt)> {
    let (event, delivery) = (find(db, permit, event)?, deliveries::find(db, permit.tenant.key, id.delivery)?.key);
    let key = AttemptKey { delivery, number: id.number };
    let attempt = attempt_lists::get(db, key)?.filter(|_| delivery.event == event);
    Ok((key, attempt.ok_or_else(|| Error::not_found("attempt"))?))
}

pub async fn get(permit: &Reader, event: String, id: AttemptId) -> Result<ListedAttempt> {
    permit.read(move |db, permit| Ok(worded_for(permit, find_attempt(db, permit, &event, id)?.1))).await
}

/// A customer can do nothing about the server's flags.
fn worded_for(permit: &Reader, mut attempt: ListedAttempt) -> ListedAttempt {
    if permit.caller.is_customer() && attempt.status_code.is_none() {
        attempt.response = portal::before_flag(&attempt.response);
    }
    attempt
}

pub async fn of_event(
    permit: &Reader,
    event: String,
    endpoint: Option<String>,
    query: AttemptQuery,
    paging: Paging,
) -> Result<Haul<ListedAttempt>> {
    let list = permit.read(move |db, permit| {
        let endpoint = endpoint.map(|name| named::endpoints::find(db, permit, &name)).transpose()?;
        let found = attempt_lists::of_event(db, find(db, permit, &event)?, endpoint.map(|it| it.key), &query, paging)?;
        Ok(found.map(|attempt| worded_for(permit, attempt)))
    });
    list.await
}

pub async fn of_endpoint(
    permit: &Reader,
    endpoint: String,
    query: AttemptQuery,
    paging: Paging,
    with_data: bool,
) -> Result<Haul<(ListedAttempt, StoredEvent)>> {
    let list = permit.read(move |db, permit| {
        let endpoint = named::endpoints::find(db, permit, &endpoint)?.key;
        let found = attempt_lists::of_endpoint(db, permit.tenant.key, endpoint, &query, paging)?;
        with_events(db, found.map(|attempt| worded_for(permit, attempt)), paging, with_data, |_, attempt| {
            attempt.event_key
        })
    });
    list.await
}
