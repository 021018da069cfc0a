//! A data folder that a release wrote keeps working in every later one.
//!
//! Each folder under `tests/released` has the database as a SQL dump, its master key, and `notes.json`: the
//! credentials that were handed out, and what the API answered at the time. `writer` makes them. Beside
//! them, `tests/released/capture` has put what the release's binary offered, and a folder as that binary left it.

mod killed;
mod surface;
mod writer;

use std::{
    fs,
    path::{Path, PathBuf},
};

use hookwell::{
    clock::Clock,
    store::database::{connection::open_reader, folder::Folder},
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::*;

const RELEASES: [&str; 2] = ["1.0", "1.1"];

#[derive(Default, Serialize, Deserialize)]
struct Notes {
    written_at: String,
    api_key: String,
    email: String,
    password: String,
    session: String,
    invitation_link: String,
    portal_link: String,
    sign_in_link: Option<String>,
    recovery: String,
    /// By path.
    replies: IndexMap<String, Value>,
    spent_keys: Vec<SpentKey>,
    endpoints: Vec<Subscriber>,
    /// The paths of those that are not among them.
    #[serde(default)]
    paused_endpoints: Vec<String>,
}

/// A POST that carried an `Idempotency-Key`.
#[derive(Serialize, Deserialize)]
struct SpentKey {
    key: String,
    path: String,
    request: String,
    status: u16,
    reply: Value,
}

#[derive(Serialize, Deserialize)]
struct Subscriber {
    path: String,
    signature_header: String,
    /// The newest first.
    secrets: Vec<String>,
    fixed_headers: IndexMap<String, String>,
    /// The bodies of the deliveries that it is still owed, oldest first.
    waiting: Vec<String>,
}

fn fixture(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release)
}

/// Serves a copy of a release's folder, held, at the time when it was written.
async fn open(release: &str) -> (TestApp, Notes) {
    let read = |name| fs::read_to_string(fixture(release).join(name)).unwrap();
    let notes: Notes = serde_json::from_str(&read("notes.json")).unwrap();
    let app = TestApp::on_clock(Clock::manual(notes.written_at.parse().unwrap()), |config| {
        config.hold = true;
        fs::create_dir(&config.data).unwrap();
        fs::write(config.data.join("master.key"), read("master.key")).unwrap();
        let database = rusqlite::Connection::open(config.data.join("hookwell.db")).unwrap();
        database.execute_batch(&read("hookwell.sql")).unwrap();
    });
    (app.await, notes)
}

fn schema(app: &TestApp) -> Vec<String> {
    let database = open_reader(&app.config.data.join("hookwell.db")).unwrap();
    let mut statement = database.prepare("SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name").unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

async fn reads_as_it_did(app: &TestApp, notes: &Notes) {
    Folder::inspect(&app.config.data, None).unwrap().verify().unwrap();
    assert!(schema(app) == schema(&TestApp::start().await), "a released migration was edited: add one instead");
    let api = app.with_key(&notes.api_key);
    for (path, reply) in &notes.replies {
        assert_has(&api.read(path).await, reply.clone());
    }
    for SpentKey { key, path, request, status, reply } in &notes.spent_keys {
        let repeat = api.act(path).body(request.clone()).idempotency_key(key).await;
        assert_has(&repeat.expect(*status), reply.clone());
        assert_eq!(repeat.header("idempotent-replayed"), Some("true"), "{path}");
    }
}

async fn lets_its_people_in(app: &TestApp, notes: &Notes) {
    let browser = app.without_key();
    let get = |path: &str, cookie: &str| browser.get(path).header("cookie", cookie);
    let session = |reply: Reply| {
        let mut cookies = reply.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap());
        let cookie = cookies.find(|cookie| cookie.starts_with("hookwell_session=")).expect(&reply.text);
        cookie.split(';').next().unwrap().to_owned()
    };
    let form = get("/console/sign-in", "").await;
    let token = form.text.split(r#"name="_csrf" value=""#).nth(1).unwrap().split('"').next().unwrap();
    let fields = [("_csrf", token), ("email", &notes.email), ("password", &notes.password)];
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let signed_in = session(browser.act("/console/sign-in").header("cookie", &session(form)).body(body).await);
    let customer = session(get(&notes.portal_link, "").await);

    for cookie in [signed_in, customer, format!("hookwell_session={}", notes.session)] {
        assert_eq!(get("/console/t/acme/deliveries", &cookie).await.status, 200);
    }
    for link in notes.sign_in_link.iter().chain([&notes.invitation_link]) {
        assert_eq!(get(link, "").await.status, 200);
    }
}

async fn delivers_what_was_waiting(mut app: TestApp, notes: &Notes) {
    app.until(&notes.recovery, json!({"status": "done", "queued": 1})).await;
    // The ports in the folder are long gone, so nothing is let out until every endpoint has one of this test's, or is
    // paused for good.
    assert_eq!(app.list("/api/v1/endpoints").await.len(), notes.endpoints.len() + notes.paused_endpoints.len());
    for path in &notes.paused_endpoints {
        assert_eq!(app.read(path).await["status"], "paused");
    }
    let receivers: Vec<_> = notes.endpoints.iter().map(|_| Receiver::start()).collect();
    for (Subscriber { path, .. }, receiver) in notes.endpoints.iter().zip(&receivers) {
        app.put(path, merged(app.read(path).await, json!({"url": receiver.url()}))).await.expect(200);
        app.act(format!("{path}/resume")).await.expect(200);
    }
    app.advance(HOUR);
    app.config.hold = false;
    app.restart().await;
    // One endpoint has a rate limit.
    until_idle().await;
    app.advance(SECOND);

    for (endpoint, receiver) in notes.endpoints.iter().zip(&receivers) {
        receiver.stays_at(endpoint.waiting.len()).await;
        let secrets: Vec<_> = endpoint.secrets.iter().map(String::as_str).collect();
        let requests = receiver.requests();
        for request in &requests {
            request.assert_signed(&endpoint.signature_header, &secrets);
            assert!(endpoint.fixed_headers.iter().all(|(name, value)| request.header(name) == value), "{request:?}");
        }
        let (mut sent, mut owed): (Vec<_>, _) =
            (requests.into_iter().map(|request| request.body).collect(), endpoint.waiting.clone());
        if app.read(&endpoint.path).await["ordered"] == false {
            sent.sort();
            owed.sort();
        }
        assert_eq!(sent, owed, "{}", endpoint.path);
    }
}

#[tokio::test]
async fn a_folder_from_1_0_still_works() {
    let (app, mut notes) = open("1.0").await;
    // The upgrade adds a built-in profile, which is then the newest.
    let profiles = notes.replies["/api/v1/profiles"]["items"].as_array_mut().unwrap();
    profiles.insert(0, json!({"name": "svix.v1", "builtIn": true}));
    reads_as_it_did(&app, &notes).await;
    let trail = app.list("/api/v1/audit?concerning=acme").await;
    assert!(trail.iter().any(|entry| entry["action"] == "key.create" && entry["targetName"] == "app"), "{trail:#?}");
    assert!(trail.iter().any(|entry| entry["actorName"] == "test"), "{trail:#?}");
    lets_its_people_in(&app, &notes).await;
    delivers_what_was_waiting(app, &notes).await;
}

#[tokio::test]
async fn a_folder_from_1_1_still_works() {
    let (app, notes) = open("1.1").await;
    reads_as_it_did(&app, &notes).await;
    lets_its_people_in(&app, &notes).await;
    delivers_what_was_waiting(app, &notes).await;
}
