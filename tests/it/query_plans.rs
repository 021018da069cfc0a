//! No statement may cost more as the ledger grows. Hookwell never gathers statistics, so SQLite plans for an empty
//! database as it does for a full one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use hookwell::{
    domain::{
        access::Role,
        delivery::DeliveryQuery,
        ids::TenantKey,
        page::{List, Paging},
    },
    store::{
        Db,
        database::{
            connection::open_reader,
            schema::{MIGRATIONS, migrate},
        },
        ledger::delivery_lists,
    },
};
use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;

use crate::{console::client::Client, harness::*, source};

/// Tables that only settings fill. Any other counts as growing with traffic, so a new one is held to the rule.
const SMALL_TABLES: [&str; 16] = [
    "api_keys",
    "api_versions",
    "clock_steps",
    "endpoint_health",
    "endpoints",
    "event_types",
    "followings",
    "instance",
    "json_each",
    "probe",
    "profiles",
    "published_types",
    "sqlite_schema",
    "sqlite_sequence",
    "tenants",
    "users",
];

/// The start of each statement whose cost is deliberate, and why. Each excuses one statement.
const ALLOWED: [(&str, &str); 6] = [
    ("SELECT paused_at IS NOT NULL OR EXISTS", "the index that it scans holds only the running recoveries"),
    ("SELECT count(*) FROM events", "`check` reads everything"),
    ("SELECT * FROM recoveries WHERE remaining <> '[]'", "its index holds only the running ones"),
    ("SELECT duration_ms, sum(attempts)", "it sorts one day of a histogram"),
    ("SELECT key FROM endpoints LEFT JOIN (SELECT endpoint_key, sum(deliveries)", "roll-ups are kept for two days"),
    ("DELETE FROM links WHERE purpose = 'setup'", "it runs once, at a start with no user"),
];

fn database() -> (TempDir, Connection) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("hookwell.db");
    std::fs::write(&path, "").unwrap();
    migrate(&path, MIGRATIONS).unwrap();
    let connection = open_reader(&path).unwrap();
    // So that a plan includes the searches that foreign keys add.
    connection.pragma_update(None, "foreign_keys", true).unwrap();
    (folder, connection)
}

fn texts(db: &Connection, sql: &str, column: usize) -> Vec<String> {
    let mut statement = db.prepare(sql).unwrap_or_else(|error| panic!("{error}: {sql}"));
    statement.raw_query().mapped(|row| row.get(column)).map(Result::unwrap).collect()
}

/// The steps of a statement's plan that take longer as a table grows.
fn slow_steps(db: &Connection, sql: &str) -> Vec<String> {
    let tables = texts(db, "SELECT name FROM sqlite_schema WHERE type = 'table'", 0);
    let is_growing = |name: &str| tables.iter().any(|table| table == name) && !SMALL_TABLES.contains(&name);
    let words: Vec<_> = sql.split([' ', ',', '(', ')']).filter(|word| *word != "AS").collect();
    // A plan calls a table by its alias, which follows it in the statement.
    let grows = |name: &str| is_growing(name) || words.windows(2).any(|pair| pair[1] == name && is_growing(pair[0]));
    let is_slow = |step: &String| match step.split(' ').collect::<Vec<_>>()[..] {
        ["SCAN", table, ..] => grows(table),
        // Any `min` or `max` is called a search, even one that has no index to help it.
        ["SEARCH", table, ..] if !step.contains('(') => grows(table) && !sql.contains("(key) FROM"),
        ["SEARCH", table, ..] => grows(table) && (step.contains("AUTOMATIC") || step.contains("ANY(")),
        _ => step.contains("TEMP B-TREE") && words.iter().any(|word| is_growing(word)),
    };
    texts(db, &format!("EXPLAIN QUERY PLAN {sql}"), 3).into_iter().filter(is_slow).collect()
}

#[test]
fn scans_sorts_and_automatic_indexes_are_noticed() {
    let (_folder, db) = database();
    for sql in [
        "SELECT key FROM events WHERE occurred_at = ?",
        "SELECT number FROM attempts a WHERE a.cause = ?",
        "SELECT key FROM events WHERE tenant_key = ? ORDER BY occurred_at LIMIT 1",
        "SELECT e.key FROM tenants t CROSS JOIN events AS e ON e.occurred_at = t.created_at",
        "SELECT min(accepted_at) FROM events",
        "DELETE FROM audit WHERE target = ?",
    ] {
        assert!(!slow_steps(&db, sql).is_empty(), "{sql}");
    }
}

