//! The command that tries an operation.
//!
//! It must work as it stands, and must not do harm by being pasted. So what only its reader can know, and whatever it
//! would remove or overwrite, is a shell variable, written so that the shell refuses the command while that is unset.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::document::{Document, Json};

/// The POSTs after which something is gone for good. Every PUT and DELETE is taken to be such.
const DESTRUCTIVE: [&str; 3] = ["eraseEvents", "rotateSecret", "expirePreviousSecret"];

/// What the samples are filled in with.
pub struct Filler {
    pub base_url: String,
    pub tenant_id: String,
    /// A type and data that the catalog accepts.
    pub event_type: String,
    pub data: Value,
}

pub struct Sample {
    pub command: String,
    /// Those that must be set first, besides the key.
    pub variables: IndexSet<String>,
}

/// What a sample needs to know of its operation.
pub(super) struct Call<'a> {
    pub id: &'a str,
    pub method: &'a str,
    pub path: &'a str,
    pub needs_key: bool,
    pub needs_idempotency_key: bool,
    /// Its schema, or null.
    pub body: Json,
}

struct Writer<'a> {
    document: Document,
    filler: &'a Filler,
    variables: IndexSet<String>,
}

impl Sample {
    pub(super) fn new(document: Document, filler: &Filler, call: &Call) -> Self {
        let mut writer = Writer { document, filler, variables: IndexSet::new() };
        let body = (!call.body.is_null()).then(|| writer.body(call).to_string());
        let data = body.map(|body| match writer.variables.is_empty() {
            true => format!("-d '{}'", body.replace('\'', r"'\''")),
            false => format!("-d @- <<JSON\n{body}\nJSON"),
        });
        let method = if call.method == "GET" { String::new() } else { format!("-X {} ", call.method) };
        let mut lines = vec![format!(r#"curl {method}"{}{}""#, filler.base_url, writer.path(call))];
        lines.extend(call.needs_key.then(|| r#"-H "Authorization: Bearer $HOOKWELL_KEY""#.to_owned()));
        // Not every machine has `uuidgen`, and curl leaves out a header that is empty.
        let key = format!(r#"-H "Idempotency-Key: {}-$(date +%s)-$RANDOM""#, call.id);
        lines.extend(call.needs_idempotency_key.then_some(key).into_iter().chain(data));
        Self { command: lines.join(" \\\n  "), variables: writer.variables }
    }
}

impl Writer<'_> {
    fn variable(&mut self, name: &str) -> String {
        self.variables.insert(name.to_owned());
        format!("${{{name}:?}}")
    }

    fn path(&mut self, call: &Call) -> String {
        let is_destructive = matches!(call.method, "PUT" | "DELETE") || DESTRUCTIVE.contains(&call.id);
        let (mut filled, mut before) = (Vec::new(), "");
        for segment in call.path.split('/') {
            filled.push(match (before, segment) {
                (_, fixed) if !fixed.starts_with('{') => fixed.to_owned(),
                (_, "{tenantId}") if !is_destructive => self.filler.tenant_id.clone(),
                (_, "{type}") => self.variable("EVENT_TYPE"),
                ("webhooks", _) => self.variable("ENDPOINT_ID"),
                ("versions", _) => self.variable("API_VERSION"),
                ("profiles", _) => self.variable("PROFILE"),
                (plural, _) => {
                    let one = plural.strip_suffix("ies").map(|stem| format!("{stem}y"));
                    let one = one.unwrap_or_else(|| plural.trim_end_matches('s').to_owned());
                    self.variable(&format!("{}_ID", one.replace('-', "_").to_uppercase()))
                }
            });
            before = segment;
        }
        filled.join("/")
    }

    /// Where the schema requires too little to make a request that means anything, the body is given whole.
    fn body(&mut self, call: &Call) -> Value {
        match call.id {
            "eraseEvents" => json!({"tag": self.variable("TAG")}),
            "createTenant" | "putTenant" => json!({"displayName": "Acme"}),
            "putEventType" => json!({"description": "When it is sent."}),
            "importCatalog" => {
                json!({"events": [{"type": self.variable("EVENT_TYPE"), "description": "When it is sent."}]})
            }
            "importCatalogFile" => {
                let webhook = json!({"post": {"description": "When it is sent."}});
                json!({"openapi": "3.1.0", "webhooks": {self.variable("EVENT_TYPE"): webhook}})
            }
            "putProfile" => json!({"signatureHeaders": ["Acme-Signature"]}),
            "putBranding" => json!({"name": self.variable("PRODUCT_NAME")}),
            _ => self.least("", call.body),
        }
    }

    /// The least that the schema of the field `name` accepts.
    fn least(&mut self, name: &str, schema: Json) -> Value {
        let document = self.document;
        match name {
            "type" | "eventType" => return json!(self.filler.event_type),
            "eventFilters" => return json!([self.filler.event_type]),
            "data" => return self.filler.data.clone(),
            "url" => return json!(self.variable("RECEIVER_URL")),
            "eventId" => return json!(self.variable("EVENT_ID")),
            "since" => return json!(self.variable("SINCE")),
            _ => {}
        }
        let keyword = |name| document.keyword(schema, name);
        if let Some(given) =
            [keyword("example"), &keyword("examples")[0], &keyword("enum")[0]].into_iter().find(|it| !it.is_null())
        {
            return given.clone();
        }
        match document.types(schema).next() {
            Some("string") => json!("example"),
            Some("array") => json!([self.least("", keyword("items"))]),
            _ => {
                let required = document.properties(schema).filter(|(_, _, required)| *required);
                Value::Object(
                    required.map(|(name, property, _)| (name.to_owned(), self.least(name, property))).collect(),
                )
            }
        }
    }
}
