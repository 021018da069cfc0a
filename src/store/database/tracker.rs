//! Knowing which pages have changed since they were last sent to the replica.
//!
//! The writer follows the WAL after each commit, and so also sees what commands have committed beside it. Only the
//! pages' numbers are kept, so however long the bucket is away, this costs about a bit for each page.
//!
//! A frame can go unseen only if someone else's checkpoint copies it and the WAL then starts afresh. That changes the
//! database file's stamp. The tracker then says that it is lost, and the replica begins again with a whole copy.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, atomic::Ordering::SeqCst},
};

use parking_lot::Mutex;
use roaring::RoaringBitmap;
use rusqlite::{Connection, config::DbConfig};
use tokio::sync::Notify;

use super::{
    connection::run_checkpoint,
    db::{Db, first, storage_failing},
    folder::Folder,
    snapshot::{Files, Snapshot},
    trail::{self, Trail},
    wal::{Frame, Salt},
};
use crate::{
    clock::Clock,
    domain::{error::Result, time::Time},
};

/// How often to look at the WAL before giving up, if each look is crossed by another process's write.
const LOOKS: usize = 10;

pub struct Tracker {
    files: Arc<Files>,
    clock: Clock,
    state: Mutex<Tracked>,
    path: PathBuf,
    /// The salt in the saved trail. Held while saving, so that an older trail cannot overwrite a newer.
    saved_salt: Mutex<Option<Salt>>,
    changed: Notify,
    /// Why changes are not being sent, while they are not.
    pub trouble: Mutex<Option<String>>,
}

#[derive(Default)]
struct Tracked {
    trail: Trail,
    /// Whether the saved trail says that the replica is behind.
    is_saved_as_behind: bool,
    /// The newest frame of each page in the WAL, and how many frames that covers.
    frames: HashMap<u32, u32>,
    mapped: u32,
    /// The database's length after the last of them.
    pages: u32,
    /// Changed since the last cut, and when that first happened.
    fresh: RoaringBitmap,
    fresh_since: Option<Time>,
    /// Changed before it, and not yet sent.
    cut: RoaringBitmap,
}

impl Tracked {
    fn note_change(&mut self, now: Time) {
        self.fresh_since.get_or_insert(now);
        self.trail.behind_since.get_or_insert(now);
    }
}

