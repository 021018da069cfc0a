//! No statement may cost more as the ledger grows. Hookwell never gathers statistics, so SQLite plans for an empty
//! database as it does for a full one.

use hookwell::store::{
    connection::open_reader,
    schema::{MIGRATIONS, migrate},
};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::source;

/// Tables that only settings fill. Any other counts as growing with traffic, so a new one is held to the rule.
const SMALL_TABLES: [&str; 15] = [
    "api_keys",
    "api_versions",
    "clock_steps",
    "endpoint_health",
    "endpoints",
    "event_types",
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

/// The start of each statement whose cost is deliberate, and why.
const ALLOWED: [(&str, &str); 5] = [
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
            match ALLOWED.iter().find(|(start, _)| sql.starts_with(start)) {
                _ if steps.is_empty() => {}
                Some(allowed) => unused.retain(|other| other != allowed),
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
