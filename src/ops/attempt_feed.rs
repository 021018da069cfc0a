//! Following a tenant's attempts.
//!
//! Attempts are indexed by their start but written at their end, so a cursor that went by that index alone would skip a
//! slow one. A reader therefore has the tenant's attempts entered in a journal as they are committed. It is given those
//! from before its first request out of the index, and all the others out of the journal.

use std::pin::pin;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    TenantPermit,
    permit::ReadWebhooks,
    polling::{NOW, Wait, expired, mark, without_mark},
};
use crate::{
    domain::{
        attempt::{AttemptSummary, FOLLOWED_FOR},
        error::{Code, Error, Result},
        ids::{DeliveryKey, EndpointKey, EventKey, TenantKey},
        page::page_size,
        tenant::TenantRef,
        time::{HOUR, Time},
    },
    store::{
        Db,
        ledger::followings::{self, AttemptRow, Following},
    },
};

/// After this many pages' worth of attempts that it must pass over, a reply is empty and its cursor has moved on.
const FRUITLESS_READS: usize = 40;

#[derive(Clone, Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AttemptFeedQuery {
    /// The last reply's `cursor`, which lasts for a day, or `now`. Without it, the feed starts at the oldest attempt.
    pub after: Option<String>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// How long to wait for an attempt, if there is none yet.
    #[param(maximum = 30, default = 0)]
    pub wait_seconds: Option<u64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AttemptFeed {
    /// Each attempt comes once, after it has ended.
    pub items: Vec<AttemptSummary>,
    /// Pass it as `after`.
    pub cursor: String,
}

/// `hold` is begun only if there is nothing to tell yet. When it ends, so does the wait.
pub async fn poll(
    permit: &TenantPermit<ReadWebhooks>,
    query: AttemptFeedQuery,
    hold: impl Future<Output = ()>,
) -> Result<AttemptFeed> {
    let limit = page_size(query.limit)?;
    let wait = Wait::new(query.wait_seconds)?;
    let after = query.after.as_deref().map(str::trim);
    let given = after.filter(|text| *text != NOW).map(|text| AttemptCursor::parse(&permit.tenant, text));
    let given = given.transpose().map_err(|error| error.at("after"))?;
    let head = follow(permit).await?;
    let mut cursor = given.unwrap_or(AttemptCursor { backlog: after.is_none().then_some(BEFORE_ALL), ..head });

    let (mut fruitless, mut hold) = (0, pin!(hold));
    loop {
        // Listen before looking, so that an attempt which comes in between is not slept through.
        let next_attempt = permit.app.signals.next_attempt(permit.tenant.key);
        let read = permit.read(move |db, permit| read(db, permit.tenant.key, cursor, limit)).await?;
        cursor = read.cursor;
        fruitless += usize::from(!read.reached_end);
        let is_over = !read.items.is_empty()
            || fruitless == FRUITLESS_READS
            || read.reached_end && !wait.brings(next_attempt, &mut hold).await;
        if is_over {
            return Ok(AttemptFeed { items: read.items, cursor: cursor.write(&permit.tenant) });
        }
    }
}

/// Sees that the journal is kept for another day, which takes a write about once an hour. Returns its end.
async fn follow(permit: &TenantPermit<ReadWebhooks>) -> Result<AttemptCursor> {
    let (tenant, needed_until) = (permit.tenant.key, permit.app.clock.now() + FOLLOWED_FOR);
    let head = move |db: &Db| {
        let following = followings::of_tenant(db, tenant)?.filter(|following| following.ends_at > needed_until);
        following.map(|following| AttemptCursor::at_end(db, following)).transpose()
    };
    if let Some(head) = permit.read(move |db, _| head(db)).await? {
        return Ok(head);
    }
    let write = permit.app.store.write_for(permit.party(), 1, move |tx| {
        followings::keep_until(tx, tenant, needed_until + HOUR)?;
        head(tx)?.ok_or_else(|| Error::not_found("tenant"))
    });
    write.await
}

