//! `hookwell key list` and `hookwell key revoke`.

use serde_json::json;

use super::*;

#[tokio::test]
async fn a_key_that_is_in_use_is_refused_as_soon_as_it_has_been_revoked() {
    let installation = Installation::new();
    let (_server, api) = installation.serve().await;
    let (leaked, kept) = (api.new_key(&["event:read"], &["default"]).await, api.new_key(&["admin"], &[]).await);
    for _ in 0..60 {
        api.new_key(&["metrics:read"], &[]).await;
    }
    let listed: Value = serde_json::from_str(&installation.run("key list --json").await).unwrap();
    assert_eq!(listed, json!(api.list("/api/v1/keys").await));
    let (id, table) = (text(&listed[61]["id"]), installation.run("key list").await);
    let row = Vec::from_iter(table.lines().last().unwrap().split_whitespace());
    assert_eq!(row, [&id, &leaked.key.as_ref().unwrap()[..12], "test", "event:read", "default", "-", "-"]);

    leaked.read("T/events").await;
    let revoke = format!("key revoke {id}");
    tokio::select! {
        said = installation.run(&revoke) => assert!(said.contains(&id)),
        () = async { loop { _ = leaked.get("T/events").await; } } => {}
    }

    leaked.get("T/events").await.refused(401, "revoked");
    assert_has(&kept.read("/api/v1/audit?actor=cli").await, json!({"items": [{"action": "key.revoke", "target": id}]}));
    Process::spawn(&mut installation.command(&revoke)).fails("no such API key").await;
}

#[tokio::test]
async fn a_mistyped_folder_is_not_made_and_does_not_pass_for_one_without_keys() {
    let installation = Installation::new();

    Process::spawn(&mut installation.command("key list")).fails("data").await;

    assert!(!installation.path("data").exists());
}

#[tokio::test]
async fn a_key_for_a_tenants_uid_is_told_the_id() {
    let installation = Installation::new();
    let (_server, api) = installation.serve().await;
    api.post("/api/v1/tenants", json!({"id": "c-1", "uid": "acme"})).await.expect(201);

    let mut create = Process::spawn(&mut installation.command("key create --name a --scope event:read --tenant acme"));

    create.succeeds().await;
    assert!(create.stderr().contains("It is the uid of c-1"), "{}", create.stderr());
}
