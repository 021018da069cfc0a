//! Sending what has changed, a round each second, and a base now and then.
//!
//! A round takes a snapshot and sends the pages that changed before it. Its last segment is a point. If a checkpoint
//! overtakes the snapshot, what has been sent still counts, and the next round sends the rest. So a replica that is far
//! behind catches up in ever shorter rounds, and nothing is ever queued on the disk or in memory.

use std::{sync::Arc, time::Duration};

use roaring::RoaringBitmap;
use tokio::{
    task::{JoinSet, spawn_blocking},
    time::{Instant, sleep, sleep_until},
};

use super::{
    bookmark::{BaseState, Bookmark, Forebear, LogState},
    bucket::Bucket,
    eligibility::{self, BarReason, Eligibility},
    inventory,
    name::{Base, Generation, ObjectKind, ObjectName, Point, Segment, Tenure},
    pack::{PART_BYTES, Packed, pack},
    prune::prune,
    uplink::Uplink,
};
use crate::{
    app::App,
    domain::time::{HOUR, Time},
    store::{
        Cut,
        database::{lineage::Lineage, snapshot::Snapshot, tracker::Tracker},
    },
};

/// With the time that an upload takes, this is how far behind the replica is.
const ROUND_INTERVAL: Duration = Duration::from_secs(1);

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);
const PRUNE_RETRY: Duration = Duration::from_secs(60);

/// While anything changes, the replica's objects are counted this often.
const INVENTORY_INTERVAL: Duration = HOUR;
/// A replica that has been put back further than this many tenures is taken for another folder's.
const FOREBEARS: usize = 64;

/// What [`LogState::key_check`] is sealed to.
const KEY_CHECK: &[u8] = b"replica";

pub struct Shipper {
    app: App,
    bucket: Bucket,
    tracker: Arc<Tracker>,
    uplink: Uplink,
    keep: Duration,
    lineage: Lineage,
    /// What the folder had at the start.
    found: Option<Bookmark>,
    log: LogState,
    forebears: Vec<Forebear>,
    /// Whether objects of this generation have gone missing.
    is_broken: bool,
    inventory: JoinSet<anyhow::Result<bool>>,
    inventory_at: Option<Time>,
    /// Whether this server's marker is in the replica. It is written with the first change, so a restart alone is silent.
    has_tenure: bool,
    next_round: Instant,
    pruning: JoinSet<anyhow::Result<Option<Time>>>,
}

impl Shipper {
    pub fn new(
        app: App,
        bucket: Bucket,
        tracker: Arc<Tracker>,
        uplink: Uplink,
        bookmark: Option<Bookmark>,
        lineage: Lineage,
    ) -> Self {
        // Until its first generation begins, a folder has a log in name only, which sorts before any other.
        let none = || LogState::new(Generation { number: 0, database: 0 }, Tenure::default(), String::new());
        let log = bookmark.as_ref().and_then(|bookmark| bookmark.log.clone()).unwrap_or_else(none);
        let (keep, next_round, pruning) = (app.config.replica_keep_hours * HOUR, Instant::now(), JoinSet::new());
        Self {
            app,
            bucket,
            tracker,
            uplink,
            keep,
            lineage,
            forebears: bookmark.as_ref().map(|bookmark| bookmark.forebears.clone()).unwrap_or_default(),
            found: bookmark,
            log,
            is_broken: false,
            inventory: JoinSet::new(),
            inventory_at: None,
            has_tenure: false,
            next_round,
            pruning,
        }
    }

    /// Ships until the server has finished and the replica has all of it, or until it may write no more.
    pub async fn run(mut self, surveyed: Option<Eligibility>) -> Result<(), BarReason> {
        let eligibility = match surveyed {
            Some(eligibility) => eligibility,
            None => self.uplink.persist(|| eligibility::survey(&self.bucket, self.found.as_ref(), self.lineage)).await,
        };
        self.uplink.note_caught_up();
        match eligibility {
            Eligibility::Continues if self.has_same_key() => {}
            Eligibility::Continues => self.begin_generation(None).await,
            Eligibility::BeginsAfter(last) => self.begin_generation(last).await,
            Eligibility::Barred(bar) => return Err(bar),
        }
        self.take_inventory();
        self.ship().await
    }

