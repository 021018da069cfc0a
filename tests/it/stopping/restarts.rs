//! One server hands over to the next, and publishers do not notice.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    net::TcpListener,
    time::Duration,
};

use anyhow::ensure;
use futures_util::future::{join, join_all};
use serde_json::{Value, json};

use crate::{
    harness::*,
    overload::wire::{Wire, until_budget},
};

const EVENT: &str = r#"{"type": "a.b", "data": 1}"#;

async fn until_logged(server: &Process, words: &str) {
    eventually(async || {
        ensure!(server.stderr().contains(words), "the log lacks {words:?}:\n{}", server.stderr());
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn with_a_passed_socket_a_restart_under_load_fails_no_publish() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (hanging, socket) = (Receiver::scripted(|_| Answer::Hang), TcpListener::bind("127.0.0.1:0").unwrap());
    let start = || installation.activate(socket.try_clone().unwrap(), 1).serving();
    let (mut server, api) = start().await;
    assert_eq!(api.base, format!("http://{}", socket.local_addr().unwrap()));
    api.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    let stuck = api.subscribe(&hanging, json!({"eventFilters": ["stuck"], "timeoutSeconds": 60})).await;
    api.publish("stuck", json!(1)).await;
    hanging.request(1).await;

    let (accepted, is_over) = (RefCell::new(Vec::new()), Cell::new(false));
    // This client keeps its connections, and does not send a POST again.
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let publisher = async |_| {
        while !is_over.get() {
            let request = client.post(format!("{}/api/v1/tenants/default/events", api.base));
            let reply = request.bearer_auth(ADMIN_KEY).body(EVENT).send().await.unwrap();
            assert_eq!(reply.status(), 202);
            let receipt: Value = serde_json::from_str(&reply.text().await.unwrap()).unwrap();
            accepted.borrow_mut().push(text(&receipt["id"]));
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    let publish_more = async || {
        let wanted = accepted.borrow().len() + 20;
        eventually(async || {
            ensure!(accepted.borrow().len() >= wanted, "publishing has stalled");
            Ok(())
        })
        .await;
    };
    let restarts = async {
        for round in 0..3 {
            publish_more().await;
            server.signal("TERM").await;
            if round == 0 {
                // Nothing else listens, so it is the stopping server that accepts these.
                until_logged(&server, "stopping").await;
                publish_more().await;
                api.delete(&stuck.path).await.expect(204);
            }
            server.succeeds().await;
            server = start().await.0;
        }
        publish_more().await;
        is_over.set(true);
    };
    join(join_all((0..4).map(publisher)), restarts).await;

    eventually(async || {
        let arrived: HashSet<_> = receiver.event_ids().into_iter().collect();
        ensure!(accepted.borrow().iter().all(|id| arrived.contains(id)), "some events have not arrived");
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_socket_that_will_not_do_is_refused_with_the_fix() {
    let installation = Installation::new();
    let unix = std::os::unix::net::UnixListener::bind(installation.path("socket")).unwrap();

    installation.activate(unix, 1).fails("a TCP address").await;
    installation.activate(TcpListener::bind("127.0.0.1:0").unwrap(), 2).fails("Keep one ListenStream").await;
}

#[tokio::test]
async fn an_upload_under_way_and_a_long_poll_are_answered_before_the_end() {
    let installation = Installation::new();
    let (mut server, api) = installation.serve().await;
    let mut upload = Wire::stalling(&api, "POST T/events", 6000 + EVENT.len()).await;
    let mut poll = Wire::asking(&api, "GET T/feed?waitSeconds=30").await;
    for budget in ["api_bodies", "long_polls"] {
        until_budget(&api, budget, "used_ratio", |used| used > 0.0).await;
    }

    server.signal("TERM").await;

    assert!(poll.reply().await.is_some_and(|reply| reply.status == 200 && reply.closes));
    api.publish("a.b", json!("others are not kept waiting for it")).await;
    upload.write(EVENT).await;
    assert!(upload.reply().await.is_some_and(|reply| reply.status == 202 && reply.closes));
    server.succeeds().await;
}

#[tokio::test]
async fn the_next_server_waits_for_the_folder_and_its_port() {
    let installation = Installation::new();
    let (mut old, api) = installation.serve().await;
    let event = api.publish("a.b", json!(1)).await;
    let waiting = |seconds: u32| {
        let address = api.base.trim_start_matches("http://");
        Process::spawn(&mut installation.command(&format!("serve --listen {address} --wait-for-lock {seconds}")))
    };
    let (mut impatient, mut called_off, next) = (waiting(2), waiting(600), waiting(600));

    impatient.fails("another Hookwell server is already using it").await;
    until_logged(&called_off, "waiting for").await;
    called_off.stop().await;
    until_logged(&next, "waiting for").await;
    old.stop().await;

    let (_next, _) = next.serving().await;
    api.read(format!("T/events/{event}")).await;
}
