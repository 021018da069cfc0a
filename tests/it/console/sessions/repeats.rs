//! Forms that begin a session, when they are clicked twice or left open in a second tab.

use hookwell::{domain::access::Role, ops::sessions};
use reqwest::Method;

use super::OWNER;
use crate::{
    console::client::{Client, Fields, PASSWORD, SIGN_IN, add_user},
    harness::*,
};

const NEW_PASSWORD: &str = "a new password";

/// A browser that has one of these forms open and filled in.
struct Filled {
    app: TestApp,
    browser: Client,
    address: String,
    fields: Fields,
    /// What the page after it says.
    success: &'static str,
}

impl Filled {
    async fn each() -> [Self; 3] {
        [Self::setup().await, Self::invitation().await, Self::password().await]
    }

    async fn setup() -> Self {
        let app = TestApp::start().await;
        let (browser, link) = (Client::new(&app), sessions::setup_link(app.server().app()).await.unwrap().unwrap());
        Self::new(app, browser, link, &[("email", OWNER), ("password", PASSWORD)], "Hookwell is set up").await
    }

    async fn invitation() -> Self {
        let app = TestApp::start().await;
        let owner = Client::user(&app, Role::Owner).await;
        let invited = owner.submit("/console/settings/users/invite", &[("email", "new@example.com")]).await;
        let browser = Client::new(&app);
        Self::new(app, browser, invited.words("#secret"), &[("password", PASSWORD)], "Your account is ready").await
    }

    async fn password() -> Self {
        let app = TestApp::start().await;
        let browser = Client::user(&app, Role::Owner).await;
        let typed = [("currentPassword", PASSWORD), ("password", NEW_PASSWORD)];
        Self::new(app, browser, "/console/account".to_owned(), &typed, "Your password is changed").await
    }

    async fn new(
        app: TestApp,
        browser: Client,
        address: String,
        typed: &[(&str, &str)],
        success: &'static str,
    ) -> Self {
        let fields = browser.open(&address).await.filled(typed);
        Self { app, browser, address, fields, success }
    }

    async fn succeeds_in(&self, browser: &Client) {
        browser.send(Method::POST, &self.address, &self.fields).await.leads_to("/console");
        browser.open("/console/t/default/endpoints").await.shows(self.success);
    }

    async fn lets_in(&self, browser: &Client, fields: &Fields) -> bool {
        drop(browser.send(Method::POST, &self.address, fields).await);
        browser.is_signed_in().await
    }
}

#[tokio::test]
async fn a_second_click_gets_the_success_whether_or_not_the_first_answer_arrived() {
    for form in Filled::each().await {
        // Copies stand for the browser as it is when it has dropped the first answer.
        let (at_once, later) = (form.browser.copy(), form.browser.copy());
        let before = form.app.list("/api/v1/audit").await.len();

        tokio::join!(form.succeeds_in(&form.browser), form.succeeds_in(&at_once));
        form.succeeds_in(&later).await;
        form.succeeds_in(&form.browser).await;

        assert!(form.app.list("/api/v1/audit").await.len() <= before + 1, "{}", form.address);
    }
}

#[tokio::test]
async fn only_the_same_submission_from_the_same_browser_is_a_repeat_and_not_for_long() {
    for form in Filled::each().await {
        let (other_text, late, stranger) = (form.browser.copy(), form.browser.copy(), Client::new(&form.app));
        form.succeeds_in(&form.browser).await;

        let mut changed = form.fields.clone();
        changed.last_mut().unwrap().1.push('x');
        assert!(!form.lets_in(&other_text, &changed).await, "{}", form.address);
        stranger.open(SIGN_IN).await;
        assert!(!form.lets_in(&stranger, &form.fields).await, "{}", form.address);
        form.app.advance(MINUTE + SECOND);
        assert!(!form.lets_in(&late, &form.fields).await, "{}", form.address);
    }
}

#[tokio::test]
async fn a_repeat_does_not_undo_signing_out() {
    let form = Filled::password().await;
    let earlier = form.browser.copy();
    form.succeeds_in(&form.browser).await;
    form.browser.send(Method::POST, "/console/sign-out", &[form.browser.csrf().await]).await.leads_to(SIGN_IN);

    assert!(earlier.send(Method::POST, &form.address, &form.fields).await.asks_to_sign_in());
}

#[tokio::test]
async fn signing_in_from_a_second_tab_leads_on_and_leaves_the_first_tabs_forms_good() {
    let app = TestApp::start().await;
    add_user(&app, OWNER, Role::Owner).await;
    add_user(&app, "other@example.com", Role::Viewer).await;
    let (browser, wanted, tenants) = (Client::new(&app), "/console/t/default/events", "/console/settings/tenants/new");
    let second_tab = browser.open(&browser.get(wanted).await.location()).await;
    browser.sign_in(OWNER, PASSWORD).await.leads_to("/console");
    let first_tab = browser.open(tenants).await.filled(&[]);
    let sign_in = async |email| {
        browser.send(Method::POST, SIGN_IN, &second_tab.filled(&[("email", email), ("password", PASSWORD)])).await
    };

    sign_in(" Owner@example.com").await.leads_to(wanted);
    sign_in("other@example.com").await.has_status(403).shows("has since signed in as owner@example.com");

    browser.send(Method::POST, tenants, &first_tab).await.has_status(303);
}
