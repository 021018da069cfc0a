//! How one server is set up. `cli` fills it from flags and the environment.

use std::{fmt, net::SocketAddr, path::PathBuf, str::FromStr, time::Duration};

use ipnet::IpNet;
use secrecy::SecretString;
use url::Url;

use crate::domain::proxy::{Bypass, ProxyUrl};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
pub const DEFAULT_PROFILE: &str = "hookwell";
pub const DEFAULT_RETENTION_DAYS: u32 = 30;
pub const DEFAULT_REPLICA_KEEP_HOURS: u32 = 24;
pub const DEFAULT_MAX_PAYLOAD_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Config {
    pub data: PathBuf,
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    /// The sites that may frame the portal and use its tokens, each as a browser writes it in `Origin`.
    pub portal_origins: Vec<String>,
    pub default_profile: String,
    pub retention_days: u32,
    pub max_payload_bytes: usize,
    pub allow_http: bool,
    pub allow_network: Vec<IpNet>,
    pub ca_file: Option<PathBuf>,
    pub proxy: Option<ProxyUrl>,
    pub no_proxy: Vec<Bypass>,
    /// The name servers to ask in place of the system's, with no search domains. No flag sets it: tests do, so that
    /// they ask only their own.
    pub name_servers: Option<Vec<SocketAddr>>,
    pub trusted_proxy: Vec<IpNet>,
    pub strict_catalog: bool,
    pub public_catalog: bool,
    pub hold: bool,
    /// How long to wait for another server to leave the data folder.
    pub wait_for_lock: Duration,
    pub replica: Option<ReplicaUrl>,
    pub replica_keep_hours: u32,
    pub restore_if_empty: bool,
    pub smtp_url: Option<SecretString>,
    pub mail_from: Option<String>,
    pub oidc: Option<OidcConfig>,
    pub no_password_sign_in: bool,
    pub admin_key: Option<SecretString>,
    pub master_key: Option<SecretString>,
    /// The key to change from. It is set only along with `master_key`.
    pub previous_master_key: Option<SecretString>,
}

impl Config {
    pub fn new(data: PathBuf) -> Self {
        Self {
            data,
            listen: DEFAULT_LISTEN.parse().expect("the default address is valid"),
            public_url: None,
            portal_origins: Vec::new(),
            default_profile: DEFAULT_PROFILE.to_owned(),
            retention_days: DEFAULT_RETENTION_DAYS,
            max_payload_bytes: DEFAULT_MAX_PAYLOAD_BYTES,
            allow_http: false,
            allow_network: Vec::new(),
            ca_file: None,
            proxy: None,
            no_proxy: Vec::new(),
            name_servers: None,
            trusted_proxy: Vec::new(),
            strict_catalog: false,
            public_catalog: false,
            hold: false,
            wait_for_lock: Duration::ZERO,
            replica: None,
            replica_keep_hours: DEFAULT_REPLICA_KEEP_HOURS,
            restore_if_empty: false,
            smtp_url: None,
            mail_from: None,
            oidc: None,
            no_password_sign_in: false,
            admin_key: None,
            master_key: None,
            previous_master_key: None,
        }
    }

    /// The address at which people reach `path`, which starts with a slash.
    pub fn link(&self, path: &str) -> String {
        match &self.public_url {
            Some(url) => format!("{}{path}", url.as_str().trim_end_matches('/')),
            None if self.listen.ip().is_unspecified() => format!("http://localhost:{}{path}", self.listen.port()),
            None => format!("http://{}{path}", self.listen),
        }
    }
}

/// The identity provider for single sign-on.
#[derive(Clone, Debug)]
pub struct OidcConfig {
    /// As it was given: issuers are compared as text, and a URL would gain a slash.
    pub issuer: String,
    pub client_id: String,
    pub client_secret: SecretString,
    /// In lower case.
    pub allow_domain: Vec<String>,
}

/// Where the replica is kept.
#[derive(Clone, Debug)]
pub enum ReplicaUrl {
    S3 { bucket: String, prefix: String },
    Folder(PathBuf),
}

impl FromStr for ReplicaUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let url = Url::parse(text).ok()?;
            let is_plain =
                url.authority() == url.host_str().unwrap_or_default() && (url.query(), url.fragment()) == (None, None);
            match url.scheme() {
                "s3" if is_plain => {
                    let prefix =
                        percent_encoding::percent_decode_str(url.path().trim_matches('/')).decode_utf8().ok()?;
                    let bucket = url.host_str().filter(|bucket| !bucket.is_empty())?;
                    Some(Self::S3 { bucket: bucket.to_owned(), prefix: prefix.into_owned() })
                }
                "file" if is_plain => Some(Self::Folder(url.to_file_path().ok()?.components().collect())),
                _ => None,
            }
        };
        parse()
            .ok_or("expected s3://bucket/prefix or file:///path. Credentials and an endpoint go in the AWS_* variables")
    }
}

impl fmt::Display for ReplicaUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::S3 { bucket, prefix } => write!(f, "s3://{bucket}/{prefix}"),
            Self::Folder(path) => write!(f, "file://{}", path.display()),
        }
    }
}
