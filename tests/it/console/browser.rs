//! The console's main story in a real Chromium, against the built binary.
//!
//! Outcomes are waited for without reloading, so the pages' own refreshing is under test too.

use std::{os::unix::fs::MetadataExt, panic::AssertUnwindSafe};

use anyhow::ensure;
use fantoccini::{ClientBuilder, Locator};
use futures_util::FutureExt;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

use super::client::{PASSWORD, portal_link};
use crate::harness::*;

struct Browser {
    session: fantoccini::Client,
    _driver: Process,
    _profile: TempDir,
}

impl Browser {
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
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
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
        let capabilities = [("goog:chromeOptions".to_owned(), json!({"binary": binary, "args": arguments}))];
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let session = builder.capabilities(capabilities.into_iter().collect());
        let session = session.connect(&format!("http://127.0.0.1:{port}")).await.unwrap();
        Self { session, _driver: driver, _profile: profile }
    }

    async fn open(&self, url: &str) {
        self.session.goto(url.trim()).await.unwrap();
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

#[tokio::test]
async fn from_setup_to_a_redriven_test_and_a_customers_recovery() {
    if !has_program("chromium") || !has_program("chromedriver") {
        return;
    }
    let installation = Installation::new();
    let (mut server, api) = installation.serve().await;
    let (browser, receiver) = (Browser::start().await, Receiver::start());
    let story = async {
        set_up(&browser, &server.line("/console/setup/").await).await;
        diagnose_and_redrive(&browser, &api, &receiver).await;
        recover_as_a_customer(&browser, &api).await;
    };
    let outcome = AssertUnwindSafe(story).catch_unwind().await;
    browser.session.close().await.unwrap();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

async fn set_up(browser: &Browser, link: &str) {
    browser.open(link).await;
    browser.fill("Email", "owner@example.com").await;
    browser.fill("Password", PASSWORD).await;
    browser.click("Create account").await;
    browser.sees("h1", "Welcome to Hookwell").await;
}

async fn diagnose_and_redrive(browser: &Browser, api: &Api, receiver: &Receiver) {
    receiver.script(|_| Answer::response(404, &[], "Cannot POST here"));
    browser.open(&format!("{}/console/t/default/endpoints", api.base)).await;
    browser.click("Add endpoint").await;
    browser.fill("URL", &receiver.url()).await;
    browser.click("Add endpoint").await;
    let secret = browser.sees("#secret", "whsec_").await;

    // Answers are held until the page has loaded, so only its refreshing can show them.
    receiver.hold();
    browser.click("Send test").await;
    browser.sees("h1", "Send a test").await;
    browser.click("Send test").await;
    browser.sees("#diagnosis", "Queued").await;
    browser.session.find(Locator::Id("search")).await.unwrap().send_keys("half typed").await.unwrap();
    receiver.release();
    browser.sees("#diagnosis", "answered 404").await;
    browser.sees("#fix", "nothing at this path").await;
    browser.sees("#next", "Attempt 2 of 8").await;
    browser.sees("#attempts", "Cannot POST here").await;
    let focused = browser.session.active_element().await.unwrap();
    assert_eq!(focused.prop("value").await.unwrap().as_deref(), Some("half typed"));

    receiver.answer(200);
    browser.click("Redrive").await;
    browser.sees("#diagnosis", "Delivered").await;
    let (failed, succeeded) = (receiver.request(1).await, receiver.request(2).await);
    assert_eq!(failed.body, succeeded.body);
    succeeded.assert_signed("Hookwell-Signature", &[&secret]);
}

async fn recover_as_a_customer(browser: &Browser, api: &Api) {
    let (acme, receiver) = (api.new_tenant("acme").await, Receiver::answering(503));
    acme.subscribe(&receiver, merged(one_attempt(), json!({"description": "Orders"}))).await;
    acme.publish_many(6, |n| json!({"type": "order.paid", "data": n})).await;
    acme.deliveries("dead_lettered", 6).await;
    receiver.answer(200);

    browser.session.delete_all_cookies().await.unwrap();
    browser.open(&portal_link(&acme, false).await).await;
    assert!(!browser.sees("body", "Failing").await.contains("Settings"));
    browser.click("Orders").await;
    browser.click("More actions").await;
    browser.click("Recover from an outage").await;
    browser.click("Count first").await;
    browser.sees("main", "This would queue 6 deliveries").await;
    assert_eq!(receiver.count(), 6);
    browser.click("Recover").await;
    browser.sees("#progress", "6 of 6").await;
    acme.deliveries("succeeded", 6).await;
    browser.click("Go to the endpoint").await;
    browser.sees("#heading", "Active").await;
}
