//! Hookwell's API and console through an ordinary client: everything but the load itself.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderName, SET_COOKIE};
use reqwest::{Client, Method, RequestBuilder, Response, redirect};
use scraper::{Html, Selector};
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::events::Events;
use crate::load::Target;

const PATIENCE: Duration = Duration::from_secs(60);

/// The deliveries of all tenants that have not succeeded.
#[derive(Clone, Copy)]
pub struct Undelivered {
    pub waiting: usize,
    pub dead_lettered: usize,
}

pub struct Api {
    client: Client,
    base_url: String,
    /// The header that says who is asking: a key, or a console session's cookie.
    credential: (HeaderName, String),
}

impl Api {
    pub fn new(target: &Target) -> Result<Self> {
        let client = Client::builder().no_proxy().tls_certs_only([]).redirect(redirect::Policy::none());
        // The server closes idle connections, and a request that crosses with that is lost.
        let client = client.pool_idle_timeout(Duration::from_secs(2)).timeout(PATIENCE).build()?;
        let credential = (AUTHORIZATION, format!("Bearer {}", target.key));
        Ok(Self { client, base_url: format!("http://{}", target.address), credential })
    }

    /// Fills in the console's sign-in form, and gives a client that has the session.
    pub async fn sign_in(&self, email: &str, password: &str) -> Result<Self> {
        let url = self.url("/console/sign-in");
        let page = self.client.get(&url).send().await?.error_for_status()?;
        let cookie = cookies(&page);
        let html = Html::parse_document(&page.text().await?);
        let hidden = Selector::parse("form input[type=hidden]").expect("the selector is valid");
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(html.select(&hidden).filter_map(|input| input.attr("name").zip(input.attr("value"))))
            .extend_pairs([("email", email), ("password", password)])
            .finish();
        let request = self.client.post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let response = request.header(COOKIE, cookie).body(form).send().await?;
        ensure!(response.status().is_redirection(), "signing in answered {}", response.status());
        Ok(Self {
            client: self.client.clone(),
            base_url: self.base_url.clone(),
            credential: (COOKIE, cookies(&response)),
        })
    }

    pub async fn wait_until_ready(&self) -> Result<()> {
        let start = Instant::now();
        while let Err(error) = self.get("/readyz").await {
            ensure!(start.elapsed() < PATIENCE, error);
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        Ok(())
    }

    pub async fn get(&self, path: &str) -> Result<String> {
        text(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.change(Method::POST, path, body).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Result<Value> {
        self.change(Method::PUT, path, body).await
    }

    async fn change(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        let request = self.request(method, path);
        let request = request.header("idempotency-key", rand::random::<u128>().to_string()).body(body.to_string());
        Ok(serde_json::from_str(&text(request).await?)?)
    }

    /// Creates a tenant, and gives where to publish to it.
    pub async fn create_tenant(&self, beside: &Target, id: &str) -> Result<Target> {
        self.post("/api/v1/tenants", json!({"id": id})).await?;
        Ok(Target { tenant: id.into(), ..beside.clone() })
    }

    /// Creates an endpoint for these events at each URL, and gives their ids in the same order.
    pub async fn subscribe(&self, target: &Target, urls: &[String], events: &Events) -> Result<Vec<String>> {
        let create = |url| self.create_endpoint(target, json!({"url": url, "eventFilters": [events.event_type()]}));
        stream::iter(urls).map(create).buffered(16).try_collect().await
    }

    pub async fn create_endpoint(&self, target: &Target, endpoint: Value) -> Result<String> {
        id_of(&self.post(&format!("/api/v1/tenants/{}/webhooks", target.tenant), endpoint).await?)
    }

    /// Such as `pause` or `resume`.
    pub async fn act_on_endpoint(&self, target: &Target, id: &str, action: &str) -> Result<()> {
        self.post(&format!("/api/v1/tenants/{}/webhooks/{id}/{action}", target.tenant), json!({})).await.map(drop)
    }

    /// Waits until no delivery does, or for `patience`, and says how things then stand.
    pub async fn drain(&self, patience: Duration) -> Result<Undelivered> {
        let start = Instant::now();
        loop {
            let metrics = self.get("/metrics").await?;
            let gauge = |name: &str| {
                let value = metrics.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
                value.with_context(|| format!("/metrics has no {name}"))
            };
            let waiting = gauge("hookwell_backlog_deliveries")?;
            if waiting == 0 || start.elapsed() >= patience {
                return Ok(Undelivered { waiting, dead_lettered: gauge("hookwell_dead_lettered_deliveries")? });
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, self.url(path)).header(&self.credential.0, &self.credential.1)
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_url)
    }
}

pub fn id_of(resource: &Value) -> Result<String> {
    Ok(resource["id"].as_str().with_context(|| format!("no id in {resource}"))?.to_owned())
}

/// What a browser would send back.
fn cookies(response: &Response) -> String {
    let set = response.headers().get_all(SET_COOKIE).iter();
    set.filter_map(|cookie| cookie.to_str().ok()?.split(';').next()).collect::<Vec<_>>().join("; ")
}

/// The body of a 2xx response.
async fn text(request: RequestBuilder) -> Result<String> {
    let response = request.send().await?;
    let (status, path) = (response.status(), response.url().path().to_owned());
    let body = response.text().await?;
    ensure!(status.is_success(), "{path} answered {status}: {body:.300}");
    Ok(body)
}
