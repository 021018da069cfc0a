//! The limit that Hookwell is measured against: the same HTTP libraries and allocator, with no authentication,
//! no storage and no retries. It parses a publish, makes the envelope, signs it both ways and sends it.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use actix_web::{App, HttpResponse, HttpServer, error, web};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::{Certificate, Client, RequestBuilder, redirect};
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::Sha256;
use tokio::sync::Semaphore;
use url::Url;
use uuid::Uuid;

use crate::events::MIB;
use crate::load::Target;
use crate::process::Process;
use crate::sink::Sink;

/// With nowhere to queue, the relay makes publishers wait once a worker has this many sends in flight.
const SENDS_PER_WORKER: usize = 64;

/// Runs this executable again as a relay to the sink's endpoints.
pub async fn start(sink: &Sink) -> Result<(Process, Target)> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--relay-to").args(sink.urls());
    if let Some(ca_file) = sink.ca_file() {
        command.arg("--relay-ca-file").arg(ca_file);
    }
    let (process, address) = Process::start(&mut command).await?;
    Ok((process, Target::new(address, "unchecked".into())))
}

/// The child's side of `start`.
pub fn serve(urls: Vec<Url>, ca_file: Option<&Path>) -> Result<()> {
    let root = ca_file.map(std::fs::read).transpose()?.map(|pem| Certificate::from_pem(&pem)).transpose()?;
    let endpoints = urls.into_iter().map(Endpoint::new).collect::<Result<Vec<_>>>()?;
    actix_web::rt::System::new().block_on(async {
        let server = HttpServer::new(move || {
            // A client for each worker keeps a connection on the thread that uses it.
            let client = Client::builder().no_proxy().redirect(redirect::Policy::none()).tls_certs_only(root.clone());
            let client = client.user_agent("Relay/1.0.0").build().expect("the client's settings are valid");
            let worker =
                Worker { client, endpoints: endpoints.clone(), sends: Semaphore::new(SENDS_PER_WORKER).into() };
            App::new()
                .app_data(web::Data::new(worker))
                .app_data(web::PayloadConfig::new(2 * MIB))
                .route("/api/v1/tenants/default/events", web::post().to(publish))
        });
        let server = server.tcp_nodelay(true).shutdown_timeout(0).bind(("127.0.0.1", 0))?;
        println!("The relay is listening on http://{}", server.addrs()[0]);
        Ok(server.run().await?)
    })
}

struct Worker {
    client: Client,
    endpoints: Vec<Endpoint>,
    sends: Arc<Semaphore>,
}

/// The two schemes are keyed differently, once each.
#[derive(Clone)]
struct Endpoint {
    url: Url,
    timestamped: Hmac<Sha256>,
    standard: Hmac<Sha256>,
}

#[derive(Deserialize)]
struct Publish<'a> {
    #[serde(rename = "type")]
    event_type: &'a str,
    #[serde(borrow)]
    data: &'a RawValue,
}

async fn publish(worker: web::Data<Worker>, request: Bytes) -> actix_web::Result<HttpResponse> {
    let Publish { event_type, data } = serde_json::from_slice(&request).map_err(error::ErrorBadRequest)?;
    let id = format!("evt_{}", Uuid::now_v7().simple());
    let now = Timestamp::now();
    let (time, seconds) = (format!("{now:.3}"), now.as_second().to_string());
    let envelope = [
        r#"{"id":""#,
        &id,
        r#"","type":""#,
        event_type,
        r#"","api_version":"2026-07-01","occurred_at":""#,
        &time,
        r#"","tenant":"default","livemode":true,"data":{"object":"#,
        data.get(),
        "}}",
    ];
    let body = Bytes::from(envelope.concat());

    for endpoint in &worker.endpoints {
        let slot = worker.sends.clone().acquire_owned().await.map_err(error::ErrorInternalServerError)?;
        let request = endpoint.sign(&worker.client, &id, &seconds, &body);
        actix_web::rt::spawn(async move {
            if let Err(error) = request.send().await {
                eprintln!("a send failed: {error:?}");
            }
            drop(slot);
        });
    }
    let deliveries = worker.endpoints.len();
    let reply = format!(r#"{{"id":"{id}","type":"{event_type}","occurredAt":"{time}","deliveries":{deliveries}}}"#);
    Ok(HttpResponse::Accepted().content_type("application/json").body(reply))
}

impl Endpoint {
    fn new(url: Url) -> Result<Self> {
        let key: [u8; 24] = rand::random();
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(key));
        Ok(Self { url, timestamped: Hmac::new_from_slice(secret.as_bytes())?, standard: Hmac::new_from_slice(&key)? })
    }

    fn sign(&self, client: &Client, id: &str, seconds: &str, body: &Bytes) -> RequestBuilder {
        let finish = |mac: Hmac<Sha256>| mac.chain_update(seconds).chain_update(".").chain_update(body).finalize();
        let timestamped = hex::encode(finish(self.timestamped.clone()).into_bytes());
        let standard =
            BASE64_STANDARD.encode(finish(self.standard.clone().chain_update(id).chain_update(".")).into_bytes());
        client
            .post(self.url.clone())
            .header("content-type", "application/json")
            .header("hookwell-signature", format!("t={seconds},v1={timestamped}"))
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", format!("v1,{standard}"))
            .body(body.clone())
    }
}
