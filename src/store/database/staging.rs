//! Where a restored database is put together and verified, so that a data folder never has half of one.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::{
    connection,
    db::Db,
    folder::{self, DATABASE, RESTORING},
    integrity::Verified,
    lineage::{self, Lineage},
    permissions::{self, Permission},
    rekey, trail,
};
use crate::{config::Config, domain::time::Time};

/// A folder within the data folder. It stays if the restore fails, and so marks the data folder as unfinished.
pub struct Staging {
    data: PathBuf,
    path: PathBuf,
    _lock: Option<File>,
}

/// An empty file is none, though SQLite would take it for a new database.
pub fn has_database(data: &Path) -> anyhow::Result<bool> {
    permissions::ensure(data, &[Permission::Enter])?;
    let file = data.join(DATABASE);
    Ok(file.try_exists()? && file.metadata()?.len() > 0)
}

impl Staging {
    pub fn ensure_vacant(data: &Path) -> anyhow::Result<()> {
        ensure!(
            !has_database(data)?,
            "{} already holds a database, and a restore never overwrites one. Give --data a new folder",
            data.display()
        );
        Ok(())
    }

    pub fn begin(data: &Path) -> anyhow::Result<Self> {
        let lock = folder::create_and_lock(data)?;
        Self::ensure_vacant(data)?;
        let staging = Self { data: data.to_owned(), path: data.join(RESTORING), _lock: lock };
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&staging.path)?;
        Ok(staging)
    }

    /// An empty file in place of whatever an earlier try has left.
    pub fn new_database(&self) -> io::Result<File> {
        for entry in fs::read_dir(&self.path)? {
            fs::remove_file(entry?.path())?;
        }
        File::options().write(true).create_new(true).mode(0o600).open(self.path.join(DATABASE))
    }

    /// Brings the database up to this release and the present master key, reads all of it, and readies it for new events.
    pub fn verify(&self, config: &Config, now: Time) -> anyhow::Result<(Verified, Lineage)> {
        let folder = rekey::prepare(&self.path, config, now)?;
        let verified = folder.verify()?;
        let connection = connection::open_writer(&folder.database())?;
        lineage::skip_lost_keys(&Db::new(&connection), now)?;
        let lineage = Lineage::of(&Db::new(&connection))?;
        let is_busy = connection::run_checkpoint(&connection, "PRAGMA wal_checkpoint(TRUNCATE)")?.is_busy;
        ensure!(!is_busy, "another program is reading the database that is being restored");
        Ok((verified, lineage))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        // These belong to a database that is gone, and would be taken for this one's.
        for name in [format!("{DATABASE}-wal"), format!("{DATABASE}-shm"), trail::FILE.to_owned()] {
            folder::remove_if_present(&self.data.join(name))?;
        }
        Self::ensure_vacant(&self.data)?;
        fs::rename(self.path.join(DATABASE), self.data.join(DATABASE))
            .context("cannot move the database into place")?;
        fs::remove_dir_all(&self.path)?;
        Ok(File::open(&self.data)?.sync_all()?)
    }
}
