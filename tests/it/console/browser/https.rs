//! A server as shipped sends only to HTTPS, so that is what a first endpoint meets.

use super::Browser;
use crate::harness::*;

#[tokio::test]
async fn from_a_plain_url_and_an_expired_certificate_to_a_signed_delivery_over_tls() {
    Browser::play(async |browser| {
        let authority = Authority::new();
        let (expired, renewed) = (authority.receiver(Some(Flaw::Expired)), authority.receiver(None));
        let app = TestApp::with(|config| (config.allow_http, config.ca_file) = (false, Some(authority.file()))).await;
        browser.sign_in(&app).await;

        browser.click("Add endpoint").await;
        browser.fill("URL", &expired.url().replace("https", "http")).await;
        browser.fill("Description", "Orders").await;
        browser.click("Add endpoint").await;
        browser.sees("#refusal", "URL: ").await;
        browser.fill("URL", &expired.url()).await;
        browser.click("Add endpoint").await;
        let secret = browser.sees("#secret", "whsec_").await;

        browser.click("Send test").await;
        browser.sees("h1", "Send a test").await;
        browser.click("Send test").await;
        browser.sees("#diagnosis", "No secure connection to 127.0.0.1").await;
        browser.sees("#attempts", "expired").await;
        let delivery = browser.session.current_url().await.unwrap();

        browser.click("Orders").await;
        browser.click("Edit").await;
        browser.fill("URL", &renewed.url()).await;
        browser.click("Save changes").await;
        browser.sees("#heading", &renewed.url()).await;
        browser.open(delivery.as_str()).await;
        browser.click("Redrive").await;
        browser.sees("#diagnosis", "Delivered").await;
        renewed.request(1).await.assert_signed("Hookwell-Signature", &[&secret]);
        assert_eq!(expired.count(), 0);
    })
    .await;
}
