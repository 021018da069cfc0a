//! Pruning events that are older than `--retention-days`, and giving their space back.

mod pace;

use std::time::Instant;

use pace::Pace;

use super::Pass;
use crate::{
    app::App,
    domain::{error::Result, ids::EventKey, time::Time},
    ledger::remove::{self, BATCH_ROWS, Why},
    sharing::Party,
    store::{
        Db, Tx,
        database::pages,
        ledger::{deliveries, events, timeline},
        settings::endpoints,
    },
};

enum Pruned {
    Nothing,
    /// With the tenant and id of each endpoint that lost unsent deliveries, and how many.
    Events(Vec<(String, String, usize)>),
    FreePages,
    LastOfFreePages,
}

pub async fn pass(app: &App) -> Result<Pass> {
    // What expires meanwhile is left for the next pass, or under steady traffic this one would never end.
    let (mut pace, began_at) = (Pace::default(), app.clock.now());
    while step(app, &mut pace, began_at).await? == Pass::More {
        if let Some(rest) = pace.rest() {
            tokio::time::sleep(rest).await;
        }
    }
    Ok(Pass::Done)
}

async fn step(app: &App, pace: &mut Pace, began_at: Time) -> Result<Pass> {
    // The time is read first, so that a jump which it has taken in is seen below.
    let retained_since = app.retained_since(app.clock.now().min(began_at));
    let spares_unsent = app.store.clock_jumped_from().is_some();
    if spares_unsent {
        prune_finished(app, retained_since).await?;
    }
    let (cut_off, short_of_room) = ((!spares_unsent).then_some(retained_since), app.store.check_writable().is_err());
    let mut lent = *pace;
    let change = move |tx: &mut Tx| batch(tx, &mut lent, cut_off, short_of_room).map(|pruned| (pruned, lent));
    let pruned;
    (pruned, *pace) = app.store.write_for(Party::Instance, BATCH_ROWS, change).await?;
    match pruned {
        Pruned::Nothing => return Ok(Pass::Done),
        Pruned::Events(losses) => {
            for (tenant, endpoint, deliveries) in losses {
                tracing::warn!(
                    tenant,
                    endpoint,
                    deliveries,
                    "deliveries expired unsent: retention removed their events"
                );
            }
        }
        Pruned::FreePages => {}
        // The file shrinks only at a checkpoint, which a quiet server might not reach for days.
        Pruned::LastOfFreePages => drop(app.store.empty_wal().await?),
    }
    Ok(Pass::More)
}

/// Prunes the expired events that have no unsent delivery. A reader finds them, since the others may be millions.
async fn prune_finished(app: &App, retained_since: Time) -> Result<()> {
    for mut expired in app.store.read(move |db| timeline::ranges(db, None, Some(retained_since))).await? {
        // A jump is over as soon as the clock is corrected, and then nothing here has expired.
        while !expired.is_empty() && app.store.clock_jumped_from().is_some() {
            let left = expired.clone();
            let Some((stretch, any_finished)) = app.store.read(move |db| next_stretch(db, &left)).await? else { break };
            let end = stretch.end;
            let removal = move |tx: &mut Tx| {
                // Again, because a redrive may have come in between.
                let keys = finished(tx, events::oldest(tx, &stretch, BATCH_ROWS)?)?;
                let removed = remove::remove(tx, &keys, Why::Expired)?.events;
                Ok(keys.get(removed).map_or(end, |next| next.0))
            };
            expired.start =
                if any_finished { app.store.write_for(Party::Instance, BATCH_ROWS, removal).await? } else { end };
        }
    }
    Ok(())
}

/// The keys of the first batch of events within `keys`, and whether any of them is finished.
fn next_stretch(db: &Db, keys: &timeline::KeyRange) -> Result<Option<(timeline::KeyRange, bool)>> {
    let batch = events::oldest(db, keys, BATCH_ROWS)?;
    let Some(end) = batch.last().map(|last| last.0 + 1) else { return Ok(None) };
    Ok(Some((keys.start..end, !finished(db, batch)?.is_empty())))
}

fn finished(db: &Db, keys: Vec<EventKey>) -> Result<Vec<EventKey>> {
    let mut finished = Vec::new();
    for key in keys {
        if !deliveries::of_event(db, key)?.iter().any(|row| row.state.is_unfinished()) {
            finished.push(key);
        }
    }
    Ok(finished)
}

/// Prunes events from before `cut_off`, if that is given and there are any, or else gives pages back.
fn batch(tx: &mut Tx, pace: &mut Pace, cut_off: Option<Time>, short_of_room: bool) -> Result<Pruned> {
    let most = pace.begin_batch(timeline::last_key(tx)?, Instant::now());
    let expired = cut_off.map(|cut_off| timeline::ranges(tx, None, Some(cut_off))).transpose()?.unwrap_or_default();
    if let Some(expired) = expired.first() {
        let keys = events::oldest(tx, expired, most)?;
        let removed = remove::remove(tx, &keys, Why::Expired)?;
        pace.removed(removed.events);
        let mut losses = Vec::new();
        for (key, count) in removed.unsent {
            losses.extend(endpoints::get(tx, key)?.map(|to| (to.tenant.id.to_string(), to.id.to_string(), count)));
        }
        return Ok(if removed.events > 0 { Pruned::Events(losses) } else { Pruned::Nothing });
    }
    pace.removed(usize::MAX);
    // New events refill a few free pages sooner than moving pages about would pay off.
    let has_pages_to_give =
        |tx: &Tx| pages::count(tx).map(|(free, total)| free > if short_of_room { 128 } else { (total / 50).max(128) });
    if !has_pages_to_give(tx)? {
        return Ok(Pruned::Nothing);
    }
    pages::give_back(tx)?;
    Ok(if has_pages_to_give(tx)? { Pruned::FreePages } else { Pruned::LastOfFreePages })
}
