//! Zeroing the unused middle of b-tree pages, which `secure_delete` misses.
//!
//! When SQLite rebalances a page, it leaves the bytes of the rows that it moved between the cell pointers and the
//! cells. No SQL short of `VACUUM` reaches them, so this writes to the file itself. It changes only bytes that SQLite
//! never reads, so a crash or a reader at the same moment does no harm. The layout is in sqlite.org/fileformat2.html.

use std::{fs::File, io, os::unix::fs::FileExt};

use super::{connection::PAGE_BYTES, db::pair};
use crate::{
    domain::error::Result,
    signals::Effect,
    store::{Db, Tx},
};

const PAGE: usize = PAGE_BYTES as usize;

/// A pointer map, and the pages after it whose kinds it gives in five bytes each. The first is page 2.
const GROUP: u64 = 1 + PAGE_BYTES / 5;
const B_TREE_KINDS: [u8; 2] = [1, 5];

/// 13 MiB, which bounds how long the writer stands still.
const GROUPS_PER_STEP: u64 = 4;

/// In counts of requests. One scrub serves all that were made before it began.
pub struct Progress {
    pub wanted: i64,
    pub done: i64,
}

pub fn progress(db: &Db) -> Result<Progress> {
    let (wanted, done) = db.one("SELECT scrubs_wanted, scrubs_done FROM instance", [], pair)?;
    Ok(Progress { wanted, done })
}

/// Commits with the erasure, so that a crash cannot lose it.
pub fn request(tx: &mut Tx) -> Result<()> {
    tx.after_commit(Effect::ChoresDue);
    tx.run("UPDATE instance SET scrubs_wanted = scrubs_wanted + 1", []).map(drop)
}

pub fn note_done(tx: &Tx, wanted: i64) -> Result<()> {
    tx.run("UPDATE instance SET scrubs_done = ?", [wanted]).map(drop)
}

/// Scrubs the last few groups below group `end`, and returns the `end` of the next step, or 0. It works backwards,
/// as vacuuming moves pages. The caller holds the write lock, and the WAL is empty.
pub(in crate::store) fn step(file: &File, end: u64) -> io::Result<u64> {
    if !has_our_layout(file)? {
        tracing::warn!(
            "another program has rebuilt the database, so stray copies of erased rows may stay until a VACUUM"
        );
        return Ok(0);
    }
    let pages = file.metadata()?.len() / PAGE_BYTES;
    let end = end.min(pages.saturating_sub(1).div_ceil(GROUP));
    let start = end.saturating_sub(GROUPS_PER_STEP);
    for first in (start..end).map(|group| 1 + group * GROUP) {
        let mut bytes = vec![0; (pages - first).min(GROUP) as usize * PAGE];
        file.read_exact_at(&mut bytes, first * PAGE_BYTES)?;
        let (map, rest) = bytes.split_at(PAGE);
        for ((entry, page), index) in map.chunks(5).zip(rest.chunks(PAGE)).zip(first + 1..) {
            let Some((offset, middle)) = unused_middle(page).filter(|_| B_TREE_KINDS.contains(&entry[0])) else {
                continue;
            };
            let zeros = &[0; PAGE][..middle.len()];
            if middle != zeros {
                file.write_all_at(zeros, index * PAGE_BYTES + offset as u64)?;
            }
        }
    }
    file.sync_data()?;
    Ok(start)
}

/// Pages of our size, with no reserved bytes, and with pointer maps. In any other file, live data would be zeroed.
fn has_our_layout(file: &File) -> io::Result<bool> {
    let mut header = [0; 100];
    file.read_exact_at(&mut header, 0)?;
    Ok(header[16..18] == (PAGE as u16).to_be_bytes() && header[20] == 0 && header[52..56] != [0; 4])
}

fn unused_middle(page: &[u8]) -> Option<(usize, &[u8])> {
    let number_at = |offset: usize| usize::from(u16::from_be_bytes([page[offset], page[offset + 1]]));
    let header = match page[0] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let start = header + 2 * number_at(3);
    Some((start, page.get(start..number_at(5))?))
}
