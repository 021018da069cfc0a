//! What every request goes through on its way to a handler: key, permit, body, idempotency key.

use std::sync::Arc;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{
        Method, Uri,
        header::{self, HeaderName, HeaderValue},
    },
    web::Payload,
};

use super::{
    input::{Input, Path, Raw},
    reply::Reply,
};
use crate::{
    app::App,
    domain::{
        access::{Caller, Right},
        error::{Code, Error, Result},
        portal,
    },
    ops::{IdempotencyKey, Permit, TenantPermit, keys, permit::Need},
    sharing::Party,
    web::{
        self,
        body::{self, Content},
        inbound::Connection,
    },
};

/// Room for an event's other fields, round its data.
const ENVELOPE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idempotency {
    NotApplicable,
    Honoured,
    Required,
    /// Honoured, and a key is its route's own: any later use there is a repeat, whatever its body.
    ByRoute,
}

/// How a route treats requests, beyond what its handler's types say.
#[derive(Clone, Copy)]
pub struct Options {
    pub idempotency: Idempotency,
    /// Fields of the matching GET that a PUT accepts and passes over.
    pub read_only: &'static [&'static str],
    /// Takes a body of up to 16 MiB, rather than one event's worth.
    pub bulk: bool,
}

/// A permit that can be made from a request.
pub trait Authorize: Sized + 'static {
    const RIGHT: Right;

    async fn authorize(app: &App, caller: Arc<Caller>, path: &Path) -> Result<Self>;

    fn party(&self) -> Party;

    fn with(self, idempotency_key: Option<IdempotencyKey>) -> Self;
}

impl<N: Need> Authorize for Permit<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, _: &Path) -> Result<Self> {
        Self::for_instance(app, caller)
    }

    fn party(&self) -> Party {
        self.party()
    }

    fn with(self, idempotency_key: Option<IdempotencyKey>) -> Self {
        self.idempotency_key(idempotency_key)
    }
}

impl<N: Need> Authorize for TenantPermit<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, path: &Path) -> Result<Self> {
        caller.require(N::RIGHT)?;
        let tenant_id = path.get("tenantId").map_or_else(|| caller.implied_tenant(), Ok)?;
        Self::for_tenant(app, caller.clone(), tenant_id).await
    }

    fn party(&self) -> Party {
        self.party()
    }

    fn with(self, idempotency_key: Option<IdempotencyKey>) -> Self {
        self.idempotency_key(idempotency_key)
    }
}

/// Who is calling is settled before a byte of the body is read.
pub async fn serve<P: Authorize, I: Input, R: Reply, F: Future<Output = Result<R>>>(
    request: &HttpRequest,
    payload: Payload,
    path: Path,
    options: Options,
    handler: impl Fn(P, Path, I) -> F,
) -> Result<HttpResponse> {
    let app = web::app(request);
    let caller = keys::authenticate(app, presented_key(request)?).await?;
    let permit = P::authorize(app, caller.clone(), &path).await?;
    Connection::of(request).set_party(permit.party());

    let limit = if options.bulk { body::MAX_BYTES } else { app.config.max_payload_bytes.max(1 << 20) + ENVELOPE_BYTES };
    let content = if P::RIGHT == Right::Publish { Content::Events } else { Content::Settings };
    let head = Head::of(request);
    let parse = move |bytes: &[u8]| {
        let text = body::text(bytes)?;
        // Blank lines before the JSON are kept, so that an error's line is the sender's.
        let body = if text.trim_start_matches([' ', '\t', '\r', '\n']).starts_with('{') {
            text.trim_end()
        } else {
            text.trim()
        };
        let user_agent = head.user_agent.as_ref().and_then(|value| value.to_str().ok()).unwrap_or_default();
        let raw = Raw {
            query: head.uri.query().unwrap_or_default(),
            body,
            untrimmed: &text,
            read_only: options.read_only,
            user_agent,
        };
        Ok((head.idempotency_key(options.idempotency, text.trim())?, I::parse(raw)?))
    };
    let worded = |error| if caller.is_customer() { portal::for_customer(error) } else { error };
    let read = body::read(request, payload, content, caller.body_limit(limit), parse).await;
    let ((idempotency_key, input), _room) = read.map_err(worded)?;

    let mut response = handler(permit.with(idempotency_key.clone()), path, input).await.map_err(worded)?.respond();
    if idempotency_key.is_some_and(|idempotency_key| idempotency_key.was_replayed()) {
        response.headers_mut().insert(HeaderName::from_static("idempotent-replayed"), HeaderValue::from_static("true"));
    }
    Ok(response)
}

pub fn presented_key(request: &HttpRequest) -> Result<&str> {
    let text = |name: HeaderName| request.headers().get(name)?.to_str().ok();
    let bearer = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key);
    bearer.or_else(|| text(HeaderName::from_static("x-api-key"))).map(str::trim).ok_or_else(|| {
        Error::new(Code::Unauthorized, "No API key was sent. Put it in `Authorization: Bearer …` or `x-api-key`.")
    })
}

/// What is read along with the body, which may happen on another thread.
struct Head {
    method: Method,
    uri: Uri,
    idempotency_key: Option<HeaderValue>,
    user_agent: Option<HeaderValue>,
}

impl Head {
    fn of(request: &HttpRequest) -> Self {
        let idempotency_key = request.headers().get(HeaderName::from_static("idempotency-key")).cloned();
        let user_agent = request.headers().get(header::USER_AGENT).cloned();
        Self { method: request.method().clone(), uri: request.uri().clone(), idempotency_key, user_agent }
    }

    fn idempotency_key(&self, idempotency: Idempotency, body: &str) -> Result<Option<IdempotencyKey>> {
        match (idempotency, &self.idempotency_key) {
            (Idempotency::NotApplicable, _) | (Idempotency::Honoured | Idempotency::ByRoute, None) => Ok(None),
            (Idempotency::Required, None) => {
                let detail = "this header is needed here. Send any text that is unique to the change, such as a UUID.";
                Err(Error::new(Code::IdempotencyKeyRequired, detail).at("Idempotency-Key"))
            }
            (_, Some(key)) => {
                let key =
                    str::from_utf8(key.as_bytes()).map_err(|_| Error::invalid("Idempotency-Key", "must be UTF-8."))?;
                if idempotency == Idempotency::ByRoute {
                    return IdempotencyKey::for_route(key, below_application(self.uri.path())).map(Some);
                }
                IdempotencyKey::new(key, [self.method.as_str(), self.uri.path(), body].map(str::as_bytes)).map(Some)
            }
        }
    }
}

/// A key is kept under its tenant, so it must not matter whether the path has the tenant's id or its uid.
fn below_application(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_prefix("/api/v1/app/").and_then(|rest| rest.split_once('/')).map_or(path, |(_, below)| below)
}
