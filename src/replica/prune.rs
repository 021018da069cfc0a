//! Deleting what no restore within `--replica-keep-hours` can need.

use std::{collections::BTreeMap, time::Duration};

use futures_util::TryStreamExt;

use super::{
    bucket::Bucket,
    name::{Base, Generation, ObjectKind, ObjectName, Point, Segment},
};
use crate::domain::time::Time;

/// The most that one request to S3 deletes.
const BATCH: usize = 1000;

#[derive(Default)]
struct Census {
    found_parts: u64,
    /// The first that names the base.
    point: Option<Point>,
}

/// Finds the newest base that was whole `keep` ago and still is, and deletes all that came before it. So whatever the
/// clock says, a whole base and its log are left. Returns when there will next be something to delete.
///
/// A day's log is many names, so they are listed twice rather than kept.
pub async fn prune(bucket: Bucket, ours: Generation, keep: Duration, now: Time) -> anyhow::Result<Option<Time>> {
    let mut bases = BTreeMap::<(Generation, Base), Census>::new();
    let mut names = bucket.list("", None).await?;
    while let Some((ObjectName { generation, kind }, _)) = names.try_next().await? {
        match kind {
            _ if generation > ours => return Ok(None),
            ObjectKind::Part(base, _) => bases.entry((generation, base)).or_default().found_parts += 1,
            ObjectKind::Segment(Segment { point: Some(point), .. }) => {
                let first = &mut bases.entry((generation, point.base)).or_default().point;
                *first = Some(first.map_or(point, |first| first.min(point)));
            }
            _ => {}
        }
    }
    let whole = bases.into_iter().filter_map(|(base, Census { found_parts, point })| {
        point.filter(|point| point.parts == found_parts).map(|point| (base, point.at + keep))
    });
    let (old, young): (Vec<_>, Vec<_>) = whole.partition(|(_, old_at)| *old_at <= now);
    if let Some(&((generation, base), _)) = old.last() {
        let is_before = move |name: ObjectName| match name.kind {
            _ if name.generation != generation => name.generation < generation,
            ObjectKind::Marker(tenure) => tenure < base.tenure,
            ObjectKind::Part(other, _) => other < base,
            ObjectKind::Segment(segment) => segment.sequence < base.start,
        };
        let (mut names, mut batch) = (bucket.list("", None).await?, Vec::new());
        while let Some((name, _)) = names.try_next().await? {
            batch.extend(is_before(name).then_some(name));
            if batch.len() == BATCH {
                bucket.delete(std::mem::take(&mut batch)).await?;
            }
        }
        bucket.delete(batch).await?;
        bucket.delete_unfinished(is_before).await?;
    }
    Ok(young.into_iter().map(|(_, old_at)| old_at).min())
}
