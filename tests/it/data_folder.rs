//! The data folder: backing it up, restoring it, and refusing one that cannot be served safely.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_backup_taken_under_load_restores_whole() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    let endpoint = api.subscribe(&receiver, json!({})).await;
    api.act(endpoint.to("pause")).await.expect(200);
    let event = |n| json!({"type": "a.b", "data": n});
    let before = api.publish_many(100, event).await;

    let load = async {
        loop {
            api.publish_many(3, event).await;
        }
    };
    tokio::select! {
        () = load => {}
        _ = installation.run("backup copy") => {}
    }
    server.kill().await;
    fs::remove_dir_all(installation.path("data")).unwrap();

    installation.run("check --data copy").await;
    let (mut held, api) = Process::spawn(&mut installation.command("serve --data copy --hold")).serving().await;
    let restored: HashSet<_> = api.column("T/events", "id").await.into_iter().collect();
    assert!(before.iter().all(|id| restored.contains(id)));
    assert_eq!((restored.len() - before.len()) % 3, 0, "no batch is cut in two");
    api.act(endpoint.to("resume")).await.expect(200);
    receiver.stays_at(0).await;
    held.stop().await;

    let _server = Process::spawn(&mut installation.command("serve --data copy")).serving().await;
    receiver.request(restored.len()).await.assert_signed("hookwell-signature", &[&endpoint.secret]);
    assert_eq!(HashSet::from_iter(receiver.event_ids()), restored);
    Process::spawn(&mut installation.command("backup copy --data copy")).fails("copy").await;
}

#[tokio::test]
async fn the_folder_is_private_and_has_one_server() {
    let installation = Installation::new();
    let (_server, api) = installation.serve().await;
    installation.run("backup copy").await;
    for path in ["data", "data/master.key", "copy", "copy/master.key"] {
        assert_eq!(fs::metadata(installation.path(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
    }

    Process::spawn(&mut installation.command("serve")).fails("already").await;

    api.publish("a.b", json!("the first still serves")).await;
}

#[tokio::test]
async fn a_folder_that_cannot_be_served_is_refused_and_left_untouched() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    api.subscribe(&receiver, json!({"eventFilters": ["none"]})).await;
    api.publish_many(200, |_| json!({"type": "a.b", "data": "x".repeat(2000)})).await;
    server.stop().await;
    let other = Installation::new();
    other.serve().await.0.stop().await;

    let files = [installation.path("data/hookwell.db"), installation.path("data/master.key")];
    let contents = || files.each_ref().map(|file| fs::read(file).ok());
    let [database, key] = contents().map(Option::unwrap);
    let overwritten = |at: usize, bytes: &[u8]| [&database[..at], bytes, &database[at + bytes.len()..]].concat();
    let other_key = fs::read(other.path("data/master.key")).unwrap();
    let (both, only_check) = (&["serve", "check"][..], &["check"][..]);
    for (database, key, commands, message) in [
        (database.clone(), Some(&other_key), both, "master key"),
        (database.clone(), None, both, "master key"),
        // The header holds the schema's version at byte 60.
        (overwritten(60, &9999_u32.to_be_bytes()), Some(&key), both, "newer"),
        (overwritten(0, &[0xAA; 4096]), Some(&key), both, "damaged"),
        (database[..database.len() / 2].to_vec(), Some(&key), both, "damaged"),
        (overwritten(database.len() - 16384, &[0xAA; 16384]), Some(&key), only_check, "damaged"),
    ] {
        fs::write(&files[0], database).unwrap();
        key.map_or_else(|| fs::remove_file(&files[1]), |key| fs::write(&files[1], key)).unwrap();
        let before = contents();
        for command in commands {
            Process::spawn(&mut installation.command(command)).fails(message).await;
            assert!(contents() == before, "`{command}` changed a folder that it refused with {message:?}");
        }
    }
}

#[tokio::test]
async fn a_mistyped_folder_is_not_created_by_commands_that_only_read() {
    let installation = Installation::new();
    for command in ["check --data typo", "backup copy --data typo", "compact --data typo"] {
        Process::spawn(&mut installation.command(command)).fails("typo").await;
    }
    assert!(!installation.path("typo").exists() && !installation.path("copy").exists());
}

#[tokio::test]
async fn a_backup_that_was_cut_short_is_refused_and_can_be_run_again() {
    if !has_program("prlimit") {
        return;
    }
    let installation = Installation::new();
    let (mut server, api) = installation.serve().await;
    api.publish_many(100, |_| json!({"type": "a.b", "data": "x".repeat(20_000)})).await;
    server.stop().await;
    // The limit on a file's size ends the process with a signal, in the middle of the copy.
    let killed = installation.command_under("prlimit --core=0 --fsize=500000", "backup copy").output().await.unwrap();
    assert!(!killed.status.success());

    for command in ["serve", "check", "compact", "key create --name n --scope admin", "backup other"] {
        Process::spawn(&mut installation.command(&format!("{command} --data copy"))).fails("unfinished backup").await;
    }

    assert!(installation.run("backup copy").await.contains("100 events"));
    assert!(installation.run("check --data copy").await.contains("100 events"));
}
