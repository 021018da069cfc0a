//! What commands print: a table for people, or JSON for programs.

use std::io::{self, ErrorKind, Write};

use clap::builder::BoolishValueParser;
use serde_json::Value;
use tabwriter::TabWriter;

use crate::client::native::printable;

/// A heading, and the JSON Pointer to its value in each row.
pub type Column = (&'static str, &'static str);

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print JSON rather than a table
    #[arg(long, env = "HOOKWELL_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
}

impl Output {
    /// `result` is one row, or an array of them.
    pub fn show(self, result: &Value, columns: &[Column]) -> anyhow::Result<()> {
        if self.json {
            return print_line(format_args!("{result:#}"));
        }
        let mut table = TabWriter::new(Vec::new());
        write!(table, "{}", Vec::from_iter(columns.iter().map(|(heading, _)| *heading)).join("\t"))?;
        for row in result.as_array().map_or(std::slice::from_ref(result), Vec::as_slice) {
            write!(table, "\n{}", Vec::from_iter(columns.iter().map(|(_, pointer)| cell(row, pointer))).join("\t"))?;
        }
        table.flush()?;
        print_line(String::from_utf8(table.into_inner()?)?)
    }
}

/// Customers write some of these values, so none reaches the terminal as it is.
pub fn cell(row: &Value, pointer: &str) -> String {
    match row.pointer(pointer).unwrap_or(&Value::Null) {
        Value::String(text) if !text.is_empty() => printable(text),
        Value::Array(items) if !items.is_empty() => Vec::from_iter(items.iter().map(|item| cell(item, ""))).join(","),
        value @ (Value::Number(_) | Value::Bool(_)) => value.to_string(),
        _ => "-".to_owned(),
    }
}

/// Ends the command quietly once nobody reads it, as in `hookwell tail | head`.
pub fn print_line(line: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        written => Ok(written?),
    }
}
