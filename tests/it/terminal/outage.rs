//! An outage, handled without a browser.

use hookwell::clock::Clock;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_paused_endpoint_is_found_recovered_and_resumed() {
    let clock = Clock::manual(Clock::system().now() - 3 * HOUR);
    let (app, receiver) = (TestApp::on_clock(clock, |_| {}).await, Receiver::answering(500));
    let options = json!({"retryDelaysSeconds": [], "description": "Billing\u{1b}[2J\tnew"});
    let endpoint = app.subscribe(&receiver, merged(options, json!({"onExhausted": "continue"}))).await;
    app.publish("a.b", json!("too old")).await;
    let old = app.deliveries("dead_lettered", 1).await.remove(0);
    app.advance(2 * HOUR);
    app.publish_many(600, |n| json!({"type": "a.b", "data": n})).await;
    app.deliveries("dead_lettered", 601).await;
    app.act(endpoint.to("pause")).await.expect(200);
    receiver.answer(200);

    let table = run(&app, &["endpoint", "list"]).succeeds().await;
    let row = Vec::from_iter(table.lines().nth(1).unwrap().split_whitespace());
    assert_eq!(row[..5], [&endpoint.id, "paused", "manual", "dead_lettered", "500"]);
    assert!(table.ends_with("Billing [2J new\n"), "{table:?}");
    assert_eq!(printed(run(&app, &["endpoint", "list", "--json"])).await, app.read("T/webhooks").await);

    let counted = printed(run(&app, &["recover", &endpoint.id, "--since", "4h", "--dry-run", "--json"])).await;
    assert_has(&counted, json!({"matched": 601, "queued": 0}));
    let mut recover = run(&app, &["recover", &endpoint.id, "--since", "2h"]);
    assert!(Vec::from_iter(recover.succeeds().await.split_whitespace()).ends_with(&["done", "600", "600"]));
    recover.log_line(&format!("`hookwell endpoint resume {}`", endpoint.id)).await;
    assert!(run(&app, &["endpoint", "resume", &endpoint.id]).succeeds().await.contains(" active "));
    app.deliveries("succeeded", 600).await;

    let id = text(&old["id"]);
    assert_has(&printed(run(&app, &["redrive", &id, "--json"])).await, json!({"id": id, "status": "pending"}));
    app.deliveries("succeeded", 601).await;
    for advice in ["This delivery has succeeded", "--force"] {
        run(&app, &["redrive", &id]).fails(advice).await;
    }
    run(&app, &["redrive", &id, "--force"]).succeeds().await;
    receiver.stays_at(2 * 601 + 1).await;
}

#[tokio::test]
async fn what_cannot_be_sent_again_is_a_failure() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let endpoint = app.subscribe(&receiver, json!({"bodyTemplate": "{{ 1 // data.object.n }}"})).await;
    app.publish("a.b", json!({"n": 0})).await;
    let unmade = text(&app.deliveries("dead_lettered", 1).await[0]["id"]);

    run(&app, &["redrive", &unmade]).fails("its body still cannot be made").await;
    run(&app, &["redrive", &endpoint.id]).fails("There is no such delivery").await;
    run(&app, &["recover", &unmade, "--since", "2h"]).fails("There is no such endpoint").await;
    run(&app, &["recover", &endpoint.id, "--since", "yesterday"]).fails("such as 2h").await;
    run(&app, &["recover", &endpoint.id, "--since", "1h", "--until", "2h"]).fails("is before `since`").await;
}
