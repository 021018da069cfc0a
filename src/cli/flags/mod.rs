//! The flags and environment variables that make a [`Config`].

mod sign_on;

use std::{
    env,
    io::{self, ErrorKind},
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use clap::{Args, builder::BoolishValueParser, value_parser};
use ipnet::IpNet;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use self::sign_on::SignOnFlags;
use crate::{
    config::{
        Config, DEFAULT_LISTEN, DEFAULT_MAX_PAYLOAD_BYTES, DEFAULT_PROFILE, DEFAULT_REPLICA_KEEP_HOURS,
        DEFAULT_RETENTION_DAYS, ReplicaUrl,
    },
    domain::{input::comma_separated, proxy::Bypass},
    store::database::folder::read_secret,
    web::body,
};

#[derive(Args)]
pub struct Address {
    /// The server's address and port
    #[arg(long, env = "HOOKWELL_LISTEN", value_name = "ADDR", default_value = DEFAULT_LISTEN, value_parser = address)]
    pub listen: SocketAddr,
}

#[derive(Args)]
pub struct ServerFlags {
    #[command(flatten)]
    address: Address,
    /// The address that people use, for printed links. With https, cookies are Secure [default: from --listen]
    #[arg(long, env = "HOOKWELL_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
    /// Sites that may frame the portal and call the API with its tokens, separated by commas
    #[arg(long, env = "HOOKWELL_PORTAL_ORIGIN", value_name = "ORIGIN", value_parser = origins)]
    portal_origin: Vec<Origins>,
    /// The sender of mail to customers, such as "Acme <hooks@example.com>". It needs HOOKWELL_SMTP_URL
    #[arg(long, env = "HOOKWELL_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// The profile of endpoints that name none
    #[arg(long, env = "HOOKWELL_DEFAULT_PROFILE", value_name = "NAME", default_value = DEFAULT_PROFILE)]
    default_profile: String,
    /// How long events are kept, with their deliveries and attempts
    #[arg(long, env = "HOOKWELL_RETENTION_DAYS", value_name = "N", default_value_t = DEFAULT_RETENTION_DAYS)]
    #[arg(value_parser = value_parser!(u32).range(1..=36_500))]
    retention_days: u32,
    /// The most that one event's data may be
    #[arg(long, env = "HOOKWELL_MAX_PAYLOAD_BYTES", value_name = "N", default_value_t = DEFAULT_MAX_PAYLOAD_BYTES as u32)]
    #[arg(value_parser = value_parser!(u32).range(1..=body::MAX_BYTES as i64))]
    max_payload_bytes: u32,
    /// Permit http:// endpoints
    #[arg(long, env = "HOOKWELL_ALLOW_HTTP", value_parser = BoolishValueParser::new())]
    allow_http: bool,
    /// Non-public ranges that endpoints may reach, separated by commas
    #[arg(long, env = "HOOKWELL_ALLOW_NETWORK", value_name = "CIDR", value_parser = networks)]
    allow_network: Vec<Networks>,
    /// Certificates to trust besides the system's
    #[arg(long, env = "HOOKWELL_CA_FILE", value_name = "PEM")]
    ca_file: Option<PathBuf>,
    /// Reach receivers through this HTTP proxy: http://[user:password@]host:port
    // Parsed later, since clap would print a refused value with its password.
    #[arg(long, env = "HOOKWELL_PROXY", value_name = "URL", hide_env_values = true)]
    proxy: Option<String>,
    /// Hosts, domains and ranges to reach without the proxy, separated by commas
    #[arg(long, env = "HOOKWELL_NO_PROXY", value_name = "HOST", value_parser = bypasses)]
    no_proxy: Vec<Bypasses>,
    /// Peers whose forwarding headers are believed, separated by commas
    #[arg(long, env = "HOOKWELL_TRUSTED_PROXY", value_name = "CIDR", value_parser = networks)]
    trusted_proxy: Vec<Networks>,
    /// Refuse event types that the catalog does not declare, in events and in filters
    #[arg(long, env = "HOOKWELL_STRICT_CATALOG", value_parser = BoolishValueParser::new())]
    strict_catalog: bool,
    /// Serve a reference of the declared event types at /docs/events, with no sign-in
    #[arg(long, env = "HOOKWELL_PUBLIC_CATALOG", value_parser = BoolishValueParser::new())]
    public_catalog: bool,
    /// Serve, but send and prune nothing: for inspecting a restored backup
    #[arg(long, env = "HOOKWELL_HOLD", value_parser = BoolishValueParser::new())]
    hold: bool,
    /// If another server has the data folder, wait this long for it to stop, and take over
    #[arg(long, env = "HOOKWELL_WAIT_FOR_LOCK", value_name = "SECONDS", default_value_t = 0)]
    wait_for_lock: u32,
    /// Keep an off-site copy current: s3://bucket/prefix, with the AWS_* variables, or file:///path
    #[arg(long, env = "HOOKWELL_REPLICA", value_name = "URL")]
    replica: Option<ReplicaUrl>,
    /// How far back a restore can go
    #[arg(long, env = "HOOKWELL_REPLICA_KEEP_HOURS", value_name = "N", default_value_t = DEFAULT_REPLICA_KEEP_HOURS)]
    #[arg(value_parser = value_parser!(u32).range(1..=87_600))]
    replica_keep_hours: u32,
    /// Restore from the replica first, if the data folder has no database
    #[arg(long, env = "HOOKWELL_RESTORE_IF_EMPTY", value_parser = BoolishValueParser::new())]
    restore_if_empty: bool,
    #[command(flatten)]
    sign_on: SignOnFlags,
}

impl ServerFlags {
    pub fn config(self, data: PathBuf) -> anyhow::Result<Config> {
        ensure!(self.replica.is_some() || !self.restore_if_empty, "--restore-if-empty needs --replica");
        ensure!(
            self.replica.is_none() || !is_key_file_within(&data),
            "HOOKWELL_MASTER_KEY_FILE is inside the data folder, and a key on the lost disk restores nothing. Keep its \
             text somewhere safe, and give --replica the key from there"
        );
        Ok(Config {
            listen: self.address.listen,
            public_url: self.public_url,
            portal_origins: self.portal_origin.concat(),
            default_profile: self.default_profile.trim().to_owned(),
            retention_days: self.retention_days,
            max_payload_bytes: self.max_payload_bytes as usize,
            allow_http: self.allow_http,
            allow_network: self.allow_network.concat(),
            ca_file: self.ca_file,
            proxy: self.proxy.map(|text| text.parse()).transpose().map_err(|why| anyhow::anyhow!("--proxy {why}"))?,
            no_proxy: self.no_proxy.concat(),
            trusted_proxy: self.trusted_proxy.concat(),
            strict_catalog: self.strict_catalog,
            public_catalog: self.public_catalog,
            hold: self.hold,
            wait_for_lock: Duration::from_secs(self.wait_for_lock.into()),
            replica: self.replica,
            replica_keep_hours: self.replica_keep_hours,
            restore_if_empty: self.restore_if_empty,
            smtp_url: secret("HOOKWELL_SMTP_URL", 0)?,
            mail_from: self.mail_from.filter(|from| !from.trim().is_empty()),
            no_password_sign_in: self.sign_on.no_password_sign_in,
            oidc: self.sign_on.config(self.allow_http)?,
            admin_key: secret("HOOKWELL_ADMIN_KEY", 32)?,
            ..config(data)?
        })
    }
}

fn is_key_file_within(data: &Path) -> bool {
    let file = env::var_os("HOOKWELL_MASTER_KEY_FILE").and_then(|path| Path::new(&path).canonicalize().ok());
    file.zip(data.canonicalize().ok()).is_some_and(|(file, data)| file.starts_with(data))
}

/// What a command needs to open the data folder.
pub fn config(data: PathBuf) -> anyhow::Result<Config> {
    let master_key = secret("HOOKWELL_MASTER_KEY", 16)?;
    let previous_master_key = match secret("HOOKWELL_PREVIOUS_MASTER_KEY", 16) {
        // The change of key removes the old master.key, and the next start may have the same variables.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::NotFound) => {
            tracing::warn!("{error:#}. Going on without it");
            None
        }
        previous => previous?,
    };
    ensure!(
        master_key.is_some() || previous_master_key.is_none(),
        "HOOKWELL_PREVIOUS_MASTER_KEY is set, but HOOKWELL_MASTER_KEY is not. Set that to the new key"
    );
    Ok(Config { master_key, previous_master_key, ..Config::new(data) })
}

