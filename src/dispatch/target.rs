//! An endpoint made ready to send to, and one attempt on it: render, sign, send.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use crate::{
    app::App,
    crypto::signature::Signer,
    domain::{
        delivery::Parcel,
        endpoint::{self, Credentials, EndpointRecord},
        error::{Error, Result},
        request::{RequestShape, Slot, Stamp},
        tenant::TenantRef,
        time::Time,
    },
    egress::{Destination, Egress},
    ledger::settle::{Report, Terms},
};

pub struct Target {
    pub tenant: TenantRef,
    pub max_concurrency: usize,
    pub rate_limit_per_second: Option<f64>,
    terms: Arc<Terms>,
    destination: Destination,
    /// The same on every request.
    fixed_headers: Vec<(HeaderName, HeaderValue)>,
    stamped_headers: Vec<(HeaderName, Slot)>,
    timestamped: bool,
    signer: Signer,
    /// With the end of its window.
    previous_signer: Option<(Signer, Time)>,
}

impl Target {
    pub fn new(app: &App, endpoint: &EndpointRecord) -> Result<Self> {
        let credentials = app.master_key().open_credentials(endpoint)?;
        let destination = Destination::new(&credentials, endpoint.settings.secret_url)?;
        let Credentials { url, mut headers, secret, previous_secret } = credentials;
        let mut url = Url::parse(&url).map_err(Error::internal)?;
        let basic_auth = take_userinfo(&mut url);
        let shape = RequestShape::new(&endpoint.settings, &endpoint.profile, basic_auth.is_some());
        headers.extend(basic_auth.map(|value| ("authorization".to_owned(), value)));

        let (mut fixed_headers, mut stamped_headers) = (Vec::new(), Vec::new());
        for (name, slot) in &shape.headers {
            let value = match slot {
                Slot::Text(text) => Some(text),
                Slot::Credential => {
                    headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
                }
                _ => None,
            };
            let name = name.parse().map_err(Error::internal)?;
            match value {
                Some(value) => fixed_headers.push((name, value.parse().map_err(Error::internal)?)),
                None => stamped_headers.push((name, slot.clone())),
            }
        }
        let shape_json = serde_json::to_string(&shape).map_err(Error::internal)?;
        Ok(Self {
            tenant: endpoint.tenant.clone(),
            max_concurrency: endpoint.settings.max_concurrency as usize,
            rate_limit_per_second: endpoint.settings.rate_limit_per_second,
            terms: Arc::new(Terms { policy: endpoint.policy(), shape_json }),
            destination,
            fixed_headers,
            stamped_headers,
            timestamped: shape.has_timestamped_signature(),
            signer: Signer::new(&secret),
            previous_signer: previous_secret.as_ref().map(Signer::new).zip(endpoint.previous_secret_expires_at),
        })
    }

    pub async fn attempt(&self, app: &App, egress: &Egress, parcel: Parcel, started_at: Time) -> Result<Report> {
        let Parcel { event_key, event, form, progress } = parcel;
        let body = Bytes::from(form.render(&event, &self.tenant.id).map_err(Error::internal)?);
        let signatures = self.sign(&event.id.to_string(), started_at, &body);
        let stamp = Stamp {
            event: &event,
            timestamp: started_at.seconds(),
            signatures: &signatures,
            timestamped: self.timestamped,
        };
        let body = [Bytes::new(), body, Bytes::new()];
        let outcome = egress.send(&self.destination, || self.headers(stamp), &body, self.terms.policy.timeout).await?;
        app.metrics.attempt_ended(outcome.cause, outcome.duration);
        let (terms, ended_at) = (self.terms.clone(), app.clock.now());
        Ok(Report { event_key, livemode: event.livemode, progress, terms, started_at, ended_at, signatures, outcome })
    }

    /// The raw HMACs, laid out as [`Stamp`] reads them.
    fn sign(&self, event_id: &str, at: Time, body: &[u8]) -> Vec<u8> {
        let timestamp = at.seconds().to_string();
        let previous = self.previous_signer.iter().filter(|(_, until)| at < *until).map(|(signer, _)| signer);
        let mut signatures = Vec::with_capacity(64);
        for signer in [&self.signer].into_iter().chain(previous) {
            signatures.extend(signer.standard(event_id, &timestamp, body));
            if self.timestamped {
                signatures.extend(signer.timestamped(&timestamp, body));
            }
        }
        signatures
    }

    fn headers(&self, stamp: Stamp) -> HeaderMap {
        // With room for the two that the client adds.
        let mut headers = HeaderMap::with_capacity(self.fixed_headers.len() + self.stamped_headers.len() + 2);
        for (name, value) in &self.fixed_headers {
            headers.insert(name, value.clone());
        }
        for (name, slot) in &self.stamped_headers {
            if let Some(value) = stamp.fill(slot) {
                headers.insert(name, value.try_into().expect("ids, types and signatures are visible ASCII"));
            }
        }
        headers
    }
}

/// Moves a URL's userinfo into the value of an `Authorization` header.
fn take_userinfo(url: &mut Url) -> Option<String> {
    if !endpoint::url::has_userinfo(url) {
        return None;
    }
    let userinfo = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(format!("Basic {}", BASE64_STANDARD.encode(percent_decode_str(&userinfo).collect::<Vec<_>>())))
}
