//! Rounds of publishing, pruning, erasing and commands, ended by SIGKILL and the loss of the data folder, with a bucket
//! that fails at random. `HOOKWELL_CHAOS_ROUNDS` sets how many, and `HOOKWELL_CHAOS_SEED` what happens in them.

use std::{
    cell::RefCell,
    collections::HashSet,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use rusqlite::config::DbConfig;
use tokio::time::sleep;

use super::{s3::S3, *};

/// What a round's publishers have been told.
#[derive(Default)]
struct Promises {
    /// Events that got a 202, and when.
    accepted: Vec<(String, Instant)>,
    /// The metric has said that the replica has everything from before this.
    copied_before: Option<Instant>,
}

impl Promises {
    fn copied(&self) -> impl Iterator<Item = &String> {
        self.accepted.iter().filter(|(_, at)| Some(*at) < self.copied_before).map(|(id, _)| id)
    }
}

/// Keeps a server busy for ever.
async fn work(site: &Site, api: &Api, promises: &RefCell<Promises>) {
    let publish = async {
        for n in 0_usize.. {
            let data = format!("{n} ").repeat(if n % 16 == 0 { 40_000 } else { 1 + n * 37 % 300 });
            let id = api.publish("a.b", json!(data)).await;
            promises.borrow_mut().accepted.push((id, Instant::now()));
            sleep(SECOND / 100).await;
        }
    };
    let erase = async {
        loop {
            api.publish_many(20, |n| json!({"type": "doomed", "data": "x".repeat(n * 500), "tags": ["doomed"]})).await;
            api.post("T/erasures", json!({"tag": "doomed"})).await.expect(200);
            sleep(SECOND / 2).await;
        }
    };
    let command = async {
        loop {
            site.spawn("key create --name beside --scope event:read").succeeds().await;
            sleep(SECOND / 5).await;
        }
    };
    let scrape = async {
        loop {
            let asked_at = Instant::now();
            // The server's times are in whole milliseconds.
            let lag = Duration::from_secs_f64(lag_seconds(api).await + 0.002);
            let copied_before = &mut promises.borrow_mut().copied_before;
            *copied_before = asked_at.checked_sub(lag).max(*copied_before);
        }
    };
    tokio::join!(publish, erase, command, scrape);
}

/// Makes the events from before this round old enough for the server to prune.
fn age(site: &Site) {
    let database = rusqlite::Connection::open(site.path("data/hookwell.db")).unwrap();
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    database.execute_batch("PRAGMA wal_autocheckpoint = 0; UPDATE events SET accepted_at = 0").unwrap();
}

async fn rounds(site: &Site, set_failing: impl Fn(bool)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (rounds, seed) = (setting("HOOKWELL_CHAOS_ROUNDS", 4), setting("HOOKWELL_CHAOS_SEED", 1));
    let mut rng = StdRng::seed_from_u64(seed);
    let (mut owed, mut promised) = (HashSet::new(), 0);
    // With a bucket that works, and with one that fails.
    let mut largest_loss = [Duration::ZERO; 2];
    site.serve("").await.0.kill().await;

    for round in 0..rounds {
        let (is_flaky, promises) = (round % 2 == 1, RefCell::<Promises>::default());
        if round % 3 == 2 {
            age(site);
            owed.clear();
        }
        let mut killed_at = Instant::now();
        for _ in 0..rng.random_range(1..=2) {
            let (mut server, api) = site.spawn("serve").serving().await;
            // Most kills wait until something new is promised. The others may come during the first base.
            let (waits, more) = (rng.random_bool(0.8), Duration::from_millis(rng.random_range(0..1500)));
            let life = async {
                let before = promises.borrow().copied().count();
                eventually(async || {
                    ensure!(!waits || promises.borrow().copied().count() > before, "{}", server.stderr());
                    Ok(())
                })
                .await;
                sleep(more).await;
            };
            let weather = async {
                loop {
                    set_failing(is_flaky && rng.random_bool(0.5));
                    sleep(Duration::from_millis(rng.random_range(50..600))).await;
                }
            };
            tokio::select! {
                () = life => {}
                () = work(site, &api, &promises) => {}
                () = weather => {}
            }
            killed_at = Instant::now();
            server.kill().await;
        }
        set_failing(false);
        fs::remove_dir_all(site.path("data")).unwrap();

        site.spawn("restore").succeeds().await;

        site.spawn("check").succeeds().await;
        let (restored, promises) = (HashSet::from_iter(event_ids(&site.path("data"))), promises.into_inner());
        promised += promises.copied().count();
        owed.extend(promises.copied().cloned());
        let broken: Vec<_> = owed.difference(&restored).collect();
        assert!(broken.is_empty(), "round {round} of seed {seed} lost {} that were reported as copied", broken.len());
        let first_lost = promises.accepted.iter().find(|(id, _)| !restored.contains(id));
        let largest = &mut largest_loss[usize::from(is_flaky)];
        *largest = first_lost.map_or(*largest, |(_, at)| (killed_at - *at).max(*largest));
    }
    assert!(promised > 0);
    let [working, failing] = largest_loss;
    println!(
        "{rounds} rounds: all {promised} events that were reported as copied were restored. The largest loss was \
         {working:.2?} with a bucket that worked, and {failing:.2?} with one that failed."
    );
}

#[tokio::test]
async fn on_a_folder_every_restore_is_whole_and_has_what_was_reported_as_copied() {
    let site = Site::new();
    // The replica is reached through a link, which leads to a file while it is failing.
    fs::create_dir(site.path("volume")).unwrap();
    fs::write(site.path("file"), "").unwrap();
    let set_failing = |is_failing| {
        std::os::unix::fs::symlink(if is_failing { "file" } else { "volume" }, site.path("link")).unwrap();
        fs::rename(site.path("link"), site.path("replica")).unwrap();
    };
    set_failing(false);
    rounds(&site, set_failing).await;
}

#[tokio::test]
async fn on_s3_every_restore_is_whole_and_has_what_was_reported_as_copied() {
    let mut site = Site::new();
    let Some(s3) = S3::start(&mut site).await else { return };
    rounds(&site, |is_failing| s3.fail(if is_failing { 40 } else { 0 })).await;
}
