//! `hookwell check`.

use super::say;
use crate::{config::Config, store::database::folder::Folder};

pub fn run(config: &Config) -> anyhow::Result<()> {
    let verified = Folder::inspect(&config.data, config.master_key.as_ref())?.verify()?;
    say(format_args!("OK. The database is whole, and the master key opens its secrets: {verified}."));
    Ok(())
}
