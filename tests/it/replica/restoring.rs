//! Making a data folder from a replica, whole or damaged.

use super::*;

#[tokio::test]
async fn a_lost_machine_is_served_again_from_another_and_old_cursors_miss_nothing() {
    let (site, receiver) = (Site::new(), Receiver::start());
    site.spawn("serve --restore-if-empty").fails("cannot be reached").await;
    fs::create_dir(site.path("replica")).unwrap();
    let (mut server, api) = site.serve("--restore-if-empty").await;
    let endpoint = api.subscribe(&receiver, json!({})).await;
    api.act(endpoint.to("pause")).await.expect(200);
    let copied = publish_copied(&api).await;
    fs::rename(site.path("replica"), site.path("away")).unwrap();
    api.publish_many(5, |n| json!({"type": "a.b", "data": n})).await;
    let cursor = text(&api.read("T/feed").await["cursor"]);
    server.kill().await;
    fs::remove_dir_all(site.path("data")).unwrap();
    fs::rename(site.path("away"), site.path("replica")).unwrap();

    let (_server, api) = site.serve("--restore-if-empty").await;

    api.act(endpoint.to("resume")).await.expect(200);
    receiver.request(1).await.assert_signed("hookwell-signature", &[&endpoint.secret]);
    assert_eq!(receiver.event_ids(), [copied]);
    let new = api.publish_many(8, |n| json!({"type": "a.b", "data": n})).await;
    let feed = api.read(format!("T/feed?after={cursor}")).await;
    assert_eq!(Vec::from_iter(feed["items"].as_array().unwrap().iter().map(|item| text(&item["id"]))), new);
}

#[tokio::test]
async fn a_restore_goes_back_to_a_time_and_says_which_it_reached() {
    let site = Site::new();
    let app = site.app().await;
    let mut ids = Vec::new();
    for _ in 0..3 {
        app.advance(HOUR);
        ids.push(publish_copied(&app).await);
    }

    assert_eq!(site.restore("--at 2026-07-01T14:59:59Z").await, ids[..2]);
    let said = site.spawn("restore --data other --at 2026-07-01T15:30:00+02:00").succeeds().await;
    assert!(said.contains("to 2026-07-01T13:00:00.000Z and verified: 1 event,"), "{said}");
    site.spawn("restore --data early --at 2026-07-01T11:00:00Z").fails("goes back only to 2026-07-01T12:00").await;
    site.spawn("restore --data other").fails("never overwrites").await;
    assert_eq!(event_ids(&site.path("other")), ids[..1]);
}

#[tokio::test]
async fn any_missing_cut_altered_or_swapped_object_gives_the_last_whole_state_and_a_warning() {
    let site = Site::new();
    let (mut server, api) = site.serve("").await;
    // Each segment, with how many events came before it.
    let (mut ids, mut segments) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let before = site.objects();
        let id = publish_copied(&api).await;
        segments.push((site.objects().into_keys().find(|name| !before.contains_key(name)).unwrap(), ids.len()));
        ids.push(id);
    }
    server.stop().await;
    let path = |name: &str| site.path("replica").join(name);

    for (name, events_before) in &segments[1..] {
        let whole = fs::read(path(name)).unwrap();
        let mut altered = whole.clone();
        altered[whole.len() / 2] ^= 1;
        let swapped = fs::read(path(&segments[0].0)).unwrap();
        for damaged in [None, Some(&whole[..whole.len() - 1]), Some(&[]), Some(&altered), Some(&swapped)] {
            damaged.map_or_else(|| fs::remove_file(path(name)), |bytes| fs::write(path(name), bytes)).unwrap();

            site.spawn("restore --data damaged").fails(if damaged.is_none() { "is missing" } else { name }).await;

            site.spawn("check --data damaged").succeeds().await;
            assert_eq!(event_ids(&site.path("damaged")), ids[..*events_before]);
            fs::remove_dir_all(site.path("damaged")).unwrap();
        }
        // Unattended, it serves nothing, however often it is started, and the folder does not pass for a new one.
        for _ in 0..2 {
            site.spawn("serve --restore-if-empty --data unattended").fails("hookwell restore").await;
        }
        Process::spawn(&mut site.installation.command("serve --data unattended")).fails("unfinished restore").await;
        fs::write(path(name), whole).unwrap();
    }
    site.spawn("restore --data unattended").succeeds().await;

    fs::remove_file(path(&format!("{}-000000", site.bases().first().unwrap()))).unwrap();
    site.spawn("restore --data damaged").fails("no whole state").await;
    assert!(!site.path("damaged").exists());
}

#[tokio::test]
async fn what_is_needed_and_missing_is_named() {
    let site = Site::new();
    for command in ["serve", "restore"] {
        Process::spawn(site.command(command).env_remove("HOOKWELL_MASTER_KEY")).fails("HOOKWELL_MASTER_KEY").await;
    }
    for url in ["replica", "s3://", "file://relative/path", "https://example.com/bucket", "s3://key:secret@bucket"] {
        let mut refused = Process::spawn(&mut site.installation.command(&format!("restore --replica {url}")));
        refused.fails("s3://bucket/prefix").await;
    }
    Process::spawn(&mut site.installation.command("serve --restore-if-empty")).fails("--replica").await;
    let unmounted = format!("--replica file://{}", site.path("unmounted/replica").display());
    site.spawn(&format!("serve --restore-if-empty {unmounted}")).fails("cannot be reached").await;
    assert!(!site.path("data").exists());

    site.serve("").await.0.stop().await;
    fs::write(site.path("data/key.txt"), MASTER_KEY).unwrap();
    let mut key_beside = site.command("serve");
    key_beside.env_remove("HOOKWELL_MASTER_KEY").env("HOOKWELL_MASTER_KEY_FILE", "data/key.txt");
    Process::spawn(&mut key_beside).fails("inside the data folder").await;
    let mut wrong_key = site.command("restore --data new");
    Process::spawn(wrong_key.env("HOOKWELL_MASTER_KEY", "some other master key")).fails("another master key").await;
    // A folder that exists serves without its replica.
    let (mut server, api) = site.spawn(&format!("serve {unmounted}")).serving().await;
    api.publish("a.b", json!(1)).await;
    server.stop().await;
}
