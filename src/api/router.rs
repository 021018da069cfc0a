//! The table of routes, and what every request goes through on its way to a handler.

use std::sync::Arc;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{
        Method,
        header::{self, HeaderName, HeaderValue},
    },
    web::{Payload, ServiceConfig},
};
use indexmap::IndexMap;

use super::{
    input::{Input, Path, Raw},
    openapi::Signature,
    reply::Reply,
};
use crate::{
    app::App,
    domain::{
        access::{Caller, Right},
        error::{Code, Error, Result},
    },
    ops::{Once, Permit, TenantPermit, keys, permit::Need},
    web::{self, body, problem},
};

/// Stands for the tenant's prefix in a route's path.
const TENANT: &str = "/api/v1/tenants/{tenantId}";

/// Room for an event's other fields, round its data.
const ENVELOPE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idempotency {
    NotApplicable,
    Honoured,
    Required,
}

/// How a route treats requests, beyond what its handler's types say.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Fields of the matching GET that a PUT accepts and passes over.
    pub read_only: &'static [&'static str],
    /// Takes a body of up to 16 MiB, rather than one event's worth.
    pub bulk: bool,
}

pub struct Route {
    pub method: Method,
    pub path: String,
    pub tag: &'static str,
    pub operation_id: &'static str,
    pub summary: &'static str,
    pub options: Options,
    pub signature: Signature,
    service: Box<dyn FnOnce(Options, Idempotency) -> actix_web::Route>,
}

impl Route {
    pub fn read_only(&mut self, fields: &'static [&'static str]) -> &mut Self {
        self.options.read_only = fields;
        self
    }

    pub fn bulk(&mut self) -> &mut Self {
        self.options.bulk = true;
        self
    }

    pub fn idempotency(&self) -> Idempotency {
        match self.path.strip_prefix(TENANT) {
            _ if self.method == Method::GET => Idempotency::NotApplicable,
            Some(rest) if rest.starts_with("/webhooks") => Idempotency::Required,
            _ => Idempotency::Honoured,
        }
    }
}

#[derive(Default)]
pub struct Router {
    pub routes: Vec<Route>,
    tag: &'static str,
}

impl Router {
    /// Groups the routes that follow in the OpenAPI document.
    pub fn tag(&mut self, tag: &'static str) -> &mut Self {
        self.tag = tag;
        self
    }

    /// `line` is a method and a path, in which a leading `T` is the tenant's prefix: `POST T/events`.
    pub fn add<P: Authorize, I: Input, R: Reply, F: Future<Output = Result<R>> + 'static>(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        handler: impl Fn(P, Path, I) -> F + Copy + 'static,
    ) -> &mut Route {
        let service = move |options, idempotency| {
            actix_web::web::to(move |request: HttpRequest, payload: Payload| async move {
                let reply = serve(&request, payload, options, idempotency, handler).await;
                reply.unwrap_or_else(|error| problem::respond(&request, &error))
            })
        };
        let signature = Signature { right: Some(P::RIGHT), input: I::describe, reply: R::describe };
        self.push(line, operation_id, summary, signature, Box::new(service))
    }

    /// A GET that needs no key, and answers with some JSON object.
    pub fn add_public<F: Future<Output = HttpResponse> + 'static>(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        handler: fn(HttpRequest) -> F,
    ) {
        self.push(line, operation_id, summary, Signature::PUBLIC, Box::new(move |_, _| actix_web::web::to(handler)));
    }

    fn push(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        signature: Signature,
        service: Box<dyn FnOnce(Options, Idempotency) -> actix_web::Route>,
    ) -> &mut Route {
        let (method, path) = line.split_once(' ').expect("a route is a method and a path");
        let method = method.parse().expect("a route starts with a method");
        let path = path.strip_prefix('T').map_or_else(|| path.to_owned(), |rest| format!("{TENANT}{rest}"));
        let options = Options::default();
        self.routes.push_mut(Route { method, path, tag: self.tag, operation_id, summary, options, signature, service })
    }

    pub fn mount(self, config: &mut ServiceConfig) {
        let mut by_path = IndexMap::<_, Vec<_>>::new();
        for route in self.routes {
            by_path.entry(route.path.clone()).or_default().push(route);
        }
        for (path, routes) in by_path {
            let allowed = routes.iter().map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
            let not_allowed = move |request: HttpRequest| std::future::ready(method_not_allowed(&request, &allowed));
            let resource = actix_web::web::resource(path).default_service(actix_web::web::to(not_allowed));
            config.service(routes.into_iter().fold(resource, |resource, route| {
                let idempotency = route.idempotency();
                resource.route((route.service)(route.options, idempotency).method(route.method))
            }));
        }
    }
}

