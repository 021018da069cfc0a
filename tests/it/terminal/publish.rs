//! `hookwell publish`.

use std::io::Write;

use serde_json::json;

use super::*;

/// The data of the tenant's events, oldest first.
async fn published(api: &Api) -> Value {
    let (mut data, mut path) = (Vec::new(), "T/feed?limit=250".to_owned());
    loop {
        let page = api.read(&path).await;
        if page["items"] == json!([]) {
            return data.into();
        }
        data.extend(page["items"].as_array().unwrap().iter().map(|item| item["data"]["object"].clone()));
        path = format!("T/feed?limit=250&after={}", text(&page["cursor"]));
    }
}

fn numbered(count: usize) -> String {
    (1..=count).map(|n| format!("{n}\n")).collect()
}

#[tokio::test]
async fn data_arrives_byte_for_byte_from_the_argument_a_file_or_standard_input() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let tenant = app.new_tenant("acme").await;
    tenant.subscribe(&receiver, json!({"profile": "standard"})).await;
    let data = "{\r\n  \"b\": 1.50, \"a\": \"é\"\r\n}";
    let (file, saved) = (tempfile::NamedTempFile::new().unwrap(), format!("\u{feff}{data}\r\n"));
    std::fs::write(&file, &saved).unwrap();

    let table = run(&app, &["publish", "a.b", data, "--tenant", "acme", "--tag", "x,y"]).succeeds().await;
    let named = format!("@{}", file.path().display());
    let receipt = printed(run(&app, &["publish", "a.b", &named, "--tenant", "acme", "--json"])).await;
    run_on(&app, &["publish", "a.b", "--tenant", "acme"], saved).succeeds().await;

    receiver.stays_at(3).await;
    assert!(receiver.requests().iter().all(|request| request.body == data));
    let events = tenant.list("T/events").await;
    assert_eq!(
        Vec::from_iter(table.split_whitespace()),
        ["ID", "TYPE", "DELIVERIES", &text(&events[2]["id"]), "a.b", "1"]
    );
    assert_has(&receipt, json!({"id": events[1]["id"], "deliveries": 1}));
    assert_eq!(events[2]["tags"], json!(["x,y"]));
}

#[tokio::test]
async fn bad_data_gets_a_message_that_names_its_fault() {
    let app = TestApp::start().await;
    for (input, message) in [
        (&b"{order: 1}"[..], "is not JSON"),
        (b" \n", "is empty"),
        (b"{}\n{}\n", "--lines"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (&vec![b'1'; (16 << 20) + 1], "16 MiB"),
    ] {
        run_on(&app, &["publish", "a.b"], input).fails(message).await;
    }
    run(&app, &["publish", "a.b", "@missing.json"]).fails("cannot read missing.json").await;
    run(&app, &["publish", "a..b", "1"]).fails("`type`").await;
    assert_eq!(published(&app).await, json!([]));
}

#[tokio::test]
async fn a_request_that_is_lost_or_put_off_is_sent_again_with_the_same_keys() {
    let app = TestApp::start().await;
    for arguments in [&["publish", "a.b", "1"][..], &["publish", "a.b", "1", "--lines"]] {
        let accepted = Answer::response(202, &[], r#"{"items": [{"deliveries": 0}]}"#);
        let mut answers = [Answer::Reset, Answer::response(503, &[("retry-after", "0")], ""), accepted].into_iter();
        let server = Receiver::scripted(move |_| answers.next().unwrap());

        run(&at(&app, &server), arguments).succeeds().await;

        let key = |request: &Request| match request.headers.get("idempotency-key") {
            Some(key) => key.to_str().unwrap().to_owned(),
            None => text(&request.json()["events"][0]["idempotencyKey"]),
        };
        let sent: Vec<_> = server.requests().iter().map(|request| (key(request), request.body.clone())).collect();
        assert_eq!(sent, vec![sent[0].clone(); 3]);
    }
}

#[tokio::test]
async fn lines_are_published_in_order_in_batches_that_fit_the_servers_limits() {
    let (app, receiver) = (TestApp::with(|config| config.hold = true).await, Receiver::start());
    for _ in 0..11 {
        app.subscribe(&receiver, json!({})).await;
    }
    let input = format!("\u{feff}{}\n  \n1201", numbered(1200).replace('\n', "\r\n"));

    let totals = printed(run_on(&app, &["publish", "a.b", "--lines", "--json"], input)).await;

    assert_eq!(totals, json!({"events": 1201, "deliveries": 1201 * 11}));
    assert_eq!(published(&app).await, json!(Vec::from_iter(1..=1201)));
}

#[tokio::test]
async fn a_bad_line_is_named_and_a_second_run_carries_on_from_it() {
    let app = TestApp::with(|config| config.max_payload_bytes = 1024).await;
    let too_large = format!("\"{}\"", "x".repeat(2000));
    for (tenant, bad, message) in [("a", "{oops", "line 1101: it is not JSON"), ("b", &too_large, "line 1101: `data`")]
    {
        let api = app.new_tenant(tenant).await;
        let input = |line: &str| format!("{}{line}\n1102\n", numbered(1100));

        let mut first = run_on(&app, &["publish", "a.b", "--lines", "--tenant", tenant], input(bad));
        first.fails(message).await;
        assert_eq!(published(&api).await, json!(Vec::from_iter(1..=1100)));

        let advice = first.log_line("Published so far: 1100.").await;
        let key = advice.rsplit(' ').next().unwrap();
        let again = ["publish", "a.b", "--lines", "--tenant", tenant, "--idempotency-key", key];
        run_on(&app, &again, input("1101")).succeeds().await;
        assert_eq!(published(&api).await, json!(Vec::from_iter(1..=1102)));
    }
}

#[tokio::test]
async fn a_line_from_a_slow_pipe_waits_for_no_other_and_outlasts_a_restart() {
    let mut app = TestApp::start().await;
    let (output, mut input) = std::io::pipe().unwrap();
    let mut publish = Process::reading(&mut command(&app, &["publish", "a.b", "--lines"]), output.into());

    writeln!(input, "1").unwrap();
    app.until("T/events", json!({"items": [{}]})).await;
    app.config.listen = app.server().address();
    app.stop().await;
    writeln!(input, "2").unwrap();
    publish.log_line("Trying again").await;
    app.restart().await;
    app.until("T/events", json!({"items": [{}, {}]})).await;

    publish.signal("INT").await;
    publish.fails("--idempotency-key").await;
    assert_eq!(published(&app).await, json!([1, 2]));
}

#[tokio::test]
async fn an_empty_key_is_refused_since_every_run_would_share_it() {
    let app = TestApp::start().await;

    run(&app, &["publish", "a.b", "1", "--lines", "--idempotency-key", ""]).fails("--idempotency-key").await;

    assert_eq!(published(&app).await, json!([]));
}
