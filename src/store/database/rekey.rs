//! Changing the master key.
//!
//! Everything that is sealed is sealed anew in one transaction, along with the value that tells which key is right. So
//! after a kill at any point the database is wholly under one key or the other, and the same start finishes the job.

use std::{fs, path::Path};

use anyhow::Context;
use rusqlite::params;
use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;

use super::{
    connection,
    db::first,
    folder::{Folder, MASTER_KEY, Purpose, WrongKey, read_secret},
};
use crate::{config::Config, crypto::seal::MasterKey, domain::time::Time, store::Db};

/// A column of sealed values.
struct Sealed {
    /// Gives the next row after `?1`: its number, what its value is bound to, and the value.
    next: &'static str,
    replace: &'static str,
}

/// Every such column. A value in one that is left out here would be lost with the old key, so a test lists each place
/// in the source that seals something, and fails at a new one.
const SEALED: [Sealed; 3] = [
    Sealed {
        next: "SELECT key, CAST('master.key' AS BLOB), master_key_check FROM instance WHERE key > ?1",
        replace: "UPDATE instance SET master_key_check = ?2 WHERE key = ?1",
    },
    Sealed {
        next: "SELECT key, id, credentials FROM endpoints WHERE key > ?1 AND credentials <> x'' ORDER BY key LIMIT 1",
        replace: "UPDATE endpoints SET credentials = ?2 WHERE key = ?1",
    },
    Sealed {
        next: "SELECT rowid, hash, reply FROM replies WHERE rowid > ?1 ORDER BY rowid LIMIT 1",
        replace: "UPDATE replies SET reply = ?2 WHERE rowid = ?1",
    },
];

/// Opens a folder to serve it, after changing its key if that is still the previous one.
pub fn prepare(path: &Path, config: &Config, now: Time) -> anyhow::Result<Folder> {
    let (Some(new), Some(previous)) = (&config.master_key, &config.previous_master_key) else {
        return Folder::prepare(path, config.master_key.as_ref(), Purpose::Serve, now);
    };
    let under = |key| Folder::prepare(path, Some(key), Purpose::Serve, now);
    let folder = match under(new) {
        Err(error) if error.is::<WrongKey>() => {
            let mut old = under(previous).map_err(|error| match error.is::<WrongKey>() {
                true => anyhow::anyhow!(
                    "neither HOOKWELL_MASTER_KEY nor HOOKWELL_PREVIOUS_MASTER_KEY opens the database in {}. \
                     Set the second to the key that it was last served with",
                    path.display()
                ),
                false => error,
            })?;
            tracing::info!("changing the master key");
            let new_key = MasterKey::new(new);
            reseal(&old, &new_key).context("cannot change the master key. Start again with both keys")?;
            // The lock is kept throughout, or a server that waits for it could slip in.
            old.master_key = new_key;
            old
        }
        opened => opened?,
    };
    if new.expose_secret() != previous.expose_secret() {
        retire_key_file(path, previous)
            .context("the master key is changed, but the old master.key cannot be removed")?;
        let advice = match config.replica {
            Some(_) => "Keep the old one at least until the replica has a whole new base, which the log will say",
            None => "HOOKWELL_PREVIOUS_MASTER_KEY can be unset",
        };
        tracing::info!("the database is under the new master key. {advice}");
    }
    Ok(folder)
}

fn reseal(folder: &Folder, new: &MasterKey) -> anyhow::Result<()> {
    let mut connection = connection::open_writer(&folder.database())?;
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let (db, mut unreadable) = (Db::new(&transaction), 0);
    for Sealed { next, replace } in SEALED {
        let mut after = 0;
        while let Some((row, owner, sealed)) =
            db.optional(next, [after], |row| <(i64, Vec<u8>, Vec<u8>)>::try_from(row))?
        {
            match folder.master_key.open::<Box<RawValue>>(&owner, &sealed) {
                Ok(value) => _ = db.run(replace, params![row, new.seal(&owner, &value)?])?,
                // It is lost already, and must not keep a key in use that may have leaked.
                Err(_) => unreadable += 1,
            }
            after = row;
        }
    }
    // As after an erasure, pages can hold stray copies of the old values.
    db.run("UPDATE instance SET compactions_wanted = compactions_wanted + 1", [])?;
    transaction.commit()?;
    if unreadable > 0 {
        tracing::warn!(count = unreadable, "sealed values that the old key did not open either are left as they were");
    }
    // If a backup is in the way, the server's next checkpoint overwrites the old pages instead.
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], first::<bool>)?;
    Ok(())
}

/// Removes a `master.key` that holds the old key, unless copies from before a migration still need it.
fn retire_key_file(path: &Path, previous: &SecretString) -> anyhow::Result<()> {
    let file = path.join(MASTER_KEY);
    if !file.exists() || read_secret(&file)?.expose_secret() != previous.expose_secret() {
        return Ok(());
    }
    let mut names = fs::read_dir(path)?.flatten().map(|entry| entry.file_name());
    if names.any(|name| name.as_encoded_bytes().starts_with(b"hookwell.db.before-schema-")) {
        fs::rename(&file, file.with_added_extension("before-schema"))?;
        tracing::warn!(
            "hookwell.db.before-schema-N needs the old key, now master.key.before-schema. Delete them together"
        );
    } else {
        fs::remove_file(&file)?;
    }
    Ok(fs::File::open(path)?.sync_all()?)
}
