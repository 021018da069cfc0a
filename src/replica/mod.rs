//! Keeping an off-site copy of the database current, and restoring from it. `docs/replica.md` has the design.

mod bookmark;
mod bucket;
mod census;
mod eligibility;
mod inventory;
mod lag;
mod name;
mod pack;
mod plan;
mod prune;
pub mod restore;
mod shipper;
mod uplink;

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use self::{
    bookmark::Bookmark,
    bucket::Bucket,
    eligibility::{BarReason, Eligibility},
    shipper::Shipper,
    uplink::Uplink,
};
use crate::{
    app::App,
    clock::Clock,
    config::Config,
    store::database::{lineage::Lineage, staging},
};

/// How long a start waits to learn whether its folder may write. Later, a folder that may not is stopped with an alert.
const START_PATIENCE: Duration = Duration::from_secs(2);
/// The same if the folder was left behind its replica, whose bucket may well be silent still. Publishers are waiting.
const SHORT_START_PATIENCE: Duration = Duration::from_millis(400);

/// A replica that is no further behind than this is keeping up.
const USUAL_LAG: Duration = Duration::from_secs(2);

/// The longest that a stop waits for a replica that is catching up.
const STOP_PATIENCE: Duration = Duration::from_secs(15);

/// What comes before the data folder is opened. One with no database is restored, or starts afresh only if the replica
/// is known to be empty.
pub async fn prepare(config: &Config, clock: &Clock) -> anyhow::Result<()> {
    let Some(url) = &config.replica else { return Ok(()) };
    ensure!(
        config.master_key.is_some(),
        "--replica needs the master key from the environment, because a key on the lost disk restores nothing. If the \
         data folder has a master.key, keep its text somewhere safe and set HOOKWELL_MASTER_KEY to it. For a new \
         folder, `openssl rand -hex 32` makes one"
    );
    let bucket = Bucket::open(url, restore::RETRIES).with_context(|| format!("cannot use the replica {url}"))?;
    let has_database = staging::has_database(&config.data)?;
    // A folder that ought to have history and is missing may be a volume that is not mounted. It must not pass for empty.
    let is_known = Bookmark::load(&config.data)?.is_some_and(|bookmark| bookmark.url == url.to_string());
    let may_have_history = is_known || config.restore_if_empty && !has_database;
    if !config.hold && !may_have_history {
        bucket.create_folder();
    }
    if has_database {
        return Ok(());
    }
    let last_author = eligibility::last_author(&bucket).await.with_context(|| {
        format!("the data folder has no database, and the replica {url} cannot be reached to see whether it has one")
    })?;
    if last_author.is_none() {
        return Ok(());
    }
    ensure!(
        config.restore_if_empty,
        "the data folder has no database, but the replica {url} has one. To serve that, add --restore-if-empty or run \
         `hookwell restore`. To start afresh, give --replica a new prefix"
    );
    let restore = async {
        let assembled = restore::assemble(config, None).await?;
        // A supervisor would start again, find a database and serve it, and nobody would hear of the loss.
        ensure!(
            assembled.faults.is_empty(),
            "it is damaged: {}. `hookwell restore` makes a folder of the last whole state, from {}",
            assembled.faults.join("; "),
            assembled.reaches
        );
        Ok((assembled.reaches, assembled.install(config, clock.now()).await?))
    };
    let (reaches, verified) = restore.await.with_context(|| format!("cannot restore from the replica {url}"))?;
    tracing::warn!(%reaches, "restored the data folder from the replica: {verified}");
    Ok(())
}

/// The worker that keeps the replica current.
pub struct Replica {
    app: App,
    uplink: Uplink,
    bucket: Bucket,
    shipping: JoinSet<()>,
    barred: CancellationToken,
    /// Whether a stop has found the bucket not worth waiting for.
    is_given_up: bool,
}

