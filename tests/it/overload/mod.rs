//! Uploads that are too large, too many or too slow are refused, and memory stays bounded.

mod connections;
mod encodings;
pub mod wire;

use futures_util::FutureExt;
use futures_util::future::{join, join_all};
use hookwell::{sharing::Party, store::Rollback};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use self::wire::{Wire, peak_memory_mib, until_budget};
use crate::harness::*;

const MIB: usize = 1 << 20;

/// Sends a batch's head with this framing header and then `body`, never more, and returns the status of the reply.
async fn upload(api: &Api, framing: &str, body: &[u8]) -> u16 {
    let mut stream = TcpStream::connect(api.base.trim_start_matches("http://")).await.unwrap();
    let head = format!(
        "POST /api/v1/tenants/default/events/batch HTTP/1.1\r\nhost: localhost\r\nx-api-key: {ADMIN_KEY}\r\n{framing}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    let (mut reader, mut writer) = stream.split();
    let mut line = [0; "HTTP/1.1 200".len()];
    let send = async {
        // A server that has already answered need not read the rest.
        let _ = writer.write_all(body).await;
        tokio::time::sleep(MINUTE).await;
    };
    tokio::select! {
        read = reader.read_exact(&mut line) => read.unwrap(),
        () = send => panic!("no reply to an upload with {framing}"),
    };
    str::from_utf8(&line[9..]).unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_huge_body_is_refused_without_being_read() {
    let app = TestApp::start().await;
    let endless_chunk = format!("{:x}\r\n{}", 100 * MIB, " ".repeat(17 * MIB));

    assert_eq!(upload(&app, &format!("content-length: {}", 16 * MIB + 1), b"").await, 413);
    assert_eq!(upload(&app, "transfer-encoding: chunked", endless_chunk.as_bytes()).await, 413);
}

#[tokio::test]
async fn stalled_uploads_are_shed_or_timed_out_within_a_memory_cap() {
    if !has_program("prlimit") {
        return;
    }
    let installation = Installation::new();
    let mut capped = installation.command_under(&format!("prlimit --data={}", 512 * MIB), "serve");
    let (server, api) = Process::spawn(&mut capped).serving().await;
    let (framing, nearly_all) = (format!("content-length: {}", 16 * MIB), vec![b' '; 16 * MIB - 1]);

    let uploads = join_all((0..48).map(|_| upload(&api, &framing, &nearly_all)));
    let (mut statuses, health) = join(uploads, api.get("/healthz").into_future()).await;

    statuses.sort_unstable();
    statuses.dedup();
    assert_eq!((statuses, health.status), (vec![408, 503], 200));
    api.publish("a.b", json!("x".repeat(MIB - 2))).await;
    assert!(peak_memory_mib(&server) < 256, "the peak was {} MiB", peak_memory_mib(&server));
}

#[tokio::test]
async fn one_tenants_uploads_wait_their_turn_and_leave_another_room() {
    let app = TestApp::start().await;
    let other = app.new_tenant("other").await;
    for (line, length, count) in [("POST T/events", 900_000, 60), ("POST T/events/batch", 16 * MIB, 8)] {
        let stalled = join_all((0..count).map(|_| Wire::stalling(&app, line, length))).await;
        until_budget(&app, "api_bodies", "waiting", |waiting| waiting >= 6.0).await;

        join_all((0..20).map(|_| other.publish("a.b", json!("x".repeat(100_000))))).await;

        let batch = json!({"events": [{"type": "a.b", "data": "x".repeat(100_000)}]}).to_string();
        let mut chunked = Wire::open(&other).await;
        let head = chunked.head("POST T/events/batch", &["transfer-encoding: chunked"]);
        chunked.write(format!("{head}{:x}\r\n{batch}\r\n0\r\n\r\n", batch.len())).await;
        assert_eq!(chunked.reply().await.unwrap().status, 202);
        join(app.publish("a.b", json!("x".repeat(900_000))), async { drop(stalled) }).await;
        until_budget(&app, "api_bodies", "used_ratio", |used| used == 0.0).await;
    }
}

#[tokio::test]
async fn when_too_many_publishes_wait_the_next_is_refused_at_once() {
    let app = TestApp::start().await;
    let store = &app.server().app().store;
    let party = Party::Requests(app.server().app().routing("default", Party::Instance).await.unwrap().tenant.key);
    let (open, gate) = std::sync::mpsc::channel::<()>();
    let (entered, is_busy) = tokio::sync::oneshot::channel();
    let busy = store.write(move |_| Ok(entered.send(()).map(|()| gate.recv())));
    is_busy.await.unwrap();
    // One poll queues a change, and it stays queued when its future is dropped.
    let queued = (0..100_000)
        .take_while(|_| store.take_in(party, 1, Rollback::ToSavepoint, |_| Ok(())).now_or_never().is_none())
        .count();
    assert!(queued < 100_000, "the queue has no bound");

    let refused = app.post("T/events", json!({"type": "a.b", "data": 1})).await;

    refused.problem(503, "overloaded");
    assert!(refused.header("retry-after").is_some());
    assert!(app.list("T/events").await.is_empty(), "reading goes on");
    drop(open);
    busy.await.unwrap().unwrap().unwrap_err();
    eventually(async || Ok(store.take_in(party, 1, Rollback::ToSavepoint, |_| Ok(())).await?)).await;
    app.publish("a.b", json!(1)).await;
}

#[tokio::test]
async fn one_tenants_slow_work_does_not_hold_up_anothers() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let other = app.new_tenant("other").await;
    other.subscribe(&receiver, json!({"bodyTemplate": "{}"})).await;
    let parts = app.server().app();
    let tenant = parts.routing("default", Party::Instance).await.unwrap().tenant.key;
    let (open, gates): (Vec<_>, Vec<_>) = (0..8).map(|_| std::sync::mpsc::channel::<()>()).unzip();
    let slow = join_all(gates.into_iter().map(|gate| parts.heavy(Party::Requests(tenant), 0, move || gate.recv())));

    join(slow, async {
        other.publish("a.b", json!(1)).await;
        drop(open);
    })
    .await;
}

#[tokio::test]
async fn the_writer_plans_for_endpoints_that_keep_changing_unless_that_is_costly() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for (options, status) in [(json!({}), 202), (json!({"condition": "@ > 0"}), 503)] {
        for _ in 0..9 {
            app.subscribe(&receiver, options.clone()).await;
        }
        app.publish("a.b", json!(1)).await;
        // The cache is not told, so every plan is out of date when it reaches the writer.
        app.on_writer("UPDATE tenants SET routing_revision = routing_revision + 1 RETURNING 1").await;

        app.post("T/events", json!({"type": "a.b", "data": 2})).await.expect(status);
    }
}

