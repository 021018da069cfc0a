//! The continuous replica: keeping it current, restoring from it, and guarding its history.
//!
//! A bucket client without credentials would ask the cloud's metadata address for some. So `s3://` is only ever used
//! through [`s3::S3`], which gives static ones and a loopback endpoint.

mod chaos;
mod copying;
mod history;
mod restoring;
mod s3;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use hookwell::store::database::connection::open_reader;
use rusqlite::types::Value;
use serde_json::json;
use tokio::process::Command;

use crate::harness::*;

const MASTER_KEY: &str = "the master key of the replica tests";

/// An installation and the variables that lead to its replica.
struct Site {
    installation: Installation,
    variables: Vec<(&'static str, String)>,
}

impl Site {
    /// With its replica in the folder `replica`.
    fn new() -> Self {
        let installation = Installation::new();
        let url = format!("file://{}", installation.path("replica").display());
        Self { installation, variables: vec![("HOOKWELL_REPLICA", url)] }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.installation.path(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.installation.command(arguments);
        command.env("HOOKWELL_MASTER_KEY", MASTER_KEY).envs(self.variables.clone());
        command
    }

    fn spawn(&self, arguments: &str) -> Process {
        Process::spawn(&mut self.command(arguments))
    }

    /// Starts `hookwell serve`, and waits until the replica has all that it has.
    async fn serve(&self, flags: &str) -> (Process, Api) {
        let (server, api) = self.spawn(&format!("serve {flags}")).serving().await;
        caught_up(&api).await;
        (server, api)
    }

    /// A server in this process, on a clock that the test moves.
    async fn app(&self) -> TestApp {
        let app = TestApp::with(|config| {
            config.master_key = Some(MASTER_KEY.into());
            config.replica = Some(self.variables[0].1.parse().unwrap());
        });
        let app = app.await;
        caught_up(&app).await;
        app
    }

    /// Restores into the folder `restored`, in place of the last restore, and returns the ids of its events.
    async fn restore(&self, flags: &str) -> Vec<String> {
        fs::remove_dir_all(self.path("restored")).ok();
        self.spawn(&format!("restore --data restored {flags}")).succeeds().await;
        event_ids(&self.path("restored"))
    }

    /// The size of each object in a replica that is a folder, by its name.
    fn objects(&self) -> BTreeMap<String, u64> {
        let (root, mut objects) = (self.path("replica"), BTreeMap::new());
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                match entry.metadata() {
                    Ok(found) if found.is_dir() => folders.push(entry.path()),
                    Ok(found) => {
                        objects.insert(entry.path().strip_prefix(&root).unwrap().display().to_string(), found.len());
                    }
                    Err(_) => {}
                }
            }
        }
        objects
    }

    /// The bases in such a replica.
    fn bases(&self) -> BTreeSet<String> {
        let parts = self.objects().into_keys().filter(|name| name.contains("/base/"));
        parts.map(|name| name.rsplit_once('-').unwrap().0.to_owned()).collect()
    }
}

async fn lag_seconds(api: &Api) -> f64 {
    lag_in(&api.get("/metrics").await.text)
}

fn lag_in(metrics: &str) -> f64 {
    metrics.lines().find_map(|line| line.strip_prefix("hookwell_replica_lag_seconds ")).unwrap().parse().unwrap()
}

async fn caught_up(api: &Api) {
    eventually(async || {
        ensure!(lag_seconds(api).await == 0.0, "the replica is behind");
        Ok(())
    })
    .await;
}

/// Publishes an event, and waits until the replica has it.
async fn publish_copied(api: &Api) -> String {
    let id = api.publish("a.b", json!("a secret of the customer's")).await;
    caught_up(api).await;
    id
}

/// Of the events of type `a.b`, oldest first.
fn event_ids(data: &Path) -> Vec<String> {
    let database = open_reader(&data.join("hookwell.db")).unwrap();
    let mut ids = database.prepare("SELECT id FROM events WHERE type = 'a.b' ORDER BY key").unwrap();
    let ids = ids.query_map([], |row| row.get::<_, hookwell::domain::ids::EventId>(0)).unwrap();
    ids.map(|id| id.unwrap().to_string()).collect()
}

/// Asserts that two data folders have the same rows, but for the counters that a restore moves on.
#[track_caller]
fn assert_same_rows(one: &Path, other: &Path) {
    let [one, other] = [one, other].map(|data| open_reader(&data.join("hookwell.db")).unwrap());
    let rows = |database: &rusqlite::Connection, sql: &str| -> Vec<Vec<Value>> {
        let mut statement = database.prepare(sql).unwrap();
        let columns = statement.column_count();
        let rows = statement.query_map([], |row| (0..columns).map(|column| row.get(column)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    for table in rows(&one, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'sqlite_sequence'") {
        let Value::Text(table) = &table[0] else { panic!("a name is text") };
        let all = format!("SELECT * FROM {table}");
        assert!(rows(&one, &all) == rows(&other, &all), "the rows of {table} differ");
    }
}