    async fn ship(&mut self) -> Result<(), BarReason> {
        loop {
            let is_finishing = self.uplink.finishing.is_cancelled();
            let is_behind = self.tracker.is_lost() || self.tracker.behind_since().is_some() || self.log.base.is_none();
            let is_round_due = self.log.owes_point || is_behind && (is_finishing || Instant::now() >= self.next_round);
            // A server that is stopping leaves a base to the next, unless there is no other.
            let is_part_due = self.log.base.is_none()
                || !is_finishing
                    && (self.log.next_base.is_some() || self.base_due().is_some_and(|at| at <= self.now()));
            if is_round_due || is_part_due {
                self.ensure_eligible().await?;
                if let Err(error) = self.work(is_round_due, is_part_due).await {
                    self.uplink.note_failure(&error);
                    sleep(PAUSE_AFTER_ERROR).await;
                }
                self.take_inventory();
            } else if is_finishing {
                // One more point, so that a restore can tell if the last one with changes in it has gone missing.
                if self.has_tenure {
                    self.round().await.unwrap_or_else(|error| self.uplink.note_failure(&error));
                }
                return Ok(());
            } else {
                self.rest(is_behind).await;
            }
            self.tend_pruning().await;
            self.read_inventory();
        }
    }

    async fn work(&mut self, is_round_due: bool, is_part_due: bool) -> anyhow::Result<()> {
        // Until there is a base the log is of no use, and changes are better left to add up.
        if is_round_due && self.log.base.is_some() {
            self.round().await?;
        }
        if is_part_due {
            self.part().await?;
        }
        Ok(())
    }

    async fn rest(&self, is_behind: bool) {
        let prune_at = self.log.prune_at.filter(|at| *at > self.now());
        let wake_at = self.base_due().into_iter().chain(prune_at).min();
        let has_pruning_to_tend = self.log.prune_at.is_some() && prune_at.is_none() || !self.pruning.is_empty();
        tokio::select! {
            () = self.uplink.finishing.cancelled() => {}
            () = sleep_until(self.next_round), if is_behind => {}
            () = self.tracker.changed(), if !is_behind => {}
            () = self.app.clock.sleep_until(wake_at.unwrap_or_default()), if wake_at.is_some() => {}
            () = sleep(ROUND_INTERVAL), if has_pruning_to_tend || !self.inventory.is_empty() => {}
        }
    }

    /// Makes sure that this server may write, and that the log in the replica is one that it can go on with.
    async fn ensure_eligible(&mut self) -> Result<(), BarReason> {
        let (bucket, bookmark) = (&self.bucket, self.bookmark());
        let eligibility = if self.has_tenure {
            self.uplink.persist(|| eligibility::confirm(bucket, &self.log)).await
        } else {
            self.uplink.persist(|| eligibility::survey(bucket, Some(&bookmark), self.lineage)).await
        };
        match eligibility {
            // It was in good standing when it started, so whoever has written since came after it.
            Eligibility::Barred(BarReason::Older) => return Err(BarReason::Superseded),
            Eligibility::Barred(bar) => return Err(bar),
            Eligibility::BeginsAfter(last) => self.begin_generation(last).await,
            Eligibility::Continues if self.tracker.is_lost() || self.is_broken => self.begin_generation(None).await,
            Eligibility::Continues if self.has_tenure => {}
            Eligibility::Continues => {
                self.remember((self.log.generation, self.log.tenure), Some(self.log.attempted));
                self.log.tenure = self.log.tenure.next();
                self.begin_tenure().await;
            }
        }
        Ok(())
    }

