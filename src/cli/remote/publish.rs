//! `hookwell publish`.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
};

use anyhow::{Context, anyhow, ensure};
use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Remote;
use crate::{
    cli::{
        output::{Column, Output},
        stop_signal,
    },
    client::{lines, native::Refused, publish::Publisher},
    crypto::digest::random_token,
};

const RECEIPT: &[Column] = &[("ID", "/id"), ("TYPE", "/type"), ("DELIVERIES", "/deliveries")];
const TOTALS: &[Column] = &[("EVENTS", "/events"), ("DELIVERIES", "/deliveries")];

#[derive(clap::Args)]
pub struct Args {
    /// The event's type, such as order.paid
    #[arg(value_name = "TYPE")]
    event_type: String,
    /// Its data: JSON, or @ and the name of a file that holds it [default: standard input]
    #[arg(value_name = "DATA", allow_negative_numbers = true)]
    event_data: Option<String>,
    /// Publish an event for each line of the data, in batches
    #[arg(long, env = "HOOKWELL_LINES", value_parser = BoolishValueParser::new())]
    lines: bool,
    /// A tag to find it by. Give it again for more
    #[arg(long = "tag", env = "HOOKWELL_TAG", value_name = "TAG")]
    tags: Vec<String>,
    /// An ordered endpoint gets events with the same key one at a time
    #[arg(long, env = "HOOKWELL_ORDERING_KEY", value_name = "KEY")]
    ordering_key: Option<String>,
    /// Another run with the same key publishes only what this one has not [default: a new key]
    #[arg(long, env = "HOOKWELL_IDEMPOTENCY_KEY", value_name = "KEY")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    idempotency_key: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.remote.client()?;
    let idempotency_key = args.idempotency_key.unwrap_or_else(|| random_token(""));
    let publisher = Publisher {
        client: &client,
        idempotency_key: &idempotency_key,
        event_type: args.event_type.trim(),
        tags: &args.tags,
        ordering_key: args.ordering_key.as_deref(),
    };
    let input = open(args.event_data)?;
    match args.lines {
        true => many(&publisher, input, args.remote.output).await,
        false => one(&publisher, input, args.remote.output).await,
    }
}

fn open(data: Option<String>) -> anyhow::Result<Box<dyn Read + Send>> {
    ensure!(data.is_some() || !io::stdin().is_terminal(), "give the data: JSON, @FILE, or a pipe to standard input");
    let Some(data) = data.filter(|data| data != "-" && data != "@-") else { return Ok(Box::new(io::stdin())) };
    Ok(match data.strip_prefix('@') {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {path}"))?),
        None => Box::new(io::Cursor::new(data)),
    })
}

async fn one(publisher: &Publisher<'_>, input: impl Read, output: Output) -> anyhow::Result<()> {
    let data = lines::whole(input).context("cannot use the data")?;
    let receipt = unless_stopped(publisher.one(&data)).await.inspect_err(|error| {
        if error.downcast_ref::<Refused>().is_none_or(|refused| refused.status >= 500) {
            let key = publisher.idempotency_key;
            eprintln!("It may have been published. To send it again safely, add --idempotency-key {key}");
        }
    });
    output.show(&receipt?, RECEIPT)
}

async fn many(publisher: &Publisher<'_>, input: Box<dyn Read + Send>, output: Output) -> anyhow::Result<()> {
    let bar = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} Published {human_pos} events in {elapsed}")?)
        .with_finish(ProgressFinish::AndClear);
    let (mut events, mut deliveries) = (0, 0);
    let progress = |more_events, more_deliveries| {
        (events, deliveries) = (events + more_events, deliveries + more_deliveries);
        bar.set_position(events);
    };
    let outcome = unless_stopped(publisher.stream(lines::stream(input), progress)).await;
    drop(bar);
    if let Err(error) = outcome {
        if events > 0 || error.downcast_ref::<Refused>().is_none_or(|refused| refused.status >= 500) {
            let key = publisher.idempotency_key;
            eprintln!("Published so far: {events}. To carry on with no repeats, add --idempotency-key {key}");
        }
        return Err(error);
    }
    output.show(&json!({"events": events, "deliveries": deliveries}), TOTALS)
}

/// Ctrl-C is an error like any other, so that whoever typed it learns how to carry on.
async fn unless_stopped<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let stop = stop_signal()?;
    tokio::select! {
        done = work => done,
        () = stop => Err(anyhow!("stopped by a signal")),
    }
}
