//! The brand: setting it, and what customers then see.

use base64::{Engine, prelude::BASE64_STANDARD};
use hookwell::domain::access::Role;
use serde_json::json;

use super::{
    client::Client,
    scene::{MARKUP, Scene},
};
use crate::harness::*;

const BRANDING: &str = "/api/v1/branding";
const FORM: &str = "/console/settings/branding";

/// One pixel.
const LOGO: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

#[tokio::test]
async fn a_field_that_is_left_out_stays_and_null_clears_it() {
    let app = TestApp::start().await;
    let none = json!({"name": null, "logo": null, "accentColor": null, "supportUrl": null});
    assert_eq!(app.read(BRANDING).await, none);

    let typed = json!({"name": " Acme ", "logo": format!("{LOGO}\r\n"), "accentColor": " #F0A", "supportUrl": "http://a.example"});
    app.put(BRANDING, typed).await.expect(200);
    app.put(BRANDING, json!({"supportUrl": null})).await.expect(200);

    assert_eq!(
        app.read(BRANDING).await,
        json!({"name": "Acme", "logo": LOGO, "accentColor": "#ff00aa", "supportUrl": null})
    );
    assert_eq!(app.put(BRANDING, none.clone()).await.expect(200), none);
}

#[tokio::test]
async fn bad_input_is_refused_by_field() {
    let app = TestApp::start().await;
    let svg = b"<svg xmlns='http://www.w3.org/2000/svg'/>";
    let large = [b"\x89PNG\r\n\x1a\n".as_slice(), &[0; 256 * 1024]].concat();
    for (field, value) in [
        ("name", "Acme\r\nBcc: a@example.com".to_owned()),
        ("name", "a".repeat(61)),
        ("logo", "https://example.com/logo.png".to_owned()),
        ("logo", data_url("image/svg+xml", svg)),
        ("logo", data_url("image/png", svg)),
        ("logo", data_url("image/png", &large)),
        ("logo", "data:image/png;base64,!".to_owned()),
        ("accentColor", "red;}".to_owned()),
        ("supportUrl", "javascript:alert(1)".to_owned()),
        ("supportUrl", "mailto:help@example.com".to_owned()),
    ] {
        app.put(BRANDING, json!({field: value})).await.refused(400, field);
    }
    for (media_type, start) in [("image/jpeg", &b"\xff\xd8\xff\xe0"[..]), ("image/webp", b"RIFF\0\0\0\0WEBPVP8 ")] {
        let saved = app.put(BRANDING, json!({"logo": data_url("image/png", start)})).await.expect(200);
        assert_eq!(saved["logo"], data_url(media_type, start));
    }
}

#[tokio::test]
async fn under_a_brand_a_customer_reads_hookwell_only_in_what_is_really_sent() {
    let scene = Scene::new().await;
    let name = format!("{MARKUP:.60}");
    scene.app.put(BRANDING, json!({"name": name, "accentColor": "#ff0"})).await.expect(200);
    let customer = Client::customer(&scene.acme, false).await;

    let mut seen = 0;
    for stop in scene.pages() {
        let page = customer.get(&stop.address).await;
        if page.header("content-type").is_none_or(|media_type| !media_type.starts_with("text/html")) {
            continue;
        }
        let words = page.words("html").to_lowercase().replace("hookwell-signature", "").replace("hookwell/1.", "");
        assert!(!words.contains("hookwell"), "{}: {words}", page.asked);
        assert!(page.words("head title").ends_with(&name), "{}", page.asked);
        assert!(page.select("x-stray, [data-stray]").is_empty(), "{}", page.asked);
        seen += usize::from(page.lacks("logo.svg").status == 200);
    }
    assert!(seen > 10);

    let page = customer.open("/console/t/acme/endpoints").await;
    let fetch = async |selector| scene.app.without_key().get(page.attributes(selector, "href").remove(0)).await;
    assert!(fetch("link[rel=icon]").await.text.contains(">&#39;</text>"));
    assert!(fetch("link[href*=accent]").await.text.contains("background: #ffff00; color: #000000"));
    assert!(scene.owner.open("/console").await.words("head title").ends_with("Hookwell"));
}

#[tokio::test]
async fn the_form_keeps_the_logo_until_it_is_replaced_or_removed() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let refused = owner.submit(FORM, &[("name", "Acme"), ("logo", LOGO), ("accentColor", "teal")]).await;
    let refused = refused.has_status(400).shows("Accent colour: must be a colour");
    owner.send(reqwest::Method::POST, FORM, &refused.filled(&[("accentColor", "008080")])).await.leads_to(FORM);
    owner.submit(FORM, &[("name", "Acme Cloud")]).await.leads_to(FORM);

    assert_has(&app.read(BRANDING).await, json!({"name": "Acme Cloud", "logo": LOGO, "accentColor": "#008080"}));
    let page = owner.open(FORM).await;
    assert!(page.words("#preview").contains("Acme Cloud"));
    let logo = app.without_key().get(&page.attributes("#preview img", "src")[0]).await;
    assert_eq!(
        [logo.header("content-type"), logo.header("x-content-type-options")],
        ["image/png", "nosniff"].map(Some)
    );

    owner.submit(FORM, &[("removeLogo", "true")]).await.leads_to(FORM);
    assert_has(&app.read(BRANDING).await, json!({"name": "Acme Cloud", "logo": null}));
}

#[tokio::test]
async fn the_staff_offer_and_hide_a_built_in_profile() {
    let app = TestApp::start().await;
    let (owner, list) = (Client::user(&app, Role::Owner).await, "/console/settings/profiles");
    for expected in ["Do not see it", "Can choose it"] {
        let wanted = owner.open(list).await.attributes("#profile-nerova button", "value").remove(0);
        let fields = [owner.csrf().await, ("portal".to_owned(), wanted)];
        owner.send(reqwest::Method::POST, &format!("{list}/nerova/offer"), &fields).await.leads_to(list);
        assert!(owner.open(list).await.words("#profile-nerova").contains(expected));
    }
}
