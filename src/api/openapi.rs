//! The OpenAPI document, made from the table of routes and their handlers' types.

use std::{collections::BTreeMap, sync::LazyLock};

use actix_web::{HttpRequest, HttpResponse};
use serde_json::{Value, json};

use super::{
    for_generators,
    operation::Operation,
    request::Idempotency,
    router::{Route, Router},
};
use crate::{
    domain::{access::Right, error::Result},
    web::problem::Problem,
};

/// What one door's document says beyond its routes.
#[derive(Clone, Copy)]
pub(super) struct About {
    pub title: &'static str,
    pub description: &'static str,
    pub refuses_unknown_fields: bool,
    pub errors: fn(&mut Operation),
}

fn problems(operation: &mut Operation) {
    let problem = json!({
        "description": "What went wrong, as RFC 9457 problem details.",
        "content": {"application/problem+json": {"schema": operation.schema::<Problem>()}},
    });
    operation.responses.insert("default".to_owned(), problem);
}

fn describe(route: &Route, about: About, schemas: &mut BTreeMap<String, Value>) -> Value {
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
    let mut operation = Operation::new(schemas, route.options.read_only, parameters, about.refuses_unknown_fields);
    (route.signature.input)(&mut operation);
    (route.signature.reply)(&mut operation);
    (about.errors)(&mut operation);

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

pub(super) fn write(router: &Router, about: About) -> Value {
    let (mut paths, mut schemas) = (json!({}), BTreeMap::new());
    for route in &router.routes {
        paths[&route.path][route.method.as_str().to_lowercase()] = describe(route, about, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": about.title,
            "version": "1",
            "description": about.description,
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
}

pub fn document() -> &'static Value {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
        let description = "Publish events, manage the endpoints that receive them, and see what happened.";
        let about = About { title: "Hookwell", description, refuses_unknown_fields: true, errors: problems };
        for_generators::tidy(write(&super::routes(), about))
    });
    &DOCUMENT
}

pub(super) fn serve(_: &HttpRequest) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(document()))
}
