//! Markdown and CSV, in which a name stays text whatever it holds.

use std::io::{self, Write};

use serde_json::Value;

use super::inert;

/// A heading that starts with `>` marks a column of numbers.
pub(crate) fn markdown_table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let names = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned());
    let rules = headings
        .iter()
        .map(|heading| if heading.starts_with('>') { "---:" } else { "---" }.to_owned());
    let body = rows.map(|row| line(row.iter().map(|cell| escape_markdown(cell)).collect()));
    line(names.collect()) + &line(rules.collect()) + &body.collect::<String>()
}

pub(crate) fn escape_markdown(text: &str) -> String {
    let escaped = |c| {
        ("\\|*_`[]<>&".contains(c).then_some('\\')).into_iter().chain([if c == '\n' {
            ' '
        } else {
            c
        }])
    };
    inert(text).chars().flat_map(escaped).collect()
}

pub(crate) fn csv_row<'a>(
    out: &mut impl Write,
    values: impl Iterator<Item = &'a Value>,
) -> io::Result<()> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
            format!("'{}", inert(text))
        }
        Value::String(text) => inert(text),
        other => other.to_string(),
    };
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(values.map(cell))?;
    out.write_all(&row.into_inner().map_err(|failure| failure.into_error())?)
}