    async fn begin_generation(&mut self, last: Option<(Generation, Tenure)>) {
        let ours = (self.log.generation, self.log.tenure);
        self.remember(ours, Some(self.log.attempted));
        last.into_iter().for_each(|last| self.remember(last, None));
        let (generation, tenure) = last.map_or(ours, |last| last.max(ours));
        let generation =
            Generation { number: generation.number + 1, database: self.lineage.created_at.millis() as u64 };
        let key_check = self.app.master_key().seal(KEY_CHECK, &()).expect("sealing fails only for gigabytes");
        (self.pruning, self.inventory, self.is_broken) = (JoinSet::new(), JoinSet::new(), false);
        self.log = LogState::new(generation, tenure.next(), hex::encode(key_check));
        self.tracker.note_behind();
        self.begin_tenure().await;
        // Only once the bookmark has let go of the old log, for which the changes that this forgets are owed.
        let tracker = self.tracker.clone();
        spawn_blocking(move || tracker.start_over()).await.ok();
        tracing::info!(generation = generation.number, "writing a whole copy of the database to the replica");
    }

    fn remember(&mut self, author: (Generation, Tenure), attempted: Option<u64>) {
        if self.forebears.iter().all(|known| known.author != author) {
            self.forebears.push(Forebear { author, attempted });
            self.forebears.drain(..self.forebears.len().saturating_sub(FOREBEARS));
        }
    }

    async fn begin_tenure(&mut self) {
        self.save().await;
        let name = self.name(ObjectKind::Marker(self.log.tenure));
        self.uplink.persist(|| self.bucket.put(name, bytes::Bytes::new())).await;
        self.has_tenure = true;
    }

    fn has_same_key(&self) -> bool {
        hex::decode(&self.log.key_check)
            .is_ok_and(|sealed| self.app.master_key().open::<()>(KEY_CHECK, &sealed).is_ok())
    }

    async fn round(&mut self) -> anyhow::Result<()> {
        self.next_round = Instant::now() + ROUND_INTERVAL;
        let (Some(BaseState { base, parts, .. }), Some(Cut { snapshot, mut pages, lineage })) =
            (self.log.base, self.app.store.cut().await?)
        else {
            return Ok(());
        };
        // Read after the cut, so that a restore to a time has nothing from after it.
        let at = self.now();
        self.lineage = lineage;
        let mut snapshot = Some(Arc::new(snapshot));
        while let Some(reading) = snapshot.take() {
            let Some(packed) = read(reading.clone(), pages.clone()).await? else {
                self.next_round = Instant::now();
                return Ok(());
            };
            pages -= &packed.pages;
            // Checkpoints need not wait for the last upload.
            snapshot = Some(reading).filter(|_| !pages.is_empty());
            self.send_segment(packed, snapshot.is_none().then_some(Point { at, base, parts })).await?;
        }
        self.tracker.note_restorable();
        self.uplink.note_caught_up();
        let tracker = self.tracker.clone();
        Ok(spawn_blocking(move || tracker.save(false)).await?)
    }

    async fn send_segment(&mut self, packed: Packed, point: Option<Point>) -> anyhow::Result<()> {
        let LogState { tenure, previous, .. } = self.log;
        let sequence = self.log.sequence + 1;
        self.log.attempted = sequence;
        self.save().await;
        let pages = self.send(packed, ObjectKind::Segment(Segment { sequence, tenure, previous, point })).await?;
        (self.log.sequence, self.log.previous) = (sequence, tenure);
        self.log.changed_since_base |= !pages.is_empty();
        if point.is_some() && std::mem::take(&mut self.log.owes_point) {
            tracing::info!("the replica has a whole new base, which needs no earlier master key");
            // A pruning that is under way does not know of this base.
            (self.log.prune_at, self.pruning) = (Some(self.now()), JoinSet::new());
        }
        self.save().await;
        // Only now, or a crash could leave these pages neither in the log that goes on nor owed to it.
        self.tracker.note_sent(&pages);
        Ok(())
    }

    /// When the next base is due, if one is.
    fn base_due(&self) -> Option<Time> {
        let begun_at = self.log.base.filter(|_| self.log.changed_since_base)?.begun_at;
        // One that was begun under a clock that was far ahead must not be the last.
        Some(if begun_at > self.now() + self.keep { self.now() } else { begun_at + self.keep })
    }

