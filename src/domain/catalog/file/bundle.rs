//! Lifts one schema out of an OpenAPI description, as a JSON Schema that stands alone.
//!
//! Whatever it refers to, directly or not, is copied once into its `$defs`, so cycles need no special care.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::domain::shaping::schema::{MAX_SCHEMA_BYTES, subschemas};

/// Keywords that would mean something else, or lead nowhere, away from their place in the description.
const LEFT_BEHIND: [&str; 4] = ["$id", "$defs", "definitions", "discriminator"];

/// Keywords by which other schemas have a say on the same value.
const COMBINING: [&str; 5] = ["$ref", "allOf", "anyOf", "oneOf", "not"];

/// What a reference within the same file points to. An `Err`, here and below, ends the sentence "It…".
pub(super) fn resolve<'a>(root: &'a Value, reference: &str) -> Result<&'a Value, String> {
    let Some(fragment) = reference.strip_prefix('#') else {
        return Err(format!(
            "refers to {reference:.200}, and nothing is fetched. Bundle the description into one file"
        ));
    };
    let target = root.pointer(&percent_decode_str(fragment).decode_utf8_lossy());
    target.ok_or_else(|| format!("refers to {reference:.200}, which is not in the file"))
}

pub(super) struct Bundler<'a> {
    document: &'a Value,
    /// The shared schemas that can be referred to by `$id`.
    identified: HashMap<&'a str, &'a Value>,
    /// Of all that has been copied so far, into bundles that were refused too.
    pub bytes: usize,
}

/// The schemas that one bundle needs, in the order in which they were first referred to.
#[derive(Default)]
struct Needed<'a> {
    schemas: Vec<(String, &'a Value)>,
    references: HashMap<*const Value, String>,
    names: HashSet<String>,
}

impl<'a> Needed<'a> {
    /// The reference by which the bundle knows `target`.
    fn add(&mut self, reference: &str, target: &'a Value) -> String {
        let add = || {
            let last = reference.rsplit('/').next().unwrap_or_default();
            let mut name = last.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "_");
            while !self.names.insert(name.clone()) {
                name = format!("{name}-{}", self.schemas.len());
            }
            self.schemas.push((name.clone(), target));
            format!("#/$defs/{name}")
        };
        self.references.entry(target).or_insert_with(add).clone()
    }
}

impl<'a> Bundler<'a> {
    pub fn new(document: &'a Value) -> Self {
        let shared = document["components"]["schemas"].as_object().into_iter().flat_map(Map::values);
        let identified = shared.filter_map(|schema| Some((schema["$id"].as_str()?, schema))).collect();
        Self { document, identified, bytes: 0 }
    }

    pub fn bundle(&mut self, schema: &'a Value) -> Result<Value, String> {
        let root = match schema["$ref"].as_str() {
            Some(reference) if schema.as_object().is_some_and(|members| members.len() == 1) => {
                self.find(schema, reference)?
            }
            _ => schema,
        };
        let (mut needed, limit) = (Needed::default(), self.bytes + MAX_SCHEMA_BYTES);
        needed.references.insert(root, "#".to_owned());
        let (mut bundle, mut definitions) = (self.copy(root, root, &mut needed, limit)?, Map::new());
        while let Some((name, schema)) = needed.schemas.get(definitions.len()).cloned() {
            definitions.insert(name, self.copy(schema, root, &mut needed, limit)?);
        }
        if !definitions.is_empty() && bundle.is_object() {
            bundle["$defs"] = definitions.into();
        }
        Ok(bundle)
    }

    fn copy(
        &mut self,
        schema: &'a Value,
        root: &'a Value,
        needed: &mut Needed<'a>,
        limit: usize,
    ) -> Result<Value, String> {
        self.bytes += schema.to_string().len();
        if self.bytes > limit {
            return Err(format!("has a schema of over {} KiB, with all that it refers to", MAX_SCHEMA_BYTES >> 10));
        }
        let mut copy = schema.clone();
        subschemas::try_each(&mut copy, &mut |members| {
            members.retain(|keyword, _| !LEFT_BEHIND.contains(&keyword.as_str()));
            if let Some(Value::String(reference)) = members.get_mut("$ref") {
                let target = self.find(schema, reference).or_else(|fault| resolve(root, reference).or(Err(fault)))?;
                *reference = needed.add(reference, target);
            }
            Ok::<_, String>(())
        })?;
        subschemas::each(&mut copy, &mut modernize);
        Ok(copy)
    }

    /// A schema that began as a file of its own still refers to its parts from its own top, which is `within`.
    fn find(&self, within: &'a Value, reference: &str) -> Result<&'a Value, String> {
        match self.identified.get(reference) {
            Some(schema) => Ok(schema),
            None if reference == "#" => Ok(within),
            None => resolve(self.document, reference).or_else(|fault| resolve(within, reference).or(Err(fault))),
        }
    }
}

/// Rewrites OpenAPI 3.0's own keywords as JSON Schema. Descriptions that say 3.1 often still have them.
fn modernize(schema: &mut Map<String, Value>) {
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(&Value::Bool(is_exclusive)) = schema.get(exclusive) {
            schema.shift_remove(exclusive);
            if is_exclusive && let Some(bound) = schema.shift_remove(bound) {
                schema.insert(exclusive.to_owned(), bound);
            }
        }
    }
    if schema.shift_remove("nullable") != Some(Value::Bool(true)) {
        return;
    }
    if let Some(kind @ Value::String(_)) = schema.get_mut("type") {
        *kind = json!([kind.take()]);
    }
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = schema.get_mut(keyword)
            && !allowed.contains(&null)
        {
            allowed.push(null);
        }
    }
    // To the letter of 3.0.3, these would still refuse null. Whoever writes `nullable` beside them means it.
    let combined: Map<_, _> = COMBINING.iter().filter_map(|keyword| schema.shift_remove_entry(*keyword)).collect();
    if !combined.is_empty() {
        schema.insert("anyOf".to_owned(), json!([combined, {"type": "null"}]));
    }
}
