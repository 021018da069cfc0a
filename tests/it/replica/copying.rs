//! Keeping the replica current through restarts, commands, checkpoints and an absent bucket.

use super::*;

/// Publishes about so many megabytes.
async fn publish_megabytes(api: &Api, megabytes: usize) {
    for batch in 0..megabytes / 5 {
        api.publish_many(50, |n| json!({"type": "bulk", "data": format!("{batch}-{n:03} ").repeat(16_000)})).await;
    }
}

#[tokio::test]
async fn after_a_clean_stop_the_replica_has_every_row_and_shows_none() {
    let (site, receiver) = (Site::new(), Receiver::start());
    let (mut server, api) = site.serve("").await;
    api.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    api.publish_many(
        300,
        |n| json!({"type": "a.b", "data": "a secret of the customer's", "tags": [format!("t{}", n % 3)]}),
    )
    .await;
    api.post("T/erasures", json!({"tag": "t1"})).await.expect(200);
    // Enough for the WAL to start afresh twice.
    publish_megabytes(&api, 40).await;
    site.spawn("key create --name beside --scope admin").succeeds().await;
    api.publish("a.b", json!("the last")).await;

    server.stop().await;

    assert_eq!(site.restore("").await.len(), 201);
    assert_same_rows(&site.path("data"), &site.path("restored"));
    assert_eq!(site.bases().len(), 1);
    let objects = site.objects();
    assert!(objects.values().sum::<u64>() < 4_000_000, "compressed: {objects:#?}");
    for name in objects.keys() {
        let bytes = fs::read(site.path("replica").join(name)).unwrap();
        assert!(zstd::decode_all(&*bytes).is_err() || bytes.is_empty(), "{name} is not sealed");
        assert!(!String::from_utf8_lossy(&bytes).contains("secret of"), "{name}");
    }
}

#[tokio::test]
async fn restarts_kills_and_commands_in_between_go_on_with_the_same_base() {
    let site = Site::new();
    let (mut server, api) = site.serve("").await;
    publish_copied(&api).await;
    server.stop().await;
    site.spawn("key create --name while-stopped --scope admin").succeeds().await;
    let (mut server, api) = site.serve("").await;
    // The kill comes after a checkpoint of pages that the replica has never had.
    fs::rename(site.path("replica"), site.path("away")).unwrap();
    publish_megabytes(&api, 20).await;
    server.kill().await;
    fs::rename(site.path("away"), site.path("replica")).unwrap();
    site.spawn("key create --name after-the-kill --scope admin").succeeds().await;
    site.serve("").await.0.stop().await;

    assert_eq!(site.bases().len(), 1);
    site.restore("").await;
    assert_same_rows(&site.path("data"), &site.path("restored"));
}

#[tokio::test]
async fn with_no_change_nothing_is_written_across_days_and_restarts() {
    let site = Site::new();
    let mut app = site.app().await;
    app.stop().await;
    let objects = site.objects();

    for _ in 0..2 {
        app.restart().await;
        app.advance(2 * DAY);
        caught_up(&app).await;
    }
    app.stop().await;

    assert_eq!(site.objects(), objects);
}

#[tokio::test]
async fn changes_that_went_unseen_begin_a_new_generation() {
    let site = Site::new();
    site.serve("").await.0.stop().await;
    let rename = |name: &str, then: &str| {
        let other_program = rusqlite::Connection::open(site.path("data/hookwell.db")).unwrap();
        other_program.execute_batch(&format!("UPDATE tenants SET display_name = '{name}'; {then}")).unwrap();
    };

    for (bases, way) in (2..).zip(["no replica", "compact", "another program", "another program, while serving"]) {
        match way {
            "no replica" => {
                let (mut server, api) =
                    Process::spawn(site.command("serve").env_remove("HOOKWELL_REPLICA")).serving().await;
                api.publish("a.b", json!("unseen")).await;
                server.stop().await;
            }
            "compact" => drop(site.spawn("compact").succeeds().await),
            "another program" => rename("unseen", ""),
            _ => {}
        }
        let (mut server, api) = site.serve("").await;
        if way == "another program, while serving" {
            rename("gone from the WAL", "PRAGMA wal_checkpoint(TRUNCATE)");
            publish_copied(&api).await;
        }
        server.stop().await;

        site.restore("").await;
        assert_same_rows(&site.path("data"), &site.path("restored"));
        // A server may see the commit, and a reader may be in the way of the checkpoint.
        assert!(site.bases().len() == bases || way.ends_with("serving"), "{way}");
    }
}

