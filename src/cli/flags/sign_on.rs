//! The flags of single sign-on.

use anyhow::{Context, ensure};
use clap::{Args, builder::BoolishValueParser};
use url::{Host, Url};

use super::secret;
use crate::{config::OidcConfig, domain::input::comma_separated};

#[derive(Args)]
pub struct SignOnFlags {
    /// The OpenID Connect provider that users can sign in through. Register /console/sign-on/callback with it
    #[arg(long, env = "HOOKWELL_OIDC_ISSUER", value_name = "URL", value_parser = issuer)]
    oidc_issuer: Option<String>,
    /// Hookwell's id at that provider. Its secret goes in HOOKWELL_OIDC_CLIENT_SECRET
    #[arg(long, env = "HOOKWELL_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,
    /// Domains whose verified emails get in as Viewers, uninvited, separated by commas
    #[arg(long, env = "HOOKWELL_OIDC_ALLOW_DOMAIN", value_name = "DOMAIN", value_parser = domains)]
    oidc_allow_domain: Vec<Domains>,
    /// Turn passwords off. If the provider fails, `hookwell user sign-in-link` lets you in
    #[arg(long, env = "HOOKWELL_NO_PASSWORD_SIGN_IN", value_parser = BoolishValueParser::new())]
    pub no_password_sign_in: bool,
}

impl SignOnFlags {
    pub fn config(self, allow_http: bool) -> anyhow::Result<Option<OidcConfig>> {
        let allow_domain = self.oidc_allow_domain.concat();
        let Some(issuer) = self.oidc_issuer else {
            ensure!(self.oidc_client_id.is_none(), "--oidc-client-id needs --oidc-issuer");
            ensure!(allow_domain.is_empty(), "--oidc-allow-domain needs --oidc-issuer");
            ensure!(!self.no_password_sign_in, "--no-password-sign-in needs --oidc-issuer, or nobody could sign in");
            return Ok(None);
        };
        ensure!(
            allow_http || is_private_in_transit(&Url::parse(&issuer)?),
            "--oidc-issuer must be https, or anyone on the way could sign in. On a network that you trust, give --allow-http"
        );
        let client_id = self.oidc_client_id.context("--oidc-issuer needs --oidc-client-id")?.trim().to_owned();
        let client_secret = secret("HOOKWELL_OIDC_CLIENT_SECRET", 0)?
            .context("--oidc-issuer needs the client's secret in HOOKWELL_OIDC_CLIENT_SECRET")?;
        Ok(Some(OidcConfig { issuer, client_id, client_secret, allow_domain }))
    }
}

fn is_private_in_transit(url: &Url) -> bool {
    let is_loopback = |host: Host<&str>| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    url.scheme() == "https" || url.host().is_some_and(is_loopback)
}

fn issuer(text: &str) -> Result<String, &'static str> {
    // Providers often show this address in place of the issuer.
    let text = text.trim().trim_end_matches("/.well-known/openid-configuration");
    let is_plain = |url: Url| (url.query(), url.fragment()) == (None, None);
    let issuer = super::http_url(text).is_some_and(is_plain).then(|| text.to_owned());
    issuer.ok_or("expected the provider's issuer, such as https://login.example.com")
}

/// One flag's worth. The alias keeps clap from taking the inner list for repeated values.
type Domains = Vec<String>;

fn domains(list: &str) -> Result<Domains, String> {
    let domain = |text: &str| {
        let domain = text.trim_start_matches('@').to_lowercase();
        let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
        let is_whole = domain.split('.').all(is_label);
        is_whole.then_some(domain).ok_or_else(|| format!("{text} is not a whole domain, such as example.com"))
    };
    comma_separated(list).map(domain).collect()
}
