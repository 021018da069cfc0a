//! The Python package `aiosmtpd` on loopback: an SMTP server that we did not write.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::harness::{Process, eventually, has_program};

pub struct MailServer {
    pub port: u16,
    pub process: Process,
}

/// A certificate for 127.0.0.1.
pub struct SelfSigned {
    /// For `--ca-file`.
    pub alone: NamedTempFile,
    with_key: NamedTempFile,
}

impl SelfSigned {
    pub fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let [alone, with_key] = [made.cert.pem(), made.cert.pem() + &made.signing_key.serialize_pem()].map(|pem| {
            let file = NamedTempFile::new().unwrap();
            std::fs::write(&file, pem).unwrap();
            file
        });
        Self { alone, with_key }
    }
}

fn tools() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci")
}

impl MailServer {
    /// As a URL has it.
    pub const LOGIN: &str = "mailer%40example.com:p%2Fss%20w%23rd";

    pub fn is_installed() -> bool {
        has_program(tools().join("venv/bin/aiosmtpd").to_str().unwrap())
    }

    /// `mode` is `plain`, or with a login `starttls` or `tls`. Port 0 picks a free one.
    pub async fn start(mode: &str, port: u16, certificate: &SelfSigned) -> Self {
        let mut python = Command::new(tools().join("venv/bin/python"));
        python.arg(tools().join("smtp_server.py")).args([mode, &port.to_string()]).arg(certificate.with_key.path());
        let mut process = Process::spawn(&mut python);
        let port = process.line("listening on").await.rsplit(' ').next().unwrap().parse().unwrap();
        Self { port, process }
    }

    /// Each has `to`, `loggedIn`, `headers` and `text`.
    pub fn mails(&self) -> Vec<Value> {
        self.process.stdout().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Waits for a mail. The first is 1.
    pub async fn mail(&self, number: usize) -> Value {
        eventually(async || self.mails().into_iter().nth(number - 1).with_context(|| format!("no mail {number}"))).await
    }
}
