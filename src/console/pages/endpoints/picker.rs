//! The filter picker: the catalog's types, grouped by family, and what its ticks come to.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::{
    console::form::Form,
    domain::{
        catalog::EventType,
        error::{Error, Result},
        event_type,
    },
};

/// Says that `*` was ticked when the form opened, and that nobody has touched it since.
pub const ALL_BY_DEFAULT: &str = "_allByDefault";

pub struct Picker {
    pub families: Vec<Family>,
}

pub struct Family {
    /// `booking.*`. `None` for types that have no dot, and so no family.
    pub whole: Option<Choice>,
    /// Its types, and before them each family within it that has several.
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub filter: String,
    pub description: String,
    /// Of a family: whether any of its types is.
    pub live: bool,
}

impl Choice {
    fn of_family(name: &str, members: &[&EventType]) -> Self {
        let live = members.iter().filter(|entry| entry.live).count();
        let description = match (live, members.len() - live) {
            (0, _) => "None of its types is sent yet".to_owned(),
            (1, 0) => "1 type, and any that are added".to_owned(),
            (live, 0) => format!("{live} types, and any that are added"),
            (live, soon) => format!("{live} live and {soon} coming soon, and any that are added"),
        };
        Self { filter: format!("{name}.*"), description, live: live > 0 }
    }

    /// A family can be subscribed to ahead of its types. A type cannot.
    pub fn is_available(&self) -> bool {
        self.live || self.filter.ends_with('*')
    }
}

impl Family {
    fn new(name: Option<&str>, members: &[&EventType]) -> Self {
        let mut within = BTreeMap::<_, Vec<_>>::new();
        for entry in members {
            for (end, _) in entry.name.match_indices('.').skip(1) {
                within.entry(&entry.name[..end]).or_default().push(*entry);
            }
        }
        let within =
            within.iter().filter(|(_, below)| below.len() > 1).map(|(name, below)| Choice::of_family(name, below));
        let types = members.iter().map(|entry| Choice {
            filter: entry.name.clone(),
            description: entry.description.clone().unwrap_or_default(),
            live: entry.live,
        });
        let mut choices: Vec<_> = within.chain(types).collect();
        choices.sort_by(|one, other| one.filter.cmp(&other.filter));
        Self { whole: name.map(|name| Choice::of_family(name, members)), choices }
    }
}

impl Picker {
    pub fn new(types: &[EventType]) -> Self {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for entry in types {
            families.entry(entry.name.contains('.').then(|| event_type::family(&entry.name))).or_default().push(entry);
        }
        Self { families: families.iter().map(|(name, members)| Family::new(*name, members)).collect() }
    }

    fn offers(&self, filter: &str) -> bool {
        let mut choices = self.families.iter().flat_map(|family| family.whole.iter().chain(&family.choices));
        filter == "*" || choices.any(|choice| choice.filter == filter)
    }

    /// Ticks the filters that it has a checkbox for, and types the rest.
    pub fn fill(&self, form: &mut Form, filters: &[String]) {
        let (ticked, typed): (Vec<_>, Vec<_>) = filters.iter().cloned().partition(|filter| self.offers(filter));
        form.set_all("eventFilters", ticked);
        form.set("otherFilters", typed.join(", "));
        form.set_all(ALL_BY_DEFAULT, (filters == ["*"]).then_some(true));
    }
}

/// What is ticked, and then what is typed. Whoever names types wants those, not the `*` that the form came with.
pub fn chosen(form: &Form) -> Result<Vec<String>> {
    let mut filters: IndexSet<_> = form.values("eventFilters").map(str::to_owned).collect();
    let typed = form.list("otherFilters");
    if form.is_checked(ALL_BY_DEFAULT) && filters.iter().chain(&typed).any(|filter| filter != "*") {
        filters.shift_remove("*");
    }
    filters.extend(typed);
    if filters.is_empty() {
        return Err(Error::invalid("eventFilters", "must have something ticked, or a type written below."));
    }
    Ok(filters.into_iter().collect())
}

/// Moves an error about one of the [`chosen`] filters to the field that it was typed in, if it was.
pub fn blame(form: &Form, error: Error) -> Error {
    let index = error.field.as_ref().and_then(|it| it.strip_prefix("eventFilters[")?.strip_suffix(']')?.parse().ok());
    match index.and_then(|index| chosen(form).ok()?.into_iter().nth(index)) {
        Some(filter) if !form.has("eventFilters", &filter) => Error { field: Some("otherFilters".to_owned()), ..error },
        _ => error,
    }
}

/// The filters that select only types which are coming soon.
pub fn dormant(filters: &[String], types: &[EventType]) -> Vec<String> {
    let is_dormant = |filter: &&String| {
        let selected = |entry: &&EventType| event_type::selects(std::slice::from_ref(filter), &entry.name);
        *filter != "*" && types.iter().filter(selected).map(|entry| entry.live).max() == Some(false)
    };
    filters.iter().filter(is_dormant).cloned().collect()
}
