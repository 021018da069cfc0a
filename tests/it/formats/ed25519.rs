//! Standard Webhooks' `v1a`, checked by TweetNaCl, by the console's snippets and by `hookwell listen`.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use hookwell::{clock::Clock, domain::access::Role};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use super::{github, read_by, recorded_headers, saved};
use crate::{console::client::Client, harness::*};

/// RFC 8032's first test vector.
const SEED: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const PUBLIC: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";

fn key(prefix: &str, hex: &str) -> String {
    format!("{prefix}{}", BASE64_STANDARD.encode(hex::decode(hex).unwrap()))
}

fn ed25519(more: Value) -> Value {
    merged(json!({"signing": "ed25519", "profile": "standard"}), more)
}

#[tokio::test]
async fn another_library_verifies_it_with_either_key_of_a_rotation() {
    if !has_node_package("tweetnacl") {
        return;
    }
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, ed25519(json!({}))).await;
    let old = text(&app.edit(&endpoint, json!({})).await["publicKey"]);
    assert!(endpoint.secret.starts_with("whsk_") && old.starts_with("whpk_"));
    let event = app.publish("a.b", json!("é".repeat(200_000))).await;
    let request = receiver.request(1).await;
    assert!(request.header("webhook-signature").starts_with("v1a,"));
    assert_eq!(read_by("tweetnacl", &request, &old).await, json!([true]));
    assert_eq!(
        recorded_headers(&app, &endpoint, &event).await["webhook-signature"],
        request.header("webhook-signature")
    );

    let new = text(&app.act(endpoint.to("rotate-secret")).await.expect(200)["publicKey"]);
    assert_has(&app.read(&endpoint.path).await, json!({"publicKey": new, "secret": null, "signing": "ed25519"}));
    app.publish("a.b", json!(1)).await;
    let request = receiver.request(2).await;
    assert_eq!(read_by("tweetnacl", &request, &new).await, json!([true, false]));
    assert_eq!(read_by("tweetnacl", &request, &old).await, json!([false, true]));
    app.act(endpoint.to("expire-previous-secret")).await.expect(200);
    app.publish("a.b", json!(1)).await;
    assert_eq!(read_by("tweetnacl", &receiver.request(3).await, &new).await, json!([true]));
}

#[tokio::test]
async fn it_takes_a_key_in_either_form_and_never_goes_with_an_hmac() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let create =
        |more| app.post("T/webhooks", merged(json!({"url": receiver.url(), "eventFilters": ["*"]}), ed25519(more)));
    for hex in [SEED.to_owned(), format!("{SEED}{PUBLIC}")] {
        let created = create(json!({"secret": key("whsk_", &hex)})).await.expect(201);
        assert_has(&created, json!({"publicKey": key("whpk_", PUBLIC), "standardSecret": null}));
    }
    app.put("/api/v1/profiles/ours", json!({})).await.expect(200);
    let endpoint = app.subscribe(&receiver, ed25519(json!({"profile": "ours"}))).await;
    for secret in [key("whpk_", PUBLIC), key("whsec_", SEED), key("whsk_", &SEED.repeat(2)), key("whsk_", &SEED[2..])] {
        create(json!({"secret": secret})).await.refused(400, "`secret`: must be an Ed25519 private key");
        app.post(endpoint.to("rotate-secret"), json!({"secret": secret})).await.refused(400, "whsk_");
    }

    app.put("/api/v1/profiles/github", json!({"bodySignatures": [github()]})).await.expect(200);
    let edit = async |change| app.put(&endpoint.path, merged(app.read(&endpoint.path).await, change)).await;
    for profile in [Value::Null, json!("github")] {
        create(json!({"profile": profile})).await.refused(400, "profile standard");
        edit(json!({"profile": profile})).await.refused(400, "profile standard");
    }
    for change in [json!({"signatureHeaders": ["Acme-Signature"]}), json!({"bodySignatures": [github()]})] {
        app.put("/api/v1/profiles/ours", change).await.refused(400, "sign with ed25519");
    }
    edit(json!({"signing": "hmac"})).await.refused(400, "`signing`: is set at creation only");
}

