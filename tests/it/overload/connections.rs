//! Clients that idle, wait, stall or never read cannot keep others out, or take memory without bound.

use futures_util::future::join_all;
use hookwell::sharing::{Claim, Party};
use serde_json::json;

use super::wire::{Wire, budget, peak_memory_mib, until_budget};
use crate::harness::*;

/// What 256 file descriptors allow.
const CONNECTIONS: usize = 64;
const LONG_POLLS_OF_ONE_TENANT: usize = 16;

const POLL: &str = "GET T/feed?waitSeconds=30";

async fn small_server(installation: &Installation) -> (Process, Api) {
    Process::spawn(&mut installation.command_under("prlimit --nofile=256", "serve")).serving().await
}

fn times_logged(server: &Process, budget: &str) -> usize {
    server.stderr().lines().filter(|line| line.contains("a budget is used up") && line.contains(budget)).count()
}

#[tokio::test]
async fn the_longest_idle_connections_are_closed_to_make_room() {
    if !has_program("prlimit") {
        return;
    }
    let installation = Installation::new();
    let (server, api) = small_server(&installation).await;
    let (mut busy, mut idle) = (Wire::open(&api).await, Vec::new());

    for _ in 0..2 * CONNECTIONS {
        assert_eq!(busy.post("/healthz", "").await.expect("the oldest connection is in use").status, 405);
        let wire = idle.push_mut(Wire::asking(&api, "GET /readyz").await);
        assert_eq!(wire.reply().await.unwrap().status, 200);
    }

    assert!(idle[0].post("/healthz", "").await.is_none());
    assert!(idle[2 * CONNECTIONS - 8].post("/healthz", "").await.is_some());
    api.publish("a.b", json!(1)).await;
    assert!(budget(&api, "connections_in", "shortages_total").await > 0.0);
    assert_eq!(times_logged(&server, "connections_in"), 1);
}

#[tokio::test]
async fn health_checks_are_answered_whatever_holds_the_connections() {
    if !has_program("prlimit") {
        return;
    }
    let installation = Installation::new();
    let (_server, api) = small_server(&installation).await;
    let tenants = join_all((0..20).map(async |number| api.new_tenant(&format!("t{number}")).await)).await;
    let mut first_poll = Wire::asking(&api, POLL).await;
    until_budget(&api, "long_polls", "used_ratio", |used| used > 0.0).await;

    let mut held = Vec::new();
    for tenant in tenants.iter().cycle().take(CONNECTIONS) {
        held.push(Wire::asking(tenant, POLL).await);
        held.push(Wire::stalling(tenant, "POST T/events", 10_000).await);
        held.push(Wire::stalling(&api.without_key(), "POST /console/sign-in", 10_000).await);
        held.push(Wire::open(tenant).await);
    }

    api.get("/healthz").await.expect(200);
    api.get("/readyz").await.expect(200);
    drop(held);
    let event = api.publish("a.b", json!(1)).await;
    assert!(first_poll.reply().await.unwrap().body.contains(&event), "a poll that has its share is left alone");
}

#[tokio::test]
async fn long_polls_are_dealt_by_tenant_and_end_when_their_clients_leave() {
    if !has_program("prlimit") {
        return;
    }
    let installation = Installation::new();
    let (server, api) = small_server(&installation).await;
    let other = api.new_tenant("other").await;
    let polls = join_all((0..LONG_POLLS_OF_ONE_TENANT).map(|_| Wire::asking(&api, POLL))).await;
    until_budget(&api, "long_polls", "used_ratio", |used| used >= 16.0 / 21.0).await;

    for _ in 0..2 {
        let turned_away = api.read("T/feed?waitSeconds=30").await;
        assert_eq!((&turned_away["items"], turned_away["cursor"].is_string()), (&json!([]), true));
    }
    let mut others_poll = Wire::asking(&other, POLL).await;
    until_budget(&api, "long_polls", "used_ratio", |used| used >= 17.0 / 21.0).await;
    drop(polls);
    until_budget(&api, "long_polls", "used_ratio", |used| used <= 1.0 / 21.0).await;

    // It began last, so it would have ended with the others had they waited their time out.
    let event = other.publish("a.b", json!(1)).await;
    assert!(others_poll.reply().await.unwrap().body.contains(&event));
    assert_eq!(budget(&api, "long_polls", "shortages_total").await, 2.0);
    assert_eq!(times_logged(&server, "long_polls"), 1);
}

#[tokio::test]
async fn replies_that_are_never_read_take_bounded_memory_and_leave_others_theirs() {
    let installation = Installation::new();
    let (server, api) = installation.serve().await;
    let other = api.new_tenant("other").await;
    for tenant in [&api, &other] {
        for _ in 0..5 {
            tenant.publish("a.b", json!("x".repeat(1_000_000))).await;
        }
    }

    let mut unread = join_all((0..60).map(|_| Wire::asking(&api, "GET T/feed"))).await;
    until_budget(&api, "replies", "shortages_total", |count| count >= 58.0).await;

    assert_eq!(other.read("T/feed").await["items"].as_array().unwrap().len(), 5);
    assert!(peak_memory_mib(&server) < 200, "the peak was {} MiB", peak_memory_mib(&server));
    unread.clear();
    until_budget(&api, "replies", "used_ratio", |used| used == 0.0).await;
}

#[tokio::test]
async fn large_replies_wait_their_turn_and_arrive_whole() {
    let app = TestApp::start().await;
    let event = app.publish("a.b", json!("x".repeat(1_000_000))).await;
    let parts = app.server().app();
    let party = Party::Requests(parts.routing("default", Party::Instance).await.unwrap().tenant.key);
    let all_there_is = parts.budgets.replies.take(Claim::new(party, usize::MAX)).await;
    let reserve = parts.budgets.replies.take(Claim::new(party, 1 << 20)).await;

    let mut wire = Wire::asking(&app, &format!("GET T/events/{event}")).await;
    until_budget(&app, "replies", "waiting", |waiting| waiting == 1.0).await;
    drop((all_there_is, reserve));

    let reply = wire.reply().await.unwrap();
    assert!(reply.status == 200 && reply.body.len() > 1_000_000);
}

#[tokio::test]
async fn pipelined_requests_are_answered_in_order_and_are_not_read_ahead() {
    let installation = Installation::new();
    let (server, api) = installation.serve().await;
    let before = peak_memory_mib(&server);
    let crowd = "GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n".repeat(1500);
    let mut wires = join_all((0..50).map(|_| Wire::open(&api))).await;
    for wire in &mut wires {
        wire.write(wire.head(POLL, &[]) + &crowd).await;
    }
    until_budget(&api, "long_polls", "used_ratio", |used| used > 0.0).await;

    let event = api.publish("a.b", json!(1)).await;

    assert!(wires[0].reply().await.unwrap().body.contains(&event));
    for _ in 0..1500 {
        assert_eq!(wires[0].reply().await.unwrap().status, 200);
    }
    assert!(peak_memory_mib(&server) < before + 50, "from {before} to {} MiB", peak_memory_mib(&server));
}

#[tokio::test]
async fn large_heads_are_read_within_a_budget() {
    let app = TestApp::start().await;
    let padding = format!("x-padding: {}", "x".repeat(100_000));
    let mut wire = Wire::open(&app).await;

    wire.write(wire.head("GET /healthz", &[&padding])).await;

    assert_eq!(wire.reply().await.unwrap().status, 200);
    assert!(budget(&app, "large_heads", "used_ratio").await > 0.0);
    drop(wire);
    until_budget(&app, "large_heads", "used_ratio", |used| used == 0.0).await;
}
