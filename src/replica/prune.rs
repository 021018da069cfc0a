//! Deleting what no restore within `--replica-keep-hours` can need.

use std::time::Duration;

use futures_util::TryStreamExt;

use super::{
    bucket::Bucket,
    census::Census,
    name::{Generation, ObjectKind, ObjectName},
};
use crate::domain::time::Time;

/// The most that one request to S3 deletes.
const BATCH: usize = 1000;

/// Finds the newest base that was whole `keep` ago and still is, and deletes all that came before it. So whatever the
/// clock says, a whole base and its log are left. Returns when there will next be something to delete.
///
/// A day's log is many names, so they are listed twice rather than kept.
pub async fn prune(bucket: Bucket, ours: Generation, keep: Duration, now: Time) -> anyhow::Result<Option<Time>> {
    let (mut census, mut names) = (Census::default(), bucket.list("", None).await?);
    while let Some((name, _)) = names.try_next().await? {
        if name.generation > ours {
            return Ok(None);
        }
        census.count(name);
    }
    let whole = census.bases().filter(|(_, point, found_parts)| point.parts == *found_parts);
    let (old, young): (Vec<_>, Vec<_>) =
        whole.map(|(base, point, _)| (base, point.at + keep)).partition(|(_, old_at)| *old_at <= now);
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
