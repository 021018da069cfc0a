//! `hookwell import svix`, from a stand-in that pages, throttles and answers as Svix's servers do.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::*;

/// What the stand-in has at each path under `/api/v1`. An array is a list, which it serves one item to a page.
type Contents = Arc<Mutex<HashMap<String, Value>>>;

struct StandIn {
    server: Receiver,
    contents: Contents,
}

impl StandIn {
    fn start() -> Self {
        let (contents, mut requests) = (Contents::default(), 0);
        let shared = contents.clone();
        let server = Receiver::scripted(move |request| {
            let target = request.line.strip_prefix("GET /api/v1/").unwrap().split(' ').next().unwrap();
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            requests += 1;
            let body = match shared.lock().get(path) {
                _ if request.header("authorization") != "Bearer sk_token" => return Answer::status(401),
                _ if requests % 7 == 0 => return Answer::response(429, &[("retry-after", "0")], ""),
                None => return Answer::status(404),
                Some(Value::Array(items)) => {
                    let at = query.split_once("iterator=").map_or(0, |(_, at)| at.parse().unwrap());
                    json!({"data": Vec::from_iter(items.get(at)), "iterator": (at + 1).to_string(), "done": at + 1 >= items.len()})
                }
                Some(body) => body.clone(),
            };
            Answer::response(200, &[], body.to_string())
        });
        let stand_in = Self { server, contents };
        stand_in.set(
            "event-type",
            json!([{"name": "a.b", "description": "Old", "archived": true, "schemas": {"1": {"type": "string"}}}]),
        );
        stand_in.set("app", json!([{"id": "app_1", "uid": "acme", "name": "Acme"}, {"id": "app_2", "name": "Empty"}]));
        stand_in.set("app/app_2/endpoint", json!([]));
        stand_in
    }

    fn set(&self, path: &str, value: Value) {
        self.contents.lock().insert(path.to_owned(), value);
    }

    /// Gives `app_1` these endpoints, each with a secret and no header.
    fn set_endpoints(&self, endpoints: Value) {
        for id in endpoints.as_array().unwrap().iter().map(|endpoint| text(&endpoint["id"])) {
            self.set(&format!("app/app_1/endpoint/{id}/secret"), json!({"key": SECRET}));
            self.set(&format!("app/app_1/endpoint/{id}/headers"), json!({"headers": {}, "sensitive": []}));
        }
        self.set("app/app_1/endpoint", endpoints);
    }

    fn import(&self, installation: &Installation, token: &str, flags: &str) -> Process {
        let command = format!("import svix --from http://{} {flags}", self.server.address);
        Process::spawn(installation.command(&command).env("SVIX_AUTH_TOKEN", token))
    }
}

fn assert_signed_with(request: &Request, secret: &str) {
    standardwebhooks::Webhook::new(secret).unwrap().verify(request.body.as_bytes(), &request.headers).unwrap();
}

#[tokio::test]
async fn a_running_server_sends_as_svix_did_under_the_old_ids_and_follows_later_imports() {
    let (svix, installation, old, new) = (StandIn::start(), Installation::new(), Receiver::start(), Receiver::start());
    let main = json!({"id": "ep_1", "uid": "main", "url": old.url(), "filterTypes": ["a.b"], "channels": ["eu"], "rateLimit": 50});
    let off = json!({"id": "ep_2", "url": old.url(), "disabled": true});
    svix.set_endpoints(json!([main, off]));
    let headers = json!({"headers": {"X-Team": "billing"}, "sensitive": ["Authorization"]});
    svix.set("app/app_1/endpoint/ep_1/headers", headers.clone());

    assert!(svix.import(&installation, "sk_token", "--dry-run").succeeds().await.contains("Endpoints:    2 new"));
    assert!(!installation.path("data").exists());
    let (_server, api) = installation.serve().await;
    svix.import(&installation, "sk_token", "--dry-run").succeeds().await;
    assert_eq!(column(&api.read("/api/v1/app").await, "id"), ["default"]);
    assert_eq!(api.read("T/webhooks/catalog").await["events"], json!([]));

    let said = svix.import(&installation, "sk_token", "").succeeds().await;
    assert!(said.contains("Endpoint ep_1 of app_1: Svix hides the value of the header Authorization"), "{said}");
    assert_has(&api.read("/api/v1/app/app_1/endpoint/ep_1").await, main.clone());
    assert_eq!(old.count(), 0);
    let typed = json!({"headers": {"Authorization": "Bearer typed"}});
    patch(&api, &format!("{MAIN}/headers"), typed).await.expect(204);
    let first = send(&api, json!({"channels": ["eu"]})).await;
    let request = old.request(1).await;
    assert_signed_with(&request, SECRET);
    assert_eq!((request.header("svix-id"), request.header("x-team")), (&*first, "billing"));
    api.until(format!("{ACME}/attempt/msg/{first}"), json!({"data": [{"endpointId": "ep_1"}]})).await;
    let said = svix.import(&installation, "sk_token", "").succeeds().await;
    assert!(said.matches("0 new, 0 changed").count() == 3 && !said.contains("Authorization"), "{said}");

    let rotated = SECRET.replace("MTIz", "NDU2");
    svix.set_endpoints(json!([merged(main, json!({"url": new.url(), "channels": null}))]));
    svix.set("app/app_1/endpoint/ep_1/headers", headers);
    svix.set("app/app_1/endpoint/ep_1/secret", json!({"key": format!("whsec_{rotated}")}));
    svix.set("event-type", json!([{"name": "a.b", "description": "Back"}]));
    assert!(
        svix.import(&installation, "sk_token", "")
            .succeeds()
            .await
            .contains("0 new, 1 changed, 0 unchanged, 1 deleted")
    );
    send(&api, json!({})).await;
    let request = new.request(1).await;
    [SECRET, &rotated].into_iter().for_each(|secret| assert_signed_with(&request, secret));
    assert_eq!((request.header("authorization"), old.count()), ("Bearer typed", 1));
    assert_has(&api.read("T/webhooks/catalog").await, json!({"events": [{"description": "Back"}]}));
    api.get(format!("{ACME}/endpoint/ep_2")).await.expect(404);
}