impl Replica {
    /// `None` if there is no replica to write to. A folder that would harm the replica's history is an error.
    pub async fn start(app: &App) -> anyhow::Result<Option<Self>> {
        let (bookmark, lineage) = (Bookmark::load(&app.config.data)?, app.store.read(Lineage::of).await?);
        // An older database has been put in the folder. With new events it would soon pass for the one that was there.
        let disown = |bookmark: Option<Bookmark>| match bookmark {
            Some(bookmark) if !lineage.descends_from(bookmark.lineage) => {
                Bookmark::remove(&app.config.data).map(|()| None)
            }
            bookmark => Ok(bookmark),
        };
        let (Some(url), Some(tracker), false) = (&app.config.replica, app.store.tracker(), app.config.hold) else {
            return disown(bookmark).map(|_| None);
        };
        let bucket = Bucket::open(url, 0)?;
        let was_left_behind = tracker.behind_since().is_some()
            && bookmark
                .as_ref()
                .is_some_and(|known| known.url == url.to_string() && lineage.descends_from(known.lineage));
        let patience = if was_left_behind { SHORT_START_PATIENCE } else { START_PATIENCE };
        if bookmark.as_ref().and_then(|bookmark| bookmark.log.as_ref()?.base).is_none() {
            tracker.note_behind();
        }
        let surveyed = timeout(patience, eligibility::survey(&bucket, bookmark.as_ref(), lineage)).await;
        let surveyed = surveyed.ok().and_then(Result::ok);
        if let Some(Eligibility::Barred(bar @ (BarReason::Unrelated | BarReason::Older))) = surveyed {
            return Err(anyhow!(bar).context(format!("cannot replicate to {url}")));
        }

        let (bookmark, uplink, barred) = (disown(bookmark)?, Uplink::new(tracker.clone()), CancellationToken::new());
        let mut replica = Self {
            app: app.clone(),
            uplink: uplink.clone(),
            bucket: bucket.clone(),
            shipping: JoinSet::new(),
            barred: barred.clone(),
            is_given_up: false,
        };
        let (app, finishing) = (app.clone(), uplink.finishing.clone());
        let shipper = Shipper::new(app.clone(), bucket, tracker.clone(), uplink, bookmark, lineage);
        replica.shipping.spawn(async move {
            let outcome = tokio::select! {
                outcome = shipper.run(surveyed) => outcome,
                never = lag::watch(&app) => match never {},
            };
            if let Err(bar) = outcome {
                lag::report_barred(&app, bar).await;
                barred.cancel();
                finishing.cancelled().await;
            }
        });
        Ok(Some(replica))
    }

    /// Ends only if the worker dies.
    pub async fn died(&mut self) -> anyhow::Result<()> {
        Ok(self.shipping.join_next().await.context("it has ended already")??)
    }

    /// Waits until the bucket answers and the replica is close behind. A stop does this while it still accepts events,
    /// so that a bucket which is slow or silent keeps no publisher waiting.
    pub async fn catch_up(&mut self) {
        let close_behind = async {
            self.uplink.persist(|| eligibility::last_author(&self.bucket)).await;
            while self.app.store.replica_lag(self.app.clock.now()).is_some_and(|lag| lag.behind > USUAL_LAG) {
                sleep(USUAL_LAG / 50).await;
            }
        };
        self.is_given_up = tokio::select! {
            outcome = timeout(STOP_PATIENCE, close_behind) => outcome.is_err(),
            () = self.uplink.hopeless() => true,
            () = self.barred.cancelled() => true,
        };
    }

    /// Sends what is left, once the server has made its last commit.
    pub async fn finish(mut self) {
        // This takes in what a command has committed in the last moment.
        drop(self.app.store.snapshot().await);
        self.uplink.finishing.cancel();
        if !self.is_given_up {
            tokio::select! {
                _ = timeout(STOP_PATIENCE, self.shipping.join_next()) => {}
                () = self.uplink.hopeless() => {}
            }
        }
        self.shipping.shutdown().await;
        if let Some(since) = self.app.store.tracker().and_then(|tracker| tracker.behind_since()) {
            tracing::warn!(%since, "stopping while the replica is behind. Keep this data folder");
        }
    }
}
