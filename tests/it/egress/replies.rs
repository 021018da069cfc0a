//! What the ledger keeps of a reply: readable, capped, and without the endpoint's credentials.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use serde_json::{Value, json};

use crate::bad_receivers::attempt;
use crate::harness::*;

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    all_of(GzEncoder::new(text.as_ref(), Compression::default()))
}

fn refused(body: &str, truncated: bool) -> Value {
    json!({"cause": "http_status", "responseBody": body, "responseTruncated": truncated})
}

#[tokio::test]
async fn a_compressed_reply_is_readable_and_capped() {
    let app = TestApp::start().await;
    let (full, said) = ("x".repeat(4096), "Bad signature");
    let stored = all_of(GzEncoder::new(full.as_bytes(), Compression::none()));
    let cases = [
        ("gzip", "GZip", gzip(said), refused(said, false)),
        ("deflate", "deflate", all_of(ZlibEncoder::new(said.as_bytes(), Compression::default())), refused(said, false)),
        ("grown", "gzip", stored.clone(), refused(&full, false)),
        ("bomb", "gzip", gzip("x".repeat(1 << 20)).repeat(1000), refused(&full, true)),
        ("half", "gzip", stored[..115].to_vec(), refused(&full[..100], true)),
        ("mislabelled", "gzip", said.into(), refused(said, false)),
        ("empty", "gzip", Vec::new(), refused("", false)),
    ];
    for (name, encoding, body, expected) in cases {
        let answer = Answer::response(400, &[("content-encoding", encoding)], body);
        attempt(&app, name, &Receiver::scripted(move |_| answer.clone()), json!({}), expected).await;
    }
}

#[tokio::test]
async fn a_redirect_says_where_to_without_any_credential() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let origin = format!("http://{}", receiver.address);
    let options = json!({"url": format!("{origin}/in/s3cr3t-path?k=s3cr3t-query"), "secretUrl": true});
    let long = format!("/{}", "x".repeat(500 - "HTTP 308 to /s3cr3t".len() - origin.len()));
    let cases = [
        ("absolute", "https://127.0.0.1/new".to_owned(), " to https://127.0.0.1/new".to_owned()),
        ("slash", "/in/s3cr3t-path/?k=s3cr3t-query".into(), format!(" to {origin}/***/?***")),
        ("sign-in", "login?next=%2Fin%2Fs3cr3t-path%3Fk%3Ds3cr3t-query".into(), " to login?next=%2F***".into()),
        ("userinfo", "https://ann:pw@127.0.0.1/new".into(), " to https://***@127.0.0.1/new".into()),
        ("long", format!("{long}s3cr3t-path"), format!(" to {origin}{long}***")),
        ("nowhere", String::new(), String::new()),
    ];
    for (name, location, to) in cases {
        receiver.script(move |_| Answer::response(308, &[("location", &location)], ""));
        let expected = json!({"cause": "redirect", "error": format!("HTTP 308{to}")});
        attempt(&app, name, &receiver, options.clone(), expected).await;
    }
}

#[tokio::test]
async fn credentials_that_a_receiver_repeats_are_masked() {
    let (mut app, receiver) = (TestApp::start().await, Receiver::start());
    let url = format!("http://ann:s3cr3t%40word@{}/in/s3cr3t-path?k=s3cr3t-query", receiver.address);
    let options = json!({"url": url, "secretUrl": true, "headers": {"X-Key": "s3cr3t/header", "X-Env": "prod"}});
    let echo = |request: &Request| {
        let [basic, key, env] = ["authorization", "x-key", "x-env"].map(|name| request.header(name));
        format!("{}, {basic}, s3cr3t@word, {}, {env}", request.line, key.replace('/', r"\/"))
    };
    let masked = refused("POST /*** HTTP/1.1, Basic ***, ***, ***, prod", false);

    receiver.script(move |request| Answer::response(404, &[], echo(request)));
    attempt(&app, "plain", &receiver, options.clone(), masked.clone()).await;
    receiver.script(move |request| Answer::response(404, &[("content-encoding", "gzip")], gzip(echo(request))));
    attempt(&app, "gzip", &receiver, options.clone(), masked).await;
    receiver.script(|_| Answer::response(404, &[], "x".repeat(4090) + "s3cr3t-path"));
    attempt(&app, "cut", &receiver, options, refused(&("x".repeat(4090) + "***"), true)).await;

    app.stop().await;
    assert_eq!(files_holding(&app.config.data, "s3cr3t"), [] as [std::path::PathBuf; 0]);
}

#[tokio::test]
async fn retry_after_is_obeyed_with_a_fraction_or_an_offset() {
    let app = TestApp::start().await;
    for (name, value) in [("fraction", "120.0"), ("offset", "Wed, 01 Jul 2026 12:02:00 +0000")] {
        let receiver = Receiver::scripted(move |_| Answer::response(429, &[("retry-after", value)], ""));
        let tenant = app.new_tenant(name).await;
        let endpoint = tenant.subscribe(&receiver, json!({"profile": "neltava"})).await;
        let event = tenant.publish("a.b", json!(1)).await;
        let delivery = tenant.delivery(&endpoint, &event, json!({"attemptCount": 1})).await;
        assert_eq!(delivery["nextAttemptAt"], app.time_in(2 * MINUTE), "{value}");
    }
}
