//! Erasure: the data is gone from the database file and its WAL, not only from queries.

use serde_json::json;

use crate::harness::*;

/// Publishes events about each of `people` in turn, which a template copies and a receiver echoes, then erases all but
/// the last person, one after another.
async fn erase_each_but_the_last(people: &[&str], events_each: usize) {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::response(200, &[], &request.body));
    app.subscribe(&receiver, json!({"bodyTemplate": r#"{"text": {{ data.object }}}"#})).await;
    let mut left = people.len() * events_each;
    app.publish_many(left, |n| {
        let person = people[n % people.len()];
        // Rows of many sizes, some of which overflow their page.
        let data = person.repeat(1 + n * 37 % 90 * if n % 11 == 10 { 12 } else { 1 });
        let key = format!("{person}-{n}");
        json!({"type": "a.b", "data": data, "tags": [person, key], "orderingKey": key, "idempotencyKey": key})
    })
    .await;
    app.deliveries("succeeded", left).await;

    for person in &people[..people.len() - 1] {
        assert!(!files_holding(&app.config.data, person).is_empty());

        assert_eq!(app.post("T/erasures", json!({"tag": person})).await.expect(200), json!({"erased": events_each}));

        assert_eq!(files_holding(&app.config.data, person).first(), None, "{person}");
        left -= events_each;
    }
    assert_eq!((app.list("T/events").await.len(), app.list("T/webhooks/deliveries").await.len()), (left, left));
    assert_eq!(app.on_writer("PRAGMA integrity_check").await, "ok".to_owned().into());
}

#[tokio::test]
async fn erased_rows_are_overwritten_and_the_wal_is_emptied() {
    erase_each_but_the_last(&["forget-me", "keep-me"], 2).await;
}

#[tokio::test]
async fn erased_data_is_gone_even_where_pages_have_split_and_merged() {
    erase_each_but_the_last(&["person-a", "person-b", "person-c", "person-d", "person-e", "person-f"], 120).await;
}

#[tokio::test]
async fn scrubbing_a_file_of_several_steps_under_load_harms_nothing() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::response(200, &[], &request.body));
    app.subscribe(&receiver, json!({})).await;
    let event = |n: usize| {
        let person = ["forget-me", "keep-me"][n % 2];
        json!({"type": "a.b", "data": person.repeat(20 + n * 37 % 90 * if n % 5 < 2 { 140 } else { 1 }), "tags": [person]})
    };
    for _ in 0..4 {
        app.publish_many(200, event).await;
    }
    app.deliveries("succeeded", 800).await;

    let publish = async {
        for _ in 0..20 {
            app.publish_many(10, |n| event(2 * n + 1)).await;
        }
    };
    let (erasure, ()) = tokio::join!(async { app.post("T/erasures", json!({"tag": "forget-me"})).await }, publish);

    assert_eq!(erasure.expect(200), json!({"erased": 400}));
    app.deliveries("succeeded", 600).await;
    assert_eq!(app.on_writer("PRAGMA integrity_check").await, "ok".to_owned().into());
    assert_eq!(files_holding(&app.config.data, "forget-me").first(), None);
}

#[tokio::test]
async fn an_erased_event_is_not_sent_and_a_late_answer_is_not_kept() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::response(200, &[], &request.body));
    let endpoint = app.subscribe(&receiver, json!({"maxConcurrency": 1})).await;
    receiver.hold();
    let events =
        app.publish_many(3, |n| json!({"type": "a.b", "data": if n < 2 { "forget-me" } else { "kept" }})).await;
    receiver.request(1).await;

    for id in &events[..2] {
        assert_eq!(app.post("T/erasures", json!({"eventId": id})).await.expect(200)["erased"], 1);
    }
    receiver.release();

    app.delivery(&endpoint, &events[2], json!({"status": "succeeded"})).await;
    assert_eq!(receiver.event_ids(), [&*events[0], &events[2]]);
    assert_eq!(files_holding(&app.config.data, "forget-me").first(), None);
}

#[tokio::test]
async fn an_erasure_names_exactly_one_thing_of_its_own_tenant() {
    let app = TestApp::start().await;
    let id = app.publish_event(json!({"type": "a.b", "data": 1, "tags": ["t"]})).await;
    for request in [json!({}), json!({"tag": "t", "eventId": id})] {
        app.post("T/erasures", request).await.refused(400, "eventId");
    }
    let other = app.new_tenant("other").await;
    other.post("T/erasures", json!({"eventId": id})).await.refused(404, "eventId");
    assert_eq!(other.post("T/erasures", json!({"tag": "t"})).await.expect(200)["erased"], 0);
    assert_eq!(app.column("T/events", "id").await, [id]);
}

#[tokio::test]
async fn a_file_that_another_program_has_rebuilt_is_not_scrubbed() {
    let mut app = TestApp::start().await;
    // Read as 4 KiB pages, this looks like a pointer map, and like b-tree pages with a wide unused middle.
    let decoy = "\u{5}\u{5}\u{5}\u{0}\u{5}".repeat(1_000_000);
    app.publish_event(json!({"type": "a.b", "data": 1, "tags": ["forget-me"]})).await;
    app.stop().await;
    let database = app.config.data.join("hookwell.db");
    let other = rusqlite::Connection::open(&database).unwrap();
    other.execute_batch("CREATE TABLE decoy (bytes); PRAGMA journal_mode = DELETE; PRAGMA page_size = 8192").unwrap();
    other.execute("INSERT INTO decoy VALUES (?)", [&decoy]).unwrap();
    other.execute_batch("PRAGMA auto_vacuum = NONE; VACUUM").unwrap();
    drop(other);
    app.restart().await;

    assert_eq!(app.post("T/erasures", json!({"tag": "forget-me"})).await.expect(200)["erased"], 1);

    assert_eq!(app.on_writer("PRAGMA integrity_check").await, "ok".to_owned().into());
    assert!(app.on_writer("SELECT bytes FROM decoy").await == decoy.into());
}
