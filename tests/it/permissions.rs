//! A file that is closed to the user is not called damaged or missing: the message has its path and the fix.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, chown},
};

use rustix::process::geteuid;

use crate::harness::*;

const KEY_CREATE: &str = "key create --name app --scope admin";

/// Runs `hookwell` so that permissions bind it, which for root means without the capabilities that override them.
fn bound(installation: &Installation, arguments: &str) -> tokio::process::Command {
    let wrapper = if geteuid().is_root() { "setpriv --bounding-set=-all --inh-caps=-all" } else { "" };
    installation.command_under(wrapper, arguments)
}

async fn served_once() -> Option<Installation> {
    if geteuid().is_root() && !has_program("setpriv") {
        return None;
    }
    let installation = Installation::new();
    installation.serve().await.0.stop().await;
    Some(installation)
}

#[tokio::test]
async fn a_wrong_mode_is_named_with_the_command_that_mends_it() {
    let Some(installation) = served_once().await else { return };
    let (writers, all) = (&["serve", KEY_CREATE][..], &["serve", KEY_CREATE, "check", "backup copy"][..]);
    for (name, mode, verb, commands) in [
        ("data", 0o500, "write to", writers),
        ("data", 0o600, "enter", all),
        ("data/hookwell.db", 0o400, "write to", writers),
        ("data/hookwell.db", 0o200, "read", all),
        ("data/hookwell.lock", 0o400, "write to", writers),
        ("data/master.key", 0o200, "read", all),
    ] {
        let path = installation.path(name).canonicalize().unwrap();
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        let mut message = String::new();
        for command in commands {
            let mut process = Process::spawn(&mut bound(&installation, command));
            process.fails(&format!("no permission to {verb} {}, ", path.display())).await;
            message = process.stderr();
            assert!(!message.contains("damaged") && !message.contains("missing"), "{message}");
        }

        let fix = message.split('`').nth(1).unwrap();
        Process::spawn(tokio::process::Command::new("sh").args(["-c", fix])).succeeds().await;
        Process::spawn(&mut bound(&installation, KEY_CREATE)).succeeds().await;
    }
}

#[tokio::test]
async fn a_key_file_and_folders_that_cannot_be_made_are_named_too() {
    let Some(installation) = served_once().await else { return };
    fs::rename(installation.path("data/master.key"), installation.path("key")).unwrap();
    fs::create_dir(installation.path("closed")).unwrap();
    let set_mode = |name, mode| fs::set_permissions(installation.path(name), Permissions::from_mode(mode)).unwrap();
    let with_key = |arguments| Process::spawn(bound(&installation, arguments).env("HOOKWELL_MASTER_KEY_FILE", "key"));

    set_mode("closed", 0o500);
    for arguments in ["serve --data closed/new/data", "backup closed/copy"] {
        with_key(arguments).fails("closed, which belongs to").await;
    }
    set_mode("key", 0o000);
    with_key("serve").fails("key, which belongs to").await;
}

#[tokio::test]
async fn a_read_only_folder_is_checked_or_else_not_called_damaged() {
    let Some(installation) = served_once().await else { return };
    installation.run("backup copy").await;
    for log in ["data/hookwell.db-wal", "data/hookwell.db-shm"] {
        fs::remove_file(installation.path(log)).ok();
    }
    let set_modes = |mode| {
        for folder in ["data", "copy"] {
            fs::set_permissions(installation.path(folder), Permissions::from_mode(mode)).unwrap();
        }
    };
    set_modes(0o500);

    Process::spawn(&mut bound(&installation, "check --data copy")).succeeds().await;
    // To read a database that has been served, SQLite makes its WAL.
    Process::spawn(&mut bound(&installation, "check")).fails("chmod u+w").await;

    set_modes(0o700);
}

/// Only root can give a folder away.
#[tokio::test]
async fn another_users_folder_is_named_with_its_owner() {
    let Some(installation) = served_once().await.filter(|_| geteuid().is_root()) else { return };
    chown(installation.path("data"), Some(4242), None).unwrap();

    for command in ["serve", "check"] {
        Process::spawn(&mut bound(&installation, command))
            .fails("as user 4242, or hand it over with `chown -R 0")
            .await;
    }
}
