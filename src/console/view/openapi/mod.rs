//! An OpenAPI document as a person reads it: each operation whole, with its references followed and nested objects
//! spelled out as `items[].id`.

mod document;
mod sample;

use indexmap::IndexMap;
use serde_json::Value;

pub use self::{document::Document, sample::Filler};
use self::{
    document::{Json, items, members, text},
    sample::{Call, Sample},
};

pub struct Operation {
    pub id: &'static str,
    pub method: String,
    pub path: &'static str,
    pub summary: &'static str,
    /// `None` if it needs no key.
    pub scope: Option<&'static str>,
    /// Those of the query and the headers. The path shows its own.
    pub parameters: Vec<Field>,
    pub body: Vec<Field>,
    /// Such as `202 Accepted`.
    pub status: String,
    pub reply: Vec<Field>,
    pub sample: Sample,
}

pub struct Field {
    /// What it is nested in, such as `items[].`.
    pub parent: String,
    pub name: &'static str,
    pub kind: String,
    pub required: bool,
    pub description: &'static str,
    /// Its bounds and default, in words.
    pub limits: String,
    pub choices: Vec<&'static str>,
}

/// Of a request or a reply.
fn json_schema(message: Json) -> Json {
    &message["content"]["application/json"]["schema"]
}

impl Document {
    /// By tag, in the document's order.
    pub fn operations(self, filler: &Filler) -> IndexMap<&'static str, Vec<Operation>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (path, methods) in members(&self.0["paths"]) {
            for (method, entry) in members(methods) {
                let operation = self.operation(method.to_ascii_uppercase(), path, entry, filler);
                groups.entry(text(&entry["tags"][0])).or_default().push(operation);
            }
        }
        groups
    }

    pub fn fields_of(self, schema_name: &str) -> Vec<Field> {
        self.fields("", &self.0["components"]["schemas"][schema_name])
    }

    fn operation(self, method: String, path: &'static str, entry: Json, filler: &Filler) -> Operation {
        let (status, reply) = members(&entry["responses"]).next().unwrap_or(("", &Value::Null));
        let parameters = items(&entry["parameters"]).filter(|it| it["in"] != "path").map(|parameter| Field {
            kind: format!("{} {}", text(&parameter["in"]), self.kind(&parameter["schema"])),
            description: text(&parameter["description"]),
            ..self.field("", text(&parameter["name"]), &parameter["schema"], parameter["required"] == true)
        });
        let parameters: Vec<_> = parameters.collect();
        let (id, scope) = (text(&entry["operationId"]), entry["security"][0]["bearer"][0].as_str());
        let body = json_schema(&entry["requestBody"]);
        let needs_idempotency_key = parameters.iter().any(|it| it.required && it.name == "Idempotency-Key");
        let call = Call { id, method: &method, path, needs_key: scope.is_some(), needs_idempotency_key, body };
        Operation {
            sample: Sample::new(self, filler, &call),
            id,
            method,
            path,
            summary: text(&entry["summary"]),
            scope,
            parameters,
            body: self.fields("", body),
            status: format!("{status} {}", text(&reply["description"])),
            reply: self.fields("", json_schema(reply)),
        }
    }

    fn kind(self, schema: Json) -> String {
        match (self.types(schema).find(|kind| *kind != "null"), text(self.keyword(schema, "format"))) {
            (None, _) => "any JSON".to_owned(),
            (Some("array"), _) => format!("array of {}", self.kind(self.keyword(schema, "items"))),
            (Some("string"), format @ ("date" | "date-time")) => format.to_owned(),
            (Some(kind), _) => kind.to_owned(),
        }
    }

    fn fields(self, within: &str, schema: Json) -> Vec<Field> {
        let element = self.keyword(schema, "items");
        if !element.is_null() {
            return self.fields(&format!("{within}[]"), element);
        }
        let parent = if within.is_empty() { String::new() } else { format!("{within}.") };
        let with_nested = |(name, property, required)| {
            let mut field = self.field(&parent, name, property, required);
            if self.types(property).any(|kind| kind == "null") {
                field.kind.push_str(" or null");
            }
            [field].into_iter().chain(self.fields(&format!("{parent}{name}"), property))
        };
        self.properties(schema).flat_map(with_nested).collect()
    }

    fn field(self, parent: &str, name: &'static str, schema: Json, required: bool) -> Field {
        let (kind, description) = (self.kind(schema), text(self.keyword(schema, "description")));
        let choices =
            [schema, self.keyword(schema, "items")].into_iter().flat_map(|it| items(self.keyword(it, "enum")));
        let (choices, limits) = (choices.map(text).collect(), self.limits(schema));
        Field { parent: parent.to_owned(), name, kind, required, description, limits, choices }
    }

    fn limits(self, schema: Json) -> String {
        let stated = |name| Some(self.keyword(schema, name)).filter(|value| !value.is_null());
        let bounds =
            [("minimum", "maximum", ""), ("minLength", "maxLength", " characters"), ("minItems", "maxItems", " items")];
        let bounds = bounds.into_iter().filter_map(|(least, most, unit)| match (stated(least), stated(most)?) {
            (Some(least), most) => Some(format!("{least} to {most}{unit}.")),
            (None, most) => Some(format!("At most {most}{unit}.")),
        });
        bounds.chain(stated("default").map(|default| format!("Default: {default}."))).collect::<Vec<_>>().join(" ")
    }
}
