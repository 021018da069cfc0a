//! The one way out: prepare, authenticate, sign, send. Each step takes a request and returns one.

mod authenticate;
mod prepare;
mod sign;

use std::sync::Arc;

use authenticate::Authenticator;
use prepare::Preparer;
use sign::RequestSigner;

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
    egress::{Destination, Egress},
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
        let authenticator = Authenticator::new(&credentials)?;
        let shape = RequestShape::new(&endpoint.settings, &endpoint.profile, authenticator.sets_authorization());
        let shape_json = serde_json::to_string(&shape).map_err(Error::internal)?;
        Ok(Self {
            tenant: endpoint.tenant.clone(),
            endpoint: endpoint.key,
            config: Arc::new(AttemptConfig { policy: endpoint.policy(), shape_json, era: endpoint.health.era }),
            preparer: Preparer::new(&shape, &credentials)?,
            authenticator,
            signer: RequestSigner::new(&shape, &credentials, endpoint.previous_secret_expires_at)?,
            destination: Destination::new(&credentials, endpoint.settings.secret_url)?,
        })
    }

    /// Whatever the receiver does is in the report. An `Err` is Hookwell's own failure.
    pub async fn attempt(
        &self,
        app: &App,
        egress: &Egress,
        delivery: &DueDelivery,
        started_at: Time,
    ) -> Result<Report> {
        let DueDelivery { event_key, progress, ref message } = *delivery;
        let request = self.preparer.prepare(message);
        let request = self.authenticator.authenticate(request);
        let (request, signatures) = self.signer.sign(request, started_at).await;
        let headers = || request.headers.clone();
        let outcome = egress.send(&self.destination, headers, &message.body, self.config.policy.timeout).await?;
        app.metrics.attempt_ended(outcome.cause, outcome.duration);
        let (livemode, config, ended_at) = (message.event.livemode, self.config.clone(), app.clock.now());
        Ok(Report { event_key, livemode, progress, config, started_at, ended_at, signatures, outcome })
    }
}
