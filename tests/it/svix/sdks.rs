//! Svix's own SDKs, each taken through every operation by a script in `.ci`.

use std::path::{Path, PathBuf};

use hookwell::clock::Clock;
use tokio::process::Command;

use crate::harness::*;

fn in_ci(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci").join(path)
}

/// Whether `.ci/lint-scripts` has installed this file. An absolute path is found wherever `PATH` leads.
fn is_in_ci(file: &str) -> bool {
    has_program(in_ci(file).to_str().unwrap())
}

/// The server's URL is the script's last argument, and `sdk` is how the script names what it ran on.
async fn tour(script: &mut Command, sdk: &str) {
    // The SDKs check a delivery's timestamp against their own clock.
    let app = TestApp::on_clock(Clock::system(), |_| {}).await;
    script.arg(&app.base).env("SVIX_AUTH_TOKEN", ADMIN_KEY).env("NO_PROXY", "*");
    let said = Process::spawn(script).succeeds().await;
    assert!(said.starts_with(sdk) && said.trim_end().ends_with("has been everywhere"), "{said}");
}

async fn python(folder: &str, sdk: &str) {
    if is_in_ci("venv/svix-1/svix/__init__.py") {
        tour(Command::new(in_ci("venv/bin/python")).arg(in_ci("svix_tour.py")).env("PYTHONPATH", in_ci(folder)), sdk)
            .await;
    }
}

async fn javascript(package: &str) {
    if has_program("node") && is_in_ci(&format!("node_modules/{package}/package.json")) {
        tour(Command::new("node").arg(in_ci("svix-tour.mjs")).arg(package), package).await;
    }
}

#[tokio::test]
async fn the_current_python_sdk() {
    python("venv", "svix 2.").await;
}

#[tokio::test]
async fn the_older_python_sdk() {
    python("venv/svix-1", "svix 1.").await;
}

#[tokio::test]
async fn the_current_javascript_sdk() {
    javascript("svix").await;
}

#[tokio::test]
async fn the_older_javascript_sdk() {
    javascript("svix-1").await;
}
