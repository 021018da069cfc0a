//! Code to copy: verifiers for a profile, and the commands that would fill an empty page.

use askama::Template;

use crate::domain::{endpoint::Signing, profile::ProfileDefinition};

pub struct VerifierSnippet {
    pub name: &'static str,
    pub code: String,
}

#[derive(Template)]
#[template(path = "snippets/node.txt")]
struct Node<'a> {
    header: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "snippets/python.txt")]
struct Python<'a> {
    header: Option<&'a str>,
}

/// They check the profile's own signature header or, if it has none, the Standard Webhooks headers.
pub fn verifiers(profile: &ProfileDefinition, signing: Signing) -> Vec<VerifierSnippet> {
    if signing == Signing::Ed25519 {
        return vec![
            VerifierSnippet {
                name: "Node.js",
                code: include_str!("../../../templates/snippets/node_ed25519.txt").trim_end().into(),
            },
            VerifierSnippet {
                name: "Python",
                code: include_str!("../../../templates/snippets/python_ed25519.txt").trim_end().into(),
            },
        ];
    }
    let header = profile.signature_headers.first().map(|name| name.to_ascii_lowercase());
    let header = header.as_deref();
    vec![
        VerifierSnippet { name: "Node.js", code: Node { header }.to_string() },
        VerifierSnippet { name: "Python", code: Python { header }.to_string() },
    ]
}

/// `api` is a tenant's address in the API, here and below.
pub fn add_endpoint(api: &str) -> String {
    let key = "\n  -H \"Idempotency-Key: my-first-endpoint\" \\";
    curl(api, "webhooks", key, r#"{"url": "https://example.com/webhooks", "eventFilters": ["*"]}"#)
}

pub fn publish(api: &str) -> String {
    curl(api, "events", "", r#"{"type": "booking.created", "data": {"id": 42}}"#)
}

pub fn portal_link(api: &str) -> String {
    curl(api, "portal-links", "", r#"{"readOnly": false}"#)
}

/// `catalog` is the catalog's address in the API.
pub fn declare_type(catalog: &str) -> String {
    curl(catalog, "events/booking.created -X PUT", "", r#"{"description": "A guest has booked."}"#)
}

fn curl(api: &str, route: &str, more_headers: &str, body: &str) -> String {
    format!("curl {api}/{route} \\\n  -H \"Authorization: Bearer $HOOKWELL_KEY\" \\{more_headers}\n  -d '{body}'")
}
