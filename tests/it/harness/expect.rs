//! Ways to state an expectation: of part of a JSON value, of something that takes a moment, of bytes on disk.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

/// How long a test waits before it fails. Only a failing test waits this long, so it can be generous.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// Calls `probe` until it succeeds, and panics with its last error when patience runs out.
pub async fn eventually<T>(mut probe: impl AsyncFnMut() -> anyhow::Result<T>) -> T {
    let started = Instant::now();
    loop {
        match probe().await {
            Ok(found) => return found,
            Err(error) => assert!(started.elapsed() < PATIENCE, "gave up waiting: {error:#}"),
        }
        tokio::time::sleep((started.elapsed() / 4).min(Duration::from_millis(100))).await;
    }
}

/// Whether `actual` is `expected`, give or take further fields in its objects. A `null` must be present to match.
pub(super) fn has(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(name, expected)| actual.get(name).is_some_and(|actual| has(actual, expected)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(one, other)| has(one, other))
        }
        _ => actual == expected,
    }
}

/// Asserts that `actual` is `expected`, give or take further fields in its objects.
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the expectation in place")]
pub fn assert_has(actual: &Value, expected: Value) {
    assert!(has(actual, &expected), "expected {expected:#}\nin {actual:#}");
}

/// A value that must be a string.
#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected a string, found {value}")).to_owned()
}

/// The object `base` with the fields of `changes` set on it.
pub fn merged(mut base: Value, changes: Value) -> Value {
    let Value::Object(changes) = changes else { panic!("expected an object, found {changes}") };
    base.as_object_mut().unwrap().extend(changes);
    base
}

/// The files in `folder` whose bytes contain `needle`.
///
/// Closing a file drops this process's SQLite locks on it, so don't run a command on the folder of a `TestApp` after.
pub fn files_holding(folder: &Path, needle: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    // The reserve is many megabytes that are never written.
    let files = files.filter(|file| !file.ends_with("reserve"));
    files.filter(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(needle)).collect()
}
