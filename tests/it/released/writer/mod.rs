//! Writes this release's folder under `tests/released`, with every kind of record in it.

mod large_customer;

use std::{fs, process::Command, sync::Arc};

use hookwell::{
    app::App,
    domain::{
        access::{Caller, Role},
        ids::RecoveryId,
        sign_on::Assertion,
    },
    ops::{Permit, sessions, sign_on::issue_link, users},
    store::{
        access::sign_on,
        database::{
            connection::open_reader,
            folder::{Folder, Purpose},
            schema::MIGRATIONS,
        },
        ledger::{
            recoveries::{self, RecoveryRow},
            timeline,
        },
        settings::{endpoints, tenants},
    },
};
use serde_json::{Value, json};

use super::{Notes, SpentKey, Subscriber, fixture};
use crate::harness::*;

const PASSWORD: &str = "correct horse battery";

#[tokio::test]
#[ignore = "run once for a release, with its schema final. Needs the sqlite3 shell"]
async fn write_this_release() {
    let mail_server = ClosedPort::new();
    let mut app = TestApp::with(|config| {
        config.smtp_url = Some(format!("smtp://{}", mail_server.address()).into());
        config.mail_from = Some("hooks@acme.example".to_owned());
    })
    .await;
    let mut notes = Notes { api_key: app.new_key(&["admin"], &[]).await.key.unwrap(), ..Notes::default() };
    let (up, down) = (Receiver::start(), Receiver::scripted(|_| Answer::response(503, &[], "Back soon")));
    app.post("/api/v1/tenants", json!({"id": "acme", "displayName": "Acme", "externalReference": "c-1"}))
        .await
        .expect(201);
    let acme = app.with_key(&notes.api_key).in_tenant("acme");
    let outage = write_ledger(&app, &acme, &mut notes, &up, &down).await;
    write_access(&app, &acme, &mut notes).await;
    notes.paused_endpoints = large_customer::write(&app, &down).await;

    // Held, as it will be when the replies are compared.
    app.config.hold = true;
    app.restart().await;
    force_a_test(&app, &mut notes.endpoints[0]).await;
    note_replies(&app, &mut notes).await;
    app.stop().await;
    notes.recovery = begin_recovery(&app, &outage).await;
    notes.written_at = app.now();

    let folder = fixture(concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR")));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("hookwell.sql"), dump(&app)).unwrap();
    fs::write(folder.join("master.key"), fs::read(app.config.data.join("master.key")).unwrap()).unwrap();
    fs::write(folder.join("notes.json"), format!("{:#}\n", json!(notes))).unwrap();
}

/// Leaves a delivery in every state. Returns the endpoint of the tenant `default`, which has one dead letter.
async fn write_ledger(app: &TestApp, acme: &Api, notes: &mut Notes, up: &Receiver, down: &Receiver) -> Endpoint {
    let profile = json!({"envelope": "compact", "signatureHeaders": ["Acme-Signature"], "retryDelaysSeconds": [60]});
    app.put("/api/v1/profiles/acme", profile).await.expect(200);
    let paid = json!({"description": "Paid.", "objectType": "order", "schema": {"type": "object"}, "sample": {}});
    app.put("/api/v1/catalog/events/order.paid", paid).await.expect(200);
    app.put("/api/v1/catalog/events/order.shipped", json!({"live": false})).await.expect(200);
    let downgrades = json!({"downgrades": {"order.paid": [{"op": "move", "from": "/total_minor", "path": "/total"}]}});
    app.put("/api/v1/catalog/versions/2027-01-15", downgrades).await.expect(200);

    let shaped = json!({
        "url": up.url().replace("//", "//user:password@"), "secretUrl": true, "headers": {"x-team": "billing"},
        "eventFilters": ["order.*"], "condition": "@.total_minor > 0", "bodyTemplate": r#"{"text": {{ id }}}"#,
        "description": "Chat", "timeoutSeconds": 5, "maxConcurrency": 4, "rateLimitPerSecond": 100.5,
    });
    let shaped = acme.subscribe(up, shaped).await;
    let ordered = acme.subscribe(down, json!({"profile": "acme", "ordered": true, "apiVersion": "2026-07-01"})).await;
    let exhausted = json!({"profile": "nerova", "retryDelaysSeconds": [], "secret": "imported-from-another-sender"});
    let exhausted = acme.subscribe(down, exhausted).await;
    let deleted = acme.subscribe(down, json!({"profile": "standard"})).await;
    let fails = "{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}";
    let unmade = acme.subscribe(up, json!({"eventFilters": ["order.paid"], "bodyTemplate": fails})).await;
    let outage = app.subscribe(down, one_attempt()).await;

    let data = r#"{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 'é'"}"#;
    let request = format!(r#"{{"type":"order.paid","tags":["order:1"],"orderingKey":"o","data":{data}}}"#);
    let first = text(&spend_key(acme, notes, "/events", request).await["id"]);
    let succeeded = acme.delivery(&shaped, &first, json!({"status": "succeeded"})).await;
    acme.delivery(&ordered, &first, json!({"status": "retrying"})).await;
    acme.delivery(&exhausted, &first, json!({"status": "dead_lettered"})).await;
    acme.delivery(&deleted, &first, json!({"status": "retrying"})).await;
    acme.delivery(&unmade, &first, json!({"cause": "transform"})).await;
    app.advance(SECOND);
    acme.redrive(&succeeded, json!({"force": true})).await.expect(202);
    acme.delivery(&shaped, &first, json!({"status": "succeeded", "attemptCount": 2})).await;
    app.advance(SECOND);
    acme.post(shaped.to("test"), json!({"eventType": "order.paid"})).await.expect(202);
    acme.deliveries("succeeded", 2).await;
    acme.delete(&deleted.path).await.expect(204);
    acme.act(shaped.to("pause")).await.expect(200);
    let rotated = spend_key(acme, notes, &format!("/webhooks/{}/rotate-secret", shaped.id), "{}".into()).await;

    // The wall clock steps back, which the ledger notes.
    app.clock.set(app.clock.now() - 10 * SECOND);
    let event = json!({"type": "order.noted", "data": {"total_minor": 7}, "orderingKey": "o", "idempotencyKey": "n"});
    let batch = json!({"events": [event]});
    let second = text(&spend_key(acme, notes, "/events/batch", batch.to_string()).await["items"][0]["id"]);
    acme.delivery(&ordered, &second, json!({"waitingOn": "order"})).await;
    app.advance(20 * SECOND);
    let recovery = acme.post(exhausted.to("recover"), json!({"since": START})).await.expect(202);
    let recovery =
        exhausted.to(&format!("recoveries/{}", text(&recovery["id"]))).replace("T/", "/api/v1/tenants/acme/");
    notes.replies.insert(recovery.clone(), acme.until(recovery, json!({"status": "done", "queued": 1})).await);
    let lost = app.publish("order.noted", json!(null)).await;
    app.delivery(&outage, &lost, json!({"status": "dead_lettered"})).await;

    let mut with_two_secrets = subscriber(acme, &shaped, "Hookwell-Signature", &[&second]).await;
    with_two_secrets.secrets.insert(0, text(&rotated["secret"]));
    with_two_secrets.fixed_headers.insert("x-team".into(), "billing".into());
    notes.endpoints = vec![
        with_two_secrets,
        subscriber(acme, &ordered, "Acme-Signature", &[&first, &second]).await,
        subscriber(acme, &exhausted, "Nerova-Signature", &[&first, &second]).await,
        subscriber(acme, &unmade, "Hookwell-Signature", &[]).await,
        subscriber(app, &outage, "x-neltava-signature", &[&lost]).await,
    ];
    outage
}

async fn spend_key(api: &Api, notes: &mut Notes, route: &str, request: String) -> Value {
    let (key, path) = (format!("key-{}", notes.spent_keys.len()), format!("/api/v1/tenants/{}{route}", api.tenant));
    let answer = api.act(&path).body(request.clone()).idempotency_key(&key).await;
    let (status, reply) = (answer.status, answer.expect(if route.starts_with("/events") { 202 } else { 200 }));
    notes.spent_keys.push(SpentKey { key, path, request, status, reply: reply.clone() });
    reply
}

async fn subscriber(api: &Api, endpoint: &Endpoint, signature_header: &str, owed: &[&str]) -> Subscriber {
    let mut waiting = Vec::new();
    for event in owed {
        waiting.push(text(&api.detail(&api.delivery(endpoint, event, json!({})).await).await["payloadJson"]));
    }
    Subscriber {
        path: format!("/api/v1/tenants/{}/webhooks/{}", api.tenant, endpoint.id),
        signature_header: signature_header.into(),
        secrets: vec![endpoint.secret.clone()],
        fixed_headers: Default::default(),
        waiting,
    }
}

async fn force_a_test(held: &TestApp, paused: &mut Subscriber) {
    let test = json!({"eventType": "order.paid", "force": true});
    let sent = held.post(format!("{}/test", paused.path), test).await.expect(202);
    let delivery = json!({"id": sent["deliveryId"]});
    paused.waiting.push(text(&held.in_tenant("acme").detail(&delivery).await["payloadJson"]));
}

async fn write_access(app: &TestApp, acme: &Api, notes: &mut Notes) {
    let key = json!({"name": "app", "scopes": ["event:publish"], "tenants": ["acme"], "expiresAt": app.time_in(DAY)});
    app.post("/api/v1/keys", key).await.expect(201);
    let operator = Permit::for_instance(app.server().app(), Arc::new(Caller::operator())).unwrap();
    for role in [Role::Owner, Role::Admin, Role::Viewer] {
        let user = users::create(&operator, &format!("{role}@example.com"), role, PASSWORD).await.unwrap();
        let (issuer, subject) = ("https://sign-on.example".to_owned(), role.to_string());
        let assertion = Assertion { issuer, subject, email: None, is_email_verified: false };
        app.server().app().store.write(move |tx| sign_on::link(tx, user.id, &assertion)).await.unwrap();
    }
    (notes.email, notes.password) = ("owner@example.com".into(), PASSWORD.into());
    notes.session = sessions::sign_in(app.server().app(), &notes.email, PASSWORD).await.unwrap().token;

    let path = |link: String| link.replace(&app.base, "");
    notes.invitation_link = path(users::invite(&operator, "invited@example.com", Role::Viewer).await.unwrap().url);
    notes.sign_in_link = Some(path(issue_link(&operator, "admin@example.com").await.unwrap().url));
    let portal_link = async |options| path(text(&acme.post("T/portal-links", options).await.expect(201)["url"]));
    assert_eq!(app.without_key().get(portal_link(json!({"readOnly": true})).await).await.status, 303);
    let look = json!({"actor": "ann", "theme": "dark", "returnUrl": "https://acme.example/settings"});
    notes.portal_link = portal_link(look).await;
}

/// The tenant `default` is left out, since its recovery changes it as soon as the folder is served.
async fn note_replies(app: &TestApp, notes: &mut Notes) {
    let (api, acme) = (app.with_key(&notes.api_key), "/api/v1/tenants/acme");
    let instance = ["tenants", "keys", "endpoints", "profiles", "catalog", "audit", "branding"];
    let of_others = ["hookwell/feed", "globex/events", "globex/webhooks/deliveries"];
    let lists = ["webhooks/stats", "webhooks/catalog", "feed", "events?tag=order:1", &format!("events?since={START}")];
    let mut paths = Vec::from(instance.map(|list| format!("/api/v1/{list}")));
    paths.extend(of_others.map(|list| format!("/api/v1/tenants/{list}")));
    paths.extend(lists.map(|list| format!("{acme}/{list}")));
    for list in ["events", "webhooks/deliveries"] {
        paths.extend(api.column(format!("{acme}/{list}"), "id").await.iter().map(|id| format!("{acme}/{list}/{id}")));
    }
    for path in paths {
        let mut reply = api.read(&path).await;
        // Using a key changes this.
        for key in reply.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten() {
            key.as_object_mut().unwrap().shift_remove("lastUsedAt");
        }
        notes.replies.insert(path, reply);
    }
}

/// Records a recovery as a crash would leave it: begun, with all still to do. Returns its path.
async fn begin_recovery(stopped: &TestApp, endpoint: &Endpoint) -> String {
    let folder = Folder::prepare(&stopped.config.data, None, Purpose::Command, stopped.clock.now()).unwrap();
    let app = App::new(stopped.config.clone(), stopped.clock.clone(), folder).unwrap();
    let (id, endpoint_id) = (RecoveryId(stopped.clock.uuid()), endpoint.id.parse().unwrap());
    let begin = app.store.write(move |tx| {
        let endpoint = endpoints::find(tx, tenants::find(tx, "default")?.key, endpoint_id)?.key;
        let remaining = timeline::ranges(tx, None, None)?;
        recoveries::put(
            tx,
            &RecoveryRow {
                id,
                endpoint,
                redrives: true,
                rejoins: false,
                include_missed: false,
                remaining,
                matched: 1,
                queued: 0,
            },
        )
    });
    begin.await.unwrap();
    app.store.close().await;
    endpoint.to(&format!("recoveries/{id}"))
}

fn dump(stopped: &TestApp) -> String {
    let file = stopped.config.data.join("hookwell.db");
    let shell = Command::new("sqlite3").arg(&file).arg(".dump").output().expect("the sqlite3 shell is needed");
    assert!(shell.status.success(), "{shell:?}");
    let dump = String::from_utf8(shell.stdout).unwrap();
    // `probe` has a row only within a transaction.
    for table in dump.lines().filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next()) {
        assert!(table == "probe" || dump.contains(&format!("INSERT INTO {table} ")), "the story leaves {table} empty");
    }
    let states =
        open_reader(&file).unwrap().query_row("SELECT count(DISTINCT state) FROM deliveries", [], |row| row.get(0));
    assert_eq!(states, Ok(6), "the story leaves no delivery in some state");
    let version = MIGRATIONS.len();
    format!("PRAGMA auto_vacuum=INCREMENTAL;\nPRAGMA user_version={version};\n{dump}PRAGMA journal_mode=WAL;\n")
}
