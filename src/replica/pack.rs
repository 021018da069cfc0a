//! What an object holds: pages, compressed with Zstandard and then sealed to the object's name.
//!
//! Inside are the size of a page and the database's length in pages, and then each page after its number. All numbers
//! are four bytes, big-endian.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::FileExt,
};

use anyhow::Context;
use bytes::Bytes;
use roaring::RoaringBitmap;

use super::name::ObjectName;
use crate::{crypto::seal::MasterKey, store::database::snapshot::Snapshot};

/// How much of the database one part of a base covers.
pub const PART_BYTES: usize = 4 << 20;

/// A segment ends once it has this much, compressed or not. One object is in memory at a time, so these bound it.
const SEGMENT_BYTES: usize = 5 << 20;
const SEGMENT_PAGE_BYTES: usize = 16 << 20;

/// The fastest of the ordinary levels: the time is taken from deliveries.
const LEVEL: i32 = 1;

const MISLAID: &str = "an object is not laid out as this release expects";

pub struct Packed {
    compressed: Vec<u8>,
    pub pages: RoaringBitmap,
}

/// Packs as many of `pages` as fit in one object. A part always fits. `None` if the snapshot has been overtaken.
pub fn pack(snapshot: &Snapshot, pages: &RoaringBitmap) -> io::Result<Option<Packed>> {
    // With room for what the encoder holds back and for the seal, so that the buffer never has to move.
    let capacity = (pages.len() as usize * snapshot.page_bytes()).min(SEGMENT_BYTES) + (1 << 18);
    let mut encoder = zstd::Encoder::new(Vec::with_capacity(capacity), LEVEL)?;
    encoder.write_all([snapshot.page_bytes() as u32, snapshot.pages].map(u32::to_be_bytes).as_flattened())?;
    let (mut packed, mut page_bytes) = (RoaringBitmap::new(), 0);
    let is_intact = snapshot.read(pages.iter(), |number, page| {
        encoder.write_all(&number.to_be_bytes())?;
        encoder.write_all(page)?;
        packed.insert(number);
        page_bytes += page.len();
        Ok(encoder.get_ref().len() < SEGMENT_BYTES && page_bytes < SEGMENT_PAGE_BYTES)
    })?;
    Ok(is_intact.then_some(Packed { compressed: encoder.finish()?, pages: packed }))
}

impl Packed {
    pub fn seal(self, key: &MasterKey, name: ObjectName) -> anyhow::Result<(Bytes, RoaringBitmap)> {
        Ok((key.seal_bytes(name.to_string().as_bytes(), self.compressed)?.into(), self.pages))
    }
}

pub struct Unpacked(Vec<u8>);

/// `None` if the object was cut or altered, or is sealed under none of `keys`.
pub fn unpack(keys: &[MasterKey], name: ObjectName, sealed: &[u8]) -> Option<Unpacked> {
    let compressed = keys.iter().find_map(|key| key.open_bytes(name.to_string().as_bytes(), sealed))?;
    zstd::decode_all(&*compressed).ok().map(Unpacked)
}

impl Unpacked {
    /// Writes each page to its place. Returns how long the database was when they were read, in bytes.
    pub fn write_to(&self, database: &File) -> anyhow::Result<u64> {
        let (page_bytes, rest) = number(&self.0)?;
        let (pages, rest) = number(rest)?;
        for entry in rest.chunks(4 + page_bytes as usize) {
            let (number, page) = number(entry)?;
            database.write_all_at(page, number.checked_sub(1).context(MISLAID)? * page_bytes)?;
        }
        Ok(pages * page_bytes)
    }
}

fn number(bytes: &[u8]) -> anyhow::Result<(u64, &[u8])> {
    let (number, rest) = bytes.split_first_chunk().context(MISLAID)?;
    Ok((u32::from_be_bytes(*number).into(), rest))
}
