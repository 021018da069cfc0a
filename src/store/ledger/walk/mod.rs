//! Walking a tenant's events of some types, with some markers, or both.
//!
//! Each filter has an index, and they take turns to leap ahead, so two filters cost what the rarer does. Two that are
//! both common but seldom meet would still cross the whole ledger, so a walk stops once it has wasted enough, and
//! its page ends there.

pub(super) mod seek;

use rusqlite::params;

use self::seek::{Heads, Stretch};
use super::events;
use crate::{
    crypto::digest::{ShortHash, marker_hash},
    domain::{
        error::Result,
        event_type::Filter,
        ids::{EventKey, TenantKey},
        markers::Marker,
        page::Position,
    },
    store::{Db, database::db::first},
};

/// Rows that one page may read in vain.
const MAX_WASTED_ROWS: usize = 10_000;

/// Events' data that one page may read, in vain or not.
const MAX_READ_BYTES: usize = 16 << 20;

/// A family is merged from its types' indexes, at a lookup for each. One with more types than this is cheaper to pick
/// out from among all events.
const MAX_MERGED_TYPES: usize = 200;

/// What one page has used of what it may.
#[derive(Default)]
pub struct Effort {
    wasted_rows: usize,
    read_bytes: usize,
}

impl Effort {
    /// Returns whether the page must end.
    pub fn spend(&mut self, wasted_rows: usize, read_bytes: usize) -> bool {
        self.wasted_rows += wasted_rows;
        self.read_bytes += read_bytes;
        self.wasted_rows >= MAX_WASTED_ROWS || self.read_bytes >= MAX_READ_BYTES
    }
}

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub types: Filter<'a>,
    /// Unless there are none, these take the place of `types`.
    pub exact_types: &'a [String],
    /// An event must have them all.
    pub markers: &'a [Marker<'a>],
    /// Lets a search by type pass over events that have no delivery.
    pub only_routed: bool,
}

/// The types whose indexes hold what `filter` selects. `None` if it takes all events to find that.
pub fn indexed_types(db: &Db, tenant: TenantKey, filter: Filter) -> Result<Option<Vec<String>>> {
    let family = match filter {
        Filter::Everything => return Ok(None),
        Filter::Exact(name) => return Ok(Some(vec![name.to_owned()])),
        Filter::Family(family) => family,
    };
    // `/` is the character after `.`.
    let (start, end, mut types) = (format!("{family}."), format!("{family}/"), Vec::new());
    let sql = "SELECT type FROM events WHERE tenant_key = ? AND type > ? AND type < ? ORDER BY type LIMIT 1";
    while let Some(name) = db.optional(sql, params![tenant, types.last().unwrap_or(&start), end], first::<String>)? {
        if types.len() == MAX_MERGED_TYPES {
            return Ok(None);
        }
        types.push(name);
    }
    Ok(Some(types))
}

pub(super) struct Walk<'a> {
    db: &'a Db<'a>,
    tenant: TenantKey,
    selection: Selection<'a>,
    merged: Option<(Vec<String>, Heads)>,
    markers: Vec<ShortHash>,
    effort: Effort,
    /// Where the next page must go on, if the walk has stopped short.
    pub stopped_at: Option<Position>,
}

impl<'a> Walk<'a> {
    pub fn new(db: &'a Db<'a>, tenant: TenantKey, selection: Selection<'a>) -> Result<Self> {
        let types = match selection.exact_types {
            [] => indexed_types(db, tenant, selection.types)?,
            exact => Some(exact.to_vec()),
        };
        let markers = selection.markers.iter().map(|marker| marker_hash(tenant, *marker)).collect();
        let merged = types.map(|types| {
            let heads = Heads::new(types.len());
            (types, heads)
        });
        Ok(Self { db, tenant, selection, merged, markers, effort: Effort::default(), stopped_at: None })
    }

    /// The first selected event in `stretch`, which then begins after it.
    pub fn next(&mut self, stretch: &mut Stretch) -> Result<Option<EventKey>> {
        let (db, tenant, Selection { types, only_routed, .. }) = (self.db, self.tenant, self.selection);
        'leap: while self.stopped_at.is_none() {
            let mut candidate = None;
            for index in 0..self.markers.len() {
                let Some(marked) = stretch.first_marked(db, self.markers[index])? else { break 'leap };
                stretch.skip_to(marked);
                if candidate.replace(marked).is_some_and(|other| other != marked) {
                    self.spend(stretch, 1, 0);
                    continue 'leap;
                }
            }
            if let Some((names, heads)) = &mut self.merged {
                let read = |name: usize, onward: &Stretch| onward.first_of_type(db, tenant, &names[name], only_routed);
                let (Some(typed), passed) = heads.first_in(stretch, read)? else { break };
                if candidate.replace(typed).is_some_and(|marked| marked != typed) {
                    stretch.skip_to(typed);
                    self.spend(stretch, 1 + passed, 0);
                    continue;
                }
            } else if candidate.is_none() {
                candidate = stretch.first_of_tenant(db, tenant)?;
            }
            let Some(key) = candidate else { break };
            stretch.pass(key);
            if self.merged.is_some()
                || types == Filter::Everything
                || types.matches(&events::summary(db, key)?.event_type)
            {
                return Ok(Some(key));
            }
            self.spend(stretch, 1, 0);
        }
        Ok(None)
    }

    /// Counts what it took to get to the start of `stretch`, and stops there if that is enough for one page.
    pub fn spend(&mut self, stretch: &Stretch, wasted_rows: usize, read_bytes: usize) {
        if self.effort.spend(wasted_rows, read_bytes) && !stretch.keys.is_empty() {
            self.stopped_at = Some(stretch.position());
        }
    }
}
