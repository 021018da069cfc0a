//! A JSON Schema as tables of fields: one for each kind of object, to which the fields of that kind link.
//!
//! So an object that is used twice, or within itself, is described once, and no table is nested in another.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// `allOf` can repeat one large object in many others, so the tables can be far larger than their schema.
const MAX_STEPS: usize = 50_000;

/// Of arrays in arrays and choices in choices, which can also lead back to themselves.
const MAX_NESTING: usize = 4;

/// Of the values in an `enum`, and of the alternatives in a choice.
const MAX_LISTED: usize = 50;

pub struct Tables {
    /// The data itself.
    pub root: Field,
    pub tables: Vec<Table>,
    pub is_cut_short: bool,
}

pub struct Table {
    /// Where its object first occurs, such as `items[].price`. Empty for the data itself.
    pub path: String,
    /// What tells it from the other objects that can be there.
    pub title: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub struct Field {
    pub name: String,
    /// Any one of these.
    pub kinds: Vec<Kind>,
    pub is_required: bool,
    pub is_deprecated: bool,
    pub description: String,
    /// The only values that it can have, as JSON.
    pub values: IndexSet<String>,
    pub has_more_values: bool,
    /// Its bounds, pattern and default, each a sentence.
    pub limits: Vec<String>,
}

#[derive(PartialEq)]
pub struct Kind {
    pub words: String,
    /// The index of the table with its fields.
    pub table: Option<usize>,
}

/// A schema and all that `$ref` and `allOf` add to it, the most specific first.
#[derive(Clone)]
struct Layers<'a>(Vec<&'a Value>);

impl<'a> Layers<'a> {
    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |layer| layer.get(keyword))
    }

    fn first(&self, keyword: &'static str) -> Option<&'a Value> {
        self.all(keyword).next()
    }

    fn text(&self, keyword: &'static str) -> Option<&'a str> {
        self.all(keyword).find_map(Value::as_str)
    }

    /// Those that say what members an object has. Two schemas with the same ones share a table.
    fn with_members(&self) -> Vec<&'a Value> {
        let has_members = |layer: &&Value| {
            layer["properties"].as_object().is_some_and(|it| !it.is_empty())
                || layer["additionalProperties"].is_object()
        };
        self.0.iter().copied().filter(has_members).collect()
    }
}

struct Reader<'a> {
    root: &'a Value,
    /// The objects that have a table, or are still to get one.
    objects: Vec<(String, Option<String>, Layers<'a>)>,
    known: HashMap<Vec<*const Value>, usize>,
    steps: usize,
}

impl Tables {
    pub fn of(schema: &Value) -> Self {
        let mut reader = Reader { root: schema, objects: Vec::new(), known: HashMap::new(), steps: 0 };
        let (root, mut tables) = (reader.field("", &[schema]), Vec::new());
        while let Some((path, title, layers)) = reader.objects.get(tables.len()).cloned() {
            tables.push(Table { fields: reader.fields(&path, &layers), path, title });
        }
        Self { root, tables, is_cut_short: reader.steps > MAX_STEPS }
    }

    pub fn field_count(&self) -> usize {
        self.tables.iter().map(|table| table.fields.len()).sum()
    }

    /// Whether the first table says all that there is to say of the data itself.
    pub fn is_one_object(&self) -> bool {
        matches!(&self.root.kinds[..], [Kind { words, table: Some(0) }] if words == "object")
    }
}

