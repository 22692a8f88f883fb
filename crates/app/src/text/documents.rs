//! Markdown, LaTeX, XML, CSV and JSON, in which a name stays text whatever it holds.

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

/// Text for pdfLaTeX with no packages. A character that it has no glyph for is given by its number.
pub(crate) fn escape_latex(text: &str) -> String {
    let escaped = |(at, c): (usize, char)| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a row, these would be read as part of the line break before it.
        '[' | ']' | '*' => format!("{{{c}}}"),
        // Two of these together would become another sign.
        '-' | '`' | '\'' | '!' | '?' | ',' if text[at + 1..].starts_with([c, '`']) => {
            format!("{c}{{}}")
        }
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${c}$"),
        '"' => r#"\texttt{"}"#.to_owned(),
        '±' => r"$\pm$".to_owned(),
        '\n' | '\t' => " ".to_owned(),
        ' '..='~' | 'À'..='ÿ' if !"ÐðÞþ".contains(c) => c.to_string(),
        _ => format!("$\\langle$U+{:04X}$\\rangle$", u32::from(c)),
    };
    text.char_indices().map(escaped).collect()
}

pub(crate) fn escape_xml(text: &str) -> String {
    let shown = inert(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    shown.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Text for a cell of CSV, which a spreadsheet will not run as a formula.
pub(crate) fn csv_text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    guard.to_owned() + &inert(text)
}

/// Writes one row of CSV.
pub fn csv_row<'a>(
    out: &mut impl Write,
    values: impl Iterator<Item = &'a Value>,
) -> io::Result<()> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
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
