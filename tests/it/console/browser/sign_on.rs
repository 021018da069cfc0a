//! Single sign-on, through the pages of the `oidc-provider` package.

use super::*;
use crate::console::sign_on::{config, provider, verified};

async fn log_in(browser: &Browser, subject: &str) {
    browser.click("Sign in with single sign-on").await;
    browser.find("[name=login]").await.send_keys(subject).await.unwrap();
    browser.find("[name=password]").await.send_keys("any\n").await.unwrap();
    browser.find("[name=prompt][value=consent]").await;
    browser.find("button[type=submit]").await.click().await.unwrap();
}

#[tokio::test]
async fn a_person_who_is_refused_tries_their_other_account_and_lands_where_they_were_going() {
    let Some(provider) = provider(json!({})).await else { return };
    provider.set_accounts(&json!({"private": verified("me@home.example"), "work": verified("owner@example.com")}));
    let app = TestApp::with(|own| (own.oidc, own.no_password_sign_in) = (Some(config(&provider.issuer)), true)).await;
    add_user(&app, "owner@example.com", Role::Owner).await;

    Browser::play(async |browser| {
        browser.open(&format!("{}/console/settings/users", app.base)).await;
        log_in(browser, "private").await;
        browser.sees("#refusal", "me@home.example has no account here").await;

        log_in(browser, "work").await;

        browser.sees("#users", "Single sign-on").await;
    })
    .await;
}
