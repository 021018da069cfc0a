//! A request as a receiver got it, and signature checks that share no code with Hookwell's signing.

use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::Value;
use sha2::Sha256;
use standardwebhooks::Webhook;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `POST /hook HTTP/1.1`.
    pub line: String,
    pub headers: HeaderMap,
    /// Of the headers, in the letter case that they came in.
    pub names: Vec<String>,
    pub body: String,
    /// Whether an earlier request came over the same connection.
    pub reused_connection: bool,
}

impl Request {
    /// Reads the next request, or nothing if the peer leaves before it is whole.
    pub(super) async fn read(stream: &mut (impl AsyncBufRead + Unpin), reused_connection: bool) -> Option<Self> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            stream.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
        }
        let mut lines = head.trim_end().lines();
        let line = lines.next()?.to_owned();
        let fields = lines.map(|line| line.split_once(':').unwrap());
        let names = fields.clone().map(|(name, _)| name.to_owned()).collect();
        let headers: HeaderMap =
            fields.map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.trim().parse().unwrap())).collect();
        let length = headers.get("content-length").map_or(0, |length| length.to_str().unwrap().parse().unwrap());
        let mut body = vec![0; length];
        stream.read_exact(&mut body).await.ok()?;
        Some(Self { line, headers, names, body: String::from_utf8(body).unwrap(), reused_connection })
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} header in {self:#?}")).to_str().unwrap()
    }

    pub fn event_id(&self) -> String {
        self.header("webhook-id").to_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// Asserts that `header` and the Standard Webhooks header carry exactly these secrets' signatures, in this order.
    #[track_caller]
    pub fn assert_signed(&self, header: &str, secrets: &[&str]) {
        let timestamp: i64 = self.header("webhook-timestamp").parse().unwrap();
        let (mut timestamped, mut standard) = (vec![format!("t={timestamp}")], Vec::new());
        for secret in secrets {
            let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
            let mac = mac.chain_update(format!("{timestamp}.{}", self.body)).finalize();
            timestamped.push(format!("v1={}", hex::encode(mac.into_bytes())));
            let signer = match secret.starts_with("whsec_") {
                true => Webhook::new(secret),
                false => Webhook::from_bytes(secret.as_bytes().into()),
            };
            standard.push(signer.unwrap().sign(&self.event_id(), timestamp, self.body.as_bytes()).unwrap());
        }
        assert_eq!(self.header(header), timestamped.join(","));
        assert_eq!(self.header("webhook-signature"), standard.join(" "));
    }
}
