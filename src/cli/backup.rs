//! `hookwell backup`.

use std::path::PathBuf;

use anyhow::Context;

use super::say;
use crate::{
    config::Config,
    store::database::{backup, folder::Folder},
};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, or a backup that was cut short. To restore, serve with `--data DIR`, first with `--hold`
    #[arg(value_name = "DIR")]
    target: PathBuf,
}

pub fn run(config: &Config, Args { target }: &Args) -> anyhow::Result<()> {
    let folder = Folder::inspect(&config.data, config.master_key.as_ref())?;
    let verified = backup::write(&folder, target).with_context(|| format!("cannot back up to {}", target.display()))?;
    say(format_args!("Backed up to {} and verified: {verified}.", target.display()));
    say(match config.master_key {
        Some(_) => "It does not include the master key, which is in HOOKWELL_MASTER_KEY. Restoring needs that too.",
        None => "It includes master.key, which opens every secret in it. Keep it private.",
    });
    Ok(())
}
