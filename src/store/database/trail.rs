//! How far the WAL has been followed and which pages the replica lacks, kept in a file for the next start.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::{snapshot::FileStamp, wal::Salt};
use crate::{
    crypto::digest::{ShortHash, short_hash},
    domain::time::Time,
};

pub(super) const FILE: &str = "replica.pages";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Trail {
    /// `None` while the WAL holds no commit.
    pub salt: Option<Salt>,
    /// How many of its frames have been seen.
    pub frames: u32,
    /// Whether a checkpoint of ours has copied all of those. Only then can the WAL start afresh and take none with it.
    pub is_checkpointed: bool,
    pub stamp: FileStamp,
    /// Whether some change may have gone unseen.
    pub is_lost: bool,
    /// When the oldest change was made that a restore would not have.
    pub behind_since: Option<Time>,
}

impl Trail {
    /// `None` if the file is missing, or was cut short as it was written.
    pub fn load(path: &Path) -> Option<(Self, RoaringBitmap)> {
        let bytes = fs::read(path).ok()?;
        let (hash, rest): (&ShortHash, _) = bytes.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let contents = rest.get(..u32::from_be_bytes(*length) as usize).filter(|rest| short_hash([*rest]) == *hash)?;
        let (json, pages) = contents.split_at(contents.iter().position(|byte| *byte == b'\n')?);
        Some((serde_json::from_slice(json).ok()?, RoaringBitmap::deserialize_from(&pages[1..]).ok()?))
    }

    /// Overwrites the file where it lies, which needs no room on a full disk and no sync of the folder.
    pub fn save(&self, pages: &RoaringBitmap, path: &Path) -> io::Result<File> {
        let mut contents = serde_json::to_vec(self)?;
        contents.push(b'\n');
        pages.serialize_into(&mut contents)?;
        let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(path)?;
        let length = (contents.len() as u32).to_be_bytes();
        file.write_all_at(&[&short_hash([&*contents])[..], &length, &contents].concat(), 0)?;
        Ok(file)
    }
}
