//! The OpenAPI document, made from the table of routes and their handlers' types.

use std::{collections::BTreeMap, sync::LazyLock};

use actix_web::{HttpRequest, HttpResponse, http::StatusCode};
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema, openapi::path::ParameterIn};

use super::{request::Idempotency, router::Route};
use crate::{
    domain::{access::Right, error::Result},
    web::problem::Problem,
};

/// Fields that a reply has only at times. All its others are always there, if only as null.
const OPTIONAL_IN_REPLIES: &[&str] = &["transformError"];

/// What a handler's types say about its route.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub right: Option<Right>,
    pub input: fn(&mut Operation),
    pub reply: fn(&mut Operation),
}

impl Signature {
    pub const PUBLIC: Self = Self {
        right: None,
        input: |_| {},
        reply: |operation| operation.reply(200, Some(("application/json", json!({"type": "object"})))),
    };
}

/// One route's entry, as it is being filled in.
pub(super) struct Operation<'a> {
    schemas: &'a mut BTreeMap<String, Value>,
    read_only: &'static [&'static str],
    parameters: Vec<Value>,
    body: Option<Value>,
    responses: Map<String, Value>,
}

impl Operation<'_> {
    /// A reference to the type's schema or, for a list of others, the schema itself.
    pub fn schema<T: ToSchema>(&mut self) -> Value {
        let schema = define::<T>(self.schemas);
        match &*T::name() {
            "Vec" | "Page" => schema,
            name => {
                self.schemas.insert(name.to_owned(), schema);
                json!({"$ref": format!("#/components/schemas/{name}")})
            }
        }
    }

    pub fn query<Q: IntoParams>(&mut self) {
        self.parameters.extend(Q::into_params(|| Some(ParameterIn::Query)).iter().map(|parameter| json!(parameter)));
    }

    pub fn body<B: ToSchema>(&mut self) {
        let mut whole = define::<B>(self.schemas);
        let required = whole.get("required").is_some();
        for field in self.read_only {
            whole["properties"][*field] =
                json!({"description": "Ignored, so that what GET returned can be sent back."});
        }
        let schema = if self.read_only.is_empty() { self.schema::<B>() } else { whole };
        self.body = Some(json!({"required": required, "content": {"application/json": {"schema": schema}}}));
    }

    pub fn reply(&mut self, status: u16, content: Option<(&str, Value)>) {
        let phrase = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let mut response = json!({"description": phrase});
        if let Some((media_type, schema)) = content {
            response["content"] = json!({media_type: {"schema": schema}});
        }
        self.responses.insert(status.to_string(), response);
    }
}

/// Returns the type's schema, and adds those that it refers to.
fn define<T: ToSchema>(schemas: &mut BTreeMap<String, Value>) -> Value {
    let mut referred = Vec::new();
    T::schemas(&mut referred);
    schemas.extend(referred.into_iter().map(|(name, schema)| (name, with_replies_strict(json!(schema)))));
    with_replies_strict(json!(T::schema()))
}

/// utoipa takes a nullable field for an optional one. That is so in requests, which are the schemas that
/// refuse unknown fields, and not in replies.
fn with_replies_strict(mut schema: Value) -> Value {
    fn visit(schema: &mut Value) {
        if let (Some(Value::Object(fields)), None) = (schema.get("properties"), schema.get("additionalProperties")) {
            let always = fields.keys().filter(|name| !OPTIONAL_IN_REPLIES.contains(&name.as_str()));
            schema["required"] = always.cloned().collect();
        }
        match schema {
            Value::Object(members) => members.values_mut().for_each(visit),
            Value::Array(items) => items.iter_mut().for_each(visit),
            _ => {}
        }
    }
    visit(&mut schema);
    schema
}

fn describe(route: &Route, schemas: &mut BTreeMap<String, Value>) -> Value {
    let in_path = route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<_> = in_path
        .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
        .collect();
    if route.options.idempotency != Idempotency::NotApplicable {
        parameters.push(json!({
            "name": "Idempotency-Key",
            "in": "header",
            "description": "A repeat with the same key gets the first reply, and changes nothing.",
            "required": route.options.idempotency == Idempotency::Required,
            "schema": {"type": "string", "minLength": 1, "maxLength": 255},
        }));
    }
    let read_only = route.options.read_only;
    let mut operation = Operation { schemas, read_only, parameters, body: None, responses: Map::new() };
    (route.signature.input)(&mut operation);
    (route.signature.reply)(&mut operation);
    let problem = json!({
        "description": "What went wrong, as RFC 9457 problem details.",
        "content": {"application/problem+json": {"schema": operation.schema::<Problem>()}},
    });
    operation.responses.insert("default".to_owned(), problem);

    let mut entry = json!({"tags": [route.tag], "operationId": route.operation_id, "summary": route.summary});
    entry["security"] = match route.signature.right.and_then(Right::scope) {
        Some(scope) => json!([{"bearer": [scope]}, {"apiKey": [scope]}]),
        None => json!([]),
    };
    entry["parameters"] = operation.parameters.into();
    if let Some(body) = operation.body {
        entry["requestBody"] = body;
    }
    entry["responses"] = operation.responses.into();
    entry
}

pub fn document() -> &'static Value {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
        let (mut paths, mut schemas) = (json!({}), BTreeMap::new());
        for route in &super::routes().routes {
            paths[&route.path][route.method.as_str().to_lowercase()] = describe(route, &mut schemas);
        }
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Hookwell",
                "version": "1",
                "description": "Publish events, manage the endpoints that receive them, and see what happened.",
                "license": {"name": "MIT", "identifier": "MIT"},
            },
            "paths": paths,
            "components": {
                "schemas": schemas,
                "securitySchemes": {
                    "bearer": {"type": "http", "scheme": "bearer"},
                    "apiKey": {"type": "apiKey", "in": "header", "name": "x-api-key"},
                },
            },
        })
    });
    &DOCUMENT
}

pub(super) fn serve(_: &HttpRequest) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(document()))
}
