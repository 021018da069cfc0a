use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    starting_points::{DISCORD, DISCORD_ALERT, SLACK, SLACK_ALERT},
    *,
};
use crate::domain::json::{
    MAX_DEPTH,
    arbitrary::{awkward_text, nested, seeded, value},
    to_value,
};

fn render(source: &str, data: &str) -> Result<String, TemplateError> {
    let envelope = format!(
        r#"{{"id":"evt_1","type":"order.paid","occurred_at":"2026-07-01T12:00:00.000Z","livemode":true,"data":{{"object":{data}}}}}"#
    );
    Template::parse(source)?.render(&envelope)
}

fn body(source: &str, data: &Value) -> Value {
    to_value(&render(source, &data.to_string()).unwrap_or_else(|error| panic!("{source}: {error}")))
}

#[test]
fn makes_a_body_with_branches_loops_and_filters() {
    let source = "\u{feff}{% set order = data.object %}\r\n".to_owned()
        + r#"{"text": {{ type | upper ~ ": " ~ order.lines | map(attribute="sku.name") | join(", ") }},
            "total": {{ (order.minor / 100) | round(1) }}, "size": "{% if order.minor > 999 %}big{% else %}small{% endif %}",
            "lines": [{% for line in order.lines %}{{ {"n": loop.index} }}{% if not loop.last %},{% endif %}{% endfor %}],
            {% for name, flag in order.flags | items %}{{ name }}: {{ flag is true }},{% endfor %}
            "short": {{ " größer " | trim | truncate(4) }}, "absent": {{ order.customer.name }} }"#;
    let order =
        json!({"minor": 1234, "lines": [{"sku": {"name": "a"}}, {"sku": {"name": "b"}}], "flags": {"gift": true}});
    assert_eq!(
        body(&source, &order),
        json!({"text": "ORDER.PAID: a, b", "total": 12.3, "size": "big", "lines": [{"n": 1}, {"n": 2}], "gift": true,
               "short": "grö…", "absent": null})
    );
}

