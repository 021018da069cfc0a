//! Very large replies are paid for before they are made, and must be taken at a fair rate.

use futures_util::future::join_all;
use serde_json::json;
use tokio::net::TcpSocket;

use crate::{
    harness::*,
    overload::wire::{Wire, peak_memory_mib, until_budget},
};

#[tokio::test]
async fn lists_of_all_endpoints_are_made_one_after_another() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    api.subscribe(&receiver, json!({"bodyTemplate": json!("x".repeat(16_000)).to_string()})).await;
    server.stop().await;
    let database = rusqlite::Connection::open(installation.path("data/hookwell.db")).unwrap();
    let copy = "WITH RECURSIVE copies(n) AS (VALUES (2) UNION ALL SELECT n + 1 FROM copies WHERE n < 1000)
                INSERT INTO endpoints (id, tenant_key, profile, settings, credentials, created_at)
                SELECT randomblob(16), tenant_key, profile, settings, credentials, created_at FROM copies, endpoints;
                INSERT OR IGNORE INTO endpoint_health (endpoint_key) SELECT key FROM endpoints";
    database.execute_batch(copy).unwrap();
    let (server, api) = installation.serve().await;
    let reply = Wire::asking(&api, "GET T/webhooks").await.reply().await.unwrap();
    assert!(reply.status == 200 && reply.body.len() > 16_000_000, "{:.300}", reply.body);
    let alone = peak_memory_mib(&server);

    let _unread = join_all((0..8).map(|_| Wire::asking(&api, "GET T/webhooks"))).await;

    until_budget(&api, "replies", "waiting", |waiting| waiting == 7.0).await;
    let together = peak_memory_mib(&server);
    assert!(together < alone + 60, "from {alone} MiB for one to {together} MiB for eight");
}

#[tokio::test]
async fn a_client_that_only_trickles_is_cut_off() {
    let (installation, socket) = (Installation::new(), TcpSocket::new_v4().unwrap());
    // Connections inherit this. With loopback's usual megabytes, a trickle would look like silence to the server.
    socket.set_send_buffer_size(4096).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (_server, api) = installation.activate(socket.listen(16).unwrap().into_std().unwrap(), 1).serving().await;
    for _ in 0..3 {
        api.publish("a.b", json!("x".repeat(1_000_000))).await;
    }
    let mut wire = Wire::asking(&api, "GET T/feed").await;
    until_budget(&api, "replies", "used_ratio", |used| used > 0.0).await;

    // 20 KiB a second is never silent for long, and would take minutes.
    let trickle = async {
        loop {
            wire.sip(5 * 1024).await;
            tokio::time::sleep(SECOND / 4).await;
        }
    };

    tokio::select! {
        () = trickle => {}
        () = until_budget(&api, "replies", "used_ratio", |used| used == 0.0) => {}
    }
}
