//! Markdown, CSV and JSON, in which a name stays text whatever it holds.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::Result;

/// A table in Markdown. A heading that starts with `>` marks a column of numbers.
pub fn markdown_table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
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

/// Writes one row of CSV.
pub fn csv_row<'a>(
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

/// Shows control characters instead of letting a terminal obey them.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// Whether a terminal would obey a character.
pub fn is_active(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || ('\u{202a}'..='\u{202e}').contains(&c)
}

/// Writes one JSON document, for people to read too.
pub fn write_pretty(document: &impl Serialize, out: &mut dyn Write) -> Result {
    serde_json::to_writer_pretty(&mut *out, document).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}
