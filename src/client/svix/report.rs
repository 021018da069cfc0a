//! What an import brought, and what it could not.

use std::fmt::{self, Display};

use crate::ops::import::{Arrival, TenantArrival};

#[derive(Default)]
pub struct ImportCounts {
    new: usize,
    changed: usize,
    same: usize,
    deleted: usize,
    pub left_behind: usize,
}

impl ImportCounts {
    pub fn add(&mut self, arrival: Arrival) {
        *match arrival {
            Arrival::New => &mut self.new,
            Arrival::Changed => &mut self.changed,
            Arrival::Same => &mut self.same,
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.new + self.changed + self.same + self.left_behind
    }
}

impl Display for ImportCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} new, {} changed, {} unchanged", self.new, self.changed, self.same)?;
        let rare = [(self.deleted, "deleted"), (self.left_behind, "left behind")];
        rare.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

#[derive(Default)]
pub struct SvixReport {
    pub event_types: ImportCounts,
    pub applications: ImportCounts,
    pub endpoints: ImportCounts,
    shortfalls: Vec<String>,
}

impl SvixReport {
    /// Both can quote what Svix's users wrote, which must not reach a terminal as control characters.
    pub fn note(&mut self, what: impl Display, why: impl Display) {
        self.shortfalls.push(format!("{what}: {why}").replace(char::is_control, "\u{fffd}"));
    }

    pub fn add_application(&mut self, id: &str, arrival: TenantArrival) {
        self.applications.add(arrival.tenant);
        self.endpoints.deleted += arrival.deleted;
        for (endpoint_id, endpoint) in arrival.endpoints {
            let what = format!("Endpoint {endpoint_id} of {id}");
            let endpoint = match endpoint {
                Ok(endpoint) => endpoint,
                Err(why) => {
                    self.endpoints.left_behind += 1;
                    self.note(what, format_args!("left behind. {why}"));
                    continue;
                }
            };
            if !endpoint.missing_headers.is_empty() {
                let names = endpoint.missing_headers.join(", ");
                self.note(
                    &what,
                    format_args!("Svix hides the value of the header {names}. Type it in, and later imports keep it."),
                );
            }
            if endpoint.stays_paused {
                self.note(&what, "it is enabled in Svix, but paused here. Resume it.");
            }
            if endpoint.is_held {
                self.endpoints.left_behind += 1;
                self.note(
                    what,
                    "its transformation cannot be brought, so it is paused. Give it a body template, and resume it.",
                );
            } else {
                self.endpoints.add(endpoint.arrival);
            }
        }
    }
}

impl Display for SvixReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Event types:  {}\nApplications: {}\nEndpoints:    {}",
            self.event_types, self.applications, self.endpoints
        )?;
        if !self.shortfalls.is_empty() {
            write!(f, "\n\nWhat could not be brought:")?;
        }
        self.shortfalls.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
