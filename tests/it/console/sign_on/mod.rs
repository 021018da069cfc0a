//! Single sign-on, against the `oidc-provider` package.

mod admission;
mod faults;
mod passwords;

use std::collections::BTreeMap;

use hookwell::{config::OidcConfig, domain::access::Role};
use serde_json::{Value, json};

use super::client::{Client, PASSWORD, Page, SIGN_IN, add_user};
use crate::harness::*;

/// With characters that must be escaped in a Basic header.
pub const SECRET: &str = "a secret: 100% + more";

const START: &str = "/console/sign-on";

/// `settings` are added to the package's configuration.
pub async fn provider(settings: Value) -> Option<OidcProvider> {
    let client = json!({
        "client_id": "hookwell",
        "client_secret": SECRET,
        // A native client may come back to any port of a loopback address, and the server's is not known yet.
        "application_type": "native",
        "redirect_uris": ["http://127.0.0.1/console/sign-on/callback"],
        "token_endpoint_auth_method": settings["clientAuthMethods"][0].as_str().unwrap_or("client_secret_basic"),
    });
    let claims = json!({"email": ["email", "email_verified"]});
    OidcProvider::start(merged(json!({"clients": [client], "claims": claims}), settings)).await
}

pub fn config(issuer: &str) -> OidcConfig {
    OidcConfig {
        issuer: issuer.to_owned(),
        client_id: "hookwell".to_owned(),
        client_secret: SECRET.into(),
        allow_domain: vec!["staff.example".to_owned()],
    }
}

pub fn verified(email: &str) -> Value {
    json!({"email": email, "email_verified": true})
}

/// A provider, and a server that trusts it and has an Owner with a password.
async fn site(settings: Value) -> Option<(OidcProvider, TestApp, Client)> {
    let provider = provider(settings).await?;
    let app = TestApp::with(|own| own.oidc = Some(config(&provider.issuer))).await;
    let owner = Client::user(&app, Role::Owner).await;
    Some((provider, app, owner))
}

/// Logs in and consents at the provider, and returns the address that it sends the browser back to.
async fn at_provider(mut address: String, subject: &str) -> String {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let (http, mut cookies, mut form) = (http.build().unwrap(), BTreeMap::new(), None);
    for _ in 0..12 {
        let request = form.take().map_or_else(|| http.get(&address), |form| http.post(&address).body(form));
        let request = request.header("cookie", Vec::from_iter(cookies.values().cloned()).join("; "));
        let reply = request.header("content-type", "application/x-www-form-urlencoded").send().await.unwrap();
        for cookie in reply.headers().get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            cookies.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
        }
        match reply.headers().get("location").map(|next| reply.url().join(next.to_str().unwrap()).unwrap()) {
            Some(next) if next.path().starts_with("/console") => return next.into(),
            Some(next) => address = next.into(),
            None if reply.text().await.unwrap().contains(r#"name="login""#) => {
                form = Some(format!("prompt=login&login={subject}&password=any"));
            }
            None => form = Some("prompt=consent".to_owned()),
        }
    }
    panic!("the provider does not send the browser back from {address}");
}

/// A new browser, and the page that it gets on its return.
async fn sign_on(api: &Api, subject: &str) -> (Client, Page) {
    let client = Client::new(api);
    let back = at_provider(client.get(START).await.location(), subject).await;
    let page = client.get(&back).await;
    (client, page)
}

/// Asserts that the subject gets in, and returns the email and the role that the console shows.
async fn admitted(api: &Api, subject: &str) -> String {
    let (client, page) = sign_on(api, subject).await;
    page.leads_to("/console");
    client.open("/console/account").await.words(".menu.account")
}

async fn refused(api: &Api, subject: &str, status: u16, words: &str) -> Page {
    let (client, page) = sign_on(api, subject).await;
    assert!(!client.is_signed_in().await);
    page.has_status(status).shows(words)
}
