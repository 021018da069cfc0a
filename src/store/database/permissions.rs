//! Finding out beforehand that a file is closed to this user, and saying why.
//!
//! SQLite says only that it cannot open a database, or opens it read-only without a word, and to `Path::exists` a
//! file in a closed folder is missing.

use std::{os::unix::fs::MetadataExt, path::Path};

use anyhow::bail;
use rustix::{
    fs::{Access, AtFlags, CWD, accessat},
    io::Errno,
    process::geteuid,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    Read,
    Write,
    /// Reaching what is in a folder.
    Enter,
}

impl Permission {
    /// As `access` asks for it, as a message says it, and as `chmod` gives it.
    fn names(self) -> (Access, &'static str, char) {
        match self {
            Self::Read => (Access::READ_OK, "read", 'r'),
            Self::Write => (Access::WRITE_OK, "write to", 'w'),
            Self::Enter => (Access::EXEC_OK, "enter", 'x'),
        }
    }
}

/// Passes a path that does not exist, provided that it could be seen if it did.
pub fn ensure(path: &Path, needed: &[Permission]) -> anyhow::Result<()> {
    let path = std::path::absolute(path)?;
    for folder in Vec::from_iter(path.ancestors().skip(1)).into_iter().rev() {
        ensure_one(folder, Permission::Enter, false)?;
    }
    needed.iter().try_for_each(|permission| ensure_one(&path, *permission, true))
}

/// For a folder that will be written to, and made first if it does not exist.
pub fn ensure_writable_folder(path: &Path) -> anyhow::Result<()> {
    ensure(path, &[Permission::Read, Permission::Enter, Permission::Write])?;
    match std::path::absolute(path)?.ancestors().find(|folder| folder.exists()) {
        Some(parent) if !path.exists() => ensure_one(parent, Permission::Write, false),
        _ => Ok(()),
    }
}

/// A folder that is not Hookwell's own must not be given to it, so the advice differs.
fn ensure_one(path: &Path, permission: Permission, is_ours: bool) -> anyhow::Result<()> {
    let ((access, verb, letter), shown) = (permission.names(), path.display());
    match accessat(CWD, path, access, AtFlags::EACCESS) {
        Err(Errno::ROFS) => {
            bail!("cannot {verb} {shown}: its file system is read-only. Mount it read-write, or use a copy elsewhere")
        }
        Err(Errno::ACCESS) => {}
        // Whatever else is wrong, the operation itself will say.
        _ => return Ok(()),
    }
    let (user, quoted) = (geteuid().as_raw(), format!("'{}'", shown.to_string().replace('\'', r"'\''")));
    let Ok(metadata) = path.metadata() else {
        bail!("user {user} has no permission to {verb} {shown}. Let it enter the folders that this link leads through")
    };
    let (owner, mode) = (metadata.uid(), metadata.mode() & 0o7777);
    let fix = match (owner == user, is_ours) {
        (true, _) => format!("Allow it with `chmod u+{letter} {quoted}`"),
        (false, true) => format!("Run Hookwell as user {owner}, or hand it over with `chown -R {user} {quoted}`"),
        (false, false) => format!("Run Hookwell as user {owner}, or use a folder that user {user} owns and can reach"),
    };
    bail!(
        "user {user} has no permission to {verb} {shown}, which belongs to user {owner} and has mode {mode:04o}. {fix}"
    )
}
