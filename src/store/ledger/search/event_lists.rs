//! Finding events for their list, and counting them.

use rusqlite::params;

use crate::{
    crypto::digest::{marker_hash, tenant_hash},
    domain::{
        delivery::{State, Status},
        error::Result,
        event::{EventQuery, EventSummary},
        event_type::Filter,
        ids::{EventKey, TenantKey},
        json::needle::{Excerpt, Needle},
        page::{BoundedCount, Haul, Paging, Total},
    },
    store::{
        Db,
        database::db::{first, pair},
        ledger::{
            events, timeline,
            walk::{self, Selection, Walk, seek::Stretch},
        },
    },
};

/// Each event comes with the place in its data that the query's `contains` found.
pub fn find(
    db: &Db,
    tenant: TenantKey,
    query: &EventQuery,
    paging: Paging,
) -> Result<Haul<(EventSummary, Option<Excerpt>)>> {
    let types = Filter::criterion("type", query.event_type.as_deref())?;
    let needle = query.contains.as_deref().map(Needle::new).transpose()?;
    let markers = query.markers();
    let selection = Selection { types, exact_types: &query.event_types, markers: &markers, only_routed: false };
    let mut walk = Walk::new(db, tenant, selection)?;
    let mut rows = Vec::new();
    for mut stretch in Stretch::of_page(db, query.since, query.until, paging)? {
        while rows.len() < paging.fetch()
            && let Some(key) = walk.next(&mut stretch)?
        {
            let mut excerpt = None;
            if let Some(needle) = &needle {
                let data = events::get(db, key)?.data;
                excerpt = needle.find(&data);
                walk.spend(&stretch, usize::from(excerpt.is_none()), data.len());
                if excerpt.is_none() {
                    continue;
                }
            }
            rows.push(((key.0, 0), (events::summary(db, key)?, excerpt)));
        }
    }
    Ok(Haul { rows, stopped_at: walk.stopped_at })
}

/// `None` unless one index has the answer.
pub fn total(db: &Db, tenant: TenantKey, query: &EventQuery) -> Result<Option<Total>> {
    let filter = Filter::criterion("type", query.event_type.as_deref())?;
    let markers = query.markers();
    let indexes = markers.len() + usize::from(filter != Filter::Everything);
    if query.contains.is_some() || !query.event_types.is_empty() || indexes > 1 {
        return Ok(None);
    }
    let types = walk::indexed_types(db, tenant, filter)?;
    if types.is_none() && filter != Filter::Everything {
        return Ok(None);
    }
    let mut count = BoundedCount::default();
    for keys in timeline::ranges(db, query.since, query.until)? {
        if let [marker] = markers[..] {
            let sql = "SELECT count(*) FROM
                (SELECT 1 FROM event_tags WHERE tag_hash = ? AND event_key >= ? AND event_key < ? LIMIT ?)";
            count.add(|most| db.one(sql, params![marker_hash(tenant, marker), keys.start, keys.end, most], first))?;
        } else if let Some(types) = &types {
            let sql = "SELECT count(*) FROM (SELECT 1 FROM events
                WHERE tenant_key = ? AND type = ? AND routed IN (0, 1) AND key >= ? AND key < ? LIMIT ?)";
            for name in types {
                count.add(|most| db.one(sql, params![tenant, name, keys.start, keys.end, most], first))?;
            }
        } else {
            let sql =
                "SELECT count(*) FROM (SELECT 1 FROM events WHERE tenant_key = ? AND key >= ? AND key < ? LIMIT ?)";
            count.add(|most| db.one(sql, params![tenant, keys.start, keys.end, most], first))?;
        }
    }
    Ok(Some(count.total()))
}

/// Exactly, however many they are.
pub fn count_tagged(db: &Db, tenant: TenantKey, tag: &str) -> Result<u64> {
    db.one("SELECT count(*) FROM event_tags WHERE tag_hash = ?", [tenant_hash(tenant, tag.trim())], first)
}

/// How each of an event's deliveries stands now. One that failed only when it was sent again has succeeded.
pub fn statuses(db: &Db, event: EventKey) -> Result<Vec<Status>> {
    let sql = "SELECT d.state, w.deleted_at IS NOT NULL, d.cycle > 0 AND EXISTS (
                 SELECT 1 FROM attempts a WHERE a.event_key = d.event_key AND a.endpoint_key = d.endpoint_key AND a.cause IS NULL)
               FROM deliveries d CROSS JOIN endpoints w ON w.key = d.endpoint_key WHERE d.event_key = ?";
    db.all(sql, [event], |row| {
        let (state, endpoint_deleted) = pair::<State, bool>(row)?;
        Ok(if state == State::DeadLettered && row.get(2)? { Status::Succeeded } else { state.status(endpoint_deleted) })
    })
}
