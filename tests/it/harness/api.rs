//! A client for the JSON API. As in the manual, a path that starts with `T/` is under the client's tenant.

use std::pin::Pin;

use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::expect::{PATIENCE, text};

/// The `HOOKWELL_ADMIN_KEY` of every server that the harness starts.
pub const ADMIN_KEY: &str = "test-admin-key-0123456789abcdefghijklmnop";

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    /// `http://127.0.0.1:PORT`
    pub base: String,
    pub key: Option<String>,
    pub tenant: String,
    /// The binary cannot be given a test's name server, so its endpoints must not have names to look up.
    pub(super) asks_system_dns: bool,
}

impl Api {
    /// An admin's client, in the tenant `default`.
    pub(super) fn new(base: String) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none())
            // A kept connection could be closed by the server just as a request is written to it.
            .pool_max_idle_per_host(0)
            .timeout(PATIENCE);
        Self {
            http: http.build().unwrap(),
            base,
            key: Some(ADMIN_KEY.into()),
            tenant: "default".into(),
            asks_system_dns: false,
        }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self.clone() }
    }

    pub fn without_key(&self) -> Self {
        Self { key: None, ..self.clone() }
    }

    pub fn in_tenant(&self, tenant: &str) -> Self {
        Self { tenant: tenant.into(), ..self.clone() }
    }

    /// A request without a body. Where the route requires an `Idempotency-Key`, it gets a fresh one.
    pub fn call(&self, method: Method, path: impl AsRef<str>) -> Call {
        let path = match path.as_ref().strip_prefix("T/") {
            Some(rest) => format!("/api/v1/tenants/{}/{rest}", self.tenant),
            None => path.as_ref().to_owned(),
        };
        let needs_key = method != Method::GET && path.starts_with("/api/") && path.contains("/webhooks");
        let mut request = self.http.request(method, format!("{}{path}", self.base));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        Call {
            request,
            idempotency_key: needs_key.then(|| uuid::Uuid::now_v7().to_string()),
            asks_system_dns: self.asks_system_dns,
        }
    }

    pub fn get(&self, path: impl AsRef<str>) -> Call {
        self.call(Method::GET, path)
    }

    /// A POST with an empty body.
    pub fn act(&self, path: impl AsRef<str>) -> Call {
        self.call(Method::POST, path)
    }

    pub fn post(&self, path: impl AsRef<str>, body: Value) -> Call {
        self.act(path).json(body)
    }

    pub fn put(&self, path: impl AsRef<str>, body: Value) -> Call {
        self.call(Method::PUT, path).json(body)
    }

    pub fn delete(&self, path: impl AsRef<str>) -> Call {
        self.call(Method::DELETE, path)
    }
}

/// A request that is sent when it is awaited.
#[must_use]
pub struct Call {
    request: reqwest::RequestBuilder,
    idempotency_key: Option<String>,
    asks_system_dns: bool,
}

impl Call {
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    pub fn body(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { request: self.request.body(bytes.into()), ..self }
    }

    #[expect(clippy::needless_pass_by_value, reason = "callers write the body in place")]
    pub fn json(self, body: Value) -> Self {
        if self.asks_system_dns
            && let Some(Ok(url)) = body["url"].as_str().map(url::Url::parse)
        {
            let needs_no_lookup = url.domain().is_none_or(|name| name == "localhost");
            assert!(needs_no_lookup, "{url} would be looked up by the machine's name servers. Use a `TestApp`");
        }
        self.header("content-type", "application/json").body(body.to_string())
    }

    pub fn idempotency_key(self, key: &str) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    pub fn without_idempotency_key(self) -> Self {
        Self { idempotency_key: None, ..self }
    }

    /// For a server that may be gone.
    pub async fn try_send(mut self) -> reqwest::Result<Reply> {
        if let Some(key) = self.idempotency_key {
            self.request = self.request.header("idempotency-key", key);
        }
        let (http, request) = self.request.build_split();
        let request = request?;
        let asked = format!("{} {}", request.method(), request.url());
        let response = http.execute(request).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Reply { asked, status, headers, text: response.text().await? })
    }
}

impl IntoFuture for Call {
    type Output = Reply;
    type IntoFuture = Pin<Box<dyn Future<Output = Reply> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.try_send().await.unwrap() })
    }
}

#[derive(Debug)]
#[must_use = "check the status with `expect`, `problem` or `refused`"]
pub struct Reply {
    asked: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// Asserts the status, and returns the JSON body (null when there is none).
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{} answered {}", self.asked, self.text);
        if self.text.is_empty() { Value::Null } else { serde_json::from_str(&self.text).unwrap() }
    }

    /// Asserts a well-formed problem with this `code`, and returns its `detail`.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.refused(status, "");
        assert_eq!(problem["code"], code, "{} answered {problem}", self.asked);
        text(&problem["detail"])
    }

    /// Asserts a well-formed problem whose `detail` mentions `naming`, and returns it.
    #[track_caller]
    pub fn refused(&self, status: u16, naming: &str) -> Value {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), Some("application/problem+json"), "{}", self.asked);
        assert_eq!(problem["status"], status);
        for field in ["title", "detail", "code", "correlationId"] {
            assert!(!text(&problem[field]).is_empty(), "{} gave no {field}: {problem}", self.asked);
        }
        assert!(text(&problem["detail"]).contains(naming), "{} did not name {naming}: {problem}", self.asked);
        problem
    }
}
