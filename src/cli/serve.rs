//! `hookwell serve`.

use std::pin::pin;

use super::{say, stop_signal};
use crate::{clock::Clock, config::Config, ops::sessions, server::Server};

pub async fn run(config: Config) -> anyhow::Result<()> {
    let mut stop = pin!(stop_signal()?);
    // A start can take long, waiting for the lock or restoring. Giving it up leaves no more behind than a kill does.
    let server = tokio::select! {
        biased;
        started = Server::start(config, Clock::system()) => started?,
        () = &mut stop => return Ok(()),
    };
    let config = &server.app().config;
    say(format_args!("Hookwell is listening on http://{}", server.address()));
    match sessions::setup_link(server.app()).await {
        Ok(Some(link)) => say(format_args!("Open this link to create the first account. It works once:\n\n  {link}\n")),
        Ok(None) => {}
        // An instance that is used through its API alone must still start on a full disk.
        Err(error) => tracing::warn!(%error, "cannot make the console's setup link"),
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), listen = %config.listen, data = %config.data.display(), "started");
    if config.hold {
        tracing::warn!("--hold is on: nothing is sent or pruned");
    }
    let stop = async {
        stop.await;
        tracing::info!("stopping: attempts in flight get up to 8 seconds");
    };
    server.serve_until(stop).await
}
