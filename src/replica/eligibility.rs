//! Whether a data folder may write to a replica. Nothing may destroy or hide the history that is there.

use futures_util::{TryStreamExt, future::ready};

use super::{
    bookmark::{Bookmark, Forebear, LogState},
    bucket::Bucket,
    name::{Generation, ObjectKind, ObjectName, TENURES, Tenure},
};
use crate::store::database::lineage::Lineage;

pub enum Eligibility {
    /// The log goes on where the folder left it.
    Continues,
    /// It may begin a generation after this author, who is the replica's last.
    BeginsAfter(Option<(Generation, Tenure)>),
    Barred(BarReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BarReason {
    #[error(
        "the replica holds the history of another database. To serve that one, run `hookwell restore` into a new \
         folder. To replicate this one, give --replica a new prefix"
    )]
    Unrelated,
    #[error(
        "this data folder is a backup or an older copy, and the replica has gone on since. For the newest state, run \
         `hookwell restore` into a new folder. To go on from this one, give --replica a new prefix"
    )]
    Older,
    #[error(
        "this server has been superseded: a restored folder, or a copy of this one, writes to the replica now. Stop \
         this server. For the newest state, run `hookwell restore` into a new folder. To go on from this one, give \
         --replica a new prefix"
    )]
    Superseded,
}

/// The last to have begun a tenure. `None` for an empty replica.
pub async fn last_author(bucket: &Bucket) -> anyhow::Result<Option<(Generation, Tenure)>> {
    // Everything is listed only if there is no marker, so that losing those does not make a replica look empty.
    for prefix in [TENURES, ""] {
        let names = bucket.list(prefix, None).await?;
        let last = names.try_fold(None, |last, (name, _)| ready(Ok(last.max(Some(name.author()))))).await?;
        if last.is_some() {
            return Ok(last);
        }
    }
    bucket.reach().await.map(|()| None)
}

/// For a server that has not written since it started. `lineage` is its database's.
pub async fn survey(bucket: &Bucket, bookmark: Option<&Bookmark>, lineage: Lineage) -> anyhow::Result<Eligibility> {
    let Some(last) = last_author(bucket).await? else { return Ok(Eligibility::BeginsAfter(None)) };
    if last.0.database != lineage.created_at.millis() as u64 {
        return Ok(Eligibility::Barred(BarReason::Unrelated));
    }
    let Some(bookmark) = bookmark.filter(|bookmark| lineage.descends_from(bookmark.lineage)) else {
        return Ok(Eligibility::Barred(BarReason::Older));
    };
    let Some(log) = &bookmark.log else { return Ok(Eligibility::BeginsAfter(Some(last))) };
    let forebear = bookmark.forebears.iter().find(|forebear| forebear.author == last);
    let (from, attempted) = match forebear {
        None if last != (log.generation, log.tenure) => {
            return Ok(Eligibility::Barred(if last.0 > log.generation {
                BarReason::Superseded
            } else {
                BarReason::Older
            }));
        }
        Some(Forebear { attempted: None, .. }) => return Ok(Eligibility::BeginsAfter(Some(last))),
        Some(&Forebear { attempted: Some(attempted), .. }) if last.0 != log.generation => (attempted, attempted),
        _ => (log.sequence, log.attempted),
    };
    let mut tail = bucket.list(&last.0.log(), Some(&last.0.segment(from))).await?;
    let mut has_our_last = log.sequence == 0;
    while let Some((ObjectName { kind, .. }, _)) = tail.try_next().await? {
        let ObjectKind::Segment(segment) = kind else { continue };
        if segment.sequence > attempted {
            return Ok(Eligibility::Barred(BarReason::Older));
        }
        has_our_last |= (segment.sequence, segment.tenure) == (log.sequence, log.previous);
    }
    Ok(if has_our_last && last.0 == log.generation {
        Eligibility::Continues
    } else {
        Eligibility::BeginsAfter(Some(last))
    })
}

/// For a server whose marker is in the replica.
pub async fn confirm(bucket: &Bucket, log: &LogState) -> anyhow::Result<Eligibility> {
    let (ours, last) = (Some((log.generation, log.tenure)), last_author(bucket).await?);
    Ok(match last {
        _ if last == ours => Eligibility::Continues,
        Some((generation, _)) if generation.database != log.generation.database => {
            Eligibility::Barred(BarReason::Unrelated)
        }
        _ if last > ours => Eligibility::Barred(BarReason::Superseded),
        // The replica has been emptied, or put back to an earlier state.
        _ => Eligibility::BeginsAfter(last),
    })
}
