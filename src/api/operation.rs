//! One route's entry in the OpenAPI document, which its input and reply types fill in.

use std::collections::BTreeMap;

use actix_web::http::StatusCode;
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema, openapi::path::ParameterIn};

use crate::domain::access::Right;

/// Fields that a reply, or a patch in one, has only at times. All its others are always there, if only as null.
const OPTIONAL_IN_REPLIES: &[&str] = &["from", "value", "transformError"];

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
    pub parameters: Vec<Value>,
    /// Only where requests refuse unknown fields can their schemas be told from those of replies.
    refuses_unknown_fields: bool,
    pub body: Option<Value>,
    pub responses: Map<String, Value>,
}

impl<'a> Operation<'a> {
    pub fn new(
        schemas: &'a mut BTreeMap<String, Value>,
        read_only: &'static [&'static str],
        parameters: Vec<Value>,
        refuses_unknown_fields: bool,
    ) -> Self {
        Self { schemas, read_only, parameters, refuses_unknown_fields, body: None, responses: Map::new() }
    }

    /// A reference to the type's schema or, for a list of others, the schema itself.
    pub fn schema<T: ToSchema>(&mut self) -> Value {
        let schema = define::<T>(self.schemas, self.refuses_unknown_fields);
        match &*T::name() {
            "Vec" | "Page" | "ListResponse" => schema,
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
        let mut whole = define::<B>(self.schemas, self.refuses_unknown_fields);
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
fn define<T: ToSchema>(schemas: &mut BTreeMap<String, Value>, knows_replies: bool) -> Value {
    let finish = |schema| if knows_replies { with_replies_strict(schema) } else { schema };
    let mut referred = Vec::new();
    T::schemas(&mut referred);
    schemas.extend(referred.into_iter().map(|(name, schema)| (name, finish(json!(schema)))));
    finish(json!(T::schema()))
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
