//! Reading SQLite's write-ahead log, whose layout is in sqlite.org/fileformat2.html.
//!
//! The file alone does not say how many of its frames are committed: one whose sync failed looks like any other. So
//! callers ask SQLite for that number, and read no further.

use std::{fs::File, io, os::unix::fs::FileExt};

const HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: u64 = 24;

/// Tells one life of the WAL from the next: it changes whenever the WAL starts afresh, and each frame repeats it.
pub(super) type Salt = u64;

pub(super) struct Wal {
    pub file: File,
    pub page_bytes: usize,
}

pub(super) struct Frame {
    pub page: u32,
    /// The database's length in pages, if this frame ends a commit.
    pub commit_pages: Option<u32>,
}

impl Wal {
    /// `None` for an empty file.
    pub fn salt(&self) -> io::Result<Option<Salt>> {
        Ok(self.bytes(16)?.map(Salt::from_be_bytes))
    }

    /// The frame at `index`, counted from 0. `None` if the WAL has started afresh since it had `salt`.
    pub fn frame(&self, salt: Salt, index: u32) -> io::Result<Option<Frame>> {
        let header = self.bytes::<16>(self.offset(index))?.filter(|header| header[8..] == salt.to_be_bytes());
        Ok(header.map(|header| {
            let [page, commit_pages] = words(&header);
            Frame { page, commit_pages: (commit_pages > 0).then_some(commit_pages) }
        }))
    }

    /// Reads a frame's page. False if its salt or its checksum is wrong, as when it is being overwritten.
    pub fn read_page(&self, salt: Salt, index: u32, page: &mut [u8]) -> io::Result<bool> {
        // Each checksum carries on from the one before, which for the first frame is the WAL header's.
        let seed_at = index.checked_sub(1).map_or(24, |previous| self.offset(previous) + 16);
        let (Some(magic), Some(seed), Some(header)) =
            (self.bytes::<4>(0)?, self.bytes::<8>(seed_at)?, self.bytes::<24>(self.offset(index))?)
        else {
            return Ok(false);
        };
        if header[8..16] != salt.to_be_bytes() || !self.fill(page, self.offset(index) + FRAME_HEADER_BYTES)? {
            return Ok(false);
        }
        let is_big_endian = magic[3] & 1 == 1;
        let sum = checksum(checksum(words(&seed), &header[..8], is_big_endian), page, is_big_endian);
        Ok(sum == words(&header[16..]))
    }

    fn offset(&self, index: u32) -> u64 {
        HEADER_BYTES + u64::from(index) * (FRAME_HEADER_BYTES + self.page_bytes as u64)
    }

    fn bytes<const N: usize>(&self, offset: u64) -> io::Result<Option<[u8; N]>> {
        let mut bytes = [0; N];
        Ok(self.fill(&mut bytes, offset)?.then_some(bytes))
    }

    /// False if the file ends too soon.
    fn fill(&self, bytes: &mut [u8], offset: u64) -> io::Result<bool> {
        match self.file.read_exact_at(bytes, offset) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
            result => result.map(|()| true),
        }
    }
}

/// The first two big-endian words.
fn words(bytes: &[u8]) -> [u32; 2] {
    let (words, _) = bytes.as_chunks();
    [u32::from_be_bytes(words[0]), u32::from_be_bytes(words[1])]
}

fn checksum([mut first, mut second]: [u32; 2], bytes: &[u8], is_big_endian: bool) -> [u32; 2] {
    let word = |bytes| if is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    for &[a, b, c, d, e, f, g, h] in bytes.as_chunks().0 {
        first = first.wrapping_add(word([a, b, c, d])).wrapping_add(second);
        second = second.wrapping_add(word([e, f, g, h])).wrapping_add(first);
    }
    [first, second]
}
