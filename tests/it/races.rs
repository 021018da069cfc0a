//! Unlucky timing between a lane and the writer, brought about on purpose. A slow machine can only make these pass.

use std::{sync::mpsc, time::Duration};

use serde_json::json;

use crate::harness::*;

/// A result that nobody waits for is dropped by the writer, which this holds up between two replies.
struct SlowReply;

impl Drop for SlowReply {
    fn drop(&mut self) {
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[tokio::test]
async fn a_delivery_that_is_redriven_in_the_commit_that_dead_letters_it_is_sent() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(500));
    let endpoint = app.subscribe(&receiver, one_attempt()).await;
    receiver.hold();
    let event = app.publish("a.b", json!(1)).await;
    receiver.request(1).await;

    // While the writer is kept busy, the next commit gathers a slow reply, the result, and then the redrive.
    let (store, (go_on, wait)) = (&app.server().app().store, mpsc::channel());
    drop(store.write(move |_| Ok(wait.recv())));
    drop(store.write(|_| Ok(SlowReply)));
    receiver.release();
    let time_to_queue = || tokio::time::sleep(Duration::from_millis(100));
    time_to_queue().await;
    let redrive = async { app.post(endpoint.to("resume"), json!({"redriveDeadLettered": true})).await.expect(200) };
    tokio::join!(redrive, async {
        time_to_queue().await;
        go_on.send(()).unwrap();
    });

    app.delivery(&endpoint, &event, json!({"attemptCount": 2})).await;
}

#[tokio::test]
async fn a_lane_that_has_yet_to_hear_of_a_pause_reads_no_more_work() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    app.subscribe(&receiver, json!({"ordered": true})).await;
    receiver.hold();
    let events = app.publish_many(2, |n| json!({"type": "a.b", "data": n})).await;
    receiver.request(1).await;

    // One commit can let the next in line go and pause the endpoint. The lane hears of the first before the second.
    app.on_writer("UPDATE endpoints SET paused_at = 1, paused_reason = 'retries_exhausted' RETURNING key").await;
    receiver.release();

    assert_eq!(app.deliveries("succeeded", 1).await[0]["eventId"], events[0]);
    receiver.stays_at(1).await;
}
