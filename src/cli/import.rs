//! `hookwell import svix`.

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use secrecy::ExposeSecret;
use tempfile::TempDir;
use url::Url;

use super::{flags, open_or_create, operator, say};
use crate::{
    client::svix::{ImportCounts, Importer, SvixApi, SvixReport},
    config::Config,
    ops::import::Run,
    store::database::folder::Folder,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy event types, applications and endpoints from Svix, with the token in SVIX_AUTH_TOKEN. Works beside a running server
    Svix {
        /// The Svix server, such as https://api.eu.svix.com
        #[arg(long, env = "HOOKWELL_FROM", value_name = "URL", value_parser = server_url)]
        from: Url,
        /// Say what would be brought, and write nothing
        #[arg(long, env = "HOOKWELL_DRY_RUN", value_parser = BoolishValueParser::new())]
        dry_run: bool,
        /// Permit http:// endpoints, as the server does
        #[arg(long, env = "HOOKWELL_ALLOW_HTTP", value_parser = BoolishValueParser::new())]
        allow_http: bool,
        /// Non-public ranges that the server lets endpoints reach, separated by commas
        #[arg(long, env = "HOOKWELL_ALLOW_NETWORK", value_name = "CIDR", value_parser = flags::networks)]
        allow_network: Vec<flags::Networks>,
    },
}

fn server_url(text: &str) -> Result<Url, &'static str> {
    flags::http_url(text).ok_or("expected the server's URL, such as https://api.eu.svix.com")
}

pub async fn run(
    config: Config,
    Command::Svix { from, dry_run, allow_http, allow_network }: Command,
) -> anyhow::Result<()> {
    let token = flags::secret("SVIX_AUTH_TOKEN", 0)?.filter(|token| !token.expose_secret().is_empty());
    let token = token.context("set SVIX_AUTH_TOKEN to the token of the Svix environment")?;
    let (svix, mut config) =
        (SvixApi::new(from, token)?, Config { allow_http, allow_network: allow_network.concat(), ..config });
    // A dry run must neither leave a data folder behind nor migrate one.
    let scratch = (dry_run && !config.data.join("hookwell.db").exists()).then(TempDir::new).transpose()?;
    if let Some(scratch) = &scratch {
        config.data = scratch.path().to_owned();
    } else if dry_run {
        Folder::inspect(&config.data, config.master_key.as_ref())?;
    }
    let app = open_or_create(config)?;
    let permit = operator(&app)?;
    let importer = Importer { svix, permit, run: if dry_run { Run::Dry } else { Run::Real } };
    let progress = |report: &SvixReport| {
        let [types, applications, endpoints] =
            [&report.event_types, &report.applications, &report.endpoints].map(ImportCounts::total);
        eprintln!("Read so far: event types {types}, applications {applications}, endpoints {endpoints}");
    };
    let mut report = SvixReport::default();
    let ended = importer.import(&mut report, progress).await;
    app.store.close().await;
    say(&report);
    if dry_run {
        say("\nThis was a dry run, so nothing was written.");
    }
    ended.context("the import stopped before its end, and can be run again")?;
    let left_behind = report.applications.left_behind + report.endpoints.left_behind;
    ensure!(left_behind == 0, "not every endpoint was brought. Correct what is listed, and run this again");
    Ok(())
}