/// Reads a variable, or the file that `…_FILE` names. An empty variable counts as unset.
pub fn secret(name: &str, shortest: usize) -> anyhow::Result<Option<SecretString>> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let secret = match (variable(name), variable(&format!("{name}_FILE")).map(PathBuf::from)) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => bail!("both {name} and {name}_FILE are set. Keep one"),
        (Some(value), None) => value.to_str().with_context(|| format!("{name} is not UTF-8"))?.trim().into(),
        (None, Some(path)) => {
            read_secret(&path).with_context(|| format!("cannot read {name}_FILE, {}", path.display()))?
        }
    };
    let is_long_enough = secret.expose_secret().chars().count() >= shortest;
    ensure!(is_long_enough, "{name} must have {shortest} characters or more. `openssl rand -hex 32` makes one");
    Ok(Some(secret))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.trim().to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected an address and a port, such as 127.0.0.1:8080")
}

/// `localhost:3000/hook` is a URL too, whose scheme is `localhost`.
pub fn http_url(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn public_url(text: &str) -> Result<Url, &'static str> {
    let is_origin = |url: &Url| url.as_str().trim_end_matches('/') == url.origin().ascii_serialization();
    http_url(text)
        .filter(is_origin)
        .ok_or("expected a scheme and a host with no path, such as https://hooks.example.com")
}

/// An alias for the same reason as [`Networks`].
type Origins = Vec<String>;

fn origins(list: &str) -> Result<Origins, String> {
    // A Content-Security-Policy can name no other host, and would read a `*` as any.
    let is_nameable = |host: &str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let origin = |text: &str| {
        let url = public_url(text).ok().filter(|url| url.host_str().is_some_and(is_nameable));
        url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
            format!("{text} is not an origin such as https://app.example.com. Name each site, with no path or wildcard")
        })
    };
    comma_separated(list).map(origin).collect()
}

/// One flag's worth. The alias keeps clap from taking the inner list for repeated values.
pub type Networks = Vec<IpNet>;
type Bypasses = Vec<Bypass>;

fn bypasses(list: &str) -> Result<Bypasses, String> {
    comma_separated(list).map(str::parse).collect()
}

pub fn networks(list: &str) -> Result<Networks, String> {
    let network = |text: &str| {
        let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        parsed.map_err(|_| format!("{text} is not a range such as 10.0.0.0/8, nor an address"))
    };
    comma_separated(list).map(network).collect()
}
