//! A data folder on real disk (a temporary directory is often memory, where a sync is free), deleted when dropped.
//!
//! This is the only module that looks inside the database, for what the API cannot do or tell.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::options::Options;

pub struct Folder {
    binary: PathBuf,
    parent: TempDir,
    key: Option<String>,
    master_key: Option<String>,
}

impl Folder {
    pub fn new(options: &Options) -> Result<Self> {
        std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
        let parent = TempDir::with_prefix_in("delivery-", env!("CARGO_TARGET_TMPDIR"))?;
        Ok(Self { binary: options.binary.clone(), parent, key: None, master_key: None })
    }

    /// One whose master key comes from the environment, as a replica needs.
    pub fn with_master_key(options: &Options) -> Result<Self> {
        Ok(Self { master_key: Some(format!("{:032x}", rand::random::<u128>())), ..Self::new(options)? })
    }

    pub fn replica(&self) -> PathBuf {
        self.parent.path().join("replica")
    }

    pub fn replica_url(&self) -> String {
        format!("file://{}", self.replica().display())
    }

    /// Deletes the data, and leaves the replica.
    pub fn lose_data(&self) -> Result<()> {
        Ok(std::fs::remove_dir_all(self.parent.path().join("data"))?)
    }

    /// `hookwell ARGUMENTS --data FOLDER`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).arg("--data").arg(self.parent.path().join("data"));
        command.envs(self.master_key.iter().map(|key| ("HOOKWELL_MASTER_KEY", key)));
        command
    }

    /// Runs a command to its end and gives what it printed.
    pub fn run(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdin.take().context("no standard input")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    /// A stored key, made on first use, so that requests pay for real authentication.
    pub fn key(&mut self) -> Result<String> {
        let key = match self.key.take() {
            Some(key) => key,
            None => self.run(&["key", "create", "--name", "benchmark", "--scope", "admin"], "")?,
        };
        Ok(self.key.insert(key).clone())
    }

    /// The database's size once its log has been folded in.
    pub fn database_bytes(&self) -> Result<u64> {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.open()?.query_row(sql, [], |row| row.get(0))?)
    }

    /// Moves every event into the past. The server must be stopped.
    pub fn age_events(&self, by: Duration) -> Result<()> {
        let database = self.open()?;
        // This rewrites every event, and a journal would write them all a second time.
        database.pragma_update(None, "journal_mode", "OFF")?;
        database.execute("UPDATE events SET accepted_at = accepted_at - ?1", [i64::try_from(by.as_millis())?])?;
        Ok(database.pragma_update(None, "journal_mode", "WAL")?)
    }

    /// Makes every retry due at one moment, and says how many there are. The server must be stopped.
    pub fn reschedule_retries(&self, to: Timestamp) -> Result<usize> {
        let sql = "UPDATE deliveries SET retry_at = ?1 WHERE retry_at IS NOT NULL";
        Ok(self.open()?.execute(sql, [to.as_millisecond()])?)
    }

    pub fn events_before(&self, time: Timestamp) -> Result<usize> {
        let sql = "SELECT count(*) FROM events WHERE accepted_at < ?1";
        Ok(self.open()?.query_row(sql, [time.as_millisecond()], |row| row.get(0))?)
    }

    /// Events are numbered without gaps, and pruned from the oldest.
    pub fn oldest_event(&self) -> Result<usize> {
        Ok(self.open()?.query_row("SELECT min(key) FROM events", [], |row| row.get(0))?)
    }

    fn open(&self) -> Result<Connection> {
        Ok(Connection::open(self.parent.path().join("data/hookwell.db"))?)
    }
}
