//! `hookwell key create`.

use std::{io::Write, sync::Arc};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::open_or_create;
use crate::{
    config::Config,
    domain::{
        access::Caller,
        api_key::{ApiKeyInput, Scope},
    },
    ops::{Permit, keys},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create an API key and print it, alone, on stdout. Works beside a running server
    Create {
        /// What the key is for
        #[arg(long, env = "HOOKWELL_NAME")]
        name: String,
        /// What it may do. Give one or more
        #[arg(long = "scope", env = "HOOKWELL_SCOPE", value_name = "SCOPE", required = true, num_args = 1.., value_delimiter = ',')]
        #[arg(value_parser = PossibleValuesParser::new(Scope::VARIANTS).try_map(|name| name.parse::<Scope>()))]
        scopes: Vec<Scope>,
        /// The tenants that it is granted [default: all]
        #[arg(long = "tenant", env = "HOOKWELL_TENANT", value_name = "TENANT", num_args = 1.., value_delimiter = ',')]
        tenants: Vec<String>,
    },
}

pub async fn run(config: Config, Command::Create { name, scopes, tenants }: Command) -> anyhow::Result<()> {
    let app = open_or_create(config)?;
    let permit = Permit::for_instance(&app, Arc::new(Caller::operator()))?;
    let unknown = keys::unknown_tenants(&permit.to()?, tenants.clone()).await;
    let created = keys::create(&permit, ApiKeyInput { name, scopes, tenants: Some(tenants), expires_at: None }).await;
    app.store.close().await;
    writeln!(std::io::stdout(), "{}", created?.key)?;
    for id in unknown.unwrap_or_default() {
        writeln!(std::io::stderr(), "warning: there is no tenant {id}. The key works there once one is added.")?;
    }
    Ok(())
}
