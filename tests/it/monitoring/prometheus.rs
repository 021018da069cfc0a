//! The dashboard's queries and the alert rules, against a real Prometheus that scrapes Hookwell.

use std::{fs, net::TcpListener};

use anyhow::ensure;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/monitoring");

/// The manual's scrape job, made quick and pointed at the test's server.
fn configuration(hookwell: &str) -> String {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/monitoring.md")).unwrap();
    let stated = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let own = stated.replace("127.0.0.1:8080", hookwell).replace("rules.yaml", &format!("{FOLDER}/rules.yaml"));
    format!("global: {{scrape_interval: 200ms, evaluation_interval: 200ms}}\n{own}")
}

/// Each `hookwell_…` in a query.
fn metric_names(query: &str) -> impl Iterator<Item = &str> {
    query
        .split(|letter: char| !letter.is_ascii_lowercase() && letter != '_')
        .filter(|word| word.starts_with("hookwell_"))
}

#[tokio::test]
async fn every_panel_has_data_and_every_rule_reads_metrics_that_exist() {
    if !has_program("prometheus") {
        return;
    }
    let installation = Installation::new();
    let mut serve = installation.command(&format!("serve --replica file://{}", installation.path("replica").display()));
    fs::create_dir(installation.path("replica")).unwrap();
    let mut server = Process::spawn(serve.env("HOOKWELL_MASTER_KEY", "a master key for this test"));
    let hookwell = server.url().await.replace("http://", "");
    let (_server, api) = server.serving().await;
    let receiver = Receiver::start();
    api.subscribe(&receiver, json!({})).await;
    fs::write(installation.path("hookwell.key"), api.new_key(&["metrics:read"], &[]).await.key.unwrap()).unwrap();
    fs::write(installation.path("prometheus.yaml"), configuration(&hookwell)).unwrap();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut prometheus = Command::new("prometheus");
    prometheus.current_dir(installation.path("")).args(["--config.file=prometheus.yaml", "--storage.tsdb.path=series"]);
    let _prometheus = Process::spawn(prometheus.arg(format!("--web.listen-address={address}")));
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let ask = async |path: &str, query: &str| {
        let url = url::Url::parse_with_params(&format!("http://{address}/api/v1/{path}"), [("query", query)])?;
        let reply: Value = serde_json::from_slice(&client.get(url).send().await?.bytes().await?)?;
        ensure!(reply["status"] == "success", "{query}: {reply}");
        Ok(reply["data"].clone())
    };
    let has_data = async |query: &str| {
        eventually(async || {
            api.publish("a.b", json!(1)).await;
            let found = ask("query", query).await?;
            ensure!(found["result"][0]["value"][1].as_str().is_some_and(|value| value != "NaN"), "{query}: {found}");
            Ok(())
        })
        .await;
    };

    let dashboard: Value =
        serde_json::from_str(&fs::read_to_string(format!("{FOLDER}/dashboard.json")).unwrap()).unwrap();
    for target in dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap())
    {
        has_data(&text(&target["expr"]).replace("$instance", ".*").replace("$__rate_interval", "1m")).await;
    }
    let rules = ask("rules", "").await.unwrap()["groups"][0]["rules"].take();
    assert!(rules.as_array().unwrap().len() > 10);
    for rule in rules.as_array().unwrap() {
        assert_eq!(rule["health"], "ok", "{rule}");
        for name in metric_names(&text(&rule["query"])) {
            has_data(name).await;
        }
    }
}