#[test]
fn big_numbers_and_key_order_come_through() {
    let data = format!(r#"{{"z":123456789012345678901234567890,"a":[1e400,{},0.1]}}"#, "9".repeat(50));
    assert_eq!(render("{{ data.object }}", &data).unwrap(), data);
}

#[test]
fn no_filter_lets_data_out_of_its_value() {
    let text = "\", \"admin\": true, \"x\": \"\n{{ 7 * 7 }}{% endraw %}\\";
    for expression in ["x", "x | safe", "x | tojson", "x | tojson | safe", "x | safe ~ ''", "[x | safe] | join"] {
        let source = format!(r#"{{% set x = data.object %}}{{"text": {{{{ {expression} }}}} }}"#);
        assert_eq!(body(&source, &json!(text)), json!({"text": text}), "{expression}");
    }
    assert_eq!(body(r#"[{{ data.object | tojson | replace('"', '') }}]"#, &json!("1,2")), json!(["1,2"]));
    assert_eq!(body("{{ '' ~ data.object | tojson(indent=2) }}", &json!([1])), json!("[\n  1\n]"));
}

#[test]
fn a_bad_template_is_refused_with_its_position() {
    for (source, message) in [
        ("{\n \"é\": {{ 1 + }}}", "at line 2, column 14: unexpected"),
        ("{{ 'open }}", "at line 1, column"),
        (r#"["Hello \" {{ id }}"]"#, "at line 1, column 15: `{{ }}` writes its own quotes"),
        (r#"[{% if id %}"{% endif %}{{ id }}"]"#, "at line 1, column 5: this block has an unmatched"),
        ("{\n  \"a\": {{ id }}\n  \"b\": 1}", "at line 3, column 3: the body would not be JSON: expected `,` or `}`"),
        ("", "at line 1, column 1: the body would not be JSON"),
        ("{{ id | indent(9) }}", "at line 1, column 9: there is no filter `indent`; use abs,"),
        ("{{ id | weigh }}", "at line 1, column 9: there is no filter"),
        ("{{ id is big }}", "at line 1, column 10: there is no test `big`"),
        ("{{ debug() }}", "at line 1, column 4: only `range` can be called"),
        ("{{ id[::2] }}", "at line 1, column 4: a slice cannot have a step"),
        ("{% include 'x' %}", "at line 1, column 4: `include` is not supported"),
        ("{% autoescape false %}{% endautoescape %}", "at line 1, column 4: `autoescape` is not supported"),
        ("{% set a %}1{% endset %}", "at line 1, column 10: write `{% set name = value %}`"),
        ("{% for a in id recursive %}{% endfor %}", "at line 1, column 4: a loop cannot be recursive"),
        (&" ".repeat(MAX_SOURCE_BYTES + 1), "is longer than 16384 bytes"),
    ] {
        let error = Template::parse(source).unwrap_err().to_string();
        assert!(error.starts_with(message), "{source}: {error}");
    }
}

#[test]
fn a_failed_render_says_why_in_few_words() {
    let error = render("{% if livemode %}\n{{ data.object | int }}{% endif %}", &format!("\"{}\"", "x".repeat(9000)));
    let error = error.unwrap_err().to_string();
    assert!(error.starts_with("at line 2, column 18: ") && error.len() < 300, "{error}");
    assert!(matches!(render("{% if livemode %}yes{% endif %}", "1"), Err(TemplateError::NotJson(_))));
}

#[test]
fn runaway_work_and_output_are_stopped() {
    let doubled = |step: &str| format!("{{% set a = ['xxxxxxxx'] %}}{}{{{{ a ~ '' }}}}", step.repeat(60));
    let looped = |body: &str| format!("{{% set a = 'x' * 500000 %}}{{% for i in range(9999) %}}{body}{{% endfor %}}1");
    for source in [
        "{{ 'x' * 1000000000 }}".to_owned(),
        "{{ [[1] * 99999999] }}".to_owned(),
        "{{ [1] * 99999999 }}".to_owned(),
        "{{ ([1] * 99999999)[-1] }}".to_owned(),
        "{{ ['x' * 100000] * 100000 }}".to_owned(),
        "{{ range(9999) | join('x' * 99999) }}".to_owned(),
        "{{ ('x' * 99999) | replace('', 'y' * 99999) }}".to_owned(),
        "{{ range(9999) | map(attribute='a.' * 99999) }}".to_owned(),
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}1".to_owned(),
        format!("{{% for a in range(200) %}}{}{{% endfor %}}1", " ".repeat(12_000)),
        doubled("{% set a = a ~ a %}"),
        doubled("{% set a = a + a %}"),
        doubled("{% set a = [a, a] %}"),
        doubled("{% set a = {'l': a, 'r': a} %}"),
        doubled("{% set a = [a] | tojson %}"),
        looped("{% set b = a in [a] %}"),
        looped("{% set b = a is lower %}"),
        looped("{% set b = data[a] %}"),
        looped("{% set b = a[499999] %}"),
        looped("{% set b = a | length %}"),
    ] {
        let outcome = render(&source, "1").map(|body| body.len());
        assert!(
            matches!(outcome, Err(TemplateError::TooMuchWork | TemplateError::TooMuchOutput)),
            "{source:.90}: {outcome:?}"
        );
    }
}

#[test]
fn views_that_hide_a_long_walk_finish() {
    for view in ["data.object[19999:]", "[] * 99999999999", "('x' * 300000) | split('xy')"] {
        let source = format!(
            "{{% set v = {view} %}}{{% for i in range(5000) %}}{{% for x in v %}}{{% endfor %}}{{% endfor %}}1"
        );
        assert_eq!(render(&source, &json!(vec![0; 20_000]).to_string()).unwrap(), "1", "{view}");
    }
}

#[test]
fn every_operation_on_extreme_values_makes_one_value_or_an_error() {
    let extremes = "0 (-1) 999999999 9223372036854775807 (-9223372036854775808) 1e308 (1e308*10*0) \
        (-170141183460469231731687303715884105727-1) 'é,1' '' [] [1,2] {} range(3) none absent data.object";
    let mut expressions = Vec::new();
    for a in extremes.split(' ') {
        expressions.extend(engine::FILTERS.map(|filter| format!("{a} | {filter}")));
        for b in extremes.split(' ') {
            expressions.extend("+ - * / // % ** ~ < in".split(' ').map(|operator| format!("{a} {operator} {b}")));
            expressions.extend(["int", "join", "round", "split", "truncate"].map(|name| format!("{a} | {name}({b})")));
            expressions.extend([format!("range(0, {a}, {b})"), format!("range({a}, {b}, -1)"), format!("({a})[{b}]")]);
            expressions.extend(["'é,1'", "[1, 2]"].map(|whole| format!("{whole}[{a}:{b}]")));
        }
    }
    for expression in expressions {
        match render(&format!("[{{{{ {expression} }}}}]"), "1e400") {
            Ok(body) => assert_eq!(to_value(&body).as_array().map(Vec::len), Some(1), "{expression}"),
            Err(error) => assert!(!matches!(error, TemplateError::Crashed | TemplateError::NotJson(_)), "{expression}"),
        }
    }
}

/// Tokio's threads have 2 MiB of stack, and these frames are at their largest in a debug build.
#[test]
fn no_nesting_overflows_half_a_thread_of_stack() {
    let shapes: [fn(usize) -> String; 11] = [
        |n| format!("{{{{ {}1{} }}}}", "(".repeat(n), ")".repeat(n)),
        |n| format!("{{{{ {}data{} }}}}", "[".repeat(n), "]".repeat(n)),
        |n| format!("{{{{ {}id }}}}", "not ".repeat(n)),
        |n| format!("{{{{ {}1 }}}}", "-".repeat(n)),
        |n| format!("{{{{ id{} }}}}", "~id".repeat(n)),
        |n| format!("{{{{ id{} }}}}", ".a".repeat(n)),
        |n| format!("{{{{ id{} }}}}", "|upper".repeat(n)),
        |n| format!("{{{{ {}1 }}}}", "1 if a else ".repeat(n)),
        |n| format!("{{%if a%}}{}{{%endif%}}1", "{%elif a%}".repeat(n)),
        |n| format!("{}{{{{ id{} }}}}{}", "{%for a in [1]%}".repeat(n), "~id".repeat(60), "{%endfor%}".repeat(n)),
        |n| format!("{{%set a=data%}}{}{{{{ [a == a, a ~ ''] }}}}", "{%set a=[a]%}".repeat(n)),
    ];
    let try_all = move || {
        let data = nested(MAX_DEPTH, "1");
        for shape in shapes {
            let renders = |n| render(&shape(n), &data).is_ok();
            let first_refused = (1..200).find(|&n| !renders(n));
            assert!(first_refused.is_some_and(|n| n > 15), "{}: {first_refused:?}", shape(2));
            assert!([99, 130, 199, 398, 500, 1200, 4000].into_iter().all(|n| !renders(n)), "{}", shape(2));
        }
    };
    std::thread::Builder::new().stack_size(1024 * 1024).spawn(try_all).unwrap().join().unwrap();
}

#[test]
fn starting_points_fit_their_services() {
    let data = json!({"note": "<!channel> ``` & @everyone"});
    let slack = "*order.paid*\n```{\"note\":\"&lt;!channel&gt; \\u0060\\u0060\\u0060 &amp; @everyone\"}```";
    assert_eq!(body(SLACK, &data), json!({"text": slack}));
    assert_eq!(body(DISCORD, &data)["allowed_mentions"], json!({"parse": []}));

    let alert = json!({"summary": "a<b is failing", "consoleUrl": "https://hooks.example/e/1"});
    let slack = "a&lt;b is failing\n2026-07-01 12:00:00 UTC · <https://hooks.example/e/1|Open in Hookwell>";
    let discord = "a\\<b is failing\n2026-07-01 12:00:00 UTC · [Open in Hookwell](<https://hooks.example/e/1>)";
    assert_eq!(body(SLACK_ALERT, &alert)["text"], slack);
    assert_eq!(body(DISCORD_ALERT, &alert)["content"], discord);
    assert_eq!(body(SLACK_ALERT, &json!({"consoleUrl": null}))["text"], "order.paid\n2026-07-01 12:00:00 UTC");
}

#[test]
fn starting_points_take_the_largest_events() {
    for data in [json!(vec![1; 524_000]), json!("`".repeat(1_048_000))] {
        assert!(body(SLACK, &data)["text"].as_str().unwrap().ends_with("…```"));
        assert!(body(DISCORD, &data)["content"].as_str().unwrap().chars().count() <= 2000);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_value_comes_out_as_itself(data in value()) {
        prop_assert_eq!(body(r#"{"a": {{ data.object }}, "b": 1}"#, &data), json!({"a": data, "b": 1}));
    }

    #[test]
    fn starting_points_take_any_event(data in awkward_text()) {
        for source in [SLACK, DISCORD, SLACK_ALERT, DISCORD_ALERT] {
            prop_assert!(to_value(&render(source, &data)?).is_object());
        }
    }
}
