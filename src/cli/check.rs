//! `hookwell check`.

use super::say;
use crate::{
    config::Config,
    store::{database::folder::Folder, settings::faults},
};

pub fn run(config: &Config) -> anyhow::Result<()> {
    let folder = Folder::inspect(&config.data, config.master_key.as_ref())?;
    let (verified, faults) = (folder.verify()?, faults::find(&folder)?);
    anyhow::ensure!(
        faults.is_empty(),
        "the database is whole, but some settings cannot be read:\n{}",
        faults.join("\n")
    );
    say(format_args!("OK. The database is whole, and the master key opens its secrets: {verified}."));
    Ok(())
}
