//! What lanes hold is bounded, and a healthy endpoint moves whatever the others hold. All by counting.

use hookwell::sharing::{Claim, Party, Usage};
use serde_json::json;

use super::numbered;
use crate::harness::*;

const MIB: usize = 1 << 20;

fn sending(app: &TestApp) -> Usage {
    app.server().app().budgets.sending.usage()
}

/// It has answered once, and now keeps this many attempts in flight.
async fn assert_moves(tenant: &Api, attempts: usize) {
    let receiver = Receiver::start();
    let endpoint = tenant.subscribe(&receiver, json!({"eventFilters": ["healthy"]})).await;
    let first = tenant.publish("healthy", json!(0)).await;
    tenant.delivery(&endpoint, &first, json!({"status": "succeeded"})).await;
    receiver.hold();
    for n in 0..attempts {
        tenant.publish("healthy", json!(n)).await;
    }
    receiver.request(1 + attempts).await;
    receiver.release();
}

#[tokio::test]
async fn large_events_for_receivers_that_hang_stay_within_the_budget_and_leave_room_for_others() {
    let (app, slow) = (TestApp::start().await, Receiver::start());
    for _ in 0..130 {
        app.subscribe(&slow, json!({"eventFilters": ["large"], "timeoutSeconds": 60, "profile": "standard"})).await;
    }
    slow.hold();

    app.publish("large", json!("x".repeat(MIB - 2))).await;

    eventually(async || {
        anyhow::ensure!(slow.count() + sending(&app).waiting == 130);
        Ok(())
    })
    .await;
    let Usage { held, total, waiting, .. } = sending(&app);
    assert!(waiting > 0 && slow.count() * MIB <= held && held <= total, "{} sent: {:?}", slow.count(), sending(&app));
    assert_moves(&app.new_tenant("other").await, 5).await;
    assert_moves(&app, 5).await;
    let metrics = app.get("/metrics").await.text;
    assert!(metrics.contains(&format!("hookwell_budget_waiting{{budget=\"sending\"}} {waiting}\n")), "{metrics}");

    slow.release();
    eventually(async || {
        anyhow::ensure!(slow.count() == 130 && sending(&app).held == 0);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn endpoints_that_wait_for_their_rate_limits_hold_nothing() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    for _ in 0..10 {
        app.subscribe(&receiver, json!({"rateLimitPerSecond": 2})).await;
    }

    app.publish_many(400, numbered).await;

    for second in 1..=8 {
        receiver.stays_at(10 * second).await;
        let lanes = Usage { held: sending(&app).held / (36 * 1024), ..sending(&app) };
        assert!(lanes.held <= if second == 1 { 30 } else { 20 }, "{lanes:?}");
        app.advance(SECOND);
    }
    app.advance(MINUTE);
    until_idle().await;
    assert_eq!(sending(&app).held, 0);
}

#[tokio::test]
async fn what_was_read_ahead_for_a_receiver_that_then_hangs_is_given_back() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"maxConcurrency": 2, "timeoutSeconds": 60})).await;
    app.publish_many(100, numbered).await;
    app.deliveries("succeeded", 100).await;
    receiver.hold();
    app.publish_many(100, numbered).await;
    receiver.stays_at(102).await;
    let each = app.server().app().budgets.sending.limits().smallest;
    assert!(sending(&app).held > 50 * each);

    app.advance(SECOND);

    until_idle().await;
    assert!(sending(&app).held < 10 * each, "{:?}", sending(&app));
    receiver.release();
    app.deliveries("succeeded", 200).await;
}

#[tokio::test]
async fn templates_that_wait_their_turn_delay_no_publish_and_no_other_tenants_template() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let (parts, other) = (app.server().app(), app.new_tenant("other").await);
    for tenant in [&app, &other] {
        tenant.subscribe(&receiver, json!({"bodyTemplate": "{{ tenant }}"})).await;
    }
    let party = Party::Deliveries(parts.routing("default", Party::Instance).await.unwrap().tenant.key);
    let busy = Vec::from_iter(std::iter::from_fn(|| parts.budgets.heavy_jobs.try_take(Claim::new(party, 1))));

    app.publish("a.b", json!("x".repeat(900_000))).await;
    other.publish("a.b", json!(1)).await;

    assert_eq!(receiver.request(1).await.json(), json!("other"));
    drop(busy);
    assert_eq!(receiver.request(2).await.json(), json!("default"));
}

#[tokio::test]
async fn a_lane_that_opens_alone_does_not_wait_for_the_many_that_one_event_opened() {
    let (app, many, alone) = (TestApp::start().await, Receiver::start(), Receiver::start());
    for _ in 0..20 {
        app.subscribe(&many, json!({"eventFilters": ["wide"]})).await;
    }
    app.subscribe(&alone, json!({"eventFilters": ["narrow"]})).await;
    let parts = app.server().app();
    let party = Party::MassOpenings(parts.routing("default", Party::Instance).await.unwrap().tenant.key);
    let mut busy = Vec::new();
    for _ in 0..parts.budgets.readers.limits().common {
        busy.push(parts.budgets.readers.take(Claim::new(party, 1)).await);
    }

    app.publish("wide", json!(1)).await;
    app.publish("narrow", json!(2)).await;

    alone.request(1).await;
    assert_eq!(many.count(), 0);
    drop(busy);
    many.request(20).await;
}

#[tokio::test]
async fn endpoints_that_have_never_answered_leave_room_for_the_first_attempt_of_another() {
    let (app, hanging) = (TestApp::start().await, Receiver::start());
    for _ in 0..100 {
        app.subscribe(&hanging, json!({"eventFilters": ["large"], "timeoutSeconds": 60})).await;
    }
    hanging.hold();

    for _ in 0..4 {
        app.publish("large", json!("x".repeat(MIB / 4))).await;
    }

    hanging.request(100).await;
    until_idle().await;
    assert!(sending(&app).waiting == 0 && hanging.count() < 300, "{} sent: {:?}", hanging.count(), sending(&app));
    assert_moves(&app, 5).await;
    hanging.release();
    hanging.request(400).await;
}
