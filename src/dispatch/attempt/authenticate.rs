//! The third step: proving to the receiver's host who is calling. A token can be refused, so this step does the sending.

use hyper::header::{AUTHORIZATION, HeaderValue};
use url::Url;

use super::prepare::Outgoing;
use crate::{
    domain::{
        attempt::Outcome,
        endpoint::{Credentials, EndpointRecord},
        error::Result,
    },
    egress::{Deadline, Destination, Egress, TlsIdentity, TokenClient, Unsent, basic_from_userinfo},
};

pub enum Authenticator {
    None,
    /// From the URL's userinfo.
    Basic(HeaderValue),
    Bearer(Box<TokenClient>),
}

impl Authenticator {
    pub fn new(endpoint: &EndpointRecord, credentials: &Credentials, url: &Url, tls: &TlsIdentity) -> Result<Self> {
        Ok(match endpoint.settings.oauth2.as_deref().zip(credentials.client_secret.as_deref()) {
            Some((oauth2, secret)) => Self::Bearer(TokenClient::new(endpoint, oauth2, secret, tls.clone())?.into()),
            None => basic_from_userinfo(url).map_or(Self::None, Self::Basic),
        })
    }

    pub fn sets_authorization(&self) -> bool {
        !matches!(self, Self::None)
    }

    pub async fn send(
        &self,
        egress: &Egress,
        to: &Destination,
        request: &mut Outgoing<'_>,
        deadline: Deadline,
    ) -> Result<Outcome, Unsent> {
        match self {
            Self::None => {}
            Self::Basic(value) => _ = request.headers.insert(AUTHORIZATION, value.clone()),
            // Boxed, so that other attempts do not carry room for it.
            Self::Bearer(client) => return Box::pin(send_with_token(egress, client, to, request, deadline)).await,
        }
        egress.send(to, || request.headers.clone(), &request.message.body, deadline).await
    }
}

/// A token can be revoked before its time. So at a 401 it is renewed, once, and the request is sent again.
async fn send_with_token(
    egress: &Egress,
    client: &TokenClient,
    to: &Destination,
    request: &mut Outgoing<'_>,
    deadline: Deadline,
) -> Result<Outcome, Unsent> {
    let (mut to, mut rejected) = (to.clone(), None);
    loop {
        let token = match egress.token(client, rejected.as_ref(), deadline).await? {
            Ok(token) => token,
            Err(failed) => return Ok(failed),
        };
        to = to.masking(&token.text);
        request.headers.insert(AUTHORIZATION, token.authorization.clone());
        let outcome = egress.send(&to, || request.headers.clone(), &request.message.body, deadline).await?;
        if outcome.status_code != Some(401) || rejected.replace(token).is_some() {
            return Ok(outcome);
        }
    }
}
