//! Access tokens by the client credentials grant: one request at a time for each endpoint, kept until near their expiry.

mod grant;

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use bytes::Bytes;
pub use grant::Token;
use hyper::{
    HeaderMap,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, USER_AGENT},
};
use quick_cache::sync::Cache;
use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};
use url::form_urlencoded;

use super::{
    Deadline, Egress,
    connection::Body,
    destination::{Destination, basic},
    failure::Unsent,
    mask::Mask,
    tls::TlsIdentity,
};
use crate::{
    crypto::digest::{ShortHash, short_hash},
    domain::{
        attempt::{Cause, Outcome},
        endpoint::{AuthMethod, EndpointRecord, OAuth2},
        error::{Error, Result},
        request::HOOKWELL_USER_AGENT,
    },
};

/// Of endpoints whose lanes have closed. The rest ask for a token again when they next have work.
const MAX_KEPT_TOKENS: usize = 4096;

/// The request that gets one endpoint its tokens.
pub struct TokenClient {
    /// Changes with anything that a token depends on.
    key: ShortHash,
    to: Destination,
    headers: HeaderMap,
    body: Body,
    slot: OnceLock<Arc<TokenSlot>>,
}

/// Tokens outlast lanes, which close when they are idle.
#[derive(Default)]
pub struct Tokens(OnceLock<Cache<ShortHash, Arc<TokenSlot>>>);

#[derive(Default)]
struct TokenSlot {
    /// How many requests have ended.
    answers: AtomicU64,
    /// Locked for as long as a request lasts.
    latest: Mutex<Option<Grant>>,
}

/// A token, or why a request gave none.
type Grant = Result<Arc<Token>, (Cause, String)>;

impl TokenClient {
    pub fn new(endpoint: &EndpointRecord, oauth2: &OAuth2, secret: &str, identity: TlsIdentity) -> Result<Self> {
        let mut headers = HeaderMap::from_iter([
            (CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded")),
            (ACCEPT, HeaderValue::from_static("application/json")),
            (USER_AGENT, HeaderValue::from_static(HOOKWELL_USER_AGENT)),
        ]);
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        form.extend_pairs(oauth2.scope.iter().map(|scope| ("scope", scope)));
        form.extend_pairs(oauth2.audience.iter().map(|audience| ("audience", audience)));
        match oauth2.auth_method.unwrap_or_default() {
            AuthMethod::Post => {
                form.append_pair("client_id", &oauth2.client_id).append_pair("client_secret", secret);
            }
            AuthMethod::Basic => {
                // Each is form-encoded first, unlike in plain Basic (RFC 6749, 2.3.1).
                let encoded = |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
                let login = format!("{}:{}", encoded(&oauth2.client_id), encoded(secret));
                headers.insert(AUTHORIZATION, basic(login.as_bytes()));
            }
        }
        let settings = (endpoint.id, endpoint.health.era.url_changes, oauth2, secret, &endpoint.settings.tls);
        // Nothing of its replies is stored, so nothing in them needs a mask.
        let mut to =
            Destination::new(&oauth2.parsed_token_url()?, identity, endpoint.profile.header_case, Mask::default())?;
        to.kept_bytes = grant::MAX_REPLY_BYTES;
        Ok(Self {
            key: short_hash([&*serde_json::to_vec(&settings).map_err(Error::internal)?]),
            to,
            headers,
            body: [Bytes::new(), form.finish().into(), Bytes::new()],
            slot: OnceLock::new(),
        })
    }
}

impl Tokens {
    fn slot<'a>(&self, client: &'a TokenClient) -> &'a TokenSlot {
        client.slot.get_or_init(|| {
            let kept = self.0.get_or_init(|| Cache::new(MAX_KEPT_TOKENS));
            let slot = kept.get(&client.key).unwrap_or_default();
            kept.insert(client.key, slot.clone());
            slot
        })
    }
}

impl Egress {
    /// A token other than the `rejected` one, or else the outcome of an attempt that ends for want of it.
    pub async fn token(
        &self,
        client: &TokenClient,
        rejected: Option<&Arc<Token>>,
        deadline: Deadline,
    ) -> Result<Result<Arc<Token>, Outcome>, Unsent> {
        let failed = |(cause, why): &(Cause, String)| match cause {
            Cause::Proxy => deadline.failed(Cause::Proxy, format!("the token server was not reached: {why}")),
            _ => deadline.failed(Cause::TokenServer, format!("the token server gave no token: {why}")),
        };
        let slot = self.tokens.slot(client);
        let answers_before = slot.answers.load(Relaxed);
        let Ok(mut latest) = timeout_at(deadline.at, slot.latest.lock()).await else {
            return Ok(Err(failed(&(
                Cause::Timeout,
                format!("no response within {} s", deadline.timeout().as_secs()),
            ))));
        };
        // Those who waited for a request share what came of it, even a failure or a token that lasts no time.
        let has_waited = slot.answers.load(Relaxed) != answers_before;
        match &*latest {
            Some(Ok(token)) if rejected.is_some_and(|rejected| Arc::ptr_eq(rejected, token)) => {}
            Some(Ok(token)) if has_waited || token.is_fresh(self.clock.now()) => return Ok(Ok(token.clone())),
            Some(Err(why)) if has_waited => return Ok(Err(failed(why))),
            _ => {}
        }

        *latest = None;
        let asked_at = self.clock.now();
        let reply = self.send(&client.to, || client.headers.clone(), &client.body, deadline).await?;
        let granted = grant::read(&reply, self.relay_to(&client.to.peer).is_some(), asked_at).map(Arc::new);
        let granted = granted.map_err(|why| (reply.cause.unwrap_or(Cause::TokenServer), why));
        // That this attempt's time is up says nothing to those that have more.
        if granted.is_ok() || Instant::now() < deadline.at {
            *latest = Some(granted.clone());
            slot.answers.fetch_add(1, Relaxed);
        }
        Ok(granted.map_err(|why| failed(&why)))
    }
}
