//! `hookwell restore`.

use anyhow::{Context, ensure};

use super::say;
use crate::{
    clock::Clock,
    config::{Config, ReplicaUrl},
    domain::time::Time,
    replica::restore,
};

#[derive(clap::Args)]
pub struct Args {
    /// The replica to restore from: s3://bucket/prefix or file:///path
    #[arg(long, env = "HOOKWELL_REPLICA", value_name = "URL")]
    replica: ReplicaUrl,
    /// Restore the last state from this time or before, such as 2026-07-01T12:00:00Z [default: the newest]
    #[arg(long, env = "HOOKWELL_AT", value_name = "TIME", value_parser = |text: &str| text.trim().parse::<Time>())]
    at: Option<Time>,
}

pub async fn run(config: Config, Args { replica, at }: Args) -> anyhow::Result<()> {
    let failed = format!("cannot restore from {replica}");
    let config = Config { replica: Some(replica), ..config };
    let assembled = restore::assemble(&config, at).await.context(failed.clone())?;
    let (reaches, faults) = (assembled.reaches, assembled.faults.clone());
    let verified = assembled.install(&config, Clock::system().now()).await.context(failed)?;
    say(format_args!("Restored {} to {reaches} and verified: {verified}.", config.data.display()));
    for fault in &faults {
        eprintln!("Warning: {fault}.");
    }
    ensure!(
        faults.is_empty(),
        "the replica is damaged. The folder has the last whole state, and can be served, but it may lack what came \
         after {reaches}"
    );
    Ok(())
}
