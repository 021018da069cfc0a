//! Changing the master key: everything still opens, nothing is left under the old one, and a kill loses nothing.

use std::{collections::BTreeMap, fs, time::Duration};

use anyhow::ensure;
use hookwell::store::database::connection::open_reader;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{harness::*, source};

const NEW: &str = "HOOKWELL_MASTER_KEY";
const PREVIOUS: &str = "HOOKWELL_PREVIOUS_MASTER_KEY";
const KEY: &str = "the new master key, long enough";

fn start(installation: &Installation, arguments: &str, keys: &[(&str, &str)]) -> Process {
    Process::spawn(installation.command(arguments).envs(keys.iter().copied()))
}

/// A request whose reply is stored, sealed, for its repeats.
async fn keyed_batch(api: &Api, number: usize) -> Value {
    let events = vec![json!({"type": "unwanted", "data": 1}); 50];
    api.post("T/events/batch", json!({"events": events})).idempotency_key(&number.to_string()).await.expect(202)
}

/// The nonce of whatever looks sealed, in any table: bytes too long for a hash, that are not text.
fn nonces(installation: &Installation) -> Vec<Vec<u8>> {
    let connection = open_reader(&installation.path("data/hookwell.db")).unwrap();
    let sql =
        "SELECT format('SELECT \"%w\" FROM \"%w\"', c.name, t.name) FROM sqlite_schema t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.type = 'BLOB'";
    let mut statement = connection.prepare(sql).unwrap();
    let queries = statement.query_map([], |row| row.get::<_, String>(0)).unwrap();
    let mut values = Vec::new();
    for query in queries {
        let mut statement = connection.prepare(&query.unwrap()).unwrap();
        values
            .extend(statement.query_map([], |row| row.get::<_, Option<Vec<u8>>>(0)).unwrap().flat_map(Result::unwrap));
    }
    let sealed = values.into_iter().filter(|value| value.len() > 40 && str::from_utf8(value).is_err());
    sealed.map(|value| value[..24].to_vec()).collect()
}

/// Each file that calls `seal`, how often, and what becomes of those values when the key changes. A new secret of an
/// endpoint's belongs in its `Credentials`, and then needs nothing here.
const SEALERS: [(&str, usize, &str); 8] = [
    ("console/context.rs", 2, "calls ops/precondition.rs"),
    ("crypto/seal.rs", 1, "`endpoints.credentials` is sealed anew"),
    ("ops/idempotency.rs", 1, "`replies.reply` is sealed anew"),
    ("ops/precondition.rs", 1, "it is in an open form, which is then refilled"),
    ("ops/sign_on.rs", 1, "it is in a sign-in that is under way, which is then begun again"),
    ("replica/pack.rs", 1, "objects stay under the key of their generation"),
    ("replica/shipper.rs", 2, "it is how a change of key is noticed, to begin a generation"),
    ("store/database/folder.rs", 1, "`instance.master_key_check` is sealed anew"),
];

#[test]
fn the_source_seals_nothing_that_a_change_of_key_would_miss() {
    let files = source::files().into_iter().filter(|(file, _)| file != "store/database/rekey.rs");
    let calls = files.map(|(file, tokens)| {
        let words = source::words(tokens);
        (file, words.windows(2).filter(|pair| pair[0] == "." && ["seal", "seal_bytes"].contains(&&*pair[1])).count())
    });

    assert_eq!(
        BTreeMap::from_iter(calls.filter(|(_, count)| *count > 0)),
        BTreeMap::from(SEALERS.map(|(file, count, _)| (file.to_owned(), count))),
        "if a sealed value is stored, add its column to SEALED in src/store/database/rekey.rs. Then list the call here"
    );
}

