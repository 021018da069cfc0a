//! The commands that call a running server, as the built binary.

mod following;
mod keys;
mod outage;
mod publish;

use std::{io::Write, process::Stdio};

use serde_json::Value;
use tokio::process::Command;

use crate::harness::*;

/// `hookwell` with these arguments, in a shell that knows the client's server and key.
fn command(api: &Api, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hookwell"));
    command
        .args(arguments)
        .env_clear()
        .env("HOOKWELL_SERVER", &api.base)
        .envs(api.key.iter().map(|key| ("HOOKWELL_API_KEY", key)));
    command
}

fn run(api: &Api, arguments: &[&str]) -> Process {
    Process::spawn(&mut command(api, arguments))
}

fn run_on(api: &Api, arguments: &[&str], input: impl AsRef<[u8]>) -> Process {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_ref()).unwrap();
    Process::reading(&mut command(api, arguments), Stdio::from(file.reopen().unwrap()))
}

async fn printed(mut process: Process) -> Value {
    serde_json::from_str(&process.succeeds().await).unwrap()
}

/// A client of a receiver that stands in for a server.
fn at(api: &Api, receiver: &Receiver) -> Api {
    let mut api = api.clone();
    api.base = format!("http://{}", receiver.address);
    api
}

#[tokio::test]
async fn every_command_fails_with_the_servers_own_message() {
    let (app, nowhere) = (TestApp::start().await, ClosedPort::new());
    let (weak, forward) = (app.new_key(&["metrics:read"], &[]).await, format!("http://{}", nowhere.address()));
    for arguments in [
        &["publish", "a.b", "1"][..],
        &["publish", "a.b", "1", "--lines"],
        &["tail"],
        &["endpoint", "list"],
        &["endpoint", "resume", "wh_1"],
        &["redrive", "dlv_1"],
        &["recover", "wh_1", "--since", "2h"],
        &["listen", "--forward", &forward],
    ] {
        run(&app.without_key(), arguments).fails("HOOKWELL_API_KEY is not set").await;
        run(&app.with_key("hwk_wrong"), arguments).fails("This API key is unknown or revoked").await;
        run(&weak, arguments).fails("This needs a key with the scope").await;
        let mut in_another_tenant = run(&app, &[arguments, &["--tenant", "a/../b?"]].concat());
        in_another_tenant.fails("There is no such tenant").await;
        assert_eq!(in_another_tenant.stdout(), "");
    }
}

#[tokio::test]
async fn habits_from_curl_are_refused_before_anything_is_sent() {
    let app = TestApp::start().await;
    run_on(&app, &["publish", "a.b", "--data", "{}"], "1").fails("after its type").await;
    run(&app, &["listen", "--forward", "localhost:3000/hook"]).fails("expected a URL such as").await;
    assert!(app.list("T/events").await.is_empty());
}

#[tokio::test]
async fn a_wrong_server_is_named_as_the_cause_and_gets_no_second_request() {
    let (app, elsewhere) = (TestApp::start().await, Receiver::start());
    let url = elsewhere.url();
    for (answer, message) in [
        (Answer::response(200, &[], "<html>"), "not as Hookwell's API does"),
        (Answer::response(404, &[], "<html>"), "not as Hookwell's API does"),
        (Answer::response(308, &[("location", &url)], ""), "redirects to"),
    ] {
        let stranger = Receiver::scripted(move |_| answer.clone());
        run(&at(&app, &stranger), &["endpoint", "list"]).fails(message).await;
        assert_eq!((stranger.count(), elsewhere.count()), (1, 0));
    }
    run(&app, &["tail", "--server", "localhost:8080"]).fails("expected a URL such as").await;
    run(&app, &["endpoint", "list", "--server", &format!("{}/", app.base)]).succeeds().await;
}
