//! Going through event keys in either direction, a lookup at a time.

use std::collections::BinaryHeap;

use rusqlite::params;

use crate::{
    crypto::digest::ShortHash,
    domain::{
        error::Result,
        ids::{EventKey, TenantKey},
        page::{Paging, Position, Toward},
        time::Time,
    },
    store::{
        Db,
        database::db::first,
        ledger::timeline::{self, KeyRange},
    },
};

/// The keys that a list has yet to look at, and the end from which it takes them.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub keys: KeyRange,
    pub toward: Toward,
}

impl Stretch {
    /// What a page may draw on, in the order in which it does.
    pub fn of_page(db: &Db, since: Option<Time>, until: Option<Time>, paging: Paging) -> Result<Vec<Self>> {
        // A cursor can fall among one event's deliveries, and that event then belongs to both sides of it.
        let end = paging.before.0.saturating_add(i64::from(paging.before.1 > 0));
        let clip = |range: KeyRange| range.start.max(paging.from.0)..range.end.min(end);
        let ranges = timeline::ranges(db, since, until)?.into_iter().map(clip).filter(|keys| !keys.is_empty());
        let mut stretches: Vec<_> = ranges.map(|keys| Self { keys, toward: paging.toward }).collect();
        if paging.toward == Toward::Older {
            stretches.reverse();
        }
        Ok(stretches)
    }

    /// Drops what comes before `key`.
    pub fn skip_to(&mut self, key: EventKey) {
        match self.toward {
            Toward::Older => self.keys.end = key.0 + 1,
            Toward::Newer => self.keys.start = key.0,
        }
    }

    /// Drops `key` too.
    pub fn pass(&mut self, key: EventKey) {
        match self.toward {
            Toward::Older => self.keys.end = key.0,
            Toward::Newer => self.keys.start = key.0 + 1,
        }
    }

    /// Drops what comes after `key`.
    pub fn end_at(&mut self, key: EventKey) {
        match self.toward {
            Toward::Older => self.keys.start = self.keys.start.max(key.0),
            Toward::Newer => self.keys.end = self.keys.end.min(key.0 + 1),
        }
    }

    /// Where a later page would take it up.
    pub fn position(&self) -> Position {
        (self.toward.pick(self.keys.end, self.keys.start), 0)
    }

    /// The same, and all that lies beyond it.
    fn onward(&self) -> Self {
        Self { keys: self.toward.pick(0..self.keys.end, self.keys.start..i64::MAX), toward: self.toward }
    }

    pub fn first_of_tenant(&self, db: &Db, tenant: TenantKey) -> Result<Option<EventKey>> {
        let sql = self.toward.pick(
            "SELECT key FROM events WHERE tenant_key = ? AND key >= ? AND key < ? ORDER BY key DESC LIMIT 1",
            "SELECT key FROM events WHERE tenant_key = ? AND key >= ? AND key < ? ORDER BY key LIMIT 1",
        );
        db.optional(sql, params![tenant, self.keys.start, self.keys.end], first)
    }

    pub fn first_of_type(&self, db: &Db, tenant: TenantKey, name: &str, only_routed: bool) -> Result<Option<EventKey>> {
        let sql = self.toward.pick(
            "SELECT key FROM events WHERE tenant_key = ?1 AND type = ?2 AND routed = 1 AND key >= ?3 AND key < ?4
             UNION ALL
             SELECT key FROM events WHERE tenant_key = ?1 AND type = ?2 AND routed = 0 AND key >= ?3 AND key < ?4 AND ?5
             ORDER BY key DESC LIMIT 1",
            "SELECT key FROM events WHERE tenant_key = ?1 AND type = ?2 AND routed = 1 AND key >= ?3 AND key < ?4
             UNION ALL
             SELECT key FROM events WHERE tenant_key = ?1 AND type = ?2 AND routed = 0 AND key >= ?3 AND key < ?4 AND ?5
             ORDER BY key LIMIT 1",
        );
        db.optional(sql, params![tenant, name, self.keys.start, self.keys.end, !only_routed], first)
    }

    pub fn first_marked(&self, db: &Db, marker: ShortHash) -> Result<Option<EventKey>> {
        let sql = self.toward.pick(
            "SELECT event_key FROM event_tags WHERE tag_hash = ? AND event_key >= ? AND event_key < ?
             ORDER BY event_key DESC LIMIT 1",
            "SELECT event_key FROM event_tags WHERE tag_hash = ? AND event_key >= ? AND event_key < ?
             ORDER BY event_key LIMIT 1",
        );
        db.optional(sql, params![marker, self.keys.start, self.keys.end], first)
    }
}

/// Merges numbered streams of event keys, reading each only when the list has gone past its head.
pub struct Heads(BinaryHeap<(i64, usize)>);

/// A head is ranked by its key, negated on the way up, so that the next to come is the greatest. This one is ahead of
/// all others and in no stretch, so every stream is read once.
const UNREAD: i64 = i64::MAX;

impl Heads {
    pub fn new(streams: usize) -> Self {
        Self((0..streams).map(|stream| (UNREAD, stream)).collect())
    }

    /// The first key that any stream has in `stretch`, and how many heads turned out to have been read in vain.
    /// From one call to the next, stretches must only move on.
    pub fn first_in(
        &mut self,
        stretch: &Stretch,
        read: impl Fn(usize, &Stretch) -> Result<Option<EventKey>>,
    ) -> Result<(Option<EventKey>, usize)> {
        let (onward, mut passed) = (stretch.onward(), 0);
        while let Some(&(rank, stream)) = self.0.peek()
            && !onward.keys.contains(&rank.abs())
        {
            passed += usize::from(rank != UNREAD);
            self.0.pop();
            self.0.extend(read(stream, &onward)?.map(|key| (stretch.toward.pick(key.0, -key.0), stream)));
        }
        let head = self.0.peek().map(|(rank, _)| rank.abs()).filter(|key| stretch.keys.contains(key));
        Ok((head.map(EventKey), passed))
    }
}
