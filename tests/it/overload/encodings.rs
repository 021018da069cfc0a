//! Bodies that come compressed, in chunks, or only once they are asked for.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::wire::Wire;
use crate::harness::*;

const EVENT: &str = r#"{"type": "a.b", "data": {"n":  1}}"#;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

async fn send(api: &Api, path: &str, encoding: &str, body: impl Into<Vec<u8>>) -> Reply {
    api.act(path).header("content-encoding", encoding).body(body).await
}

#[tokio::test]
async fn a_gzip_body_is_taken_as_if_it_were_plain() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({})).await;
    let batch = format!(r#"{{"events": [{EVENT}, {EVENT}]}}"#);

    let first = app.act("T/events").idempotency_key("k").header("content-encoding", "GZip").body(gzip(EVENT)).await;
    let repeat = app.act("T/events").idempotency_key("k").body(EVENT).await;
    let in_two_members = [gzip(&batch[..20]), gzip(&batch[20..])].concat();
    send(&app, "T/events/batch", "x-gzip", in_two_members).await.expect(202);

    assert_eq!(first.expect(202), repeat.expect(202));
    assert_eq!(app.list("T/events").await.len(), 3);
    assert_has(&receiver.request(3).await.json(), json!({"type": "a.b"}));
}

#[tokio::test]
async fn limits_are_counted_after_inflating() {
    let app = TestApp::start().await;
    let event = |bytes: usize| gzip(&json!({"type": "a.b", "data": "x".repeat(bytes - 2)}).to_string());

    send(&app, "T/events", "gzip", event(1 << 20)).await.expect(202);
    send(&app, "T/events", "gzip", event((1 << 20) + 1)).await.refused(413, "data");
    send(&app, "T/events", "gzip", event(2 << 20)).await.refused(413, "once it is inflated");
    let gigabyte = gzip(&" ".repeat(1 << 20)).repeat(1024);
    send(&app, "T/events/batch", "gzip", gigabyte).await.refused(413, "once it is inflated");
}

#[tokio::test]
async fn an_encoding_is_blamed_only_for_a_body_that_cannot_be_read() {
    let app = TestApp::start().await;
    for encoding in ["gzip", "br", "UTF-8", "identity"] {
        send(&app, "T/events", encoding, EVENT).await.expect(202);
    }
    let compressed = gzip(EVENT);

    send(&app, "T/events", "br", *b"\x8b\x10\x80{}\x03").await.refused(400, "`Content-Encoding: br` is not supported");
    send(&app, "T/events", "gzip", &compressed[..compressed.len() - 4]).await.refused(400, "not valid gzip");
    send(&app, "T/events", "gzip", *b"\x78\x9c\xab\xae").await.refused(400, "compressed once, with gzip");
    app.act("T/events").body(compressed).await.refused(400, "send `Content-Encoding: gzip`");
}

#[tokio::test]
async fn one_connection_carries_bodies_in_chunks_with_empty_lines_and_after_asking() {
    let app = TestApp::start().await;
    let mut wire = Wire::open(&app).await;
    let spaced = format!("{{{}\"type\": \"a.b\", \"data\": \"{}\"}}", "\r\n\n".repeat(500), "x".repeat(200_000));

    for body in [EVENT, &spaced] {
        let chunks = body.as_bytes().chunks(3000).map(|chunk| str::from_utf8(chunk).unwrap()).chain([""]);
        let chunks: String = chunks.map(|chunk| format!("{:x}\r\n{chunk}\r\n", chunk.len())).collect();
        wire.write(wire.head("POST T/events", &["transfer-encoding: chunked"]) + &chunks).await;
        assert_eq!(wire.reply().await.unwrap().status, 202);

        let length = format!("content-length: {}", body.len());
        wire.write(wire.head("POST T/events", &[&length, "expect: 100-continue"])).await;
        assert_eq!(wire.reply().await.unwrap().status, 100);
        wire.write(body).await;
        assert!(wire.reply().await.is_some_and(|reply| reply.status == 202 && !reply.closes));
    }
}
