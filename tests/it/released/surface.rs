//! Nothing that a release offered disappears: no route, field, enum value, schema name, metric, command or flag.

use std::{collections::BTreeSet, fs};

use clap::CommandFactory;
use serde_json::{Value, json};

use super::{RELEASES, fixture};
use crate::harness::*;

/// A line for each thing in an OpenAPI document that a program can come to depend on.
fn promises(document: &Value) -> BTreeSet<String> {
    let mut lines =
        BTreeSet::from_iter(entries(&document["components"]["schemas"]).map(|(name, _)| format!("schema {name}")));
    for (path, methods) in entries(&document["paths"]) {
        for (method, operation) in entries(methods) {
            let route = format!("{method} {path}");
            lines.insert(format!("{route} is {}", operation["operationId"]));
            let mut add =
                |place: String, schema: &Value| add_schema(document, &mut Vec::new(), &place, schema, &mut lines);
            for parameter in items(&operation["parameters"]) {
                add(format!("{route} takes {}", parameter["name"]), &parameter["schema"]);
            }
            let replies = entries(&operation["responses"]).map(|(status, reply)| (status.as_str(), reply));
            for (part, body) in replies.chain([("request", &operation["requestBody"])]) {
                entries(&body["content"])
                    .for_each(|(media, content)| add(format!("{route} {part} {media}"), &content["schema"]));
            }
        }
    }
    lines
}

/// References are followed, so that giving an inline schema a name changes no line.
fn add_schema<'a>(
    document: &'a Value,
    within: &mut Vec<&'a str>,
    place: &str,
    schema: &'a Value,
    lines: &mut BTreeSet<String>,
) {
    lines.insert(place.to_owned());
    lines.extend(items(&schema["enum"]).map(|value| format!("{place} = {value}")));
    if let Some(reference) = schema["$ref"].as_str().filter(|reference| !within.contains(reference)) {
        within.push(reference);
        add_schema(document, within, place, document.pointer(&reference[1..]).unwrap(), lines);
        within.pop();
    }
    let parts =
        ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|kind| items(&schema[kind])).map(|part| (String::new(), part));
    let fields = entries(&schema["properties"]).map(|(name, field)| (format!(".{name}"), field));
    let members = ["items", "additionalProperties"].into_iter().filter(|kind| schema[kind].is_object());
    for (step, inner) in parts.chain(fields).chain(members.map(|kind| ("[]".to_owned(), &schema[kind]))) {
        add_schema(document, within, &format!("{place}{step}"), inner, lines);
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn commands(command: &clap::Command, name: &str, lines: &mut BTreeSet<String>) {
    let flags = command.get_arguments().filter_map(clap::Arg::get_long).map(|flag| format!("{name} --{flag}"));
    lines.extend(flags.chain([name.to_owned()]).map(|line| line.trim().to_owned()));
    command.get_subcommands().for_each(|below| commands(below, &format!("{name} {}", below.get_name()), lines));
}

fn assert_kept(release: &str, then: &BTreeSet<String>, now: &BTreeSet<String>) {
    let gone = Vec::from_iter(then.difference(now));
    assert!(!then.is_empty() && gone.is_empty(), "{release} had these: {gone:#?}");
}

fn recorded(release: &str, name: &str) -> String {
    fs::read_to_string(fixture(release).join(name)).unwrap()
}

#[tokio::test]
async fn all_that_was_released_is_still_there() {
    let scrape = TestApp::start().await.get("/metrics").await.text;
    let metrics = scrape.lines().filter_map(|line| line.split([' ', '{']).next()).map(str::to_owned).collect();
    let (mut command, mut command_lines) = (hookwell::cli::Cli::command(), BTreeSet::new());
    command.build();
    commands(&command, "", &mut command_lines);

    for release in RELEASES {
        let lines = |name| recorded(release, name).lines().map(str::to_owned).collect();
        let document = serde_json::from_str(&recorded(release, "openapi.json")).unwrap();
        assert_kept(release, &promises(&document), &promises(hookwell::api::openapi::document()));
        assert_kept(release, &lines("metrics.txt"), &metrics);
        assert_kept(release, &lines("commands.txt"), &command_lines);
    }
}

#[test]
fn the_loss_of_a_route_a_field_or_an_enum_value_is_noticed() {
    let document = hookwell::api::openapi::document();
    for part in
        ["/paths/~1api~1v1~1keys/post", "/components/schemas/Receipt/properties", "/components/schemas/Scope/enum/0"]
    {
        let mut damaged = document.clone();
        *damaged.pointer_mut(part).unwrap() = json!({});
        assert!(!promises(document).is_subset(&promises(&damaged)), "{part}");
    }
}