#[test]
fn no_statement_scans_or_sorts_a_growing_table() {
    let (_folder, db) = database();
    let (mut faults, mut unused) = (Vec::new(), ALLOWED.to_vec());
    for (path, tokens) in source::files().into_iter().filter(|(path, _)| path.starts_with("store/")) {
        for sql in source::statements(tokens) {
            let steps = slow_steps(&db, &sql);
            match unused.iter().position(|(start, _)| sql.starts_with(start)) {
                _ if steps.is_empty() => {}
                Some(allowed) => drop(unused.remove(allowed)),
                None => faults.push(format!("src/{path}: {sql}: {steps:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "give these an index, or a reason in ALLOWED: {faults:#?}");
    assert!(unused.is_empty(), "these no longer need to be allowed: {unused:#?}");
}

/// Without an index, removing one parent row reads the whole child table.
#[test]
fn every_foreign_key_has_an_index_on_its_child_columns() {
    let (_folder, db) = database();
    let searches = texts(
        &db,
        "SELECT format('SELECT 1 FROM %s WHERE %s', t.name, group_concat(k.\"from\" || ' = ?', ' AND '))
         FROM sqlite_schema t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table' GROUP BY t.name, k.id",
        0,
    );
    assert!(searches.iter().any(|sql| sql == "SELECT 1 FROM deliveries WHERE endpoint_key = ?"), "{searches:#?}");
    for sql in searches {
        let plan = texts(&db, &format!("EXPLAIN QUERY PLAN {sql}"), 3).concat();
        assert!(plan.starts_with("SEARCH") && plan.matches("=?").count() == sql.matches('?').count(), "{sql}: {plan}");
    }
}

/// A plan cannot show this: each of these searches uses an index, whichever filter it starts from.
#[tokio::test]
async fn two_filters_cost_what_the_rarer_does() {
    const COMMON: usize = 1000;
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let busy = app.subscribe(&receiver, json!({})).await;
    let quiet = app.subscribe(&receiver, json!({"eventFilters": ["rare"]})).await;
    app.act(busy.to("pause")).await.expect(200);
    app.publish_event(json!({"type": "rare", "data": 0, "tags": ["rare"]})).await;
    app.deliveries("succeeded", 1).await;
    app.publish_many(COMMON, |n| json!({"type": "common", "data": n, "tags": ["common"]})).await;

    let mut db = open_reader(&app.config.data.join("hookwell.db")).unwrap();
    let tenant = TenantKey(db.query_row("SELECT key FROM tenants WHERE id = 'default'", [], |row| row.get(0)).unwrap());
    let steps = Arc::new(AtomicUsize::new(0));
    let counter = steps.clone();
    db.progress_handler(1, Some(move || counter.fetch_add(1, Relaxed) == usize::MAX)).unwrap();
    for (filters, expected) in [
        (json!({"eventType": "rare", "tag": "common"}), 0),
        (json!({"eventType": "common", "tag": "rare"}), 0),
        (json!({"eventType": "rare", "status": "pending"}), 1),
        (json!({"eventType": "common", "status": "succeeded"}), 0),
        (json!({"eventType": "common", "endpointId": quiet.id}), 0),
        (json!({"tag": "common", "status": "dead_lettered"}), 0),
        (json!({"tag": "common", "endpointId": quiet.id}), 0),
        (json!({"tag": "rare", "endpointId": busy.id}), 1),
    ] {
        let query: DeliveryQuery = serde_json::from_value(filters.clone()).unwrap();
        let paging = Paging::new(List::Deliveries, None, None).unwrap();
        steps.store(0, Relaxed);
        let page = delivery_lists::list(&Db::new(&db), tenant, &query, paging, app.clock.now()).unwrap();
        assert_eq!(page.items.len(), expected, "{filters}");
        assert!((1..COMMON).contains(&steps.load(Relaxed)), "{filters} took {steps:?} of SQLite's steps");
    }
}

#[tokio::test]
async fn two_common_filters_that_seldom_meet_end_pages_early_and_skip_nothing() {
    const PAIRS: usize = 5500;
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let left = app.subscribe(&receiver, json!({"eventFilters": ["left"]})).await;
    let right = app.subscribe(&receiver, json!({"eventFilters": ["right"]})).await;
    for endpoint in [&left, &right] {
        app.act(endpoint.to("pause")).await.expect(200);
    }
    // The two sides alternate. In the oldest rows, which the first page does not reach, they also meet.
    let is_meeting = |n: usize| n < 400 && n.is_multiple_of(2);
    let event = |n: usize| {
        let side = ["left", "right"][n % 2];
        json!({"type": side, "data": n, "tags": [if is_meeting(n) { "right" } else { side }]})
    };
    let ids = app.publish_many(2 * PAIRS, event).await;
    let meetings: Vec<_> = (0..2 * PAIRS).rev().filter(|n| is_meeting(*n)).map(|n| ids[n].clone()).collect();

    for (list, field, expected) in [
        ("T/events?type=left&tag=right".to_owned(), "id", &meetings[..]),
        ("T/webhooks/deliveries?eventType=left&tag=right".to_owned(), "eventId", &meetings),
        (format!("T/webhooks/deliveries?endpointId={}&tag=right", left.id), "eventId", &meetings),
        (format!("T/webhooks/deliveries?endpointId={}&eventType=left", right.id), "eventId", &[]),
    ] {
        let first = app.read(&list).await;
        assert!(first["items"] == json!([]) && first["nextCursor"].is_string(), "{list}: {first}");
        assert_eq!(app.column(&list, field).await, expected, "{list}");
    }

    let owner = Client::user(&app, Role::Owner).await;
    for list in ["events?type=left&tag=right", "deliveries?eventType=left&tag=right"] {
        let page = owner.open(&format!("/console/t/default/{list}")).await.shows("No match on this page");
        owner.open(&page.attributes("a[rel=next]", "href")[0]).await.lacks("No match on this page").shows("left");
    }
    // An empty last page does not speak for the pages before it.
    let page = owner.open("/console/t/default/events?type=right&tag=left").await;
    owner.open(&page.attributes("a[rel=next]", "href")[0]).await.shows("Nothing older").lacks("No event matches");
}
