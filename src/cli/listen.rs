//! `hookwell listen`: a local receiver that verifies, prints, and may pass deliveries on. With `--server` it
//! fetches events instead, which is `remote::forward`.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
    time::Duration,
};

use actix_web::{HttpRequest, HttpResponse, http::StatusCode};
use anyhow::Context;
use bytes::Bytes;
use clap::{ArgMatches, parser::ValueSource};
use parking_lot::Mutex;
use url::Url;

use super::{
    flags,
    remote::{self, Remote},
    say, stop_signal,
};
use crate::{
    client::{http, native::printable},
    clock::Clock,
    crypto::signature::Verifier,
    domain::endpoint::Secret,
    receiver::{self, Seen, VerifiedEvent},
};

#[derive(clap::Args)]
pub struct Args {
    /// The endpoint's secret, or its whpk_ public key. With --server, the secret to sign with [default: a new one]
    #[arg(long, env = "HOOKWELL_SECRET", hide_env_values = true)]
    secret: Option<String>,
    /// The port on 127.0.0.1
    #[arg(long, env = "HOOKWELL_PORT", default_value_t = 9000)]
    port: u16,
    /// Pass verified deliveries on to this URL, and answer as it does. With --server, post each event to it
    #[arg(long, env = "HOOKWELL_FORWARD", value_name = "URL", hide_env_values = true)]
    #[arg(value_parser = forward_url)]
    forward: Option<Url>,
    // First, because reading a flag's value takes its source away.
    #[command(flatten)]
    server_source: ServerSource,
    #[command(flatten)]
    remote: Remote,
}

fn forward_url(text: &str) -> Result<Url, &'static str> {
    flags::http_url(text).ok_or("expected a URL such as http://localhost:3000/webhooks")
}

/// How `--server` was given. It adds no flag of its own.
struct ServerSource(Option<ValueSource>);

impl clap::FromArgMatches for ServerSource {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.value_source("server")))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|source| *self = source)
    }
}

impl clap::Args for ServerSource {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

struct Listener {
    verifier: Verifier,
    clock: Clock,
    seen: Mutex<Seen>,
    forward: Option<(reqwest::Client, Url)>,
}

pub async fn run(Args { secret, port, forward, remote, server_source }: Args) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    // A HOOKWELL_SERVER that was set for the other commands must not change what `listen --secret` does.
    let secret = match (server_source.0, secret) {
        (source, Some(secret)) if source != Some(ValueSource::CommandLine) => secret,
        (Some(ValueSource::DefaultValue) | None, _) => {
            anyhow::bail!("give --secret to receive deliveries, or --server and --forward to fetch events")
        }
        (_, secret) => {
            let url = forward.context("--server needs --forward, with the URL to post each event to")?;
            let secret = secret.map_or_else(|| Ok(Secret::generate()), |secret| Secret::import(&secret))?;
            return tokio::select! {
                failed = remote::forward::run(&remote, secret, url) => failed,
                () = stop => Ok(()),
            };
        }
    };
    let listener = Arc::new(Listener {
        verifier: Verifier::new(&Secret::import(&secret)?),
        clock: Clock::system(),
        seen: Mutex::default(),
        forward: forward.map(|url| http::unguarded(Duration::from_secs(60)).map(|client| (client, url))).transpose()?,
    });
    let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}. Give --port another"))?;
    say(format_args!("Waiting for deliveries on http://{}", socket.local_addr()?));
    let server = receiver::serve(socket, move |request, body| listener.clone().receive(request, body))?;
    tokio::select! {
        ended = server => Ok(ended?),
        () = stop => Ok(()),
    }
}

impl Listener {
    async fn receive(self: Arc<Self>, request: HttpRequest, body: Bytes) -> HttpResponse {
        let VerifiedEvent { event_id, event_type } =
            match receiver::verify(&self.verifier, request.headers(), &body, self.clock.now()) {
                Ok(verified) => verified,
                Err(why) => {
                    say(format_args!("rejected: {why}"));
                    return HttpResponse::Unauthorized().body(why.to_string());
                }
            };
        let name = printable(&[&event_id, &event_type].into_iter().flatten().cloned().collect::<Vec<_>>().join(" "));
        if event_id.as_ref().is_some_and(|id| self.seen.lock().contains(id)) {
            say(format_args!("duplicate {name}"));
            return HttpResponse::Ok().finish();
        }
        say(format_args!("verified {name}\n  {}", printable(&encoding_rs::UTF_8.decode(&body).0)));
        let response = match &self.forward {
            Some((client, url)) => forward(client, url, &request, body).await,
            None => HttpResponse::Ok().finish(),
        };
        // One that the application refused will be retried, and must then be passed on again.
        if let Some(id) = event_id.filter(|_| response.status().is_success()) {
            self.seen.lock().insert(id);
        }
        response
    }
}

async fn forward(client: &reqwest::Client, url: &Url, request: &HttpRequest, body: Bytes) -> HttpResponse {
    let of_this_hop = ["host", "connection", "content-length", "transfer-encoding"];
    let headers = request.headers().iter().filter(|(name, _)| !of_this_hop.contains(&name.as_str()));
    let post =
        headers.fold(client.post(url.clone()), |post, (name, value)| post.header(name.as_str(), value.as_bytes()));
    let exchange = async {
        let response = post.body(body).send().await?;
        Ok::<_, reqwest::Error>((response.status(), response.bytes().await?))
    };
    match exchange.await {
        Ok((status, answer)) => {
            say(format_args!("  forwarded: {status}"));
            HttpResponse::build(StatusCode::from_u16(status.as_u16()).unwrap_or(StatusCode::BAD_GATEWAY)).body(answer)
        }
        Err(error) => {
            say(format_args!("  not forwarded: {:#}", anyhow::Error::from(error.without_url())));
            HttpResponse::BadGateway().finish()
        }
    }
}
