//! `hookwell tail`.

use serde_json::Value;

use super::Remote;
use crate::cli::{
    output::{cell, print_line},
    stop_signal,
};

pub async fn run(remote: Remote) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    tokio::select! {
        failed = follow(&remote) => failed,
        () = stop => Ok(()),
    }
}

async fn follow(remote: &Remote) -> anyhow::Result<()> {
    let client = remote.client()?;
    let mut attempts = client.follow(&["webhooks", "attempts"]).await?;
    eprintln!("Waiting for the attempts of the tenant {}.", remote.tenant.trim());
    if !remote.output.json {
        print_line(row(["AT", "RESULT", "HTTP", "MS", "TRY", "DELIVERY", "TYPE", "URL"].map(str::to_owned)))?;
    }
    loop {
        for attempt in attempts.next::<Value>().await? {
            print_line(if remote.output.json { attempt.to_string() } else { describe(&attempt) })?;
        }
    }
}

fn describe(attempt: &Value) -> String {
    let pointers =
        ["/at", "/cause", "/statusCode", "/durationMs", "/number", "/deliveryId", "/eventType", "/requestUrl"];
    let mut cells = pointers.map(|pointer| cell(attempt, pointer));
    if attempt["cause"].is_null() {
        cells[1] = "ok".to_owned();
    }
    match attempt["error"].is_null() {
        true => row(cells),
        false => format!("{}  {}", row(cells), cell(attempt, "/error")),
    }
}

/// The widths are fixed, since no row can wait for those after it.
fn row([at, result, status, duration, number, delivery, event_type, url]: [String; 8]) -> String {
    format!("{at:24}  {result:18}  {status:4}  {duration:>5}  {number:>3}  {delivery:48}  {event_type:20}  {url}")
}
