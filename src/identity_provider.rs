//! The OpenID Connect provider that the operator named: the code flow, with PKCE.
//!
//! Nothing is asked of it until somebody signs in, so one that is down stops nothing else. The address guard does not
//! apply, since no customer chooses this address.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, anyhow, ensure};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    Scope, TokenResponse,
    core::{
        CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata,
        CoreUserInfoClaims,
    },
};
use reqwest::{Certificate, redirect::Policy};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Mutex, Semaphore},
    time::timeout,
};
use url::Url;

use crate::{
    config::OidcConfig,
    crypto::digest::random_token,
    domain::{sign_on::Assertion, time::Time},
};

/// For all the requests of one step of a sign-in, with the wait for their turn.
const PATIENCE: Duration = Duration::from_secs(15);

/// Anyone can begin a sign-in, so what that costs the provider and Hookwell is bounded by these three.
const DISCOVERY_LIFE: Duration = Duration::from_mins(5);
const MAX_AT_ONCE: usize = 8;
const MAX_REPLY_BYTES: usize = 1 << 20;

/// It has an authorization endpoint, and perhaps those for tokens and for user information.
type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct IdentityProvider {
    config: OidcConfig,
    redirect_url: RedirectUrl,
    http: reqwest::Client,
    discovered: Mutex<Option<(Instant, Arc<Client>)>>,
    turns: Semaphore,
}

/// The secrets that tie the provider's answer to one sign-in.
#[derive(Serialize, Deserialize)]
pub struct Challenge {
    nonce: String,
    pkce_verifier: String,
}

impl Challenge {
    pub fn random() -> Self {
        Self { nonce: random_token(""), pkce_verifier: random_token("") }
    }
}

#[derive(Debug, thiserror::Error)]
enum TransportError {
    #[error(transparent)]
    Request(#[from] reqwest::Error),
    #[error("its reply is over {MAX_REPLY_BYTES} bytes")]
    TooLarge,
}

impl IdentityProvider {
    pub fn new(config: &OidcConfig, redirect_url: String, ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let listed = ca_file.map(|path| anyhow::Ok(Certificate::from_pem_bundle(&std::fs::read(path)?)?)).transpose();
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(Policy::none())
            .https_only(Url::parse(&config.issuer)?.scheme() == "https")
            .tls_certs_merge(listed.context("cannot use --ca-file")?.unwrap_or_default())
            // A connection would belong to the thread that opened it, and sign-ins are rare.
            .pool_max_idle_per_host(0);
        Ok(Self {
            config: config.clone(),
            redirect_url: RedirectUrl::new(redirect_url)?,
            http: http.build().context("cannot set up TLS. Install the system's CA certificates, or give --ca-file")?,
            discovered: Mutex::default(),
            turns: Semaphore::new(MAX_AT_ONCE),
        })
    }

    /// Where to send the browser. With `ask_again`, a session that it has at the provider is not enough.
    pub async fn authorization_url(&self, challenge: Challenge, state: String, ask_again: bool) -> anyhow::Result<Url> {
        let client = self.in_turn(self.client(DISCOVERY_LIFE)).await?;
        let pkce = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(challenge.pkce_verifier));
        let (state, nonce) = (CsrfToken::new(state), Nonce::new(challenge.nonce));
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let request = request.add_scope(Scope::new("email".to_owned())).set_pkce_challenge(pkce);
        Ok(if ask_again { request.add_prompt(CoreAuthPrompt::Login) } else { request }.url().0)
    }

    /// Exchanges the code that the browser came back with for the provider's word on who it is.
    pub async fn redeem(&self, code: &str, challenge: Challenge, now: Time) -> anyhow::Result<Assertion> {
        let http = |request| self.call(request);
        let redeem = async {
            let client = self.client(DISCOVERY_LIFE).await?;
            let exchange = client.exchange_code(AuthorizationCode::new(code.to_owned()))?;
            let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(challenge.pkce_verifier));
            let tokens = exchange.request_async(&http).await.context("the code was not exchanged for a token")?;

            // Its keys may have been rotated since they were fetched.
            let client = self.client(Duration::ZERO).await?;
            let now = SystemTime::UNIX_EPOCH + now.since(Time::from_millis(0));
            let verifier = client.id_token_verifier().set_time_fn(move || now.into());
            // Some providers list a project beside the client. Such a token must then say that it was issued to us.
            let verifier = verifier.set_other_audience_verifier_fn(|_| true);
            let token = tokens.id_token().context("its reply has no ID token")?;
            let claims = token.claims(&verifier, &Nonce::new(challenge.nonce)).context("its ID token is not valid")?;
            let is_ours =
                claims.authorized_party().map_or(claims.audiences().len() == 1, |id| id == client.client_id());
            ensure!(is_ours, "its ID token was issued to another client");

            let (mut email, mut is_verified) = (claims.email().cloned(), claims.email_verified());
            // By the specification, in this flow it is the user information that has them.
            if (email.is_none() || is_verified.is_none())
                && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
            {
                let info: CoreUserInfoClaims =
                    request.request_async(&http).await.context("it gave no user information")?;
                (email, is_verified) = (info.email().cloned(), info.email_verified());
            }
            Ok(Assertion {
                issuer: claims.issuer().as_str().to_owned(),
                subject: claims.subject().as_str().to_owned(),
                email: email.map(|email| email.as_str().to_owned()),
                is_email_verified: is_verified == Some(true),
            })
        };
        self.in_turn(redeem).await
    }

    async fn in_turn<T>(&self, step: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        let step = async {
            let _turn = self.turns.acquire().await?;
            step.await
        };
        timeout(PATIENCE, step).await.map_err(|_| anyhow!("it did not answer in {} seconds", PATIENCE.as_secs()))?
    }

    /// With the provider's endpoints and keys, as they were at most `age` ago.
    async fn client(&self, age: Duration) -> anyhow::Result<Arc<Client>> {
        let mut discovered = self.discovered.lock().await;
        if let Some((_, client)) = discovered.as_ref().filter(|(at, _)| at.elapsed() < age) {
            return Ok(client.clone());
        }
        let (OidcConfig { issuer, client_id, client_secret, .. }, http) = (&self.config, |request| self.call(request));
        let metadata = CoreProviderMetadata::discover_async(IssuerUrl::new(issuer.clone())?, &http).await;
        let metadata = metadata.context("its configuration cannot be read. Check --oidc-issuer")?;
        let takes_basic = metadata
            .token_endpoint_auth_methods_supported()
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let secret = ClientSecret::new(client_secret.expose_secret().to_owned());
        let client = CoreClient::from_provider_metadata(metadata, ClientId::new(client_id.clone()), Some(secret))
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(self.redirect_url.clone());
        Ok(discovered.insert((Instant::now(), Arc::new(client))).1.clone())
    }

    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, TransportError> {
        let mut reply = self.http.execute(request.try_into()?).await?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) = (reply.status(), reply.headers().clone());
        while let Some(chunk) = reply.chunk().await? {
            if response.body().len() + chunk.len() > MAX_REPLY_BYTES {
                return Err(TransportError::TooLarge);
            }
            response.body_mut().extend(chunk);
        }
        Ok(response)
    }
}
