//! Copying a data folder to a new one.

use std::{
    fs::{self, File, TryLockError},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use anyhow::ensure;

use super::{
    connection,
    folder::{self, DATABASE, Folder, MASTER_KEY, PARTIAL},
    integrity::{self, Verified},
    permissions,
};

/// Writes a verified copy that is itself a data folder. Its database gets its name only once it is whole.
pub fn write(source: &Folder, target: &Path) -> anyhow::Result<Verified> {
    let locked_target = begin(target)?;
    let partial = target.join(PARTIAL);
    let copy = || {
        integrity::copy(&source.reader()?, &partial)?;
        integrity::verify(&connection::open_reader(&partial)?, &source.master_key)
    };
    // Emptied rather than removed: the disk may be full, and the mark must stay.
    let verified = copy().inspect_err(|_| drop(File::create(&partial)))?;
    if source.key_is_in_file {
        folder::write_private(&target.join(MASTER_KEY), &fs::read(source.path().join(MASTER_KEY))?)?;
    }
    fs::rename(&partial, target.join(DATABASE))?;
    locked_target.sync_all()?;
    Ok(verified)
}

/// Marks a folder that is new, empty or unfinished as the target of a copy. The lock keeps a second copy out.
fn begin(target: &Path) -> anyhow::Result<File> {
    permissions::ensure_writable_folder(target)?;
    let is_free = folder::create_private(target)? || folder::is_unfinished(target);
    ensure!(is_free, "{} is not empty. Give a new folder", target.display());
    let lock = File::open(target)?;
    ensure!(!matches!(lock.try_lock(), Err(TryLockError::WouldBlock)), "another copy is being written to it");
    File::options().write(true).create(true).truncate(true).mode(0o600).open(target.join(PARTIAL))?;
    for left_over in [format!("{PARTIAL}-journal"), MASTER_KEY.to_owned()] {
        folder::remove_if_present(&target.join(left_over))?;
    }
    lock.sync_all()?;
    Ok(lock)
}
