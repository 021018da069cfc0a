//! Walking a tenant's events of a type, a tag or both, newest first.
//!
//! Each filter has an index, and they take turns to leap ahead, so two filters cost what the rarer does. Two that are
//! both common but seldom meet would still cross the whole ledger, so a walk stops once it has wasted enough, and
//! its page ends there.

use super::{events, timeline::KeyRange};
use crate::{
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        page::Position,
    },
    store::Db,
};

/// Rows that one page may read in vain.
const MAX_WASTED_ROWS: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub event_type: Option<&'a str>,
    pub tag: Option<&'a str>,
    /// Lets a search by type pass over events that have no delivery.
    pub only_routed: bool,
}

pub struct Walk<'a> {
    db: &'a Db<'a>,
    tenant: TenantKey,
    selection: Selection<'a>,
    wasted_rows: usize,
    /// Where the next page must go on, if the walk has stopped short.
    pub stopped_at: Option<Position>,
}

impl<'a> Walk<'a> {
    pub fn new(db: &'a Db<'a>, tenant: TenantKey, selection: Selection<'a>) -> Self {
        Self { db, tenant, selection, wasted_rows: 0, stopped_at: None }
    }

    /// The newest selected event in `keys`, which then end before it.
    pub fn next(&mut self, keys: &mut KeyRange) -> Result<Option<EventKey>> {
        let (db, tenant, Selection { event_type, tag, only_routed }) = (self.db, self.tenant, self.selection);
        let tagged = |tag, keys: &KeyRange| events::with_tag(db, tenant, tag, keys, 1).map(|mut found| found.pop());
        let typed = |name, keys: &KeyRange| events::newest_of_type(db, tenant, name, only_routed, keys);
        while self.stopped_at.is_none() {
            let newest = match (tag, event_type) {
                (Some(tag), _) => tagged(tag, keys)?,
                (None, Some(name)) => typed(name, keys)?,
                (None, None) => events::newest(db, tenant, keys)?,
            };
            let Some(newest) = newest else { break };
            if let (Some(_), Some(name)) = (tag, event_type) {
                let Some(of_type) = typed(name, &(keys.start..newest.0 + 1))? else { break };
                if of_type < newest {
                    self.leap(keys, of_type.0 + 1, 2);
                    continue;
                }
            }
            keys.end = newest.0;
            return Ok(Some(newest));
        }
        Ok(None)
    }

    /// Passes over everything from `end` on. It took `wasted_rows` to learn that nothing there is wanted.
    pub fn leap(&mut self, keys: &mut KeyRange, end: i64, wasted_rows: usize) {
        keys.end = end;
        self.wasted_rows += wasted_rows;
        if self.wasted_rows >= MAX_WASTED_ROWS && !keys.is_empty() {
            self.stopped_at = Some((end, 0));
        }
    }
}
