//! The one way out: prepare, sign, authenticate, send. Each step hands a request to the next.

mod authenticate;
mod prepare;
mod sign;

use std::sync::Arc;

use authenticate::Authenticator;
use prepare::Preparer;
use sign::RequestSigner;
use url::Url;

use crate::{
    app::App,
    domain::{
        endpoint::EndpointRecord,
        error::{Error, Result},
        ids::EndpointKey,
        message::DueDelivery,
        report::{AttemptConfig, Report},
        request::RequestShape,
        tenant::TenantRef,
        time::Time,
    },
    egress::{Deadline, Destination, Egress, Mask, TlsIdentity, Unsent},
};

/// An endpoint made ready to send to. All that its attempts have in common is worked out here, once.
pub struct Sender {
    pub tenant: TenantRef,
    pub endpoint: EndpointKey,
    pub config: Arc<AttemptConfig>,
    preparer: Preparer,
    authenticator: Authenticator,
    signer: RequestSigner,
    destination: Destination,
}

impl Sender {
    pub fn new(app: &App, endpoint: &EndpointRecord) -> Result<Self> {
        let credentials = app.master_key().open_credentials(endpoint)?;
        let url = Url::parse(&credentials.url).map_err(Error::internal)?;
        let tls = TlsIdentity::new(endpoint.settings.tls.as_deref(), credentials.client_key.as_deref());
        let tls = tls.map_err(Error::internal)?;
        let authenticator = Authenticator::new(endpoint, &credentials, &url, &tls)?;
        let mask = Mask::new(&url, endpoint.settings.secret_url, &credentials.headers);
        let shape = RequestShape::new(&endpoint.settings, &endpoint.profile, authenticator.sets_authorization());
        let shape_json = serde_json::to_string(&shape).map_err(Error::internal)?;
        Ok(Self {
            tenant: endpoint.tenant.clone(),
            endpoint: endpoint.key,
            config: Arc::new(AttemptConfig { policy: endpoint.policy(), shape_json, era: endpoint.health.era }),
            preparer: Preparer::new(&shape, &credentials)?,
            authenticator,
            signer: RequestSigner::new(&shape, &credentials, endpoint.previous_secret_expires_at)?,
            destination: Destination::new(&url, tls, endpoint.profile.header_case, mask)?,
        })
    }

    /// Whatever the receiver does is in the report.
    pub async fn attempt(
        &self,
        app: &App,
        egress: &Egress,
        delivery: &DueDelivery,
        started_at: Time,
    ) -> Result<Report, Unsent> {
        let DueDelivery { event_key, progress, ref message } = *delivery;
        let request = self.preparer.prepare(message);
        let (mut request, signatures) = self.signer.sign(request, started_at).await;
        let deadline = Deadline::after(self.config.policy.timeout);
        let outcome = self.authenticator.send(egress, &self.destination, &mut request, deadline).await?;
        app.metrics.attempt_ended(outcome.cause, outcome.duration);
        let (livemode, config, ended_at) = (message.event.livemode, self.config.clone(), app.clock.now());
        if outcome.cause.is_none() {
            app.metrics.delivered(ended_at.since(message.event.id.time()));
        }
        Ok(Report { event_key, livemode, progress, config, started_at, ended_at, signatures, outcome })
    }
}
