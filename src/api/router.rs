//! The table of routes. It has its own matcher because actix tries a regular expression for each route in
//! turn, which showed in the cost of a publish.

use std::rc::Rc;

use actix_web::{
    HttpMessage, HttpRequest, HttpResponse,
    http::{Method, header},
    web::Payload,
};
use futures_util::{FutureExt, future::LocalBoxFuture};
use indexmap::IndexMap;

use super::{
    input::{Input, Path},
    operation::Signature,
    reply::Reply,
    request::{Authorize, Idempotency, Options, serve},
};
use crate::{
    domain::{
        access::Right,
        error::{Code, Error, Result},
    },
    web::{self, inbound::Connection, problem::RoutePattern},
};

/// The letters that a route's path can start with, and what each stands for.
const PREFIXES: [(char, &str); 2] = [('T', "/api/v1/tenants/{tenantId}"), ('A', "/api/v1/app/{app_id}")];

type Service = Box<dyn Fn(&HttpRequest, Payload, Path, Options) -> LocalBoxFuture<Result<HttpResponse>> + Send + Sync>;

pub struct Route {
    pub method: Method,
    pub path: String,
    pub tag: &'static str,
    pub operation_id: &'static str,
    pub summary: &'static str,
    pub options: Options,
    pub signature: Signature,
    service: Service,
}

impl Route {
    pub fn read_only(&mut self, fields: &'static [&'static str]) -> &mut Self {
        self.options.read_only = fields;
        self
    }

    /// Refuses a request that has no `Idempotency-Key`. Any other route that changes something only honours one.
    pub fn needs_idempotency_key(&mut self) -> &mut Self {
        self.options.idempotency = Idempotency::Required;
        self
    }

    /// For a public route that answers 204.
    pub fn has_no_content(&mut self) {
        self.signature.reply = <() as Reply>::describe;
    }

    pub fn bulk(&mut self) -> &mut Self {
        self.options.bulk = true;
        self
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

    /// `line` is a method and a path, which may start with one of [`PREFIXES`]: `POST T/events`.
    pub fn add<P: Authorize, I: Input, R: Reply, F: Future<Output = Result<R>> + 'static>(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        handler: impl Fn(P, Path, I) -> F + Copy + Send + Sync + 'static,
    ) -> &mut Route {
        let service: Service = Box::new(move |request, payload, path, options| {
            serve(request, payload, path, options, handler).boxed_local()
        });
        self.push(line, operation_id, summary, signature::<P, I, R>(), service)
    }

    /// A GET whose handler may wait for something to tell, for as long as its connection is to be held.
    pub fn add_long_poll<P: Authorize, I: Input, R: Reply, F: Future<Output = Result<R>> + 'static>(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        handler: impl Fn(P, I, Rc<Connection>) -> F + Copy + Send + Sync + 'static,
    ) {
        let service: Service = Box::new(move |request, payload, path, options| {
            let handler = move |permit, _, input| handler(permit, input, Connection::of(request).clone());
            serve(request, payload, path, options, handler).boxed_local()
        });
        self.push(line, operation_id, summary, signature::<P, I, R>(), service);
    }

    /// A GET that needs no key, and answers with some JSON object.
    pub fn add_public(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        handler: fn(&HttpRequest) -> Result<HttpResponse>,
    ) -> &mut Route {
        let service: Service = Box::new(move |request, _, _, _| std::future::ready(handler(request)).boxed_local());
        self.push(line, operation_id, summary, Signature::PUBLIC, service)
    }

    fn push(
        &mut self,
        line: &'static str,
        operation_id: &'static str,
        summary: &'static str,
        signature: Signature,
        service: Service,
    ) -> &mut Route {
        let (method, path) = line.split_once(' ').expect("a route is a method and a path");
        let method = method.parse().expect("a route starts with a method");
        let idempotency = if method == Method::GET { Idempotency::NotApplicable } else { Idempotency::Honoured };
        let prefixed =
            PREFIXES.iter().find_map(|(letter, prefix)| Some(format!("{prefix}{}", path.strip_prefix(*letter)?)));
        let path = prefixed.unwrap_or_else(|| path.to_owned());
        let options = Options { idempotency, read_only: &[], bulk: false };
        self.routes.push_mut(Route { method, path, tag: self.tag, operation_id, summary, options, signature, service })
    }

    pub fn into_matcher(self, conventions: Conventions) -> Matcher {
        let mut by_path = IndexMap::<_, Vec<_>>::new();
        for route in self.routes {
            by_path.entry(route.path.clone()).or_default().push(route);
        }
        let mut paths = matchit::Router::new();
        for (path, routes) in by_path {
            paths.insert(path, routes).expect("no two paths conflict");
        }
        Matcher { paths, conventions }
    }
}

fn signature<P: Authorize, I: Input, R: Reply>() -> Signature {
    Signature { right: Some(P::RIGHT), input: I::describe, reply: R::describe }
}

/// What a door does before a request has reached its route, and when one fails.
pub struct Conventions {
    /// Of its OpenAPI document.
    pub document_path: &'static str,
    pub tolerates_trailing_slash: bool,
    pub refuse: fn(&HttpRequest, &Error) -> HttpResponse,
}

pub struct Matcher {
    paths: matchit::Router<Vec<Route>>,
    conventions: Conventions,
}

impl Matcher {
    pub async fn respond(&'static self, request: &HttpRequest, payload: Payload) -> HttpResponse {
        let Conventions { document_path, tolerates_trailing_slash, refuse } = self.conventions;
        // Unlike `request.path()`, this is percent-decoded.
        let path = request.match_info().as_str();
        let path = path.strip_suffix('/').filter(|_| tolerates_trailing_slash).unwrap_or(path);
        let Ok(matchit::Match { value: routes, params }) = self.paths.at(path) else {
            let detail = format!("There is no such route. {document_path} lists them.");
            return refuse(request, &Error::new(Code::NotFound, detail));
        };
        // HTTP asks for HEAD wherever there is GET, and uptime checks use it. actix drops the body.
        let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
        let Some(route) = routes.iter().find(|route| route.method == method) else {
            return method_not_allowed(request, routes, &self.conventions);
        };
        let path = Path(params.iter().map(|(name, value)| (name, value.to_owned())).collect());
        (route.service)(request, payload, path, route.options).await.unwrap_or_else(|error| {
            request.extensions_mut().insert(RoutePattern(&route.path));
            if route.signature.right == Some(Right::Publish) {
                web::app(request).metrics.publish_refused(error.code);
            }
            refuse(request, &error)
        })
    }
}

fn method_not_allowed(request: &HttpRequest, routes: &[Route], conventions: &Conventions) -> HttpResponse {
    let allowed = routes.iter().map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
    let error = Error::new(Code::MethodNotAllowed, format_args!("This route takes only {allowed}."));
    let mut response = (conventions.refuse)(request, &error);
    response.headers_mut().insert(header::ALLOW, allowed.parse().expect("methods are ASCII"));
    response
}
