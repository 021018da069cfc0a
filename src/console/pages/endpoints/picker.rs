//! The filter picker: the catalog's types, grouped by family.

use std::collections::BTreeMap;

use crate::domain::{catalog::EventType, event_type};

pub struct Picker {
    pub families: Vec<Family>,
}

pub struct Family {
    /// `booking.*`. `None` for types that have no dot, and so no family.
    pub filter: Option<String>,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub name: String,
    pub description: String,
    pub live: bool,
}

impl Picker {
    pub fn new(types: &[EventType]) -> Self {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for EventType { name, description, live, .. } in types {
            let filter = name.contains('.').then(|| format!("{}.*", event_type::family(name)));
            let choice =
                Choice { name: name.clone(), description: description.clone().unwrap_or_default(), live: *live };
            families.entry(filter).or_default().push(choice);
        }
        Self { families: families.into_iter().map(|(filter, choices)| Family { filter, choices }).collect() }
    }

    /// Whether it has a checkbox for this filter.
    pub fn offers(&self, filter: &str) -> bool {
        let has = |family: &Family| {
            family.filter.as_deref() == Some(filter) || family.choices.iter().any(|choice| choice.name == filter)
        };
        filter == "*" || self.families.iter().any(has)
    }
}