#[tokio::test]
async fn without_the_option_a_key_is_an_hmac_secret_and_the_console_warns() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    for (secret, warns) in [(key("whsk_", SEED), true), (key("whpk_", PUBLIC), true), (key("whsec_", SEED), false)] {
        let receiver = Receiver::start();
        let endpoint = app.subscribe(&receiver, json!({"secret": secret})).await;
        app.publish("a.b", json!(1)).await;
        receiver.request(1).await.assert_signed("hookwell-signature", &[&secret]);
        assert_has(&app.read(&endpoint.path).await, json!({"signing": "hmac", "publicKey": null}));
        let page = owner.open(&format!("/console/t/default/endpoints/{}", endpoint.id)).await;
        assert_eq!(page.words("#mistaken-key").contains("looks like an Ed25519 key"), warns);
    }
}

#[tokio::test]
async fn listen_verifies_with_either_half_and_takes_no_hmac_made_with_the_public_one() {
    let (installation, unused) = (Installation::new(), Receiver::start());
    let (_server, api) = installation.serve().await;
    let (private, public) = (key("whsk_", SEED), key("whpk_", PUBLIC));
    for (name, given, hmac_verifies) in [("private", &private, true), ("public", &public, false)] {
        let mut listener = Process::spawn(&mut installation.command(&format!("listen --port 0 --secret {given}")));
        let (url, api) = (listener.url().await, api.new_tenant(name).await);
        let ours = api.subscribe(&unused, ed25519(json!({"url": url, "secret": private}))).await;
        let other = api.subscribe(&unused, ed25519(json!({"url": url}))).await;
        let hmac = api.subscribe(&unused, json!({"url": url, "secret": given})).await;
        let event = api.publish("a.b", json!(1)).await;
        for (endpoint, verifies) in [(ours, true), (other, false), (hmac, hmac_verifies)] {
            api.delivery(&endpoint, &event, json!({"responseStatusCode": if verifies { 200 } else { 401 }})).await;
        }
    }
}

#[tokio::test]
async fn the_consoles_snippets_verify_it() {
    if !has_program("node") || !has_python_tools() {
        return;
    }
    let (app, receiver) = (TestApp::on_clock(Clock::system(), |_| {}).await, Receiver::start());
    let endpoint = app.subscribe(&receiver, ed25519(json!({"secret": key("whsk_", SEED)}))).await;
    app.act(endpoint.to("rotate-secret")).await.expect(200);
    app.publish("a.b", json!("é")).await;
    let page =
        Client::user(&app, Role::Owner).await.open(&format!("/console/t/default/endpoints/{}", endpoint.id)).await;
    let snippets: Vec<String> = page.select("#verify pre").iter().map(|pre| pre.text().collect()).collect();

    let (folder, genuine) = (TempDir::new().unwrap(), receiver.request(1).await);
    let node = "const { body, headers } = JSON.parse((await import('node:fs')).readFileSync(process.argv[2]));\n\
                console.log(Number(verify(Buffer.from(body), headers, process.argv[3])));";
    let python = "import json, sys\nit = json.load(open(sys.argv[1], 'rb'))\nprint(int(verify(it['body'].encode(), it['headers'], sys.argv[2])))";
    let venv = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/venv/bin/python");
    for (program, name, code) in
        [(Path::new("node"), "verify.mjs", [&snippets[0], node]), (&venv, "verify.py", [&snippets[1], python])]
    {
        std::fs::write(folder.path().join(name), code.join("\n")).unwrap();
        for (request, verdict) in
            [(genuine.clone(), "1\n"), (Request { body: "2".to_owned(), ..genuine.clone() }, "0\n")]
        {
            let (mut command, file) = (Command::new(program), saved(&request));
            command.arg(name).arg(file.path()).arg(key("whpk_", PUBLIC)).current_dir(&folder);
            assert_eq!(Process::spawn(&mut command).succeeds().await, verdict, "{name}");
        }
    }
}