    /// Sends the next part of a base. Each has a snapshot of its own, so that none is held for long.
    async fn part(&mut self) -> anyhow::Result<()> {
        let mut state = self.log.next_base.unwrap_or_else(|| {
            self.log.changed_since_base = false;
            let base = Base { start: self.log.sequence + 1, tenure: self.log.tenure };
            BaseState { base, begun_at: self.app.clock.now(), pages: None, parts: 0 }
        });
        let Some(snapshot) = self.app.store.snapshot().await? else { return Ok(()) };
        let (length, part_pages) =
            (*state.pages.get_or_insert(snapshot.pages), (PART_BYTES / snapshot.page_bytes()) as u32);
        self.log.next_base = Some(state);
        let (first, last) = (state.parts as u32 * part_pages + 1, (state.parts as u32 + 1) * part_pages);
        let pages = (first..=last.min(length).min(snapshot.pages)).collect();
        let Some(packed) = read(Arc::new(snapshot), pages).await? else { return Ok(()) };
        self.send(packed, ObjectKind::Part(state.base, state.parts)).await?;
        state.parts += 1;
        self.log.next_base = Some(state);
        if last >= length {
            (self.log.base, self.log.owes_point) = (self.log.next_base.take(), true);
        }
        self.save().await;
        Ok(())
    }

    /// The same bytes are sent until they are acknowledged, since an upload that seemed to fail may have landed.
    async fn send(&self, packed: Packed, kind: ObjectKind) -> anyhow::Result<RoaringBitmap> {
        let (key, name) = (self.app.master_key().clone(), self.name(kind));
        let (sealed, pages) = spawn_blocking(move || packed.seal(&key, name)).await??;
        self.uplink.persist(|| self.bucket.put(name, sealed.clone())).await;
        Ok(pages)
    }

    /// At the start, and then along with changes, so that an idle server makes no request.
    fn take_inventory(&mut self) {
        let now = self.now();
        let is_recent = self.inventory_at.is_some_and(|at| (at..at + INVENTORY_INTERVAL).contains(&now));
        if !is_recent && self.inventory.is_empty() {
            self.inventory_at = Some(now);
            if let LogState { generation, base: Some(base), sequence, .. } = self.log {
                self.inventory.spawn(inventory::is_whole(self.bucket.clone(), generation, base, sequence));
            }
        }
    }

    fn read_inventory(&mut self) {
        match self.inventory.try_join_next().map(|outcome| outcome.map_err(anyhow::Error::from).flatten()) {
            Some(Ok(false)) => {
                tracing::warn!("objects are missing from the replica. See that no expiry rule covers its prefix");
                self.is_broken = true;
                self.tracker.note_behind();
            }
            Some(Err(_)) => self.inventory_at = None,
            Some(Ok(true)) | None => {}
        }
    }

    /// Pruning runs beside the rounds, because a day's log takes a while to list.
    async fn tend_pruning(&mut self) {
        let now = self.now();
        if let Some(outcome) = self.pruning.try_join_next() {
            self.log.prune_at = outcome.map_err(anyhow::Error::from).flatten().unwrap_or_else(|error| {
                tracing::warn!(error = format!("{error:#}"), "cannot delete the replica's old objects yet");
                Some(now + PRUNE_RETRY)
            });
            self.save().await;
        }
        let is_due = self.log.prune_at.is_some_and(|at| at <= now) && self.app.store.clock_jumped_from().is_none();
        if is_due && self.pruning.is_empty() {
            self.pruning.spawn(prune(self.bucket.clone(), self.log.generation, self.keep, now));
        }
    }

    async fn save(&self) {
        let save = || {
            let (bookmark, folder) = (self.bookmark(), self.app.config.data.clone());
            async move { spawn_blocking(move || bookmark.save(&folder)).await? }
        };
        self.uplink.persist(save).await;
    }

    fn bookmark(&self) -> Bookmark {
        let url = self.bucket.url().to_string();
        Bookmark { url, lineage: self.lineage, log: Some(self.log.clone()), forebears: self.forebears.clone() }
    }

    fn name(&self, kind: ObjectKind) -> ObjectName {
        ObjectName { generation: self.log.generation, kind }
    }

    fn now(&self) -> Time {
        self.app.clock.now()
    }
}

async fn read(snapshot: Arc<Snapshot>, pages: RoaringBitmap) -> anyhow::Result<Option<Packed>> {
    Ok(spawn_blocking(move || pack(&snapshot, &pages)).await??)
}
