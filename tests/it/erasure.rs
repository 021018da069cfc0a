//! Erasure: the data is gone from the database file and its WAL, not only from queries.

use anyhow::ensure;
use hookwell::{domain::access::Role, store::database::connection::open_reader};
use serde_json::json;

use crate::{console::client::Client, harness::*};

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
async fn rewriting_the_file_under_load_harms_nothing() {
    let app = TestApp::start().await;
    let receiver = Receiver::scripted(|request| Answer::response(200, &[], &request.body));
    app.subscribe(&receiver, json!({})).await;
    let event = |n: usize| {
        let person = ["forget-me", "keep-me"][n % 2];
        json!({"type": "a.b", "data": person.repeat(20 + n * 37 % 90 * if n % 5 < 2 { 20 } else { 1 }), "tags": [person]})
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
    forgets(&app, "forget-me").await;
}

/// Waits until no file in the data folder holds `text`.
async fn forgets(app: &TestApp, text: &str) {
    eventually(async || {
        let files = files_holding(&app.config.data, text);
        ensure!(files.is_empty(), "{files:?}");
        Ok(())
    })
    .await;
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
async fn a_deleted_tenant_leaves_nothing_in_the_files() {
    let app = TestApp::start().await;
    let leaving = app.new_tenant("leaving").await;
    for n in 0..60 {
        leaving.publish("a.b", json!("forget-me".repeat(1 + n * 37 % 90))).await;
        app.publish("a.b", json!("keep-me".repeat(1 + n * 53 % 90))).await;
    }

    app.delete("/api/v1/tenants/leaving").await.expect(204);

    forgets(&app, "forget-me").await;
}

#[tokio::test]
async fn a_long_read_holds_up_no_write_and_the_wal_is_emptied_once_it_ends() {
    let app = TestApp::start().await;
    let id = app.publish("a.b", json!("forget-me")).await;
    let reader = open_reader(&app.config.data.join("hookwell.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();

    assert_eq!(app.post("T/erasures", json!({"eventId": id})).await.expect(200)["erased"], 1);
    app.publish("a.b", json!("publishing goes on")).await;

    assert_eq!(reader.query_row("SELECT data FROM events", [], |row| row.get(0)), Ok(r#""forget-me""#.to_owned()));
    drop(reader);
    forgets(&app, "forget-me").await;
}

#[tokio::test]
async fn the_wal_is_emptied_although_reads_always_overlap() {
    let app = TestApp::start().await;
    let store = &app.server().app().store;
    let slow_reads = async |millis| {
        loop {
            let read = store.read(move |db| {
                db.connection().execute_batch("SELECT count(*) FROM events")?;
                std::thread::sleep(std::time::Duration::from_millis(millis));
                Ok(())
            });
            read.await.unwrap();
        }
    };
    let writes = async {
        loop {
            app.publish("a.b", json!("meanwhile")).await;
        }
    };
    let emptying = async {
        for _ in 0..3 {
            app.publish("a.b", json!("in the WAL")).await;
            store.empty_wal().await.unwrap().await;
        }
    };

    tokio::select! {
        () = emptying => {}
        _ = async { tokio::join!(slow_reads(31), slow_reads(43), writes) } => {}
        () = tokio::time::sleep(MINUTE) => panic!("the WAL was never emptied"),
    }
}

#[tokio::test]
async fn a_large_database_is_left_to_the_compact_command_and_the_overview_says_so() {
    let (installation, mut app) = (Installation::new(), TestApp::start().await);
    let owner = Client::user(&app, Role::Owner).await;
    let overview = async |app: &TestApp| owner.moved_to(app).open("/console").await;
    for _ in 0..2 {
        app.publish_many(10, |_| json!({"type": "a.b", "data": "x".repeat(900_000)})).await;
    }
    let id = app.publish("a.b", json!("forget-me".repeat(10))).await;
    overview(&app).await.lacks("hookwell compact");
    // Whether a page is left with a stray copy is a matter of chance. This makes sure of one.
    app.on_writer("PRAGMA secure_delete = OFF").await;
    app.post("T/erasures", json!({"eventId": id})).await.expect(200);
    overview(&app).await.shows("hookwell compact");
    let compact = format!("compact --data {}", app.config.data.display());
    Process::spawn(&mut installation.command(&compact)).fails("Stop that one").await;
    app.stop().await;
    assert!(!files_holding(&app.config.data, "forget-me").is_empty(), "this test needs a stray copy");

    assert!(installation.run(&compact).await.starts_with("Compacted"));

    assert_eq!(files_holding(&app.config.data, "forget-me").first(), None);
    app.restart().await;
    overview(&app).await.lacks("hookwell compact");
    assert_eq!(app.list("T/events").await.len(), 20);
}

#[tokio::test]
async fn an_erasure_that_is_killed_is_audited_finishes_by_itself_and_can_be_repeated() {
    const EVENTS: usize = 6000;
    let installation = Installation::new();
    let (mut server, api) = installation.serve().await;
    api.publish_many(EVENTS, |n| json!({"type": "a.b", "data": n, "tags": ["ann@example.com"]})).await;
    let erase = |api: &Api| {
        let api = api.clone();
        async move { api.post("T/erasures", json!({"tag": "ann@example.com"})).idempotency_key("once").await }
    };
    let database = open_reader(&installation.path("data/hookwell.db")).unwrap();
    let left = || database.query_row("SELECT count(*) FROM events", [], |row| row.get::<_, usize>(0)).unwrap();
    let audited = || {
        let mut entries = database.prepare("SELECT target FROM audit WHERE action = 'event.erase'").unwrap();
        entries.query_map([], |row| row.get(0)).unwrap().collect::<Result<Vec<String>, _>>().unwrap()
    };

    let begun = async {
        while left() == EVENTS {
            tokio::time::sleep(SECOND / 1000).await;
        }
    };
    tokio::select! {
        biased;
        () = begun => server.kill().await,
        _ = erase(&api) => server.kill().await,
    }
    assert_eq!(audited(), [format!("{} by tag", EVENTS - left())]);
    let (_server, api) = installation.serve().await;
    api.until("T/events", json!({"items": []})).await;
    let later = api.publish_event(json!({"type": "a.b", "data": 0, "tags": ["ann@example.com"]})).await;

    assert_eq!(erase(&api).await.expect(200), json!({"erased": EVENTS}));
    assert_eq!(audited(), [format!("{EVENTS} by tag")]);
    assert_eq!(api.column("T/events", "id").await, [later]);
}
