//! Leaderboards as tables and figures for a paper.

mod figure;
mod latex;
mod revisions;
mod svg;

use std::path::Path;

use serde_json::{Value, json};

use super::{LeaderboardView, Leaderboards};
use crate::{
    Result,
    files::write_output,
    text::{csv_row, escape_markdown, leaderboard_cells, markdown_table},
};

/// The columns of CSV after the leaderboard's name and era: fields of a row's JSON.
const CSV_COLUMNS: &[&str] = &[
    "rank",
    "name",
    "contestant",
    "revision",
    "elo",
    "low",
    "high",
    "provisional",
    "anchored",
    "rung",
    "group",
    "games",
    "wins",
    "draws",
    "losses",
    "unscored",
    "invalid_move_rate",
    "forfeit_rate",
    "accuracy",
    "consistency",
    "cost_per_game_usd",
    "latency_per_move_ms",
];

/// The form in which leaderboards are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaperFormat {
    Markdown,
    /// One table for all, with numbers as they are in JSON.
    Csv,
    /// A `tabular` for each, which needs no package.
    Latex,
    /// One figure of ratings with their intervals.
    Svg,
}

impl Leaderboards {
    pub fn written_as(&self, format: PaperFormat) -> Result<String> {
        let each = |write: fn(&LeaderboardView) -> String| {
            self.views.iter().map(write).collect::<Vec<_>>().join("\n")
        };
        Ok(match format {
            PaperFormat::Markdown => each(markdown),
            PaperFormat::Latex => each(latex::table),
            PaperFormat::Csv => csv(&self.views)?,
            PaperFormat::Svg => figure::draw(&self.views),
        })
    }

    /// Writes them to a file. An earlier one is replaced only by a whole new one.
    pub async fn write(&self, format: PaperFormat, path: &Path) -> Result {
        let text = self.written_as(format)?;
        write_output(path, async |out| Ok(out.write_all(text.as_bytes())?)).await
    }
}

fn title(view: &LeaderboardView) -> String {
    format!("Leaderboard: {} (era {})", view.name, view.era)
}

fn markdown(view: &LeaderboardView) -> String {
    let (headings, cells) = leaderboard_cells(&view.rows);
    let notes: String =
        view.notes().iter().map(|note| format!("\n{}\n", escape_markdown(note))).collect();
    let table =
        if cells.is_empty() { String::new() } else { markdown_table(&headings, cells.into_iter()) };
    format!("## {}\n\n{table}{notes}", escape_markdown(&title(view)))
}

fn csv(views: &[LeaderboardView]) -> Result<String> {
    let mut out = Vec::new();
    let names: Vec<_> =
        ["board", "era"].iter().chain(CSV_COLUMNS).map(|name| Value::from(*name)).collect();
    csv_row(&mut out, names.iter())?;
    for view in views {
        let of_the_view = [json!(view.name), json!(view.era)];
        for row in view.rows.iter().map(|row| json!(row)) {
            csv_row(&mut out, of_the_view.iter().chain(CSV_COLUMNS.iter().map(|name| &row[name])))?;
        }
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}
