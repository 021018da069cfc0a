//! `hookwell endpoint list` and `hookwell endpoint resume`.

use clap::builder::BoolishValueParser;
use serde_json::json;

use super::Remote;
use crate::cli::output::Column;

const COLUMNS: &[Column] = &[
    ("ID", "/id"),
    ("STATUS", "/status"),
    ("REASON", "/pausedReason"),
    ("LAST DELIVERY", "/lastDelivery/status"),
    ("HTTP", "/lastDelivery/responseStatusCode"),
    ("AT", "/lastDelivery/at"),
    ("URL", "/url"),
    ("DESCRIPTION", "/description"),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a tenant's endpoints, each with its state and its last result
    List(Remote),
    /// End an endpoint's pause, and send what it held
    Resume {
        /// The endpoint's id
        endpoint: String,
        /// Also send all its dead letters again
        #[arg(long, env = "HOOKWELL_REDRIVE_DEAD_LETTERED", value_parser = BoolishValueParser::new())]
        redrive_dead_lettered: bool,
        #[command(flatten)]
        remote: Remote,
    },
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::List(remote) => remote.output.show(&remote.client()?.get(&["webhooks"]).await?, COLUMNS),
        Command::Resume { endpoint, redrive_dead_lettered, remote } => {
            let body = json!({"redriveDeadLettered": redrive_dead_lettered});
            let resumed = remote.client()?.post(&["webhooks", endpoint.trim(), "resume"], &body).await?;
            remote.output.show(&resumed, COLUMNS)
        }
    }
}

/// What has been queued for a paused endpoint goes nowhere, which is easy to miss.
pub(super) fn warn_of_pause(remote: &Remote, endpoint: &str) {
    let tenant = match remote.tenant.trim() {
        super::DEFAULT_TENANT => String::new(),
        other => format!(" --tenant {other}"),
    };
    eprintln!("The endpoint is paused, so nothing is sent until `hookwell endpoint resume {endpoint}{tenant}`.");
}
