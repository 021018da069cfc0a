//! Stories in a real Chromium, and the browser that they are told with.
//!
//! Outcomes are waited for without reloading, so the pages' own refreshing is under test too.

mod embedded;
mod filtered_out;
mod first_steps;
mod https;
mod outage;
mod scripts;
mod sign_on;

use std::{os::unix::fs::MetadataExt, panic::AssertUnwindSafe};

use anyhow::ensure;
use fantoccini::{ClientBuilder, Locator, elements::Element};
use futures_util::FutureExt;
use hookwell::domain::access::Role;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

use super::client::{PASSWORD, add_user};
use crate::harness::*;

struct Browser {
    session: fantoccini::Client,
    _driver: Process,
    _profile: TempDir,
}

impl Browser {
    /// Plays a story, and closes the browser however that ends.
    async fn play(story: impl AsyncFnOnce(&Self)) {
        if !has_program("chromium") || !has_program("chromedriver") {
            return;
        }
        let browser = Self::start().await;
        let outcome = AssertUnwindSafe(story(&browser)).catch_unwind().await;
        browser.session.close().await.unwrap();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }

    async fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let mut driver = Process::spawn(Command::new("chromedriver").arg("--port=0"));
        let started = driver.line("started successfully on port").await;
        let port = started.trim_end_matches('.').rsplit(' ').next().unwrap();
        let folder = format!("--user-data-dir={}", profile.path().display());
        let mut arguments = vec![
            "--headless",
            "--window-size=1400,1600",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            // No name is looked up, so nothing leaves this machine.
            "--host-resolver-rules=MAP *.test 127.0.0.1, MAP *localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            // Chromium then ends with its driver, however the test ends.
            "--remote-debugging-pipe",
            &folder,
        ];
        // Chromium refuses to start as root with its sandbox on.
        if profile.path().metadata().unwrap().uid() == 0 {
            arguments.push("--no-sandbox");
        }
        let path = std::env::var_os("PATH").unwrap();
        let binary = std::env::split_paths(&path).map(|folder| folder.join("chromium")).find(|file| file.is_file());
        let third_party_cookies_blocked = json!({"profile.cookie_controls_mode": 1});
        let options = json!({"binary": binary, "args": arguments, "prefs": third_party_cookies_blocked});
        let capabilities = [("goog:chromeOptions".to_owned(), options)];
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let session = builder.capabilities(capabilities.into_iter().collect());
        let session = session.connect(&format!("http://127.0.0.1:{port}")).await.unwrap();
        Self { session, _driver: driver, _profile: profile }
    }

    async fn open(&self, url: &str) {
        self.session.goto(url.trim()).await.unwrap();
    }

    /// Adds an Owner, and signs in as them.
    async fn sign_in(&self, app: &TestApp) {
        add_user(app, "owner@example.com", Role::Owner).await;
        self.open(&format!("{}/console", app.base)).await;
        self.fill("Email", "owner@example.com").await;
        self.fill("Password", PASSWORD).await;
        self.click("Sign in").await;
        self.sees(".crumbs", "Overview").await;
    }

    async fn find(&self, selector: &str) -> Element {
        eventually(async || Ok(self.session.find(Locator::Css(selector)).await?)).await
    }

    /// Clicks the link, button or fold with these words.
    async fn click(&self, words: &str) {
        let named = format!("[normalize-space()='{words}' or @aria-label='{words}']");
        let xpath = format!("//main//*[self::a or self::button or self::summary]{named}");
        eventually(async || Ok(self.session.find(Locator::XPath(&xpath)).await?.click().await?)).await;
    }

    async fn fill(&self, label: &str, text: &str) {
        let xpath = format!("//*[@id=//label[starts-with(normalize-space(), '{label}')]/@for]");
        let field = eventually(async || Ok(self.session.find(Locator::XPath(&xpath)).await?)).await;
        field.clear().await.unwrap();
        field.send_keys(text).await.unwrap();
    }

    /// Waits until the element shows these words, and returns all of its text.
    async fn sees(&self, selector: &str, words: &str) -> String {
        eventually(async || {
            let shown = self.session.find(Locator::Css(selector)).await?.text().await?;
            ensure!(shown.contains(words), "{selector} lacks {words:?} in {shown:?}");
            Ok(shown)
        })
        .await
    }
}