fn method_not_allowed(request: &HttpRequest, allowed: &str) -> HttpResponse {
    let error = Error::new(Code::MethodNotAllowed, format_args!("This route takes only {allowed}."));
    let mut response = problem::respond(request, &error);
    response.headers_mut().insert(header::ALLOW, allowed.parse().expect("methods are ASCII"));
    response
}

/// A permit that can be made from a request.
pub trait Authorize: Sized + 'static {
    const RIGHT: Right;

    async fn authorize(app: &App, caller: Arc<Caller>, request: &HttpRequest) -> Result<Self>;

    fn with(self, once: Option<Once>) -> Self;
}

impl<N: Need> Authorize for Permit<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, _: &HttpRequest) -> Result<Self> {
        Self::for_instance(app, caller)
    }

    fn with(self, once: Option<Once>) -> Self {
        self.once(once)
    }
}

impl<N: Need> Authorize for TenantPermit<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, request: &HttpRequest) -> Result<Self> {
        caller.require(N::RIGHT)?;
        let tenant_id = request.match_info().get("tenantId").map_or_else(|| caller.implied_tenant(), Ok)?;
        Self::for_tenant(app, caller.clone(), tenant_id).await
    }

    fn with(self, once: Option<Once>) -> Self {
        self.once(once)
    }
}

/// Who is calling is settled before a byte of the body is read.
async fn serve<P: Authorize, I: Input, R: Reply, F: Future<Output = Result<R>>>(
    request: &HttpRequest,
    payload: Payload,
    options: Options,
    idempotency: Idempotency,
    handler: impl Fn(P, Path, I) -> F,
) -> Result<HttpResponse> {
    let app = web::app(request);
    let caller = keys::authenticate(app, presented_key(request)?).await?;
    let permit = P::authorize(app, caller, request).await?;

    let limit = if options.bulk { body::MAX_BYTES } else { app.config.max_payload_bytes.max(1 << 20) + ENVELOPE_BYTES };
    let (bytes, _reservation) = body::read(request, payload, limit).await?;
    let (once, input) = {
        let text = body::text(&bytes)?;
        let raw = Raw { query: request.query_string(), body: text.trim(), read_only: options.read_only };
        (once(request, idempotency, raw.body)?, I::parse(raw)?)
    };
    drop(bytes);

    let mut response = handler(permit.with(once.clone()), Path(request.clone()), input).await?.respond();
    if once.is_some_and(|once| once.was_replayed()) {
        response.headers_mut().insert(HeaderName::from_static("idempotent-replayed"), HeaderValue::from_static("true"));
    }
    Ok(response)
}

fn presented_key(request: &HttpRequest) -> Result<&str> {
    let text = |name: HeaderName| request.headers().get(name)?.to_str().ok();
    let bearer = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key);
    bearer.or_else(|| text(HeaderName::from_static("x-api-key"))).map(str::trim).ok_or_else(|| {
        Error::new(Code::Unauthorized, "No API key was sent. Put it in `Authorization: Bearer …` or `x-api-key`.")
    })
}

fn once(request: &HttpRequest, idempotency: Idempotency, body: &str) -> Result<Option<Once>> {
    match (idempotency, request.headers().get(HeaderName::from_static("idempotency-key"))) {
        (Idempotency::NotApplicable, _) | (Idempotency::Honoured, None) => Ok(None),
        (Idempotency::Required, None) => {
            let detail = "this header is needed here. Send any text that is unique to the change, such as a UUID.";
            Err(Error::new(Code::IdempotencyKeyRequired, detail).at("Idempotency-Key"))
        }
        (_, Some(key)) => {
            let key =
                str::from_utf8(key.as_bytes()).map_err(|_| Error::invalid("Idempotency-Key", "must be UTF-8."))?;
            Once::new(key, [request.method().as_str(), request.path(), body].map(str::as_bytes)).map(Some)
        }
    }
}
