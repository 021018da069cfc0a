//! Nothing destroys or hides a replica's history, and old objects go only once newer ones can stand in for them.

use super::*;

fn copy_folder(from: &Path, to: &Path) {
    let copied = std::process::Command::new("cp").arg("-pR").args([from, to]).status();
    assert!(copied.unwrap().success());
}

async fn until_bases(site: &Site, are_right: impl Fn(&BTreeSet<String>) -> bool) {
    eventually(async || {
        ensure!(are_right(&site.bases()), "{:?}", site.bases());
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn an_empty_or_unrelated_folder_a_backup_and_an_older_copy_are_refused() {
    let site = Site::new();
    let (mut server, api) = site.serve("").await;
    publish_copied(&api).await;
    site.spawn("backup backup").succeeds().await;
    server.signal("STOP").await;
    copy_folder(&site.path("data"), &site.path("copy-while-serving"));
    server.signal("CONT").await;
    publish_copied(&api).await;
    server.stop().await;
    site.spawn("serve --data copy-while-serving").fails("older copy").await;
    copy_folder(&site.path("data"), &site.path("copy"));
    let (mut server, api) = site.serve("").await;
    publish_copied(&api).await;
    server.stop().await;
    site.spawn("key create --name n --scope admin --data unrelated").succeeds().await;
    copy_folder(&site.path("data"), &site.path("overwritten"));
    fs::copy(site.path("backup/hookwell.db"), site.path("overwritten/hookwell.db")).unwrap();
    fs::create_dir(site.path("blank")).unwrap();
    fs::write(site.path("blank/hookwell.db"), "").unwrap();
    let objects = site.objects();

    for (folder, advice) in [
        ("empty", "--restore-if-empty"),
        ("blank", "--restore-if-empty"),
        ("unrelated", "another database"),
        ("backup", "older copy"),
        ("copy", "older copy"),
        ("overwritten", "older copy"),
    ] {
        site.spawn(&format!("serve --data {folder}")).fails(advice).await;
    }
    for folder in ["backup", "data"] {
        let (mut held, api) = site.spawn(&format!("serve --hold --data {folder}")).serving().await;
        api.publish("a.b", json!("while held")).await;
        held.stop().await;
    }

    assert_eq!(site.objects(), objects);
    site.serve("").await.0.stop().await;
    assert_eq!((site.restore("").await.len(), site.bases().len()), (4, 1));
}

#[tokio::test]
async fn a_restored_folder_supersedes_the_old_server_which_stops_uploading_and_alerts() {
    let site = Site::new();
    let (mut old_server, old) = site.serve("").await;
    let shared = publish_copied(&old).await;
    site.restore("").await;
    let only_old = publish_copied(&old).await;
    let before = hookwell::clock::Clock::system().now();
    fs::rename(site.path("restored"), site.path("new")).unwrap();
    let (mut new_server, new) = site.serve("--data new").await;
    let only_new = publish_copied(&new).await;
    new_server.stop().await;
    let objects = site.objects();

    old.publish("a.b", json!("too late")).await;

    let alert = json!({"type": "hookwell.replica.lagging"});
    old.in_tenant("hookwell").until("T/events", json!({"items": [alert]})).await;
    old_server.stop().await;
    assert!(old_server.stderr().contains("superseded"));
    let (mut old_server, old) = site.spawn("serve").serving().await;
    old.in_tenant("hookwell").until("T/events", json!({"items": [alert, alert]})).await;
    old_server.stop().await;
    assert_eq!(site.objects(), objects);
    assert_eq!(site.restore("").await, [&*shared, &only_new]);
    assert_eq!(site.restore(&format!("--at {before}")).await, [shared, only_old]);
}

#[tokio::test]
async fn a_base_is_written_each_period_with_a_change_and_what_is_older_than_the_period_goes() {
    let site = Site::new();
    let mut app = site.app().await;
    fs::write(site.path("replica/notes.txt"), "not Hookwell's").unwrap();
    app.advance(HOUR);
    let erased = publish_copied(&app).await;
    let first = site.bases();
    let cut_short = site.path("replica").join(format!("{}-000001#1", first.first().unwrap()));
    fs::write(&cut_short, "what a kill left of an upload").unwrap();
    app.advance(HOUR);
    app.post("T/erasures", json!({"eventId": erased})).await.expect(200);
    caught_up(&app).await;

    app.advance(23 * HOUR);
    until_bases(&site, |bases| bases.len() == 2).await;
    app.restart().await;
    caught_up(&app).await;
    app.advance(23 * HOUR);
    app.restart().await;
    assert_eq!(site.restore("--at 2026-07-01T13:30:00Z").await, [erased]);
    let second = &site.bases() - &first;

    app.advance(2 * HOUR);

    until_bases(&site, |bases| *bases == second).await;
    site.spawn("restore --data gone --at 2026-07-01T13:30:00Z").fails("cannot restore").await;
    assert_eq!(site.restore("").await, [""; 0]);
    // However long nothing changes, the last base stays.
    app.advance(20 * DAY);
    app.stop().await;
    assert_eq!(site.bases(), second);
    assert!(site.objects().contains_key("notes.txt") && !cut_short.exists());
}

#[tokio::test]
async fn older_generations_go_too_but_not_on_the_word_of_a_clock_that_has_jumped() {
    let site = Site::new();
    let mut app = site.app().await;
    let id = publish_copied(&app).await;
    app.stop().await;
    site.restore("").await;
    app.config.data = site.path("restored");
    app.restart().await;
    caught_up(&app).await;
    let both = site.bases();

    app.clock.jump(app.clock.now() + 2 * DAY);
    let later = publish_copied(&app).await;
    assert!(site.bases().is_superset(&both) && both.len() == 2);
    app.advance(HOUR);

    until_bases(&site, |bases| !bases.contains(both.first().unwrap())).await;
    app.stop().await;
    fs::rename(site.path("restored"), site.path("served")).unwrap();
    assert_eq!(site.restore("").await, [id, later]);
}

#[tokio::test]
async fn a_replica_that_has_been_emptied_is_written_anew() {
    let site = Site::new();
    let app = site.app().await;
    let first = publish_copied(&app).await;
    fs::rename(site.path("replica"), site.path("gone")).unwrap();
    fs::create_dir(site.path("replica")).unwrap();

    let second = publish_copied(&app).await;

    assert_eq!(site.restore("").await, [first, second]);
}

#[tokio::test]
async fn a_folder_that_is_missing_at_the_start_is_waited_for_and_a_new_one_is_begun() {
    let site = Site::new();
    site.serve("").await.0.stop().await;
    fs::rename(site.path("replica"), site.path("unmounted")).unwrap();
    let (mut server, api) = site.spawn("serve").serving().await;
    let id = api.publish("a.b", json!(1)).await;
    assert!(!site.path("replica").exists());
    fs::rename(site.path("unmounted"), site.path("replica")).unwrap();
    caught_up(&api).await;
    server.stop().await;
    assert_eq!(site.bases().len(), 1);

    let elsewhere = format!("--replica file://{}", site.path("elsewhere").display());
    site.serve(&elsewhere).await.0.stop().await;

    assert_eq!(site.restore(&elsewhere).await, [id]);
}

#[tokio::test]
async fn a_change_of_the_master_key_begins_a_generation_and_older_history_needs_the_old_key() {
    const NEW_KEY: &str = "the master key that comes after";
    let (mut site, receiver) = (Site::new(), Receiver::start());
    let (mut server, api) = site.serve("").await;
    api.subscribe(&receiver, json!({"eventFilters": ["none"]})).await;
    let old = publish_copied(&api).await;
    server.stop().await;
    let before = format!("--at {}", hookwell::clock::Clock::system().now());
    site.variables
        .extend([("HOOKWELL_MASTER_KEY", NEW_KEY.into()), ("HOOKWELL_PREVIOUS_MASTER_KEY", MASTER_KEY.into())]);

    let (mut server, api) = site.serve("").await;
    let new = publish_copied(&api).await;
    server.stop().await;

    assert_eq!(site.restore(&before).await, [&*old]);
    site.variables.pop();
    site.spawn("check --data restored").succeeds().await;
    assert_eq!(site.restore("").await, [old, new]);
    site.spawn(&format!("restore --data early {before}")).fails("another master key").await;
}

#[tokio::test]
async fn an_older_copy_is_still_refused_after_it_has_gone_on_elsewhere() {
    let site = Site::new();
    let (mut server, api) = site.serve("").await;
    let first = publish_copied(&api).await;
    site.spawn("backup backup").succeeds().await;
    server.stop().await;
    copy_folder(&site.path("data"), &site.path("copy"));
    let (mut server, api) = site.serve("").await;
    let second = publish_copied(&api).await;
    server.stop().await;
    copy_folder(&site.path("data"), &site.path("overwritten"));
    fs::copy(site.path("backup/hookwell.db"), site.path("overwritten/hookwell.db")).unwrap();

    let elsewhere = format!("--data copy --replica file://{}", site.path("elsewhere").display());
    site.serve(&elsewhere).await.0.stop().await;
    let mut unreplicated = site.command("serve --data overwritten");
    let (mut server, api) = Process::spawn(unreplicated.env_remove("HOOKWELL_REPLICA")).serving().await;
    api.publish_many(5, |n| json!({"type": "a.b", "data": n})).await;
    server.stop().await;

    for folder in ["copy", "overwritten"] {
        site.spawn(&format!("serve --data {folder}")).fails("older copy").await;
    }
    site.serve(&elsewhere.replace("copy", "data").replace("elsewhere", "another")).await.0.stop().await;
    site.serve("").await.0.stop().await;
    assert_eq!(site.restore("").await, [first, second], "the folder that wrote it may come back");
}

#[tokio::test]
async fn objects_that_have_gone_missing_are_made_up_for_at_a_start_and_within_an_hour() {
    for (lost, restarts) in [("/base/", true), ("/log/0000000001", true), ("/log/0000000001", false)] {
        let site = Site::new();
        let mut app = site.app().await;
        let mut ids = vec![publish_copied(&app).await];
        let name = site.objects().into_keys().find(|name| name.contains(lost)).unwrap();
        fs::remove_file(site.path("replica").join(name)).unwrap();
        let broken = site.bases();

        if restarts {
            app.restart().await;
        } else {
            app.advance(HOUR);
            ids.push(publish_copied(&app).await);
        }

        until_bases(&site, |bases| !bases.is_subset(&broken)).await;
        app.stop().await;
        assert_eq!(site.restore("").await, ids);
    }
}
