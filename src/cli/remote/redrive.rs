//! `hookwell redrive`.

use anyhow::{anyhow, ensure};
use clap::builder::BoolishValueParser;
use serde_json::{Value, json};

use super::{Remote, endpoint::warn_of_pause};
use crate::{
    cli::output::{Column, cell},
    client::native::Refused,
};

const COLUMNS: &[Column] = &[
    ("ID", "/id"),
    ("STATUS", "/status"),
    ("ATTEMPTS", "/attemptCount"),
    ("TYPE", "/eventType"),
    ("URL", "/requestUrl"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The delivery's id, as `hookwell tail` shows it
    id: String,
    /// Also if it has succeeded
    #[arg(long, env = "HOOKWELL_FORCE", value_parser = BoolishValueParser::new())]
    force: bool,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(Args { id, force, remote }: Args) -> anyhow::Result<()> {
    let (client, id) = (remote.client()?, id.trim());
    let redriven = client.post(&["webhooks", "deliveries", id, "redrive"], &json!({"force": force})).await;
    let delivery: Value = redriven.map_err(|error| match error.downcast_ref::<Refused>() {
        Some(refused) if refused.detail.contains(r#""force""#) => anyhow!("{refused}. Here, that is --force"),
        _ => error,
    })?;
    remote.output.show(&delivery, COLUMNS)?;
    if delivery["waitingOn"] == "paused" {
        warn_of_pause(&remote, &cell(&delivery, "/endpointId"));
    }
    if delivery["status"] == "dead_lettered" {
        let detail: Value = client.get(&["webhooks", "deliveries", id]).await?;
        ensure!(
            detail["transformError"].is_null(),
            "its body still cannot be made: {}",
            cell(&detail, "/transformError")
        );
    }
    Ok(())
}