impl<'a> Reader<'a> {
    /// False once the work is used up. Text is charged too, since one long description can be shown many times.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= MAX_STEPS
    }

    fn layers(&mut self, schemas: &[&'a Value]) -> Layers<'a> {
        let (mut layers, mut unread) = (IndexMap::new(), Vec::from_iter(schemas.iter().rev().copied()));
        while let Some(schema) = unread.pop().filter(|_| self.spend(1)) {
            if layers.insert(std::ptr::from_ref(schema), schema).is_none() {
                let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
                unread.extend(list(&schema["allOf"]).iter().rev());
                unread.extend(pointer.and_then(|it| self.root.pointer(&percent_decode_str(it).decode_utf8_lossy())));
            }
        }
        Layers(layers.into_values().collect())
    }

    fn fields(&mut self, path: &str, layers: &Layers<'a>) -> Vec<Field> {
        let mut members = IndexMap::<&str, Vec<_>>::new();
        for (name, schema) in layers.all("properties").filter_map(Value::as_object).flatten() {
            if !self.spend(1 + (path.len() + name.len()) / 64) {
                break;
            }
            members.entry(name).or_default().push(schema);
        }
        if let Some(others) = layers.all("additionalProperties").find(|others| others.is_object()) {
            members.entry("*").or_default().push(others);
        }
        let required = layers.all("required").flat_map(list).filter_map(Value::as_str);
        let required: IndexSet<_> = required.take_while(|_| self.spend(1)).collect();
        let mut fields = Vec::new();
        for (name, schemas) in members {
            let field = self.field(&if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }, &schemas);
            if !self.spend(0) {
                break;
            }
            fields.push(Field { name: name.to_owned(), is_required: required.contains(name), ..field });
        }
        fields
    }

    fn field(&mut self, path: &str, schemas: &[&'a Value]) -> Field {
        let (mut field, layers) = (Field::default(), self.layers(schemas));
        self.describe(&mut field, path, &layers, "", None, 0);
        // The end is where a reader looks for it.
        field.kinds.sort_by_key(|kind| kind.words == "null");
        field
    }

    /// Adds what the value at `path` can be to `field`. `within` is "array of " for the items of an array.
    fn describe(
        &mut self,
        field: &mut Field,
        path: &str,
        layers: &Layers<'a>,
        within: &str,
        title: Option<&str>,
        depth: usize,
    ) {
        self.annotate(field, layers, depth);
        let choices = layers.first("oneOf").or(layers.first("anyOf")).map_or(&[][..], list);
        let choices = if depth < MAX_NESTING { &choices[..choices.len().min(MAX_LISTED)] } else { &[] };
        let is_a_real_choice = choices.iter().filter(|choice| choice["type"] != "null").count() > 1;
        let mut types = types(layers);
        if !choices.is_empty() {
            // The choices say the rest, but not the members that they all have.
            let has_members = !layers.with_members().is_empty();
            types.retain(|kind| *kind == "object" && has_members);
        } else if types.is_empty() {
            types.push("any");
        }
        for kind in types {
            let items = layers.all("items").filter(|items| items.is_object()).collect::<Vec<_>>();
            if kind == "array" && !items.is_empty() && depth < MAX_NESTING {
                let items = self.layers(&items);
                self.describe(field, &format!("{path}[]"), &items, &format!("{within}array of "), None, depth + 1);
                continue;
            }
            let table = (kind == "object").then(|| self.table(path, layers, title.map(str::to_owned))).flatten();
            let detail = match kind {
                "string" => layers.text("format"),
                "object" => title,
                _ => None,
            };
            let words = format!("{within}{kind}{}", detail.map(|it| format!(" ({it:.60})")).unwrap_or_default());
            let kind = Kind { words, table };
            if self.spend(field.kinds.len() / 64) && !field.kinds.contains(&kind) {
                field.kinds.push(kind);
            }
        }
        for (index, choice) in choices.iter().enumerate() {
            let layers = self.layers(&[choice]);
            // A choice that only constrains, such as one of two lists of required members, is no further kind.
            if layers.0.is_empty() || (!field.kinds.is_empty() && says_nothing(&layers)) {
                continue;
            }
            let named = layers.text("title").or_else(|| choice["$ref"].as_str()?.rsplit('/').next());
            let own = || named.map_or_else(|| format!("variant {}", index + 1), |name| format!("{name:.60}"));
            let own = is_a_real_choice.then(own);
            self.describe(field, path, &layers, within, own.as_deref().or(title), depth + 1);
        }
    }

    fn annotate(&mut self, field: &mut Field, layers: &Layers<'a>, depth: usize) {
        if field.description.is_empty() {
            field.description = format!("{:.2000}", layers.text("description").unwrap_or_default().trim());
            self.spend(field.description.len() / 64);
        }
        let values =
            layers.first("const").map_or_else(|| layers.first("enum").map_or(&[][..], list), std::slice::from_ref);
        field.has_more_values |= values.len() > MAX_LISTED;
        for value in values.iter().take(MAX_LISTED).filter(|value| !value.is_null()) {
            let text = value.to_string();
            if !self.spend(1 + text.len() / 64) {
                return;
            }
            field.values.insert(format!("{text:.100}"));
        }
        if depth == 0 {
            field.is_deprecated = layers.first("deprecated") == Some(&Value::Bool(true));
            field.limits = limits(layers);
            self.spend(field.limits.iter().map(String::len).sum::<usize>() / 64);
        }
    }

    /// `None` for an object of which nothing more is known.
    fn table(&mut self, path: &str, layers: &Layers<'a>, title: Option<String>) -> Option<usize> {
        let identity: Vec<_> = layers.with_members().into_iter().map(std::ptr::from_ref).collect();
        let add = || {
            self.objects.push((path.to_owned(), title, layers.clone()));
            self.objects.len() - 1
        };
        (!identity.is_empty()).then(|| *self.known.entry(identity).or_insert_with(add))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn says_nothing(layers: &Layers) -> bool {
    types(layers).is_empty() && layers.first("oneOf").or(layers.first("anyOf")).is_none()
}

/// Those that it states, or else those that its other keywords imply.
fn types<'a>(layers: &Layers<'a>) -> Vec<&'a str> {
    let values = layers.all("enum").flat_map(list).take(MAX_LISTED).chain(layers.first("const"));
    let of_value = |value: &Value| match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    match layers.first("type") {
        Some(stated) => list(stated).iter().chain([stated]).filter_map(Value::as_str).collect(),
        None if !layers.with_members().is_empty() => vec!["object"],
        None if layers.first("items").is_some() => vec!["array"],
        None => values.map(of_value).collect::<IndexSet<_>>().into_iter().collect(),
    }
}

fn limits(layers: &Layers) -> Vec<String> {
    let number = |keyword| layers.first(keyword).filter(|bound| bound.is_number());
    let ranges =
        [("minimum", "maximum", ""), ("minLength", "maxLength", " character"), ("minItems", "maxItems", " item")];
    let ranges = ranges.into_iter().filter_map(|(least, most, unit)| {
        let counted = |count: &Value| format!("{count}{unit}{}", if unit.is_empty() || count == 1 { "" } else { "s" });
        match (number(least), number(most)) {
            (Some(least), Some(most)) if least == most => Some(format!("Exactly {}.", counted(most))),
            (Some(least), Some(most)) => Some(format!("{least} to {}.", counted(most))),
            (Some(least), None) => Some(format!("At least {}.", counted(least))),
            (None, most) => Some(format!("At most {}.", counted(most?))),
        }
    });
    let others = [
        number("exclusiveMinimum").map(|bound| format!("Above {bound}.")),
        number("exclusiveMaximum").map(|bound| format!("Below {bound}.")),
        layers.text("pattern").map(|pattern| format!("Matches `{pattern}`.")),
        layers.first("default").map(|value| format!("Default: `{value}`.")),
    ];
    ranges.chain(others.into_iter().flatten()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A line for each field, with the table that it links to.
    fn lines(schema: &Value) -> Vec<String> {
        let kind = |kind: &Kind| kind.table.map_or(kind.words.clone(), |table| format!("{} #{table}", kind.words));
        let line = |table: &Table, field: &Field| {
            let kinds: Vec<_> = field.kinds.iter().map(kind).collect();
            format!("{}/{}{}: {}", table.path, field.name, if field.is_required { "!" } else { "" }, kinds.join(" | "))
        };
        Tables::of(schema).tables.iter().flat_map(|table| table.fields.iter().map(move |it| line(table, it))).collect()
    }

    #[test]
    fn an_object_is_described_once_however_often_it_occurs() {
        let schema = json!({
            "allOf": [{"$ref": "#/$defs/base"}],
            "required": ["id"],
            "properties": {
                "parent": {"anyOf": [{"type": "null"}, {"$ref": "#"}]},
                "lines": {"type": ["array", "null"], "items": {"$ref": "#/$defs/card"}},
                "paid": {"oneOf": [{"$ref": "#/$defs/card"}, {"additionalProperties": {"enum": [1]}}]},
                "loop": {"$ref": "#/$defs/loop"},
            },
            "$defs": {
                "base": {"properties": {"id": {"type": "string", "format": "uuid"}}},
                "card": {"properties": {"last4": true}},
                "loop": {"$ref": "#/$defs/loop"},
            },
        });
        let expected = [
            "/parent: object #0 | null",
            "/lines: array of object #1 | null",
            "/paid: object (card) #1 | object (variant 2) #2",
            "/loop: any",
            "/id!: string (uuid)",
            "lines[]/last4: any",
            "paid/*: number",
        ];
        assert_eq!(lines(&schema), expected);
    }

    #[test]
    fn a_schema_that_multiplies_is_cut_short() {
        let many = |schema: Value| Value::from_iter((0..1000).map(|n| (n.to_string(), schema.clone())));
        let extended = json!({"$ref": "#/$defs/base", "properties": {"own": true}});
        let merging = json!({"properties": many(extended), "$defs": {"base": {"properties": many(json!(true))}}});
        let branching = json!({"items": {"anyOf": vec![json!({"items": {"$ref": "#/items"}}); 50]}});
        let choosing = json!({"properties": many(json!({"$ref": "#/$defs/a/items"})), "$defs": {"a": branching}, "items": branching["items"]});
        for schema in [merging, choosing] {
            let tables = Tables::of(&schema);
            assert!(tables.is_cut_short && tables.field_count() < MAX_STEPS);
        }
    }
}
