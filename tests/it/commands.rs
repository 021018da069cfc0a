//! The binary's commands, flags and environment.

use std::fs;

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_key_made_beside_a_running_server_works_at_once() {
    let installation = Installation::new();
    let (_server, admin) = installation.serve().await;
    let acme = admin.new_tenant("acme").await;

    let printed = installation.run("key create --name ci --scope event:publish --scope event:read --tenant acme").await;

    let api = acme.with_key(printed.strip_suffix('\n').unwrap());
    assert_eq!([api.publish("a.b", json!(1)).await], *api.column("T/events", "id").await);
    api.get("T/webhooks").await.refused(403, "webhook:read");
    api.in_tenant("default").get("T/events").await.refused(403, "");
    assert_eq!(admin.list("/api/v1/audit").await.len(), 2);
    Process::spawn(&mut installation.command("key create --name ci --scope everything")).fails("everything").await;
}

#[tokio::test]
async fn a_key_can_be_made_before_the_first_start_and_bare_hookwell_serves() {
    let installation = Installation::new();
    let key = installation.run("key create --name first --scope admin").await;

    let (_server, api) = Process::spawn(installation.command("").env_remove("HOOKWELL_ADMIN_KEY")).serving().await;

    assert_eq!(api.with_key(key.trim()).column("/api/v1/keys", "name").await, ["first"]);
}

#[tokio::test]
async fn a_mistyped_data_folder_does_not_pass_unnoticed() {
    let installation = Installation::new();
    let mut reset = installation.command("user reset-password --email owner@example.com --data dta");
    Process::spawn(reset.env("HOOKWELL_PASSWORD_STDIN", "1")).fails("Check --data").await;
    assert!(!installation.path("dta").exists());

    for is_new in [true, false] {
        let mut create = Process::spawn(&mut installation.command("key create --name ci --scope admin --data dta"));
        create.succeeds().await;
        assert_eq!(create.stderr().contains("Created the data folder"), is_new, "{}", create.stderr());
    }
}

