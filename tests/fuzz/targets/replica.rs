//! A replica's objects: whatever their names and contents, a restore fails in words or reaches a time that one states.
//!
//! Each line is an object in a folder: its name, and then what it holds before it is compressed and sealed, as
//! four-byte numbers. A number is in hexadecimal or is `max`, and the word `cut` damages the object.

use std::{fs, sync::LazyLock};

use hookwell::{
    config::{Config, ReplicaUrl},
    crypto::seal::MasterKey,
    domain::time::Time,
    replica::restore::assemble,
};
use tokio::runtime::{Builder, Runtime};

const MAX_OBJECTS: usize = 24;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

pub fn check(input: &str) {
    // In memory where there is such a folder, since a restore syncs what it writes.
    let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let (bucket, secret) = (folder.path().join("replica"), "a master key for fuzzing".into());
    let (key, mut times) = (MasterKey::new(&secret), Vec::new());

    for line in input.lines().take(MAX_OBJECTS) {
        let (name, content) = line.split_once(' ').unwrap_or((line, ""));
        let name = name.split_inclusive(['/', '-']).map(widened).collect::<String>();
        // No other name is an object's, and these stay inside the folder.
        if name.starts_with('/') || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-".contains(&byte)) {
            continue;
        }
        let numbers = content.split(' ').filter_map(|word| u64::from_str_radix(&widened(word), 16).ok());
        let pages: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).collect();
        let mut sealed = key.seal_bytes(name.as_bytes(), zstd::bulk::compress(&pages, 1).unwrap()).unwrap();
        sealed.truncate(sealed.len() - usize::from(content.contains("cut")));
        let path = bucket.join(&name);
        // One name may be the folder of another.
        if fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, sealed)).is_ok() {
            let time = name.rsplit('-').nth(3).and_then(|word| u64::from_str_radix(word, 16).ok());
            times.extend(time.map(|millis| Time::from_millis(millis as i64)));
        }
    }

    let (replica, master_key) = (Some(ReplicaUrl::Folder(bucket)), Some(secret));
    let config = Config { replica, master_key, ..Config::new(folder.path().join("data")) };
    let reach = |until: Option<Time>| {
        let reaches = RUNTIME.block_on(assemble(&config, until)).ok()?.reaches;
        assert!(times.contains(&reaches) && until.is_none_or(|until| reaches <= until));
        Some(reaches)
    };
    if let Some(newest) = reach(None) {
        reach(Some(Time::from_millis(newest.millis().saturating_sub(1))));
    }
}

/// Mutation would hardly ever make sixteen `f`s.
fn widened(word: &str) -> String {
    if word.contains("max") {
        format!("{:x}{}", u64::MAX, word.matches(['/', '-']).collect::<String>())
    } else {
        word.to_owned()
    }
}
