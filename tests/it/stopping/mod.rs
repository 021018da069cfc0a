//! Stopping, politely and not: every event that got a 202 is delivered.

mod restarts;

use std::collections::HashSet;
use std::time::Duration;

use anyhow::ensure;
use futures_util::future::{join, join_all};
use hookwell::server::Server;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rusqlite::types::Value::{Integer, Text};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn after_a_signal_events_are_accepted_until_attempts_in_flight_have_finished() {
    for signal in ["TERM", "INT"] {
        let (installation, receiver) = (Installation::new(), Receiver::start());
        let (mut server, api) = installation.serve().await;
        let endpoint = api.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
        receiver.hold();
        let event = api.publish("a.b", json!(1)).await;
        receiver.request(1).await;

        server.signal(signal).await;
        eventually(async || {
            ensure!(api.get("/readyz").await.status == 503, "the server is not stopping yet");
            Ok(())
        })
        .await;
        let late = api.publish("a.b", json!(2)).await;
        receiver.release();
        server.succeeds().await;

        let (_server, api) = Process::spawn(&mut installation.command("serve --hold")).serving().await;
        api.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 1})).await;
        api.delivery(&endpoint, &late, json!({"status": "pending"})).await;
    }
}

#[tokio::test]
async fn an_attempt_cut_off_by_shutdown_is_not_used_up() {
    let (installation, receiver) = (Installation::new(), Receiver::scripted(|_| Answer::Hang));
    let (mut server, api) = installation.serve().await;
    let endpoint = api.subscribe(&receiver, merged(one_attempt(), json!({"timeoutSeconds": 60}))).await;
    let event = api.publish("a.b", json!(1)).await;
    receiver.request(1).await;

    server.stop().await;

    receiver.answer(200);
    let (_server, api) = installation.serve().await;
    api.delivery(&endpoint, &event, json!({"status": "succeeded", "attemptCount": 1})).await;
}

/// For a long run: `KILL_ROUNDS=200 cargo test --test it killed`.
#[tokio::test]
async fn a_server_killed_under_load_loses_no_accepted_event() {
    let rounds: u64 = std::env::var("KILL_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, mut api) = installation.serve().await;
    api.subscribe(&receiver, json!({})).await;

    for round in 0..rounds {
        let publisher = async |_| {
            let mut accepted = Vec::new();
            while let Ok(reply) =
                api.post("T/events", json!({"type": "a.b", "data": "x".repeat(1024)})).try_send().await
            {
                accepted.push(text(&reply.expect(202)["id"]));
            }
            accepted
        };
        let killer = async {
            receiver.request(receiver.count() + 20).await;
            tokio::time::sleep(Duration::from_millis(StdRng::seed_from_u64(round).random_range(0..300))).await;
            server.kill().await;
        };
        let accepted = join(join_all((0..16).map(publisher)), killer).await.0.concat();
        assert!(!accepted.is_empty());

        (server, api) = installation.serve().await;
        eventually(async || {
            let arrived: HashSet<_> = receiver.event_ids().into_iter().collect();
            let lost: Vec<_> = accepted.iter().filter(|id| !arrived.contains(*id)).collect();
            ensure!(lost.is_empty(), "round {round} lost {lost:?}");
            Ok(())
        })
        .await;
    }
    api.deliveries("pending", 0).await;
    server.kill().await;
    installation.run("check").await;
}

/// A kill cannot show a missing fsync: the kernel still holds what was written.
#[tokio::test]
async fn the_writer_syncs_every_commit() {
    let app = TestApp::start().await;

    assert_eq!(app.on_writer("PRAGMA journal_mode").await, Text("wal".into()));
    assert_eq!(app.on_writer("PRAGMA synchronous").await, Integer(2), "2 is FULL");
    assert_eq!(app.on_writer("PRAGMA foreign_keys").await, Integer(1));
}

#[tokio::test]
async fn a_part_that_ends_unasked_ends_the_server_with_a_message() {
    let mut app = TestApp::start().await;
    app.stop().await;
    for part in ["writer", "dispatcher"] {
        let server = Server::start(app.config.clone(), app.clock.clone()).await.unwrap();
        let parts = server.app().clone();
        match part {
            "writer" => parts.store.close().await,
            _ => parts.stopping.cancel(),
        }

        let error = server.serve_until(tokio::time::sleep(MINUTE)).await.unwrap_err().to_string();

        assert!(error.contains("died"), "{part}: {error}");
    }
}
