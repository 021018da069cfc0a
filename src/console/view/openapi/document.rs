//! Reading the JSON Schema that Hookwell's own OpenAPI document uses, in which no schema refers to itself.

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Document(pub &'static Value);

pub(super) type Json = &'static Value;

pub(super) fn text(value: Json) -> &'static str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: Json) -> impl Iterator<Item = Json> {
    value.as_array().into_iter().flatten()
}

pub(super) fn members(value: Json) -> impl Iterator<Item = (&'static str, Json)> {
    value.as_object().into_iter().flatten().map(|(name, member)| (name.as_str(), member))
}

impl Document {
    /// A schema and all that it stands for, the most specific first.
    fn layers(self, schema: Json) -> Vec<Json> {
        let referred = schema["$ref"].as_str().and_then(|to| self.0.pointer(to.trim_start_matches('#')));
        let parts = referred.into_iter().chain(items(&schema["allOf"])).chain(items(&schema["oneOf"]));
        [schema].into_iter().chain(parts.flat_map(|part| self.layers(part))).collect()
    }

    /// Null if no layer has it.
    pub(super) fn keyword(self, schema: Json, name: &str) -> Json {
        self.layers(schema).into_iter().find_map(|layer| layer.get(name)).unwrap_or(&Value::Null)
    }

    pub(super) fn types(self, schema: Json) -> impl Iterator<Item = &'static str> {
        let types = self.layers(schema).into_iter().map(|layer| &layer["type"]);
        types.flat_map(|types| items(types).chain([types])).filter_map(Value::as_str)
    }

    /// Each with whether it is required.
    pub(super) fn properties(self, schema: Json) -> impl Iterator<Item = (&'static str, Json, bool)> {
        self.layers(schema).into_iter().flat_map(|layer| {
            let is_required = |name| items(&layer["required"]).any(|required| required == name);
            members(&layer["properties"]).map(move |(name, property)| (name, property, is_required(name)))
        })
    }
}