#[tokio::test]
async fn every_command_gives_the_same_version() {
    for command in ["", "serve", "key create"] {
        let printed = Installation::new().run(&format!("{command} --version")).await;
        assert_eq!(printed, concat!("hookwell ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[tokio::test]
async fn every_flag_is_also_a_variable_and_the_flag_wins() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let help = installation.run("serve --help").await;
    let flags = "data listen public-url default-profile retention-days max-payload-bytes allow-http allow-network \
        ca-file trusted-proxy strict-catalog hold log-format";
    for flag in flags.split(' ') {
        let variable = format!("HOOKWELL_{}", flag.to_uppercase().replace('-', "_"));
        assert!(help.contains(&format!("--{flag}")) && help.contains(&variable), "{flag} in {help}");
    }
    assert!(!help.contains(ADMIN_KEY));

    let mut command = installation.command("serve --retention-days 5");
    command.envs([
        ("HOOKWELL_DATA", "nested/elsewhere"),
        ("HOOKWELL_RETENTION_DAYS", "9"),
        ("HOOKWELL_DEFAULT_PROFILE", "nerova"),
        ("HOOKWELL_MAX_PAYLOAD_BYTES", "2000"),
        ("HOOKWELL_ALLOW_NETWORK", "::1/128,127.0.0.1/32"),
        ("HOOKWELL_STRICT_CATALOG", "false"),
    ]);
    let (_server, api) = Process::spawn(&mut command).serving().await;

    assert!(installation.path("nested/elsewhere/hookwell.db").exists());
    assert_eq!(api.read("T/webhooks/stats").await["retentionDays"], 5);
    assert_eq!(api.read(api.subscribe(&receiver, json!({})).await.path).await["profile"], "nerova");
    api.post("T/events", json!({"type": "a.b", "data": "x".repeat(2000)})).await.refused(413, "2000");
    api.publish("a.b", json!(1)).await;
}

#[tokio::test]
async fn bad_settings_stop_start_up_by_name() {
    for (variable, value, message) in [
        ("HOOKWELL_ADMIN_KEY", "too-short", "HOOKWELL_ADMIN_KEY"),
        ("HOOKWELL_MASTER_KEY_FILE", "missing.txt", "missing.txt"),
        ("HOOKWELL_ALLOW_NETWORK", "loopback", "--allow-network"),
        ("HOOKWELL_RETENTION_DAYS", "0", "--retention-days"),
        ("HOOKWELL_DEFAULT_PROFILE", "unheard-of", "unheard-of"),
        ("HOOKWELL_CA_FILE", "missing.pem", "missing.pem"),
        ("HOOKWELL_LOG_FORMAT", "xml", "--log-format"),
    ] {
        Process::spawn(Installation::new().command("serve").env(variable, value)).fails(message).await;
    }
    let occupant = Receiver::start();
    let taken = occupant.address.to_string();
    Process::spawn(Installation::new().command("serve").env("HOOKWELL_LISTEN", &taken)).fails(&taken).await;
}

#[tokio::test]
async fn keys_are_read_from_files_as_editors_save_them() {
    let installation = Installation::new();
    let master_key = "a master key that is kept outside the data folder";
    fs::write(installation.path("admin.txt"), format!("\u{feff}{ADMIN_KEY}\r\n")).unwrap();
    fs::write(installation.path("master.txt"), format!("{master_key}\n")).unwrap();
    let files = [("HOOKWELL_ADMIN_KEY_FILE", "admin.txt"), ("HOOKWELL_MASTER_KEY_FILE", "master.txt")];

    let mut command = installation.command("serve");
    let (mut server, api) = Process::spawn(command.env_remove("HOOKWELL_ADMIN_KEY").envs(files)).serving().await;

    api.subscribe(&Receiver::start(), json!({})).await;
    server.stop().await;
    Process::spawn(installation.command("check").env("HOOKWELL_MASTER_KEY", master_key)).succeeds().await;
    Process::spawn(&mut installation.command("serve")).fails("master key").await;
    assert!(!installation.path("data/master.key").exists());
}

#[tokio::test]
async fn healthcheck_passes_only_for_a_ready_server() {
    let (installation, closed, unready) = (Installation::new(), ClosedPort::new(), Receiver::answering(503));
    let (_server, api) = installation.serve().await;
    let check = |address: &str| Process::spawn(installation.command("healthcheck").env("HOOKWELL_LISTEN", address));

    check(api.base.trim_start_matches("http://")).succeeds().await;
    check(&closed.address().to_string()).fails("no server").await;
    check(&unready.address.to_string()).fails("not ready").await;
}

#[tokio::test]
async fn listen_verifies_prints_and_forwards() {
    let (installation, behind) = (Installation::new(), Receiver::start());
    let (_server, api) = installation.serve().await;
    let secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    let mut listener = Process::spawn(
        &mut installation.command(&format!("listen --port 0 --secret {secret} --forward {}", behind.url())),
    );
    let url = listener.url().await;
    let ours = api.subscribe(&behind, json!({"url": url, "secret": secret})).await;
    let forged = api.subscribe(&behind, json!({"url": url})).await;

    let event = api.publish("a.b", json!({"n": 1})).await;

    api.delivery(&ours, &event, json!({"status": "succeeded"})).await;
    api.delivery(&forged, &event, json!({"status": "retrying", "cause": "http_status"})).await;
    listener.line(&event).await;
    behind.stays_at(1).await;
    behind.request(1).await.assert_signed("hookwell-signature", &[secret]);
}

#[tokio::test]
async fn the_demo_shows_a_healthy_a_flaky_and_a_dead_receiver() {
    let installation = Installation::new();
    let mut command = installation.command("demo");
    command.env_remove("HOOKWELL_ALLOW_HTTP").env_remove("HOOKWELL_ALLOW_NETWORK").env("TMPDIR", installation.path(""));
    let (mut demo, api) = Process::spawn(&mut command).serving().await;

    assert!(demo.line("healthy  evt_").await.ends_with("verified"));
    demo.line("succeeded on retry").await;
    demo.line("dead-lettered, and the endpoint is paused").await;

    let api = api.with_key(demo.line("API key").await.rsplit(' ').next().unwrap());
    assert_eq!(api.read("T/webhooks/catalog").await["events"].as_array().unwrap().len(), 19);
    demo.stop().await;
    assert_eq!(fs::read_dir(installation.path("")).unwrap().count(), 0, "it leaves nothing behind");
}

/// Compose and environment files give a variable that was not filled in as an empty one.
#[tokio::test]
async fn an_empty_variable_is_unset_unless_the_default_could_do_harm() {
    let installation = Installation::new();
    let harmless = "PUBLIC_URL DEFAULT_PROFILE MAX_PAYLOAD_BYTES ALLOW_HTTP ALLOW_NETWORK CA_FILE TRUSTED_PROXY \
        STRICT_CATALOG HOLD LOG_FORMAT";
    let empty = harmless.split(' ').map(|name| (format!("HOOKWELL_{name}"), ""));
    let (_server, api) = Process::spawn(installation.command("").envs(empty)).serving().await;
    let endpoint = json!({"url": "http://127.0.0.1/", "eventFilters": ["*"]});
    api.post("T/webhooks", endpoint).await.problem(400, "https_required");

    for (command, variable, message) in [
        ("serve", "HOOKWELL_DATA", "--data"),
        ("serve", "HOOKWELL_RETENTION_DAYS", "--retention-days"),
        ("key create --name ci --scope event:read", "HOOKWELL_TENANT", "tenants"),
    ] {
        Process::spawn(installation.command(command).env(variable, "")).fails(message).await;
    }
}
