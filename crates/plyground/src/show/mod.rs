//! Everything that is printed. Results go to standard output and the rest to standard error.
//! What a model or an engine wrote is made inert on its way to either.

mod calibration;
mod competition;
mod documents;
mod format;
mod game;
mod generation;
mod leaderboard;
mod plan;
mod progress;
mod rating;
mod results;
pub(crate) mod tournament;

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use plyground_arena::GameView;
use plyground_store::{GameFilter, RunId, Store};
use serde::Serialize;

use crate::{error::Result, tui};
pub(crate) use competition::competition_dry_run;
pub(crate) use documents::{csv_row, escape_markdown, markdown_table};
pub(crate) use format::{
    cost, count, or_dash, plural, price_text, rough_time, totals_line, unknown_costs,
};
pub(crate) use game::{errors_text, game_details, game_table, remark};
pub(crate) use generation::generation_dry_run;
pub(crate) use leaderboard::{
    DIAGNOSTICS, board_notes, leaderboard, leaderboard_cells, row_name, row_rating,
};
pub(crate) use plan::{dry_run, outlook_json, outlook_lines, warn_if_underfunded};
pub(crate) use progress::Progress;
pub(crate) use rating::rating_text;
pub(crate) use results::results;

/// Prints a line of the result.
pub(crate) fn line(text: impl AsRef<str>) -> Result {
    Ok(writeln!(io::stdout(), "{}", inert(text.as_ref()))?)
}

/// `head` with one more field, `games`, which lists a run's games without holding them all.
pub(crate) async fn json_with_games(store: &Store, run: RunId, head: serde_json::Value) -> Result {
    let mut out = io::BufWriter::new(io::stdout());
    let head = head.to_string();
    write!(out, "{},\"games\":[", head.strip_suffix('}').expect("the head is an object"))?;
    let mut separator = "\n";
    let list = |game: &_| -> Result {
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut out, &GameView::from(game)).map_err(io::Error::from)?)
    };
    store.each_game(GameFilter::of_run(run), list).await?;
    writeln!(out, "\n]}}")?;
    Ok(out.flush()?)
}

pub(crate) fn json(document: &impl Serialize) -> Result {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, document).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Prints a line of progress, a warning or an error, or keeps it until the terminal is given back.
pub(crate) fn note(text: impl AsRef<str>) {
    if let Some(text) = tui::hold_note(inert(text.as_ref())) {
        let _ = io::stderr().write_all((text + "\n").as_bytes());
    }
}

/// JSON escapes only some control characters by itself.
pub(crate) fn json_note(value: &serde_json::Value) {
    let escaped = |c: char| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    note(value.to_string().chars().map(escaped).collect::<String>());
}

/// Prints a table. A heading that starts with `>` marks a column of numbers.
pub(crate) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.into_iter().map(|cell| inert(&cell).replace('\n', " "))),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
}

/// Shows control characters instead of letting a terminal obey them.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

fn is_active(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || ('\u{202a}'..='\u{202e}').contains(&c)
}
