//! Raising `hookwell.storage.low` while there is still room to send it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Pass;
use crate::{
    app::App,
    domain::error::{Error, Result},
    ledger::alert,
};

#[derive(Default)]
pub struct Watch {
    raised: AtomicBool,
}

impl Watch {
    pub async fn pass(&self, app: &App) -> Result<Pass> {
        let (available, total) = app.store.folder.disk_bytes().map_err(Error::internal)?;
        self.observe(app, available, total).await.map(|()| Pass::Done)
    }

    /// Low is under a tenth of the disk or 2 GiB, whichever is less. It is raised again only after the room
    /// has been back at twice that.
    pub async fn observe(&self, app: &App, available: u64, total: u64) -> Result<()> {
        let low = (total / 10).min(2 << 30);
        if available < low && !self.raised.load(Relaxed) {
            let shared = app.clone();
            app.store.write(move |tx| alert::storage_low(tx, &shared.config, available)).await?;
            self.raised.store(true, Relaxed);
        }
        self.raised.fetch_and(available < 2 * low, Relaxed);
        Ok(())
    }
}