#[tokio::test]
async fn an_absent_bucket_stops_nothing_fills_no_disk_and_is_shown_until_it_has_caught_up() {
    let site = Site::new();
    let mut app = site.app().await;
    let overview = app.watch_overview().await;
    caught_up(&app).await;
    fs::rename(site.path("replica"), site.path("away")).unwrap();

    publish_megabytes(&app, 60).await;
    let erased = app.publish("a.b", json!("forget-me")).await;
    app.post("T/erasures", json!({"eventId": erased})).await.expect(200);
    app.advance(MINUTE);

    assert_eq!(lag_seconds(&app).await, 60.0);
    let alerts = app.in_tenant("hookwell");
    alerts.until("T/events", json!({"items": [{"type": "hookwell.replica.lagging"}]})).await;
    let page = overview().await;
    assert!(page.contains("The replica is") && page.contains("cannot open"), "{page}");
    let files = fs::read_dir(&app.config.data).unwrap().map(Result::unwrap);
    let others = files.filter(|file| file.file_name() != "hookwell.db" && file.file_name() != "reserve");
    assert!(others.map(|file| file.metadata().unwrap().len()).sum::<u64>() < 1_000_000, "nothing is queued on disk");

    fs::rename(site.path("away"), site.path("replica")).unwrap();

    caught_up(&app).await;
    assert!(!overview().await.contains("The replica is"));
    assert_eq!(alerts.list("T/events").await.len(), 1);
    drop(overview);
    app.stop().await;
    site.restore("").await;
    assert_same_rows(&app.config.data, &site.path("restored"));
    assert_eq!(site.bases().len(), 1);
}

#[tokio::test]
async fn after_a_kill_the_lag_still_counts_from_the_oldest_change_that_is_not_copied() {
    let site = Site::new();
    // First with a log that goes on, and then in a restored folder that has yet to begin one.
    let (mut server, mut api) = site.serve("").await;
    for _ in 0..2 {
        if site.path("replica").exists() {
            fs::rename(site.path("replica"), site.path("away")).unwrap();
        }
        api.publish("a.b", json!(1)).await;
        let published = std::time::Instant::now();
        server.kill().await;

        (server, api) = site.spawn("serve").serving().await;

        // The server's times are in whole milliseconds.
        assert!(published.elapsed().as_secs_f64() <= lag_seconds(&api).await + 0.002);
        server.kill().await;
        fs::remove_dir_all(site.path("data")).unwrap();
        fs::rename(site.path("away"), site.path("replica")).unwrap();
        site.spawn("restore").succeeds().await;
        fs::rename(site.path("replica"), site.path("away")).unwrap();
        (server, api) = site.spawn("serve").serving().await;
    }
}

#[tokio::test]
async fn a_snapshot_puts_checkpoints_off_only_so_far_and_then_knows_that_it_is_overtaken() {
    let site = Site::new();
    let app = site.app().await;
    let snapshot = app.server().app().store.snapshot().await.unwrap().unwrap();
    let read = || {
        let mut bytes = Vec::new();
        let visit = |_, page: &[u8]| {
            bytes.extend_from_slice(page);
            Ok(true)
        };
        snapshot.read(1..=snapshot.pages, visit).unwrap().then_some(bytes)
    };
    let before = read().unwrap();

    publish_megabytes(&app, 25).await;
    assert!(read() == Some(before));
    publish_megabytes(&app, 55).await;

    assert!(read().is_none());
    assert!(app.config.data.join("hookwell.db-wal").metadata().unwrap().len() < 75_000_000);
}

#[tokio::test]
async fn a_frame_whose_checksum_is_wrong_is_not_read() {
    use std::os::unix::fs::FileExt;
    let site = Site::new();
    let app = site.app().await;
    let store = &app.server().app().store;
    store.empty_wal().await.unwrap().await;
    app.publish("a.b", json!("marked")).await;
    let snapshot = store.snapshot().await.unwrap().unwrap();
    let is_read = || snapshot.read(1..=snapshot.pages, |_, _| Ok(true)).unwrap();
    let wal = app.config.data.join("hookwell.db-wal");
    let at = fs::read(&wal).unwrap().windows(6).rposition(|bytes| bytes == b"marked").unwrap();
    assert!(is_read());

    fs::File::options().write(true).open(wal).unwrap().write_all_at(b"M", at as u64).unwrap();

    assert!(!is_read());
}