#[tokio::test]
async fn what_cannot_be_brought_is_listed_and_fails_the_command_while_the_rest_arrives() {
    let (svix, installation, receiver) = (StandIn::start(), Installation::new(), Receiver::start());
    let endpoint = |id: &str| json!({"id": id, "url": receiver.url()});
    let private = json!({"id": "ep_private", "url": "https://10.0.0.1/hook"});
    svix.set_endpoints(json!([private, endpoint("ep_keyed"), endpoint("ep_shaped"), endpoint("ep_plain")]));
    svix.set("app/app_1/endpoint/ep_keyed/secret", json!({"key": format!("whpk_{SECRET}")}));
    svix.set("app/app_1/endpoint/ep_shaped/transformation", json!({"enabled": true, "code": "function handler() {}"}));
    svix.set(
        "app",
        json!([{"id": "app_1", "uid": "acme", "name": "Acme"}, {"id": "app_2", "uid": "hookwell", "name": "Clash"}]),
    );
    svix.import(&installation, "sk_wrong", "").fails("SVIX_AUTH_TOKEN").await;

    let mut import = svix.import(&installation, "sk_token", "");
    import.fails("not every endpoint").await;
    let said = import.stdout();
    for (what, why) in [
        ("ep_private", "--allow-network"),
        ("ep_keyed", "asymmetric"),
        ("ep_shaped", "transformation"),
        ("app_2", "uid"),
    ] {
        assert!(said.lines().any(|line| line.contains(what) && line.contains(why)), "{said}");
    }
    assert!(!format!("{said}{}", import.stderr()).contains(SECRET));
    let (_server, api) = installation.serve().await;
    let brought = json!([{"importedId": "ep_plain", "status": "active"}, {"importedId": "ep_shaped", "status": "paused", "skipping": false}]);
    assert_has(&api.in_tenant("app_1").read("T/webhooks").await, brought);
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn a_uid_that_an_import_has_moved_never_leads_to_the_application_that_had_it() {
    for first_use in ["read", "publish"] {
        let (svix, installation, receiver) = (StandIn::start(), Installation::new(), Receiver::start());
        svix.set_endpoints(json!([{"id": "ep_1", "url": receiver.url()}]));
        let (_server, api) = installation.serve().await;
        svix.import(&installation, "sk_token", "").succeeds().await;
        send(&api, json!({})).await;

        svix.set("app", json!([{"id": "app_1", "name": "Acme"}, {"id": "app_2", "uid": "acme", "name": "Empty"}]));
        svix.import(&installation, "sk_token", "").succeeds().await;

        match first_use {
            "read" => assert_eq!(api.read(ACME).await["id"], "app_2"),
            _ => drop(api.post(format!("{ACME}/msg"), json!({"eventType": "a.b", "payload": {}})).await),
        }
        send(&api, json!({})).await;
        assert_eq!(column(&api.read("/api/v1/app/app_1/msg").await, "id").len(), 1, "{first_use}");
    }
}

#[tokio::test]
async fn the_token_can_be_in_a_file_and_ranges_are_read_as_the_server_reads_them() {
    let (svix, installation) = (StandIn::start(), Installation::new());
    svix.set("app", json!([]));
    std::fs::write(installation.path("token"), "sk_token\n").unwrap();
    let command = format!("import svix --from http://{} --allow-network 127.0.0.1,", svix.server.address);

    Process::spawn(installation.command(&command).env("SVIX_AUTH_TOKEN_FILE", "token")).succeeds().await;
}

#[tokio::test]
async fn a_later_import_lists_the_endpoints_that_it_leaves_unlike_those_in_svix() {
    let (svix, installation, receiver) = (StandIn::start(), Installation::new(), Receiver::start());
    svix.set_endpoints(
        json!([{"id": "ep_refused", "url": receiver.url()}, {"id": "ep_shaped", "url": receiver.url()}]),
    );
    let transformation = "app/app_1/endpoint/ep_shaped/transformation";
    svix.set(transformation, json!({"enabled": true, "code": "function handler() {}"}));
    svix.import(&installation, "sk_token", "").fails("not every endpoint").await;
    svix.set(transformation, json!({"enabled": false}));
    svix.set("app/app_1/endpoint/ep_refused/headers", json!({"headers": {"User-Agent": "ours"}}));

    let mut import = svix.import(&installation, "sk_token", "");

    import.fails("not every endpoint").await;
    let said = import.stdout();
    for (what, why) in [("ep_refused", "stays in use"), ("ep_shaped", "Resume it")] {
        assert!(said.lines().any(|line| line.contains(what) && line.contains(why)), "{said}");
    }
}

#[tokio::test]
async fn a_dry_run_does_not_migrate_an_earlier_releases_folder() {
    let (svix, installation) = (StandIn::start(), Installation::new());
    let released = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/1.0/folder");
    std::fs::create_dir(installation.path("data")).unwrap();
    for name in ["hookwell.db", "hookwell.db-wal", "master.key"] {
        std::fs::copy(released.join(name), installation.path("data").join(name)).unwrap();
    }

    svix.import(&installation, "sk_token", "--dry-run").fails("schema is not this release's").await;

    let database = rusqlite::Connection::open(installation.path("data/hookwell.db")).unwrap();
    assert_eq!(database.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
}
