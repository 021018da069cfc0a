//! `hookwell compact`.

use anyhow::Context;

use super::say;
use crate::{
    clock::Clock,
    config::Config,
    store::database::{
        compaction,
        folder::{Folder, Purpose},
    },
};

pub fn run(config: &Config) -> anyhow::Result<()> {
    let (data, key) = (&config.data, config.master_key.as_ref());
    // Preparing a mistyped folder would create it.
    Folder::inspect(data, key)?;
    let folder = Folder::prepare(data, key, Purpose::Serve, Clock::system().now())
        .context("compacting needs the data folder to itself")?;
    let mebibytes = || folder.database_bytes() as f64 / f64::from(1 << 20);
    let before = mebibytes();
    compaction::compact(&folder).context("cannot compact the database")?;
    say(format_args!(
        "Compacted from {before:.1} MiB to {:.1} MiB. The file holds nothing that was erased.",
        mebibytes()
    ));
    Ok(())
}
