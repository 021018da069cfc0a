//! The file by which a data folder knows its place in the replica. A backup has none, and so is never taken for it.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::name::{Base, Generation, Tenure};
use crate::{domain::time::Time, store::database::lineage::Lineage};

const FILE: &str = "replica.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    /// The replica that the folder last wrote to, or was restored from.
    pub url: String,
    /// Of the database, when it was last read for the replica.
    pub lineage: Lineage,
    /// `None` in a folder that `restore` has just made, which may begin a generation whoever is writing.
    pub log: Option<LogState>,
    /// The tenures that it has had, or has taken over from, the newest last. A replica whose last author is none of
    /// these has history that the folder lacks, whatever their numbers say: those may have been earned elsewhere.
    pub forebears: Vec<Forebear>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Forebear {
    pub author: (Generation, Tenure),
    /// The highest segment of its generation that the folder may have written. `None` if it was another folder.
    pub attempted: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LogState {
    pub generation: Generation,
    /// Saved before its marker is uploaded, so that a crash cannot make the folder a stranger to its own.
    pub tenure: Tenure,
    /// Opens only under the master key that the generation is sealed with.
    pub key_check: String,
    /// The last segment that the bucket has acknowledged, or 0, and who wrote it.
    pub sequence: u64,
    pub previous: Tenure,
    /// The highest that may be in the bucket. Beyond it, the replica is ahead of this folder.
    pub attempted: u64,
    /// The newest base whose parts are all in the bucket, and one that is being written.
    pub base: Option<BaseState>,
    pub next_base: Option<BaseState>,
    /// Whether `base` waits for a point that names it.
    pub owes_point: bool,
    pub changed_since_base: bool,
    /// When something will next be old enough to delete.
    pub prune_at: Option<Time>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BaseState {
    pub base: Base,
    pub begun_at: Time,
    /// The database's length when the first part was read. The log has every page that was added since.
    pub pages: Option<u32>,
    /// How many have been uploaded.
    pub parts: u64,
}

impl LogState {
    pub fn new(generation: Generation, tenure: Tenure, key_check: String) -> Self {
        Self {
            generation,
            tenure,
            key_check,
            sequence: 0,
            previous: Tenure::default(),
            attempted: 0,
            base: None,
            next_base: None,
            owes_point: false,
            changed_since_base: false,
            prune_at: None,
        }
    }
}

impl Bookmark {
    pub fn load(folder: &Path) -> anyhow::Result<Option<Self>> {
        let read = || match fs::read(folder.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => anyhow::Ok(None),
            bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
        };
        read().with_context(|| format!("cannot read {}", folder.join(FILE).display()))
    }

    pub fn remove(folder: &Path) -> anyhow::Result<()> {
        let remove = || fs::remove_file(folder.join(FILE)).and_then(|()| File::open(folder)?.sync_all());
        remove().with_context(|| format!("cannot remove {}", folder.join(FILE).display()))
    }

    /// Replaces the file whole, and syncs it and its name.
    pub fn save(&self, folder: &Path) -> anyhow::Result<()> {
        let save = || {
            // Always the same name, so that kills leave no litter.
            let next = folder.join(FILE).with_added_extension("next");
            let mut file = File::create(&next)?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.sync_all()?;
            fs::rename(next, folder.join(FILE))?;
            File::open(folder)?.sync_all()
        };
        save().with_context(|| format!("cannot write {}", folder.join(FILE).display()))
    }
}
