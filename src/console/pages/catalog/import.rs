//! Importing a file into the catalog, and seeing first what that would do.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        pages::ADMIN,
        router::{PageRouter, Response},
        view::words,
    },
    domain::error::{Code, Error},
    ops::catalog::import::{self, ImportQuery, ImportReport},
};

/// A browser takes seconds to lay out a text field with much more in it. `console.js` has the same figure.
const MAX_SHOWN_BYTES: usize = 256 * 1024;

const EXAMPLE: &str = "openapi: 3.1.0
webhooks:
  booking.created:
    post:
      description: A guest has booked.";

pub fn routes(router: &mut PageRouter) {
    router.file_form("T/catalog/import", ADMIN, async |context| show(context, None).await, submit);
}

#[derive(Template)]
#[template(path = "catalog/import.html")]
struct Import<'a> {
    page: Frame,
    form: &'a Form,
    outcome: Option<Outcome>,
}

struct Outcome {
    report: ImportReport,
    unchanged: usize,
    versions: usize,
    is_preview: bool,
}

impl Outcome {
    fn summary(&self) -> String {
        let ImportReport { added, updated, skipped } = &self.report;
        let counts =
            [(updated.len(), "updated"), (skipped.len(), "skipped"), (self.unchanged, "already in the catalog")];
        let others = counts.into_iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, what)| format!(", {} {what}", words::count(count))).collect();
        let versions = match self.versions {
            0 => String::new(),
            count => format!(" The file has {}.", words::plural(count, "version", "versions")),
        };
        let mood = if self.is_preview { " would be" } else { "" };
        format!("{}{mood} added{others}.{versions}", words::plural(added.len(), "event type", "event types"))
    }
}

async fn show(context: &mut RequestContext, outcome: Option<Outcome>) -> Response {
    render(&Import { page: Frame::new(context).await?, form: &context.form, outcome })
}

async fn submit(context: &mut RequestContext) -> Response {
    let (permit, form) = (context.permit()?, &context.form);
    let text = form.value("catalog").trim_start_matches('\u{feff}').to_owned();
    if text.trim().is_empty() {
        return Err(Error::invalid("catalog", "is needed. Choose a file, or paste one."));
    }
    let is_preview = form.is_checked("dryRun");
    let query =
        ImportQuery { dry_run: Some(is_preview), enforce_schema: form.is_checked("enforceSchema").then_some(true) };

    let file = import::read(&permit, text, query).await.map_err(within_the_field)?;
    let (types, versions) = (file.events.len(), file.versions.len());
    let report = import::import(&permit, file, query).await.map_err(within_the_field)?;
    let unchanged = types - report.added.len() - report.updated.len();
    let outcome = Outcome { report, unchanged, versions, is_preview };
    if is_preview || !outcome.report.skipped.is_empty() {
        return show(context, Some(outcome)).await;
    }
    context.done(&context.at("/catalog"), &outcome.summary())
}

fn within_the_field(error: Error) -> Error {
    let is_of_the_file = matches!(error.code, Code::InvalidJson | Code::InvalidRequest | Code::PayloadTooLarge);
    if is_of_the_file { error.at("catalog") } else { error }
}
