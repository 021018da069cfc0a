//! `hookwell key create`, `key list` and `key revoke`.

use std::io::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use strum::VariantNames;

use super::{
    open_or_create, operator,
    output::{Column, Output},
    say,
};
use crate::{
    app::App,
    config::Config,
    domain::{
        api_key::{ApiKeyInput, Scope},
        page::PageQuery,
    },
    ops::keys,
    store::database::folder::Folder,
};

const COLUMNS: &[Column] = &[
    ("ID", "/id"),
    ("PREFIX", "/prefix"),
    ("NAME", "/name"),
    ("SCOPES", "/scopes"),
    ("TENANTS", "/tenants"),
    ("LAST USED", "/lastUsedAt"),
    ("EXPIRES", "/expiresAt"),
];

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
    /// List the API keys, newest first. Works beside a running server
    List(Output),
    /// Revoke an API key, with its portal links. A running server refuses it by the time this returns
    Revoke {
        /// The key's id, as `hookwell key list` shows it
        id: String,
    },
}

pub async fn run(config: Config, command: Command) -> anyhow::Result<()> {
    match command {
        Command::Create { name, scopes, tenants } => create(config, name, scopes, tenants).await,
        Command::List(output) => on_folder(config, async |app| list(app, output).await).await,
        Command::Revoke { id } => on_folder(config, async |app| revoke(app, &id).await).await,
    }
}

async fn create(config: Config, name: String, scopes: Vec<Scope>, tenants: Vec<String>) -> anyhow::Result<()> {
    let app = open_or_create(config)?;
    let permit = operator(&app)?;
    let unknown = keys::unknown_tenants(&permit.to()?, tenants.clone()).await;
    let created = keys::create(&permit, ApiKeyInput { name, scopes, tenants: Some(tenants), expires_at: None }).await;
    app.store.close().await;
    writeln!(std::io::stdout(), "{}", created?.key)?;
    for (name, holder) in unknown.unwrap_or_default() {
        let advice = match holder {
            Some(id) => format!("It is the uid of {id}, and a key is granted a tenant by its id."),
            None => "The key works there once one is added.".to_owned(),
        };
        writeln!(std::io::stderr(), "warning: there is no tenant {name}. {advice}")?;
    }
    Ok(())
}

/// The folder must exist: a new one would have no keys, and a mistyped `--data` would pass for that.
async fn on_folder(config: Config, work: impl AsyncFnOnce(&App) -> anyhow::Result<()>) -> anyhow::Result<()> {
    Folder::inspect(&config.data, config.master_key.as_ref())?;
    let app = App::for_command(config)?;
    let done = work(&app).await;
    app.store.close().await;
    done
}

async fn list(app: &App, output: Output) -> anyhow::Result<()> {
    let permit = operator(app)?;
    let (mut all, mut query) = (Vec::new(), PageQuery::default());
    loop {
        let page = keys::list(&permit, &query).await?;
        all.extend(page.items);
        query.cursor = page.next_cursor;
        if query.cursor.is_none() {
            break;
        }
    }
    if !output.json {
        all.iter_mut().filter(|key| key.tenants.is_empty()).for_each(|key| key.tenants.push("(all)".to_owned()));
    }
    output.show(&json!(all), COLUMNS)
}

async fn revoke(app: &App, id: &str) -> anyhow::Result<()> {
    let permit = operator(app)?;
    let key = keys::get(&permit.to()?, id.parse()?).await?;
    keys::revoke(&permit, key.id).await?;
    tokio::time::sleep(keys::TRUSTED_FOR).await;
    say(format_args!("Revoked {}, whose key starts with {}.", key.id, key.prefix));
    Ok(())
}
