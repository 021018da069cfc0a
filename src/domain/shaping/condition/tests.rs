use proptest::prelude::*;
use serde_json::json;
use serde_json_path::JsonPath;

use super::*;
use crate::domain::json::arbitrary::{seeded, value};

fn holds(text: &str, data: &Value) -> bool {
    Condition::parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).matches(data)
}

#[test]
fn selects_decisions_for_review() {
    let text = "\u{feff} @.decision\u{a0}== 'REVIEW'\r\n&& @.action.amount_minor > 10000 ";
    assert!(holds(text, &json!({"decision": "REVIEW", "action": {"amount_minor": 10001}})));
    assert!(!holds(text, &json!({"decision": "REVIEW", "action": {"amount_minor": 10000}})));
    assert!(!holds(text, &json!({"decision": "REVIEW"})));
}

/// Table 11 of RFC 9535.
#[test]
fn compares_as_the_rfc_does() {
    let data = json!({"obj": {"x": "y"}, "arr": [2, 3]});
    let true_ones = "$.absent1 == $.absent2; $.absent1 <= $.absent2; $.absent != 'g'; 1 <= 2; 'a' <= 'b'; \
        $.obj != $.arr; $.obj == $.obj; $.arr == $.arr; $.obj != 17; $.obj <= $.obj; $.arr <= $.arr; true <= true";
    let false_ones = "$.absent == 'g'; $.absent1 != $.absent2; 1 > 2; 13 == '13'; 'a' > 'b'; $.obj == $.arr; \
        $.obj != $.obj; $.obj == 17; $.obj <= $.arr; $.obj < $.arr; 1 <= $.arr; 1 >= $.arr; 1 > $.arr; true > true";
    for (texts, expected) in [(true_ones, true), (false_ones, false)] {
        for text in texts.split(';') {
            assert_eq!(holds(text, &data), expected, "{text}");
        }
    }
    assert!(!holds("true > false", &data));
}

#[test]
fn reads_any_name_index_and_number() {
    let data = json!({"a-b": [null, 1.0], "größe": "it's \"..*\"", "id": 9_007_199_254_740_993_u64, "x": [null, 1]});
    assert!(holds(r#"@['a-b'][0] && @["a-b"][-1] == 1 && !@['a-b'][-3] && @['a-b'] == @.x"#, &data));
    assert!(holds(r#"@.größe == 'it\'s "..\u002a"'"#, &data));
    assert!(holds("@.id == 9007199254740993 && @.id != 9007199254740992 && @.id < 1e400", &data));
    assert!(holds("@ == 5 && $ == 5", &json!(5)));
}

#[test]
fn an_error_gives_the_position_and_the_fix() {
    for (text, message) in [
        ("", "at character 1: expected a path"),
        ("@.é = 1", "at character 5: write `==`"),
        ("@.a == REVIEW", "at character 8: expected a path"),
        ("@.a == 'x", "at character 8: this text has no closing quote"),
        ("@.a == '\\ud800'", "at character 8: this text has a line break"),
        ("@.a and @.b", "at character 5: expected `&&`"),
        ("@.a][?@.b", "at character 4: expected `&&`"),
        ("(@.a", "at character 5: expected `&&`, `||` or `)`"),
        ("!@.a == 1", "at character 6: to negate"),
        ("@.a-b", "at character 3: expected a name"),
        ("true", "at character 5: expected `==`"),
        ("@..a", "at character 3: a path must name one value"),
        ("@.*", "at character 3: a path must name one value"),
        ("@[?@.a]", "at character 3: a path must name one value"),
        ("@[0:2]", "at character 4: a path must name one value"),
        ("@['a','b']", "at character 6: a path must name one value"),
        ("match(@.a, 'x')", "at character 1: functions are not supported"),
        ("@.a =~ /x/", "at character 5: regular expressions"),
    ] {
        let error = Condition::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn limits_are_exact() {
    let grouped = |levels| Condition::parse(&format!("{}@.a{}", "(".repeat(levels), ")".repeat(levels)));
    assert!(grouped(MAX_LEVELS).is_ok());
    assert!(matches!(grouped(MAX_LEVELS + 1), Err(ConditionError::TooDeep { position: 9 })));
    let of_length = |characters: usize| Condition::parse(&format!("@.{}", "é".repeat(characters - 2)));
    assert!(of_length(MAX_CHARACTERS).is_ok());
    assert!(matches!(of_length(MAX_CHARACTERS + 1), Err(ConditionError::TooLong)));
}

/// Leaves out where `serde_json_path` departs from the RFC: ordering other than against a number or text, and
/// negative indices in a comparison.
fn expression() -> impl Strategy<Value = String> {
    const PATH: &str = r#"@(\.[abc]|\['[abc]'\]|\[[01]\]){0,2}"#;
    let simple = prop_oneof![
        ("!?", PATH, r"(\[-[12]\])?").prop_map(|(not, path, last)| not + &path + &last),
        (PATH, " ?(==|!=) ?", prop_oneof![PATH, "true|false|null"]).prop_map(|(a, op, b)| a + &op + &b),
        (PATH, "==|!=|<|<=|>|>=", r#"-?[12](\.0)?|0\.5|'a?'|"é""#).prop_map(|(a, op, b)| a + &op + &b),
    ];
    simple.prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            (inner.clone(), r" ?(&&|\|\|) ?", inner.clone()).prop_map(|(a, op, b)| a + &op + &b),
            ("!?", inner).prop_map(|(not, text)| format!("{not}({text})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_serde_json_path(text in expression(), data in value()) {
        let reference = JsonPath::parse(&format!("$[?{text}]")).unwrap();
        prop_assert_eq!(holds(&text, &data), !reference.query(&json!([data])).is_empty());
    }

    #[test]
    fn any_text_is_valid_jsonpath_or_refused_at_a_place_in_it(text in r#"(@|@\.a|\.|\[|\]|\(|\)|'|"|\\|!|==|<|&&|-|0|1|é){0,8}"#) {
        match Condition::parse(&text) {
            Ok(_) => prop_assert!(text.contains("\\'") || JsonPath::parse(&format!("$[?{text}]")).is_ok(), "accepted"),
            Err(ConditionError::Syntax { position, .. }) => prop_assert!(position <= text.chars().count() + 1),
            Err(other) => prop_assert!(false, "{}", other),
        }
    }
}