const BEFORE_ALL: (Time, AttemptRow) =
    (Time::from_millis(i64::MIN), (DeliveryKey { event: EventKey(0), endpoint: EndpointKey(0) }, 0));

/// What a cursor says.
#[derive(Clone, Copy)]
struct AttemptCursor {
    following: i64,
    /// The last entry of the journal that is behind the reader,
    position: i64,
    /// and its time, which tells it from another that has its position after a restore.
    committed_at: Time,
    /// While the reader is still among the attempts from before that entry: the last one that it has passed.
    backlog: Option<(Time, AttemptRow)>,
}

impl AttemptCursor {
    fn at_end(db: &Db, Following { key, last_position, .. }: Following) -> Result<Self> {
        let committed_at = followings::committed_at(db, key, last_position)?.unwrap_or_default();
        Ok(Self { following: key, position: last_position, committed_at, backlog: None })
    }

    fn write(self, tenant: &TenantRef) -> String {
        let mut numbers = vec![self.following, self.position, self.committed_at.millis()];
        if let Some((at, (delivery, number))) = self.backlog {
            numbers.extend([at.millis(), delivery.event.0, delivery.endpoint.0, number.into()]);
        }
        let bytes: Vec<_> = numbers.into_iter().flat_map(i64::to_be_bytes).collect();
        mark(tenant) + &BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    fn parse(tenant: &TenantRef, text: &str) -> Result<Self> {
        let encoded = without_mark(tenant, text)?;
        let parse = || {
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
            let (numbers, []) = bytes.as_chunks() else { return None };
            let numbers: Vec<_> = numbers.iter().copied().map(i64::from_be_bytes).collect();
            let (&[following, position, committed_at], rest) = numbers.split_first_chunk()?;
            let backlog = match *rest {
                [] => None,
                [at, event, endpoint, number] => {
                    let delivery = DeliveryKey { event: EventKey(event), endpoint: EndpointKey(endpoint) };
                    Some((Time::from_millis(at), (delivery, number.try_into().ok()?)))
                }
                _ => return None,
            };
            Some(Self { following, position, committed_at: Time::from_millis(committed_at), backlog })
        };
        parse().ok_or_else(|| Error::new(Code::InvalidCursor, "is not from this feed. Pass a cursor on unchanged."))
    }

    fn check(self, db: &Db, tenant: TenantKey) -> Result<()> {
        let too_old = "is more than a day behind, or from before a restore.";
        let Some(following) = followings::of_tenant(db, tenant)?.filter(|found| found.key == self.following) else {
            return expired(too_old);
        };
        let time_of = |position| followings::committed_at(db, self.following, position);
        if self.position > following.last_position || time_of(self.position)?.is_some_and(|at| at != self.committed_at)
        {
            return expired("is ahead of the data, as happens after a restore.");
        }
        if self.position < following.last_position && time_of(self.position + 1)?.is_none() {
            return expired(too_old);
        }
        Ok(())
    }
}

struct Scan {
    items: Vec<AttemptSummary>,
    cursor: AttemptCursor,
    reached_end: bool,
}

/// Looks at `limit` attempts.
fn read(db: &Db, tenant: TenantKey, mut cursor: AttemptCursor, limit: usize) -> Result<Scan> {
    cursor.check(db, tenant)?;
    let (mut items, mut left) = (Vec::new(), limit);
    if let Some(after) = cursor.backlog {
        let rows = followings::by_start(db, tenant, after, limit)?;
        left -= rows.len();
        cursor.backlog = rows.last().copied().filter(|_| left == 0);
        for (_, row) in rows {
            if !followings::is_entered_after(db, cursor.following, cursor.position, row)? {
                items.extend(followings::summary(db, row)?);
            }
        }
    }
    for (position, committed_at, row) in followings::entries(db, cursor.following, cursor.position, left)? {
        (cursor.position, cursor.committed_at, left) = (position, committed_at, left - 1);
        items.extend(followings::summary(db, row)?);
    }
    Ok(Scan { items, cursor, reached_end: left > 0 })
}
