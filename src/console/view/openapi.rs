//! An OpenAPI document as a person reads it: each operation whole, with its references followed and nested objects
//! spelled out as `items[].id`.
//!
//! It understands the JSON Schema that Hookwell's own document uses, in which no schema refers to itself.

use indexmap::IndexMap;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Document(pub &'static Value);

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
    pub curl: String,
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

impl Field {
    /// The description's runs of prose and of code, which alternate.
    pub fn runs(&self) -> impl Iterator<Item = (bool, &str)> {
        [false, true].into_iter().cycle().zip(self.description.split('`'))
    }
}

type Json = &'static Value;

fn text(value: Json) -> &'static str {
    value.as_str().unwrap_or_default()
}

fn items(value: Json) -> impl Iterator<Item = Json> {
    value.as_array().into_iter().flatten()
}

fn members(value: Json) -> impl Iterator<Item = (&'static str, Json)> {
    value.as_object().into_iter().flatten().map(|(name, member)| (name.as_str(), member))
}

/// Of a request or a reply.
fn json_schema(message: Json) -> Json {
    &message["content"]["application/json"]["schema"]
}

impl Document {
    /// By tag, in the document's order. The commands are for this server and tenant.
    pub fn operations(self, base_url: &str, tenant_id: &str) -> IndexMap<&'static str, Vec<Operation>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (path, methods) in members(&self.0["paths"]) {
            let url = format!("{base_url}{}", path.replace("{tenantId}", tenant_id));
            for (method, entry) in members(methods) {
                let operation = self.operation(method.to_ascii_uppercase(), path, entry, &url);
                groups.entry(text(&entry["tags"][0])).or_default().push(operation);
            }
        }
        groups
    }

    pub fn fields_of(self, schema_name: &str) -> Vec<Field> {
        self.fields("", &self.0["components"]["schemas"][schema_name])
    }

    fn operation(self, method: String, path: &'static str, entry: Json, url: &str) -> Operation {
        let (status, reply) = members(&entry["responses"]).next().unwrap_or(("", &Value::Null));
        let parameters = items(&entry["parameters"]).filter(|it| it["in"] != "path").map(|parameter| Field {
            kind: format!("{} {}", text(&parameter["in"]), self.kind(&parameter["schema"])),
            description: text(&parameter["description"]),
            ..self.field("", text(&parameter["name"]), &parameter["schema"], parameter["required"] == true)
        });
        let mut operation = Operation {
            id: text(&entry["operationId"]),
            method,
            path,
            summary: text(&entry["summary"]),
            scope: entry["security"][0]["bearer"][0].as_str(),
            parameters: parameters.collect(),
            body: self.fields("", json_schema(&entry["requestBody"])),
            status: format!("{status} {}", text(&reply["description"])),
            reply: self.fields("", json_schema(reply)),
            curl: String::new(),
        };
        operation.curl = self.curl(&operation, json_schema(&entry["requestBody"]), url);
        operation
    }

    fn curl(self, operation: &Operation, body: Json, url: &str) -> String {
        let method = if operation.method == "GET" { String::new() } else { format!("-X {} ", operation.method) };
        let mut lines = vec![format!("curl {method}{url}")];
        lines.extend(operation.scope.map(|_| r#"-H "Authorization: Bearer $HOOKWELL_KEY""#.to_owned()));
        if operation.parameters.iter().any(|parameter| parameter.required && parameter.name == "Idempotency-Key") {
            lines.push(r#"-H "Idempotency-Key: $(uuidgen)""#.to_owned());
        }
        lines.extend((!body.is_null()).then(|| format!("-d '{}'", self.example(body))));
        lines.join(" \\\n  ")
    }

    /// A schema and all that it stands for, the most specific first.
    fn layers(self, schema: Json) -> Vec<Json> {
        let referred = schema["$ref"].as_str().and_then(|to| self.0.pointer(to.trim_start_matches('#')));
        let parts = referred.into_iter().chain(items(&schema["allOf"])).chain(items(&schema["oneOf"]));
        [schema].into_iter().chain(parts.flat_map(|part| self.layers(part))).collect()
    }

    /// Null if no layer has it.
    fn keyword(self, schema: Json, name: &str) -> Json {
        self.layers(schema).into_iter().find_map(|layer| layer.get(name)).unwrap_or(&Value::Null)
    }

    fn types(self, schema: Json) -> impl Iterator<Item = &'static str> {
        let types = self.layers(schema).into_iter().map(|layer| &layer["type"]);
        types.flat_map(|types| items(types).chain([types])).filter_map(Value::as_str)
    }

    fn kind(self, schema: Json) -> String {
        match (self.types(schema).find(|kind| *kind != "null"), text(self.keyword(schema, "format"))) {
            (None, _) => "any JSON".to_owned(),
            (Some("array"), _) => format!("array of {}", self.kind(self.keyword(schema, "items"))),
            (Some("string"), format @ ("date" | "date-time")) => format.to_owned(),
            (Some(kind), _) => kind.to_owned(),
        }
    }

    /// Each with whether it is required.
    fn properties(self, schema: Json) -> impl Iterator<Item = (&'static str, Json, bool)> {
        self.layers(schema).into_iter().flat_map(|layer| {
            let is_required = |name| items(&layer["required"]).any(|required| required == name);
            members(&layer["properties"]).map(move |(name, property)| (name, property, is_required(name)))
        })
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

    /// The least that the schema accepts, with its own examples where it has them.
    fn example(self, schema: Json) -> Value {
        let given = [self.keyword(schema, "example"), &self.keyword(schema, "examples")[0]];
        if let Some(given) = given.into_iter().chain([&self.keyword(schema, "enum")[0]]).find(|it| !it.is_null()) {
            return given.clone();
        }
        match self.types(schema).next() {
            Some("string") => json!("example"),
            Some("array") => json!([self.example(self.keyword(schema, "items"))]),
            _ => {
                let required = self.properties(schema).filter(|(_, _, required)| *required);
                Value::Object(required.map(|(name, property, _)| (name.to_owned(), self.example(property))).collect())
            }
        }
    }
}
