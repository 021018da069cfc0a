//! What else ends when someone's access does, in words, for the forms that say so beforehand.

use std::collections::BTreeSet;

use crate::{
    console::view::words,
    domain::{api_key::ApiKey, loan::Loans},
};

/// A sentence names this many, and counts the rest.
const MOST_NAMED: usize = 20;

/// `a`, `a and b`, `a, b and c`.
pub fn in_a_row(items: impl IntoIterator<Item: ToString>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > MOST_NAMED {
        let rest = items.split_off(MOST_NAMED).len();
        items.push(format!("{} more", words::count(rest)));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Such as `2 customers’ portal sessions (acme) and 1 pending invitation (ann@example.com)`. `None` for no loans.
pub fn of_loans(loans: &Loans) -> Option<String> {
    let kinds = [
        (&loans.portal_sessions, "customer’s portal session", "customers’ portal sessions"),
        (&loans.portal_links, "unopened portal link", "unopened portal links"),
        (&loans.invitations, "pending invitation", "pending invitations"),
    ];
    let kinds = kinds.into_iter().filter(|(whose, ..)| !whose.is_empty()).map(|(whose, one, many)| {
        format!("{} ({})", words::plural(whose.len(), one, many), in_a_row(BTreeSet::from_iter(whose)))
    });
    Some(in_a_row(kinds)).filter(|sentence| !sentence.is_empty())
}

/// What deleting a tenant does to the keys that list it.
pub fn of_keys(keys: &[ApiKey]) -> String {
    let (revoked, narrowed): (Vec<_>, Vec<_>) = keys.iter().partition(|key| key.tenants.len() == 1);
    let names = |keys: &[&ApiKey]| in_a_row(keys.iter().map(|key| format!("“{}” ({}…)", key.name, key.prefix)));
    let revoked = match revoked.len() {
        0 => "No API key is revoked.".to_owned(),
        1 => format!("The API key {} is revoked, since it has no other tenant.", names(&revoked)),
        _ => format!("The API keys {} are revoked, since they have no other tenant.", names(&revoked)),
    };
    match narrowed.len() {
        0 => revoked,
        1 => format!("{revoked} The key {} loses this tenant and keeps its others.", names(&narrowed)),
        _ => format!("{revoked} The keys {} lose this tenant and keep their others.", names(&narrowed)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_reads_as_a_sentence_however_long_it_is() {
        assert_eq!([0, 1, 2, 3].map(|count| in_a_row(1..=count)), ["", "1", "1 and 2", "1, 2 and 3"]);
        assert!(in_a_row(1..=1000).ends_with(", 19, 20 and 980 more"));
    }
}