#[tokio::test]
async fn stalled_sign_ins_leave_publishers_their_share_of_memory() {
    let app = TestApp::start().await;
    let stranger = app.without_key();
    let _stalled = join_all((0..100).map(|_| Wire::stalling(&stranger, "POST /console/sign-in", 32768))).await;
    until_budget(&app, "console_bodies", "waiting", |waiting| waiting > 0.0).await;

    app.publish("a.b", json!(1)).await;

    until_budget(&app, "api_bodies", "shortages_total", |count| count == 0.0).await;
}

#[tokio::test]
async fn a_customer_can_submit_only_so_much() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let form = format!("/console/t/default/endpoints/{}/test", app.subscribe(&receiver, json!({})).await.id);
    let link = text(&app.act("T/portal-links").await.expect(201)["url"]);
    let entered = app.get(link.trim_start_matches(&app.base)).await;
    let cookie = entered.header("set-cookie").unwrap().split(';').next().unwrap();
    let page = scraper::Html::parse_document(&app.get(&form).header("cookie", cookie).await.text);
    let csrf = page.select(&scraper::Selector::parse("[name=_csrf]").unwrap()).next().unwrap().attr("value").unwrap();
    let submit = || app.act(&form).header("cookie", cookie).body(format!("_csrf={csrf}&eventType=a.b"));

    let mut sent = 0;
    while submit().await.status == 303 {
        sent += 1;
        assert!(sent < 200, "submissions are not throttled");
    }

    assert!(sent >= 100, "refused after {sent}");
    let mut large = TcpStream::connect(app.server().address()).await.unwrap();
    let head = format!("POST {form} HTTP/1.1\r\nhost: localhost\r\ncookie: {cookie}\r\ncontent-length: {MIB}\r\n\r\n");
    large.write_all(head.as_bytes()).await.unwrap();
    let mut line = [0; "HTTP/1.1 413".len()];
    large.read_exact(&mut line).await.unwrap();
    assert_eq!(&line, b"HTTP/1.1 413");
}
