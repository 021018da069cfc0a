//! Reading the database's pages as they were after one commit, without a transaction.
//!
//! A transaction would hold the WAL for as long as a slow bucket takes, and so could fill the disk. A snapshot only
//! asks the writer to put checkpoints off. If one comes all the same, the snapshot notices, and its reader starts again.

use std::{
    collections::HashMap,
    fs::File,
    io,
    mem::ManuallyDrop,
    os::unix::fs::{FileExt, MetadataExt},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst},
    },
};

use serde::{Deserialize, Serialize};

use super::wal::{Salt, Wal};

/// The database and its WAL, opened for reading beside SQLite.
pub(super) struct Files {
    /// Never closed: that would drop the POSIX locks of every SQLite connection in the process. The WAL has no locks.
    database: ManuallyDrop<File>,
    pub wal: Wal,
    /// How many checkpoints this server has begun.
    pub checkpoints: AtomicU64,
    /// How many snapshots there are.
    pub snapshots: AtomicUsize,
}

/// Changes whenever anyone writes to the database file, which in WAL mode only a checkpoint does.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FileStamp {
    pub bytes: u64,
    modified: (i64, i64),
}

impl Files {
    pub fn open(database: &Path, page_bytes: usize) -> io::Result<Self> {
        let mut wal = database.as_os_str().to_owned();
        wal.push("-wal");
        Ok(Self {
            wal: Wal { file: File::open(wal)?, page_bytes },
            database: ManuallyDrop::new(File::open(database)?),
            checkpoints: AtomicU64::new(0),
            snapshots: AtomicUsize::new(0),
        })
    }

    pub fn stamp(&self) -> io::Result<FileStamp> {
        let metadata = self.database.metadata()?;
        Ok(FileStamp { bytes: metadata.len(), modified: (metadata.mtime(), metadata.mtime_nsec()) })
    }
}

pub struct Snapshot {
    files: Arc<Files>,
    checkpoints: u64,
    stamp: FileStamp,
    salt: Salt,
    /// The newest frame of each page that the database file does not have yet.
    frames: HashMap<u32, u32>,
    /// The database's length.
    pub pages: u32,
}

impl Snapshot {
    pub(super) fn new(files: &Arc<Files>, stamp: FileStamp, salt: Salt, frames: HashMap<u32, u32>, pages: u32) -> Self {
        files.snapshots.fetch_add(1, SeqCst);
        Self { files: files.clone(), checkpoints: files.checkpoints.load(SeqCst), stamp, salt, frames, pages }
    }

    pub fn page_bytes(&self) -> usize {
        self.files.wal.page_bytes
    }

    /// Hands `visit` each of `pages` in turn, for as long as it returns true. They are numbered from 1.
    /// False if the snapshot has been overtaken: all that `visit` got must then be thrown away.
    pub fn read(
        &self,
        pages: impl Iterator<Item = u32>,
        mut visit: impl FnMut(u32, &[u8]) -> io::Result<bool>,
    ) -> io::Result<bool> {
        let mut bytes = vec![0; self.page_bytes()];
        for page in pages {
            if !self.read_page(page, &mut bytes)? {
                return Ok(false);
            }
            if !visit(page, &bytes)? {
                break;
            }
        }
        Ok(self.files.checkpoints.load(SeqCst) == self.checkpoints && self.files.stamp()? == self.stamp)
    }

    fn read_page(&self, page: u32, bytes: &mut [u8]) -> io::Result<bool> {
        if let Some(frame) = self.frames.get(&page) {
            return self.files.wal.read_page(self.salt, *frame, bytes);
        }
        match self.files.database.read_exact_at(bytes, u64::from(page - 1) * bytes.len() as u64) {
            // SQLite counts a page that it has never written, and reads it as zeros.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => bytes.fill(0),
            result => result?,
        }
        Ok(true)
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.files.snapshots.fetch_sub(1, SeqCst);
    }
}
