//! Generated JSON for property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// The same cases on every run. For a longer search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.
pub fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// `inner`, inside `depth` arrays.
pub fn nested(depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth))
}

/// Values that `serde_json` holds exactly, from so few keys and numbers that generated paths and tests often hit.
pub fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..3).prop_map(Value::from),
        select(&[0.5, -1.25e30][..]).prop_map(Value::from),
        r#"[a"\\\n\x00\[\]{},:%é😀]{0,4}"#.prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec(("[abc]", inner), 0..4).prop_map(Value::from_iter)
        ]
    })
}

/// Valid JSON text with all that a trip through `Value` would refuse or change.
pub fn awkward_text() -> impl Strategy<Value = String> {
    const STRING: &str = r#""(a|é|\]|,|\\"|\\\\|\\/|\\u0061|\\ud800|\\udc00){0,3}""#;
    const SPACE: &str = "[ \t\r\n]{0,2}";
    let scalar =
        prop_oneof![STRING, r"-?(0|[1-9][0-9]{0,44})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?", "true|false|null"];
    scalar.prop_recursive(4, 24, 4, |inner| {
        let spaced = (SPACE, inner, SPACE).prop_map(|(before, text, after)| before + &text + &after);
        let member = (STRING, SPACE, spaced.clone()).prop_map(|(key, space, value)| format!("{key}{space}:{value}"));
        prop_oneof![
            vec(spaced, 0..4).prop_map(|items| format!("[{} ]", items.join(","))),
            vec(member, 0..4).prop_map(|members| format!("{{ {}}}", members.join(","))),
        ]
    })
}
