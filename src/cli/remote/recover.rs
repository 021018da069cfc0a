//! `hookwell recover`.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::{Span, SpanRelativeTo};
use serde_json::{Value, json};

use super::{Remote, endpoint::warn_of_pause};
use crate::{
    cli::output::{Column, cell},
    clock::Clock,
    domain::time::Time,
};

const COLUMNS: &[Column] = &[("ID", "/id"), ("STATUS", "/status"), ("MATCHED", "/matched"), ("QUEUED", "/queued")];

#[derive(clap::Args)]
pub struct Args {
    /// The endpoint's id
    endpoint: String,
    /// Events accepted from this long ago, such as 2h, 90m or 3d, or from a time such as 2026-07-01T12:00:00Z
    #[arg(long, env = "HOOKWELL_SINCE", value_name = "WHEN", value_parser = when)]
    since: Time,
    /// Events accepted before then [default: now]
    #[arg(long, env = "HOOKWELL_UNTIL", value_name = "WHEN", value_parser = when)]
    until: Option<Time>,
    /// Also send matching events that the endpoint has no delivery for
    #[arg(long, env = "HOOKWELL_INCLUDE_MISSED", value_parser = BoolishValueParser::new())]
    include_missed: bool,
    /// Only count
    #[arg(long, env = "HOOKWELL_DRY_RUN", value_parser = BoolishValueParser::new())]
    dry_run: bool,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(Args { endpoint, since, until, include_missed, dry_run, remote }: Args) -> anyhow::Result<()> {
    let (client, endpoint) = (remote.client()?, endpoint.trim());
    let request = json!({"since": since, "until": until, "includeMissed": include_missed, "dryRun": dry_run});
    let mut recovery: Value = client.post(&["webhooks", endpoint, "recover"], &request).await?;

    let bar = ProgressBar::new(recovery["matched"].as_u64().unwrap_or_default())
        .with_style(ProgressStyle::with_template("Queueing {wide_bar} {human_pos} of {human_len}")?)
        .with_finish(ProgressFinish::AndClear);
    while recovery["status"] == "running" {
        bar.set_position(recovery["queued"].as_u64().unwrap_or_default());
        tokio::time::sleep(Duration::from_millis(250)).await;
        recovery = client.get(&["webhooks", endpoint, "recoveries", &cell(&recovery, "/id")]).await?;
    }
    drop(bar);

    remote.output.show(&recovery, COLUMNS)?;
    if !dry_run && client.get::<Value>(&["webhooks", endpoint]).await?["status"] == "paused" {
        warn_of_pause(&remote, endpoint);
    }
    Ok(())
}

fn when(text: &str) -> Result<Time, &'static str> {
    time_or_age(text, Clock::system().now())
        .ok_or("expected how long ago, such as 2h, 90m or 3d, or a time such as 2026-07-01T12:00:00Z")
}

fn time_or_age(text: &str, now: Time) -> Option<Time> {
    text.trim().parse().ok().or_else(|| {
        let span: Span = text.trim().to_lowercase().parse().ok()?;
        let age = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.unsigned_abs();
        Some((now - age).max(Time::default()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_typed_as_an_age_or_in_full() {
        let read = |text| time_or_age(text, "2026-07-10T12:00:00Z".parse().unwrap()).map(|time| time.to_string());
        for text in ["2h", " 2H ", "120m", "1h 60m", "2 hours ago", "7200s", "2026-07-10T12:00:00+02:00"] {
            assert_eq!(read(text).as_deref(), Some("2026-07-10T10:00:00.000Z"), "{text}");
        }
        assert_eq!(read("1w2d").as_deref(), Some("2026-07-01T12:00:00.000Z"));
        assert_eq!(read("999999d").as_deref(), Some("1970-01-01T00:00:00.000Z"));
        assert_eq!(["", "2", "soon", "1 month", "2026-07-10T12:00:00"].map(read), [const { None }; 5]);
    }
}
