//! OAuth, certificates, Ed25519 and wire formats, through the forms of the console and the portal.

use hookwell::domain::access::Role;
use serde_json::{Value, json};

use super::client::Client;
use crate::harness::*;

const NEW: &str = "/console/t/default/endpoints/new";

#[tokio::test]
async fn staff_and_customers_set_keep_and_remove_oauth_and_certificates() {
    let (app, authority) = (TestApp::start().await, Authority::new());
    let (receiver, elsewhere, (certificate, key)) =
        (authority.receiver(None), authority.receiver(None), authority.issue("<b>", 2027));
    let (url, token_url, trusted) = (receiver.url(), receiver.url() + "/token", authority.pem());
    app.clock.set("2026-12-20T00:00:00Z".parse().unwrap());
    for person in [Client::user(&app, Role::Owner).await, Client::customer(&app, false).await] {
        let mut typed = vec![
            ("url", &*url),
            ("oauth2.tokenUrl", &token_url),
            ("oauth2.clientId", "hookwell"),
            ("oauth2.clientSecret", "the-client-secret"),
            ("oauth2.authMethod", "post"),
            ("tls.clientCertificate", &certificate),
            ("tls.caCertificate", &trusted),
        ];
        let refused = person.submit(NEW, &typed).await.has_status(400).shows("Client key: is missing");
        assert_eq!(refused.attributes("details[open] [aria-invalid]", "name"), ["tls.clientKey"]);
        typed.push(("tls.clientKey", &key));
        person.submit(NEW, &typed).await.has_status(200);
        let stored = async || app.read("T/webhooks").await[0].take();
        let created = stored().await;
        let page = format!("/console/t/default/endpoints/{}", text(&created["id"]));
        let edit = format!("{page}/edit");

        person
            .open(&page)
            .await
            .shows(r"CN=\<b\>")
            .shows("The client certificate expires on 2027-01-01.")
            .shows(&token_url);
        person.open(&edit).await.lacks("the-client-secret").lacks(key.lines().nth(2).unwrap());
        person.submit(&edit, &[]).await.has_status(303);
        assert_has(&stored().await, json!({"oauth2": created["oauth2"], "tls": created["tls"]}));
        person
            .submit(&edit, &[("url", &elsewhere.url())])
            .await
            .has_status(400)
            .shows("Client secret: must be given again");

        let emptied: Vec<_> = typed[1..].iter().map(|(name, _)| (*name, "")).collect();
        person.submit(&edit, &emptied).await.has_status(303);
        assert_has(&stored().await, json!({"oauth2": null, "tls": null}));
    }
}

#[tokio::test]
async fn the_page_with_the_secret_shows_what_the_receiver_needs() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (customer, url) = (Client::customer(&app, false).await, receiver.url());
    customer
        .submit(NEW, &[("url", &url), ("signing", "ed25519")])
        .await
        .has_status(400)
        .shows("Use the profile standard");
    let page =
        customer.submit(NEW, &[("url", &url), ("signing", "ed25519"), ("profile", "standard")]).await.has_status(200);
    let created = app.read("T/webhooks").await[0].take();
    assert_eq!(page.words("#secret"), text(&created["publicKey"]));
    assert!(page.words("#private-key").contains("whsk_"));
    customer
        .open(&format!("/console/t/default/endpoints/{}", text(&created["id"])))
        .await
        .shows(&text(&created["publicKey"]));

    let page = customer.submit(NEW, &[("url", &url), ("secret", "a-secret-of-our-own")]).await.has_status(200);
    assert!(page.words("#standard-secret").contains("whsec_YS1zZWNyZXQtb2Ytb3VyLW93bg=="));
    customer.submit(NEW, &[("url", &url)]).await.has_status(200).lacks("standard-secret");
}

#[tokio::test]
async fn a_profiles_form_has_its_wire_format_and_marks_the_row_at_fault() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let mut typed = vec![
        ("name", "ours"),
        ("envelope", "cloudevents"),
        ("userAgent", "Acme/1"),
        ("headerCase", "title"),
        ("bodySignatures[1].encoding", "base64"),
        ("bodySignatures[1].prefix", "HMAC "),
        ("bodySignatures[1].header", "X Signature"),
    ];
    let refused = owner.submit("/console/settings/profiles/new", &typed).await.has_status(400);
    assert_eq!(refused.attributes("[aria-invalid]", "name"), ["bodySignatures[1].header"]);
    typed[6].1 = "X-Signature";
    owner.submit("/console/settings/profiles/new", &typed).await.has_status(303);
    owner.submit("/console/settings/profiles/ours/edit", &[]).await.has_status(303);

    let signature = json!({"header": "X-Signature", "algorithm": "sha256", "encoding": "base64", "prefix": "HMAC "});
    let expected = json!({"envelope": "cloudevents", "userAgent": "Acme/1", "contentType": Value::Null,
        "headerCase": "title", "bodySignatures": [signature]});
    assert_has(&app.list("/api/v1/profiles").await[0], expected);
}