impl Tracker {
    pub(super) fn open(folder: &Folder, connection: &Connection, clock: Clock) -> anyhow::Result<Self> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let page_bytes = Db::new(connection).one("PRAGMA page_size", [], first)?;
        let path = folder.path().join(trail::FILE);
        let state = match Trail::load(&path) {
            Some((trail, cut)) => Tracked { trail, cut, ..Tracked::default() },
            None => Tracked { trail: Trail { is_lost: true, ..Trail::default() }, ..Tracked::default() },
        };
        let tracker = Self {
            files: Arc::new(Files::open(&folder.database(), page_bytes)?),
            clock,
            saved_salt: Mutex::new(state.trail.salt),
            state: Mutex::new(state),
            path,
            changed: Notify::new(),
            trouble: Mutex::default(),
        };
        tracker.follow(connection)?;
        Ok(tracker)
    }

    /// Takes in what has been committed since the last call. Returns whether there was anything.
    pub(super) fn follow(&self, connection: &Connection) -> Result<bool> {
        for _ in 0..LOOKS {
            if let Some(has_news) = self.look(connection)? {
                self.save_if_newly_behind();
                return Ok(has_news);
            }
        }
        self.lose();
        Ok(false)
    }

    /// Saves when the replica fell behind. Otherwise a start after a crash would count the lag from itself, and so
    /// report older changes as copied.
    fn save_if_newly_behind(&self) {
        let state = self.state.lock();
        if state.trail.behind_since.is_some() && !state.is_saved_as_behind {
            drop(state);
            self.save(false);
        }
    }

    /// `None` if the files changed under it.
    fn look(&self, connection: &Connection) -> Result<Option<bool>> {
        let identify = || self.files.stamp().and_then(|stamp| Ok((stamp, self.files.wal.salt()?)));
        let (stamp, file_salt) = identify().map_err(storage_failing)?;
        let Some(count) = run_checkpoint(connection, "PRAGMA wal_checkpoint(NOOP)")?.frames else { return Ok(None) };
        let salt = file_salt.filter(|_| count > 0);
        let (before, mapped) = {
            let state = self.state.lock();
            (state.trail, state.mapped)
        };
        let is_same_wal = salt.is_some() && salt == before.salt && count >= before.frames;
        let (seen, mapped) = if is_same_wal { (before.frames, mapped) } else { (0, 0) };
        let frames = (mapped..count).map(|index| self.files.wal.frame(salt.unwrap_or_default(), index));
        let frames: Option<Vec<Frame>> = frames.collect::<Result<_, _>>().map_err(storage_failing)?;
        let Some(frames) = frames else { return Ok(None) };
        // The file's salt is read before its stamp this time, so that the pair brackets both.
        let salt_after = self.files.wal.salt().map_err(storage_failing)?;
        if (self.files.stamp().map_err(storage_failing)?, salt_after) != (stamp, file_salt) {
            return Ok(None);
        }
        let took_nothing_with_it = before.is_checkpointed && stamp == before.stamp;
        if !is_same_wal && !took_nothing_with_it {
            self.lose();
        }

        let (state, has_news) = (&mut *self.state.lock(), count > seen);
        if !is_same_wal {
            state.frames.clear();
        }
        for (index, frame) in (mapped..).zip(frames) {
            state.frames.insert(frame.page, index);
            state.pages = frame.commit_pages.unwrap_or(state.pages);
            if index >= seen {
                state.fresh.insert(frame.page);
            }
        }
        let is_checkpointed = count == 0 || before.is_checkpointed && !has_news;
        (state.mapped, state.trail) = (count, Trail { salt, frames: count, is_checkpointed, stamp, ..state.trail });
        if has_news {
            state.note_change(self.clock.now());
            self.changed.notify_one();
        }
        Ok(Some(has_news))
    }

    /// Notes that some change may have gone unseen, so that the replica begins again with a whole copy.
    pub(super) fn lose(&self) {
        let mut state = self.state.lock();
        state.note_change(self.clock.now());
        if !std::mem::replace(&mut state.trail.is_lost, true) {
            drop(state);
            // If this fails, the saved stamp no longer fits, so the next start is lost all the same.
            self.save(true);
        }
        self.changed.notify_one();
    }

    /// Whether someone is reading pages that a checkpoint would change.
    pub(super) fn has_snapshot(&self) -> bool {
        self.files.snapshots.load(SeqCst) > 0
    }

    pub(super) fn before_checkpoint(&self, connection: &Connection) -> Result<()> {
        self.follow(connection)?;
        self.files.checkpoints.fetch_add(1, SeqCst);
        // A start after a crash in the middle must know this WAL, or it would take the checkpoint for someone else's.
        let salt = self.state.lock().trail.salt;
        if *self.saved_salt.lock() != salt {
            self.save(true);
        }
        Ok(())
    }

    /// `copied` is how many frames the database file has now. What they changed is on disk before they can go.
    /// Returns whether that is all of them.
    pub(super) fn after_checkpoint(&self, connection: &Connection, copied: u32) -> Result<bool> {
        self.follow(connection)?;
        let mut state = self.state.lock();
        let is_all = state.trail.frames == copied;
        if is_all {
            state.trail.is_checkpointed = true;
            state.frames.clear();
        }
        drop(state);
        self.save(true);
        Ok(is_all || self.is_lost())
    }

    /// A trail that is stale or torn costs the next start a larger upload and nothing worse, so failing is no error.
    pub fn save(&self, syncs: bool) {
        let mut saved_salt = self.saved_salt.lock();
        let mut state = self.state.lock();
        let (trail, pages) = (state.trail, &state.cut | &state.fresh);
        state.is_saved_as_behind = trail.behind_since.is_some();
        drop(state);
        match trail.save(&pages, &self.path).and_then(|file| if syncs { file.sync_data() } else { Ok(()) }) {
            Ok(()) => *saved_salt = trail.salt,
            Err(error) => tracing::warn!(%error, "cannot save {}", self.path.display()),
        }
    }

    /// The database as of the last commit. `None` while lost. Only between the writer's commits.
    pub(in crate::store) fn snapshot(&self, connection: &Connection) -> Result<Option<Snapshot>> {
        self.follow(connection)?;
        let state = self.state.lock();
        let Trail { salt, stamp, .. } = state.trail;
        let in_file = (stamp.bytes / self.files.wal.page_bytes as u64) as u32;
        let pages = if state.frames.is_empty() { in_file } else { state.pages };
        let snapshot = || Snapshot::new(&self.files, stamp, salt.unwrap_or_default(), state.frames.clone(), pages);
        Ok((!state.trail.is_lost).then(snapshot))
    }

    /// The pages that the replica lacks of a snapshot that has just been taken. Later changes are counted apart.
    pub(in crate::store) fn cut(&self, snapshot: &Snapshot) -> RoaringBitmap {
        let state = &mut *self.state.lock();
        state.cut |= std::mem::take(&mut state.fresh);
        state.cut.remove_range(snapshot.pages + 1..);
        state.fresh_since = None;
        state.cut.clone()
    }

    pub fn note_sent(&self, pages: &RoaringBitmap) {
        self.state.lock().cut -= pages;
    }

    /// A restore would now give the database as of the last cut.
    pub fn note_restorable(&self) {
        let mut state = self.state.lock();
        state.trail.behind_since = state.fresh_since;
    }

    /// The replica cannot be relied on, whatever has been sent to it.
    pub fn note_behind(&self) {
        self.state.lock().trail.behind_since.get_or_insert(self.clock.now());
    }

    /// Forgets all changes so far, because every page is about to be sent.
    pub fn start_over(&self) {
        let mut state = self.state.lock();
        (state.trail.is_lost, state.fresh, state.cut) = Default::default();
        state.note_change(self.clock.now());
        drop(state);
        self.save(true);
    }

    pub fn is_lost(&self) -> bool {
        self.state.lock().trail.is_lost
    }

    pub fn behind_since(&self) -> Option<Time> {
        self.state.lock().trail.behind_since
    }

    /// Ends at the next change, or at once if there has been one since the last call.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}
