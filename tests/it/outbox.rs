//! `examples/outbox.py`, between a real PostgreSQL and the built binary.

use std::{
    fs,
    net::TcpListener,
    os::unix::fs::chown,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::*;

/// The user and group `nobody`, since PostgreSQL does not run as root.
const NOBODY: u32 = 65534;

struct Postgres {
    url: String,
    server: Process,
    _folder: TempDir,
}

impl Postgres {
    async fn start() -> Self {
        let (folder, is_root) = (TempDir::new().unwrap(), rustix::process::geteuid().is_root());
        if is_root {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let run = |program: &str, arguments: &str| {
            let mut command = Command::new(program);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            Process::spawn(command.args(arguments.split(' ')).current_dir(&folder).env("LC_ALL", "C"))
        };
        run("initdb", "-D data --username test --auth trust --encoding UTF8 --no-sync").succeeds().await;
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = run("postgres", &format!("-D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories="));
        eventually(async || {
            ensure!(server.stderr().contains("ready to accept connections"), "{}", server.stderr());
            Ok(())
        })
        .await;
        Self { url: format!("postgresql://test@127.0.0.1:{port}/postgres"), server, _folder: folder }
    }

    fn begin(&self, sql: &str) -> Process {
        Process::spawn(Command::new("psql").args([&self.url, "--no-psqlrc", "-qtA", "--command", sql]))
    }

    async fn query(&self, sql: &str) -> String {
        self.begin(sql).succeeds().await.trim().to_owned()
    }

    async fn until(&self, condition: &str) {
        eventually(async || {
            ensure!(self.query(&format!("SELECT {condition}")).await == "t", "not so: {condition}");
            Ok(())
        })
        .await;
    }

    /// Lets rows be read and locked, but not deleted, until [`Self::allow_deletes`].
    async fn block_deletes(&self) -> Process {
        let blocker = self.begin("LOCK TABLE outbox IN SHARE MODE; SELECT pg_sleep(600)");
        self.until("count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").await;
        blocker
    }

    async fn allow_deletes(&self) {
        self.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").await;
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[tokio::test]
async fn each_row_becomes_one_event_though_the_relay_and_the_server_are_killed() {
    const ROWS: usize = 3000;
    if !has_program("initdb") || !has_program("psql") || !has_python_tools() {
        return;
    }
    let (installation, mut postgres) = (Installation::new(), Postgres::start().await);
    let (mut server, api) = installation.serve().await;
    let tenants = [api.new_tenant("t0").await, api.new_tenant("t1").await, api.new_tenant("t2").await];
    let key = api.new_key(&["event:publish"], &[]).await.key.unwrap();
    postgres.query(&fs::read_to_string(in_project("examples/outbox.sql")).unwrap()).await;
    let insert = |first: usize, last: usize| {
        format!(
            r#"INSERT INTO outbox (tenant_id, type, data)
               SELECT 't' || n % 3, 'a.b', format('{{"n":  %s, "é": 1.50}}', n)::json FROM generate_series({first}, {last}) n"#
        )
    };
    let url = postgres.url.clone();
    let start_relay = || {
        let mut python = Command::new(in_project(".ci/venv/bin/python"));
        python.arg(in_project("examples/outbox.py")).env_clear();
        Process::spawn(python.envs([
            ("DATABASE_URL", &url),
            ("HOOKWELL_SERVER", &api.base),
            ("HOOKWELL_API_KEY", &key),
        ]))
    };
    postgres.query(&insert(1, 1700)).await;
    postgres.query(&format!("BEGIN; {}; ROLLBACK", insert(9001, 9010))).await;
    postgres.query("INSERT INTO outbox (tenant_id, type, data) VALUES ('nobody', 'a.b', '{}')").await;
    postgres.query(&insert(1701, ROWS)).await;

    // Both die at the worst moment: Hookwell has accepted a batch, and its rows are still there.
    let _blocker = postgres.block_deletes().await;
    let mut relay = start_relay();
    postgres.until("count(*) = 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'DELETE%'").await;
    assert!(!tenants[0].list("T/events").await.is_empty());
    relay.kill().await;
    server.kill().await;
    postgres.allow_deletes().await;
    assert_eq!(postgres.query("SELECT count(*) FROM outbox").await, (ROWS + 1).to_string());

    // Two relays, which find no server at first.
    let relays = [start_relay(), start_relay()];
    relays[0].log_line("Trying again").await;
    let mut serve = installation.command("serve");
    let _server = Process::spawn(serve.env("HOOKWELL_LISTEN", api.base.trim_start_matches("http://"))).serving().await;
    postgres.until("count(*) = 0 FROM outbox WHERE refusal IS NULL").await;

    assert!(postgres.query("SELECT tenant_id, refusal FROM outbox").await.starts_with("nobody|`events["));
    for (remainder, tenant) in tenants.iter().enumerate() {
        let (mut numbers, mut path) = (Vec::new(), "T/feed?limit=250".to_owned());
        loop {
            let page = tenant.read(&path).await;
            if page["items"] == json!([]) {
                break;
            }
            numbers.extend(page["items"].as_array().unwrap().iter().map(|item| item["data"]["object"]["n"].clone()));
            path = format!("T/feed?limit=250&after={}", text(&page["cursor"]));
        }
        let expected: Vec<_> = (1..=ROWS).filter(|n| n % 3 == remainder).collect();
        assert_eq!(json!(numbers), json!(expected));
    }
    assert!(tenants[1].get("T/feed?limit=1").await.text.contains(r#"{"n":  1, "é": 1.50}"#));
    drop(relays);
    postgres.server.stop().await;
}
