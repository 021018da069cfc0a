//! Looking whether the objects that a restore needs are all still there. An expiry rule or a tidy-up may have taken some.

use futures_util::TryStreamExt;
use roaring::RoaringTreemap;

use super::{
    bookmark::BaseState,
    bucket::Bucket,
    name::{Generation, ObjectKind},
};

/// Whether the replica has each part of `base`, and the log from its start through `sequence`.
pub async fn is_whole(bucket: Bucket, generation: Generation, base: BaseState, sequence: u64) -> anyhow::Result<bool> {
    let (mut parts, mut segments) = (0, RoaringTreemap::new());
    segments.insert_range(base.base.start..=sequence);
    let mut names = bucket.list(&generation.to_string(), None).await?;
    while let Some((name, _)) = names.try_next().await? {
        match name.kind {
            ObjectKind::Part(of, part) => parts += u64::from(of == base.base && part < base.parts),
            ObjectKind::Segment(segment) => _ = segments.remove(segment.sequence),
            ObjectKind::Marker(_) => {}
        }
    }
    Ok(parts == base.parts && segments.is_empty())
}
