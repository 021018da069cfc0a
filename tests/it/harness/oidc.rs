//! The npm package `oidc-provider` on loopback: an OpenID Connect and OAuth2 server that we did not write.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use super::{Process, binary::has_node_package};

pub struct OidcProvider {
    /// Its token endpoint is at `/token`.
    pub issuer: String,
    pub process: Process,
    folder: TempDir,
}

impl OidcProvider {
    /// `configuration` is the package's own, with `clients` and `features`. `None` if it is not installed.
    pub async fn start(configuration: Value) -> Option<Self> {
        if !has_node_package("oidc-provider") {
            return None;
        }
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("configuration.json"), configuration.to_string()).unwrap();
        fs::write(folder.path().join("accounts.json"), "{}").unwrap();
        let mut node = Command::new("node");
        node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/oidc-provider.mjs"));
        let mut process = Process::spawn(node.args(["configuration.json", "accounts.json"]).current_dir(&folder));
        Some(Self { issuer: process.url().await, process, folder })
    }

    /// The claims of each subject, from now on.
    pub fn set_accounts(&self, accounts: &Value) {
        fs::write(self.folder.path().join("accounts.json"), accounts.to_string()).unwrap();
    }

    pub fn tokens_issued(&self) -> usize {
        self.process.stdout().matches("issued a token").count()
    }
}
