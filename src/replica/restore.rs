//! Making a data folder from a replica.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::task::spawn_blocking;

use super::{
    bookmark::Bookmark,
    bucket::Bucket,
    name::{ObjectKind, ObjectName, Segment},
    pack::{Unpacked, unpack},
    plan::{oldest, plan},
};
use crate::{
    config::Config,
    crypto::seal::MasterKey,
    domain::time::Time,
    store::database::{integrity::Verified, staging::Staging},
};

/// Nothing else will try again, so each request is given a few seconds of that.
pub(super) const RETRIES: usize = 10;

/// How many objects are fetched and unpacked at once.
const PARALLEL: usize = 6;

/// A database that has been put together, and is not yet in its place.
pub struct Assembled {
    staging: Staging,
    url: String,
    /// The time of the state that it has.
    pub reaches: Time,
    /// The newest time in the replica.
    newest: Time,
    /// What was wrong with the replica. The state is whole even so, but it may be older than was asked for.
    pub faults: Vec<String>,
}

/// Puts together the newest whole state up to `until`.
pub async fn assemble(config: &Config, until: Option<Time>) -> anyhow::Result<Assembled> {
    let url = config.replica.as_ref().context("no replica was named")?;
    let key = config.master_key.as_ref().context(
        "the replica is sealed under the master key. Set HOOKWELL_MASTER_KEY to the one that the server had",
    )?;
    let keys: Arc<[MasterKey]> = [key].into_iter().chain(&config.previous_master_key).map(MasterKey::new).collect();
    Staging::ensure_vacant(&config.data)?;
    let bucket = Bucket::open(url, RETRIES)?;
    let listing = async { bucket.list("", None).await?.try_collect().await };
    let sizes: BTreeMap<ObjectName, u64> = listing.await.context("cannot reach the replica")?;
    ensure!(!sizes.is_empty(), "there is no replica at {url}. Check the bucket and the prefix");
    let times = sizes.keys().filter_map(|name| match name.kind {
        ObjectKind::Segment(Segment { point, .. }) => point.map(|point| point.at),
        _ => None,
    });
    let Some(newest) = times.max() else {
        bail!("the replica's first copy was never finished, so it holds no whole state. Give --replica a new prefix");
    };
    let mut names: BTreeSet<ObjectName> = sizes.keys().copied().collect();
    if let Some((until, oldest)) = until.zip(oldest(&names)) {
        ensure!(until >= oldest, "the replica goes back only to {oldest}. Give --at a later time");
    }

    let (mut missing, mut unreadable, mut begun) = (BTreeSet::new(), Vec::new(), None);
    // Damage is rare, and may lie halfway through a change. So it is met by starting again without that object.
    while let Some(plan) = plan(&names, until, &mut missing) {
        let staging = begun.take().map_or_else(|| Staging::begin(&config.data), Ok)?;
        let objects = plan.objects.iter().map(|name| (*name, sizes[name])).collect();
        let Some(damaged) = write(&bucket, &keys, objects, staging.new_database()?).await? else {
            let is_passed_over = |name: &ObjectName| name.generation > plan.objects[0].generation;
            if until.is_none() && names.last().is_some_and(is_passed_over) {
                tracing::warn!(
                    reaches = %plan.reaches,
                    "the replica's newest generation has no whole state, so this is the end of the one before. Either \
                     its server was lost while it wrote its first base, or objects have been deleted"
                );
            }
            return Ok(Assembled {
                staging,
                url: url.to_string(),
                reaches: plan.reaches,
                newest,
                faults: faults(missing, &unreadable),
            });
        };
        names.remove(&damaged);
        unreadable.push(damaged.to_string());
        begun = Some(staging);
    }
    bail!(
        "the replica holds no whole state{}: {}",
        until.map(|until| format!(" from {until} or before")).unwrap_or_default(),
        faults(missing, &unreadable).join("; ")
    )
}

fn faults(missing: BTreeSet<String>, unreadable: &[String]) -> Vec<String> {
    let missing = missing.into_iter().filter(|start| !unreadable.iter().any(|name| name.starts_with(start)));
    let unreadable = unreadable.iter().map(|name| format!("{name} is cut, altered or sealed under another master key"));
    unreadable.chain(missing.map(|name| format!("{name} is missing"))).collect()
}

/// Writes the objects' pages in order. Returns the first object that cannot be read, if there is one.
async fn write(
    bucket: &Bucket,
    keys: &Arc<[MasterKey]>,
    objects: Vec<(ObjectName, u64)>,
    database: File,
) -> anyhow::Result<Option<ObjectName>> {
    let style = ProgressStyle::with_template("Restoring {wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(objects.iter().map(|(_, size)| size).sum()).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    let fetches = stream::iter(objects).map(|(name, size)| {
        let fetch = fetch(bucket.clone(), keys.clone(), name);
        async move { anyhow::Ok((name, size, fetch.await?)) }
    });
    let (mut fetches, database, mut length) = (fetches.buffered(PARALLEL), Arc::new(database), 0);
    while let Some((name, size, unpacked)) = fetches.try_next().await? {
        let (Some(unpacked), database) = (unpacked, database.clone()) else { return Ok(Some(name)) };
        length = spawn_blocking(move || unpacked.write_to(&database)).await?.context("cannot write the database")?;
        bar.inc(size);
    }
    spawn_blocking(move || database.set_len(length).and_then(|()| database.sync_all())).await??;
    Ok(None)
}

async fn fetch(bucket: Bucket, keys: Arc<[MasterKey]>, name: ObjectName) -> anyhow::Result<Option<Unpacked>> {
    let Some(sealed) = bucket.get(name).await.context("cannot reach the replica")? else { return Ok(None) };
    Ok(spawn_blocking(move || unpack(&keys, name, &sealed)).await?)
}

impl Assembled {
    /// Verifies the database, and only then makes it the data folder's.
    pub async fn install(self, config: &Config, now: Time) -> anyhow::Result<Verified> {
        let config = config.clone();
        let install = move || {
            let spinner = ProgressBar::new_spinner().with_message("Verifying").with_finish(ProgressFinish::AndClear);
            spinner.enable_steady_tick(std::time::Duration::from_millis(100));
            // The lost server's clock may have been ahead of this one.
            let (verified, lineage) = self.staging.verify(&config, now.max(self.newest))?;
            Bookmark { url: self.url, lineage, log: None, forebears: Vec::new() }.save(&config.data)?;
            self.staging.finish()?;
            Ok(verified)
        };
        spawn_blocking(install).await?
    }
}