#[tokio::test]
async fn everything_is_sealed_anew_and_nothing_of_the_old_key_is_left() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let (mut server, api) = installation.serve().await;
    let options = json!({"eventFilters": ["a.b"], "headers": {"X-Token": "sealed value"}});
    let endpoint = api.subscribe(&receiver, options.clone()).await;
    for _ in 0..40 {
        api.delete(&api.subscribe(&receiver, options.clone()).await.path).await.expect(204);
    }
    let first_reply = keyed_batch(&api, 0).await;
    server.stop().await;
    let (old_key, old_nonces) =
        (fs::read_to_string(installation.path("data/master.key")).unwrap(), nonces(&installation));
    assert!(old_nonces.len() > 80);

    // The second start finds the work done, and the file gone that the variable names.
    for _ in 0..2 {
        let keys = [(NEW, KEY), ("HOOKWELL_PREVIOUS_MASTER_KEY_FILE", "data/master.key")];
        let (mut server, _) = start(&installation, "serve", &keys).serving().await;
        eventually(async || {
            for file in fs::read_dir(installation.path("data"))?.flatten().filter(|file| file.file_name() != "reserve")
            {
                let bytes = fs::read(file.path())?;
                let mut needles = old_nonces.iter().map(Vec::as_slice).chain([old_key.trim().as_bytes()]);
                ensure!(needles.all(|old| memchr::memmem::find(&bytes, old).is_none()), "{file:?} has something old");
            }
            Ok(())
        })
        .await;
        server.stop().await;
    }

    start(&installation, "serve", &[]).fails("the master key is missing").await;
    start(&installation, "serve", &[(NEW, &old_key)]).fails("is wrong for this database").await;
    let (_server, api) = start(&installation, "serve", &[(NEW, KEY)]).serving().await;
    assert_eq!(keyed_batch(&api, 0).await, first_reply);
    api.publish("a.b", json!(1)).await;
    let request = receiver.request(1).await;
    request.assert_signed("hookwell-signature", &[&endpoint.secret]);
    assert_eq!(request.header("x-token"), "sealed value");
}

#[tokio::test]
async fn a_kill_at_any_point_leaves_the_database_under_one_key_or_the_other() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let key = |round: u64| format!("{KEY} {round}");
    let (mut server, api) = start(&installation, "serve", &[(NEW, &key(0))]).serving().await;
    api.subscribe(&receiver, json!({"eventFilters": ["a.b"]})).await;
    let mut replies = Vec::new();
    for number in 0..20 {
        replies.push(keyed_batch(&api, number).await);
    }
    server.stop().await;

    for round in 1..=6 {
        let keys = [(NEW, &*key(round)), (PREVIOUS, &*key(round - 1))];
        let mut doomed = start(&installation, "serve", &keys);
        while !doomed.stderr().contains("changing the master key") {
            assert!(!doomed.stderr().contains("hookwell: "), "{}", doomed.stderr());
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        tokio::time::sleep(Duration::from_millis(StdRng::seed_from_u64(round).random_range(0..1 << (round + 2)))).await;
        doomed.kill().await;

        let (mut server, api) = start(&installation, "serve", &keys).serving().await;
        for (number, first) in replies.iter().enumerate() {
            assert_eq!(keyed_batch(&api, number).await, *first, "round {round}");
        }
        server.stop().await;
        start(&installation, "check", &keys[..1]).succeeds().await;
    }
}

#[tokio::test]
async fn keys_that_will_not_do_are_refused_and_change_nothing() {
    let installation = Installation::new();
    installation.serve().await.0.stop().await;
    let old_key = fs::read_to_string(installation.path("data/master.key")).unwrap();

    start(&installation, "serve", &[(NEW, KEY)]).fails(PREVIOUS).await;
    start(&installation, "serve", &[(PREVIOUS, &old_key)]).fails("HOOKWELL_MASTER_KEY is not").await;
    start(&installation, "serve", &[(NEW, KEY), (PREVIOUS, "some other long key")]).fails("neither").await;
    start(&installation, "serve", &[(NEW, &old_key), (PREVIOUS, &old_key)]).serving().await.0.stop().await;

    installation.run("check").await;
}

#[tokio::test]
async fn a_copy_from_before_a_migration_keeps_the_key_that_it_needs() {
    let installation = Installation::new();
    installation.serve().await.0.stop().await;
    let old_key = fs::read_to_string(installation.path("data/master.key")).unwrap();
    fs::copy(installation.path("data/hookwell.db"), installation.path("data/hookwell.db.before-schema-2")).unwrap();

    let (server, _) = start(&installation, "serve", &[(NEW, KEY), (PREVIOUS, &old_key)]).serving().await;

    assert!(!installation.path("data/master.key").exists() && server.stderr().contains("Delete them together"));
    assert_eq!(fs::read_to_string(installation.path("data/master.key.before-schema")).unwrap(), old_key);
}
