//! Body templates: MiniJinja that makes a JSON body from the `snapshot` envelope's fields.
//!
//! Anyone with a portal link can save one, and anyone who publishes chooses its input. So two things always hold:
//!
//! - **Data stays data.** `{{ }}` emits one whole JSON value whatever filters it went through, and may not stand
//!   inside quotes. Only the template's own text gives the body its structure.
//! - **Cost is bounded.** [`source`] bounds the text before the recursive parser sees it, [`subset`] admits only
//!   constructs of known cost, and [`engine`] charges fuel for the full size of every value that is operated on.

mod engine;
mod source;
pub mod starting_points;
mod subset;
#[cfg(test)]
mod tests;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use minijinja::ErrorKind;
use minijinja::machinery::{CodeGenerator, Instructions};
use minijinja::syntax::SyntaxConfig;
use serde::de::IgnoredAny;

pub const MAX_SOURCE_BYTES: usize = 16 * 1024;

/// Bounds the body, and each value on the way to it.
pub const MAX_OUTPUT_BYTES: usize = 2 * 1024 * 1024;

/// A render gets this much fuel, and one more for each byte of its event. One fuel pays for an instruction or for 64
/// bytes read or allocated.
pub const BASE_FUEL: u64 = 50_000;

/// No render gets more: 32 MB of allocation.
pub const MAX_FUEL: u64 = 500_000;

self_cell::self_cell!(
    /// A template's source, with the instructions that borrow from it.
    pub struct Template {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }

    impl {Debug}
);

#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("is longer than {MAX_SOURCE_BYTES} bytes")]
    TooLong,
    /// Lines and characters count from 1.
    #[error("at line {line}, column {column}: {reason}")]
    At { line: usize, column: usize, reason: String },
    #[error("does too much work for one event; loop less, or build smaller values")]
    TooMuchWork,
    #[error("makes a value or a body of more than {MAX_OUTPUT_BYTES} bytes")]
    TooMuchOutput,
    #[error("makes a body that is not JSON: {0} of the body")]
    NotJson(serde_json::Error),
    #[error("crashed the template engine, which is a bug in the sender")]
    Crashed,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, TemplateError> {
        let source = source.trim_start_matches('\u{feff}');
        source::check_size(source)?;
        let template = Self::try_new(source.to_owned(), |source| compile(source))?;
        source::check_shape(source)?;
        Ok(template)
    }

    pub fn render(&self, snapshot_envelope_json: &str) -> Result<String, TemplateError> {
        let fuel = MAX_FUEL.min(BASE_FUEL + snapshot_envelope_json.len() as u64);
        let (source, instructions) = (self.borrow_owner(), self.borrow_dependent());
        // Strangers choose what the engine runs, so a fault in it must fail one delivery and not its caller. Nothing
        // that a render changes outlives it.
        let run = AssertUnwindSafe(|| engine::run(instructions, values::read(snapshot_envelope_json), fuel));
        let body = catch_unwind(run)
            .map_err(|_| TemplateError::Crashed)?
            .map_err(|error| TemplateError::from_engine(source, &error))?;
        if body.len() > MAX_OUTPUT_BYTES {
            return Err(TemplateError::TooMuchOutput);
        }
        serde_json::from_str::<IgnoredAny>(&body).map_err(TemplateError::NotJson)?;
        Ok(body.trim_ascii().to_owned())
    }
}

fn compile(source: &str) -> Result<Instructions<'_>, TemplateError> {
    const NAME: &str = "template";
    let written = minijinja::machinery::parse(source, NAME, SyntaxConfig::default())
        .map_err(|error| TemplateError::from_engine(source, &error))?;
    let mut generator = CodeGenerator::new(NAME, source);
    generator.compile_stmt(&subset::admit(source, &written)?);
    Ok(generator.finish().0)
}

impl TemplateError {
    fn at(source: &str, offset: usize, reason: impl Into<String>) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        Self::At { line: before.matches('\n').count() + 1, column, reason: reason.into() }
    }

    fn from_engine(source: &str, error: &minijinja::Error) -> Self {
        match error.kind() {
            ErrorKind::OutOfFuel => Self::TooMuchWork,
            values::TOO_LARGE => Self::TooMuchOutput,
            kind => {
                let lines_before = error.line().unwrap_or(1).saturating_sub(1);
                let line_start = || source.split_inclusive('\n').take(lines_before).map(str::len).sum();
                // A detail can quote event data of any length.
                let reason = error.detail().map_or_else(|| kind.to_string(), |detail| format!("{detail:.200}"));
                Self::at(source, error.range().map_or_else(line_start, |range| range.start), reason)
            }
        }
    }
}
