//! Ridding the database file of stray copies of what has been erased.

use super::Pass;
use crate::{
    app::App,
    domain::error::Result,
    store::database::scrub::{self, Progress},
};

pub async fn pass(app: &App) -> Result<Pass> {
    let Progress { wanted, done } = app.store.read(scrub::progress).await?;
    if done < wanted {
        app.store.scrub().await?;
        app.store.write(move |tx| scrub::note_done(tx, wanted)).await?;
    }
    Ok(Pass::more_if(done < wanted))
}
