//! Raising the alerts about dead letters that are due.

use super::Pass;
use crate::{app::App, domain::error::Result, ledger::alert, sharing::Party, store::notices::dead_letter_alerts};

const BATCH: usize = 20;

pub async fn pass(app: &App) -> Result<Pass> {
    let Some(first) = app.store.read(|db| dead_letter_alerts::next(db, 1)).await?.pop() else { return Ok(Pass::Done) };
    if app.clock.now() < first.due_at {
        return Ok(Pass::DoneUntil(first.due_at));
    }
    let shared = app.clone();
    let raise = app.store.write_for(Party::Instance, BATCH, move |tx| {
        let mut untold = dead_letter_alerts::next(tx, BATCH)?;
        untold.retain(|untold| untold.due_at <= tx.now);
        untold.iter().try_for_each(|untold| alert::about_dead_letters(tx, &shared.config, untold))
    });
    raise.await.map(|()| Pass::More)
}
