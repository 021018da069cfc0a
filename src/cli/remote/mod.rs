//! The commands that call a running server, and the flags that they share.

pub mod endpoint;
pub mod forward;
pub mod publish;
pub mod recover;
pub mod redrive;
pub mod tail;

use anyhow::Context;
use clap::builder::NonEmptyStringValueParser;
use url::Url;

use super::{flags, output::Output};
use crate::{client::native::Client, domain::tenant::DEFAULT_TENANT};

#[derive(clap::Args)]
#[command(next_help_heading = "The server, whose key is in HOOKWELL_API_KEY")]
pub struct Remote {
    /// Its URL
    #[arg(long, env = "HOOKWELL_SERVER", value_name = "URL", default_value = "http://127.0.0.1:8080")]
    #[arg(value_parser = server_url)]
    server: Url,
    /// The tenant to work in
    #[arg(long, env = "HOOKWELL_TENANT", default_value = DEFAULT_TENANT, value_parser = NonEmptyStringValueParser::new())]
    tenant: String,
    #[command(flatten)]
    output: Output,
}

impl Remote {
    fn client(&self) -> anyhow::Result<Client> {
        let key = flags::secret("HOOKWELL_API_KEY", 1)?
            .context("HOOKWELL_API_KEY is not set. Put an API key in it: `hookwell key create` makes one")?;
        Client::new(self.server.clone(), &key, self.tenant.trim().to_owned())
    }
}

fn server_url(text: &str) -> Result<Url, &'static str> {
    match flags::http_url(text) {
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("expected no user name or password. The key goes in HOOKWELL_API_KEY")
        }
        Some(url) if url.query().is_none() => Ok(url),
        _ => Err("expected a URL such as https://hooks.example.com or http://127.0.0.1:8080"),
    }
}
