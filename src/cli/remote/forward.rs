//! `hookwell listen --server`: follows a tenant's feed, and posts each event to a developer's own machine.

use std::time::Duration;

use anyhow::Context;
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use url::Url;

use super::Remote;
use crate::{
    cli::output::print_line,
    client::{http, native::printable, patience::Patience},
    clock::Clock,
    crypto::signature::Signer,
    domain::{
        endpoint::Secret,
        header::Slot,
        ids::EventId,
        message::EventLabel,
        request::{HOOKWELL_USER_AGENT, Stamp},
        signature::{Scheme, Signatures},
    },
};

/// Those of the profile `hookwell`.
const HEADERS: [(&str, Slot); 4] = [
    ("hookwell-signature", Slot::TimestampedSignature),
    ("webhook-id", Slot::EventId),
    ("webhook-timestamp", Slot::Timestamp),
    ("webhook-signature", Slot::StandardSignature),
];

/// Long enough to look round at a breakpoint.
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Deserialize)]
struct Heading {
    id: EventId,
    #[serde(rename = "type")]
    event_type: String,
}

/// Runs until it fails.
pub async fn run(remote: &Remote, secret: Secret, url: Url) -> anyhow::Result<()> {
    let client = remote.client()?;
    let signers = [Scheme::Standard, Scheme::Timestamped].map(|scheme| Signer::new(scheme, &secret));
    let signers = signers.into_iter().collect::<Option<_>>().context("the secret cannot sign")?;
    let application = Application { http: http::unguarded(TIMEOUT)?, url, signers, clock: Clock::system() };
    let mut feed = client.follow(&["feed"]).await?;
    print_line(match remote.output.json {
        true => json!({"secret": secret.expose()}).to_string(),
        false => format!(
            "Forwarding the events of the tenant {}, signed with the secret {}",
            remote.tenant.trim(),
            secret.expose()
        ),
    })?;
    loop {
        for envelope in feed.next::<Box<RawValue>>().await? {
            let Heading { id, event_type } = serde_json::from_str(envelope.get())?;
            let event = EventLabel { id, event_type: printable(&event_type), livemode: true, is_cloud_event: false };
            let answer = application.deliver(&event, envelope.get()).await;
            print_line(match (remote.output.json, answer) {
                (true, answer) => {
                    let (status, error) = (answer.as_ref().ok(), answer.as_ref().err());
                    json!({"id": id, "type": event_type, "statusCode": status, "error": error}).to_string()
                }
                (false, Ok(status)) => format!("{id}  {status}  {}", event.event_type),
                (false, Err(why)) => format!("{id}  -    {}  {why}", event.event_type),
            })?;
        }
    }
}

struct Application {
    http: reqwest::Client,
    url: Url,
    signers: Vec<Signer>,
    clock: Clock,
}

impl Application {
    /// Returns its status code, or why it gave none. An application under development restarts all the time, so one
    /// that is not listening is waited for. One that has been sent the event is not sent it again.
    async fn deliver(&self, event: &EventLabel, body: &str) -> Result<u16, String> {
        let (mut patience, mut is_told) = (Patience::new(Duration::MAX), false);
        loop {
            let error = match self.signed(event, body).send().await {
                Ok(response) => return Ok(response.status().as_u16()),
                Err(error) => error,
            };
            let pause = patience.pause(None).filter(|_| error.is_connect());
            let why = anyhow::Error::from(error).root_cause().to_string();
            let Some(pause) = pause else { return Err(why) };
            if !std::mem::replace(&mut is_told, true) {
                eprintln!("Waiting for {}: {why}", self.url.origin().ascii_serialization());
            }
            tokio::time::sleep(pause).await;
        }
    }

    fn signed(&self, event: &EventLabel, body: &str) -> reqwest::RequestBuilder {
        let (timestamp, mut signatures) = (self.clock.now().seconds(), Signatures::default());
        let (id, seconds) = (event.id.to_string(), timestamp.to_string());
        for signer in &self.signers {
            let mut partial = signer.begin(&id, &seconds);
            partial.add(body.as_bytes());
            partial.finish(&mut signatures);
        }
        let stamp = Stamp { event, timestamp, signatures: &signatures };
        let post = self.http.post(self.url.clone()).body(body.to_owned());
        let post = post.header("content-type", "application/json");
        let post = post.header("user-agent", HOOKWELL_USER_AGENT);
        HEADERS.iter().fold(post, |post, (name, slot)| post.header(*name, stamp.fill(slot).unwrap_or_default()))
    }
}
